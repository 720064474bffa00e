//! Checks on the finished tables, for mistakes that no single def shows.

mod classes;
mod fields;
mod flags;
mod implicit;
mod patterns;
mod ranges;

use tdc_tables::*;
use tdlang::Diagnostic;

use super::Description;
use crate::mistake::Mistake;

struct Linter<'d, 'a> {
    description: &'d Description<'a>,
    tables: &'d Tables,
    found: Vec<Diagnostic>,
}

impl Description<'_> {
    pub(super) fn lint(&self, tables: &Tables) -> Vec<Diagnostic> {
        let mut linter = Linter { description: self, tables, found: Vec::new() };
        linter.classes();
        linter.fields();
        linter.flags();
        linter.implicit();
        linter.patterns();
        linter.ranges();
        linter.pseudos();
        linter.found
    }
}

impl Linter<'_, '_> {
    fn form(&self, step: &Emit) -> &'static Form {
        let (instructions, alternatives) = (self.tables.instructions, self.tables.alternatives);
        match *step {
            Emit::Instruction(id, _) => &instructions[id.index()].form,
            Emit::Alternative(id, _) => &alternatives[id.index()].form,
            _ => unreachable!("only these are visited"),
        }
    }

    /// What stands in for an instruction must be replaced, and a delay slot filled.
    fn pseudos(&mut self) {
        let tables = self.tables;
        for (own, id) in tables.instructions.iter().zip((0..).map(InstructionId)) {
            let unfolds = |rule: &Peephole| {
                rule.occasion == Occasion::Unfolding
                    && matches!(rule.matches, [Emit::Instruction(other, _)] if *other == id)
            };
            if tables.unfolds(id) && !tables.peepholes.iter().any(unfolds) {
                self.blame_form(
                    Mistake::Form,
                    &own.form,
                    format!("no `Unfold` replaces `{}`", own.form.name),
                );
            } else if own.has_delay_slot && own.slot_bytes == 0 {
                let why = "its delay slot needs a `Nothing` recipe of one instruction";
                self.blame_form(Mistake::Form, &own.form, why.to_owned());
            }
        }
    }

    fn blame_form(&mut self, kind: Mistake, form: &Form, message: String) {
        self.found.extend(self.description.records.def(form.name).map(|def| kind.at(def, message)));
    }

    fn blame_pattern(&mut self, kind: Mistake, index: usize, message: String) {
        self.found.push(kind.at(self.description.owners[index], message));
    }
}

/// Visits the instructions and alternatives of a result, each after its operands.
fn visit(emit: &'static Emit, each: &mut impl FnMut(&'static Emit)) {
    match *emit {
        Emit::Instruction(_, operands) | Emit::Alternative(_, operands) => {
            operands.iter().for_each(|operand| visit(operand, each));
            each(emit);
        }
        Emit::Sequence(steps) => steps.iter().for_each(|step| visit(step, each)),
        Emit::Let(_, inner)
        | Emit::Into(_, inner)
        | Emit::Part(_, inner)
        | Emit::Provide(_, _, inner) => visit(inner, each),
        Emit::Otherwise(inner, old) => [old, inner].into_iter().for_each(|part| visit(part, each)),
        _ => {}
    }
}

fn instructions(emit: &'static Emit) -> Vec<InstructionId> {
    let mut all = Vec::new();
    visit(emit, &mut |step| {
        all.extend(if let Emit::Instruction(id, _) = *step { Some(id) } else { None })
    });
    all
}
