//! Fusions, and the abbreviations that they are made of.

use tdc_tables::*;
use tdlang::Def;

use super::emits::{Emitter, Mode, Names};
use super::tree::Tree;
use super::*;

impl<'a> Description<'a> {
    /// Runs once all forms have their operands, and gives each abbreviation its syntax.
    pub(super) fn read_abbreviations(&mut self) {
        self.abbreviations = self.sound("Abbreviation", Description::abbreviation);
        self.abbreviations.sort_by_key(|own| own.long);
        for own in &self.abbreviations {
            let syntax = self.spelled(&self.instructions[own.long.index()].form, own.arguments);
            self.alternatives[own.id.index()].form.syntax = keep(syntax);
        }
    }

    pub(super) fn fusion(&self, def: Def<'a>) -> Checked<Fusion> {
        let form = self.sound_form(def)?;
        for field in ["First", "Second"] {
            let halves: Vec<Def> = def.get::<Def>(field)?.get("Alternatives")?;
            if let Some(other) = halves.iter().find(|own| !own.is_a("Abbreviation")) {
                return Err(def.error(format!("`{}` is no `Abbreviation`", other.name())));
            }
        }
        let (id, ends_packet) = (InstructionId(self.index(def)), def.get("EndsPacket")?);
        if form.operands.len() != 2 || form.semantics.is_some() {
            return Err(def.error("a fusion has only its two halves, which say what it does"));
        }
        Ok(Fusion { id, ends_packet })
    }

    fn abbreviation(&self, def: Def<'a>) -> Checked<Abbreviation> {
        let form = self.sound_form(def)?;
        let names = Vec::from_iter(form.operands.iter().map(|spec| spec.name));
        let mut emitter = Emitter::new(self, Names::fixed(def, &names), Mode::Assemble)?;
        let whole = emitter.emit(&Tree::field(def, "Abbreviates")?, None)?;
        let Emit::Instruction(long, arguments) = whole else {
            return Err(def.error("an abbreviation stands for one instruction"));
        };
        if let Some(unused) = (0..names.len()).find(|&slot| !whole.has(Emit::Slot(slot as u8))) {
            return Err(def.error(format!("the instruction does not have `${}`", names[unused])));
        } else if self.records.defs_of("Packets").next().is_none() {
            return Err(def.error("only the instructions of `Packets` are abbreviated"));
        }
        self.check_arguments(def, &self.instructions[long.index()].form, arguments)?;
        Ok(Abbreviation { id: AlternativeId(self.index(def)), long, arguments })
    }

    /// Each must be an operand of the abbreviation that `form` can have, or else be fixed.
    fn check_arguments(&self, def: Def, form: &Form, arguments: &[Emit]) -> Checked<()> {
        use OperandKind::*;
        for (argument, spec) in arguments.iter().zip(form.operands) {
            let wanted = self.kind(spec.ty);
            let fits = match *argument {
                Emit::Alternative(id, inner) => {
                    self.check_arguments(def, &self.alternatives[id.index()].form, inner)?;
                    true
                }
                Emit::Slot(slot) => {
                    match (self.kind(self.form_of(def).operands[usize::from(slot)].ty), wanted) {
                        (Register(own), Register(all)) => {
                            let [own, all] = [own, all].map(|id| self.classes[id.index()].members);
                            own.iter().all(|reg| all.contains(reg))
                        }
                        (Immediate(own), Immediate(all)) => {
                            all.fits(own.bounds().0) && all.fits(own.bounds().1)
                        }
                        (Target(_), Target(_)) => true,
                        (own, _) => own == wanted && !matches!(own, RegisterList(_)),
                    }
                }
                Emit::Register(_) => true,
                Emit::Value(Expr::Constant(n)) => matches!(wanted, Immediate(all) if all.fits(n)),
                _ => false,
            };
            if !fits {
                let (name, owner) = (spec.name, form.name);
                return Err(def.error(format!(
                    "`${name}` of `{owner}` must be given a register, a number or an operand \
                     that it can always have"
                )));
            }
        }
        Ok(())
    }

    /// The syntax of `form` with `arguments` in the place of its operands.
    fn spelled(&self, form: &Form, arguments: &[Emit]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for &piece in form.syntax {
            let (Piece::Operand(index) | Piece::UnlessZero(index) | Piece::Part(index, _)) = piece
            else {
                pieces.push(piece);
                continue;
            };
            let name = |reg: Reg| Piece::Text(self.registers[reg.index()].name);
            match (arguments[usize::from(index)], piece) {
                (Emit::Slot(slot), Piece::Part(_, part)) => pieces.push(Piece::Part(slot, part)),
                (Emit::Slot(slot), _) => pieces.push(Piece::Operand(slot)),
                (Emit::Register(reg), Piece::Part(_, part)) => {
                    pieces.push(name(self.registers[reg.index()].parts[usize::from(part)]))
                }
                (Emit::Register(reg), _) => pieces.push(name(reg)),
                (Emit::Value(Expr::Constant(number)), _) => {
                    pieces.push(Piece::Text(number.to_string().leak()))
                }
                (Emit::Alternative(id, inner), _) => {
                    pieces.extend(self.spelled(&self.alternatives[id.index()].form, inner))
                }
                _ => unreachable!("the arguments have been checked"),
            }
        }
        pieces
    }
}
