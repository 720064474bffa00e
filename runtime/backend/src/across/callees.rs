//! Lets a caller keep values in the registers that its callee leaves alone.
//!
//! That takes a callee whose definition is final, and that has been compiled. Functions are started
//! in the order of their *height* in the call graph, and one asks only about those that are lower.
//! So whatever it waits for is under way, and what it learns does not depend on timing.

use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use tdc_cpu::Cpu;
use tdc_ir::{Definition, GlobalId, Source, Symbol};
use tdc_tables::Kind;

use tdc_machine::{Function, Operand, Resource};

#[derive(Default)]
pub(crate) struct Callees(Vec<Entry>);

#[derive(Default)]
struct Entry {
    height: u32,
    /// It is final, and some function calls it.
    is_wanted: bool,
    /// For each unit, whether it may have been written when the function returns.
    written: OnceLock<Option<Vec<bool>>>,
}

/// Lets a function's callers go on when it is dropped, even if that has failed or panicked.
pub(crate) struct Promise<'a>(Option<&'a Entry>);

impl Drop for Promise<'_> {
    fn drop(&mut self) {
        if let Some(own) = self.0 {
            own.written.get_or_init(|| None);
        }
    }
}

impl Callees {
    pub(crate) fn new(source: &dyn Source) -> Callees {
        let globals = &source.module().globals;
        let is_function = |id: &GlobalId| globals[*id].definition == Definition::Function;
        // A patch may put any code in a function.
        let is_known = |id: &GlobalId| {
            let own = &globals[*id].attributes;
            is_function(id) && globals[*id].is_final() && own.patch_entry + own.patch_prefix == 0
        };
        let mut all = Vec::from_iter(globals.keys().map(|_| Entry::default()));
        let (mut is_seen, mut path) = (vec![false; all.len()], Vec::new());
        for root in globals.keys().filter(is_function) {
            let mut next = Some(root);
            loop {
                if let Some(id) =
                    next.filter(|id| !std::mem::replace(&mut is_seen[id.index()], true))
                {
                    let mut callees = source.callees(id);
                    callees.retain(is_known);
                    path.push((id, callees, 0));
                }
                let Some((id, callees, done)) = path.last_mut() else { break };
                next = callees.get(*done).copied();
                *done += 1;
                if next.is_none() {
                    // One that is still on the path has no height yet, which cuts each cycle.
                    let highest = callees.iter().map(|own| all[own.index()].height).max();
                    all[id.index()].height = highest.unwrap_or(0) + 1;
                    callees.iter().for_each(|own| all[own.index()].is_wanted = true);
                    path.pop();
                }
            }
        }
        Callees(all)
    }

    pub(crate) fn height(&self, id: GlobalId) -> u32 {
        self.0.get(id.index()).map_or(0, |own| own.height)
    }

    /// It waits until `callee` has been published or given up.
    fn written(&self, caller: GlobalId, callee: GlobalId) -> Option<&[bool]> {
        let own = self.0.get(callee.index())?;
        (own.is_wanted && own.height < self.height(caller))
            .then(|| own.written.wait().as_deref())?
    }

    /// Takes from each call's clobbers what its callee does not write.
    pub(crate) fn spare(&self, caller: GlobalId, function: &mut Function, cpu: &Cpu) {
        // Behind a window, a callee has other names for the registers.
        let is_known = !self.0.is_empty() && !cpu.tables.has_windows();
        let Some(temporaries) = cpu.frame.call_temporaries.filter(|_| is_known) else {
            return;
        };
        let mut is_lost = Vec::from_iter(cpu.is_allocatable.iter().map(|own| !own));
        for &reg in temporaries.iter().chain(&cpu.frame.return_address).chain(&cpu.vacated) {
            cpu.tables[reg].units.iter().for_each(|&unit| is_lost[usize::from(unit)] = true);
        }
        for block in function.blocks.keys() {
            for index in 0..function.blocks[block].insts.len() {
                let inst = function.blocks[block].insts[index];
                // An unwinder restores only what the convention promises.
                if inst.kind(cpu) != Kind::Call || inst.memory.is_some() || function.unwinds(&inst)
                {
                    continue;
                }
                let operands = function.operands_mut(&inst);
                let written = operands.iter().find_map(|operand| match *operand {
                    Operand::Symbol(Symbol::Global(callee), 0) => self.written(caller, callee),
                    _ => None,
                });
                if let (Some(written), Some(Operand::Clobbers(convention, spared))) =
                    (written, operands.last_mut())
                {
                    for (&unit, bit) in cpu.clobbers(*convention).iter().zip(0..u64::BITS) {
                        let unit = usize::from(unit);
                        *spared |= u64::from(!written[unit] && !is_lost[unit]) << bit;
                    }
                }
            }
        }
    }

    /// Tells its callers what the function writes. No later pass may give it another register.
    pub(crate) fn publish(&self, id: GlobalId, function: &Function, cpu: &Cpu) {
        if let Some(own) = self.0.get(id.index()).filter(|own| own.is_wanted) {
            own.written.get_or_init(|| self.written_by(id, function, cpu));
        }
    }

    pub(crate) fn promise(&self, id: GlobalId) -> Promise<'_> {
        Promise(self.0.get(id.index()))
    }

    fn written_by(&self, id: GlobalId, function: &Function, cpu: &Cpu) -> Option<Vec<bool>> {
        let mut written = vec![false; cpu.tables.registers.units.into()];
        for &callee in &function.tail_callees {
            let further = self.written(id, callee?)?;
            written.iter_mut().zip(further).for_each(|(own, further)| *own |= further);
        }
        for inst in function.layout.iter().flat_map(|&block| &function.blocks[block].insts) {
            // Assembly may count on the convention, and leave out what that lets it overwrite.
            inst.real()?;
            function.effects(cpu, inst, |resource, role| {
                if let Resource::Unit(unit) = resource {
                    written[usize::from(unit)] |= role.writes();
                }
            });
        }
        for &reg in &function.jump_temporaries {
            cpu.tables[reg].units.iter().for_each(|&unit| written[usize::from(unit)] = true);
        }
        Some(written)
    }
}
