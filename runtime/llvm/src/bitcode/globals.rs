//! What a module says about itself, and the line of each global.
//!
//! The globals are written in the order in which LLVM prints them, since that is their order in the
//! object file too.

use rustc_hash::FxHashMap;

use super::attributes::{OF_FUNCTION, OF_RESULT};
use super::conventions::convention;
use super::stream::{Block, Record};
use super::types::{Shape, Type};
use super::{
    Result, Translator, Value, ValueKind, alignment, at, block, flag, identifier, put, quoted,
};

const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const ALIAS: u64 = 14;
const INDIRECT: u64 = 18;

#[derive(Default)]
pub(super) struct Globals<'a> {
    /// Each with the number of its value, in the order of the text.
    records: Vec<(u64, &'a Record<'a>)>,
    sections: Vec<String>,
    comdats: Vec<String>,
    pub(super) attachments: FxHashMap<u64, Vec<String>>,
}

impl Globals<'_> {
    /// The section and the comdat, each of which is counted from 1, with `separator` before them.
    fn placement(&self, section: u64, comdat: u64, separator: &str) -> Result<String> {
        let mut text = String::new();
        if section > 0 {
            put!(text, "{separator}section {}", at(&self.sections, section - 1)?);
        }
        if comdat > 0 {
            put!(text, "{separator}comdat(${})", at(&self.comdats, comdat - 1)?);
        }
        Ok(text)
    }

    fn attached(&self, id: u64, separator: &str) -> String {
        self.attachments
            .get(&id)
            .into_iter()
            .flatten()
            .map(|text| format!("{separator}{text}"))
            .collect()
    }
}

impl<'a> Translator<'a> {
    /// Writes all but the globals, and gives those their names and numbers.
    pub(super) fn declare_globals(&mut self, module: &'a Block<'a>) -> Result<Globals<'a>> {
        let mut globals = Globals::default();
        for record in module.records() {
            match record.code {
                1 if record.field(0) != 2 => {
                    return Err("its version is not that of LLVM 5 and later");
                }
                2 => put!(self.out, "target triple = {}\n", quoted(&record.operands)),
                3 => put!(self.out, "target datalayout = {}\n", quoted(&record.operands)),
                4 => {
                    let text =
                        record.operands.strip_suffix(&[b'\n'.into()]).unwrap_or(&record.operands);
                    for line in text.split(|&byte| byte == b'\n'.into()) {
                        put!(self.out, "module asm {}\n", quoted(line));
                    }
                }
                5 => globals.sections.push(quoted(&record.operands)),
                12 => {
                    let kinds = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];
                    let name = identifier(self.name(record)?);
                    put!(
                        self.out,
                        "${name} = comdat {}\n",
                        at(&kinds, record.field(2).wrapping_sub(1))?
                    );
                    globals.comdats.push(name);
                }
                VARIABLE | FUNCTION | ALIAS | INDIRECT => {
                    globals.records.push((self.values.len() as u64, record));
                    let ty = Type::pointer(address_space(record));
                    self.values.push(Value { ty, kind: ValueKind::Local });
                }
                _ => {}
            }
            self.check_growth("")?;
        }
        let order = [VARIABLE, ALIAS, INDIRECT, FUNCTION];
        globals
            .records
            .sort_by_key(|(_, record)| order.iter().position(|&code| code == record.code));
        let (mut unnamed, mut length) = (0.., 0);
        for &(id, record) in &globals.records {
            let name = match self.name(record)? {
                [] => format!("@{}", unnamed.next().unwrap_or(0)),
                name => format!("@{}", identifier(name)),
            };
            length += name.len();
            if length > self.text_limit {
                return Err("its names are too long");
            }
            self.values[id as usize].kind = ValueKind::Global(name);
        }
        Ok(globals)
    }

    fn name(&self, record: &Record) -> Result<&'a [u8]> {
        let rest = self.strings.get(record.field(0) as usize..);
        rest.and_then(|rest| rest.get(..record.field(1) as usize))
            .ok_or("a name is outside the table of strings")
    }

    pub(super) fn write_globals(&mut self, globals: &Globals, module: &'a Block<'a>) -> Result<()> {
        let mut bodies = module.blocks(block::FUNCTION);
        for &(id, record) in &globals.records {
            let line = match record.code {
                VARIABLE => self.variable(id, record, globals)?,
                FUNCTION => self.function_header(id, record, globals)?,
                _ => self.alias(id, record)?,
            };
            self.out.push_str(&line);
            if record.code == FUNCTION && record.field(4) == 0 {
                let ty = self.ty(record.field(2))?;
                self.function_body(&ty, bodies.next().ok_or("a function lacks its body")?)?;
            }
            self.out.push('\n');
            self.check_growth("")?;
        }
        Ok(())
    }

    fn variable(&self, id: u64, record: &Record, globals: &Globals) -> Result<String> {
        let field = |index| record.field(index);
        let mut line = format!("{} =", self.value(id)?);
        if field(4) == 0 && field(5) == 0 {
            line.push_str(" external");
        }
        line += &linkage(field(5), field(15), field(8), field(9))?;
        if address_space(record) != 0 {
            put!(line, " addrspace({})", address_space(record));
        }
        put!(
            line,
            " {} {}",
            if field(3) & 1 == 1 { "constant" } else { "global" },
            self.ty(field(2))?
        );
        if field(4) > 0 {
            put!(line, " {}", self.value(field(4) - 1)?);
        }
        line += &globals.placement(field(7), field(13), ", ")?;
        line += flag(field(17), ", partition");
        line += flag(field(18) & 4, ", sanitize_memtag");
        line += flag(field(19), ", code_model");
        put!(line, "{}{}", alignment(field(6)), globals.attached(id, ", "));
        Ok(line + self.attributes.get(field(14), OF_FUNCTION))
    }

    fn alias(&self, id: u64, record: &Record) -> Result<String> {
        let field = |index| record.field(index);
        let (word, linkage) = match record.code {
            ALIAS => ("alias", linkage(field(5), field(10), field(6), field(8))?),
            _ => ("ifunc", linkage(field(5), field(7), field(6), 0)?),
        };
        let (name, ty, target) = (self.value(id)?, self.ty(field(2))?, self.typed_value(field(4))?);
        Ok(format!("{name} ={linkage} {word} {ty}, {target}"))
    }

    fn function_header(&self, id: u64, record: &Record, globals: &Globals) -> Result<String> {
        let (field, ty) = (|index| record.field(index), self.ty(record.field(2))?);
        let Shape::Function { result, parameters, is_variadic } = &ty.shape else {
            return Err("a function does not have the type of one");
        };
        let (is_defined, attributes) =
            (field(4) == 0, |place| self.attributes.get(field(6), place));
        let mut line = if is_defined {
            "define".to_owned()
        } else {
            format!("declare{}", globals.attached(id, " "))
        };
        line += &linkage(field(5), field(17), field(9), 0)?;
        put!(
            line,
            "{}{} {result} {}(",
            convention(field(3)),
            attributes(OF_RESULT),
            self.value(id)?
        );
        for (index, parameter) in (0..).zip(parameters) {
            put!(line, "{}{parameter}{}", flag(index, ", "), attributes(index + 1));
            if is_defined {
                put!(line, " %v{}", self.values.len() as u64 + index);
            }
            self.check_growth(&line)?;
        }
        if *is_variadic {
            put!(line, "{}...", flag(parameters.len() as u64, ", "));
        }
        line.push(')');
        if address_space(record) != 0 {
            put!(line, " addrspace({})", address_space(record));
        }
        put!(line, "{}{}", attributes(OF_FUNCTION), globals.placement(field(8), field(14), " ")?);
        line += alignment(field(7)).to_string().trim_start_matches(',');
        // The reader of text refuses these by their names.
        for (index, word) in [(10, " gc"), (12, " prologue"), (15, " prefix"), (20, " partition")] {
            line += flag(field(index), word);
        }
        if field(16) > 0 {
            put!(line, " personality {}", self.typed_value(field(16) - 1)?);
        }
        Ok(line)
    }
}

fn address_space(global: &Record) -> u64 {
    match global.code {
        VARIABLE => global.field(3) >> 2,
        FUNCTION => global.field(18),
        _ => global.field(3),
    }
}

/// The words before a global's type, each with a space before it.
fn linkage(linkage: u64, is_local: u64, visibility: u64, thread_model: u64) -> Result<String> {
    let linkage = match linkage {
        0 => "",
        2 => " appending",
        3 => " internal",
        7 => " extern_weak",
        8 => " common",
        9 => " private",
        12 => " available_externally",
        16 => " weak",
        17 => " weak_odr",
        18 => " linkonce",
        19 => " linkonce_odr",
        _ => return Err("a global has an unknown linkage"),
    };
    let models = [
        "",
        " thread_local",
        " thread_local",
        " thread_local(initialexec)",
        " thread_local(localexec)",
    ];
    let visibility = at(&["", " hidden", " protected"], visibility)?;
    Ok([linkage, flag(is_local, " dso_local"), visibility, at(&models, thread_model)?].concat())
}
