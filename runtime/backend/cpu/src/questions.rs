//! What other passes ask about the patterns. The matcher answers, so nothing is declared twice.

use cranelift_entity::SecondaryMap;
use tdc_ir::{Access, Alignment, Dag, Data, Node, NodeId};
use tdc_tables::{INSTRUCTION_COST, Op, Ty};

use crate::cpu::Cpu;
use crate::matcher::{Facts, Matcher, SAVED, Scratch};

/// Whether some pattern makes `node`.
pub fn has_pattern(cpu: &Cpu, dag: &Dag, node: NodeId) -> bool {
    Matcher::new(cpu, dag, &Facts::default(), &mut Scratch::default(), node).can_select()
}

/// What the best pattern for `node` saves, whoever else uses its operands.
pub fn merit(cpu: &Cpu, dag: &Dag, node: NodeId) -> Option<i32> {
    let found =
        Matcher::new(cpu, dag, &Facts::default(), &mut Scratch::default(), node).select(None);
    found.map(|found| found.score)
}

/// Whether a load of `access` from `base + (index << shift)`, or else that sum, needs nothing more
/// than one from `base`, or than a plain sum.
pub fn folds_index(cpu: &Cpu, access: Option<Ty>, shift: u32) -> bool {
    let (mut dag, pointer) = (Dag::default(), cpu.tables.pointer);
    let amount = dag.push_constant(pointer, shift.into());
    let mut node =
        |op, operands: &[NodeId]| dag.nodes.push(Node::new(op, pointer, operands, Data::None));
    let [base, index] = [(); 2].map(|()| node(Op::Param, &[]));
    let scaled = if shift == 0 { index } else { node(Op::Shl, &[index, amount]) };
    let mut roots = [node(Op::Add, &[base, index]), node(Op::Add, &[base, scaled])];
    if let Some(ty) = access {
        roots = [base, roots[1]].map(|address| push_load(cpu, &mut dag, ty, address));
    }
    // A shift's amount counts as a node too.
    saves(cpu, &dag, roots, i32::from(access.is_some()) + 2 * i32::from(shift > 0))
}

/// Whether a load of `ty` from `base + offset` needs nothing more than one from `base`.
pub fn folds_offset(cpu: &Cpu, ty: Ty, offset: i64) -> bool {
    let (mut dag, pointer) = (Dag::default(), cpu.tables.pointer);
    let base = dag.nodes.push(Node::new(Op::Param, pointer, &[], Data::None));
    let offset = dag.push_constant(pointer, offset);
    let sum = dag.nodes.push(Node::new(Op::Add, pointer, &[base, offset], Data::None));
    let roots = [base, sum].map(|address| push_load(cpu, &mut dag, ty, address));
    saves(cpu, &dag, roots, 2)
}

fn push_load(cpu: &Cpu, dag: &mut Dag, ty: Ty, address: NodeId) -> NodeId {
    let held = cpu.parts(ty).0;
    let op = if held == ty { Op::Load } else { Op::ZExtLoad };
    dag.nodes.push(Node::new(op, held, &[address], Data::Memory(Access::aligned(ty))))
}

/// Whether the pattern for the second root covers so many more `nodes`, at no further cost.
fn saves(cpu: &Cpu, dag: &Dag, roots: [NodeId; 2], nodes: i32) -> bool {
    let facts = Facts { uses: SecondaryMap::with_default(1), ..Facts::default() };
    let [plain, larger] = roots
        .map(|root| Matcher::new(cpu, dag, &facts, &mut Scratch::default(), root).select(None));
    plain.zip(larger).is_some_and(|(plain, larger)| {
        larger.score - plain.score > SAVED * nodes - INSTRUCTION_COST * 3 / 4
    })
}

/// Making a vector to store pays from so many words on.
pub const LEAST_WORDS_TO_FILL: u32 = 4;

/// How the longest vector of bytes goes between its register and memory.
#[derive(Clone, Copy)]
pub struct VectorMoves {
    pub ty: Ty,
    pub load: Op,
    pub store: Op,
}

impl VectorMoves {
    /// `None` if no vector that is longer than a word can be moved at this alignment.
    pub fn at(cpu: &Cpu, alignment: Alignment) -> Option<VectorMoves> {
        let ty = *cpu
            .vectors
            .iter()
            .rfind(|own| own.lane() == Ty::Int(8) && own.bits() > cpu.word.bits())?;
        let (mut dag, data) = (Dag::default(), Data::Memory(Access::plain(ty, alignment)));
        let [value, address] = [ty, cpu.tables.pointer]
            .map(|own| dag.nodes.push(Node::new(Op::Param, own, &[], Data::None)));
        let aligned = cpu.can_access_float(ty, alignment.bytes()).then_some([Op::Load, Op::Store]);
        let [load, store] = aligned
            .into_iter()
            .chain([[Op::UnalignedLoad, Op::UnalignedStore]])
            .find(|&[load, store]| {
                let both = [
                    Node::new(load, ty, &[address], data),
                    Node::new(store, Ty::Void, &[value, address], data),
                ];
                both.map(|own| dag.nodes.push(own))
                    .into_iter()
                    .all(|own| has_pattern(cpu, &dag, own))
            })?;
        Some(VectorMoves { ty, load, store })
    }
}
