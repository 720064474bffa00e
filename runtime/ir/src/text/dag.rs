//! The text of a function's operations.
//!
//! ```text
//! b0(n0: i32, n1: i64):
//!   n3: i32 = load n1 [i32 align 4]
//!   n5: i1 = setlt nsw n3, i32 7
//!   brcond n5 -> b1(n3) -> b2()
//! ```
//!
//! A floating node is written where it is used: an integer as its type and value, and any other in
//! round brackets. What a node has besides its operands is in square ones.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::values::parse_type;
use super::{Reader, Text, Writer};
use crate::graph::BlockId;
use crate::*;

const MAX_NESTING: u32 = 200;

impl Text for Dag {
    fn write(&self, writer: &mut Writer) {
        writer.unless(&Prototype::default(), ["prototype ", "\n"], &self.prototype);
        let order = self.graph().order;
        let is_needed = needed(self, &order);
        for id in order {
            let block = &self.blocks[id];
            writer.put(&id).text("(").each(&block.params, |writer, param| {
                writer.put(param).text(": ").put(&self[*param].ty);
            });
            writer.text("):");
            for node in self.body(id).filter(|&node| is_needed[node]) {
                writer.text("\n  ");
                if is_named(&self[node]) {
                    writer.put(&node).text(": ").put(&self[node].ty).text(" = ");
                }
                write_operation(self, node, writer);
                let location = writer.locate(self.locations[node]);
                writer.unless(&0, [" at ", ""], &location);
            }
            for edge in &block.edges {
                write_operands(self, &edge.args, writer.text(" -> ").put(&edge.to).text("("));
                writer.text(")").unless(&None, [" weight ", ""], &edge.weight);
                writer.unless(&None, [" rounds ", ""], &edge.rounds);
            }
            writer.text("\n");
        }
    }

    /// It ends at an empty line. Nodes get new numbers.
    fn read(reader: &mut Reader) -> Result<Dag> {
        let mut parser = Parser::default();
        if let Some(prototype) = reader.after("prototype")? {
            parser.dag.prototype = prototype;
            reader.end_line()?;
        }
        while !reader.is_at_line_end() {
            parser.block(reader)?;
        }
        if parser.dag.blocks.is_empty() {
            return Err(reader.expected("a block"));
        }
        Ok(parser.dag)
    }
}

fn is_named(node: &Node) -> bool {
    node.ty != Ty::Void || matches!(node.op, Op::Call | Op::Intrinsic | Op::Assembly)
}

/// Lowering leaves many nodes behind that nothing uses.
fn needed(dag: &Dag, order: &[BlockId]) -> SecondaryMap<NodeId, bool> {
    let (mut is_needed, mut work) = (SecondaryMap::<NodeId, bool>::new(), Vec::new());
    for &block in order {
        let is_root = |node: &Node| node.has_effect() || node.is_marker() || node.op == Op::Result;
        work.extend(dag.body(block).filter(|&node| is_root(&dag[node])));
        work.extend(dag.blocks[block].edges.iter().flat_map(|edge| &edge.args));
    }
    while let Some(node) = work.pop() {
        if !std::mem::replace(&mut is_needed[node], true) {
            work.extend(dag.inputs(node).chain([dag.value_of(node)]));
        }
    }
    is_needed
}

fn write_operands(dag: &Dag, operands: &[NodeId], writer: &mut Writer) {
    writer.each(operands, |writer, &id| match dag.constant(id) {
        Some(value) => _ = writer.put(&dag[id].ty).text(" ").put(&value),
        None if dag[id].floating => {
            write_operation(dag, id, writer.text("(").put(&dag[id].ty).text(" "));
            writer.text(")");
        }
        None => id.write(writer),
    });
}

fn write_operation(dag: &Dag, id: NodeId, writer: &mut Writer) {
    let node = &dag[id];
    writer.put(&node.op);
    for (bit, name) in Flags::NAMES.into_iter().enumerate() {
        if node.flags.has(Flags(1 << bit)) {
            writer.text(" ").text(name);
        }
    }
    if !node.args().is_empty() {
        write_operands(dag, node.args(), writer.text(" "));
    }
    match node.data {
        Data::None => {}
        _ if node.has_site() => {
            let site = &dag.sites[node.index()];
            write_operands(dag, &site.values, writer.text(" ["));
            writer.text("]").unless(&Site::default(), [" ", ""], site);
        }
        _ if node.op == Op::Switch => _ = writer.text(" ").put(&dag.switches[node.index()]),
        data => _ = writer.text(" [").put(&data).text("]"),
    }
}

#[derive(Default)]
struct Parser {
    dag: Dag,
    /// The node for each name in the text.
    named: FxHashMap<NodeId, NodeId>,
    /// Equal floating nodes are one, as they were when they were written.
    floating: FxHashMap<Node, NodeId>,
    depth: u32,
}

impl Parser {
    fn block_named(&mut self, reader: &mut Reader) -> Result<BlockId> {
        let id: BlockId = reader.get()?;
        while !self.dag.blocks.is_valid(id) {
            self.dag.blocks.push(Block::default());
        }
        Ok(id)
    }

    fn block(&mut self, reader: &mut Reader) -> Result<()> {
        let (id, start) = (self.block_named(reader)?, self.dag.nodes.len());
        let params = reader.expect("(")?.list(")", |reader| {
            let (name, ty) = (reader.get()?, reader.expect(":")?.get()?);
            self.named.insert(name, self.dag.nodes.next_key());
            Ok(self.dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None)))
        })?;
        reader.expect(":")?;
        while !self.statement(reader.expect("\n")?)? {}
        let mut block =
            Block { params: params.into(), range: start..self.dag.nodes.len(), ..Block::default() };
        while reader.eat("->") {
            let to = self.block_named(reader)?;
            let args = reader.expect("(")?.list(")", |reader| self.operand(reader))?.into();
            let (weight, rounds) = (reader.after("weight")?, reader.after("rounds")?);
            block.edges.push(Exit { to, args, weight, rounds });
        }
        self.dag.blocks[id] = block;
        reader.end_line()
    }

    /// Reads one line, and says whether it ends the block.
    fn statement(&mut self, reader: &mut Reader) -> Result<bool> {
        let (name, mut ty) = (reader.numbered("n"), Ty::Void);
        if name.is_some() {
            ty = reader.expect(":")?.get()?;
            reader.expect("=")?;
        }
        let node = self.operation(reader, ty)?;
        let id = self.dag.nodes.push(node);
        self.dag.origins.push((id, reader.at));
        self.named.extend(name.map(|name| (NodeId::from_u32(name), id)));
        self.dag.locations[id] = reader.after("at")?.unwrap_or(0);
        Ok(node.ends_block())
    }

    fn operation(&mut self, reader: &mut Reader, ty: Ty) -> Result<Node> {
        let (op, mut flags) = (reader.get()?, Flags::default());
        while let Some(flag) = reader.word(Flags::parse) {
            flags.0 |= flag.0;
        }
        let (is_marker, mut operands) =
            (Node::new(op, ty, &[], Data::None).is_marker(), Nodes::new());
        let mut has_more =
            !reader.is_at_line_end() && !["[", ")", "->", "at"].iter().any(|end| reader.is_at(end));
        while has_more && operands.len() < 3 {
            match self.operand(reader) {
                Ok(operand) => operands.push(operand),
                // A marker may name a value that is not defined before it, and then says nothing.
                Err(_) if is_marker => {}
                Err(fault) => return Err(fault),
            }
            has_more = reader.eat(",");
        }
        let mut node = Node::new(op, ty, &operands, Data::None);
        node.flags = flags;
        if node.has_site() {
            let values = reader.expect("[")?.list("]", |reader| self.operand(reader))?.into();
            let site = if reader.is_at("{") { reader.get()? } else { Site::default() };
            node.data = self.dag.add_site(Site { values, ..site });
        } else if op == Op::Switch {
            node.data = Data::Index(self.dag.switches.len() as u32);
            self.dag.switches.push(reader.get()?);
        } else if reader.eat("[") {
            node.data = match reader.get()? {
                Data::Expanded(name) => Data::Expanded(self.node_named(reader, name)?),
                data => data,
            };
            reader.expect("]")?;
        }
        Ok(node)
    }

    fn node_named(&self, reader: &Reader, name: NodeId) -> Result<NodeId> {
        self.named
            .get(&name)
            .copied()
            .ok_or_else(|| reader.fault(format!("`{name}` is not defined before here")))
    }

    fn operand(&mut self, reader: &mut Reader) -> Result<NodeId> {
        let mut node = if let Some(ty) = reader.word(parse_type) {
            Node::new(Op::Const, ty, &[], Data::Int(ty.lane().wrap(reader.get()?)))
        } else if self.depth < MAX_NESTING && reader.eat("(") {
            self.depth += 1;
            let ty = reader.get()?;
            let node = self.operation(reader, ty)?;
            reader.expect(")")?;
            self.depth -= 1;
            node
        } else {
            let name = reader.get()?;
            return self.node_named(reader, name);
        };
        node.floating = true;
        Ok(*self.floating.entry(node).or_insert_with(|| self.dag.nodes.push(node)))
    }
}

impl Writer<'_> {
    /// A distance from what has just been written, unless it is 0.
    pub fn offset(&mut self, offset: i64) -> &mut Self {
        self.unless(&0, [if offset > 0 { "+" } else { "" }, ""], &offset)
    }
}

impl Reader<'_> {
    pub fn offset<T: Text + Default>(&mut self) -> Result<T> {
        if self.eat("+") || self.is_at("-") && !self.is_at("->") {
            self.get()
        } else {
            Ok(T::default())
        }
    }
}

impl Text for Access {
    fn write(&self, writer: &mut Writer) {
        writer.put(&self.ty).text(" align ").put(&self.alignment);
        writer.unless(&AccessKind::Plain, [" ", ""], &self.kind);
        writer.unless(&Ordering::Sequential, [" ", ""], &self.ordering);
        writer.unless(&0, [" space ", ""], &self.space);
    }

    fn read(reader: &mut Reader) -> Result<Access> {
        let (ty, alignment) = (reader.get()?, reader.expect("align")?.get()?);
        let kind = reader.get().unwrap_or(AccessKind::Plain);
        let ordering = reader.get().unwrap_or(Ordering::Sequential);
        Ok(Access { ty, alignment, kind, ordering, space: reader.after("space")?.unwrap_or(0) })
    }
}

impl Text for Data {
    fn write(&self, writer: &mut Writer) {
        match self {
            Data::None => writer,
            Data::Int(value) => writer.put(value),
            Data::Symbol { symbol, offset, alignment } => writer
                .put(symbol)
                .offset((*offset).into())
                .unless(&Alignment::of(1), [" align ", ""], alignment),
            Data::Slot(slot, offset) => writer.put(slot).offset((*offset).into()),
            Data::Memory(access) => writer.put(access),
            Data::Update { access, update } => writer.put(access).text(", ").put(update),
            Data::Index(index) => writer.text("index ").put(index),
            Data::Reg(reg) => writer.put(reg),
            Data::Expanded(value) => writer.text("expanded ").put(value),
        };
    }

    fn read(reader: &mut Reader) -> Result<Data> {
        let word = reader.peek();
        Ok(if let Some(index) = reader.after("index")? {
            Data::Index(index)
        } else if let Some(value) = reader.after("expanded")? {
            Data::Expanded(value)
        } else if reader.is_at("$") {
            Data::Reg(reader.get()?)
        } else if reader.is_at("-") || word.starts_with(|first: char| first.is_ascii_digit()) {
            Data::Int(reader.get()?)
        } else if word.starts_with("slot") {
            Data::Slot(reader.get()?, reader.offset()?)
        } else if parse_type(word).is_some() {
            let access = reader.get()?;
            reader
                .after(",")?
                .map_or(Data::Memory(access), |update| Data::Update { access, update })
        } else {
            let (symbol, offset) = (reader.get()?, reader.offset()?);
            Data::Symbol {
                symbol,
                offset,
                alignment: reader.after("align")?.unwrap_or(Alignment::of(1)),
            }
        })
    }
}

impl Text for Function {
    fn write(&self, writer: &mut Writer) {
        writer.put_objects(&self.objects).put(&self.dag);
    }

    fn read(reader: &mut Reader) -> Result<Function> {
        let (objects, dag) = (reader.objects()?, reader.get()?);
        Ok(Function {
            dag,
            objects: Objects { names: std::mem::take(&mut reader.names), ..objects },
        })
    }
}

impl Writer<'_> {
    /// The line with a function's objects, if it has any.
    pub fn put_objects(&mut self, objects: &Objects) -> &mut Self {
        self.unless(&Objects::default(), ["objects ", "\n"], objects)
    }
}

impl Reader<'_> {
    /// The function's names are the reader's until all of it has been read.
    pub fn objects(&mut self) -> Result<Objects> {
        let Some(objects) = self.after::<Objects>("objects")? else {
            return Ok(Objects::default());
        };
        self.names.clone_from(&objects.names);
        self.end_line()?;
        Ok(objects)
    }
}
