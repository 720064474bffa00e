//! The instructions that call, jump to and return from a function that has no convention.
//!
//! They come from the description's ordinary patterns.

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::{Builder, Data, Op, Site, Symbol, Ty};
use tdc_tables::Reg;

use crate::optimise::peephole::shorten;
use crate::select::select;
use tdc_machine::{Function, Inst, Opcode, Operand};

/// One instruction, with any symbol left to be filled in.
#[derive(Clone)]
pub(super) struct Link {
    opcode: Opcode,
    operands: Vec<Operand>,
    pub(super) bytes: i64,
    /// The registers that it overwrites, of those that may hold values.
    pub(super) spoils: Vec<Reg>,
}

impl Link {
    /// `None` unless `op` is one instruction that needs no register of the allocator.
    pub(super) fn new(op: Op, objects: &Objects, cpu: &Cpu) -> Option<Link> {
        // The call itself may be what moves a window.
        if cpu.tables.has_windows() {
            return None;
        }
        let mut build = Builder::new(cpu.tables.pointer);
        let callee = build.address_of(
            Symbol::Named(0),
            build.pointer,
            cpu.tables.assembly.function_alignment,
        );
        build.dag.nodes[callee].op = cpu.addressing.callee?;
        let site = build.dag.add_site(Site::default());
        match op {
            Op::Call => {
                build.node(op, Ty::Void, &[callee], site);
                build.end(Op::Unreachable, &[], Data::None);
            }
            Op::TailCall => build.end(op, &[callee], site),
            _ => build.end(op, &[], site),
        }
        let mut code = select(&mut build.dag, objects, cpu, None).ok()?;
        if op == Op::Return {
            shorten(&mut code, cpu);
        }
        let [inst] = code.blocks.values().next()?.insts[..] else { return None };
        if cpu.tables[inst.real()?].is_pseudo
            || code.registers(&inst).any(|own| own.phys().is_none())
        {
            return None;
        }
        let named =
            code.registers(&inst).filter(|own| own.role.writes()).filter_map(|own| own.phys());
        let spoils = named.chain(cpu.temporaries(inst.real()?)).collect();
        let operands = listed(&code, &inst).collect();
        Some(Link { opcode: inst.opcode, operands, bytes: code.size(cpu, &inst), spoils })
    }

    pub(super) fn to(&self, function: &mut Function, symbol: Symbol) -> Inst {
        let named = |operand: &Operand| match operand {
            Operand::Symbol(..) => Operand::Symbol(symbol, 0),
            _ => *operand,
        };
        function.inst(self.opcode, &Vec::from_iter(self.operands.iter().map(named)))
    }

    /// Where `inst` goes, if it is one of these.
    pub(super) fn target(&self, function: &Function, inst: &Inst) -> Option<Symbol> {
        let mut target = None;
        for pair in self.operands.iter().copied().zip(listed(function, inst)) {
            match pair {
                (Operand::Symbol(..), Operand::Symbol(symbol, 0)) => target = Some(symbol),
                (own, other) if own == other => {}
                _ => return None,
            }
        }
        target.filter(|_| inst.opcode == self.opcode)
    }
}

/// The operands that are encoded, without the virtual registers that they once were.
pub(super) fn listed<'a>(
    function: &'a Function,
    inst: &Inst,
) -> impl Iterator<Item = Operand> + use<'a> {
    let is_listed = |operand: &&Operand| match operand {
        Operand::Reg(register) => !register.is_implicit,
        _ => !matches!(operand, Operand::Clobbers(..) | Operand::Arguments(_)),
    };
    function.operands(inst).iter().filter(is_listed).map(|operand| operand.placed())
}
