//! The entries for instructions, and for operands with their alternatives.

use askama::Template;
use indexmap::IndexSet;
use tdc_check::examples::{Example, examples};
use tdc_mc::code::describe;
use tdc_tables::*;

use super::{Frame, Link, Manual, SECTIONS, chapter_page, link};
use crate::bits::{self, Word};
use crate::pseudocode::{arithmetic, pseudocode};

/// What an instruction or an alternative shows.
struct Entry {
    name: &'static str,
    syntax: String,
    comments: Vec<String>,
    words: Vec<Word>,
    operands: Vec<OperandRow>,
    semantics: String,
    /// Each is a heading and its text. One without text is not shown.
    facts: Vec<(&'static str, String)>,
    example: Option<Example>,
    lines: Vec<Link>,
}

struct OperandRow {
    name: &'static str,
    role: String,
    kind: String,
    /// Where its class or its alternatives are listed.
    more: Option<Link>,
}

#[derive(Template)]
#[template(path = "chapter.html")]
struct ChapterPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    introduction: String,
    entries: Vec<Entry>,
}

#[derive(Template)]
#[template(path = "operands.html")]
struct OperandsPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    /// Each kind of operand, with the syntax of each of its alternatives.
    kinds: Vec<(Link, Vec<Link>)>,
    entries: Vec<Entry>,
}

/// The syntax without the dollar signs of operands.
pub(super) fn syntax(form: &Form) -> String {
    let mut text = String::new();
    for piece in form.syntax {
        match *piece {
            Piece::Text(own) | Piece::Optional(own) => text += own,
            Piece::Operand(index) | Piece::UnlessZero(index) | Piece::Part(index, _) => {
                text += &format!("‹{}›", form.operands[usize::from(index)].name)
            }
        }
    }
    text.replace('\t', " ")
}

impl Manual {
    pub(super) fn instructions(&mut self) -> Result<(), String> {
        let mut examples = examples(self.tables)?;
        for (place, (file, ids)) in self.chapters.clone().into_iter().enumerate() {
            let mut entries = Vec::new();
            for id in ids {
                let entry = self.instruction(id, examples[id.index()].take());
                self.list("instruction", self.instruction_link(id), &entry.syntax);
                entries.push(entry);
            }
            let (title, introduction) =
                (&self.frame.chapters[place].text, self.sources.introduction(file));
            let page = ChapterPage { frame: &self.frame, title, introduction, entries };
            self.add(&chapter_page(file), page.to_string());
        }
        Ok(())
    }

    pub(super) fn operands(&mut self) {
        let (tables, (title, name)) = (self.tables, SECTIONS[2]);
        let forms = tables.instructions.iter().map(|own| &own.form);
        let forms = forms.chain(tables.alternatives.iter().map(|own| &own.form));
        let used =
            IndexSet::<OperandId>::from_iter(forms.flat_map(|own| own.operands).map(|own| own.ty));
        let mut kinds = Vec::new();
        for id in used.into_iter().filter(|&id| !tables[id].kind.alternatives().is_empty()) {
            let mut alternatives = Vec::new();
            for &own in tables[id].kind.alternatives() {
                let (form, text) = (&tables[own].form, syntax(&tables[own].form));
                alternatives.push(link(
                    if text.is_empty() { "(nothing)" } else { &text },
                    name,
                    form.name,
                ));
            }
            kinds.push((self.kind_link(id), alternatives));
        }
        let entry = |own: &Alternative| self.entry(&own.form, bits::of_alternative(own), own.value);
        let entries = Vec::from_iter(tables.alternatives.iter().map(entry));
        for entry in &entries {
            self.list("operand", link(entry.name, name, entry.name), &entry.syntax);
        }
        self.add(name, OperandsPage { frame: &self.frame, title, kinds, entries }.to_string());
    }

    fn kind_link(&self, id: OperandId) -> Link {
        let own = &self.tables[id];
        let name = match super::is_anonymous(own.name) {
            true => format!("kind {}", id.index()),
            false => own.name.to_owned(),
        };
        link(name, SECTIONS[2].1, format!("kind-{}", id.index()))
    }

    fn entry(&self, form: &Form, words: Vec<Word>, value: Option<MeaningId>) -> Entry {
        let names = Vec::from_iter(form.operands.iter().map(|own| own.name));
        let conditions = Vec::from_iter(form.valid.iter().map(|own| arithmetic(own, &names)));
        let variant = |(value, when): &(u8, Expr)| match when.evaluate(&|_| None) {
            Some(_) => format!("else {value}"),
            None => format!("{value} if {}", arithmetic(when, &names)),
        };
        Entry {
            name: form.name,
            syntax: syntax(form),
            comments: self.sources.comments(form.origin),
            words,
            operands: form.operands.iter().map(|own| self.operand_row(form, own)).collect(),
            semantics: pseudocode(self.tables, form, value),
            facts: vec![
                ("Valid if", conditions.join(", and ")),
                ("Variant", Vec::from_iter(form.variants.iter().map(variant)).join(", ")),
                ("Sets flags", self.flags_set(form)),
                ("Also writes", self.register_names(form.defs)),
                ("Also reads", self.register_names(form.uses)),
                ("Needs", self.requirement(form.requires)),
                ("Relocation", form.relocation.map_or("", |id| self.tables[id].name).to_owned()),
            ],
            example: None,
            lines: self.lines(form.origin),
        }
    }

    fn instruction(&self, id: InstructionId, example: Option<Example>) -> Entry {
        let own = &self.tables[id];
        let mut entry = self.entry(&own.form, bits::of_instruction(self.tables, own), None);
        if let Some(index) = own.predicate.filter(|_| !entry.semantics.is_empty()) {
            let condition = own.form.operands[usize::from(index)].name;
            entry.semantics =
                format!("if {condition}:\n{}", entry.semantics).replace('\n', "\n    ");
        }
        let is_fusion = self.tables.fusion(id).is_some();
        let notes = [
            (own.may_load, "It reads memory."),
            (own.may_store, "It writes memory."),
            (own.side_effects, "It has side effects."),
            (own.has_delay_slot, "The next instruction runs before control leaves."),
            (own.is_pseudo, "It has no bits, and the compiler turns it into other instructions."),
            (own.is_assembler_only, "The assembler makes several instructions of it."),
            (
                is_fusion,
                "It is two instructions of a packet in one encoding, and does what they do.",
            ),
            (
                own.form.is_partial && !is_fusion,
                "Its meaning comes from its pattern, which may leave some out.",
            ),
            (
                own.form.semantics.is_none() && !is_fusion,
                "The description does not say what it does.",
            ),
        ];
        let notes = Vec::from_iter(notes.iter().filter(|own| own.0).map(|own| own.1));
        entry.facts.extend([("Timing", self.timing(own)), ("Notes", notes.join(" "))]);
        Entry { example, ..entry }
    }

    fn operand_row(&self, form: &Form, spec: &OperandSpec) -> OperandRow {
        let tables = self.tables;
        let role = match spec.role {
            Role::Def | Role::EarlyDef | Role::LateDef => "result".to_owned(),
            Role::Tied(result) => format!("old {}", form.operands[usize::from(result)].name),
            Role::Update => "updated".to_owned(),
            Role::Forwarded => "from this packet".to_owned(),
            Role::Use | Role::LateUse => String::new(),
        };
        let (kind, more) = match tables[spec.ty].kind {
            OperandKind::Choice { .. } => ("one of".to_owned(), Some(self.kind_link(spec.ty))),
            OperandKind::Register(class) if tables[class].members.len() > 1 => {
                ("a register of".to_owned(), Some(self.class_link(class)))
            }
            _ => (describe(tables, spec.ty).replace('`', ""), None),
        };
        OperandRow { name: spec.name, role, kind, more }
    }

    /// The flags that its own statements assign to.
    fn flags_set(&self, form: &Form) -> String {
        fn search(tables: &Tables, id: MeaningId, is_place: bool, found: &mut IndexSet<&str>) {
            match tables[id] {
                Meaning::Flag(flag) if is_place => drop(found.insert(tables[flag].name)),
                Meaning::Set { place, .. } => search(tables, place, true, found),
                Meaning::When { body, .. } => search(tables, body, false, found),
                own @ (Meaning::Both(..) | Meaning::Concat { .. }) => {
                    own.parts().for_each(|part| search(tables, part, is_place, found))
                }
                _ => {}
            }
        }
        let mut found = IndexSet::new();
        form.semantics.into_iter().for_each(|id| search(self.tables, id, false, &mut found));
        Vec::from_iter(found).join(", ")
    }

    fn timing(&self, instruction: &Instruction) -> String {
        let (tables, class) = (self.tables, usize::from(instruction.schedule_class));
        let mut sentences = Vec::new();
        for model in tables.models {
            let timing = &model.timings[class];
            let plural = if timing.latency == 1 { "" } else { "s" };
            let mut text = format!("{} cycle{plural}", timing.latency);
            let units = timing.resources.iter().map(|&own| model.resources[usize::from(own)].name);
            if !timing.resources.is_empty() {
                text += &format!(" on {}", Vec::from_iter(units).join(" and "));
            }
            if timing.occupancy > 1 {
                text += &format!(", which is busy for {}", timing.occupancy);
            }
            sentences.push(match tables.models {
                [_] => format!("{text}."),
                _ => format!("{}: {text}.", model.name),
            });
        }
        if let Some(packets) = tables.packets {
            let mask = tables.schedule_classes[class].slots;
            let slots = packets.slots.iter().enumerate().filter(|own| mask >> own.0 & 1 == 1);
            sentences.push(format!("In {}.", Vec::from_iter(slots.map(|own| *own.1)).join(" or ")));
        }
        sentences.join(" ")
    }
}
