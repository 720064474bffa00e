//! The page of `tdc explain`: one file, with its data as JSON and a script that shows them.
//!
//! Everything is linked by the line of IR that it comes from. Lists of a large function are long, so
//! their texts and the descriptions of records are each kept once, and named by index.

mod graph;
mod passes;

use std::collections::BTreeSet;

use askama::Template;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde::Serialize;
use tdc_backend::story::{self, Source, Story};
use tdc_tables::{Alternative, Form, PatternId, Tables};

use crate::bits;
use crate::sources::Sources;

/// Lines of the source that no code comes from are left out, if there are more than this in a row.
const LONGEST_GAP: u32 = 12;

const STYLE: &str = include_str!("../../assets/explain.css");
const SCRIPT: &str = include_str!("../../assets/explain.js");

#[derive(Template)]
#[template(path = "explain.html")]
struct Page<'a> {
    title: &'a str,
    data: Data,
}

#[derive(Serialize)]
struct Data {
    texts: Vec<String>,
    records: Vec<Record>,
    functions: Vec<Function>,
}

/// An instruction, an alternative or a pattern.
#[derive(Serialize)]
struct Record {
    name: &'static str,
    comment: String,
    /// Each is a place in the description, and what stands there.
    quotes: Vec<(String, String)>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    machine: String,
    /// Each has its number, or 0 if it is a heading.
    source: Vec<(u32, String)>,
    /// Each has its row of the source.
    ir: Vec<(String, Option<usize>)>,
    passes: Vec<passes::Pass>,
    registers: passes::Registers,
    blocks: Vec<Block>,
    graphs: Vec<graph::Graph>,
}

#[derive(Serialize)]
struct Block {
    label: String,
    name: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    text: String,
    cycle: u32,
    ir: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    added_by: Option<&'static str>,
    /// The instruction, and then its alternatives.
    records: Vec<usize>,
    bytes: String,
    /// Each is the text of a title, and its fields.
    words: Vec<(usize, Vec<Field>)>,
    /// Each is the text of a heading, and that of what it says.
    facts: Vec<(usize, usize)>,
    choices: Vec<Choice>,
}

#[derive(Serialize)]
struct Choice {
    node: String,
    record: usize,
    /// Each is a record, and the text of why it lost.
    rivals: Vec<(usize, usize)>,
}

/// The text of its name, its highest bit, and its digits.
type Field = (usize, u8, String);

/// What all functions share.
struct Builder {
    tables: &'static Tables,
    sources: Sources,
    texts: IndexSet<String>,
    /// By name and origin.
    records: IndexMap<(&'static str, &'static str), Record>,
}

/// There is at least one story, and all are for one target. `read` gives the text of a source file.
pub fn explanation(
    title: &str,
    stories: &[Story],
    read: &dyn Fn(&str) -> Option<String>,
) -> String {
    let tables = stories[0].tables;
    let (texts, records) = Default::default();
    let mut builder = Builder { tables, sources: Sources::new(tables), texts, records };
    let functions = stories.iter().map(|story| builder.function(story, read)).collect();
    let texts = builder.texts.into_iter().collect();
    let data = Data { texts, records: builder.records.into_values().collect(), functions };
    Page { title, data }.to_string()
}

fn ir_line(story: &Story, location: u32) -> Option<usize> {
    if let Source::Ir(line) = story.sources[location as usize] { Some(line) } else { None }
}

impl Builder {
    fn text(&mut self, text: &str) -> usize {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.to_owned()).0)
    }

    fn record(&mut self, name: &'static str, origin: &'static str) -> usize {
        let (entry, sources) = (self.records.entry((name, origin)), &self.sources);
        let index = entry.index();
        entry.or_insert_with(|| {
            let places = sources.places(origin).into_iter();
            let quotes = places.map(|place| (sources.label(place), sources.quote(place))).collect();
            Record { name, comment: sources.comments(origin).join(" "), quotes }
        });
        index
    }

    fn pattern(&mut self, id: PatternId) -> usize {
        self.record(self.tables[id].text, self.tables[id].origin)
    }

    fn function(&mut self, story: &Story, read: &dyn Fn(&str) -> Option<String>) -> Function {
        let (source, rows) = source_rows(story, read);
        let row_of = |own: &story::IrLine| {
            own.source.as_ref().and_then(|(path, line)| rows.get(&(path.as_str(), *line)).copied())
        };
        let mut choices = FxHashMap::<u32, Vec<&story::Choice>>::default();
        for choice in &story.choices {
            choices.entry(choice.location).or_default().push(choice);
        }
        let mut blocks = Vec::new();
        for block in &story.blocks {
            let row = |own: &story::Row| {
                self.row(story, own, choices.get(&own.location).map_or(&[], |own| own))
            };
            let rows = block.rows.iter().map(row).collect();
            blocks.push(Block { label: block.label.clone(), name: block.name.clone(), rows });
        }
        Function {
            name: story.name.clone(),
            machine: format!("{}, {}", self.tables.name, story.processor),
            source,
            ir: story.ir.iter().map(|own| (own.text.clone(), row_of(own))).collect(),
            passes: self.passes(story),
            registers: self.registers(story),
            blocks,
            graphs: graph::graphs(&story.blocks),
        }
    }

    fn row(&mut self, story: &Story, row: &story::Row, choices: &[&story::Choice]) -> Row {
        let tables = self.tables;
        let (mut forms, mut words) = (Vec::<&Form>::new(), Vec::new());
        if let Some(code) = &row.code {
            let mut alternatives = Vec::<&Alternative>::new();
            bits::gather(tables, &tables[code.id].form, &code.args, &mut alternatives);
            forms.push(&tables[code.id].form);
            forms.extend(alternatives.iter().map(|own| &own.form));
        }
        if let Some(code) = &row.stored {
            for word in bits::of_code(tables, code, &row.bytes) {
                let fields =
                    word.fields.into_iter().map(|own| (self.text(&own.name), own.high, own.digits));
                let fields = fields.collect();
                words.push((self.text(&word.title), fields));
            }
        }
        let registers = |of: fn(&Form) -> &'static [tdc_tables::Reg]| {
            let all = forms.iter().flat_map(|form| of(form)).map(|&reg| tables[reg].name);
            Some(Vec::from_iter(IndexSet::<&str>::from_iter(all)).join(", "))
                .filter(|names| !names.is_empty() || forms.is_empty())
                .unwrap_or_else(|| "none".to_owned())
        };
        let facts = [
            ("Implicit defs", registers(|form| form.defs)),
            ("Implicit uses", registers(|form| form.uses)),
            ("Relocation", row.relocations.join(", ")),
        ];
        let facts = facts.iter().filter(|own| !own.1.is_empty());
        let source = story.sources[row.location as usize];
        Row {
            text: row.text.clone(),
            cycle: row.cycle,
            ir: ir_line(story, row.location),
            added_by: if let Source::Pass(pass) = source { Some(pass) } else { None },
            records: forms.iter().map(|form| self.record(form.name, form.origin)).collect(),
            bytes: bits::hexadecimal(&row.bytes),
            words,
            facts: facts.map(|(heading, text)| (self.text(heading), self.text(text))).collect(),
            choices: choices.iter().filter_map(|own| self.choice(own)).collect(),
        }
    }

    fn choice(&mut self, choice: &story::Choice) -> Option<Choice> {
        let record = self.pattern(choice.pattern?);
        let rivals =
            choice.rivals.iter().map(|own| (self.pattern(own.pattern), self.text(&own.why_not)));
        Some(Choice { node: choice.shown.clone(), record, rivals: rivals.collect() })
    }
}

/// The row of each line of each file.
type SourceRows<'a> = FxHashMap<(&'a str, u32), usize>;

/// The stretches of source that the function comes from, under the names of their files.
fn source_rows<'a>(
    story: &'a Story,
    read: &dyn Fn(&str) -> Option<String>,
) -> (Vec<(u32, String)>, SourceRows<'a>) {
    let mut files = IndexMap::<&str, BTreeSet<u32>>::new();
    for (path, line) in story.ir.iter().filter_map(|own| own.source.as_ref()) {
        files.entry(path).or_default().insert(*line);
    }
    let (mut rows, mut places) = (Vec::new(), SourceRows::default());
    for (path, used) in files {
        let name = std::path::Path::new(path).file_name().unwrap_or_default().display();
        let Some(text) = read(path) else {
            rows.push((0, format!("{name} could not be read")));
            continue;
        };
        let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').lines());
        let used = Vec::from_iter(used.into_iter().filter(|&line| line as usize <= lines.len()));
        for stretch in used.chunk_by(|a, b| b - a <= LONGEST_GAP) {
            rows.push((0, name.to_string()));
            for number in stretch[0]..=stretch[stretch.len() - 1] {
                places.insert((path, number), rows.len());
                rows.push((number, lines[number as usize - 1].to_owned()));
            }
        }
    }
    (rows, places)
}
