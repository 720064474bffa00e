//! Finds the few records that a line might be, and the registers that a word might be.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdc_tables::*;

use super::expression::Text;

/// An instruction's own syntax, or an alias of it.
#[derive(Clone, Copy)]
pub(super) enum Spelling {
    Own(InstructionId),
    Alias(&'static Alias),
}

pub(super) struct Syntax {
    /// By the first letters and digits in their text, in lower case. Operands may lengthen that
    /// word.
    spellings: FxHashMap<Vec<u8>, Vec<(usize, Spelling)>>,
    longest_key: usize,
    /// The aliases of each alternative.
    pub(super) aliases: Vec<Vec<&'static Alias>>,
    /// Several may have one name, which the class of an operand then tells apart.
    registers: FxHashMap<Vec<u8>, SmallVec<[Reg; 2]>>,
    longest_register: usize,
}

impl Spelling {
    pub(super) fn form(self, tables: &'static Tables) -> &'static Form {
        match self {
            Spelling::Own(id) => &tables[id].form,
            Spelling::Alias(alias) => &alias.form,
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    runs.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
}

impl Syntax {
    pub(super) fn new(tables: &'static Tables) -> Syntax {
        let mut registers = FxHashMap::<_, SmallVec<[Reg; 2]>>::default();
        for (register, index) in tables.registers.registers.iter().zip(0..) {
            for name in register.other_names.iter().chain([&register.name]) {
                registers.entry(name.to_ascii_lowercase().into()).or_default().push(Reg(index));
            }
        }
        let longest_register = registers.keys().map(Vec::len).max().unwrap_or(0);
        let aliases = vec![Vec::new(); tables.alternatives.len()];
        let mut syntax = Syntax {
            spellings: FxHashMap::default(),
            longest_key: 0,
            aliases,
            registers,
            longest_register,
        };
        let mut all: Vec<_> = (0..tables.instructions.len() as u16)
            .map(InstructionId)
            .filter(|&id| !tables[id].is_pseudo && tables.fusion(id).is_none())
            .map(Spelling::Own)
            .collect();
        let mut preferred = Vec::new();
        for alias in tables.aliases {
            match alias.result {
                Emit::Alternative(id, _) => syntax.aliases[id.index()].push(alias),
                _ if alias.is_preferred => preferred.push(Spelling::Alias(alias)),
                _ => all.push(Spelling::Alias(alias)),
            }
        }
        for (rank, spelling) in preferred.into_iter().chain(all).enumerate() {
            let key = syntax.key(tables, spelling.form(tables));
            syntax.longest_key = syntax.longest_key.max(key.len());
            syntax.spellings.entry(key).or_default().push((rank, spelling));
        }
        syntax
    }

    /// The first word of the form that is no register, unless an operand may have a word before it.
    fn key(&self, tables: &Tables, form: &Form) -> Vec<u8> {
        for piece in form.syntax {
            match *piece {
                Piece::Text(text)
                    if let Some(word) = words(text).find(|word| !self.is_register(word)) =>
                {
                    return word.to_ascii_lowercase().into_bytes();
                }
                Piece::Operand(index) | Piece::UnlessZero(index)
                    if !matches!(
                        tables[form.operands[usize::from(index)].ty].kind,
                        OperandKind::Register(_)
                    ) =>
                {
                    break;
                }
                _ => {}
            }
        }
        Vec::new()
    }

    pub(super) fn is_register(&self, word: &str) -> bool {
        self.registers_at(Text::new(word)).any(|(_, end)| end.is_at_end())
    }

    /// The spellings that `line` may have, in the order of the description.
    pub(super) fn candidates(&self, line: &str) -> SmallVec<[(usize, Spelling); 32]> {
        let word = words(line).find(|word| !self.is_register(word)).unwrap_or_default();
        let lower: SmallVec<[u8; 24]> =
            word.bytes().take(self.longest_key).map(|byte| byte.to_ascii_lowercase()).collect();
        let mut found: SmallVec<_> = (0..=lower.len())
            .filter_map(|length| self.spellings.get(&lower[..length]))
            .flatten()
            .copied()
            .collect();
        found.sort_unstable_by_key(|found: &(usize, Spelling)| found.0);
        found
    }

    /// Each register whose name is at the start of `text`, with what follows it.
    pub(super) fn registers_at<'a>(
        &self,
        mut text: Text<'a>,
    ) -> impl Iterator<Item = (Reg, Text<'a>)> {
        text.skip_spaces();
        let bytes = &text.whole.as_bytes()[text.at..];
        let lower: SmallVec<[u8; 16]> =
            bytes.iter().take(self.longest_register).map(u8::to_ascii_lowercase).collect();
        let continues = |at: usize| {
            bytes.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let ends =
            (1..=lower.len()).filter(move |&length| !(continues(length - 1) && continues(length)));
        ends.flat_map(move |length| {
            let named = self.registers.get(&lower[..length]).into_iter().flatten();
            named.map(move |&reg| (reg, Text { at: text.at + length, ..text }))
        })
    }
}
