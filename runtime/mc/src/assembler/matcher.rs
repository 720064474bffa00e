//! Reads a line as each record's syntax that it fits, with backtracking.
//!
//! Case and spaces do not matter, except that spaces part words. What an operand can be at some
//! place is worked out once for all records. To explain a failure, the line is read again with
//! notes.

use std::ops::Range;

use smallvec::SmallVec;
use tdc_tables::*;

use super::expression::{Text, is_word};
use super::syntax::{Spelling, Syntax};
use super::{Assembler, Literal};
use crate::code::{Arg, Code, describe, is_valid, tie, view};
use crate::elf::build::Value;
use crate::fault::Fault;

/// The most things that an error says were expected.
const MAX_EXPECTED: usize = 6;

/// Where each reading ends, and its operands.
type Readings = SmallVec<[(usize, Vec<Arg>); 2]>;

pub(super) struct Matcher<'m, 'a> {
    assembler: &'m mut Assembler<'a>,
    tables: &'static Tables,
    syntax: &'m Syntax,
    line: &'m str,
    features: u64,
    ignores_features: bool,
    ignores_aliases: bool,
    /// For an operand type and a place, its readings among `operands`.
    known: Vec<(OperandId, usize, Range<usize>)>,
    operands: Vec<(usize, Arg)>,
    /// The operands that a register could not be, each with that register's place.
    misfits: Vec<(usize, OperandId)>,
    notes: Option<Notes>,
}

/// What would have let a reading get further than any did.
#[derive(Default)]
struct Notes {
    reached: usize,
    start: usize,
    expected: Vec<String>,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub(super) fn new(assembler: &'m mut Assembler<'a>, syntax: &'m Syntax, line: &'m str) -> Self {
        let (tables, features) = (assembler.tables, assembler.out.features);
        Matcher {
            assembler,
            tables,
            syntax,
            line,
            features,
            ignores_features: false,
            ignores_aliases: false,
            known: Vec::with_capacity(16),
            operands: Vec::with_capacity(16),
            misfits: Vec::new(),
            notes: None,
        }
    }

    pub(super) fn without_aliases(self) -> Self {
        Matcher { ignores_aliases: true, ..self }
    }

    pub(super) fn readings(&mut self) -> Vec<Code> {
        let mut codes = Vec::new();
        for (_, spelling) in self.syntax.candidates(self.line) {
            if !self.is_worth_trying(spelling.form(self.tables), 0) {
                continue;
            }
            for (end, args) in self.form(spelling.form(self.tables), 0) {
                if !self.text(end).is_at_end() {
                    self.note(end, end, || "nothing more".to_owned());
                    continue;
                }
                let code = match spelling {
                    Spelling::Own(id) => Some(Code::new(id, args)),
                    Spelling::Alias(Alias { result: Emit::Instruction(id, emits), .. })
                        if !self.ignores_aliases =>
                    {
                        self.stand_for(&self.tables[*id].form, emits, &args, end)
                            .map(|args| Code::new(*id, args))
                    }
                    Spelling::Alias(_) => None,
                };
                codes.extend(code);
            }
        }
        codes
    }

    /// A register outside an operand's class can be read as a symbol. Unless the source has such a
    /// symbol, that is a mistake.
    pub(super) fn note_suspects(self, readings: &[Code]) {
        let out = &self.assembler.out;
        for &(at, wanted) in &self.misfits {
            let name = self.text(at).take_while(is_word);
            let Some(id) = out.find(name) else { continue };
            let is_symbol = |index: u32| out.operands[index as usize] == Value::Symbol(id);
            if readings
                .first()
                .is_some_and(|code| code.args.iter().any(|arg| arg.any_value(&is_symbol)))
            {
                let (class, wanted) = (self.tables[wanted].name, describe(self.tables, wanted));
                let why = format!(
                    "`{name}` is not in the class `{class}`, which asks for {wanted}; if it is a \
                     symbol, put it in quotes"
                );
                self.assembler.suspects.push((id, Fault::new(out.line, why)));
                return;
            }
        }
    }

    /// Why the line has no reading.
    pub(super) fn complaint(mut self) -> String {
        self.notes = Some(Notes::default());
        self.readings();
        let Notes { reached, start, mut expected } = self.notes.take().unwrap_or_default();
        (self.ignores_features, self.known) = (true, Vec::new());
        let lacking = self
            .readings()
            .iter()
            .map(|code| self.lacking(&self.tables[code.id].form, &code.args))
            .min_by_key(|lack| (lack.all | lack.none).count_ones());
        let mnemonic = self.line.split_whitespace().next().unwrap_or_default();
        if let Some(lacking) = lacking.filter(|lacking| *lacking != Requires::default()) {
            let named = |bits: u64, sign: char| {
                let features = self
                    .tables
                    .features
                    .iter()
                    .enumerate()
                    .filter(move |(index, _)| bits >> index & 1 == 1);
                features.map(move |(_, feature)| format!("{sign}{}", feature.name))
            };
            return format!(
                "this instruction needs `{}`",
                named(lacking.all, '+')
                    .chain(named(lacking.none, '-'))
                    .collect::<Vec<_>>()
                    .join(",")
            );
        } else if reached < mnemonic.bytes().take_while(|&byte| is_word(byte)).count().max(1)
            || expected.is_empty()
        {
            return format!("there is no instruction `{mnemonic:.40}`");
        }
        // Text that any operand might start with says less than the operands do.
        expected.sort_by_key(|what| what.starts_with('`'));
        expected.truncate(MAX_EXPECTED);
        self.text(start).expected(&expected.join(", or "))
    }

    fn lacking(&self, form: &Form, args: &[Arg]) -> Requires {
        let unmet = |own: Requires| Requires {
            all: own.all & !self.features,
            none: own.none & self.features,
        };
        args.iter().fold(unmet(form.requires), |all, arg| match arg {
            Arg::Alternative(id, args) => all.and(self.lacking(&self.tables[*id].form, args)),
            Arg::Register(reg) => all.and(unmet(self.tables[*reg].requires)),
            _ => all,
        })
    }

    fn text(&self, at: usize) -> Text<'m> {
        Text { whole: self.line, at }
    }

    /// What was wanted at `start`, where reading got as far as `reached`.
    fn note(&mut self, start: usize, reached: usize, what: impl FnOnce() -> String) {
        let reached =
            self.line.len() - self.notes.as_ref().map_or("", |_| self.text(reached).rest()).len();
        let Some(notes) =
            self.notes.as_mut().filter(|notes| (reached, start) >= (notes.reached, notes.start))
        else {
            return;
        };
        if (reached, start) > (notes.reached, notes.start) {
            *notes = Notes { reached, start, expected: Vec::new() };
        }
        let what = what();
        notes.expected.extend((!notes.expected.contains(&what)).then_some(what));
    }

    /// Most forms fail on their features or their first letters. Only the notes need to know how.
    fn is_worth_trying(&self, form: &Form, at: usize) -> bool {
        let starts_alike = || {
            let Some(Piece::Text(text)) = form.syntax.first() else { return true };
            let mut found = self.line.bytes().skip(at).skip_while(u8::is_ascii_whitespace);
            let mut letters = text.bytes().take_while(u8::is_ascii_alphanumeric);
            letters
                .all(|wanted| found.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&wanted)))
        };
        (self.ignores_features || form.requires.holds(self.features))
            && (self.notes.is_some() || starts_alike())
    }

    fn form(&mut self, form: &'static Form, at: usize) -> Readings {
        let mut found = Readings::new();
        self.pieces(form, form.syntax, at, &mut SmallVec::new(), &mut found);
        found
    }

    /// `path` has the operands so far: the index of each in the form, and among `operands`.
    fn pieces(
        &mut self,
        form: &'static Form,
        pieces: &[Piece],
        at: usize,
        path: &mut SmallVec<[(u8, usize); 8]>,
        found: &mut Readings,
    ) {
        match pieces.split_first() {
            Some((Piece::Text(text), rest)) => {
                if let Some(end) = self.literal(text, at) {
                    self.pieces(form, rest, end, path, found);
                }
            }
            Some((Piece::Optional(text), rest)) => {
                let given = self.line.get(at..at + text.len());
                if given.is_some_and(|own| own.eq_ignore_ascii_case(text)) {
                    self.pieces(form, rest, at + text.len(), path, found);
                }
                self.pieces(form, rest, at, path, found);
            }
            Some((&(Piece::Operand(index) | Piece::UnlessZero(index)), rest)) => {
                // An operand that is not in the path is 0.
                if pieces[0] == Piece::UnlessZero(index) {
                    self.pieces(form, rest, at, path, found);
                }
                for reading in self.operand(form.operands[usize::from(index)].ty, at) {
                    let (end, arg) = &self.operands[reading];
                    let (end, earlier) = (*end, path.iter().find(|step| step.0 == index));
                    if earlier.is_some_and(|step| self.operands[step.1].1 != *arg) {
                        self.note(at, end, || "the same operand as before".to_owned());
                        continue;
                    }
                    path.push((index, reading));
                    self.pieces(form, rest, end, path, found);
                    path.pop();
                }
            }
            Some((&Piece::Part(index, part), rest)) => {
                let earlier = path.iter().find(|step| step.0 == index).map(|step| step.1);
                let id = form.operands[usize::from(index)].ty;
                for (end, whole) in self.wholes(id, part, at) {
                    if earlier.is_none_or(|own| self.operands[own].1 == Arg::Register(whole)) {
                        path.push((index, self.operands.len()));
                        self.operands.push((end, Arg::Register(whole)));
                        self.pieces(form, rest, end, path, found);
                        path.pop();
                    }
                }
            }
            None => {
                let mut args = vec![Arg::Number(0); form.operands.len()];
                path.iter().for_each(|&(index, reading)| {
                    args[usize::from(index)] = self.operands[reading].1.clone()
                });
                found.extend(self.checked(form, args, at).map(|args| (at, args)));
            }
        }
    }

    /// The members of an operand's class that have the register at `at` as this part.
    fn wholes(&mut self, id: OperandId, part: u8, at: usize) -> SmallVec<[(usize, Reg); 1]> {
        let tables = self.tables;
        let members = tables[id].kind.class().map_or(&[][..], |class| tables[class].members);
        let mut found = SmallVec::new();
        for (reg, end) in self.syntax.registers_at(self.text(at)).filter(|own| self.exists(own.0)) {
            let has_it = |whole: &&Reg| tables[**whole].parts[usize::from(part)] == reg;
            found.extend(members.iter().find(has_it).map(|&whole| (end.at, whole)));
        }
        if found.is_empty() {
            self.note(at, at, || format!("part {part} of {}", describe(tables, id)));
        }
        found
    }

    fn exists(&self, reg: Reg) -> bool {
        self.ignores_features || self.tables[reg].requires.holds(self.features)
    }

    fn checked(&mut self, form: &Form, mut args: Vec<Arg>, end: usize) -> Option<Vec<Arg>> {
        if tie(self.tables, form, &mut args) && is_valid(self.tables, form, &args) {
            return Some(args);
        }
        self.note(0, end, || {
            format!("operands that meet the conditions of `{}` ({})", form.name, form.origin)
        });
        None
    }

    fn literal(&mut self, text: &str, start: usize) -> Option<usize> {
        let (line, dialect) = (self.line.as_bytes(), &self.tables.assembly);
        let (mut rest, mut at) = (text.as_bytes(), start);
        while let [wanted, after @ ..] = rest {
            if wanted.is_ascii_alphanumeric() && line.get(at) == Some(wanted) {
                (rest, at) = (after, at + 1);
                continue;
            }
            let is_in_word = at > 0 && is_word(line[at - 1]);
            let is_suffix = |suffix: &&(&str, u8)| {
                suffix.0.as_bytes().first() == Some(wanted)
                    && (rest.strip_prefix(suffix.0.as_bytes()))
                        .is_some_and(|after| after.first().is_none_or(u8::is_ascii_whitespace))
            };
            if let Some(suffix) = dialect
                .size_suffixes
                .iter()
                .filter(|_| !wanted.is_ascii_alphanumeric())
                .find(is_suffix)
            {
                rest = &rest[suffix.0.len()..];
                continue;
            }
            let mut next = self.text(at);
            if !(is_in_word && is_word(*wanted)) {
                next.skip_spaces();
            }
            let fits = if wanted.is_ascii_whitespace() {
                !(is_in_word && line.get(at).is_some_and(|&byte| is_word(byte)))
            } else if line.get(next.at).is_some_and(|byte| byte.eq_ignore_ascii_case(wanted)) {
                next.at += 1;
                true
            } else {
                dialect.optional.as_bytes().contains(wanted)
            };
            if !fits {
                self.note(at, at, || format!("`{}`", String::from_utf8_lossy(rest).trim()));
                return None;
            }
            (rest, at) = (after, next.at);
        }
        Some(at)
    }

    fn operand(&mut self, id: OperandId, at: usize) -> Range<usize> {
        if let Some(known) = self.known.iter().find(|known| (known.0, known.1) == (id, at)) {
            return known.2.clone();
        }
        let (ty, text) = (&self.tables[id], self.text(at));
        let mut found = SmallVec::<[(usize, Arg); 2]>::new();
        // How far the text has the operand's shape, though it may not fit.
        let mut reached = text;
        match ty.kind {
            OperandKind::Register(class) => {
                for (reg, end) in self.syntax.registers_at(text) {
                    if self.tables[class].members.contains(&reg) && self.exists(reg) {
                        found.push((end.at, Arg::Register(reg)));
                    } else {
                        self.misfits.push((at, id));
                    }
                }
            }
            OperandKind::RegisterList(list) => self.list(list, &mut reached, &mut found),
            OperandKind::Immediate(range) => {
                found.extend(self.immediate(ty, range, &mut reached).map(|arg| (reached.at, arg)))
            }
            OperandKind::Choice { alternatives, .. } if ty.distance.is_none() => {
                alternatives.iter().for_each(|&id| self.alternative(id, at, &mut found));
            }
            kind => {
                let value = match kind {
                    OperandKind::Choice { alternatives: [first, ..], .. } if reached.eat("=") => {
                        self.pooled(*first, &mut reached)
                    }
                    _ => self.assembler.operand_value(&mut reached),
                };
                found.extend(value.map(|value| (reached.at, self.value(value))));
                reached = text;
            }
        }
        if found.is_empty()
            && (ty.distance.is_some() || !matches!(ty.kind, OperandKind::Choice { .. }))
        {
            let tables = self.tables;
            self.note(at, reached.at, || describe(tables, id));
        }
        let range = self.operands.len()..self.operands.len() + found.len();
        self.operands.extend(found);
        self.known.push((id, at, range.clone()));
        range
    }

    fn value(&mut self, value: Value) -> Arg {
        self.assembler.out.operands.push(value);
        Arg::Value(self.assembler.out.operands.len() as u32 - 1)
    }

    fn immediate(&mut self, ty: &OperandType, range: Immediate, text: &mut Text) -> Option<Arg> {
        if let Immediate::Table { float_bits: bits @ 1.., .. } = range {
            let float = text.float()?;
            let single =
                (f64::from(float as f32) == float).then_some((float as f32).to_bits().into());
            let number = if bits == 32 { single? } else { float.to_bits() as i64 };
            return range.fits(number).then_some(Arg::Number(number));
        } else if self
            .syntax
            .registers_at(*text)
            .any(|(_, end)| !end.whole[end.at..].starts_with('.'))
        {
            return None;
        }
        let mut end = *text;
        let value = self.assembler.operand_value(&mut end)?;
        *text = end;
        match self.assembler.out.number(value) {
            Some(number) => ty.fit(number).map(Arg::Number),
            None => Some(self.value(value)),
        }
    }

    /// The label of a pool's entry for the value that follows.
    fn pooled(&mut self, entry: AlternativeId, text: &mut Text) -> Option<Value> {
        let value = self.assembler.operand_value(text)?;
        let size = self.tables[entry].form.bits.size();
        let assembler = &mut *self.assembler;
        assembler.out.position();
        let section = assembler.out.current;
        let same = assembler
            .literals
            .iter()
            .rev()
            .take(256)
            .find(|old| (old.section, old.value, old.size) == (section, value, size));
        Some(Value::Symbol(same.map(|old| old.label).unwrap_or_else(|| {
            let label = assembler.out.unnamed();
            assembler.literals.push(Literal { section, label, value, size });
            label
        })))
    }

    /// Every prefix of the list is a reading, since the syntax may go on with a register of its
    /// own.
    fn list(
        &mut self,
        list: RegisterList,
        text: &mut Text<'m>,
        found: &mut SmallVec<[(usize, Arg); 2]>,
    ) {
        let (tables, mut set, mut next) = (self.tables, 0u64, *text);
        let member = |text| {
            self.syntax
                .registers_at(text)
                .filter(|(reg, _)| tables[list.class].members.contains(reg))
                .last()
        };
        while let Some((first, mut end)) = member(next) {
            let mut dash = end;
            let last =
                dash.eat("-").then(|| member(dash)).flatten().map_or(first, |(last, after)| {
                    end = after;
                    last
                });
            let (low, high) = (tables[first].encoding, tables[last].encoding);
            if low > high {
                return;
            }
            (set, *text, next) = ((low..=high).fold(set, |set, bit| set | 1 << bit), end, end);
            found.extend(list.encode(tables, set).map(|_| (end.at, Arg::Registers(set))));
            if !next.eat(list.separator.trim()) {
                return;
            }
        }
    }

    fn alternative(
        &mut self,
        id: AlternativeId,
        at: usize,
        found: &mut SmallVec<[(usize, Arg); 2]>,
    ) {
        let form = &self.tables[id].form;
        if self.is_worth_trying(form, at) {
            let readings = self.form(form, at).into_iter();
            found.extend(readings.map(|(end, args)| (end, Arg::Alternative(id, args))));
        }
        let aliases = if self.ignores_aliases { &[][..] } else { &self.syntax.aliases[id.index()] };
        for alias in aliases {
            let Emit::Alternative(_, emits) = alias.result else { continue };
            if !self.is_worth_trying(&alias.form, at) {
                continue;
            }
            for (end, args) in self.form(&alias.form, at) {
                found.extend(
                    self.stand_for(form, emits, &args, end)
                        .map(|args| (end, Arg::Alternative(id, args))),
                );
            }
        }
    }

    /// The operands of the form that an alias with the operands `given` stands for.
    fn stand_for(
        &mut self,
        form: &Form,
        emits: &[Emit],
        given: &[Arg],
        end: usize,
    ) -> Option<Vec<Arg>> {
        let tables = self.tables;
        let mut args = Vec::with_capacity(emits.len());
        for (emit, spec) in emits.iter().zip(form.operands) {
            let arg = match *emit {
                Emit::Slot(slot) => Some(given[usize::from(slot)].clone()),
                Emit::Register(reg) => Some(Arg::Register(reg)),
                Emit::Value(expr) => {
                    expr.evaluate(&|slot| given[usize::from(slot)].number(tables)).map(Arg::Number)
                }
                Emit::Alternative(id, emits) => {
                    Some(Arg::Alternative(id, self.stand_for(&tables[id].form, emits, given, end)?))
                }
                _ => None,
            };
            let Some(arg) = arg.and_then(|arg| convert(tables, arg, &tables[spec.ty])) else {
                self.note(0, end, || format!("operands that give {}", describe(tables, spec.ty)));
                return None;
            };
            args.push(arg);
        }
        let written = args.clone();
        self.checked(form, args, end).filter(|args| *args == written)
    }
}

/// `arg` as an operand of another type.
fn convert(tables: &Tables, arg: Arg, ty: &OperandType) -> Option<Arg> {
    match (arg, ty.kind) {
        (Arg::Register(reg), OperandKind::Register(class)) => {
            view(tables, class, reg).map(Arg::Register)
        }
        (Arg::Number(number), OperandKind::Register(class)) => tables[class]
            .members
            .iter()
            .find(|&&reg| i64::from(tables[reg].encoding) == number)
            .copied()
            .map(Arg::Register),
        (arg @ (Arg::Number(_) | Arg::Registers(_)), OperandKind::RegisterList(list)) => {
            let set = arg.number(tables)? as u64;
            list.encode(tables, set)
                .filter(|_| set.count_ones() >= list.minimum.into())
                .map(|_| Arg::Registers(set))
        }
        (Arg::Number(number), OperandKind::Immediate(_)) => ty.fit(number).map(Arg::Number),
        (arg @ Arg::Number(_), OperandKind::Target(_)) => Some(arg),
        (Arg::Alternative(id, args), OperandKind::Choice { alternatives, .. }) => {
            alternatives.contains(&id).then_some(Arg::Alternative(id, args))
        }
        (arg @ Arg::Value(_), kind)
            if ty.range().is_some() || matches!(kind, OperandKind::Symbol { .. }) =>
        {
            Some(arg)
        }
        _ => None,
    }
}
