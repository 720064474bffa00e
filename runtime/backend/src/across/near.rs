//! Shortens the calls of functions that are sure to be within reach, by the `ShorterCall` rules.

use rustc_hash::FxHashMap;
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::{GlobalId, Symbol};
use tdc_tables::{Kind, Occasion};

use super::links::Link;
use crate::names::mark;
use tdc_machine::{Function, Inst, Operand};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Global(GlobalId),
    Outlined(String),
}

/// What `inst` calls or jumps to, if it names that.
fn callee(function: &Function, objects: &Objects, inst: &Inst, cpu: &Cpu) -> Option<Callee> {
    let is_call = matches!(inst.kind(cpu), Kind::Call | Kind::Return) && inst.memory.is_none();
    function.operands(inst).iter().filter(|_| is_call).find_map(|operand| match *operand {
        Operand::Symbol(Symbol::Global(id), 0) => Some(Callee::Global(id)),
        Operand::Symbol(Symbol::Named(index), 0) => {
            Some(Callee::Outlined(objects.names[index as usize].clone()))
        }
        _ => None,
    })
}

pub(crate) fn callees<'a>(
    function: &'a Function,
    objects: &'a Objects,
    cpu: &'a Cpu,
) -> impl Iterator<Item = Callee> {
    let insts = function.layout.iter().flat_map(|&block| &function.blocks[block].insts);
    insts.filter_map(|inst| callee(function, objects, inst, cpu))
}

pub(crate) fn shorten_calls(
    function: &mut Function,
    objects: &mut Objects,
    distances: &FxHashMap<Callee, i64>,
    cpu: &Cpu,
) {
    for block in function.blocks.keys().filter(|_| !distances.is_empty()) {
        for index in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[index];
            // A branch within its group might count on its size.
            if let Some(&distance) =
                callee(function, objects, &inst, cpu).and_then(|own| distances.get(&own))
                && !inst.is_glued
                && let Some(shorter) = shortened(function, inst, distance, cpu)
            {
                function.blocks[block].insts[index] = shorter;
                // An assembler leaves a global symbol to the linker, and may refuse to in a short
                // field.
                for operand in function.operands_mut(&shorter) {
                    if let Operand::Symbol(Symbol::Global(id), 0) = *operand {
                        *operand = Operand::Symbol(objects.named(&mark(id, "start")), 0);
                    }
                }
            }
        }
    }
}

fn shortened(function: &mut Function, inst: Inst, distance: i64, cpu: &Cpu) -> Option<Inst> {
    cpu.peepholes(inst.real()?, Occasion::Calling).find_map(|rule| {
        let [new] = function.rewrite(cpu, rule, &[inst], &[])?[..] else { return None };
        let reach =
            function.described(cpu, &new).find_map(|(_, spec)| cpu.tables[spec.ty].distance);
        let (back, forth) = reach?.range.bounds();
        (back < -distance && distance < forth).then_some(new)
    })
}

/// The bytes that `link` takes if its function is near.
pub(super) fn shortest_call(link: &Link, cpu: &Cpu) -> i64 {
    let mut function = Function::default();
    let inst = link.to(&mut function, Symbol::Named(0));
    shortened(&mut function, inst, 0, cpu).map_or(link.bytes, |own| function.size(cpu, &own))
}
