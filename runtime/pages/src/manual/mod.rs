//! A CPU's reference manual, as a flat folder of pages.
//!
//! The instructions of each file of the description are one chapter. Pages are named by number, so
//! that no name in a description becomes a path.

mod forms;
mod opcodes;
mod system;

use askama::Template;
use indexmap::IndexMap;
use serde::Serialize;
use tdc_tables::*;

use crate::sources::Sources;

pub struct Page {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Serialize)]
pub(crate) struct Link {
    text: String,
    page: String,
    /// Empty for the top of the page.
    anchor: String,
}

fn link(text: impl Into<String>, page: impl Into<String>, anchor: impl Into<String>) -> Link {
    Link { text: text.into(), page: page.into(), anchor: anchor.into() }
}

/// Something that a search can find.
#[derive(Serialize)]
struct Findable {
    link: Link,
    kind: &'static str,
    /// It is shown beside the link, and is searched too.
    detail: String,
}

/// What all pages have around their contents.
struct Frame {
    target: &'static str,
    /// The pages that are not chapters, and then those that are.
    sections: Vec<Link>,
    chapters: Vec<Link>,
}

struct Manual {
    tables: &'static Tables,
    sources: Sources,
    frame: Frame,
    /// The instructions of each source file that has any.
    chapters: IndexMap<usize, Vec<InstructionId>>,
    /// For each instruction, the page that it is on.
    homes: Vec<String>,
    pages: Vec<Page>,
    index: Vec<Findable>,
}

const SECTIONS: [(&str, &str); 8] = [
    ("Overview", "index.html"),
    ("Registers", "registers.html"),
    ("Operands and addressing modes", "operands.html"),
    ("Opcode map", "opcodes.html"),
    ("Calling conventions", "conventions.html"),
    ("Relocations", "relocations.html"),
    ("Complex patterns", "hooks.html"),
    ("The description's files", "sources.html"),
];

#[derive(Template)]
#[template(path = "source.html")]
struct SourcePage<'a> {
    frame: &'a Frame,
    title: &'a str,
    lines: &'a [&'a str],
}

#[derive(Template)]
#[template(path = "sources.html")]
struct SourcesPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    files: Vec<(Link, String)>,
}

#[derive(Template)]
#[template(source = "const INDEX = {{ index|json|safe }};\n", ext = "txt")]
struct IndexScript<'a> {
    index: &'a [Findable],
}

pub fn manual(tables: &'static Tables) -> Result<Vec<Page>, String> {
    let mut manual = Manual::new(tables);
    manual.overview();
    manual.registers();
    manual.instructions()?;
    manual.operands();
    manual.opcodes();
    manual.conventions();
    manual.relocations();
    manual.hooks();
    manual.source_files();
    let assets = [
        ("index.js", IndexScript { index: &manual.index }.to_string()),
        ("manual.js", include_str!("../../assets/manual.js").to_owned()),
        ("manual.css", [crate::STYLE, include_str!("../../assets/manual.css")].join("\n")),
    ];
    for (name, text) in assets {
        manual.add(name, text);
    }
    Ok(manual.pages)
}

/// Whether TableGen has made the name up.
fn is_anonymous(name: &str) -> bool {
    name.starts_with("anonymous_")
}

fn chapter_page(file: usize) -> String {
    format!("instructions-{file}.html")
}

fn source_page(file: usize) -> String {
    format!("source-{file}.html")
}

impl Manual {
    fn new(tables: &'static Tables) -> Manual {
        let sources = Sources::new(tables);
        let (mut chapters, mut homes) = (IndexMap::<usize, Vec<_>>::new(), Vec::new());
        for (instruction, id) in tables.instructions.iter().zip((0..).map(InstructionId)) {
            let file = sources.places(instruction.form.origin).last().map_or(0, |own| own.file);
            chapters.entry(file).or_default().push(id);
            homes.push(chapter_page(file));
        }
        let title = |file: usize| sources.files[file].name.trim_end_matches(".td");
        let frame = Frame {
            target: tables.name,
            sections: SECTIONS.iter().map(|&(title, page)| link(title, page, "")).collect(),
            chapters: chapters
                .keys()
                .map(|&file| link(title(file), chapter_page(file), ""))
                .collect(),
        };
        Manual { tables, sources, frame, chapters, homes, pages: Vec::new(), index: Vec::new() }
    }

    fn add(&mut self, name: &str, text: String) {
        self.pages.push(Page { name: name.to_owned(), text });
    }

    fn list(&mut self, kind: &'static str, link: Link, detail: impl Into<String>) {
        self.index.push(Findable { link, kind, detail: detail.into() });
    }

    /// Links to the lines that an origin names.
    fn lines(&self, origin: &str) -> Vec<Link> {
        let mut links = Vec::new();
        for place in self.sources.places(origin) {
            let anchor = format!("L{}", place.line);
            links.push(link(self.sources.label(place), source_page(place.file), anchor));
        }
        links
    }

    fn instruction_link(&self, id: InstructionId) -> Link {
        let name = self.tables[id].form.name;
        link(name, &self.homes[id.index()], name)
    }

    fn register_names(&self, registers: &[Reg]) -> String {
        Vec::from_iter(registers.iter().map(|&reg| self.tables[reg].name)).join(", ")
    }

    /// The features that must be on and off, in words.
    fn requirement(&self, requires: Requires) -> String {
        let mut words = Vec::new();
        for (bit, feature) in self.tables.features.iter().enumerate() {
            let is_implied = |other: &Feature| {
                other.bits & !requires.all == 0
                    && other.bits != feature.bits
                    && other.bits >> bit & 1 == 1
            };
            if requires.all >> bit & 1 == 1 && !self.tables.features.iter().any(is_implied) {
                words.push(feature.name.to_owned());
            } else if requires.none >> bit & 1 == 1 {
                words.push(format!("no {}", feature.name));
            }
        }
        words.join(", ")
    }

    fn source_files(&mut self) {
        let mut files = Vec::new();
        for index in 0..self.sources.files.len() {
            let file = &self.sources.files[index];
            let page = SourcePage { frame: &self.frame, title: file.name, lines: &file.lines };
            files.push((link(file.name, source_page(index), ""), self.sources.introduction(index)));
            self.add(&source_page(index), page.to_string());
        }
        let (title, name) = SECTIONS[7];
        self.add(name, SourcesPage { frame: &self.frame, title, files }.to_string());
    }
}
