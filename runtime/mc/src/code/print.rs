//! Instructions as text, from the syntax in their records.

use tdc_tables::{Form, Immediate, InstructionId, OperandKind, Piece, Tables};

use super::{Arg, Code};
use crate::put;

/// Writes a form. `place` writes the values and distances, whose names only the caller knows.
pub fn print(
    out: &mut String,
    tables: &Tables,
    form: &Form,
    args: &[Arg],
    place: &impl Fn(&mut String, &Arg),
) {
    for piece in form.syntax {
        let (ty, arg) = match *piece {
            Piece::Text(text) | Piece::Optional(text) => {
                out.push_str(text);
                continue;
            }
            Piece::Part(index, part) => {
                if let Arg::Register(whole) = args[usize::from(index)] {
                    out.push_str(tables[tables[whole].parts[usize::from(part)]].name);
                }
                continue;
            }
            Piece::UnlessZero(index) if args[usize::from(index)] == Arg::Number(0) => continue,
            Piece::Operand(index) | Piece::UnlessZero(index) => {
                (&tables[form.operands[usize::from(index)].ty], &args[usize::from(index)])
            }
        };
        match (ty.kind, arg) {
            (_, Arg::Register(reg)) => out.push_str(tables[*reg].name),
            (_, Arg::Alternative(id, args)) => print(out, tables, &tables[*id].form, args, place),
            (OperandKind::RegisterList(list), Arg::Registers(set)) => {
                for (index, reg) in list.members(tables, *set).enumerate() {
                    out.extend([if index == 0 { "" } else { list.separator }, tables[reg].name]);
                }
            }
            (
                OperandKind::Immediate(Immediate::Table { float_bits: 32, .. }),
                Arg::Number(bits),
            ) => {
                put!(out, "{:?}", f64::from(f32::from_bits(*bits as u32)))
            }
            (
                OperandKind::Immediate(Immediate::Table { float_bits: 64, .. }),
                Arg::Number(bits),
            ) => {
                put!(out, "{:?}", f64::from_bits(*bits as u64))
            }
            // A long one is a pattern of bits, which not every assembler takes with a sign.
            (OperandKind::Immediate(Immediate::Table { .. }), Arg::Number(bits))
                if u32::try_from(*bits).is_err() && i32::try_from(*bits).is_err() =>
            {
                put!(out, "{bits:#x}")
            }
            (_, Arg::Number(number)) if ty.distance.is_none() => put!(out, "{number}"),
            _ => place(out, arg),
        }
    }
}

/// Writes a line for each instruction, with the target's brackets around them.
pub fn print_packet(
    out: &mut String,
    tables: &Tables,
    packet: &[Code],
    place: &impl Fn(&mut String, &Arg),
) {
    let suffix = packet.last().map(|code| code.id).filter(|&id| tables.suffix(id).is_some());
    let packet = &packet[..packet.len() - usize::from(suffix.is_some())];
    for (index, code) in packet.iter().enumerate() {
        out.push('\t');
        if let Some(brackets) = tables.packets {
            put!(out, "{:1$} ", if index == 0 { brackets.open } else { "" }, brackets.open.len());
        }
        print(out, tables, &tables[code.id].form, &code.args, place);
        if index + 1 == packet.len() {
            print_close(out, tables, suffix);
        }
        out.push('\n');
    }
}

/// Writes what ends a packet, if the target has them.
pub fn print_close(out: &mut String, tables: &Tables, suffix: Option<InstructionId>) {
    if let Some(brackets) = tables.packets {
        let spelled = suffix.and_then(|id| tables.suffix(id)).map_or("", |own| own.spellings[0]);
        put!(out, " {}{spelled}", brackets.close);
    }
}

/// Writes the place that is so many bytes from the start of the instruction.
pub fn print_distance(out: &mut String, tables: &Tables, distance: i64) {
    put!(out, ".{:+}", distance - tables.assembly.dot_offset);
}
