//! The instructions that end a block.

use rustc_hash::FxHashMap;
use tdc_ir::graph::BlockId;
use tdc_ir::{Build, Data, Exit, Manner, NodeId, Nodes, Op, Result, Symbol, Table, Ty};

use super::function::Reader;
use super::lexer::{Token, bare};
use super::types::Type;

impl<'a> Reader<'_, 'a> {
    pub(super) fn terminator(&mut self, word: &str) -> Result<()> {
        match word {
            "br" if self.cursor.text == "label" => {
                self.exit()?;
                self.build.end(Op::Jump, &[], Data::None);
            }
            "br" => {
                let condition = self.condition()?;
                for _ in 0..2 {
                    self.cursor.expect(",")?;
                    self.exit()?;
                }
                self.build.end(Op::Branch, &[condition], Data::None);
            }
            "ret" => {
                let ty = self.read_type()?;
                if ty != self.result {
                    return Err(self.fault("this is not the type that the function returns"));
                }
                let values = if ty == Type::Void { Nodes::new() } else { self.value(&ty)? };
                self.build.end_with_return(values);
            }
            "switch" => self.switch()?,
            "indirectbr" => self.indirect_jump()?,
            _ => self.build.end(Op::Unreachable, &[], Data::None),
        }
        Ok(())
    }

    fn switch(&mut self) -> Result<()> {
        let mut value = self.scalar_operand()?;
        self.cursor.expect(",")?;
        let default = self.label()?;
        let mut edges =
            FxHashMap::from_iter([(default, self.build.add_edge(Exit::new(default, &[])))]);
        let mut cases = Vec::<(NodeId, u32)>::new();
        self.cursor.expect("[")?;
        while !self.cursor.eat("]") {
            let ty = self.read_type()?;
            let is_number =
                self.cursor.token == Token::Int || matches!(self.cursor.text, "true" | "false");
            let case = self.single(&ty)?;
            if !is_number || self.build.ty(case) != self.build.ty(value) {
                return Err(self.cursor.fault("a case must be a number of the value's type"));
            }
            self.cursor.expect(",")?;
            let to = self.label()?;
            cases.push((
                case,
                *edges.entry(to).or_insert_with(|| self.build.add_edge(Exit::new(to, &[]))),
            ));
        }
        self.case_edges.extend([0].into_iter().chain(cases.iter().map(|case| case.1)));
        let numbered =
            cases.iter().map(|&(case, edge)| Some((self.build.dag.constant(case)?, edge)));
        let mut numbered = match numbered.collect::<Option<Vec<_>>>() {
            Some(numbered) => numbered,
            None => {
                value = self.edge_for(value, &cases);
                (1..edges.len() as u32).map(|edge| (edge.into(), edge)).collect()
            }
        };
        numbered.sort_unstable();
        if numbered.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(self.fault("this switch has two cases for one value"));
        }
        self.build.end_with_switch(value, numbered);
        Ok(())
    }

    /// The index of the edge for `value`, where some case needs more than 64 bits.
    fn edge_for(&mut self, value: NodeId, cases: &[(NodeId, u32)]) -> NodeId {
        let mut chosen = self.build.int(Ty::Int(32), 0);
        for &(case, edge) in cases {
            let is_equal = self.build.apply(Op::Eq, &[value, case]);
            let edge = self.build.int(Ty::Int(32), edge.into());
            chosen = self.build.select(is_equal, edge, chosen);
        }
        chosen
    }

    /// A block whose address is never taken cannot be reached in this way.
    fn indirect_jump(&mut self) -> Result<()> {
        let (address, _) = self.address()?;
        let mut labels = Vec::new();
        self.cursor.expect(",")?;
        self.cursor.expect("[")?;
        while !self.cursor.eat("]") {
            self.cursor.expect("label")?;
            let (name, to) = self.block_name()?;
            if let Some(&label) = self.input.labels.get(&(self.id, name))
                && !labels.contains(&Symbol::Label(label))
            {
                labels.push(Symbol::Label(label));
                self.build.add_edge(Exit::new(to, &[]));
            }
            self.cursor.eat(",");
        }
        let table = self.build.objects.table(Table::Labels(labels));
        self.build.end(Op::JumpIndirect, &[address], Data::Index(table));
        Ok(())
    }

    /// `callbr`.
    pub(super) fn assembly_goto(&mut self) -> Result<Option<Nodes>> {
        let (first, result) = (self.build.dag.sites.len(), self.call(Manner::Plain)?);
        let mut sites = self.build.dag.sites[first..].iter_mut();
        match sites.next_back().map(|site| &mut site.manner) {
            Some(manner) if let Manner::Assembly(index) = *manner => {
                *manner = Manner::AssemblyGoto(index)
            }
            _ => return Err(self.fault("`callbr` needs inline assembly")),
        }
        self.cursor.expect("to")?;
        let onward = self.label()?;
        self.cursor.expect("[")?;
        while !self.cursor.eat("]") {
            self.exit()?;
            self.cursor.eat(",");
        }
        self.build.add_edge(Exit::new(onward, &[]));
        self.build.end(Op::AssemblyJump, &[], Data::None);
        Ok(result)
    }

    pub(super) fn block_name(&mut self) -> Result<(&'a str, BlockId)> {
        let name = bare(self.cursor.take(Token::Local, "a block")?);
        Ok((name, self.block_named(Some(name))?))
    }

    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.cursor.expect("label")?;
        Ok(self.block_name()?.1)
    }

    /// Reads a label, and adds an edge to it.
    fn exit(&mut self) -> Result<()> {
        let to = self.label()?;
        self.build.add_edge(Exit::new(to, &[]));
        Ok(())
    }
}
