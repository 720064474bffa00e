//! How code reaches symbols, which depends on whether it is position-independent.

use tdc_ir::Linking;
use tdc_tables::{Match, Op, OperandKind};

use crate::cpu::Cpu;

/// The leaf for each kind of symbol.
#[derive(Clone, Copy)]
pub struct Addressing {
    pub linking: Linking,
    pub local: Op,
    /// For a symbol that may be absent or in another module.
    pub external: Op,
    /// For a function that is called, wherever it is. Without one, its address is used as any other.
    pub callee: Option<Op>,
}

impl Addressing {
    pub const ABSOLUTE: Addressing = Addressing {
        linking: Linking::Static,
        local: Op::Global,
        external: Op::Global,
        callee: Some(Op::Global),
    };

    /// It is `Static` after all if the processor has no offset table.
    pub fn new(cpu: &Cpu, linking: Linking) -> Addressing {
        let tables = cpu.tables;
        let has = |op| cpu.is_legal(op, tables.pointer, tables.pointer);
        if !has(Op::GotGlobal) || has(Op::RelativeGlobal) && linking == Linking::Static {
            return Addressing::ABSOLUTE;
        }
        let calls = |leaf: Op| {
            tables.patterns_for(Op::Call, cpu.features).any(|pattern| match pattern.matches {
                Match::Node { operands: &[Match::Operand { operand, .. }], .. } => {
                    matches!(tables[operand].kind, OperandKind::Symbol { op, .. } if op == leaf)
                }
                _ => false,
            })
        };
        // The linker makes a direct call work wherever the function is.
        let callee = match linking {
            Linking::Static => Some(Op::Global),
            _ => [Op::PltGlobal, Op::Global].into_iter().find(|&leaf| calls(leaf)),
        };
        Addressing {
            linking,
            local: if has(Op::RelativeGlobal) { Op::RelativeGlobal } else { Op::Global },
            external: Op::GotGlobal,
            callee,
        }
    }
}
