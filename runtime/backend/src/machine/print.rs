//! Machine code as text, for `-print-after`. A `+` marks an instruction that is glued to the one
//! before, and a `|` one that is in its packet.

use tdc_ir::AccessKind;
use tdc_tables::{Reg, Role};

use super::{Function, Inst, Opcode, Operand, RegOperand, VReg};
use crate::names::Names;

impl Function {
    pub(crate) fn dump(&self, names: &Names) -> String {
        let list = |registers: &[VReg]| {
            registers.iter().map(VReg::to_string).collect::<Vec<_>>().join(", ")
        };
        let mut text = String::new();
        for id in if self.layout.is_empty() { self.graph().order } else { self.layout.clone() } {
            let block = &self.blocks[id];
            text += &format!("{id}({}):\n", list(&block.params));
            for inst in &block.insts {
                text += &format!(
                    "{}{}\n",
                    if inst.is_parallel {
                        " |"
                    } else if inst.is_glued {
                        " +"
                    } else {
                        "  "
                    },
                    self.instruction(inst, names)
                );
            }
            for successor in block.successors.iter().filter(|_| self.layout.is_empty()) {
                text += &format!("  -> {}({})\n", successor.to, list(&successor.args));
            }
        }
        text
    }

    fn instruction(&self, inst: &Inst, names: &Names) -> String {
        let tables = names.tables;
        let is_result = |operand: &&Operand| {
            operand
                .register()
                .is_some_and(|register| !register.role.reads() && !register.is_implicit)
        };
        let (results, mut rest) =
            self.operands(inst).split_at(self.operands(inst).iter().take_while(is_result).count());
        let mut words = Vec::new();
        while !rest.is_empty() {
            words.push(self.operand(&mut rest, names));
        }
        let name = match inst.opcode {
            Opcode::Real(id) => {
                let implicit = |registers: &'static [Reg], role| {
                    registers.iter().map(move |&reg| Operand::implicit(reg, role))
                };
                let alternatives =
                    self.operands(inst).iter().filter_map(|operand| match *operand {
                        Operand::Alternative(id) => Some(&tables[id].form),
                        _ => None,
                    });
                let fixed = alternatives.chain([&tables[id].form]).flat_map(|form| {
                    implicit(form.uses, Role::Use).chain(implicit(form.defs, Role::Def))
                });
                words.extend(fixed.map(|operand| self.operand(&mut &[operand][..], names)));
                tables[id].form.name.to_owned()
            }
            pseudo => format!("{pseudo:?}").to_lowercase(),
        };
        let results: Vec<_> =
            results.iter().map(|&result| self.operand(&mut &[result][..], names)).collect();
        let volatile =
            if self.memory(inst).is_some_and(|memory| memory.kind == AccessKind::Volatile) {
                " [volatile]"
            } else {
                ""
            };
        let equals = if results.is_empty() { "" } else { " = " };
        format!("{}{equals}{name} {}{volatile}", results.join(", "), words.join(", "))
            .trim_end()
            .to_owned()
    }

    /// Takes one operand from `rest`, with those of its alternative.
    fn operand(&self, rest: &mut &[Operand], names: &Names) -> String {
        match *rest.split_off_first().expect("an alternative has all its operands") {
            Operand::Reg(register) => self.register(register, names),
            Operand::Imm(value) => value.to_string(),
            Operand::Symbol(symbol, offset) => names.address(symbol, offset).to_string(),
            Operand::Slot(slot) => slot.to_string(),
            Operand::Pad(number) => format!("pad{number}"),
            Operand::Taken => "taken".to_owned(),
            Operand::Block(block) => block.to_string(),
            Operand::Registers(set) => format!("{set:#b}"),
            Operand::Clobbers(convention) => format!("clobbers({})", names.tables[convention].name),
            Operand::Alternative(id) => {
                let form = &names.tables[id].form;
                let own: Vec<_> = form.operands.iter().map(|_| self.operand(rest, names)).collect();
                if own.is_empty() {
                    form.name.to_owned()
                } else {
                    format!("{}({})", form.name, own.join(", "))
                }
            }
        }
    }

    fn register(&self, register: RegOperand, names: &Names) -> String {
        let name = match (register.phys(), register.virt()) {
            (Some(reg), _) => names.tables[reg].name.to_owned(),
            (_, Some(virt)) if register.role.writes() => {
                format!("{virt}:{}", names.tables[self.pools[virt]].name)
            }
            (_, Some(virt)) if let Some(index) = register.part => format!("{virt}.{index}"),
            (_, virt) => virt.iter().map(VReg::to_string).collect(),
        };
        match (register.is_implicit, register.role.writes()) {
            (true, true) => format!("implicit-def {name}"),
            (true, false) => format!("implicit {name}"),
            _ => name,
        }
    }
}
