//! Says in words what an operand may be.

use tdc_tables::{ClassId, Immediate, OperandId, OperandKind, Tables};

/// The most values of a table that are listed.
const LISTED: usize = 8;

pub fn describe(tables: &Tables, id: OperandId) -> String {
    match (tables[id].kind, tables[id].distance) {
        (OperandKind::Register(class), _) if tables[class].members.len() == 1 => {
            format!("`{}`", registers(tables, class))
        }
        (OperandKind::Register(class), _) => format!("a register ({})", registers(tables, class)),
        (OperandKind::RegisterList(list), _) => {
            let gaps = if list.is_range { " without gaps" } else { "" };
            format!(
                "a list{gaps} of at least {} of {}",
                list.minimum,
                registers(tables, list.class)
            )
        }
        (OperandKind::Immediate(range), _) => numbers(range, tables[id].name),
        (_, Some(distance)) => format!("a label whose distance is {}", numbers(distance.range, "")),
        (OperandKind::Symbol { .. }, _) => "a symbol".to_owned(),
        _ => format!("an operand of the kind `{}`", tables[id].name),
    }
}

fn numbers(range: Immediate, name: &str) -> String {
    let (least, greatest) = range.bounds();
    match range {
        Immediate::Linear { shift, may_be_zero, bias, .. } => {
            let kind = if shift == 0 {
                "a number".to_owned()
            } else {
                format!("a multiple of {}", 1u64 << shift)
            };
            let hole = if !may_be_zero && least < bias {
                format!(" other than {bias}")
            } else {
                String::new()
            };
            format!("{kind} from {least} to {greatest}{hole}")
        }
        Immediate::Table { float_bits: 1.., .. } => format!("a float that `{name}` can encode"),
        Immediate::Table { entries, .. }
            if greatest.abs_diff(least) == entries.len() as u64 - 1 =>
        {
            format!("a number from {least} to {greatest}")
        }
        Immediate::Table { entries, .. } if entries.len() <= LISTED => {
            let values: Vec<_> = entries.iter().map(|entry| entry.0.to_string()).collect();
            format!("one of {}", values.join(", "))
        }
        Immediate::Table { .. } => format!("a number that `{name}` can encode"),
    }
}

/// The names, with runs such as `r0 to r7` joined.
fn registers(tables: &Tables, class: ClassId) -> String {
    let mut members: Vec<_> = tables[class].members.iter().map(|&reg| &tables[reg]).collect();
    members.sort_by_key(|register| register.encoding);
    let stem = |name: &'static str| name.find(|c: char| c.is_ascii_digit()).map(|at| &name[..at]);
    let step = members.windows(2).map(|pair| pair[1].encoding - pair[0].encoding).min();
    let runs = members.chunk_by(|a, b| {
        stem(a.name).is_some()
            && stem(a.name) == stem(b.name)
            && Some(b.encoding - a.encoding) == step
    });
    let texts = runs.map(|run| match run {
        [first, .., last] => format!("{} to {}", first.name, last.name),
        _ => run[0].name.to_owned(),
    });
    texts.collect::<Vec<_>>().join(", ")
}
