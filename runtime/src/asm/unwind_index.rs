//! A function's entries in the unwind index and its table. The prelude's `Unwinding.td` has the
//! format.

use tdc_tables::{Reg, RelocationId, UnwindIndex, Unwinding, all_hold};

use super::names::mark;
use super::{Printer, Section, Statement, TEXT};
use crate::cpu::Cpu;
use crate::error::{Fault, Result};
use crate::machine::Function;
use crate::machine::frame::save_size;
use crate::objects::GlobalId;

impl Printer<'_, '_> {
    /// It ends in the table, where the call sites follow if the function `has_pads`.
    pub(super) fn index_entry(
        &self,
        out: &mut Vec<Statement>,
        index: &UnwindIndex,
        function: &Function,
        id: GlobalId,
        has_pads: bool,
        cpu: &Cpu,
    ) -> Result<()> {
        let fault = || {
            Fault::new(
                self.module.globals[id].offset,
                "no `UnwindStep` describes this function's frame",
            )
        };
        let relocated = |relocation: RelocationId, symbol: &str| {
            Statement::Text(format!("\t.reloc\t., {}, {symbol}\n", self.tables[relocation].name))
        };
        let distance = |symbol: &str| [relocated(index.distance, symbol), Statement::Integer(4, 0)];

        let Statement::Section { name: code, group, .. } = self.section(id, TEXT, true)? else {
            unreachable!("it gives a section")
        };
        let name = match code.strip_prefix('"') {
            Some(rest) => format!("\"{}{rest}", index.section),
            None => format!("{}{}", index.section, if code == ".text" { "" } else { &code }),
        };
        let (flag, group) =
            group.map_or(("", String::new()), |group| ("G", format!(",{group},comdat")));
        let prefix = self.tables.assembly.type_prefix;
        out.extend([
            Statement::Text(format!(
                "\t.section\t{name},\"ao{flag}\",{prefix}{},{code}{group}\n",
                index.kind
            )),
            Statement::Align(4),
        ]);
        let personality = self.personality(id).filter(|_| has_pads);
        out.extend(personality.is_none().then(|| relocated(index.mention, index.routine)));
        out.extend(distance(&mark(id, "start")).into_iter().chain(distance(&mark(id, "steps"))));

        out.extend([
            self.section(id, Section(index.table_section, "a", "progbits"), false)?,
            Statement::Align(4),
            Statement::Label(mark(id, "steps")),
        ]);
        out.extend(personality.into_iter().flat_map(|own| distance(&self.spellings[own])));
        let mut bytes = if personality.is_some() { vec![0] } else { vec![index.routine_code, 0] };
        let count_at = bytes.len() - 1;
        steps(&mut bytes, index, function, cpu).ok_or_else(fault)?;
        bytes.resize(bytes.len().next_multiple_of(4), index.padding);
        bytes[count_at] = u8::try_from(bytes.len() / 4 - 1).map_err(|_| fault())?;
        out.extend(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| Statement::Integer(4, u32::from_be_bytes(word).into())),
        );
        // The usual routine reads a list of its own, which is empty.
        out.extend(personality.is_none().then_some(Statement::Integer(4, 0)));
        Ok(())
    }
}

fn steps(bytes: &mut Vec<u8>, index: &UnwindIndex, function: &Function, cpu: &Cpu) -> Option<()> {
    let mut step = |job: Unwinding, reg: Option<Reg>, number: i64| {
        let slot = |_| Some(reg.map_or(number, |reg| cpu.tables[reg].encoding.into()));
        if reg.is_some() || number != 0 {
            let own = index.steps.iter().find(|own| {
                own.job == job
                    && reg.is_none_or(|reg| own.registers.contains(&reg))
                    && all_hold(own.when, &slot)
            })?;
            bytes.extend(
                own.bytes
                    .iter()
                    .map(|byte| Some(byte.evaluate(&slot)? as u8))
                    .collect::<Option<Vec<_>>>()?,
            );
        }
        Some(())
    };
    let unwinding = &function.unwinding;
    let state = unwinding.states[usize::from(unwinding.body)];
    if state.base != cpu.tables.frame.stack_pointer {
        step(Unwinding::SetStack, Some(state.base), 0)?;
    }
    let mut at = -state.offset;
    for &(reg, offset) in &unwinding.saved {
        step(Unwinding::Release, None, offset - at)?;
        step(Unwinding::Pop, Some(reg), 0)?;
        at = offset + i64::from(save_size(cpu, reg));
    }
    step(Unwinding::Release, None, -at)
}
