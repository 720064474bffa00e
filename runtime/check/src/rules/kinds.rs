//! The kinds of register that semantics tell apart.
//!
//! An instruction may do one thing to some registers of a class and another to the rest, by comparing
//! their encodings with a number. A rule needs a case for each kind that an operand can be.

use tdc_tables::{Meaning, Op, Reg, Tables, Ty};

/// For each register, the first that no such comparison tells from it. By default all are alike.
#[derive(Default)]
pub(super) struct Kinds(Vec<usize>);

impl Kinds {
    pub(super) fn new(tables: &Tables) -> Kinds {
        let mut tests = Vec::new();
        // For each meaning, a bit for each operand that it tests. Its parts come before it.
        let mut tested = Vec::<u64>::with_capacity(tables.semantics.meanings.len());
        for &meaning in tables.semantics.meanings {
            let mut operands = meaning.parts().fold(0, |all, part| all | tested[part.index()]);
            if let Some((operand, test)) = test_of(tables, meaning) {
                operands |= 1 << operand;
                tests.extend((!tests.contains(&test)).then_some(test));
            }
            tested.push(operands);
        }

        let mut answers = vec![Vec::new(); tables.registers.registers.len()];
        let instructions = tables.instructions.iter().map(|own| (&own.form, None));
        let alternatives = tables.alternatives.iter().map(|own| (&own.form, own.value));
        for (form, value) in instructions.chain(alternatives) {
            let meanings = form.semantics.into_iter().chain(value);
            let operands = meanings.fold(0, |all, own| all | tested[own.index()]);
            let specs = form.operands.iter().zip(0..).filter(|own| operands >> own.1 & 1 == 1);
            for class in specs.filter_map(|(spec, _)| tables[spec.ty].kind.class()) {
                for &reg in tables[class].members {
                    let encoding = i64::from(tables[reg].encoding);
                    let answer = |&(op, n): &(Op, i64)| op.fold(Ty::Int(64), &[encoding, n]);
                    if answers[reg.index()].is_empty() {
                        answers[reg.index()].extend(tests.iter().map(answer));
                    }
                }
            }
        }
        let first_like = |own| answers.iter().position(|other| other == own).unwrap_or(0);
        Kinds(answers.iter().map(first_like).collect())
    }

    pub(super) fn are_alike(&self, a: Reg, b: Reg) -> bool {
        self.0.get(a.index()) == self.0.get(b.index())
    }

    /// The first of each kind among `registers`.
    pub(super) fn among(&self, registers: impl Iterator<Item = Reg>) -> Vec<Reg> {
        let mut firsts = Vec::new();
        for reg in registers {
            if !firsts.iter().any(|&first| self.are_alike(first, reg)) {
                firsts.push(reg);
            }
        }
        firsts
    }
}

/// The operand, the comparison and the number, if `meaning` compares an operand's encoding.
fn test_of(tables: &Tables, meaning: Meaning) -> Option<(u8, (Op, i64))> {
    let Meaning::Apply(op, [left, right, _]) = meaning else { return None };
    let (register, op, number) = match (tables[left], tables[right]) {
        (Meaning::EncodingOf(own), Meaning::Number(number)) => (own, op, number),
        (Meaning::Number(number), Meaning::EncodingOf(own)) => (own, op.swapped()?, number),
        _ => return None,
    };
    let Meaning::Operand(operand @ ..64) = tables[register] else { return None };
    op.is_compare().then_some((operand, (op, number)))
}
