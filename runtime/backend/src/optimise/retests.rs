//! Drops a comparison whose flags are still there from an equal one. All that lies between the two
//! becomes one group, since the flags are now live across it.

use smallvec::SmallVec;

use crate::machine::{Function, Inst, Resource, groups};
use tdc_cpu::Cpu;

/// A group cannot be split by a literal pool, so it must stay short.
const MAX_DISTANCE: usize = 8;

pub(crate) fn drop_retests(function: &mut Function, cpu: &Cpu) {
    let mut out = Vec::<Inst>::new();
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for group in groups(&insts) {
            match Some(group)
                .filter(|group| group.len() > 1)
                .and_then(|group| earlier_test(function, cpu, &out, &group[0]))
            {
                Some(at) => {
                    out[at + 1..].iter_mut().for_each(|inst| inst.is_glued = true);
                    out.extend_from_slice(&group[1..]);
                }
                None => out.extend_from_slice(group),
            }
        }
        insts.clear();
        insts.append(&mut out);
        function.blocks[block].insts = insts;
    }
}

/// Where in `before` the flags that `test` would give were made.
fn earlier_test(function: &Function, cpu: &Cpu, before: &[Inst], test: &Inst) -> Option<usize> {
    let at = (0..before.len())
        .rev()
        .take(MAX_DISTANCE)
        .find(|&at| function.are_alike(&before[at], test))?;
    let (mut needed, mut holds) = (SmallVec::<[Resource; 8]>::new(), true);
    function.effects(cpu, test, |resource, role| {
        holds &= role.writes() == resource.is_flag(cpu);
        needed.push(resource);
    });
    for inst in &before[at + 1..] {
        function.effects(cpu, inst, |resource, role| {
            holds &= !(role.writes() && needed.contains(&resource))
        });
    }
    let is_plain = |inst: &Inst| {
        !function.has_hidden_effects(cpu, inst) && function.inner_distance(cpu, inst).is_none()
    };
    (holds && function.memory(test).is_none() && before[at..].iter().all(is_plain)).then_some(at)
}
