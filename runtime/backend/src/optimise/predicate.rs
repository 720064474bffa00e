//! Replaces short branches by predicated instructions, and announces those where the processor
//! needs it.
//!
//! Edges have been split, so every candidate is a diamond, of which one arm may be empty. The arms
//! join the group of the comparison, where nothing else may overwrite its flags.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_ir::graph::BlockId;
use tdc_tables::{Kind, Occasion, Role};

use tdc_cpu::Cpu;
use tdc_machine::recipe::{Binding, fits};
use tdc_machine::{
    Block, Flow, Function, Inst, Opcode, Operand, Resource, operand_length, operand_range,
};

/// However likely an arm is, it is at most this many times as long as a branch is worth.
const LONGEST_ARM: usize = 3;

/// Says whether the control-flow graph changed.
pub(crate) fn predicate(function: &mut Function, flow: &Flow, cpu: &Cpu) -> bool {
    let mut entries = SecondaryMap::<BlockId, usize>::new();
    flow.graph
        .order
        .iter()
        .for_each(|&block| entries[block] = flow.graph.predecessors(block).len());
    let mut changed = false;
    for &head in flow.graph.order.iter().filter(|_| cpu.has_predicates) {
        // The block whose branch now ends `head`.
        let mut last = head;
        while let Some(join) = flatten(function, cpu, head, &flow.chances[last], &entries) {
            (changed, entries[join]) = (true, entries[join] - 1);
            if entries[join] > 1 {
                break;
            }
            let rest = std::mem::take(&mut function.blocks[join]);
            let mut insts = std::mem::take(&mut function.blocks[head].insts);
            insts.extend_from_slice(&rest.insts);
            let frame_state = function.blocks[head].frame_state;
            (function.blocks[head], last) = (Block { insts, frame_state, ..rest }, join);
        }
    }
    changed
}

/// Moves both arms into `head`, and gives the block where they met.
fn flatten(
    function: &mut Function,
    cpu: &Cpu,
    head: BlockId,
    chances: &[f32],
    entries: &SecondaryMap<BlockId, usize>,
) -> Option<BlockId> {
    let block = &function.blocks[head];
    let ([taken, other], Some(&branch), None) =
        (&block.successors[..], block.insts.last(), block.table)
    else {
        return None;
    };
    let arms = Some([taken.to, other.to]).filter(|_| !function.unwinds(&branch))?;
    let [Some(join), Some(other_join)] =
        arms.map(|arm| match &function.blocks[arm].successors[..] {
            [only] if entries[arm] == 1 && function.blocks[arm].table.is_none() => Some(only.to),
            _ => None,
        })
    else {
        return None;
    };
    let lengths = arms.map(|arm| function.blocks[arm].insts.len());
    let worth = cpu.model().branch_cost;
    let in_vain = lengths[0] as f32 * chances[1] + lengths[1] as f32 * chances[0];
    if join != other_join
        || arms.iter().any(|&arm| function.blocks[arm].changes_frame())
        || in_vain > f32::from(worth)
        || lengths[0].max(lengths[1]) > LONGEST_ARM * usize::from(worth)
    {
        return None;
    }
    let mut tested = SmallVec::<[Resource; 4]>::new();
    function.effects(cpu, &branch, |resource, _| tested.push(resource));
    let mut new = Vec::new();
    for (arm, condition) in arms.into_iter().zip(conditions(function, cpu, &branch)?) {
        for inst in function.blocks[arm].insts.clone() {
            let mut is_safe =
                inst.kind(cpu) == Kind::Plain && !function.has_hidden_effects(cpu, &inst);
            function.effects(cpu, &inst, |resource, role| {
                is_safe &= !(role.writes() && tested.contains(&resource))
            });
            new.push(under(function, cpu, is_safe.then_some(&inst)?, &condition)?);
        }
    }
    new.iter_mut()
        .enumerate()
        .for_each(|(index, inst)| inst.is_glued = index > 0 || branch.is_glued);
    let successors = std::mem::take(&mut function.blocks[arms[0]]).successors;
    function.blocks[arms[1]] = Default::default();
    let block = &mut function.blocks[head];
    block.insts.pop();
    block.insts.append(&mut new);
    block.successors = successors;
    Some(join)
}

/// The condition under which `branch` is taken, and its opposite.
fn conditions(function: &Function, cpu: &Cpu, branch: &Inst) -> Option<[Binding; 2]> {
    let operands = function.operands(branch);
    let (at, opposite) = operands.iter().enumerate().find_map(|(at, operand)| match *operand {
        Operand::Alternative(id) => Some((at, cpu.tables[id].opposite?)),
        _ => None,
    })?;
    let taken = Binding::from_slice(&operands[at..at + operand_length(cpu, &operands[at..])]);
    let mut other = taken.clone();
    other[0] = Operand::Alternative(opposite);
    // The branch must depend on nothing else.
    (operands.len() == taken.len() + 1).then_some([taken, other])
}

/// `inst`, made to run only under `condition`.
fn under(function: &mut Function, cpu: &Cpu, inst: &Inst, condition: &[Operand]) -> Option<Inst> {
    let (id, operands) = (inst.real()?, function.operands(inst));
    let mut new = match cpu.tables[id].predicate.map(usize::from) {
        Some(index) => {
            let kind = cpu.tables[cpu.tables[id].form.operands[index].ty].kind;
            (function.condition(cpu, inst).is_none() && fits(cpu, kind, condition[0]))
                .then_some(())?;
            function.with_operands(inst, operand_range(cpu, operands, index), condition)
        }
        None => {
            let mut rules = cpu.peepholes(id, Occasion::Predicating);
            let made = rules.find_map(|rule| function.rewrite(cpu, rule, &[*inst], condition))?;
            <[Inst; 1]>::try_from(&made[..]).ok()?[0]
        }
    };
    // A register that may keep its value is read too.
    let written = function.registers(&new).filter(|register| !register.role.reads());
    let kept: Vec<_> = written
        .filter_map(|register| Some(Operand::implicit(register.phys()?, Role::Use)))
        .collect();
    function.add_operands(&mut new, kept);
    Some(new)
}

/// Puts an announcing instruction before each run of predicated ones.
pub(crate) fn announce(function: &mut Function, cpu: &Cpu) -> Result<(), String> {
    for block in function.blocks.keys().filter(|_| !cpu.announcers.is_empty()) {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let (mut out, mut rest) = (Vec::with_capacity(insts.len()), &insts[..]);
        while let Some(&first) = rest.first() {
            let Some(condition) = function.condition(cpu, &first).map(Binding::from_slice) else {
                (rest, _) = (&rest[1..], out.push(first));
                continue;
            };
            let has = |inst: &Inst, same: bool| {
                function.condition(cpu, inst).is_some_and(|own| {
                    if same { own == &condition[..] } else { are_opposite(cpu, own, &condition) }
                })
            };
            let suitable = cpu.announcers.iter().map(|&id| (id, cpu.tables[id].announces)).filter(
                |(_, senses)| {
                    senses.len() <= rest.len()
                        && rest.iter().zip(*senses).all(|(inst, &same)| has(inst, same))
                },
            );
            let (id, senses) = suitable
                .max_by_key(|(_, senses)| senses.len())
                .ok_or("no instruction announces a single predicated one")?;
            out.push(Inst {
                is_glued: first.is_glued,
                ..function.inst(Opcode::Real(id), &condition)
            });
            out.extend(rest[..senses.len()].iter().map(|&inst| Inst { is_glued: true, ..inst }));
            rest = &rest[senses.len()..];
        }
        function.blocks[block].insts = out;
    }
    Ok(())
}

pub(crate) fn are_opposite(cpu: &Cpu, a: &[Operand], b: &[Operand]) -> bool {
    let registers = |operands: &[Operand]| -> SmallVec<[_; 2]> {
        operands.iter().map(|operand| operand.register().map(|register| register.phys())).collect()
    };
    let (Operand::Alternative(first), Operand::Alternative(second)) = (a[0], b[0]) else {
        return false;
    };
    cpu.tables[first].opposite == Some(second) && registers(a) == registers(b)
}
