//! The instructions that end a block.

use super::Type;
use super::constant::block_label;
use super::function::Reader;
use super::lexer::{Token, bare};
use super::types::Packing;
use crate::dag::{Data, Exit, NodeId, Nodes, Site};
use crate::error::Result;
use crate::graph::BlockId;
use crate::objects::Table;
use rustc_hash::FxHashMap;
use tdc_tables::{Op, Ty};

impl<'a> Reader<'_, 'a> {
    pub(super) fn terminator(&mut self, word: &str) -> Result<()> {
        let (op, operand, data) = match word {
            "br" if self.cursor.text == "label" => {
                self.label().map(|to| self.exit(to))?;
                (Op::Jump, None, Data::None)
            }
            "br" => {
                let condition = self.condition()?;
                for _ in 0..2 {
                    self.cursor.expect(",")?;
                    self.label().map(|to| self.exit(to))?;
                }
                (Op::Branch, Some(condition), Data::None)
            }
            "ret" => {
                let ty = self.read_type()?;
                if ty != self.result {
                    return Err(self.fault("this is not the type that the function returns"));
                }
                let values = if ty == Type::Void { Nodes::new() } else { self.value(&ty)? };
                let values = self.pack(&ty, Packing::All, values)?;
                self.dag.sites.push(Site { values, ..Site::default() });
                (Op::Return, None, Data::Index(self.dag.sites.len() as u32 - 1))
            }
            "switch" => {
                (Op::Switch, Some(self.switch()?), Data::Index(self.dag.switches.len() as u32 - 1))
            }
            "indirectbr" => {
                let (address, mut labels) = (self.address()?, Vec::new());
                self.cursor.expect(",")?;
                self.cursor.expect("[")?;
                while !self.cursor.eat("]") {
                    self.cursor.expect("label")?;
                    let (name, to) = self.block_name()?;
                    let label = block_label(self.id, name);
                    if !labels.contains(&label) {
                        labels.push(label);
                        self.exit(to);
                    }
                    self.cursor.eat(",");
                }
                (
                    Op::JumpIndirect,
                    Some(address),
                    Data::Index(self.objects.table(Table::Labels(labels))),
                )
            }
            _ => (Op::Unreachable, None, Data::None),
        };
        self.node(op, Ty::Void, operand.as_slice(), data);
        Ok(())
    }

    fn switch(&mut self) -> Result<NodeId> {
        let value = self.typed_scalar()?;
        self.cursor.expect(",")?;
        let (default, mut cases) = (self.label()?, Vec::new());
        let mut edges = FxHashMap::from_iter([(default, self.exit(default))]);
        self.cursor.expect("[")?;
        while !self.cursor.eat("]") {
            let case = self.typed_scalar()?;
            let case = self.dag.constant(case).filter(|_| self.dag[case].ty == self.dag[value].ty);
            let case = case.ok_or_else(|| {
                self.cursor
                    .fault("a case must be a number of the value's type that fits in 64 bits")
            })?;
            self.cursor.expect(",")?;
            let to = self.label()?;
            cases.push((case, *edges.entry(to).or_insert_with(|| self.exit(to))));
        }
        cases.sort_unstable();
        if cases.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(self.fault("this switch has two cases for one value"));
        }
        self.dag.switches.push(cases);
        Ok(value)
    }

    pub(super) fn block_name(&mut self) -> Result<(&'a str, BlockId)> {
        let name = bare(self.cursor.take(Token::Local, "a block")?);
        Ok((name, self.block_named(Some(name))?))
    }

    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.cursor.expect("label")?;
        Ok(self.block_name()?.1)
    }

    /// Adds an edge from the current block, and gives its index.
    pub(super) fn exit(&mut self, to: BlockId) -> u32 {
        let edges = &mut self.dag.blocks[self.block].edges;
        edges.push(Exit::new(to, &[]));
        edges.len() as u32 - 1
    }
}
