//! The operands of a machine instruction. They are flat: an alternative is followed by its own.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use tdc_ir::graph::BlockId;
use tdc_ir::{SlotId, Symbol};
use tdc_tables::{AlternativeId, ConventionId, OperandSpec, Reg, Role};

use crate::VReg;
use crate::recipe::fits;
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
    /// The call takes so many bytes of arguments from the stack.
    Arguments(u32),
    /// Between the prologue and an epilogue, the instruction moves the stack pointer down by so
    /// many bytes.
    Lowers(i32),
    /// The call may unwind to the landing pad with this number, whose block is the operand before.
    Pad(u32),
}

/// A virtual register, a physical one, or after allocation both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    virt: PackedOption<VReg>,
    phys: Option<Reg>,
    pub role: Role,
    /// It is not among the operands that the description lists.
    pub is_implicit: bool,
    /// It reads only this part of the virtual register. The physical one is then that part.
    pub part: Option<u8>,
}

impl RegOperand {
    pub fn new(virt: VReg, role: Role) -> RegOperand {
        RegOperand { virt: virt.into(), phys: None, role, is_implicit: false, part: None }
    }

    pub fn read(virt: VReg) -> RegOperand {
        RegOperand::new(virt, Role::Use)
    }

    pub fn fixed(phys: Reg) -> RegOperand {
        RegOperand {
            virt: None.into(),
            phys: Some(phys),
            role: Role::Use,
            is_implicit: false,
            part: None,
        }
    }

    pub fn with_role(self, role: Role) -> RegOperand {
        RegOperand { role, ..self }
    }

    pub fn implicit(self) -> RegOperand {
        RegOperand { is_implicit: true, ..self }
    }

    /// The same register as what a copy reads.
    pub fn as_source(self) -> RegOperand {
        RegOperand { role: Role::Use, is_implicit: false, ..self }
    }

    pub fn part(self, index: u8) -> RegOperand {
        RegOperand { part: Some(index), ..self }
    }

    #[inline]
    pub fn virt(self) -> Option<VReg> {
        self.virt.expand()
    }

    pub fn phys(self) -> Option<Reg> {
        self.phys
    }

    pub fn rename(&mut self, virt: VReg) {
        self.virt = virt.into();
    }

    pub fn assign(&mut self, phys: Option<Reg>) {
        self.phys = phys;
    }
}

impl Operand {
    pub fn def(virt: VReg) -> Operand {
        Operand::Reg(RegOperand::new(virt, Role::Def))
    }

    pub fn read(virt: VReg) -> Operand {
        Operand::Reg(RegOperand::read(virt))
    }

    pub fn physical(reg: Reg, role: Role) -> Operand {
        Operand::Reg(RegOperand::fixed(reg).with_role(role))
    }

    pub fn implicit(reg: Reg, role: Role) -> Operand {
        Operand::Reg(RegOperand::fixed(reg).with_role(role).implicit())
    }

    /// The same without the virtual register that it once was.
    pub fn placed(self) -> Operand {
        match self.register().and_then(|register| Some((register.phys()?, register.role))) {
            Some((reg, role)) => Operand::physical(reg, role),
            None => self,
        }
    }

    /// `base + offset` as the shortest alternative of `spec` that can hold them.
    pub fn displaced(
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

    pub fn register(self) -> Option<RegOperand> {
        if let Operand::Reg(register) = self { Some(register) } else { None }
    }
}

/// How many of `operands` the first takes up: one, or an alternative with all of its own.
#[inline]
pub fn operand_length(cpu: &Cpu, operands: &[Operand]) -> usize {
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
pub fn operand_range(cpu: &Cpu, operands: &[Operand], index: usize) -> Range<usize> {
    (0..=index)
        .fold(0..0, |last, _| last.end..last.end + operand_length(cpu, &operands[last.end..]))
}
