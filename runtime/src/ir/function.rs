//! Reads one function into a DAG: its header, its blocks, and the names of its values.
//!
//! A value may be used before the text defines it. It then gets `Forward` nodes, which are replaced
//! at the end. Phis become block parameters, and their inputs go onto the edges at the end too.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tdc_tables::{ConventionId, Op, Ty};

use super::attributes::Attributes;
use super::lexer::{Cursor, Token, bare, unquote};
use super::traits::Protection;
use super::types::Packing;
use super::{Global, Module, Type};
use crate::cpu::Cpu;
use crate::dag::{Block, Dag, Data, Node, NodeId, Nodes};
use crate::error::{Fault, Result};
use crate::graph::{BlockId, ENTRY, table};
use crate::objects::{FramePointer, GlobalId, Objects, SlotId};

pub(crate) fn read_function(
    module: &Module,
    id: GlobalId,
    text: &Range<usize>,
    cpu: &Cpu,
) -> Result<(Dag, Objects)> {
    let attributes = module.globals[id].attributes;
    let mut reader = Reader {
        module,
        cpu,
        id,
        cursor: module.cursor(text),
        dag: Dag::default(),
        objects: Objects::new(
            ConventionId(0),
            if cpu.tables.frame.records_in_callers {
                FramePointer::UnlessLeaf
            } else {
                attributes.frame_pointer
            },
        ),
        pointer: module.layout().pointer,
        result: Type::Void,
        numbered: Vec::new(),
        named: FxHashMap::default(),
        next_number: 0,
        block: ENTRY,
        forwards: FxHashMap::default(),
        phi_inputs: Vec::new(),
        offsets: Vec::new(),
        block_names: SecondaryMap::new(),
        aligned_areas: Vec::new(),
        protected_from: Protection::Always,
        return_address: None,
        invokes: Vec::new(),
        text_length: text.len(),
    };
    if let Some(attribute) = attributes.unsupported {
        return Err(reader.fault(format!("the attribute `{attribute}` is not supported")));
    }
    reader.dag.nodes.reserve(text.len() / 24);
    reader.dag.blocks.reserve(text.len() / 256);
    reader.numbered.reserve(text.len() / 48);
    reader.offsets.reserve(text.len() / 40);
    (reader.objects.is_naked, reader.objects.prefers_size) =
        (attributes.is_naked, attributes.prefers_size);
    let mut library = cpu.tables.libcalls.iter().map(|call| call.name);
    reader.objects.implements = library.find(|&name| name == module.globals[id].name);
    reader.locate_function();
    reader.header()?;
    reader.body()?;
    reader.finish()
}

pub(super) struct Reader<'m, 'a> {
    pub(super) module: &'m Module<'a>,
    pub(super) cpu: &'m Cpu,
    pub(super) id: GlobalId,
    pub(super) cursor: Cursor<'a>,
    pub(super) dag: Dag,
    pub(super) objects: Objects,
    pub(super) pointer: Ty,
    pub(super) result: Type,
    pub(super) block: BlockId,
    /// The block of a phi, a predecessor, and the value that one parameter gets from there.
    pub(super) phi_inputs: Vec<(BlockId, BlockId, usize, NodeId)>,
    /// For objects that are more aligned than the stack: an alignment, its slot and its base.
    pub(super) aligned_areas: Vec<(u32, SlotId, NodeId)>,
    /// The least level of protection that its objects call for.
    pub(super) protected_from: Protection,
    /// What the link register holds on entry.
    pub(super) return_address: Option<NodeId>,
    /// The block of each `invoke`, its landing pad, and its place in the text.
    pub(super) invokes: Vec<(BlockId, BlockId, usize)>,
    numbered: Vec<Local>,
    named: FxHashMap<&'a str, Local>,
    next_number: usize,
    forwards: FxHashMap<NodeId, NodeId>,
    /// The first node of each instruction, and the instruction's place in the text.
    offsets: Vec<(NodeId, usize)>,
    block_names: SecondaryMap<BlockId, (&'a str, usize)>,
    text_length: usize,
}

#[derive(Clone, Default)]
enum Local {
    #[default]
    Unknown,
    Used(Nodes),
    Defined(Nodes),
    Block(BlockId),
}

impl<'a> Reader<'_, 'a> {
    fn header(&mut self) -> Result<()> {
        let attributes = self.module.attributes(&mut self.cursor)?;
        self.result = self.read_type()?;
        self.dag.prototype.convention = match self.module.globals[self.id].attributes.interrupt {
            Some("") => self.named_convention("interrupt")?,
            // Some front ends give the number of its vector here.
            Some(kind) if attributes.convention.is_none_or(|own| !own.contains("intr")) => {
                self.named_convention(&format!("interrupt-{kind}"))?
            }
            _ => self.convention(&attributes)?,
        };
        let mut parameters = Vec::new();
        self.objects.convention = self.dag.prototype.convention;
        self.module
            .passed(&self.result, &attributes, &mut self.dag.prototype.results)
            .map_err(|why| self.fault(why))?;
        self.cursor.take(Token::Global, "the function's name")?;
        self.cursor.expect("(")?;
        self.dag.blocks.push(Block::default());
        while !self.cursor.eat(")") {
            if self.cursor.eat("...") {
                self.dag.prototype.variadic = true;
                continue;
            }
            let ty = self.read_type()?;
            let attributes = self.module.attributes(&mut self.cursor)?;
            self.module
                .passed(&ty, &attributes, &mut self.dag.prototype.parameters)
                .map_err(|why| self.fault(why))?;
            let name = (self.cursor.token == Token::Local).then(|| bare(self.cursor.advance()));
            let params = self.params(&ty, Packing::All)?;
            parameters.push((name, ty, params));
            if self.cursor.text != ")" {
                self.cursor.expect(",")?;
            }
        }
        if let Some(link) =
            self.cpu.tables.frame.return_address.filter(|_| self.module.reads_return_address)
        {
            self.return_address = Some(self.node(Op::ReadReg, self.pointer, &[], Data::Reg(link)));
        }
        for (name, ty, params) in parameters {
            let value = self.unpack(&ty, Packing::All, params)?;
            self.define(name, value)?;
        }
        while !self.cursor.eat("{") {
            self.module.suffix(&mut self.cursor, &mut Global::default())?;
        }
        Ok(())
    }

    fn body(&mut self) -> Result<()> {
        let mut is_entry = true;
        while is_entry || !self.cursor.eat("}") {
            let label = (self.cursor.token == Token::Label).then(|| self.cursor.advance());
            let name = label.map(|label| unquote(&label[..label.len() - 1]));
            if std::mem::take(&mut is_entry) {
                *self.local(name)? = Local::Block(ENTRY);
            } else {
                self.block = self.block_named(name)?;
            }
            self.count(name);
            if !self.dag.blocks[self.block].range.is_empty() {
                return Err(self
                    .fault(format!("the block `%{}` is defined twice", name.unwrap_or_default())));
            }
            // The header may have made the entry's first nodes.
            let start = if self.block == ENTRY { 0 } else { self.dag.nodes.len() };
            while !self.statement()? {}
            self.dag.blocks[self.block].range = start..self.dag.nodes.len();
        }
        self.cursor.finish()
    }

    /// Reads an instruction, and says whether it ends the block.
    fn statement(&mut self) -> Result<bool> {
        while self.cursor.token == Token::Hash {
            self.cursor.skip_with_arguments()?;
        }
        let (first, offset) = (self.dag.nodes.next_key(), self.cursor.offset());
        self.offsets.push((first, offset));
        let mut name = None;
        if self.cursor.token == Token::Local {
            name = Some(bare(self.cursor.advance()));
            self.cursor.expect("=")?;
        }
        let word = self.cursor.text;
        let value = self.instruction()?;
        let new = first.index()..self.dag.nodes.len();
        if new.clone().any(|node| !self.dag.is_well_typed(NodeId::new(node))) {
            return Err(Fault::new(offset, "the types do not suit this instruction"));
        }
        match value {
            Some(value) => self.define(name, value).map_err(|fault| fault.at(offset))?,
            None if name.is_some() => {
                return Err(Fault::new(offset, "this instruction has no value to name"));
            }
            None => {}
        }
        while self.cursor.token == Token::Metadata || self.cursor.eat(",") {
            if self.cursor.token != Token::Metadata {
                return Err(self.cursor.expected("metadata"));
            }
            match self.cursor.attachment()? {
                ("!dbg", node) => self.locate(first.index(), node),
                ("!prof", node)
                    if let edges @ [_, _] = &mut self.dag.blocks[self.block].edges[..]
                        && word != "invoke" =>
                {
                    let weights =
                        self.module.branch_weights(node).filter(|weights| weights.len() == 2);
                    edges
                        .iter_mut()
                        .zip(weights.into_iter().flatten())
                        .for_each(|(edge, weight)| edge.weight = Some(weight));
                }
                _ => {}
            }
        }
        Ok(new.last().is_some_and(|last| self.dag[NodeId::new(last)].ends_block()))
    }

    fn finish(mut self) -> Result<(Dag, Objects)> {
        if let Some((block, _)) = self.dag.blocks.iter().find(|(_, block)| block.range.is_empty()) {
            let (name, offset) = self.block_names[block];
            return Err(Fault::new(offset, format!("the block `%{name}` is not defined")));
        }
        self.check_pads()?;
        self.connect_phis()?;
        self.replace_forwards()?;
        self.choose_protector();
        match self.dag.undominated_use() {
            Some((user, _)) => Err(self
                .fault_at(user, "a value is used here, but is not defined on every path to here")),
            None => Ok((self.dag, self.objects)),
        }
    }

    fn connect_phis(&mut self) -> Result<()> {
        self.phi_inputs.sort_unstable();
        self.phi_inputs.dedup_by_key(|input| (input.0, input.1, input.2));
        for from in self.dag.blocks.keys() {
            for index in 0..self.dag.blocks[from].edges.len() {
                let to = self.dag.blocks[from].edges[index].to;
                let params = &self.dag.blocks[to].params;
                if to == ENTRY {
                    let last = NodeId::new(self.dag.blocks[from].range.end - 1);
                    return Err(self.fault_at(last, "the entry block cannot be branched to"));
                } else if params.is_empty() {
                    continue;
                }
                let inputs = &self.phi_inputs
                    [self.phi_inputs.partition_point(|input| (input.0, input.1) < (to, from))..];
                let input = |(index, &param): (usize, &NodeId)| match inputs.get(index) {
                    Some(input) if (input.0, input.1, input.2) == (to, from, index) => Ok(input.3),
                    _ => Err(self.fault_at(
                        param,
                        "this phi has no value for one of its block's predecessors",
                    )),
                };
                self.dag.blocks[from].edges[index].args =
                    params.iter().enumerate().map(input).collect::<Result<_>>()?;
            }
        }
        Ok(())
    }

    fn replace_forwards(&mut self) -> Result<()> {
        let mut resolved = table::<NodeId, Option<NodeId>>(self.dag.nodes.len());
        for forward in self.dag.nodes.keys().filter(|&node| self.dag[node].op == Op::Forward) {
            // A cast that changes nothing makes one name stand for another.
            let chain = std::iter::successors(Some(forward), |node| {
                resolved[*node].or(self.forwards.get(node).copied())
            });
            let value =
                chain.take(self.forwards.len() + 1).find(|&node| self.dag[node].op != Op::Forward);
            resolved[forward] = Some(value.ok_or_else(|| {
                self.fault_at(forward, "a value is used here, but is never defined")
            })?);
        }
        let Dag { nodes, blocks, sites, .. } = &mut self.dag;
        let edges =
            blocks.values_mut().flat_map(|block| &mut block.edges).flat_map(|edge| &mut edge.args);
        let uses = nodes
            .values_mut()
            .flat_map(Node::args_mut)
            .chain(edges)
            .chain(sites.iter_mut().flat_map(|site| &mut site.values));
        uses.for_each(|value| *value = resolved[*value].unwrap_or(*value));
        Ok(())
    }

    /// The entry for a name, or for the next number if there is none.
    fn local(&mut self, name: Option<&'a str>) -> Result<&mut Local> {
        let number = match name {
            None => self.next_number,
            Some(name) => match number(name) {
                // Numbers may skip, so a large one is kept as a name.
                Some(number) if number < self.text_length => number,
                _ => return Ok(self.named.entry(name).or_default()),
            },
        };
        if number >= self.text_length {
            return Err(self.fault("this value or block needs a name"));
        } else if number >= self.numbered.len() {
            self.numbered.resize(number + 16, Local::Unknown);
        }
        Ok(&mut self.numbered[number])
    }

    fn count(&mut self, name: Option<&str>) {
        self.next_number = name
            .map_or(Some(self.next_number), number)
            .map_or(self.next_number, |number| number.saturating_add(1));
    }

    fn define(&mut self, name: Option<&'a str>, value: Nodes) -> Result<()> {
        let local = self.local(name)?;
        let old = std::mem::take(local);
        if let Local::Unknown = old {
            *local = Local::Defined(value);
            self.count(name);
            return Ok(());
        }
        *local = Local::Defined(value.clone());
        self.count(name);
        let types = |nodes: &Nodes| nodes.iter().map(|&node| self.dag[node].ty).collect::<Vec<_>>();
        match old {
            Local::Used(forwards) if types(&forwards) == types(&value) => {
                self.forwards.extend(forwards.into_iter().zip(value))
            }
            Local::Used(_) => return Err(self.fault("this value was used with another type")),
            _ => {
                return Err(self.fault(format!("`%{}` is defined twice", name.unwrap_or_default())));
            }
        }
        Ok(())
    }

    pub(super) fn block_named(&mut self, name: Option<&'a str>) -> Result<BlockId> {
        let new = self.dag.blocks.next_key();
        match self.local(name)? {
            Local::Block(block) => return Ok(*block),
            local @ Local::Unknown => *local = Local::Block(new),
            _ => {
                return Err(self
                    .fault(format!("`%{}` is a value and not a block", name.unwrap_or_default())));
            }
        }
        self.block_names[new] =
            (name.unwrap_or_default(), self.offsets.last().map_or(0, |last| last.1));
        Ok(self.dag.blocks.push(Block::default()))
    }

    /// Gives the current block a parameter for each scalar of `ty`.
    pub(super) fn params(&mut self, ty: &Type, packing: Packing) -> Result<Nodes> {
        let params = self.each_scalar(ty, packing, |dag, ty, _| {
            dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None))
        })?;
        self.dag.blocks[self.block].params.extend_from_slice(&params);
        Ok(params)
    }

    /// Makes a node for each scalar of `ty`, from its type and offset.
    pub(super) fn each_scalar(
        &mut self,
        ty: &Type,
        packing: Packing,
        mut make: impl FnMut(&mut Dag, Ty, i64) -> NodeId,
    ) -> Result<Nodes> {
        let mut nodes = Nodes::new();
        let visit = &mut |_: &Type, ty, offset| nodes.push(make(&mut self.dag, ty, offset as i64));
        self.module.layout().flatten(ty, packing, 0, visit).map_err(|why| self.fault(why))?;
        Ok(nodes)
    }

    pub(super) fn read_type(&mut self) -> Result<Type> {
        self.module.types.read(&mut self.cursor)
    }

    pub(super) fn scalar_type(&self, ty: &Type) -> Result<Ty> {
        self.module.layout().scalar(ty).ok_or_else(|| self.fault(ty.not_a_value()))
    }

    pub(super) fn convention(&self, attributes: &Attributes) -> Result<ConventionId> {
        self.named_convention(attributes.convention.unwrap_or("ccc"))
    }

    pub(super) fn named_convention(&self, keyword: &str) -> Result<ConventionId> {
        self.cpu
            .convention(keyword)
            .ok_or_else(|| self.fault(format!("the target has no calling convention `{keyword}`")))
    }

    /// Reads a value of type `ty`, as its scalars.
    pub(super) fn value(&mut self, ty: &Type) -> Result<Nodes> {
        let mut nodes = Nodes::new();
        if self.cursor.token != Token::Local {
            let constant = self.module.constant(&mut self.cursor, ty)?;
            self.aggregate_constant(&constant, ty, &mut nodes)?;
            return Ok(nodes);
        }
        let name = Some(bare(self.cursor.text));
        nodes = match self.local(name)? {
            Local::Defined(nodes) if let &[node] = &nodes[..] => {
                if self.module.layout().scalar(ty) == Some(self.dag[node].ty) {
                    self.cursor.advance();
                    return Ok(smallvec![node]);
                }
                smallvec![node]
            }
            Local::Defined(nodes) | Local::Used(nodes) => Nodes::from_slice(nodes),
            Local::Block(_) => return Err(self.cursor.expected("a value")),
            Local::Unknown => {
                let nodes = self.each_scalar(ty, Packing::None, |dag, ty, _| {
                    dag.nodes.push(Node::new(Op::Forward, ty, &[], Data::None))
                })?;
                *self.local(name)? = Local::Used(nodes.clone());
                nodes
            }
        };
        let (mut rest, mut agrees) = (nodes.iter(), true);
        let check = &mut |_: &Type, ty, _| {
            agrees &= rest.next().is_some_and(|&node| self.dag[node].ty == ty)
        };
        self.module.layout().flatten(ty, Packing::None, 0, check).map_err(|why| self.fault(why))?;
        if !agrees || rest.next().is_some() {
            return Err(self.fault(format!("`{}` does not have the given type", self.cursor.text)));
        }
        self.cursor.advance();
        Ok(nodes)
    }

    pub(super) fn scalar(&mut self, ty: &Type) -> Result<NodeId> {
        self.scalar_type(ty)?;
        Ok(self.value(ty)?[0])
    }

    /// Reads a type and then a value of it.
    pub(super) fn typed_scalar(&mut self) -> Result<NodeId> {
        let ty = self.read_type()?;
        self.scalar(&ty)
    }

    /// An error in the instruction that is being read.
    pub(super) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.offset(), message)
    }

    pub(super) fn offset(&self) -> usize {
        self.offsets.last().map_or(self.cursor.offset(), |last| last.1)
    }

    fn fault_at(&self, node: NodeId, message: &str) -> Fault {
        let index = self.offsets.partition_point(|entry| entry.0 <= node);
        Fault::new(self.offsets[index.saturating_sub(1)].1, message)
    }
}

fn number(name: &str) -> Option<usize> {
    let add = |number: usize, digit: u8| {
        digit.is_ascii_digit().then(|| number.min(usize::MAX / 16) * 10 + usize::from(digit - b'0'))
    };
    name.bytes().try_fold(0, add)
}
