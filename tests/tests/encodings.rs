//! The bits that each instruction's record states are those that GNU as makes of its syntax.
//!
//! Every instruction is tried with each alternative of each operand, and seeded random values.

use std::fs;

use tdc_runtime::tables::*;

use crate::support::*;

/// An operand or instruction: its text, its field, and the bits that follow, highest first.
#[derive(Clone, Default)]
struct Written {
    text: String,
    field: u128,
    tail: Vec<(u128, u8)>,
}

struct Generator {
    tables: &'static Tables,
    state: u64,
    /// Registers that the instruction has already. Some instructions forbid repeating one.
    used: Vec<u16>,
}

impl Generator {
    fn random(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.state >> 32
    }

    /// One sample, or one for each alternative.
    fn operand(&mut self, id: OperandId) -> Vec<Written> {
        let (tables, noise) = (self.tables, self.random());
        let (text, field) = match tables[id].kind {
            OperandKind::Register(class) => {
                let members: Vec<_> = tables[class]
                    .members
                    .iter()
                    .map(|&reg| &tables[reg])
                    .filter(|reg| !reg.reserved)
                    .collect();
                let mut choices =
                    members.iter().cycle().skip(noise as usize % members.len()).take(members.len());
                let register =
                    choices.find(|reg| !self.used.contains(&reg.encoding)).unwrap_or(&members[0]);
                self.used.push(register.encoding);
                (register.name.to_owned(), register.encoding.into())
            }
            OperandKind::RegisterList(RegisterList { class, separator, .. }) => {
                let names = [1, 4, 10].map(|bit| tables[tables[class].members[bit]].name);
                (names.join(separator), 0b100_0001_0010)
            }
            // Neither small nor zero, so that the assembler has no shorter form to prefer.
            OperandKind::Immediate(range @ Immediate::Linear { bits, sign, shift, bias, .. }) => {
                let value = (((noise | 1 << bits >> 2 | 1) & u64::MAX >> (65 - bits.max(2)))
                    << shift) as i64
                    * if sign != Sign::Unsigned { -1 } else { 1 }
                    + bias;
                (value.to_string(), range.encode(value).unwrap())
            }
            OperandKind::Immediate(Immediate::Table { entries, float_bits }) => {
                let (value, field) = entries[noise as usize % entries.len()];
                let text = match float_bits {
                    32 => format!("{:?}", f64::from(f32::from_bits(value as u32))),
                    64 => format!("{:?}", f64::from_bits(value as u64)),
                    _ => value.to_string(),
                };
                (text, field.into())
            }
            OperandKind::Target(range) => (".+40".to_owned(), range.encode(40).unwrap()),
            // Its relocation leaves the field zero.
            OperandKind::Symbol { .. } => ("elsewhere".to_owned(), 0),
            OperandKind::Choice { alternatives, .. } => {
                let used = self.used.clone();
                let each = alternatives.iter().flat_map(|&id| {
                    self.used.clone_from(&used);
                    self.form(&tables[id].form, Some(&tables[id].extension))
                });
                return each.collect();
            }
        };
        vec![Written { text, field: field.into(), tail: Vec::new() }]
    }

    fn form(&mut self, form: &Form, extension: Option<&Encoding>) -> Vec<Written> {
        let mut order: Vec<usize> = (0..form.operands.len()).collect();
        order.sort_by_key(|&index| {
            matches!(self.tables[form.operands[index].ty].kind, OperandKind::Choice { .. })
        });
        let mut samples = vec![Vec::new(); order.len()];
        order.into_iter().for_each(|index| samples[index] = self.operand(form.operands[index].ty));
        let write = |round: usize| {
            let operand =
                |index: u8| &samples[usize::from(index)][round % samples[usize::from(index)].len()];
            let encode = |encoding: &Encoding| {
                let fields = encoding
                    .fields
                    .iter()
                    .map(|f| (operand(f.operand).field >> f.from & ((1 << f.width) - 1)) << f.to);
                fields.fold(encoding.fixed, |bits, field| bits | field)
            };
            let mut written = Written { field: encode(&form.bits), ..Written::default() };
            written.tail.extend(extension.map(|encoding| (encode(encoding), encoding.width)));
            for piece in form.syntax {
                match *piece {
                    Piece::Text(text) => written.text += text,
                    Piece::Operand(index) => {
                        written.text += &operand(index).text;
                        written.tail.extend(&operand(index).tail);
                    }
                }
            }
            written
        };
        (0..samples.iter().map(Vec::len).max().unwrap_or(1)).map(write).collect()
    }
}

/// Returns the lines whose bytes differ, and how many were tried.
fn compare(machine: &Machine, description: &str) -> (Vec<String>, usize) {
    const SPACING: usize = 32;
    let tables = tdc_codegen::Target::new("any", path(description)).tables().unwrap();
    let (mut generator, mut lines) = (Generator { tables, state: 1, used: Vec::new() }, Vec::new());
    for form in tables
        .instructions
        .iter()
        .map(|instruction| &instruction.form)
        .cycle()
        .take(3 * tables.instructions.len())
    {
        generator.used.clear();
        for written in generator.form(form, None) {
            let bytes = [(written.field, form.bits.width)]
                .into_iter()
                .chain(written.tail)
                .flat_map(|(bits, width)| {
                    let size = usize::from(width / 8);
                    if tables.big_endian {
                        bits.to_be_bytes()[16 - size..].to_vec()
                    } else {
                        bits.to_le_bytes()[..size].to_vec()
                    }
                });
            lines.push((written.text, bytes.collect::<Vec<u8>>()));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let assembly: String =
        lines.iter().map(|line| format!("\t{}\n\t.balign {SPACING}, 0xee\n", line.0)).collect();
    let (object, image) = (machine.assemble(&assembly, folder.path()), folder.path().join("image"));
    output(machine.tool("objcopy").args(["-Obinary", "-j.text"]).arg(object).arg(&image));
    let image = fs::read(image).unwrap();
    let differs = |((text, ours), theirs): (&(String, Vec<u8>), &[u8])| {
        let (own, padding) = theirs.split_at(ours.len());
        let is_same_size = padding.iter().all(|&byte| byte == 0xee) && !own.ends_with(&[0xee; 2]);
        let agrees = own == ours || has_a_second_encoding(text);
        (!is_same_size || !agrees).then(|| {
            format!("{text}: {ours:02x?}, but as gives {:02x?}", &theirs[..ours.len() + 2])
        })
    };
    (lines.iter().zip(image.chunks(SPACING)).filter_map(differs).collect(), lines.len())
}

/// GNU as prefers `addi` and its kin for an immediate and a data register, and the target of an
/// absolute jump is a relocation. For these only the size is compared.
fn has_a_second_encoding(text: &str) -> bool {
    let prefers_immediate_form = ["add.l", "sub.l", "and.l", "or.l", "cmp.l"]
        .iter()
        .any(|name| text.starts_with(&format!("{name}\t#")));
    prefers_immediate_form && text.contains(",%d") || text.starts_with("jmp\t.")
}

#[test]
fn aarch64() {
    let (wrong, tried) = compare(&AARCH64, "../targets/aarch64/AArch64.td");
    assert!(wrong.is_empty() && tried > 1000, "of {tried}:\n{}", wrong.join("\n"));
}

#[test]
fn m68k() {
    let (wrong, tried) = compare(&M68040, "../targets/m68k/M68k.td");
    assert!(wrong.is_empty() && tried > 1000, "of {tried}:\n{}", wrong.join("\n"));
}
