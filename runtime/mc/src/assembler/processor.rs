//! The description's directives, which choose the processor, and other names for its registers.

use std::borrow::Cow;

use tdc_tables::FeatureStack;

use super::Assembler;
use super::expression::{Text, is_word};
use crate::elf::build::Flexible;

impl Assembler<'_> {
    /// Obeys one of the description's directives, if `line` is one.
    pub(super) fn processor_directive(&mut self, line: &str) -> Result<bool, String> {
        let (tables, old) = (self.tables, self.out.features);
        let all = tables.assembly.directives.iter();
        let same = all.filter(|known| letters(known.text).eq(letters(line)));
        // Of several with one text, that which changes the least is meant.
        let changed = same.map(|known| (known, tables.make_hold(old, known.requires)));
        let Some((directive, mut features)) =
            changed.min_by_key(|(_, features)| (features ^ old).count_ones())
        else {
            return Ok(false);
        };
        self.outside_packet()?;
        match directive.stack {
            FeatureStack::Keep => {}
            FeatureStack::Save => self.saved_features.push(old),
            FeatureStack::Restore => {
                features = self.saved_features.pop().ok_or("nothing has been saved")?
            }
        }
        self.starts_function |= directive.starts_function;
        if features != old {
            self.set_features(features)?;
        }
        Ok(true)
    }

    fn set_features(&mut self, features: u64) -> Result<(), String> {
        let old_unit = self.out.mode().map_or(1, |mode| mode.padding.len());
        self.out.features = features;
        self.needs_announcing = self.tables.needs_announcing(features);
        // The code so far may have ended where the new instruction set cannot start.
        if let Some(mode) = self.out.mode()
            && mode.aligns_on_entry
            && mode.padding.len() > old_unit
            && self.out.current.is_some()
        {
            let bytes = mode.padding.len().next_power_of_two() as u64;
            self.out.piece(Flexible::Align {
                bytes,
                filler: vec![0],
                longer: &[],
                most: u64::MAX,
            })?;
        }
        Ok(())
    }

    /// `name .req register`, where `text` is at the register.
    pub(super) fn name_register(&mut self, name: &str, text: Text) -> Result<(), String> {
        let given = text.rest().to_ascii_lowercase();
        let register = self.register_names.get(&given).cloned().unwrap_or(given);
        let syntax = self.syntax();
        if !syntax.is_register(&register) {
            return Err(text.expected("a register"));
        } else if syntax.is_register(name) {
            return Err(format!("`{name}` is a register already"));
        }
        match self.register_names.insert(name.to_ascii_lowercase(), register.clone()) {
            Some(old) if old != register => Err(format!("`{name}` stands for `{old}` already")),
            _ => Ok(()),
        }
    }

    pub(super) fn forget_register(&mut self, name: &str) -> Result<(), String> {
        match self.register_names.remove(&name.to_ascii_lowercase()) {
            Some(_) => Ok(()),
            None => Err(format!("no `.req` has named `{name}`")),
        }
    }

    /// `operands` with the register in place of each name from `.req`.
    pub(super) fn with_registers<'t>(&self, operands: &'t str) -> Cow<'t, str> {
        if self.register_names.is_empty() {
            return operands.into();
        }
        let mut out = String::new();
        let is_boundary = |c: char| c == '.' || c.is_ascii() && !is_word(c as u8);
        let mut may_start = true;
        for part in operands.split_inclusive(is_boundary) {
            let word = part.trim_end_matches(is_boundary);
            let register = self.register_names.get(&word.to_ascii_lowercase());
            out += register.filter(|_| may_start).map_or(word, String::as_str);
            out += &part[word.len()..];
            // A register may have a suffix after a dot, but is never one.
            may_start = !part.ends_with('.');
        }
        out.into()
    }
}

/// Case and spaces do not matter in a directive.
fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| byte.to_ascii_lowercase())
}
