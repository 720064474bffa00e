//! How code reaches symbols, which depends on whether it is position-independent.

use tdc_tables::{Match, Op, OperandKind};

use crate::cpu::Cpu;

/// What the code is to be linked into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Linking {
    Static,
    /// A position-independent executable.
    Executable,
    Library,
}

/// The leaf for each kind of symbol.
#[derive(Clone, Copy)]
pub(crate) struct Addressing {
    pub(crate) linking: Linking,
    pub(crate) local: Op,
    /// For a symbol that may be absent or in another module.
    pub(crate) external: Op,
    pub(crate) callee: Op,
}

impl Addressing {
    pub(crate) const ABSOLUTE: Addressing = Addressing {
        linking: Linking::Static,
        local: Op::Global,
        external: Op::Global,
        callee: Op::Global,
    };

    /// It is `Static` after all if the processor has no offset table.
    pub(crate) fn new(cpu: &Cpu, linking: Linking) -> Addressing {
        let tables = cpu.tables;
        let has = |op| cpu.is_legal(op, tables.pointer, tables.pointer);
        if !has(Op::GotGlobal) || has(Op::RelativeGlobal) && linking == Linking::Static {
            return Addressing::ABSOLUTE;
        }
        let has_linkage_table = cpu.patterns().any(|pattern| {
            matches!(pattern.matches,
            Match::Node { op: Op::Call, operands: &[Match::Operand { operand, .. }], .. }
            if matches!(tables[operand].kind, OperandKind::Symbol { op: Op::PltGlobal, .. }))
        });
        Addressing {
            linking,
            local: if has(Op::RelativeGlobal) { Op::RelativeGlobal } else { Op::Global },
            external: Op::GotGlobal,
            callee: if has_linkage_table && linking != Linking::Static {
                Op::PltGlobal
            } else {
                Op::Global
            },
        }
    }
}
