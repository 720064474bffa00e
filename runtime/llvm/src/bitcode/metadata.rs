//! Metadata. Of debug information, only the nodes and fields that the reader of text uses are kept.

use rustc_hash::FxHashMap;

use super::stream::{Block, Record, strings};
use super::{Result, Translator, at, block, flag, put, quoted};

const VALUE: u64 = 2;
const LIST: u64 = 3;
const NAME: u64 = 4;
const DISTINCT_LIST: u64 = 5;
const NAMED_LIST: u64 = 10;
const EXPRESSION: u64 = 29;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENTS: u64 = 36;
/// Records that get no number.
const UNNUMBERED: [u64; 6] = [NAME, 6, NAMED_LIST, GLOBAL_ATTACHMENTS, 38, 39];

pub(super) enum Entry {
    /// In quotes.
    String(String),
    /// A type and a value.
    Value(u64, u64),
    /// Whether it computes anything. It is written where it is used.
    Expression(bool),
    /// Its number in the text.
    Node(u64),
}

#[derive(Clone, Copy)]
enum Field {
    Number,
    /// The number of an entry plus 1, or else 0.
    Optional,
    Required,
}

/// Each field's label, its place in the record, and what it holds.
type Fields = &'static [(&'static str, usize, Field)];

/// The name of a kind of node, and its fields.
fn schema(code: u64) -> Option<(&'static str, Fields)> {
    use Field::*;
    Some(match code {
        7 => ("DILocation", &[("line", 1, Number), ("column", 2, Number), ("scope", 3, Required)]),
        16 => ("DIFile", &[("filename", 1, Optional), ("directory", 2, Optional)]),
        20 => ("DICompileUnit", &[("file", 2, Optional)]),
        21 => (
            "DISubprogram",
            &[("file", 4, Optional), ("line", 5, Number), ("scopeLine", 7, Number)],
        ),
        22 => ("DILexicalBlock", &[("file", 2, Optional)]),
        23 => ("DILexicalBlockFile", &[("file", 2, Optional)]),
        28 => ("DILocalVariable", &[("name", 2, Optional), ("line", 4, Number)]),
        _ => return None,
    })
}

/// A name after `!`.
pub(super) fn name(bytes: &[u64]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        match byte as u8 {
            plain if plain.is_ascii_alphanumeric() || b"-$._".contains(&plain) => {
                text.push(plain.into())
            }
            other => put!(text, "\\{other:02X}"),
        }
    }
    text
}

impl Translator<'_> {
    /// Reads the metadata of a module or a function. `attachments` gets those of each global.
    pub(super) fn read_metadata(
        &mut self,
        outer: &Block,
        attachments: &mut FxHashMap<u64, Vec<String>>,
    ) -> Result<()> {
        // A node may refer to later ones, so all get their numbers first.
        let mut number = self.next_node;
        for record in outer.records_in(block::METADATA) {
            match record.code {
                STRINGS => {
                    let all = strings(record)?.into_iter();
                    self.metadata.extend(all.map(|text| Entry::String(quoted(text))));
                }
                VALUE => self.metadata.push(Entry::Value(record.field(0), record.field(1))),
                EXPRESSION => self.metadata.push(Entry::Expression(record.operands.len() > 1)),
                code if UNNUMBERED.contains(&code) => {}
                _ => {
                    self.metadata.push(Entry::Node(self.next_node));
                    self.next_node += 1;
                }
            }
        }
        let mut list_name = String::new();
        for record in outer.records_in(block::METADATA) {
            match record.code {
                NAME => list_name = name(&record.operands),
                NAMED_LIST => {
                    let members =
                        self.members(record.operands.iter().map(|id| id.wrapping_add(1)))?;
                    put!(self.definitions, "!{} = {members}\n", std::mem::take(&mut list_name));
                }
                GLOBAL_ATTACHMENTS => {
                    let mut fields = record.fields();
                    attachments.insert(fields.next()?, self.attachments(fields.rest())?);
                }
                STRINGS | VALUE | EXPRESSION => {}
                code if UNNUMBERED.contains(&code) => {}
                _ => {
                    let node = self.node(record)?;
                    put!(self.definitions, "!{number} = {node}\n");
                    number += 1;
                }
            }
            self.check_growth("")?;
        }
        Ok(())
    }

    fn node(&self, record: &Record) -> Result<String> {
        if let LIST | DISTINCT_LIST = record.code {
            return self.members(record.operands.iter().copied());
        }
        let Some((name, fields)) = schema(record.code) else { return Ok("!{}".to_owned()) };
        let mut texts = Vec::new();
        for &(label, index, field) in fields {
            let id = match (field, record.field(index)) {
                (Field::Number | Field::Optional, 0) => continue,
                (Field::Number, number) => {
                    texts.push(format!("{label}: {number}"));
                    continue;
                }
                (Field::Optional, id) => id - 1,
                (Field::Required, id) => id,
            };
            texts.push(match at(&self.metadata, id)? {
                Entry::String(text) => format!("{label}: {text}"),
                _ => format!("{label}: {}", self.reference(id)?),
            });
        }
        Ok(format!("!{name}({})", texts.join(", ")))
    }

    /// A list of entries, each by its number plus 1.
    fn members(&self, ids: impl Iterator<Item = u64>) -> Result<String> {
        let mut text = "!{".to_owned();
        for (index, id) in ids.enumerate() {
            let member = if id == 0 { "null".to_owned() } else { self.reference(id - 1)? };
            put!(text, "{}{member}", flag(index as u64, ", "));
            self.check_growth(&text)?;
        }
        Ok(text + "}")
    }

    pub(super) fn reference(&self, id: u64) -> Result<String> {
        Ok(match at(&self.metadata, id)? {
            Entry::String(text) => format!("!{text}"),
            Entry::Value(ty, value) => format!("{} {}", self.ty(*ty)?, self.value(*value)?),
            Entry::Expression(false) => "!DIExpression()".to_owned(),
            Entry::Expression(true) => "!DIExpression(DW_OP_nop)".to_owned(),
            Entry::Node(number) => format!("!{number}"),
        })
    }

    /// Each of `pairs` is a kind and a node.
    pub(super) fn attachments(&self, pairs: &[u64]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for &[kind, node] in pairs.as_chunks().0 {
            let kind = self.attachment_kinds.get(&kind).ok_or("a kind of attachment is missing")?;
            let &Entry::Node(number) = at(&self.metadata, node)? else { continue };
            texts.push(format!("!{kind} !{number}"));
        }
        Ok(texts)
    }

    /// A new node for the place of an instruction.
    pub(super) fn location(&mut self, record: &Record) -> Result<u64> {
        let (line, column) = (record.field(0), record.field(1));
        let (number, scope) = (self.next_node, self.reference(record.field(2).wrapping_sub(1))?);
        put!(
            self.definitions,
            "!{number} = !DILocation(line: {line}, column: {column}, scope: {scope})\n"
        );
        self.next_node += 1;
        Ok(number)
    }
}
