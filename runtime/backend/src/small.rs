//! Finishes the functions that are to be small, all together: outlines what they repeat, and works
//! out how far apart they are.

use rustc_hash::FxHashMap;
use tdc_cpu::Cpu;
use tdc_cpu::failure::Failure;
use tdc_cpu::objects::Objects;
use tdc_ir::{Definition, GlobalId, Goal, Linkage, Prototype, Signing, Symbol};

use crate::across::near::{self, Callee};
use crate::across::outline::{Donor, Outlined, Setting, outline};
use crate::emit::Printer;
use crate::pipeline::Unit;
use tdc_machine::Flow;

/// A failure, and the function that it is blamed on.
type Result<T> = std::result::Result<T, (GlobalId, Failure)>;

/// Gives each of `units` its plan, and adds a unit for each outlined function after its first caller's.
/// They are in the order of the module.
pub(crate) fn plan<'a>(printer: &Printer, mut units: Vec<Unit<'a>>) -> Result<Vec<Unit<'a>>> {
    let mut processors = Vec::<&Cpu>::new();
    for cpu in units.iter().map(|unit| unit.context.cpu).filter(|cpu| cpu.goal == Goal::LeastSize) {
        processors.extend(processors.iter().all(|&own| !std::ptr::eq(own, cpu)).then_some(cpu));
    }
    let mut added = Vec::new();
    if printer.options.disabled.iter().all(|name| name != "outline") {
        for cpu in processors {
            outline_for(printer, cpu, &mut units, &mut added)?;
        }
    }
    let mut named =
        Vec::from_iter(units.into_iter().map(|unit| (Callee::Global(unit.context.id), unit)));
    named.extend(
        added
            .into_iter()
            .enumerate()
            .map(|(number, unit)| (Callee::Outlined(printer.outlined_name(number)), unit)),
    );
    named.sort_by_key(|(_, unit)| unit.context.id);
    for (_, unit) in &mut named {
        unit.run_until("near-calls", None).map_err(|why| (unit.context.id, why))?;
    }
    if named.iter().any(|(_, unit)| unit.context.cpu.has_shorter_calls()) {
        measure(printer, &mut named)?;
    }
    Ok(named.into_iter().map(|(_, unit)| unit).collect())
}

fn outline_for<'a>(
    printer: &Printer,
    cpu: &Cpu,
    units: &mut [Unit<'a>],
    added: &mut Vec<Unit<'a>>,
) -> Result<()> {
    let globals = &printer.module.globals;
    // A function with a section of its own may have to run where `.text` cannot be reached.
    let may_give = |unit: &Unit| {
        let (global, own) = (unit.context.function(), &unit.objects.attributes);
        std::ptr::eq(unit.context.cpu, cpu)
            && global.section.is_none()
            && (printer.is_in_text(unit.context.id) || cpu.frame.call_temporaries.is_some())
            && !(own.forbids_outlining || own.is_naked)
            && !(own.marks_branch_targets || unit.objects.resumes)
            && own.signing == Signing::Never
            && own.patch_entry + own.patch_prefix == 0
    };
    let chosen = Vec::from_iter((0..units.len()).filter(|&index| may_give(&units[index])));
    let donor = |&index: &usize| {
        let Unit { code, objects, .. } = &units[index];
        Donor { code, objects, flow: Flow::new(code, cpu) }
    };
    let donors = Vec::from_iter(chosen.iter().map(donor));
    let features = donors.first().map(|own| &own.objects.attributes.features);
    let may_jump_to = |symbol| match symbol {
        Symbol::Global(id) if globals[id].linkage == Linkage::ExternalWeak => false,
        Symbol::Global(id)
            if globals[id].is_final() && Some(&globals[id].attributes.features) == features =>
        {
            true
        }
        _ => cpu.jumps_anywhere(),
    };
    let is_apart = chosen.iter().any(|&index| !printer.is_in_text(units[index].context.id));
    let mut numbers = added.len()..;
    let name = || printer.outlined_name(numbers.next().unwrap_or_default());
    for Outlined { code, cuts } in
        outline(&donors, &Setting { cpu, is_apart, may_jump_to: &may_jump_to }, name)
    {
        let host = &units[chosen[cuts[0].0]];
        let mut own = tdc_ir::Objects::default();
        own.names.clone_from(&host.objects.names);
        let objects = Objects::new(own, host.context.function(), &mut Prototype::default(), cpu);
        added.push(host.beside(
            added.len(),
            code,
            objects.map_err(|why| (host.context.id, why.into()))?,
        ));
        for (donor, cut) in cuts {
            units[chosen[donor]].plan.cuts.push(cut);
        }
    }
    Ok(())
}

/// Tells each unit how far its callees may be. Shorter calls only bring them nearer.
fn measure(printer: &Printer, units: &mut [(Callee, Unit)]) -> Result<()> {
    /// What stands for code of unknown size.
    const FAR: i64 = 1 << 32;
    let (mut extents, mut at) = (FxHashMap::default(), 0);
    let mut rest = units.iter_mut().peekable();
    for (id, global) in &printer.module.globals {
        let mut is_known = false;
        while let Some((name, unit)) = rest.next_if(|(_, unit)| unit.context.id == id) {
            is_known = global.section.is_none();
            if matches!(name, Callee::Global(_)) && !printer.is_in_text(id)
                || printer.options.function_sections
            {
                continue;
            }
            let (start, own) = (at, &unit.objects.attributes);
            at += if unit.code.has_assembly() || own.patch_prefix > 0 { FAR } else { 0 };
            at += i64::from(global.alignment.max(unit.context.cpu.function_alignment()));
            at += unit.final_size().map_err(|why| (id, why))?;
            extents.insert(name.clone(), start..at);
        }
        if !is_known && (global.definition == Definition::Function || global.section.is_some()) {
            at += FAR;
        }
    }
    for (name, Unit { code, objects, plan, context, .. }) in units {
        let Some(own) = extents.get(name) else { continue };
        for callee in near::callees(code, objects, context.cpu) {
            let is_final =
                !matches!(callee, Callee::Global(id) if !printer.module.globals[id].is_final());
            if let Some(its) = extents.get(&callee).filter(|_| is_final) {
                plan.distances.insert(callee, (its.start - own.start).max(own.end - its.start));
            }
        }
    }
    Ok(())
}
