//! Debug information: one unit that names the functions and points at the line table, which the
//! assembler makes of `.file` and `.loc`.

use gimli::constants::*;
use tdc_ir::GlobalId;
use tdc_mc::statement::{Address, Statement, put_string};

use super::Printer;
use super::sections::Section;
use crate::names::mark;

const VERSION: u64 = 4;

type Attributes = &'static [(DwAt, DwForm)];

/// The code of each kind of entry is its place here, from 1.
const ENTRIES: [(DwTag, DwChildren, Attributes); 2] = [
    (
        DW_TAG_compile_unit,
        DW_CHILDREN_yes,
        &[
            (DW_AT_name, DW_FORM_string),
            (DW_AT_low_pc, DW_FORM_addr),
            (DW_AT_stmt_list, DW_FORM_sec_offset),
            (DW_AT_ranges, DW_FORM_sec_offset),
        ],
    ),
    (
        DW_TAG_subprogram,
        DW_CHILDREN_no,
        &[
            (DW_AT_name, DW_FORM_string),
            (DW_AT_low_pc, DW_FORM_addr),
            (DW_AT_high_pc, DW_FORM_addr),
        ],
    ),
];

impl Printer<'_> {
    pub(super) fn source_files(&self) -> impl Iterator<Item = Statement> {
        self.module.files.iter().zip(1..).map(|(path, number)| {
            let mut line = String::new();
            put_string(&mut line, &format!(".file\t{number} "), path);
            Statement::Text(line)
        })
    }

    pub(super) fn debug_information(&self, functions: &[GlobalId]) -> Vec<Statement> {
        let described: Vec<_> =
            functions.iter().copied().filter(|&id| self.module.globals[id].is_described).collect();
        if described.is_empty() {
            return Vec::new();
        }
        let start = |name: &'static str| {
            [Section(name, "", "progbits").shared(), Statement::Label(format!(".L{}", &name[1..]))]
        };
        let offset = |name: &str| {
            Statement::Address(4, Address::of(format_args!(".L{}", &name[1..]), 0).into())
        };
        let bounds =
            |id: GlobalId| ["start", "end"].map(|end| self.pointer(Address::of(mark(id, end), 0)));
        let named = |code: u8, name: &[u8]| {
            Statement::Bytes(
                [code]
                    .into_iter()
                    .chain(name.iter().copied().filter(|&byte| byte != 0))
                    .chain([0])
                    .collect(),
            )
        };
        let (size, mut abbreviations) = (self.tables.pointer.bytes() as u8, Vec::new());
        for ((tag, children, attributes), code) in ENTRIES.into_iter().zip(1..) {
            let attributes =
                attributes.iter().flat_map(|(name, form)| [name.0 as u8, form.0 as u8]);
            abbreviations.extend(
                [code, tag.0 as u8, children.0].into_iter().chain(attributes).chain([0, 0]),
            );
        }
        abbreviations.push(0);

        let mut out = Vec::from(start(".debug_abbrev"));
        out.push(Statement::Bytes(abbreviations));
        out.extend(
            start(".debug_ranges").into_iter().chain(described.iter().flat_map(|&id| bounds(id))),
        );
        out.push(Statement::Zeros(2 * u64::from(size)));
        out.extend(start(".debug_info"));
        let length = Address::of(".Ldebug_end", -4).join(true, Address::of(".Ldebug_info", 0));
        out.extend([
            Statement::Address(4, length.into()),
            Statement::Integer(2, VERSION),
            offset(".debug_abbrev"),
            Statement::Integer(1, size.into()),
        ]);
        out.extend([
            named(1, &self.module.unit_name),
            Statement::Integer(size, 0),
            offset(".debug_line"),
            offset(".debug_ranges"),
        ]);
        for &id in &described {
            out.push(named(2, self.module.globals[id].name.as_bytes()));
            out.extend(bounds(id));
        }
        out.extend([Statement::Integer(1, 0), Statement::Label(".Ldebug_end".into())]);
        out.extend(start(".debug_line"));
        out
    }
}
