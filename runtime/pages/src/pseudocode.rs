//! Semantics as the pseudo-code of a manual. `templates/overview.html` explains the notation.

use rustc_hash::FxHashMap;
use tdc_tables::*;

/// How tightly some text binds, where a name or a call binds most.
type Strength = u8;
const CHOICE: Strength = 1;
const UNARY: Strength = 8;
const ATOM: Strength = 9;

/// A value that is used twice and is longer than this gets a name.
const LONG: usize = 28;

struct Printer<'a> {
    tables: &'a Tables,
    form: &'a Form,
    lines: Vec<String>,
    depth: usize,
    /// How many parts of the whole use each one.
    uses: FxHashMap<MeaningId, u32>,
    /// The values that have names in the blocks that are open.
    names: Vec<(MeaningId, String)>,
    temporaries: usize,
    /// The place that is being assigned.
    target: String,
}

/// The statements of a form, and then the value that it stands for.
pub(crate) fn pseudocode(tables: &Tables, form: &Form, value: Option<MeaningId>) -> String {
    let mut printer = Printer {
        tables,
        form,
        lines: Vec::new(),
        depth: 0,
        uses: FxHashMap::default(),
        names: Vec::new(),
        temporaries: 0,
        target: String::new(),
    };
    form.semantics.into_iter().chain(value).for_each(|id| printer.count_uses(id));
    if let Some(id) = form.semantics {
        printer.statement(id);
    }
    if let Some(id) = value {
        let text = printer.value(id, 0);
        printer.line(format!("stands for {text}"));
    }
    printer.lines.join("\n")
}

/// Arithmetic on `slots`.
pub(crate) fn arithmetic(expr: &Expr, slots: &[&str]) -> String {
    fn text(expr: &Expr, slots: &[&str], least: Strength) -> String {
        match *expr {
            Expr::Constant(number) => literal(number),
            Expr::Slot(index) => slots.get(usize::from(index)).unwrap_or(&"?").to_string(),
            Expr::Width => "width".to_owned(),
            Expr::Typed(TypeRef::Fixed(ty), inner) => format!("{ty}({})", text(inner, slots, 0)),
            Expr::Typed(_, inner) => text(inner, slots, least),
            Expr::Apply(op, operands) => {
                let mut operand = |index: usize, least| text(&operands[index], slots, least);
                bracketed(operation(op, operands.len(), &mut operand), least)
            }
        }
    }
    text(expr, slots, 0)
}

fn literal(number: i64) -> String {
    match number {
        -255..=99 => number.to_string(),
        ..-255 => format!("-{:#x}", number.unsigned_abs()),
        _ => format!("{number:#x}"),
    }
}

fn bracketed((text, strength): (String, Strength), least: Strength) -> String {
    if strength < least { format!("({text})") } else { text }
}

/// The sign of an operation, how tightly it binds, and how tightly its operands must.
fn infix(op: Op) -> Option<(&'static str, Strength, [Strength; 2])> {
    use Op::*;
    let (comparison, sum, product) = ((2, [6, 6]), (6, [6, 7]), (7, [7, UNARY]));
    // Few readers know how these rank among the others, so they always get brackets.
    let logic = (3, [UNARY, UNARY]);
    let (sign, (strength, operands)) = match op {
        Add => ("+", sum),
        Sub => ("-", sum),
        Mul => ("*", product),
        SDiv => ("/s", product),
        UDiv => ("/u", product),
        SRem => ("%s", product),
        URem => ("%u", product),
        FAdd => ("+f", sum),
        FSub => ("-f", sum),
        FMul => ("*f", product),
        FDiv => ("/f", product),
        And => ("&", logic),
        Or => ("|", logic),
        Xor => ("^", logic),
        Shl => ("<<", logic),
        Srl => (">>u", logic),
        Sra => (">>s", logic),
        Eq => ("==", comparison),
        Ne => ("!=", comparison),
        Lt => ("<s", comparison),
        Le => ("<=s", comparison),
        Gt => (">s", comparison),
        Ge => (">=s", comparison),
        Ult => ("<u", comparison),
        Ule => ("<=u", comparison),
        Ugt => (">u", comparison),
        Uge => (">=u", comparison),
        FOeq => ("==f", comparison),
        FUne => ("!=f", comparison),
        FOlt => ("<f", comparison),
        FOle => ("<=f", comparison),
        FOgt => (">f", comparison),
        FOge => (">=f", comparison),
        _ => return None,
    };
    Some((sign, strength, operands))
}

fn operation(
    op: Op,
    count: usize,
    operand: &mut dyn FnMut(usize, Strength) -> String,
) -> (String, Strength) {
    if let (Some((sign, strength, least)), 2) = (infix(op), count) {
        return (format!("{} {sign} {}", operand(0, least[0]), operand(1, least[1])), strength);
    } else if (op, count) == (Op::Select, 3) {
        let [test, yes, no] = [0, 1, 2].map(|at| operand(at, CHOICE + u8::from(at < 2)));
        return (format!("if {test} then {yes} else {no}"), CHOICE);
    }
    let name = match op {
        Op::ZExt => "zero_extend",
        Op::SExt => "sign_extend",
        Op::Trunc => "low_bits",
        Op::Ctlz => "leading_zeros",
        Op::Cttz => "trailing_zeros",
        Op::Ctpop => "count_ones",
        Op::Bswap => "reverse_bytes",
        Op::Rotl => "rotate_left",
        Op::Rotr => "rotate_right",
        Op::MulHs => "signed_high_product",
        Op::MulHu => "unsigned_high_product",
        Op::UAddO => "add_carries",
        Op::USubO => "subtract_borrows",
        Op::SAddO => "add_overflows",
        Op::SSubO => "subtract_overflows",
        Op::FUno => "unordered",
        Op::FOrd => "ordered",
        _ => op.name(),
    };
    let operands = Vec::from_iter((0..count).map(|index| operand(index, 0)));
    (format!("{name}({})", operands.join(", ")), ATOM)
}

fn counter(index: u8) -> String {
    ["i", "j", "k"].get(usize::from(index)).map_or(format!("i{index}"), |&name| name.to_owned())
}

impl Printer<'_> {
    fn count_uses(&mut self, id: MeaningId) {
        let count = self.uses.entry(id).or_default();
        *count += 1;
        if *count == 1 {
            self.tables[id].parts().for_each(|part| self.count_uses(part));
        }
    }

    fn line(&mut self, text: String) {
        self.lines.push("    ".repeat(self.depth) + &text);
    }

    fn block(&mut self, head: String, body: MeaningId) {
        self.line(head);
        let outer = self.names.len();
        self.depth += 1;
        self.statement(body);
        self.depth -= 1;
        self.names.truncate(outer);
    }

    fn statement(&mut self, id: MeaningId) {
        let text = match self.tables[id] {
            Meaning::Both(first, second) => {
                self.statement(first);
                return self.statement(second);
            }
            Meaning::Named(..) => return drop(self.value(id, 0)),
            Meaning::Nothing => return,
            Meaning::Set { place, value } => {
                self.target = self.value(place, 0);
                let is_test =
                    matches!(self.tables[value], Meaning::Apply(op, _) if op.is_compare());
                let text = self.value(value, if is_test { ATOM } else { 0 });
                format!("{} ← {text}", self.target)
            }
            Meaning::When { condition, body } => {
                let head = format!("if {}:", self.value(condition, 0));
                return self.block(head, body);
            }
            Meaning::Repeat { count, counter: own, body } => {
                let head = format!("for {} below {}:", counter(own), self.value(count, 0));
                return self.block(head, body);
            }
            Meaning::Each { list, register, body } => {
                let (member, place) = (counter(register), counter(register + 1));
                let head =
                    format!("for register {member}, number {place}, of {}:", self.operand(list));
                return self.block(head, body);
            }
            Meaning::Trap => "trap".to_owned(),
            Meaning::Opaque => "(not described)".to_owned(),
            Meaning::CallHost => "call the system".to_owned(),
            Meaning::PutByte(value) => format!("write {} to the console", self.value(value, 0)),
            Meaning::Halt(value) => format!("halt with {}", self.value(value, 0)),
            _ => self.value(id, 0),
        };
        self.line(text);
    }

    fn operand(&self, index: u8) -> &str {
        self.form.operands.get(usize::from(index)).map_or("?", |own| own.name)
    }

    /// Whether it means the same wherever it stands, so that it can be named on an earlier line.
    fn is_closed(&self, id: MeaningId) -> bool {
        self.names.iter().any(|own| own.0 == id)
            || !matches!(self.tables[id], Meaning::Variable(_) | Meaning::Unchanged)
                && self.tables[id].parts().all(|part| self.is_closed(part))
    }

    fn value(&mut self, id: MeaningId, least: Strength) -> String {
        if let Some((_, name)) = self.names.iter().find(|own| own.0 == id) {
            return name.clone();
        }
        let (text, strength) = self.spelt_out(id);
        let name = match self.tables[id] {
            // A name for a name would only be in the way.
            Meaning::Named(..) if !text.contains([' ', '(', '[']) => return text,
            Meaning::Named(name, _) => self.tables.semantics.names[usize::from(name)].to_owned(),
            _ if self.uses[&id] > 1 && text.len() > LONG && self.is_closed(id) => {
                self.temporaries += 1;
                format!("t{}", self.temporaries)
            }
            _ => return bracketed((text, strength), least),
        };
        self.line(format!("let {name} = {text}"));
        self.names.push((id, name.clone()));
        name
    }

    fn constant(&self, id: MeaningId) -> Option<i64> {
        if let Meaning::Number(number) = self.tables[id] { Some(number) } else { None }
    }

    fn spelt_out(&mut self, id: MeaningId) -> (String, Strength) {
        let tables = self.tables;
        let text = match tables[id] {
            Meaning::Named(_, inner) => return self.spelt_out(inner),
            Meaning::Apply(Op::Xor, [value, all, _]) if self.constant(all) == Some(-1) => {
                return (format!("~{}", self.value(value, UNARY)), UNARY);
            }
            Meaning::Apply(Op::Sub, [zero, value, _]) if self.constant(zero) == Some(0) => {
                return (format!("-{}", self.value(value, ATOM)), UNARY);
            }
            Meaning::Apply(op, operands) => {
                let mut operand = |index: usize, least| self.value(operands[index], least);
                return operation(op, op.shape().arity(), &mut operand);
            }
            Meaning::Number(number) => literal(number),
            Meaning::Operand(index) => self.operand(index).to_owned(),
            Meaning::Variable(index) => counter(index),
            Meaning::Of(index, name) => {
                format!("{}.{}", self.operand(index), tables.semantics.names[usize::from(name)])
            }
            Meaning::Register(reg) => tables[reg].name.to_uppercase(),
            Meaning::Flag(flag) => tables[flag].name.to_owned(),
            Meaning::Feature(bit) => format!("has({})", tables.features[usize::from(bit)].name),
            Meaning::Member(class, number) => {
                format!("{}[{}]", tables[class].name, self.value(number, 0))
            }
            Meaning::Part(whole, index) => format!("{}.part{index}", self.value(whole, ATOM)),
            Meaning::EncodingOf(register) => format!("number_of({})", self.value(register, 0)),
            Meaning::Pc => "pc".to_owned(),
            Meaning::PcAndMode => "pc_and_mode".to_owned(),
            Meaning::NextPc => "next_pc".to_owned(),
            Meaning::Here => "here".to_owned(),
            Meaning::AccessSize => "access_size".to_owned(),
            Meaning::Undefined => "undefined".to_owned(),
            Meaning::Unchanged if self.target.is_empty() => "unchanged".to_owned(),
            Meaning::Unchanged => self.target.clone(),
            Meaning::GetByte => "read_console()".to_owned(),
            Meaning::WithSize { bytes, value } => {
                format!("for_bytes({}, {})", self.value(bytes, 0), self.value(value, 0))
            }
            Meaning::Sized { bits, value } => match (self.constant(bits), tables[value]) {
                (Some(bits), Meaning::Load(address)) => {
                    format!("memory{bits}[{}]", self.value(address, 0))
                }
                (Some(bits), _) => format!("i{bits}({})", self.value(value, 0)),
                _ => format!("sized({}, {})", self.value(bits, 0), self.value(value, 0)),
            },
            Meaning::Load(address) => format!("memory[{}]", self.value(address, 0)),
            Meaning::Slice { value, lowest, bits } => {
                let whole = self.value(value, ATOM);
                match (self.constant(lowest), self.constant(bits)) {
                    (_, Some(1)) => format!("{whole}[{}]", self.value(lowest, 0)),
                    (Some(low), Some(bits)) => format!("{whole}[{}:{low}]", low + bits - 1),
                    _ => format!("{whole}[{} +: {}]", self.value(lowest, 0), self.value(bits, 0)),
                }
            }
            Meaning::Concat { high, mut low } => {
                let mut parts = vec![self.value(high, 0)];
                while let Meaning::Concat { high, low: rest } = tables[low] {
                    parts.push(self.value(high, 0));
                    low = rest;
                }
                format!("{{{}, {}}}", parts.join(", "), self.value(low, 0))
            }
            Meaning::Lanes { count, bits, counter: own, lane } => {
                let [count, bits, lane] = [count, bits, lane].map(|part| self.value(part, 0));
                format!("{{for {} below {count}, {bits} bits each: {lane}}}", counter(own))
            }
            _ => "nothing".to_owned(),
        };
        (text, ATOM)
    }
}
