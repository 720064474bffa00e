//! What guards a frame: probes of the stack, a signed return address, and registers that inline
//! assembly or a flag takes away.

use tdc_ir::{AccessKind, Signing};
use tdc_tables::{Job, Reg};

use super::Writer;
use tdc_cpu::failure::{Cause, Result};
use tdc_cpu::objects::Holder;
use tdc_machine::recipe::{number, register};
use tdc_machine::{Inst, Memory, Resource, State};

/// Each takes a state of the frame, of which there are at most 256.
const MAX_PROBES: i64 = 200;

impl Writer<'_> {
    /// Signs it or checks it, by `job`, if the function asks for that.
    pub(super) fn sign_return_address(&mut self, job: Job) -> Result<()> {
        let link = self.cpu.frame.return_address;
        let signs = match self.objects.attributes.signing {
            Signing::Never => false,
            Signing::UnlessLeaf => {
                link.is_none() || self.layout.saved.iter().any(|own| Some(own.0) == link)
            }
            Signing::Always => !self.objects.attributes.is_naked,
        };
        if signs {
            if !self.attempt(job, &[]) {
                return Err(format!("a signed return address needs a `{job:?}` recipe").into());
            }
            self.enter_state(State { is_signed: job == Job::SignReturn, ..self.state });
        }
        Ok(())
    }

    /// Lowers the stack pointer by `bytes`, and touches the stack on the way if that is asked for.
    pub(super) fn grow_stack(&mut self, mut bytes: i64) -> Result<()> {
        let Some((step, slack)) = self.objects.probe_distances(self.cpu) else {
            return self.move_stack(-bytes);
        };
        let (step, needs) = (i64::from(step), &self.objects.needs);
        if bytes > MAX_PROBES * step {
            return Err(
                format!("{bytes} bytes of arguments and spills are too many to probe").into()
            );
        }
        while bytes > step {
            self.move_stack(-step)?;
            self.probe()?;
            bytes -= step;
        }
        self.move_stack(-bytes)?;
        if bytes > slack.into() && (needs.makes_calls || needs.dynamic_stack) {
            self.probe()?;
        }
        Ok(())
    }

    /// Nothing is in the newest word of the frame yet, so any register can be stored there.
    fn probe(&mut self) -> Result<()> {
        let tables = self.cpu.tables;
        let any = self.cpu.home(tables.pointer).map(|pool| tables[pool].order[0]);
        self.at_stack_top(Job::Spill, any.unwrap_or(self.cpu.frame.frame_pointer))
    }

    fn at_stack_top(&mut self, job: Job, reg: Reg) -> Result<()> {
        let (tables, first) = (self.cpu.tables, self.out.len());
        if !self.attempt(job, &[register(reg), register(tables.frame.stack_pointer), number(0)]) {
            return Err(
                Cause::Move.says(format!("no `{job:?}` recipe fits `{}`", tables[reg].name))
            );
        }
        for inst in &mut self.out[first..] {
            let known = self.function.possible_memory(self.cpu, inst);
            let known = known.map(|memory| Memory { kind: AccessKind::Volatile, ..memory });
            inst.memory = known.map(|memory| self.function.accesses.push(memory)).into();
        }
        Ok(())
    }

    /// Keeps the frame pointer below the stack, around inline assembly that overwrites it.
    pub(super) fn assembly(&mut self, inst: Inst, index: u16) -> Result<()> {
        let (cpu, frame) = (self.cpu, self.cpu.frame);
        let statement = &self.objects.statements[usize::from(index)];
        let jumps = self.function.is_assembly_jump(&inst);
        let is_taken =
            |reg: Reg| self.layout.frame_pointer.is_some() && cpu.overlap(reg, frame.frame_pointer);
        let is_clobbered = statement.clobbers.iter().any(|&reg| is_taken(reg));
        let is_operand = statement
            .operands
            .iter()
            .any(|own| matches!(own.0, Holder::Fixed(reg) if is_taken(reg)));
        if is_operand || is_clobbered && jumps {
            let name = cpu.tables[frame.frame_pointer].name;
            return Err(format!(
                "inline assembly cannot have `{name}` here, since it is the frame pointer"
            )
            .into());
        } else if statement.is_blank() && !jumps {
            return Ok(());
        } else if !is_clobbered {
            self.out.push(inst);
            return Ok(());
        }
        let (first, stack_pointer) = (self.out.len(), frame.stack_pointer);
        let room = i64::from(cpu.tables.pointer.bytes().next_multiple_of(frame.alignment));
        self.add_offset(stack_pointer, stack_pointer, -room)?;
        self.at_stack_top(Job::Spill, frame.frame_pointer)?;
        self.out.push(inst);
        self.at_stack_top(Job::Reload, frame.frame_pointer)?;
        self.add_offset(stack_pointer, stack_pointer, room)?;
        for inst in &mut self.out[first + 1..] {
            inst.is_glued = true;
        }
        Ok(())
    }

    /// A convention or an instruction may need a register that a flag has reserved.
    pub(super) fn check_reserved(&self) -> Result<()> {
        let (cpu, function) = (self.cpu, &*self.function);
        let operands = || self.objects.statements.iter().flat_map(|statement| &statement.operands);
        for &reg in &cpu.reserved {
            // The program itself may name it.
            if operands()
                .any(|operand| matches!(operand.0, Holder::Fixed(own) if cpu.overlap(own, reg)))
            {
                continue;
            }
            let mut is_written = false;
            for inst in function
                .blocks
                .values()
                .flat_map(|block| &block.insts)
                .filter(|inst| inst.real().is_some())
            {
                function.effects(cpu, inst, |resource, role| {
                    let is_part = matches!(resource, Resource::Unit(unit) if cpu.tables[reg].units.contains(&unit));
                    is_written |= is_part && role.writes() && !role.is_late();
                });
            }
            if is_written {
                return Err(format!(
                    "the code needs `{}`, which is reserved",
                    cpu.tables[reg].name
                )
                .into());
            }
        }
        Ok(())
    }
}
