//! Reads the records of a description, checks them, and builds the tables.
//!
//! Features, registers and operands must be right before anything else can be read. After them, a
//! def with a mistake is set aside with whatever names it, so one run reports all that is
//! independent. Tables hold `&'static` data, as the generated Rust does, so what goes into them is
//! leaked.

mod abi;
mod algebra;
mod chunks;
mod cpu;
pub(crate) mod decision;
pub(crate) mod decoder;
mod emits;
mod firmware;
mod forms;
mod fusions;
mod lanes;
mod lint;
mod matches;
mod objects;
mod operands;
mod patterns;
mod probe;
mod registers;
mod rewrites;
mod semantics;
mod spaces;
mod tree;
mod unwinding;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdc_tables::*;
use tdlang::{Def, Diagnostic, Records};

use crate::mistake::Mistake;

type Checked<T> = Result<T, Diagnostic>;
type Stage<T> = Result<T, Vec<Diagnostic>>;

pub(crate) struct Description<'a> {
    records: &'a Records,
    /// What origins call each file.
    file_names: FxHashMap<&'a Path, &'static str>,
    /// The place of each record in the table of its kind.
    indices: FxHashMap<Def<'a>, u16>,
    pub(crate) pointer: Ty,
    pub(crate) boolean: Ty,
    big_endian: bool,
    /// The bytes that hold a word of code, and the bits that the word has.
    code_unit: u32,
    code_bits: usize,
    features: Vec<Feature>,
    registers: Vec<Register>,
    classes: Vec<RegisterClass>,
    flags: &'static [Flag],
    meanings: RefCell<semantics::Meanings>,
    pub(crate) operands: Vec<OperandType>,
    alternatives: Vec<Alternative>,
    instructions: Vec<Instruction>,
    abbreviations: Vec<Abbreviation>,
    layouts: RefCell<indexmap::IndexSet<Layout, rustc_hash::FxBuildHasher>>,
    pub(crate) patterns: Vec<Pattern>,
    /// The alternative that each pattern yields, if it is a pattern for an operand.
    yields: Vec<Option<AlternativeId>>,
    /// The def that each pattern is from.
    owners: Vec<Def<'a>>,
    /// The patterns from this one on were found in semantics.
    first_found: usize,
    /// In a pattern's `size_cost`.
    cost_of_byte: i32,
    /// Forms with mistakes. They have placeholders in the tables.
    broken: FxHashSet<Def<'a>>,
    mistakes: Rc<RefCell<Vec<Diagnostic>>>,
}

/// The message of a mistake that only follows from another.
const CONSEQUENCE: &str = "this names a def that has a mistake";

/// The tables, and the def that each of their patterns is from.
type Read<'a> = (Tables, Vec<Def<'a>>);

/// The mistakes, and the tables if every def could be read.
pub(crate) fn read<'a>(name: &str, records: &'a Records) -> (Option<Read<'a>>, Vec<Diagnostic>) {
    let noted = Rc::new(RefCell::default());
    let (tables, last) = match build(name, records, noted.clone()) {
        Ok((tables, suspect)) => (Some(tables).filter(|_| noted.borrow().is_empty()), suspect),
        Err(fatal) => (None, fatal),
    };
    let all =
        noted.take().into_iter().chain(last).filter(|mistake| mistake.message() != CONSEQUENCE);
    (tables, all.map(|mistake| Mistake::Target.claim(mistake)).collect())
}

/// The tables, and what the lints find in them.
fn build<'a>(
    name: &str,
    records: &'a Records,
    mistakes: Rc<RefCell<Vec<Diagnostic>>>,
) -> Stage<(Read<'a>, Vec<Diagnostic>)> {
    let target = only(records.defs_of("Target"), "Target")?;
    let data_layout: &str = one(target.get("DataLayout"))?;
    let big_endian = data_layout.split('-').any(|part| part == "E");
    let code_unit = one(alignment(target, "CodeUnit"))?;
    let mut d = Description {
        records,
        file_names: file_names(records),
        indices: FxHashMap::default(),
        pointer: one(pointer_type(target, data_layout))?,
        boolean: one(target.get("BooleanType").and_then(value_type))?,
        big_endian,
        code_unit,
        code_bits: one(code_bits(target, code_unit))?,
        features: Vec::new(),
        registers: Vec::new(),
        classes: Vec::new(),
        flags: &[],
        meanings: RefCell::default(),
        operands: Vec::new(),
        alternatives: Vec::new(),
        instructions: Vec::new(),
        abbreviations: Vec::new(),
        layouts: RefCell::default(),
        patterns: Vec::new(),
        yields: Vec::new(),
        owners: Vec::new(),
        first_found: 0,
        cost_of_byte: 0,
        broken: FxHashSet::default(),
        mistakes,
    };
    for class in [
        "Feature",
        "Slot",
        "SchedWrite",
        "SchedMachineModel",
        "Register",
        "Flag",
        "Operand",
        "Alternative",
        "Instruction",
        "Relocation",
        "ComplexPattern",
        "Intrinsic",
    ] {
        if let Some(def) = records.defs_of(class).nth(u16::MAX.into()) {
            return Err(vec![
                def.error(format!("there may be at most {} defs of `{class}`", u16::MAX)),
            ]);
        }
        d.indices.extend(records.defs_of(class).zip(0..u16::MAX));
    }
    d.read_features().map_err(|all| claimed(Mistake::Processor, all))?;
    let models = d.sound("SchedMachineModel", Description::model);
    let processors = d.sound("Processor", Description::processor);
    if records.defs_of("Processor").next().is_none() {
        d.note(target.error("the description has no `Processor`"));
    }
    let mut registers = d.read_registers().map_err(|all| claimed(Mistake::Register, all))?;
    let (cells, flags) = d.lay_out_cells().map_err(|all| claimed(Mistake::Register, all))?;
    d.flags = keep(flags);
    d.operands = d.each("Operand", Description::operand)?;
    d.check_nesting()?;
    d.read_forms()?;
    d.read_abbreviations();
    d.read_semantics();
    (registers.registers, registers.classes) = (keep(d.registers.clone()), keep(d.classes.clone()));
    let complex_patterns = d.sound("ComplexPattern", Description::complex_pattern);
    let roots = d.read_patterns()?;
    let recipes = d.sound("Recipe", Description::recipe);
    d.size_delay_slots(&recipes);
    let mut trees = decision::Builder::new(&d);
    let (selector, mut operands) = (trees.tree(&roots, true), d.operands.clone());
    for (operand, id) in operands.iter_mut().zip(0..) {
        if let OperandKind::Choice { matcher, .. } = &mut operand.kind {
            *matcher = trees.tree(&d.choice_patterns(OperandId(id)).collect::<Vec<_>>(), false);
        }
    }
    let (frame, other_frames) = d.frames().map_err(|all| claimed(Mistake::Convention, all))?;
    let layouts = keep(d.layouts.borrow().iter().copied().collect());
    let mut tables = Tables {
        name: keep_str(name),
        architectures: one(strings(target, "Architectures"))?,
        data_layout: keep_str(data_layout),
        big_endian,
        pointer: d.pointer,
        boolean: d.boolean,
        data_unit: one(data_unit(target, d.pointer, &frame, &processors))?,
        code_unit,
        spaces: keep(d.sound("AddressSpace", Description::space)),
        has_indirect_jumps: one(target.get("HasIndirectJumps"))?,
        accepted: one(cpu::accepted(target))?,
        cache_function: keep_str(one(target.get("CacheFunction"))?),
        thread_guard: d
            .sound("ThreadGuard", |d, def| Ok((d.requires(def)?, def.get::<u16>("Offset")?.into())))
            .pop(),
        assembly: d.assembly(target)?,
        elf: d.elf()?,
        firmware: d.firmware(),
        probe: d.probe(),
        features: keep(d.features.clone()),
        processors: keep(processors),
        models: keep(models),
        schedule_classes: keep(d.sound("SchedWrite", Description::schedule_class)),
        packets: d.sound("Packets", Description::packets).pop(),
        hardware_loop: d.sound("HardwareLoop", Description::hardware_loop).pop(),
        tuning: d.sound("Target", Description::tuning).pop().unwrap_or_default(),
        registers,
        operands: keep(operands),
        alternatives: keep(d.alternatives.clone()),
        instructions: keep(d.instructions.clone()),
        layouts,
        semantics: d.semantics(keep(cells), d.flags),
        aliases: keep(d.sound("Alias", Description::alias)),
        relocations: keep(d.sound("Relocation", Description::relocation)),
        decoder: keep(decoder::decoder(&d.instructions, layouts, big_endian)),
        patterns: keep(d.patterns.clone()),
        complex_patterns: keep(complex_patterns),
        decisions: keep(trees.decisions),
        selector,
        legal: keep(d.legal(&roots)),
        expansions: keep(d.sound("Expand", Description::expansion).into_iter().rev().collect()),
        simplifications: d.simplifications(),
        libcalls: keep(d.sound("Libcall", Description::libcall).into_iter().rev().collect()),
        intrinsics: keep(d.sound("Intrinsic", Description::intrinsic)),
        permutations: &[],
        recipes: keep(recipes),
        peepholes: keep(d.sound("Peephole", Description::peephole)),
        conventions: keep(d.sound("CallingConv", Description::convention)),
        frame,
        other_frames,
        index: Index::NONE,
        sources: keep(Vec::from_iter(
            (records.sources().texts().into_iter())
                .map(|(path, text)| (d.file_names[path], keep_str(text))),
        )),
    };
    tables.index = Index::of(&tables);
    let suspect = d.lint(&tables);
    objects::add_offset_relocation(&mut tables);
    if d.mistakes.borrow().is_empty() {
        tables.permutations = keep(tdc_check::permutations(keep_one(tables)));
    }
    Ok(((tables, d.owners), suspect))
}

impl<'a> Description<'a> {
    /// Reads every def of a class, and gathers all their mistakes.
    fn each<T>(&self, class: &str, read: impl Fn(&Self, Def<'a>) -> Checked<T>) -> Stage<Vec<T>> {
        let (mut items, mut mistakes) = (Vec::new(), Vec::new());
        for def in self.records.defs_of(class) {
            match read(self, def) {
                Ok(_) if items.len() == usize::from(u16::MAX) => {
                    return Err(vec![def.error(format!("there are too many defs of `{class}`"))]);
                }
                Ok(item) => items.push(item),
                Err(mistake) => mistakes.push(Mistake::of_class(class).claim(mistake)),
            }
        }
        if mistakes.is_empty() { Ok(items) } else { Err(mistakes) }
    }

    /// Reads the defs of a class that have no mistake, and notes the others.
    fn sound<T>(&self, class: &str, read: impl Fn(&Self, Def<'a>) -> Checked<T>) -> Vec<T> {
        let note = |mistake| self.note(Mistake::of_class(class).claim(mistake));
        self.records.defs_of(class).filter_map(|def| read(self, def).map_err(note).ok()).collect()
    }

    fn note(&self, mistake: Diagnostic) {
        self.mistakes.borrow_mut().push(mistake);
    }

    fn index(&self, def: Def) -> u16 {
        self.indices[&def]
    }

    /// `file:line` of a def, then of each `defm` that made it.
    fn origin(&self, def: Def) -> String {
        let places = def.spans().iter().map(|&span| {
            let place = self.records.sources().locate(span);
            format!("{}:{}", self.file_names[place.path], place.line)
        });
        places.collect::<Vec<_>>().join(" < ")
    }
}

/// A file's name has no more of its folders than tell it from earlier ones, so that the tables are
/// the same wherever they are built. The prelude's files always have theirs.
fn file_names(records: &Records) -> FxHashMap<&Path, &'static str> {
    let (on_disk, mut names) = (records.sources().paths(), FxHashMap::default());
    for (path, _) in records.sources().texts() {
        let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
        let least = if on_disk.contains(&path) { 1 } else { parts.len() };
        let mut endings = (least..=parts.len()).map(|count| parts[parts.len() - count..].join("/"));
        let name = endings.find(|name| names.values().all(|known| known != name));
        names.insert(path, keep_str(&name.unwrap_or_else(|| format!("./{}", parts.join("/")))));
    }
    names
}

fn claimed(kind: Mistake, mistakes: Vec<Diagnostic>) -> Vec<Diagnostic> {
    mistakes.into_iter().map(|mistake| kind.claim(mistake)).collect()
}

fn one<T>(result: Checked<T>) -> Stage<T> {
    result.map_err(|mistake| vec![mistake])
}

fn only<'a>(mut defs: impl Iterator<Item = Def<'a>>, class: &str) -> Stage<Def<'a>> {
    match (defs.next(), defs.next()) {
        (Some(def), None) => Ok(def),
        (_, Some(second)) => Err(vec![second.error(format!("there may be only one `{class}`"))]),
        _ => Err(vec![Diagnostic::new(
            Default::default(),
            format!("the description has no def of `{class}`"),
        )]),
    }
}

fn pointer_type(target: Def, layout: &str) -> Checked<Ty> {
    let spec =
        layout.split('-').find_map(|part| part.strip_prefix("p:").or(part.strip_prefix("p0:")));
    match spec.and_then(|spec| spec.split(':').next()).unwrap_or("64").parse() {
        Ok(bits @ (16 | 32 | 64)) => Ok(Ty::Int(bits)),
        _ => Err(target.error(
            "the data layout must give pointers of 16, 32 or 64 bits; a CPU with shorter \
             addresses takes the next size, and its semantics drop the top bits",
        )),
    }
}

fn code_bits(target: Def, unit: u32) -> Checked<usize> {
    match target.get::<u32>("CodeBits")? as usize {
        bits if (1..=8 * unit as usize).contains(&bits) => Ok(bits),
        _ => Err(target.error("`CodeBits` must fit in the bytes of `CodeUnit`")),
    }
}

fn data_unit(target: Def, pointer: Ty, frame: &Frame, processors: &[Processor]) -> Checked<u32> {
    let unit = alignment(target, "DataUnit")?;
    if unit > pointer.bytes() {
        return Err(target.error("`DataUnit` must be at most the size of a pointer"));
    } else if frame.alignment < unit || processors.iter().any(|own| own.alignment < unit) {
        let why = "the `Alignment` of the frame and of each processor must be at least `DataUnit`";
        return Err(target.error(why));
    }
    Ok(unit)
}

fn alignment(def: Def, field: &str) -> Checked<u32> {
    let value = def.get(field).ok().filter(|value: &u32| value.is_power_of_two());
    value.ok_or_else(|| def.error(format!("`{field}` must be set to a power of two")))
}

fn value_type(def: Def) -> Checked<Ty> {
    let bits = def.get("Size")?;
    let scalar =
        |bits| Checked::Ok(if def.get("IsFloat")? { Ty::Float(bits) } else { Ty::Int(bits) });
    let ty = match def.is_a("VectorType") {
        true => Ty::vector(scalar(def.get("LaneSize")?)?, def.get("Lanes")?),
        false => scalar(bits)?,
    };
    if TypeSet::NAMED.contains(&ty) {
        Ok(ty)
    } else {
        Err(def.error("only the prelude's types are supported"))
    }
}

fn type_set(def: Def, field: &str) -> Checked<TypeSet> {
    def.get::<Vec<Def>>(field)?.into_iter().map(value_type).collect()
}

fn operation(def: Def) -> Checked<Op> {
    let name = def.get("Operation")?;
    let op = Op::parse(name).filter(|op| !matches!(op.shape(), Shape::Internal | Shape::Opaque));
    op.ok_or_else(|| def.error(format!("there is no operation `{name}`")))
}

fn strings(def: Def, field: &str) -> Checked<&'static [&'static str]> {
    Ok(keep(def.get::<Vec<&str>>(field)?.into_iter().map(keep_str).collect()))
}

/// Maps each element of a list field.
fn list<'a, T>(
    def: Def<'a>,
    field: &str,
    read: impl FnMut(Def<'a>) -> Checked<T>,
) -> Checked<&'static [T]> {
    def.get::<Vec<Def>>(field)?.into_iter().map(read).collect::<Checked<_>>().map(keep)
}

pub(crate) fn keep<T>(items: Vec<T>) -> &'static [T] {
    items.leak()
}

pub(crate) fn keep_one<T>(item: T) -> &'static T {
    Box::leak(Box::new(item))
}

fn keep_str(text: &str) -> &'static str {
    text.to_owned().leak()
}
