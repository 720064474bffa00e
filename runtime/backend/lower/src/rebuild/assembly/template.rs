//! The text of inline assembly: where its operands go, and how each is written.

use tdc_ir::Symbol;
use tdc_tables::{Modifier, Reg};

use super::constraints::{Memory, Registers, plain_memory};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Fragment;

/// What the template shows for an operand. An index is among the instruction's operands.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Registers(usize, Registers),
    Memory(usize, Memory),
    Number(i64),
    Symbol(Symbol, i32),
    Label(Symbol),
}

pub(super) struct Template<'a> {
    pub(super) cpu: &'a Cpu,
    /// Text that no other statement has, for its labels.
    pub(super) unique: String,
}

fn text(text: impl ToString) -> Fragment {
    Fragment::Text(text.to_string())
}

impl Template<'_> {
    pub(super) fn fragments(
        &self,
        template: &str,
        shown: &[Shown],
    ) -> Result<Vec<Fragment>, String> {
        let (mut rest, mut all) = (template, Vec::new());
        // `$(a$|b$)` has one text for each dialect of the assembler, and ours is the first.
        let mut is_in_dialects = false;
        while let Some((before, after)) = rest.split_once('$') {
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let (name, mut after) =
                braced.unwrap_or(after.split_at(after.ceil_char_boundary(digits.max(1))));
            let own = match name.split_once(':').unwrap_or((name, "")) {
                ("(", "") => {
                    is_in_dialects = true;
                    Some(Vec::new())
                }
                ("|" | ")", "") if is_in_dialects => {
                    is_in_dialects = false;
                    if name == "|" {
                        after = after.split_once("$)").ok_or("a `{` has no `}`")?.1;
                    }
                    Some(Vec::new())
                }
                ("$" | "|", "") => Some(vec![text(name)]),
                (")", "") => Some(vec![text("}")]),
                ("", "uid") => Some(vec![text(&self.unique)]),
                ("", "private") => Some(vec![text(".L")]),
                ("", "comment") => {
                    Some(vec![text(self.cpu.tables.assembly.comments.first().unwrap_or(&"#"))])
                }
                (number, letter) => number
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.show(*shown.get(index)?, letter)),
            };
            all.push(text(before));
            all.extend(own.ok_or_else(|| {
                format!("`${{{name}}}` names no operand, or a modifier that does not suit it")
            })?);
            rest = after;
        }
        all.push(text(rest));
        Ok(all)
    }

    fn show(&self, shown: Shown, letter: &str) -> Option<Vec<Fragment>> {
        let dialect = &self.cpu.tables.assembly;
        if let Some(&(_, modifier)) = dialect.modifiers.iter().find(|own| own.0 == letter) {
            return self.modified(shown, modifier);
        }
        let within = |index, class, [before, after]: [&str; 2]| {
            vec![text(before), Fragment::Register(index, class), text(after)]
        };
        Some(match (shown, letter) {
            (Shown::Registers(index, own), "" | "c") => vec![Fragment::Register(index, own.shown)],
            (Shown::Registers(index, own), "a") => {
                within(index, own.shown, plain_memory(self.cpu)?.around)
            }
            (Shown::Memory(index, memory), "" | "a" | "c") => {
                within(index, memory.base, memory.around)
            }
            (Shown::Number(number), "") => vec![text(dialect.immediate_prefix), text(number)],
            (Shown::Number(number), "a" | "c") => vec![text(number)],
            (Shown::Number(number), "n") => vec![text(number.wrapping_neg())],
            (Shown::Symbol(symbol, offset), "") => {
                vec![text(dialect.symbol_prefix), Fragment::Symbol(symbol, offset)]
            }
            (Shown::Symbol(symbol, offset), "a" | "c" | "l") => {
                vec![Fragment::Symbol(symbol, offset)]
            }
            (Shown::Label(symbol), "" | "a" | "c" | "l") => vec![Fragment::Symbol(symbol, 0)],
            _ => return None,
        })
    }

    /// With one of the description's modifiers.
    fn modified(&self, shown: Shown, modifier: Modifier) -> Option<Vec<Fragment>> {
        let (tables, word) = (self.cpu.tables, self.cpu.word);
        let is_high = match modifier {
            Modifier::Second => !tables.big_endian,
            _ => modifier == Modifier::High,
        };
        let fragment = match (modifier, shown) {
            (Modifier::IfConstant(suffix), _) => {
                text(if let Shown::Number(_) = shown { suffix } else { "" })
            }
            (Modifier::Value(expr), Shown::Number(number)) => {
                text(expr.evaluate(&|_| Some(number))?)
            }
            (Modifier::Byte(byte), Shown::Number(number)) => {
                text(number.unbounded_shr(8 * u32::from(byte)) & 0xff)
            }
            (Modifier::Byte(byte), Shown::Registers(first, own)) => {
                let (size, byte) = (own.held.bytes() as usize, usize::from(byte));
                let has_bytes = |&reg: &Reg| tables[reg].parts.len() == size;
                match byte / size {
                    register if register > usize::from(own.is_pair) => return None,
                    _ if size == 1 => Fragment::Register(first, own.shown),
                    register if tables[own.class].members.iter().all(has_bytes) => {
                        let is_second = own.is_pair && (register == 1) != tables.big_endian;
                        Fragment::Part(first + usize::from(is_second), byte % size)
                    }
                    _ => return None,
                }
            }
            (Modifier::Value(_) | Modifier::Byte(_), _) => return None,
            (Modifier::View(class), Shown::Registers(index, _)) => Fragment::Register(index, class),
            (Modifier::View(class), Shown::Number(number))
                if let Some(&reg) = tables[class]
                    .members
                    .iter()
                    .find(|&&reg| tables[reg].constant == Some(number)) =>
            {
                text(tables[reg].name)
            }
            (Modifier::View(_), _) => return self.show(shown, ""),
            (_, Shown::Registers(first, own)) if own.is_pair => {
                Fragment::Register(first + usize::from(is_high != tables.big_endian), own.shown)
            }
            (_, Shown::Registers(index, own))
                if tables[own.class].members.iter().all(|&reg| tables[reg].parts.len() == 2) =>
            {
                Fragment::Part(index, is_high.into())
            }
            (_, Shown::Number(number)) => {
                let half = if is_high { number >> word.bits().min(63) } else { number };
                return self.show(Shown::Number(word.wrap(half)), "");
            }
            _ => return None,
        };
        Some(vec![fragment])
    }
}
