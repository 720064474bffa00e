//! The names of a function's values and blocks, and the nodes that an operand stands for.
//!
//! A value may be used before the text defines it. It then gets `Forward` nodes, which are replaced
//! at the end.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::smallvec;
use tdc_ir::graph::{BlockId, ENTRY, table};
use tdc_ir::{Build, Builder, Data, Fault, NodeId, Nodes, Op, Result, Symbol, Ty};

use super::constant::Constant;
use super::function::Reader;
use super::lexer::{Token, bare};
use super::types::Type;

#[derive(Default)]
pub(super) struct Locals<'a> {
    numbered: Vec<Local>,
    /// In the order of the text, so that the names of nearby values are in the cache.
    named: IndexMap<&'a str, Local, FxBuildHasher>,
    next_number: usize,
    /// Numbers may skip, so one that is not below this is kept as a name.
    number_limit: usize,
    forwards: FxHashMap<NodeId, NodeId>,
    /// The name of each block, and the place in the text that first mentions it.
    block_names: SecondaryMap<BlockId, (&'a str, usize)>,
}

#[derive(Clone, Default)]
enum Local {
    #[default]
    Unknown,
    Used(Nodes),
    Defined(Nodes),
    Block(BlockId),
}

impl<'a> Locals<'a> {
    pub(super) fn new(text_length: usize) -> Locals<'a> {
        let numbered = Vec::with_capacity(text_length / 48);
        Locals { numbered, number_limit: text_length, ..Locals::default() }
    }

    /// Says that `name` has been defined, or else the next number.
    fn count(&mut self, name: Option<&str>) {
        if let Some(number) = name.map_or(Some(self.next_number), number) {
            self.next_number = number.saturating_add(1);
        }
    }
}

fn number(name: &str) -> Option<usize> {
    let mut number = 0usize;
    for digit in name.bytes() {
        if !digit.is_ascii_digit() {
            return None;
        }
        number = number.min(usize::MAX / 16) * 10 + usize::from(digit - b'0');
    }
    Some(number)
}

impl<'a> Reader<'_, 'a> {
    /// The entry for a name, or for the next number if there is none.
    fn local(&mut self, name: Option<&'a str>) -> Result<&mut Local> {
        let limit = self.locals.number_limit;
        let number = match name {
            None => self.locals.next_number,
            Some(name) => match number(name) {
                Some(number) if number < limit => number,
                _ => return Ok(self.locals.named.entry(name).or_default()),
            },
        };
        if number >= limit {
            return Err(self.fault("this value or block needs a name"));
        } else if number >= self.locals.numbered.len() {
            self.locals.numbered.resize(number + 16, Local::Unknown);
        }
        Ok(&mut self.locals.numbered[number])
    }

    pub(super) fn define(&mut self, name: Option<&'a str>, value: Nodes) -> Result<()> {
        let local = self.local(name)?;
        match std::mem::take(local) {
            Local::Unknown => *local = Local::Defined(value),
            Local::Used(forwards) => {
                *local = Local::Defined(value.clone());
                let ty = |node: &NodeId| self.build.ty(*node);
                if forwards.iter().map(ty).ne(value.iter().map(ty)) {
                    return Err(self.fault("this value was used with another type"));
                }
                self.locals.forwards.extend(forwards.into_iter().zip(value));
            }
            _ => {
                return Err(self.fault(format!("`%{}` is defined twice", name.unwrap_or_default())));
            }
        }
        self.locals.count(name);
        Ok(())
    }

    pub(super) fn name_entry(&mut self, name: Option<&'a str>) -> Result<()> {
        *self.local(name)? = Local::Block(ENTRY);
        self.locals.count(name);
        Ok(())
    }

    pub(super) fn define_block(&mut self, name: Option<&'a str>) -> Result<BlockId> {
        let block = self.block_named(name)?;
        self.locals.count(name);
        if !self.build.dag.blocks[block].range.is_empty() {
            return Err(
                self.fault(format!("the block `%{}` is defined twice", name.unwrap_or_default()))
            );
        }
        Ok(block)
    }

    pub(super) fn block_named(&mut self, name: Option<&'a str>) -> Result<BlockId> {
        let (new, shown) = (self.build.dag.blocks.next_key(), name.unwrap_or_default());
        match self.local(name)? {
            Local::Block(block) => return Ok(*block),
            local @ Local::Unknown => *local = Local::Block(new),
            _ => return Err(self.fault(format!("`%{shown}` is a value and not a block"))),
        }
        self.locals.block_names[new] = (shown, self.offset());
        Ok(self.build.new_block())
    }

    pub(super) fn check_blocks(&self) -> Result<()> {
        for (id, block) in &self.build.dag.blocks {
            if block.range.is_empty() {
                let (name, offset) = self.locals.block_names[id];
                return Err(Fault::new(offset, format!("the block `%{name}` is not defined")));
            }
        }
        Ok(())
    }

    pub(super) fn replace_forwards(&mut self) -> Result<()> {
        let (dag, forwards) = (&self.build.dag, &self.locals.forwards);
        let mut resolved = table::<NodeId, Option<NodeId>>(dag.nodes.len());
        for forward in dag.nodes.keys().filter(|&node| dag[node].op == Op::Forward) {
            // A cast that changes nothing makes one name stand for another.
            let next = |node: &NodeId| resolved[*node].or(forwards.get(node).copied());
            let mut chain = std::iter::successors(Some(forward), next).take(forwards.len() + 1);
            let value = chain.find(|&node| dag[node].op != Op::Forward);
            let undefined = || self.fault_at(forward, "a value is used here, but is never defined");
            resolved[forward] = Some(value.ok_or_else(undefined)?);
        }
        for value in self.build.dag.uses_mut() {
            *value = resolved[*value].unwrap_or(*value);
        }
        Ok(())
    }

    /// Gives the current block a parameter for each scalar or vector of `ty`.
    pub(super) fn params(&mut self, ty: &Type) -> Result<Nodes> {
        self.each_element(ty, |build, ty, _| build.add_param(build.block, ty))
    }

    /// Makes a node for each scalar or vector of `ty`, from its type and offset.
    pub(super) fn each_element(
        &mut self,
        ty: &Type,
        mut make: impl FnMut(&mut Builder, Ty, i64) -> NodeId,
    ) -> Result<Nodes> {
        let mut nodes = Nodes::new();
        let visit =
            &mut |_: &Type, ty, offset| nodes.push(make(&mut self.build, ty, offset as i64));
        self.input.layout().flatten(ty, 0, visit).map_err(|why| self.fault(why))?;
        Ok(nodes)
    }

    /// The type of the one node that holds a `ty`.
    pub(super) fn single_type(&self, ty: &Type) -> Result<Ty> {
        self.input.layout().single(ty).ok_or_else(|| self.fault(ty.not_a_value()))
    }

    /// Reads a value of type `ty`, as its scalars and vectors.
    pub(super) fn value(&mut self, ty: &Type) -> Result<Nodes> {
        if self.cursor.token != Token::Local {
            let (constant, mut nodes) = (self.input.constant(&mut self.cursor, ty)?, Nodes::new());
            self.aggregate_constant(&constant, ty, &mut nodes)?;
            return Ok(nodes);
        }
        let name = Some(bare(self.cursor.text));
        let nodes = match self.local(name)? {
            Local::Defined(nodes) if let &[node] = &nodes[..] => {
                if self.input.layout().scalar(ty) == Some(self.build.ty(node)) {
                    self.cursor.advance();
                    return Ok(smallvec![node]);
                }
                smallvec![node]
            }
            Local::Defined(nodes) | Local::Used(nodes) => Nodes::from_slice(nodes),
            Local::Block(_) => return Err(self.cursor.expected("a value")),
            Local::Unknown => {
                let nodes = self.each_element(ty, |build, ty, _| {
                    build.node(Op::Forward, ty, &[], Data::None)
                })?;
                *self.local(name)? = Local::Used(nodes.clone());
                nodes
            }
        };
        let (mut rest, mut agrees) = (nodes.iter(), true);
        let check = &mut |_: &Type, ty, _| {
            agrees &= rest.next().is_some_and(|&node| self.build.ty(node) == ty)
        };
        self.input.layout().flatten(ty, 0, check).map_err(|why| self.fault(why))?;
        if !agrees || rest.next().is_some() {
            return Err(self.fault(format!("`{}` does not have the given type", self.cursor.text)));
        }
        self.cursor.advance();
        Ok(nodes)
    }

    /// Reads a scalar or a vector.
    pub(super) fn single(&mut self, ty: &Type) -> Result<NodeId> {
        self.single_type(ty)?;
        Ok(self.value(ty)?[0])
    }

    /// Reads the type of a scalar or a vector, and then a value of it.
    pub(super) fn operand(&mut self) -> Result<NodeId> {
        let ty = self.read_type()?;
        self.single(&ty)
    }

    /// The same for a scalar.
    pub(super) fn scalar_operand(&mut self) -> Result<NodeId> {
        let value = self.operand()?;
        if self.build.ty(value).is_vector() {
            return Err(self.fault("this needs an integer, float or pointer type"));
        }
        Ok(value)
    }

    fn aggregate_constant(
        &mut self,
        constant: &Constant,
        ty: &Type,
        nodes: &mut Nodes,
    ) -> Result<()> {
        let layout = self.input.layout();
        if let Some(ty) = layout.single(ty) {
            nodes.push(self.constant(constant, ty));
            return Ok(());
        }
        let mut types = Vec::new();
        layout.flatten(ty, 0, &mut |_, ty, _| types.push(ty)).map_err(|why| self.fault(why))?;
        match constant {
            Constant::Aggregate(members) => {
                for (member, (ty, _)) in members.iter().zip(layout.members(ty)) {
                    self.aggregate_constant(member, ty, nodes)?;
                }
            }
            Constant::Bytes(bytes) => {
                nodes.extend(bytes.iter().map(|&byte| self.build.int(Ty::Int(8), byte.into())))
            }
            _ => nodes.extend(types.into_iter().map(|ty| self.constant(constant, ty))),
        }
        Ok(())
    }

    /// A floating node for a constant scalar or vector.
    fn constant(&mut self, constant: &Constant, ty: Ty) -> NodeId {
        match constant {
            Constant::Zero | Constant::Bits(_) | Constant::Words(_) if ty.lane().is_float() => {
                let bits = self.constant(constant, ty.with_lane(ty.lane().to_int()));
                self.build.floating(Op::Bitcast, ty, &[bits], Data::None)
            }
            Constant::Zero => self.build.int(ty, 0),
            Constant::Bits(value) => self.build.int(ty, *value),
            Constant::Words(words) => self.build.wide_int(ty, words),
            Constant::Global(id) => {
                let alignment = self.input.module.globals[*id].alignment;
                self.build.address_of(Symbol::Global(*id), ty, alignment)
            }
            Constant::Label(label) => self.build.address_of(Symbol::Label(*label), ty, 1),
            Constant::Binary(op, operands) => {
                let operands = [0, 1].map(|index| self.constant(&operands[index], ty));
                self.build.floating(*op, ty, &operands, Data::None)
            }
            Constant::Cast(op, from, value) => {
                let value = self.constant(value, *from);
                self.build.floating(*op, ty, &[value], Data::None)
            }
            Constant::Aggregate(lanes) => {
                let lanes = lanes.iter().map(|lane| self.constant(lane, ty.lane())).collect();
                self.build.vector(lanes)
            }
            Constant::Undef | Constant::Bytes(_) => {
                self.build.floating(Op::Undef, ty, &[], Data::None)
            }
        }
    }
}
