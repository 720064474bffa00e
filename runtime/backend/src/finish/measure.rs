//! Finds the size of inline assembly by assembling it, so that branches and pools reach across it.

use tdc_ir::Module;
use tdc_mc::assembler::Assembler;
use tdc_mc::put;

use crate::names::Names;
use tdc_cpu::Cpu;
use tdc_cpu::objects::Fragment;
use tdc_machine::{Function, Inst, Opcode, Operand};

pub(crate) fn measure_assembly(function: &mut Function, names: &Names, module: &Module, cpu: &Cpu) {
    if !function.has_assembly() {
        return;
    }
    let tables = cpu.tables;
    let longest = tables.instructions.iter().map(|own| own.form.bits.size()).max().unwrap_or(0)
        + tables.alternatives.iter().map(|own| usize::from(own.size())).max().unwrap_or(0);
    let mut assembler = Assembler::with_features(tables, cpu.features);
    if module.assembly.iter().any(|(_, line)| line.contains(".macro")) {
        let lines: Vec<&str> = module.assembly.iter().map(|(_, line)| &**line).collect();
        assembler.greatest_size(&lines.join("\n"), 0);
        assembler.greatest_size(&cpu.directives().collect::<Vec<_>>().join("\n"), 0);
    }
    for block in function.layout.clone() {
        for index in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[index];
            let Some(text) = assembly_text(function, &inst, names, cpu) else { continue };
            let size = assembler.greatest_size(&text, longest as u64).min(1 << 30);
            if let Some(last) = function.operands_mut(&inst).last_mut() {
                *last = Operand::Imm(size as i64);
            }
        }
    }
}

/// The template of `inst` with its operands filled in, if it is inline assembly.
pub(crate) fn assembly_text(
    function: &Function,
    inst: &Inst,
    names: &Names,
    cpu: &Cpu,
) -> Option<String> {
    let Opcode::Assembly(index) = inst.opcode else { return None };
    let mut text = String::new();
    for fragment in &names.objects.statements[usize::from(index)].fragments {
        match *fragment {
            Fragment::Text(ref own) => text.push_str(own),
            Fragment::Symbol(symbol, offset) => put!(text, "{}", names.address(symbol, offset)),
            Fragment::Part(operand, index) => {
                let whole = function.operands(inst)[operand].register()?.phys()?;
                text.push_str(cpu.tables[cpu.tables[whole].parts[index]].name);
            }
            Fragment::Register(operand, class) => {
                let reg = function.operands(inst)[operand].register()?.phys()?;
                let mut members = cpu.tables[class].members.iter().copied();
                let view =
                    cpu.view(class, reg).or_else(|| members.find(|&own| cpu.overlap(own, reg)));
                text.push_str(cpu.tables[view.unwrap_or(reg)].name);
            }
        }
    }
    Some(match cpu.tables.assembly.around_inline {
        ("", "") => text,
        (before, after) => format!("{before}\n\t{text}\n\t{after}"),
    })
}
