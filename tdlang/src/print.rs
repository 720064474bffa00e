//! The text of records, byte for byte as `llvm-tblgen --print-records` writes it.

use std::fmt::{self, Display, Formatter};

use crate::Records;
use crate::bang::Bang;
use crate::record::{Field, Record};
use crate::types::Type;
use crate::value::{Expr, ExprKind, Labelled, Value};

/// Something that needs the store to be printed.
pub(crate) struct Shown<'a, T>(&'a Records, &'a T);

impl Records {
    pub(crate) fn show<'a, T>(&'a self, item: &'a T) -> Shown<'a, T> {
        Shown(self, item)
    }
}

/// Every class and then every def, each sorted by name.
impl Display for Records {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (title, keyword, map) in
            [("Classes", "class", &self.classes), ("Defs", "def", &self.defs)]
        {
            writeln!(f, "------------- {title} -----------------")?;
            for id in Records::sorted(map) {
                write!(f, "{keyword} {}", self.show(&self[id]))?;
            }
        }
        Ok(())
    }
}

fn commas<T: Display>(f: &mut Formatter, items: impl IntoIterator<Item = T>) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index == 0 { "" } else { ", " })?;
        item.fmt(f)
    })
}

impl Display for Shown<'_, Record> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(records, record) = *self;
        f.write_str(record.name.as_str().unwrap_or_default())?;
        if !record.parameters().is_empty() {
            f.write_str("<")?;
            commas(f, record.parameters().iter().map(|field| records.show(field)))?;
            f.write_str(">")?;
        }
        f.write_str(if record.ancestors.is_empty() { " {" } else { " {\t//" })?;
        for &class in record.ancestors.iter() {
            write!(f, " {}", records.name(class))?;
        }
        f.write_str("\n")?;
        for marked in [true, false] {
            for field in record.fields.iter().filter(|field| field.marked == marked) {
                writeln!(f, "  {};", records.show(field))?;
            }
        }
        f.write_str("}\n")
    }
}

impl Display for Shown<'_, Field> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(records, field) = *self;
        f.write_str(if field.marked { "field " } else { "" })?;
        match field.value {
            Value::Code(_) => f.write_str("code")?,
            _ => records.show(&field.ty).fmt(f)?,
        }
        write!(f, " {} = {}", records.spelling(field.name), records.show(&field.value))
    }
}

impl Display for Shown<'_, Type> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(records, ty) = *self;
        match ty {
            Type::Bit => f.write_str("bit"),
            Type::Bits(width) => write!(f, "bits<{width}>"),
            Type::Int => f.write_str("int"),
            Type::String => f.write_str("string"),
            Type::Dag => f.write_str("dag"),
            Type::List(element) => write!(f, "list<{}>", records.show(&**element)),
            Type::Record(classes) if classes.len() == 1 => f.write_str(records.name(classes[0])),
            Type::Record(classes) => {
                let mut names: Vec<_> = classes.iter().map(|&class| records.name(class)).collect();
                names.sort_unstable();
                write!(f, "{{{}}}", names.join(", "))
            }
        }
    }
}

impl Display for Shown<'_, Value> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(records, value) = *self;
        match value {
            Value::Unset => f.write_str("?"),
            Value::Bit(bit) => f.write_str(if *bit { "1" } else { "0" }),
            Value::Int(number) => number.fmt(f),
            Value::String(text) => write!(f, "\"{text}\""),
            Value::Code(text) => write!(f, "[{{{text}}}]"),
            Value::Bits(bits) => {
                f.write_str("{ ")?;
                commas(f, bits.iter().rev().map(|bit| records.show(bit)))?;
                f.write_str(" }")
            }
            Value::List(list) => {
                f.write_str("[")?;
                commas(f, list.items.iter().map(|item| records.show(item)))?;
                f.write_str("]")
            }
            Value::Dag(dag) => {
                write!(f, "({}", records.show(&dag.operator))?;
                f.write_str(if dag.arguments.is_empty() { "" } else { " " })?;
                commas(f, dag.arguments.iter().map(|argument| records.show(argument)))?;
                f.write_str(")")
            }
            Value::Def(id) => f.write_str(records.name(*id)),
            Value::Expr(expr) => records.show(&**expr).fmt(f),
        }
    }
}

impl Display for Shown<'_, Labelled> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.show(&self.1.value).fmt(f)?;
        self.1.label.iter().try_for_each(|label| write!(f, ":${label}"))
    }
}

impl Display for Shown<'_, Expr> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Shown(records, expr) = *self;
        match &expr.kind {
            ExprKind::Variable(name) => f.write_str(records.spelling(*name)),
            ExprKind::BitOf(whole, index) => write!(f, "{}{{{index}}}", records.show(whole)),
            ExprKind::Member(record, name) => {
                write!(f, "{}.{}", records.show(record), records.spelling(*name))
            }
            ExprKind::Instance(class, arguments, _) => {
                write!(f, "{}<", records.name(*class))?;
                commas(
                    f,
                    arguments.iter().map(|argument| {
                        let name =
                            records.spelling(records[*class].parameters()[argument.position].name);
                        let value = records.show(&argument.value);
                        match argument.named {
                            true => format!("\"{name}\": {value}"),
                            false => format!("{}: {value}", argument.position),
                        }
                    }),
                )?;
                f.write_str(">")
            }
            ExprKind::Bang(Bang::Element | Bang::Slice, _, operands) => {
                write!(f, "{}[{}]", records.show(&operands[0]), records.show(&operands[1]))
            }
            ExprKind::Bang(bang, given, operands) => {
                write!(f, "!{}", bang.name())?;
                if let Some(ty) = given.as_ref().filter(|_| *bang != Bang::GetDagOp) {
                    write!(f, "<{}>", records.show(ty))?;
                }
                f.write_str("(")?;
                if *bang == Bang::Cond {
                    let arm =
                        |p: &[Value]| format!("{}: {}", records.show(&p[0]), records.show(&p[1]));
                    commas(f, operands.chunks(2).map(arm))?;
                } else {
                    commas(f, operands.iter().map(|operand| records.show(operand)))?;
                }
                f.write_str(")")
            }
        }
    }
}
