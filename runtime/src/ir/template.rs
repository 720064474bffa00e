//! The text of inline assembly: where its operands go, and how long its code may be.

use tdc_tables::ClassId;

use super::function::Reader;
use crate::error::Result;
use crate::objects::{Fragment, Symbol};

/// How the template shows an operand.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Register(usize, ClassId),
    Memory(usize, ClassId, [&'static str; 2]),
    Number(i64),
    Symbol(Symbol, i32),
}

impl Reader<'_, '_> {
    /// Each statement is taken to be the longest instruction with the longest operand.
    pub(super) fn greatest_size(&self, template: &str) -> i64 {
        let tables = self.cpu.tables;
        let longest = tables.instructions.iter().map(|own| own.form.bits.size()).max().unwrap_or(0)
            + tables.alternatives.iter().map(|own| usize::from(own.size())).max().unwrap_or(0);
        let size = |statement: &str| match statement.split_whitespace().collect::<Vec<_>>()[..] {
            [] => 0,
            [".space" | ".skip" | ".zero", count] => count.parse().unwrap_or(longest),
            _ => longest,
        };
        template.split(['\n', ';']).map(size).fold(0, usize::saturating_add).min(1 << 30) as i64
    }

    pub(super) fn fragments(&self, template: &str, shown: &[Shown]) -> Result<Vec<Fragment>> {
        let (mut rest, mut all) = (template, Vec::new());
        while let Some((text, after)) = rest.split_once('$') {
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let (name, after) = after
                .strip_prefix('{')
                .and_then(|inner| inner.split_once('}'))
                .unwrap_or(after.split_at(after.ceil_char_boundary(digits.max(1))));
            let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
            let own = match (number, modifier) {
                ("$", "") => Some(vec![Fragment::Text("$".into())]),
                ("(" | ")", "") => {
                    Some(vec![Fragment::Text(if number == "(" { "{" } else { "}" }.into())])
                }
                ("", "uid") => Some(vec![Fragment::Text(format!(
                    "{}_{}",
                    self.id.as_u32(),
                    self.objects.assemblies.len()
                ))]),
                ("", "private") => Some(vec![Fragment::Text(".L".into())]),
                ("", "comment") => Some(vec![Fragment::Text(
                    self.cpu.tables.assembly.comments.first().map_or("#", |mark| mark).into(),
                )]),
                _ => number
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.show(*shown.get(index)?, modifier)),
            };
            all.push(Fragment::Text(text.into()));
            all.extend(own.ok_or_else(|| {
                self.fault(format!(
                    "`${{{name}}}` names no operand, or a modifier that does not suit it"
                ))
            })?);
            rest = after;
        }
        all.push(Fragment::Text(rest.into()));
        Ok(all)
    }

    fn show(&self, shown: Shown, modifier: &str) -> Option<Vec<Fragment>> {
        let (dialect, text) = (&self.cpu.tables.assembly, |text: &str| Fragment::Text(text.into()));
        let view = dialect.modifiers.iter().find(|own| own.0 == modifier).map(|own| own.1);
        let prefix =
            text(if matches!(modifier, "c" | "n") { "" } else { dialect.immediate_prefix });
        if view.is_none() && !matches!(modifier, "" | "c" | "n") {
            return None;
        }
        Some(match shown {
            Shown::Register(index, usual) => vec![Fragment::Register(index, view.unwrap_or(usual))],
            Shown::Memory(index, base, [before, after]) => {
                vec![text(before), Fragment::Register(index, base), text(after)]
            }
            Shown::Symbol(symbol, offset) => vec![prefix, Fragment::Symbol(symbol, offset)],
            Shown::Number(number) => {
                let mut members = view
                    .into_iter()
                    .flat_map(|class| self.cpu.tables[class].members)
                    .map(|&reg| &self.cpu.tables[reg]);
                match members.find(|register| register.constant == Some(number)) {
                    Some(register) => vec![text(register.name)],
                    None => vec![
                        prefix,
                        text(
                            &if modifier == "n" { number.wrapping_neg() } else { number }
                                .to_string(),
                        ),
                    ],
                }
            }
        })
    }
}
