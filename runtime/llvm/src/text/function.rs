//! Reads one function: its parameters, its blocks and its instructions.
//!
//! Phis become block parameters, and their inputs go onto the edges at the end.

use cranelift_entity::EntityRef;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_ir::{Builder, Fault, Function, GlobalId, NodeId, Nodes, Result};

use super::debug::Markers;
use super::input::Input;
use super::lexer::{Cursor, Token, bare, unquote};
use super::parameters::keep_result_in_memory;
use super::types::Type;
use super::value::Locals;

pub(super) fn read_function(input: &Input, id: GlobalId) -> Result<Function> {
    let text = &input.entities[id].body;
    let mut reader = Reader {
        input,
        id,
        cursor: input.cursor(text),
        build: Builder::new(input.layout().pointer),
        result: Type::Void,
        locals: Locals::new(text.len()),
        phi_inputs: Vec::new(),
        invokes: Vec::new(),
        case_edges: Vec::new(),
        markers: Markers::default(),
    };
    let dag = &mut reader.build.dag;
    dag.nodes.reserve(text.len() / 24);
    dag.blocks.reserve(text.len() / 256);
    dag.origins.reserve(text.len() / 40);
    reader.locate_function();
    reader.header()?;
    reader.body()?;
    reader.finish()
}

pub(super) struct Reader<'i, 'a> {
    pub(super) input: &'i Input<'a>,
    pub(super) id: GlobalId,
    pub(super) cursor: Cursor<'a>,
    pub(super) build: Builder,
    pub(super) result: Type,
    pub(super) locals: Locals<'a>,
    /// The block of a phi, a predecessor, and the value that one parameter gets from there.
    pub(super) phi_inputs: Vec<(BlockId, BlockId, usize, NodeId)>,
    /// The block of each `invoke`, its landing pad, and its place in the text.
    pub(super) invokes: Vec<(BlockId, BlockId, usize)>,
    pub(super) markers: Markers<'a>,
    /// If the last instruction was a switch: the edge of its default, and then that of each case.
    pub(super) case_edges: Vec<u32>,
}

impl<'a> Reader<'_, 'a> {
    fn header(&mut self) -> Result<()> {
        let input = self.input;
        let passing = input.passing(&mut self.cursor)?;
        self.result = self.read_type()?;
        self.build.dag.prototype.convention = passing.convention();
        let results = &mut self.build.dag.prototype.results;
        input.passed(&self.result, &passing, results).map_err(|why| self.fault(why))?;
        self.cursor.take(Token::Global, "the function's name")?;
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if self.cursor.eat("...") {
                self.build.dag.prototype.variadic = true;
                continue;
            }
            let ty = self.read_type()?;
            let passing = input.passing(&mut self.cursor)?;
            let parameters = &mut self.build.dag.prototype.parameters;
            input.passed(&ty, &passing, parameters).map_err(|why| self.fault(why))?;
            let name = (self.cursor.token == Token::Local).then(|| bare(self.cursor.advance()));
            let params = self.params(&ty)?;
            self.define(name, params)?;
            if self.cursor.text != ")" {
                self.cursor.expect(",")?;
            }
        }
        let entity = &input.entities[self.id];
        if entity.name.starts_with("_Z") {
            keep_result_in_memory(&mut self.build.dag.prototype.parameters);
        }
        self.cursor = input.cursor(&(entity.rest..entity.body.end));
        self.cursor.expect("{")
    }

    fn body(&mut self) -> Result<()> {
        let mut is_entry = true;
        while is_entry || !self.cursor.eat("}") {
            let label = (self.cursor.token == Token::Label).then(|| self.cursor.advance());
            let name = label.map(|label| unquote(&label[..label.len() - 1]));
            if is_entry {
                self.name_entry(name)?;
            } else {
                let block = self.define_block(name)?;
                self.build.start(block);
            }
            self.markers.is_settled = false;
            while !self.statement()? {}
            is_entry = false;
        }
        self.cursor.finish()
    }

    /// Reads an instruction, and says whether it ends the block.
    fn statement(&mut self) -> Result<bool> {
        let block = self.build.block;
        while self.cursor.token == Token::Hash {
            self.debug_record()?;
        }
        let (first, offset) = (self.build.dag.nodes.next_key(), self.cursor.offset());
        self.build.dag.origins.push((first, offset));
        let mut name = None;
        if self.cursor.token == Token::Local {
            name = Some(bare(self.cursor.advance()));
            self.cursor.expect("=")?;
        }
        let word = self.cursor.text;
        let value = self.instruction()?;
        let dag = &self.build.dag;
        if (first.index()..dag.nodes.len()).any(|node| !dag.is_well_typed(NodeId::new(node))) {
            return Err(self.fault("the types do not suit this instruction"));
        }
        match value {
            Some(value) => self.define(name, value)?,
            None if name.is_some() => {
                return Err(self.fault("this instruction has no value to name"));
            }
            None => {}
        }
        while self.cursor.token == Token::Metadata || self.cursor.eat(",") {
            if self.cursor.token != Token::Metadata {
                return Err(self.cursor.expected("metadata"));
            }
            // LLVM itself may drop any other, so none can be a request.
            match self.cursor.attachment()? {
                ("!dbg", node) => self.locate(first.index(), node),
                ("!DIAssignID", node) => drop(self.markers.stores.insert(node)),
                ("!prof", node) if word == "br" || word == "switch" => self.weigh_edges(node),
                ("!pcsections", _) => return Err(self.fault("`!pcsections` is not supported")),
                _ => {}
            }
        }
        self.case_edges.clear();
        Ok(!self.build.dag.blocks[block].range.is_empty())
    }

    /// Gives a branch the numbers of `node`, if that has its `branch_weights`.
    fn weigh_edges(&mut self, node: &str) {
        let Some(mut cursor) = self.input.list_node(node) else { return };
        let (mut weights, is_weights) = (Vec::new(), cursor.peek() == "\"branch_weights\"");
        while cursor.token != Token::End {
            weights.extend(cursor.advance().parse::<i64>().ok().map(|weight| weight as u32 as f32));
        }
        let edges = &mut self.build.dag.blocks[self.build.block].edges;
        let order = std::mem::take(&mut self.case_edges);
        let order = if order.is_empty() { Vec::from_iter(0..edges.len() as u32) } else { order };
        if is_weights && weights.len() == order.len() && edges.len() > 1 {
            for (edge, weight) in order.into_iter().zip(weights) {
                *edges[edge as usize].weight.get_or_insert(0.0) += weight;
            }
        }
    }

    fn finish(mut self) -> Result<Function> {
        self.check_blocks()?;
        self.check_pads()?;
        self.connect_phis()?;
        self.replace_forwards()?;
        if let Some((user, _)) = self.build.dag.undominated_use() {
            let why = "a value is used here, but is not defined on every path to here";
            return Err(self.fault_at(user, why));
        }
        Ok(self.build.finish())
    }

    fn connect_phis(&mut self) -> Result<()> {
        self.phi_inputs.sort_unstable();
        self.phi_inputs.dedup_by_key(|input| (input.0, input.1, input.2));
        for from in self.build.dag.blocks.keys() {
            for edge in 0..self.build.dag.blocks[from].edges.len() {
                let block = &self.build.dag.blocks[from];
                if block.edges[edge].to == ENTRY {
                    let last = NodeId::new(block.range.end - 1);
                    return Err(self.fault_at(last, "the entry block cannot be branched to"));
                }
                let args = self.phi_arguments(from, block.edges[edge].to)?;
                self.build.dag.blocks[from].edges[edge].args = args;
            }
        }
        Ok(())
    }

    fn phi_arguments(&self, from: BlockId, to: BlockId) -> Result<Nodes> {
        let (params, mut args) = (&self.build.dag.blocks[to].params, Nodes::new());
        if params.is_empty() {
            return Ok(args);
        }
        let first = self.phi_inputs.partition_point(|input| (input.0, input.1) < (to, from));
        for (index, &param) in params.iter().enumerate() {
            match self.phi_inputs.get(first + index) {
                Some(input) if (input.0, input.1, input.2) == (to, from, index) => {
                    args.push(input.3)
                }
                _ => {
                    let why = "this phi has no value for one of its block's predecessors";
                    return Err(self.fault_at(param, why));
                }
            }
        }
        Ok(args)
    }

    pub(super) fn read_type(&mut self) -> Result<Type> {
        self.input.types.read(&mut self.cursor)
    }

    /// An error in the instruction that is being read.
    pub(super) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.offset(), message)
    }

    pub(super) fn offset(&self) -> usize {
        self.build.dag.origins.last().map_or(self.cursor.offset(), |last| last.1)
    }

    pub(super) fn fault_at(&self, node: NodeId, message: &str) -> Fault {
        Fault::new(self.build.dag.origin(node).unwrap_or(self.offset()), message)
    }
}
