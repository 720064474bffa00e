//! The DAG as text, for `-print-after`. Floating nodes are shown where they are used.

use tdc_tables::{Op, Ty};

use crate::names::Names;
use tdc_ir::{AccessKind, Dag, Data, NodeId, count_uses};
pub(crate) fn dump(dag: &Dag, names: &Names) -> String {
    Shown(dag).dump(names)
}
struct Shown<'a>(&'a Dag);
impl std::ops::Deref for Shown<'_> {
    type Target = Dag;
    fn deref(&self) -> &Dag {
        self.0
    }
}
impl Shown<'_> {
    fn dump(&self, names: &Names) -> String {
        let graph = self.graph();
        let uses = count_uses(self, &graph);
        let list = |nodes: &[NodeId]| {
            nodes.iter().map(|&node| self.operand(node, names)).collect::<Vec<_>>().join(", ")
        };
        let mut text = String::new();
        for &block in &graph.order {
            let params: Vec<_> =
                self.blocks[block].params.iter().map(|&p| format!("{p}: {}", self[p].ty)).collect();
            text += &format!("{block}({}):", params.join(", "));
            for node in self.body(block).filter(|&node| uses[node] > 0 || self[node].has_effect()) {
                text += &match self[node].ty {
                    Ty::Void => format!("\n  {}", self.describe(node, names)),
                    ty => format!("\n  {node}: {ty} = {}", self.describe(node, names)),
                };
            }
            for edge in &self.blocks[block].edges {
                text += &format!(" -> {}({})", edge.to, list(&edge.args));
            }
            text += "\n";
        }
        text
    }

    fn operand(&self, node: NodeId, names: &Names) -> String {
        match self.constant(node) {
            Some(value) => value.to_string(),
            None if self[node].floating => format!("({})", self.describe(node, names)),
            None => node.to_string(),
        }
    }

    fn describe(&self, id: NodeId, names: &Names) -> String {
        let node = &self[id];
        let mut words: Vec<String> =
            self.inputs(id).map(|input| self.operand(input, names)).collect();
        if node.has_site() {
            for (word, &reg) in
                words[node.args().len()..].iter_mut().zip(&self.sites[node.index()].registers)
            {
                *word += &format!(" in {}", names.tables[reg].name);
            }
        }
        match node.data {
            Data::Int(bits) => words.push(format!("{bits:#x}")),
            Data::Symbol { symbol, offset, .. } => {
                words.push(names.address(symbol, offset).to_string())
            }
            Data::Slot(slot, offset) => words.push(format!("{slot}{offset:+}")),
            Data::Reg(reg) => words.push(names.tables[reg].name.to_owned()),
            Data::Update { update, .. } => words.push(format!("{update:?}")),
            Data::Index(index) if node.op == Op::Result => words.push(format!("#{index}")),
            Data::Index(_) if node.op == Op::Switch => {
                words.push(format!("{:?}", self.switches[node.index()]))
            }
            _ => {}
        }
        words.extend(node.access().map(|access| {
            let kind = match access.kind {
                AccessKind::Invariant => "invariant ",
                AccessKind::Plain => "",
                AccessKind::Volatile => "volatile ",
            };
            format!("[{kind}{} align {}]", access.ty, access.alignment.bytes())
        }));
        format!("{} {}", node.op.name(), words.join(", ")).trim_end().to_owned()
    }
}
