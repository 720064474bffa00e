//! Lets a value live in the home of its type, and only visit the narrow class that an instruction needs.
//!
//! Selection and coalescing keep a value in the narrowest class of any of its instructions, which costs
//! no copies as long as there is room. Where there is not, the code is changed and allocated again: each
//! group that needs the narrow class gets a register of its own, with copies that are never coalesced.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_tables::{PoolId, Reg};

use super::live::Liveness;
use tdc_machine::{Function, Inst, Opcode, Operand, VReg, groups};

/// After so many rounds, values are widened only if nothing else will do.
const MAX_ROUNDS: usize = 3;

pub(super) struct Widener {
    /// Later registers are those of the visits.
    count: usize,
    rounds: usize,
}

/// What one group needs of one value.
struct Visit {
    value: VReg,
    pool: PoolId,
    reads: bool,
    writes: bool,
}

impl Widener {
    pub(super) fn new(function: &Function) -> Widener {
        Widener { count: function.pools.len(), rounds: 0 }
    }

    /// Widens the variables that are `crowded`, or all if the allocation has failed. Says whether
    /// that has changed anything.
    pub(super) fn widen(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        crowded: Option<&[VReg]>,
        cpu: &Cpu,
    ) -> bool {
        if crowded.is_some_and(|own| own.is_empty() || self.rounds >= MAX_ROUNDS) {
            return false;
        }
        self.rounds += 1;
        let mut is_crowded = SecondaryMap::<VReg, bool>::with_default(crowded.is_none());
        crowded.into_iter().flatten().for_each(|&own| is_crowded[own] = true);
        // For each that is widened, the pool that it has had.
        let mut narrow = SecondaryMap::<VReg, Option<PoolId>>::new();
        for (virt, &pool) in function.pools.iter().take(self.count) {
            let is_chosen =
                is_crowded[liveness.leader(virt)] && cpu.wider_pools[pool.index()] != pool;
            narrow[virt] = is_chosen.then_some(pool);
        }
        // A copy cannot follow the group that leaves a block, but may start each edge of a branch.
        for block in function.blocks.values().filter(|block| !block.branches()) {
            for inst in &block.insts[function.terminator_start(cpu, &block.insts)..] {
                let written = function.registers(inst).filter(|own| own.role.writes());
                written.filter_map(|own| own.virt()).for_each(|virt| narrow[virt] = None);
            }
        }
        if narrow.values().all(Option::is_none) {
            return false;
        }
        for (virt, pool) in function.pools.iter_mut() {
            *pool = narrow[virt].map_or(*pool, |own| cpu.wider_pools[own.index()]);
        }
        let mut on_edges = Vec::new();
        for block in function.blocks.keys() {
            let (old, mut new) = (std::mem::take(&mut function.blocks[block].insts), Vec::new());
            let (terminator, mut done) = (function.terminator_start(cpu, &old), 0);
            for group in groups(&old) {
                let visits = visits(function, cpu, group, &narrow);
                let after = add_with_copies(function, group, &visits, &mut new);
                done += group.len();
                if done <= terminator {
                    new.extend(after);
                    continue;
                }
                for edge in &function.blocks[block].successors {
                    on_edges.extend(after.iter().map(|&copy| (edge.to, copy)));
                }
            }
            function.blocks[block].insts = new;
        }
        for (block, mut copy) in on_edges {
            // Each needs operands of its own.
            function.add_operands(&mut copy, []);
            function.blocks[block].insts.insert(0, copy);
        }
        true
    }
}

/// The widened values that `group` needs in a narrower pool than their own.
fn visits(
    function: &Function,
    cpu: &Cpu,
    group: &[Inst],
    narrow: &SecondaryMap<VReg, Option<PoolId>>,
) -> SmallVec<[Visit; 2]> {
    let mut all = SmallVec::<[Visit; 2]>::new();
    for inst in group {
        let mut specs = function.described(cpu, inst).map(|(_, spec)| spec);
        let mut written = SmallVec::<[usize; 2]>::new();
        for operand in function.operands(inst) {
            let class = specs.next().and_then(|spec| cpu.tables[spec.ty].kind.class());
            let Some(register) = operand.register() else { continue };
            let Some((value, old)) = register.virt().and_then(|own| Some((own, narrow[own]?)))
            else {
                continue;
            };
            let wide = function.pools[value];
            let have_part_in = |pool: PoolId, index: u8| {
                let part = |reg: Reg| cpu.tables[reg].parts.get(usize::from(index));
                let mut parts = cpu.tables[wide].order.iter().copied().map(part);
                parts.all(|own| own.is_some_and(|own| cpu.tables[pool].order.contains(own)))
            };
            let needed = match (inst.opcode, class.and_then(|own| cpu.tables[own].pool)) {
                (Opcode::Copy | Opcode::Undef | Opcode::Keep, _) => wide,
                (_, Some(pool)) if register.part.is_none() => pool,
                (_, Some(pool)) if register.part.is_some_and(|own| have_part_in(pool, own)) => wide,
                _ => old,
            };
            let index = all.iter().position(|own| own.value == value).unwrap_or_else(|| {
                all.push(Visit { value, pool: wide, reads: false, writes: false });
                all.len() - 1
            });
            let visit = &mut all[index];
            visit.pool = cpu.meet(visit.pool, needed).unwrap_or(old);
            visit.reads |= register.role.reads() && !visit.writes;
            written.extend(register.role.writes().then_some(index));
        }
        written.into_iter().for_each(|index| all[index].writes = true);
    }
    all.retain(|own| own.pool != function.pools[own.value]);
    all
}

/// Gives the copies that must follow.
fn add_with_copies(
    function: &mut Function,
    group: &[Inst],
    visits: &[Visit],
    out: &mut Vec<Inst>,
) -> SmallVec<[Inst; 2]> {
    let mut after = SmallVec::<[Inst; 2]>::new();
    for visit in visits {
        let visitor = function.pools.push(visit.pool);
        for inst in group {
            let own = function.registers_mut(inst).filter(|own| own.virt() == Some(visit.value));
            own.for_each(|register| register.rename(visitor));
        }
        let mut copy = |to, from| {
            let inst = function.inst(Opcode::Copy, &[Operand::def(to), Operand::read(from)]);
            Inst { is_pinned: true, ..inst.located(group[0].location) }
        };
        out.extend(visit.reads.then(|| copy(visitor, visit.value)));
        after.extend(visit.writes.then(|| copy(visit.value, visitor)));
    }
    out.extend_from_slice(group);
    after
}
