//! Applies the description's peepholes to neighbouring instructions.
//!
//! Instructions are pushed one by one, and rules are matched against the end of what has been
//! pushed, so the result of one rule can feed another. A rule's first instruction may be a little
//! further back, if it can move down to the others, or the only other one can move up to it.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_ir::graph::{BlockId, LoopId};
use tdc_tables::{Kind, Occasion, Peephole, Reg, Role};

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::dependence::Footprint;
use tdc_machine::recipe::register;
use tdc_machine::{Flow, Function, Inst, Resource, groups};
use tdc_machine::{Liveness, Replacement, Units};

/// The most instructions between the first of a rule and the others.
const MAX_GAP: usize = 8;
/// Stops rules that undo each other.
const MAX_REWRITES_AT_ONE_PLACE: usize = 4;

/// Applies the general rules, some of which need to know which registers are dead.
pub(crate) fn join(function: &mut Function, objects: &Objects, flow: &Flow, cpu: &Cpu) {
    let live = (cpu.tables.index.needs_dead_registers)
        .then(|| Liveness::new(function, flow, cpu, objects.convention));
    let spares = spares(function, objects, cpu);
    let (mut after, mut has_inner) = (Vec::new(), SecondaryMap::<LoopId, bool>::new());
    flow.loops.all.values().filter_map(|own| own.parent).for_each(|outer| has_inner[outer] = true);
    for block in function.blocks.keys() {
        // A spare register saves bytes and costs an instruction, which does not pay in a tight
        // loop.
        let is_rare = || {
            cpu.prefers_size()
                || flow.frequency[block] <= 1.0
                || flow.loops.innermost[block].is_none_or(|own| has_inner[own])
                || function.blocks[block].insts.iter().any(|inst| inst.kind(cpu) == Kind::Call)
        };
        live.iter().for_each(|live| live.after_each(block, &mut after));
        let spares = if !spares.is_empty() && is_rare() { &spares[..] } else { &[] };
        rewrite_block(function, cpu, block, Occasion::Joining, &after, spares);
    }
}

pub(crate) fn shorten(function: &mut Function, cpu: &Cpu) {
    if cpu.tables.has_peepholes(Occasion::Shortening) {
        for block in function.blocks.keys() {
            rewrite_block(function, cpu, block, Occasion::Shortening, &[], &[]);
        }
    }
}

/// The registers that the function may overwrite without saving any more.
fn spares(function: &Function, objects: &Objects, cpu: &Cpu) -> Vec<Reg> {
    if !cpu.tables.index.takes_spares {
        return Vec::new();
    }
    let is_spare = |reg: &Reg| {
        let is_clobbered = |unit| cpu.clobbers(objects.convention).contains(unit);
        (cpu.tables[*reg].units.iter().all(is_clobbered) || function.saved.contains(reg))
            && !cpu.is_reserved(*reg)
    };
    let all = cpu.tables.registers.pools.iter().flat_map(|pool| pool.order).copied();
    BTreeSet::from_iter(all.filter(is_spare)).into_iter().collect()
}

/// The end of the instructions so far, where rules are tried.
struct Place<'a> {
    /// Nothing before this is rewritten.
    settled: usize,
    ends_group: bool,
    /// What is live here, if any rule asks.
    live: Option<Units>,
    spares: &'a [Reg],
}

fn rewrite_block(
    function: &mut Function,
    cpu: &Cpu,
    block: BlockId,
    occasion: Occasion,
    live_after: &[Units],
    spares: &[Reg],
) {
    let insts = std::mem::take(&mut function.blocks[block].insts);
    let (mut out, mut live, mut settled) =
        (Vec::with_capacity(insts.len()), live_after.iter().copied(), 0);
    for group in groups(&insts) {
        let is_measured = function.is_measured(cpu, group);
        for (index, &inst) in group.iter().enumerate() {
            out.push(inst);
            let ends_group = index + 1 == group.len();
            let place = Place { settled, ends_group, live: live.next(), spares };
            if is_measured {
                settled = out.len();
                continue;
            }
            for _ in 0..MAX_REWRITES_AT_ONE_PLACE {
                let Some(last) = out.last().and_then(Inst::real) else { break };
                if cpu.tables.index.endings[last.index()].is_empty() {
                    break;
                }
                let earlier =
                    out.iter().rev().skip(1).take(MAX_GAP + cpu.tables.index.longest_peephole);
                let mut rules = cpu
                    .peepholes_after(earlier.filter_map(Inst::real).collect(), last, occasion)
                    .filter(|rule| ends_group || !rule.spoils_flags);
                if !rules.any(|rule| apply(function, cpu, rule, &mut out, &place)) {
                    break;
                }
            }
        }
    }
    function.blocks[block].insts = out;
}

/// Rewrites the end of `out`, if `rule` applies there.
fn apply(
    function: &mut Function,
    cpu: &Cpu,
    rule: &Peephole,
    out: &mut Vec<Inst>,
    place: &Place,
) -> bool {
    let start = out.len().checked_sub(rule.matches.len());
    let Some(start) = start.filter(|&start| start >= place.settled) else { return false };
    if (1..rule.matches.len()).any(|at| !function.may_match(&rule.matches[at], &out[start + at])) {
        return false;
    } else if function.may_match(&rule.matches[0], &out[start])
        && let Some(new) = replacement(function, cpu, rule, &out[start..], place)
    {
        out.truncate(start);
        out.extend_from_slice(&new);
        return true;
    }
    let ([leading, _, ..], rest) = (rule.matches, start + 1) else {
        return false;
    };
    for first in (place.settled.max(start.saturating_sub(MAX_GAP))..start).rev() {
        if !function.may_match(leading, &out[first])
            || [first, first + 1, rest].iter().any(|&at| out[at].is_glued)
        {
            continue;
        }
        let mut old = SmallVec::<[Inst; 4]>::from_slice(&out[start..]);
        old[0] = out[first];
        let Some(new) = replacement(function, cpu, rule, &old, place) else { continue };
        let may_cross = |mover: &Inst| {
            groups(&out[first + 1..rest]).all(|group| commute(function, cpu, mover, group))
        };
        // What is dead here may be live further up.
        let may_rise = place.ends_group && !rule.needs_dead_registers();
        if old.len() == 2 && may_rise && may_cross(&old[1]) {
            out.truncate(rest);
            out.splice(first..=first, new);
            return true;
        } else if may_cross(&old[0]) {
            out.splice(rest.., new);
            out.remove(first);
            return true;
        }
    }
    false
}

/// What `rule` makes of `old`, if the registers that it drops, spoils or borrows are dead.
fn replacement(
    function: &mut Function,
    cpu: &Cpu,
    rule: &Peephole,
    old: &[Inst],
    place: &Place,
) -> Option<Replacement> {
    let is_dead = |reg: Reg| place.live.is_some_and(|live| !live.overlaps(cpu, reg));
    let is_kept = |reg: Reg| function.reserved.iter().any(|&own| cpu.overlap(own, reg));
    if rule.spoils.iter().any(|&reg| !is_dead(reg) || is_kept(reg)) {
        return None;
    }
    let new = if rule.takes_spare {
        place.spares.iter().filter(|&&reg| is_dead(reg) && !cpu.lacks(reg)).find_map(|&reg| {
            let new = function.rewrite(cpu, rule, old, &register(reg))?;
            (mentions(function, cpu, old, reg, |_| true) == 0).then_some(new)
        })
    } else {
        function.rewrite(cpu, rule, old, &[])
    }?;
    if !rule.drops_result {
        return Some(new);
    }
    let dropped = function.registers(&old[0]).next()?.phys()?;
    let count = |insts, counts| mentions(function, cpu, insts, dropped, counts);
    // Another name may stand for the same register, and then means the value that is no longer
    // made.
    let by_own_name = usize::from(rule.reads_of_dropped) * cpu.tables[dropped].units.len();
    let is_still_read = count(&new, Role::reads) > count(&old[..1], Role::reads)
        || count(&old[1..], Role::reads) > by_own_name;
    let mut results = new.iter().flat_map(|inst| function.registers(inst));
    let is_rewritten = results.any(|own| own.role.writes() && own.phys() == Some(dropped));
    let is_unneeded = is_rewritten || is_dead(dropped) && !cpu.tables[dropped].reserved;
    drop(results);
    (is_unneeded && !is_still_read).then_some(new)
}

/// How often `insts` have a unit of `reg` in a role that `counts`.
fn mentions(
    function: &Function,
    cpu: &Cpu,
    insts: &[Inst],
    reg: Reg,
    counts: fn(Role) -> bool,
) -> usize {
    let mut total = 0;
    for inst in insts {
        function.effects(cpu, inst, |resource, role| {
            let is_own =
                matches!(resource, Resource::Unit(unit) if cpu.tables[reg].units.contains(&unit));
            total += usize::from(is_own && counts(role));
        });
    }
    total
}

/// Whether `inst`, which is a group by itself, and `group` may run in either order.
fn commute(function: &Function, cpu: &Cpu, inst: &Inst, group: &[Inst]) -> bool {
    let is_fixed = |inst: &Inst| {
        inst.frame_state != 0
            || inst.kind(cpu) != Kind::Plain
            || function.has_hidden_effects(cpu, inst)
    };
    let memory = function.possible_memory(cpu, inst);
    let conflicts = |other| {
        memory.zip(function.possible_memory(cpu, other)).is_some_and(|(a, b)| a.conflicts(&b))
    };
    let [own, other] =
        [std::slice::from_ref(inst), group].map(|group| Footprint::of(function, cpu, group));
    !is_fixed(inst)
        && !group.iter().any(|other| is_fixed(other) || conflicts(other))
        && own.commutes_with(&other, cpu)
}
