//! The directives that give a function its entry in the unwind index.

use tdc_ir::GlobalId;
use tdc_mc::put;
use tdc_mc::statement::Statement;
use tdc_tables::{Reg, UnwindIndex, Unwinding};

use super::Printer;
use tdc_machine::Function;

impl Printer<'_> {
    /// If the function `has_pads`, this ends in the table, where the call sites must follow.
    pub(super) fn index_entry(
        &self,
        index: &UnwindIndex,
        function: &Function,
        id: GlobalId,
        has_pads: bool,
    ) -> Statement {
        let (tables, unwinding) = (self.tables, &function.unwinding);
        let prefix = tables.assembly.immediate_prefix;
        let mut text = String::new();
        let pad = |text: &mut String, bytes: i64| {
            if bytes != 0 {
                put!(text, "\t.pad\t{prefix}{bytes}\n");
            }
        };

        // A status register has no step, and is only skipped.
        let has_step = |reg: &Reg| {
            index
                .steps
                .iter()
                .any(|step| step.job == Unwinding::Pop && step.registers.contains(reg))
        };
        let saved: Vec<_> = unwinding.saved.iter().filter(|entry| has_step(&entry.0)).collect();
        let size = |reg: Reg| i64::from(tables.save_size(reg));
        let is_word = |reg: Reg| size(reg) == i64::from(tables.pointer.bytes());
        // A list of words may have gaps. Any other must be a range.
        let lists = saved.chunk_by(|&&(low, at), &&(high, next)| {
            let step = i32::from(tables[high].encoding) - i32::from(tables[low].encoding);
            size(low) == size(high)
                && at + size(low) == next
                && (step == 1 || step > 1 && is_word(low))
        });
        // The offset of the stack pointer from its value on entry.
        let mut at = 0;
        for list in lists.rev() {
            let (&(first, lowest), &(last, highest)) = (list[0], list[list.len() - 1]);
            pad(&mut text, at - highest - size(last));
            let names: Vec<_> = list.iter().map(|entry| tables[entry.0].name).collect();
            let directive = if is_word(first) { ".save" } else { ".vsave" };
            put!(text, "\t{directive}\t{{{}}}\n", names.join(", "));
            at = lowest;
        }

        let body = unwinding.states[usize::from(unwinding.body)];
        let stack_pointer = tables.frame.stack_pointer;
        if body.base == stack_pointer {
            pad(&mut text, at + body.offset);
        } else {
            let [frame, stack] = [body.base, stack_pointer].map(|reg| tables[reg].name);
            put!(text, "\t.setfp\t{frame}, {stack}, {prefix}{}\n", -body.offset - at);
        }
        if let Some(personality) = self.personality(id).filter(|_| has_pads) {
            put!(text, "\t.personality\t{}\n\t.handlerdata\n", self.spellings[personality]);
        }
        Statement::Text(text)
    }
}
