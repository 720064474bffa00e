//! The operands of a machine instruction. They are flat: an alternative is followed by its own.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use tdc_ir::graph::BlockId;
use tdc_ir::{SlotId, Symbol};
use tdc_tables::{AlternativeId, ConventionId, OperandSpec, Reg, Role};

use super::VReg;
use super::recipe::fits;
use tdc_cpu::Cpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Symbol(Symbol, i32),
    /// In place of a base register, until the frame is laid out.
    Slot(SlotId),
    /// The block's first successor, until layout.
    Taken,
    Block(BlockId),
    Alternative(AlternativeId),
    /// Registers by their encodings. Each is also an implicit operand.
    Registers(u64),
    /// Every register that a call with this convention may change, but for some that this callee
    /// does not. Those are bits, by the places of their units among the convention's.
    Clobbers(ConventionId, u64),
    /// The call may unwind to the landing pad with this number, whose block is the operand before.
    Pad(u32),
}

/// A virtual register, a physical one, or after allocation both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    virt: PackedOption<VReg>,
    phys: Option<Reg>,
    pub(crate) role: Role,
    /// It is not among the operands that the description lists.
    pub(crate) is_implicit: bool,
    /// It reads only this part of the virtual register. The physical one is then that part.
    pub(crate) part: Option<u8>,
}

impl RegOperand {
    pub(crate) fn new(virt: VReg, role: Role) -> RegOperand {
        RegOperand { virt: virt.into(), phys: None, role, is_implicit: false, part: None }
    }

    pub(crate) fn read(virt: VReg) -> RegOperand {
        RegOperand::new(virt, Role::Use)
    }

    pub(crate) fn fixed(phys: Reg) -> RegOperand {
        RegOperand {
            virt: None.into(),
            phys: Some(phys),
            role: Role::Use,
            is_implicit: false,
            part: None,
        }
    }

    pub(crate) fn with_role(self, role: Role) -> RegOperand {
        RegOperand { role, ..self }
    }

    pub(crate) fn implicit(self) -> RegOperand {
        RegOperand { is_implicit: true, ..self }
    }

    /// The same register as what a copy reads.
    pub(crate) fn as_source(self) -> RegOperand {
        RegOperand { role: Role::Use, is_implicit: false, ..self }
    }

    pub(crate) fn part(self, index: u8) -> RegOperand {
        RegOperand { part: Some(index), ..self }
    }

    pub(crate) fn virt(self) -> Option<VReg> {
        self.virt.expand()
    }

    pub(crate) fn phys(self) -> Option<Reg> {
        self.phys
    }

    pub(crate) fn rename(&mut self, virt: VReg) {
        self.virt = virt.into();
    }

    pub(crate) fn assign(&mut self, phys: Option<Reg>) {
        self.phys = phys;
    }
}

impl Operand {
    pub(crate) fn def(virt: VReg) -> Operand {
        Operand::Reg(RegOperand::new(virt, Role::Def))
    }

    pub(crate) fn read(virt: VReg) -> Operand {
        Operand::Reg(RegOperand::read(virt))
    }

    pub(crate) fn physical(reg: Reg, role: Role) -> Operand {
        Operand::Reg(RegOperand::fixed(reg).with_role(role))
    }

    pub(crate) fn implicit(reg: Reg, role: Role) -> Operand {
        Operand::Reg(RegOperand::fixed(reg).with_role(role).implicit())
    }

    /// The same without the virtual register that it once was.
    pub(crate) fn placed(self) -> Operand {
        match self.register().and_then(|register| Some((register.phys()?, register.role))) {
            Some((reg, role)) => Operand::physical(reg, role),
            None => self,
        }
    }

    /// `base + offset` as the shortest alternative of `spec` that can hold them.
    pub(crate) fn displaced(
        cpu: &Cpu,
        spec: &OperandSpec,
        base: Reg,
        offset: i64,
    ) -> Option<[Operand; 3]> {
        let operands = [Operand::physical(base, Role::Use), Operand::Imm(offset)];
        let suits = |id: &&AlternativeId| {
            let own = &cpu.tables[**id];
            let mut pairs = own.form.operands.iter().zip(operands);
            own.displaces
                && cpu.has(own.form.requires)
                && pairs.all(|(spec, operand)| fits(cpu, cpu.tables[spec.ty].kind, operand))
        };
        let suitable = cpu.tables[spec.ty].kind.alternatives().iter().filter(suits);
        let shortest = suitable.min_by_key(|&&id| cpu.tables[id].size())?;
        Some([Operand::Alternative(*shortest), operands[0], operands[1]])
    }

    pub(crate) fn register(self) -> Option<RegOperand> {
        if let Operand::Reg(register) = self { Some(register) } else { None }
    }
}

/// How many of `operands` the first takes up: one, or an alternative with all of its own.
#[inline]
pub(crate) fn operand_length(cpu: &Cpu, operands: &[Operand]) -> usize {
    let (mut length, mut missing) = (0, 1);
    while missing > 0 {
        if let Operand::Alternative(id) = operands[length] {
            missing += cpu.tables[id].form.operands.len();
        }
        (length, missing) = (length + 1, missing - 1);
    }
    length
}

/// Where among flat `operands` the one with this index is, with those of its alternative.
pub(crate) fn operand_range(cpu: &Cpu, operands: &[Operand], index: usize) -> Range<usize> {
    (0..=index)
        .fold(0..0, |last, _| last.end..last.end + operand_length(cpu, &operands[last.end..]))
}
