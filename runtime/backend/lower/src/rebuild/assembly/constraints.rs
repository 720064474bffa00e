//! Reads the constraints of inline assembly, and chooses how each operand is given.

use tdc_ir::{Dag, Data, NodeId, Symbol};
use tdc_tables::{ClassId, Op, Reg, Tables, Ty, Wanted, is_among};

use tdc_cpu::Cpu;
use tdc_cpu::objects::Holder;

/// What front ends put in clobber lists that is no register. All assembly is taken to overwrite
/// the flags and to access memory.
const STATES: [&str; 6] = ["memory", "cc", "ccr", "flags", "fpsr", "dirflag"];

/// One that the template can name by its number.
pub(super) struct Operand<'a> {
    /// As it is written, with all its alternatives.
    pub(super) text: &'a str,
    pub(super) is_output: bool,
    /// It is in memory, and `value` is its address.
    pub(super) is_indirect: bool,
    pub(super) value: Option<NodeId>,
    /// `None` for a label, and for memory that no scalar can hold.
    pub(super) ty: Option<Ty>,
}

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Registers(Registers),
    /// A condition, which `text` puts in the register.
    Flag(Registers, &'static str),
    Memory(Memory),
    Number(i64),
    Symbol(Symbol, i32),
    /// An input that is where this output is.
    Tied(usize),
    Label,
}

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) holder: Holder,
    pub(super) class: ClassId,
    /// The class whose names the template uses, and the type that each register holds.
    pub(super) shown: ClassId,
    pub(super) held: Ty,
    pub(super) is_pair: bool,
}

/// An address in a register, and the text before and after that.
#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub(super) base: ClassId,
    pub(super) around: [&'static str; 2],
}

pub(crate) fn named_register(tables: &Tables, name: &str) -> Result<Reg, String> {
    named_registers(tables, name).map(|all| all[0])
}

/// There is at least one. A pair may have the name of its first half.
fn named_registers(tables: &Tables, name: &str) -> Result<Vec<Reg>, String> {
    let is_named = |own: &&str| {
        own.trim_start_matches(['%', '$']).eq_ignore_ascii_case(name.trim_start_matches(['%', '$']))
    };
    let all = tables.registers.registers.iter().zip((0..).map(Reg));
    let named = all.filter(|(own, _)| is_named(&own.name) || own.other_names.iter().any(is_named));
    Some(Vec::from_iter(named.map(|(_, reg)| reg)))
        .filter(|all| !all.is_empty())
        .ok_or_else(|| format!("the target has no register `{name}`"))
}

/// The register that `~{name}` takes from the compiler, if it is one that the compiler could use.
pub(super) fn clobber(tables: &Tables, text: &str) -> Result<Option<Reg>, String> {
    let name = text.trim_matches(['~', '{', '}']);
    match named_register(tables, name).map(|reg| tables[reg].storage) {
        _ if STATES.contains(&name) => Ok(None),
        Ok(reg) => Ok((reg != tables.frame.stack_pointer).then_some(reg)),
        Err(_) if is_among(&name.to_ascii_lowercase(), tables.accepted.clobbers) => Ok(None),
        Err(why) => Err(why),
    }
}

/// The choices of the first alternative that every operand can meet.
pub(super) fn choose(cpu: &Cpu, dag: &Dag, operands: &[Operand]) -> Result<Vec<Choice>, String> {
    let count = operands.iter().map(|operand| operand.text.split('|').count()).max().unwrap_or(1);
    let attempt = |alternative| {
        operands.iter().map(|operand| operand.choose(cpu, dag, alternative)).collect()
    };
    let first: Result<Vec<Choice>, String> = attempt(0);
    first.or_else(|why| (1..count).find_map(|other| attempt(other).ok()).ok_or(why))
}

/// How an address in a register is written, for the modifier `a`.
pub(super) fn plain_memory(cpu: &Cpu) -> Option<Memory> {
    meanings(cpu, &["m"]).into_iter().find_map(as_memory)
}

fn as_memory(wanted: Wanted) -> Option<Memory> {
    let Wanted::Memory { base, before, after } = wanted else { return None };
    Some(Memory { base, around: [before, after] })
}

/// The letters of one alternative. `^` comes before a name of two, and `@3` before one of three.
fn letters(mut code: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while let Some(first) = code.chars().next() {
        let (skipped, length) = match first {
            '^' => (1, 2),
            '@' if code.starts_with("@3") => (2, 3),
            '{' => (0, code.find('}').map_or(code.len(), |end| end + 1)),
            '0'..='9' => (0, code.bytes().take_while(u8::is_ascii_digit).count()),
            _ => (0, 1),
        };
        let (letter, rest) = code.split_at(code.ceil_char_boundary(skipped + length));
        all.push(&letter[skipped..]);
        code = rest;
    }
    all
}

/// What the description says of them.
fn meanings(cpu: &Cpu, letters: &[&str]) -> Vec<Wanted> {
    let mut all = Vec::new();
    for letter in letters.iter().map(|letter| {
        letter.strip_prefix("{@").map_or(*letter, |_| letter.trim_matches(['{', '}']))
    }) {
        for own in cpu.tables.assembly.constraints.iter().filter(|own| cpu.has(own.requires)) {
            if own.letter == letter
                || matches!((letter, own.letter), ("g" | "X", "r" | "m") | ("p", "r"))
            {
                all.push(own.wants);
            }
        }
    }
    all
}

impl Operand<'_> {
    pub(super) fn is_early(&self) -> bool {
        self.text.contains('&')
    }

    /// A constant is best, and then a register. Memory is, for an input that is there already.
    fn choose(&self, cpu: &Cpu, dag: &Dag, alternative: usize) -> Result<Choice, String> {
        if self.text.starts_with('!') {
            return Ok(Choice::Label);
        }
        let code = self.text.split('|').take(alternative + 1).last().unwrap_or_default();
        let letters = letters(code);
        let meanings = meanings(cpu, &letters);
        let is_direct_input = !self.is_output && !self.is_indirect;
        if let Some(value) = self.value.filter(|_| is_direct_input)
            && let Some(constant) = constant(cpu, dag, value, &letters, &meanings)
        {
            return Ok(constant);
        }
        if let Some(output) =
            letters.iter().find_map(|letter| letter.parse().ok()).filter(|_| !self.is_output)
        {
            return Ok(Choice::Tied(output));
        }
        let memory = meanings.iter().copied().find_map(as_memory).filter(|_| self.value.is_some());
        if let Some(memory) = memory.filter(|_| self.is_indirect && !self.is_output) {
            return Ok(Choice::Memory(memory));
        }
        let registers =
            self.ty.map(|ty| registers(cpu, &letters, &meanings, ty)).transpose()?.flatten();
        let flag = meanings.iter().find_map(|wanted| match *wanted {
            Wanted::Flag { class, text } if self.is_output => Some((class, text)),
            _ => None,
        });
        match (flag, registers, memory) {
            (Some((class, text)), ..)
                if let Some(own) =
                    fitting(cpu, &[(Holder::Class(class), class, class)], Ty::BOOL) =>
            {
                Ok(Choice::Flag(own, text))
            }
            (_, Some(own), None) => Ok(Choice::Registers(own)),
            (_, Some(own), _) if !own.is_pair => Ok(Choice::Registers(own)),
            (.., Some(memory)) => Ok(Choice::Memory(memory)),
            _ => Err(format!("the target has no constraint `{}` for this operand", self.text)),
        }
    }
}

fn constant(
    cpu: &Cpu,
    dag: &Dag,
    value: NodeId,
    letters: &[&str],
    meanings: &[Wanted],
) -> Option<Choice> {
    let has = |known: &[&str]| letters.iter().any(|letter| known.contains(letter));
    if let Some(number) = dag.constant(value) {
        let fits = |wanted: &Wanted| matches!(*wanted, Wanted::Immediate(id) if cpu.tables[id].fit(number).is_some());
        let is_allowed = has(&["i", "n", "g", "X"])
            || meanings.iter().any(fits)
            || number == 0 && has(&["z", "Z", "J"]);
        return is_allowed.then_some(Choice::Number(if dag.ty(value) == Ty::BOOL {
            number & 1
        } else {
            number
        }));
    }
    let (base, more) = dag.with_constant(value, Op::Add).unwrap_or((value, 0));
    match dag[base].data {
        Data::Symbol { symbol, offset, .. } if has(&["i", "s", "S", "X"]) => {
            Some(Choice::Symbol(symbol, offset.checked_add(more.try_into().ok()?)?))
        }
        _ => None,
    }
}

fn registers(
    cpu: &Cpu,
    letters: &[&str],
    meanings: &[Wanted],
    ty: Ty,
) -> Result<Option<Registers>, String> {
    let tables = cpu.tables;
    let classes = (0..tables.registers.classes.len() as u16).map(ClassId);
    let mut candidates = Vec::new();
    for name in letters
        .iter()
        .filter_map(|letter| letter.strip_prefix('{'))
        .filter(|name| !name.starts_with('@'))
    {
        for reg in named_registers(tables, name.trim_end_matches('}'))? {
            let storage = tables[reg].storage;
            let Some(shown) = classes.clone().find(|&class| tables[class].members.contains(&reg))
            else {
                continue;
            };
            let before = candidates.len();
            for wanted in self::meanings(cpu, &["r"]) {
                if let Wanted::Register { class, shown } = wanted
                    && cpu.view(class, storage).is_some()
                {
                    candidates.push((Holder::Fixed(storage), class, shown));
                }
            }
            let is_general = candidates.len() > before;
            for class in
                classes.clone().filter(|&class| !is_general && cpu.view(class, storage).is_some())
            {
                candidates.push((Holder::Fixed(storage), class, shown));
            }
        }
    }
    for wanted in meanings {
        if let Wanted::Register { class, shown } = *wanted {
            let holder = match tables[class].members {
                &[only] => Holder::Fixed(tables[only].storage),
                _ => Holder::Class(class),
            };
            candidates.push((holder, class, shown));
        }
    }
    if candidates.is_empty()
        && letters.iter().any(|letter| matches!(*letter, "r" | "g" | "p" | "X"))
    {
        let home =
            classes.clone().find(|&class| tables[class].types.contains(cpu.parts(ty.to_int()).0));
        candidates.extend(home.map(|class| (Holder::Class(class), class, class)));
    }
    Ok(fitting(cpu, &candidates, ty))
}

/// A class of the value's own type is best, then the narrowest that has room, and then a pair.
fn fitting(cpu: &Cpu, candidates: &[(Holder, ClassId, ClassId)], ty: Ty) -> Option<Registers> {
    let mut all = Vec::new();
    for &(holder, class, shown) in candidates {
        for held in cpu.tables[class].types.iter().filter(|&held| cpu.holds(held)) {
            if (held.is_vector() || ty.is_vector()) && held != ty {
                continue;
            }
            let is_pair = held.bits() < ty.bits();
            if !is_pair || held == cpu.word && 2 * held.bits() >= ty.bits() {
                all.push(Registers { holder, class, shown, held, is_pair });
            }
        }
    }
    all.into_iter().min_by_key(|own| {
        let shown = u32::from(cpu.tables[own.shown].bits);
        (own.is_pair, own.held != ty, own.held.bits(), shown < ty.bits(), shown.abs_diff(ty.bits()))
    })
}
