//! The pages that are tables: the overview, registers, conventions, relocations and hooks.

use askama::Template;
use tdc_tables::*;

use super::{Frame, Link, Manual, SECTIONS, is_anonymous, link};
use crate::bits;
use crate::pseudocode::arithmetic;

struct Table {
    title: String,
    introduction: String,
    headings: &'static [&'static str],
    rows: Vec<Row>,
}

#[derive(Default)]
struct Row {
    anchor: String,
    cells: Vec<String>,
    /// They are a last cell, if the table has one heading more.
    links: Vec<Link>,
    is_flagged: bool,
}

#[derive(Template)]
#[template(path = "tables.html")]
struct TablesPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    tables: Vec<Table>,
}

#[derive(Template)]
#[template(path = "overview.html")]
struct OverviewPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    introduction: String,
    tables: Vec<Table>,
}

fn table(title: &str, introduction: &str, headings: &'static [&str], rows: Vec<Row>) -> Table {
    Table { title: title.to_owned(), introduction: introduction.to_owned(), headings, rows }
}

fn row<const N: usize>(cells: [&dyn std::fmt::Display; N]) -> Row {
    Row { cells: cells.iter().map(|cell| cell.to_string()).collect(), ..Row::default() }
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

impl Manual {
    fn add_tables(&mut self, (title, name): (&str, &str), tables: Vec<Table>) {
        self.add(name, TablesPage { frame: &self.frame, title, tables }.to_string());
    }

    pub(super) fn class_link(&self, class: ClassId) -> Link {
        let name = self.tables[class].name;
        let text = if is_anonymous(name) { &format!("class {}", class.index()) } else { name };
        link(text, SECTIONS[1].1, format!("class-{}", class.index()))
    }

    pub(super) fn overview(&mut self) {
        let tables = self.tables;
        let order = if tables.big_endian { "big-endian" } else { "little-endian" };
        let facts = vec![
            row([&"Architectures", &joined(tables.architectures)]),
            row([&"Addresses", &format!("{} bits, {order}", tables.pointer.bits())]),
            row([&"Data layout", &tables.data_layout]),
            row([&"Instructions", &tables.instructions.len()]),
        ];
        let mut chapters = Vec::new();
        for ((&file, ids), own) in self.chapters.iter().zip(&self.frame.chapters) {
            let summary = self.sources.introduction(file);
            let first = summary.split_inclusive(". ").next().unwrap_or_default();
            chapters.push(Row { links: vec![own.clone()], ..row([&first, &ids.len()]) });
        }
        let processors = tables.processors.iter().map(|own| {
            let features = self.requirement(Requires { all: own.features, none: 0 });
            row([&joined(own.names), &features, &tables[own.model].name])
        });
        let tables = vec![
            table("At a glance", "", &[], facts),
            table("Instructions", "", &["What they are", "How many", "Chapter"], chapters),
            table(
                "Processors",
                "The first is the default.",
                &["Names", "Features", "Timings"],
                processors.collect(),
            ),
        ];
        let (title, introduction) = (self.frame.target, self.sources.introduction(0));
        let page = OverviewPage { frame: &self.frame, title, introduction, tables };
        self.add(SECTIONS[0].1, page.to_string());
    }

    pub(super) fn registers(&mut self) {
        let (tables, page) = (self.tables, SECTIONS[1].1);
        let (all, mut registers) = (tables.registers.registers, Vec::new());
        for (index, own) in all.iter().enumerate() {
            let overlaps = all.iter().enumerate().filter(|(at, other)| {
                *at != index && other.units.iter().any(|unit| own.units.contains(unit))
            });
            let mut notes = self.sources.comments(own.origin);
            notes.extend(own.constant.map(|value| format!("It always reads as {value}.")));
            notes.extend(own.address.map(|address| format!("It is at address {address:#x}.")));
            notes.extend(own.reserved.then(|| "The compiler does not allocate it.".to_owned()));
            let names = joined([&own.name].into_iter().chain(own.other_names));
            let bits = if own.bits() > 0 { own.bits().to_string() } else { String::new() };
            let overlaps = joined(overlaps.map(|(_, other)| other.name));
            let anchor = format!("register-{index}");
            self.list("register", link(own.name, page, &anchor), joined(own.other_names));
            let cells = row([&names, &own.encoding, &bits, &overlaps, &notes.join(" ")]);
            registers.push(Row { anchor, links: self.lines(own.origin), ..cells });
        }
        let mut classes = Vec::new();
        for (own, id) in tables.registers.classes.iter().zip((0..).map(ClassId)) {
            let Link { text, anchor, .. } = self.class_link(id);
            let cells = row([&text, &self.register_names(own.members), &joined(own.types.iter())]);
            self.list("class", self.class_link(id), "");
            classes.push(Row { anchor, ..cells });
        }
        let mut flags = Vec::new();
        for own in tables.semantics.flags {
            let below = tables[own.register].spans.iter().take_while(|span| **span != own.spans[0]);
            let lowest: u32 = below.map(|span| u32::from(span.bits)).sum();
            let width: u32 = own.spans.iter().map(|span| u32::from(span.bits)).sum();
            let anchor = format!("flag-{}", own.name);
            self.list("flag", link(own.name, page, &anchor), tables[own.register].name);
            flags.push(Row {
                anchor,
                ..row([&own.name, &tables[own.register].name, &lowest, &width])
            });
        }
        let headings = &["Names", "Number", "Bits", "Overlaps", "Notes", "Source"];
        let mut all = vec![
            table("Flags", "", &["Name", "Register", "Lowest bit", "Bits"], flags),
            table(
                "Registers",
                "A write to one changes those that it overlaps.",
                headings,
                registers,
            ),
            table(
                "Classes",
                "An operand may be any member of its class.",
                &["Name", "Members", "Types"],
                classes,
            ),
        ];
        all.retain(|own| !own.rows.is_empty());
        self.add_tables(SECTIONS[1], all);
    }

    pub(super) fn conventions(&mut self) {
        let (tables, frame) = (self.tables, &self.tables.frame);
        let link_register = frame.return_address.map_or("on the stack", |reg| tables[reg].name);
        let mut facts = vec![
            row([&"Stack pointer", &tables[frame.stack_pointer].name]),
            row([&"Frame pointer", &tables[frame.frame_pointer].name]),
            row([&"Return address", &link_register]),
            row([&"Alignment in bytes", &frame.alignment]),
        ];
        let areas =
            [("Bytes left for the callee", frame.home_area), ("Bytes of red zone", frame.red_zone)];
        facts.extend(areas.iter().filter(|own| own.1 > 0).map(|own| row([&own.0, &own.1])));
        let mut all = vec![table("The stack", "It grows downwards.", &[], facts)];
        for own in tables.conventions {
            let mut rows = vec![row([&"Names in IR", &joined(own.keywords)])];
            rows[0].anchor = own.name.to_owned();
            let keyword = own.keywords.first().copied();
            let title = keyword.filter(|_| is_anonymous(own.name)).unwrap_or(own.name);
            rows.push(row([&"Needs", &self.requirement(own.requires)]));
            for (what, rules) in [("Arguments", own.arguments), ("Results", own.results)] {
                let steps = rules
                    .iter()
                    .zip(1..)
                    .map(|(rule, step)| format!("{step}. {}", self.rule(rule)));
                rows.push(row([&what, &Vec::from_iter(steps).join("\n")]));
            }
            rows.push(row([&"Kept by the callee", &self.register_names(own.callee_saved)]));
            let (outer, inner): (Vec<_>, Vec<_>) = own.window.iter().copied().unzip();
            rows.push(row([&"The caller's window", &self.register_names(&outer)]));
            rows.push(row([&"The same, in the callee", &self.register_names(&inner)]));
            rows.retain(|own| !own.cells[1].is_empty());
            self.list("convention", link(title, SECTIONS[4].1, own.name), joined(own.keywords));
            let introduction = "Each value goes through the steps in order, until one finds it a place. \
                A result that finds none is returned through a hidden pointer.";
            all.push(table(title, introduction, &[], rows));
        }
        self.add_tables(SECTIONS[4], all);
    }

    fn rule(&self, rule: &Rule) -> String {
        match *rule {
            Rule::If(condition, then) => {
                let then = self.rule(then);
                format!(
                    "If {}: {}{}",
                    condition_text(condition),
                    then[..1].to_lowercase(),
                    &then[1..]
                )
            }
            Rule::Promote(ty) => format!("Widen it to {ty}."),
            Rule::AsBytes => "Put it in the first bytes of its place.".to_owned(),
            Rule::Round => "The receiver rounds it to its type.".to_owned(),
            Rule::AsInteger => "Treat it as the integer with its bits.".to_owned(),
            Rule::AsFloat => "Treat it as the float with its bits.".to_owned(),
            Rule::SplitVectors => "Treat each part of a vector as a value of its own.".to_owned(),
            Rule::Refuse(why) => format!("It is refused: {why}."),
            Rule::UseUp(all) => format!("No later value gets {}.", self.register_names(all)),
            Rule::Also(reg, own) => {
                format!("{} Copy it to {}.", self.rule(own), self.tables[reg].name)
            }
            Rule::Stack { slot, max_alignment, .. } => {
                format!(
                    "Put it on the stack, in slots of {slot} bytes, aligned to at most {max_alignment}."
                )
            }
            Rule::Registers(own) => {
                let details = [
                    (own.aligned, " A value that is aligned to two starts at an even one."),
                    (own.backfills, " One that is skipped stays free."),
                    (own.leaves_rest, " If too few are left, later values may have them."),
                    (own.splits, " It may end on the stack."),
                    (own.descends, " Its parts take them in reverse."),
                    (own.keeps_place, " It also uses up the place that later steps would give it."),
                ];
                let details: String = details.iter().filter(|own| own.0).map(|own| own.1).collect();
                format!("Use the next free of {}.{details}", self.register_names(own.registers))
            }
        }
    }

    pub(super) fn relocations(&mut self) {
        let (tables, mut rows) = (self.tables, Vec::new());
        for own in tables.relocations {
            let value = arithmetic(&own.value, &["S", "P", "GOT(S)", "GOT", "T"]);
            let range = tdc_mc::code::describe(tables, own.range).replace('`', "");
            let cells = row([
                &own.name,
                &own.number,
                &value,
                &range,
                &own.size(),
                &bits::of_relocation(own),
            ]);
            self.list("relocation", link(own.name, SECTIONS[5].1, own.name), "");
            rows.push(Row { anchor: own.name.to_owned(), ..cells });
        }
        let introduction = "S is the symbol plus its addend, and P the address of the place. GOT is the \
            offset table, and GOT(S) the symbol's entry in it. T is 1 for a function whose address is marked.";
        let headings = &["Name", "Number", "Value", "It must be", "Bytes", "Bits that it fills"];
        self.add_tables(SECTIONS[5], vec![table("", introduction, headings, rows)]);
    }

    pub(super) fn hooks(&mut self) {
        let mut rows = Vec::new();
        for own in self.tables.complex_patterns {
            let effect = if own.mutating { "Mutating: it may add nodes" } else { "It only looks" };
            let comment = self.sources.comments(own.origin).join(" ");
            let cells = row([&own.name, &own.hook, &own.results, &effect, &comment]);
            let (anchor, links) = (own.name.to_owned(), self.lines(own.origin));
            rows.push(Row { anchor, links, is_flagged: own.mutating, ..cells });
            self.list("complex pattern", link(own.name, SECTIONS[6].1, own.name), own.hook);
        }
        let introduction = "A complex pattern asks a Rust function whether it matches. A mutating one may \
            add nodes to the code that is being matched, which are kept only if its pattern is chosen.";
        let headings = &["Name", "Function", "Results", "Effect", "Notes", "Source"];
        self.add_tables(SECTIONS[6], vec![table("", introduction, headings, rows)]);
    }
}

fn condition_text(condition: Condition) -> String {
    let text = match condition {
        Condition::Type(types) => return format!("its type is {}", joined(types.iter())),
        Condition::Vector(bytes @ 1..) => {
            return format!("it is a vector of {bytes} bytes or more");
        }
        Condition::Vector(_) => "it is a vector",
        Condition::Pointer => "it is a pointer",
        Condition::FloatVector => "it is a vector of floats",
        Condition::Half => "it is a half",
        Condition::ByValue => "it is a struct that is copied",
        Condition::StructResult => "it is the address for a struct result",
        Condition::InRegister => "it is marked inreg",
        Condition::SignExtended => "its sign is extended",
        Condition::Variadic => "the function is variadic",
        Condition::Unnamed => "it comes after the named arguments",
    };
    text.to_owned()
}
