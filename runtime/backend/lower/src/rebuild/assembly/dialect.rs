//! Rewrites simple inline assembly from the dialect whose operands are reversed.

use tdc_tables::Tables;

use super::constraints::named_register;

/// Anything that might mean something else in the two dialects is refused.
pub(super) fn unreversed(tables: &Tables, template: &str) -> Result<String, String> {
    let mut pieces = template.split("/*");
    let first = pieces.next().unwrap_or_default();
    let after_comments = pieces.map(|piece| piece.split_once("*/").map_or("", |own| own.1));
    let text = String::from_iter([first].into_iter().chain(after_comments));
    let mut lines = Vec::new();
    for statement in text.split(['\n', ';']).map(str::trim).filter(|own| !own.is_empty()) {
        let line = unreversed_statement(tables, statement);
        lines.push(line.ok_or_else(|| {
            format!(
                "`{statement}` is not supported with `inteldialect`; use the assembler's own syntax"
            )
        })?);
    }
    Ok(lines.join("\n\t"))
}

fn unreversed_statement(tables: &Tables, statement: &str) -> Option<String> {
    let (mnemonic, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
    tables.accepted.reversible.contains(&mnemonic).then_some(())?;
    let mut operands = Vec::new();
    for operand in rest.rsplit(',').map(str::trim).filter(|own| !own.is_empty()) {
        let is_one_word = operand.chars().all(|own| own.is_alphanumeric() || "${:}-".contains(own));
        let is_number =
            operand.trim_start_matches('-').starts_with(|own: char| own.is_ascii_digit());
        is_one_word.then_some(())?;
        // In a template, `$$` is a dollar sign.
        operands.push(if operand.starts_with('$') && !operand.starts_with("$$") {
            operand.to_owned()
        } else if is_number {
            tables.assembly.immediate_prefix.replace('$', "$$") + operand
        } else {
            tables[named_register(tables, operand).ok()?].name.replace('$', "$$")
        });
    }
    Some(format!("{mnemonic} {}", operands.join(", ")))
}
