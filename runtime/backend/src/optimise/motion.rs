//! Moves pure instructions to where they run least often, and shares equal ones.
//!
//! Edges have been split by now, so moving code never changes the control-flow graph.

use std::hash::BuildHasher;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tdc_ir::Goal;
use tdc_ir::graph::{BlockId, ENTRY, table};

use smallvec::{SmallVec, smallvec};
use tdc_cpu::Cpu;
use tdc_machine::{Flow, Function, Inst, RegOperand, VReg, groups};

/// Sinking makes operands live longer, so it must save at least this share of the runs.
const WORTH_SINKING: f32 = 0.9;
/// Where that does no harm, it need save nothing.
const ALWAYS_WORTH: f32 = 1.01;
/// It must save more where it would make an empty block need a jump, unless it leaves a loop.
const WORTH_FILLING_AN_EDGE: f32 = 0.3;

/// Making a value once for two places keeps it alive in between, so that must save something.
const WORTH_SHARING: f32 = 0.9;

/// A constant that was last wanted more instructions ago than this is made again. No register would
/// hold it so long, and finding that out costs the allocator time for the whole distance.
const MAX_REUSE_DISTANCE: usize = 4096;

/// Lifts instructions out of loops, and replaces one that repeats another.
pub(crate) fn hoist(function: &mut Function, flow: &Flow, cpu: &Cpu) {
    let count = function.pools.len();
    let mut hoister = Hoister {
        flow,
        cpu,
        values: table(count),
        available: IndexMap::with_capacity_and_hasher(count / 2, FxBuildHasher),
        position: 0,
        has_leavers: table(function.blocks.len()),
    };
    for &block in &flow.graph.order {
        hoister.block(function, block);
    }
    let Hoister { values, has_leavers, .. } = hoister;
    function.tracking.iter_mut().for_each(|own| own.rename(|name| values[name].replacement));

    let mut hoisted = SecondaryMap::<BlockId, Vec<Inst>>::new();
    for &block in flow.graph.order.iter().filter(|&&block| has_leavers[block]) {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain(|inst| {
            let result = function.registers(inst).next().filter(|own| own.role.writes());
            let home = result.and_then(|own| values[own.virt()?].home).unwrap_or(block);
            if home != block {
                hoisted[home].push(*inst);
            }
            home == block
        });
        function.blocks[block].insts = insts;
    }
    for (block, insts) in hoisted.iter().filter(|(_, insts)| !insts.is_empty()) {
        let at = function.terminator_start(cpu, &function.blocks[block].insts);
        function.blocks[block].insts.splice(at..at, insts.iter().copied());
    }
}

/// It only decides where each value is to be made. Nothing moves until it has seen all.
struct Hoister<'a> {
    flow: &'a Flow,
    cpu: &'a Cpu,
    values: SecondaryMap<VReg, Value>,
    /// The latest instruction with each hash.
    available: IndexMap<u64, Available, FxBuildHasher>,
    /// How many instructions it has seen.
    position: usize,
    has_leavers: SecondaryMap<BlockId, bool>,
}

#[derive(Clone, Copy, Default)]
struct Value {
    home: Option<BlockId>,
    replacement: Option<VReg>,
    /// The group with its block's branch writes it, so it exists only in other blocks.
    is_late: bool,
    /// It follows from constants alone.
    is_constant: bool,
}

#[derive(Clone, Copy)]
struct Available {
    inst: Inst,
    block: BlockId,
    result: VReg,
    wanted_at: usize,
}

impl Hoister<'_> {
    fn block(&mut self, function: &mut Function, block: BlockId) {
        for &param in &function.blocks[block].params {
            self.values[param].home = Some(block);
        }
        let (mut insts, mut kept) = (std::mem::take(&mut function.blocks[block].insts), 0);
        for index in 0..insts.len() {
            let inst = insts[index];
            self.position += 1;
            for register in function.registers_mut(&inst) {
                let Some(virt) = register.virt() else { continue };
                register.rename(self.values[virt].replacement.unwrap_or(virt));
                if register.role.writes() {
                    self.values[virt].home = Some(block);
                }
            }
            let is_glued = inst.is_glued || insts.get(index + 1).is_some_and(|next| next.is_glued);
            if !is_glued
                && !inst.stays_near_use
                && let Some(result) = function.pure_result(self.cpu, &[inst])
                && self.place(function, inst, result, block)
            {
                continue;
            }
            insts[kept] = inst;
            kept += 1;
        }
        insts.truncate(kept);
        for inst in &insts[function.terminator_start(self.cpu, &insts)..] {
            for result in function.registers(inst).filter(|own| own.role.writes()) {
                result.virt().into_iter().for_each(|virt| self.values[virt].is_late = true);
            }
        }
        function.blocks[block].insts = insts;
        for argument in function.blocks[block].successors.iter_mut().flat_map(|own| &mut own.args) {
            *argument = self.values[*argument].replacement.unwrap_or(*argument);
        }
    }

    /// Finds the home of a pure instruction, or else says that another has its value.
    fn place(&mut self, function: &mut Function, inst: Inst, result: VReg, block: BlockId) -> bool {
        let (flow, cpu) = (self.flow, self.cpu);
        if let Some(source) = function.as_copy(&inst).and_then(|(_, from)| from.virt())
            && function.constrain(cpu, source, function.pools[result])
        {
            self.values[result].replacement = Some(source);
            return true;
        }
        let names = function.registers(&inst).skip(1).filter_map(RegOperand::virt);
        let mut sources = SmallVec::<[Value; 4]>::new();
        names.for_each(|virt| sources.push(self.values[virt]));
        let is_constant = sources.iter().all(|source| source.is_constant);
        let can_be_in = |home: BlockId| {
            sources.iter().all(|source| {
                let own = source.home.unwrap_or(ENTRY);
                flow.dominators.dominates(own, home) && !(source.is_late && own == home)
            })
        };
        let preheaders = flow
            .loops
            .around(block)
            .filter_map(|id| flow.dominators.parent(flow.loops.all[id].header));
        let mut home = block;
        // Small code gains nothing by it, and may have to spill the value.
        if cpu.goal != Goal::LeastSize {
            for preheader in preheaders.take_while(|&own| can_be_in(own)) {
                if flow.frequency[preheader] < flow.frequency[home] {
                    home = preheader;
                }
            }
        }

        let inputs = &function.operands(&inst)[1..];
        let key = FxBuildHasher.hash_one((inst.opcode, inputs));
        if let Some(earlier) = self.available.get_mut(&key)
            && !(is_constant && self.position - earlier.wanted_at > MAX_REUSE_DISTANCE)
            && (earlier.inst.opcode, &function.operands(&earlier.inst)[1..])
                == (inst.opcode, inputs)
        {
            let its = self.values[earlier.result].home.unwrap_or(ENTRY);
            let common = flow.dominators.common(its, block);
            let is_cheaper = flow.price[common]
                < WORTH_SHARING * (flow.price[its] + flow.price[home])
                && can_be_in(common);
            if (common == its || is_cheaper)
                && function.constrain(cpu, earlier.result, function.pools[result])
            {
                earlier.wanted_at = self.position;
                self.has_leavers[earlier.block] |= common != its;
                self.values[earlier.result].home = Some(common);
                self.values[result].replacement = Some(earlier.result);
                return true;
            }
        }
        self.values[result] = Value { home: Some(home), is_constant, ..Value::default() };
        self.has_leavers[block] |= home != block;
        self.available.insert(key, Available { inst, block, result, wanted_at: self.position });
        false
    }
}

/// Moves instructions down towards their uses, but never into a loop, and drops those that have
/// none.
pub(crate) fn sink(function: &mut Function, flow: &Flow, cpu: &Cpu) {
    // For each register, the nearest block that dominates its uses so far.
    let mut needed = table::<VReg, Option<BlockId>>(function.pools.len());
    let need = |needed: &mut Option<BlockId>, block| {
        *needed = Some(needed.map_or(block, |other| flow.dominators.common(other, block)))
    };
    // The new instructions of each block, last first.
    let mut reversed = table::<BlockId, Vec<Inst>>(function.blocks.len());
    for &block in flow.graph.order.iter().rev() {
        let arguments =
            function.blocks[block].successors.iter().flat_map(|successor| &successor.args);
        arguments.for_each(|&argument| need(&mut needed[argument], block));
        reversed[block].reserve(function.blocks[block].insts.len());
        for group in groups(&function.blocks[block].insts).rev() {
            let mut home = block;
            if let Some(results) = pure_results(function, cpu, group) {
                let users = results.into_iter().filter_map(|result| needed[result]);
                let Some(user) = users.reduce(|a, b| flow.dominators.common(a, b)) else {
                    continue;
                };
                if user != block {
                    home = destination(function, flow, group, block, user);
                }
            }
            for inst in group.iter().rev() {
                let reads = function.registers(inst).filter(|register| register.role.reads());
                reads.filter_map(RegOperand::virt).for_each(|virt| need(&mut needed[virt], home));
                reversed[home].push(*inst);
            }
        }
    }
    for &block in &flow.graph.order {
        reversed[block].reverse();
        function.blocks[block].insts = std::mem::take(&mut reversed[block]);
    }
}

/// What `group` computes, if it does nothing else.
fn pure_results(function: &Function, cpu: &Cpu, group: &[Inst]) -> Option<SmallVec<[VReg; 4]>> {
    if let Some(result) = function.pure_result(cpu, group) {
        return Some(smallvec![result]);
    }
    let all = group.iter().flat_map(|inst| function.registers(inst));
    let results = all.filter(|own| own.role.writes()).filter_map(RegOperand::virt);
    function.is_pure_group(cpu, group).then(|| results.collect())
}

fn destination(
    function: &Function,
    flow: &Flow,
    group: &[Inst],
    from: BlockId,
    mut to: BlockId,
) -> BlockId {
    while let Some(id) = flow.loops.innermost[to].filter(|&id| !flow.loops.contains(id, from)) {
        to = flow.dominators.parent(flow.loops.all[id].header).unwrap_or(from);
    }
    let limit = match function.registers(&group[0]).count() {
        _ if group.len() > 1 => WORTH_SINKING,
        _ if flow.loops.innermost[to] != flow.loops.innermost[from] => ALWAYS_WORTH,
        _ if is_choice(function, flow, to) => WORTH_SINKING,
        _ if function.blocks[to].insts.is_empty() => WORTH_FILLING_AN_EDGE,
        // With at most one operand, no more registers are live than before.
        ..=2 => ALWAYS_WORTH,
        _ => WORTH_SINKING,
    };
    if flow.price[to] < limit * flow.price[from] { to } else { from }
}

/// Whether `side` is one of two empty ways from a branch to a join. One of those is sure to get a
/// copy, and an instruction can take its place.
fn is_choice(function: &Function, flow: &Flow, side: BlockId) -> bool {
    let join = |block: BlockId| match &function.blocks[block].successors[..] {
        [only] if function.blocks[block].insts.is_empty() => Some(only.to),
        _ => None,
    };
    let &[fork] = flow.graph.predecessors(side) else { return false };
    let [first, second] = &function.blocks[fork].successors[..] else { return false };
    join(side).is_some() && join(first.to) == join(second.to)
}
