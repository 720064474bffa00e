//! The prologue and the epilogue.

use tdc_ir::{Address, Base};
use tdc_tables::{Job, Reg};

use super::Writer;
use super::layout::{Layout, Saving};
use tdc_cpu::failure::{Cause, Result};
use tdc_machine::State;
use tdc_machine::recipe::{Binding, number, register};

/// The jobs for several registers, for one, and for one if that has no recipe.
const SAVE: [Job; 3] = [Job::SaveMultiple, Job::Save, Job::Spill];
const RESTORE: [Job; 3] = [Job::RestoreMultiple, Job::Restore, Job::Reload];

/// What `Enter` pushes, from where the frame pointer then points.
const RECORD: Address = Address { base: Base::SavedRegisters, offset: 0 };

impl Writer<'_> {
    pub(super) fn move_stack(&mut self, bytes: i64) -> Result<()> {
        let stack_pointer = self.cpu.frame.stack_pointer;
        self.add_offset(stack_pointer, stack_pointer, bytes).map(|()| self.stack_moved(bytes))
    }

    /// `base` now points `offset` bytes above the lowest saved register.
    fn based_on(&mut self, base: Reg, offset: i64) {
        self.enter_state(State { base, offset: self.depth_of_saved() - offset, ..self.state });
    }

    fn set_saved(&mut self, has_saved: bool) {
        self.enter_state(State {
            has_saved: has_saved && !self.layout.saved.is_empty(),
            ..self.state
        });
    }

    /// How much of the frame's body comes and goes together with the room for the saved registers.
    fn joined_body(&self) -> i64 {
        let frame = self.cpu.frame;
        let Layout { body, saved_size, above, .. } = &self.layout;
        let joins = !self.layout.fillers.is_empty()
            || frame.allocates_at_once
                && self.layout.saving == Saving::Stored
                && body + saved_size + above <= frame.reach.into()
                && !self.needs_probes();
        if joins { *body } else { 0 }
    }

    fn needs_probes(&self) -> bool {
        self.objects
            .probe_distances(self.cpu)
            .is_some_and(|(_, slack)| self.layout.body > slack.into())
    }

    pub(super) fn prologue(&mut self) -> Result<()> {
        let frame = self.cpu.frame;
        let Layout { body, saved_size, above, frame_pointer, .. } = self.layout;
        let joined = self.joined_body();
        match (self.layout.saving, frame_pointer) {
            (Saving::Entered, Some(anchor)) => {
                self.move_stack(-above)?;
                let first = self.out.len();
                let is_whole =
                    !self.needs_probes() && self.attempt(Job::Enter, &[number(anchor + body)]);
                if !is_whole && !self.attempt(Job::Enter, &[number(0)]) {
                    return Err(Cause::Move.says("no `Enter` recipe fits"));
                }
                self.based_on(frame.frame_pointer, anchor);
                self.grow_stack(if is_whole { 0 } else { anchor + body })?;
                self.note_access(first, RECORD, (saved_size - anchor) as u32);
                return self
                    .transfer_saved(SAVE, frame.frame_pointer, anchor)
                    .map(|()| self.set_saved(true));
            }
            (Saving::Pushed, _) => {
                self.move_stack(-above)?;
                self.push_saved(Job::Push)?;
            }
            _ => {
                self.move_stack(-above - saved_size - joined)?;
                self.transfer_saved(SAVE, frame.stack_pointer, -joined)?;
            }
        }
        self.set_saved(true);
        if frame.is_based {
            return self.make_base();
        } else if let Some(anchor) = frame_pointer {
            let offset = anchor + i64::from(frame.frame_pointer_bias);
            self.add_offset(frame.frame_pointer, frame.stack_pointer, offset + joined)?;
            self.based_on(frame.frame_pointer, offset);
        }
        self.grow_stack(body - joined)
    }

    /// Works out the lowest address of the frame in the frame pointer, and copies it.
    fn make_base(&mut self) -> Result<()> {
        let (frame, body) = (self.cpu.frame, self.layout.body);
        if self.layout.frame_pointer.is_none() {
            return Ok(());
        } else if self.needs_probes() {
            return Err("the stack cannot be probed, since its pointer is no base register".into());
        }
        self.add_offset(frame.frame_pointer, frame.stack_pointer, -body)?;
        self.based_on(frame.frame_pointer, -body);
        if body > 0 { self.add_offset(frame.stack_pointer, frame.frame_pointer, 0) } else { Ok(()) }
    }

    pub(super) fn epilogue(&mut self) -> Result<()> {
        let (frame, joined) = (self.cpu.frame, self.joined_body());
        self.leave_body();
        match self.layout.frame_pointer {
            Some(anchor) if self.layout.saving == Saving::Entered => {
                self.transfer_saved(RESTORE, frame.frame_pointer, anchor)?;
                self.attempt(Job::Leave, &[])
                    .then_some(())
                    .ok_or_else(|| Cause::Move.says("there is no `Leave` recipe"))?;
                self.based_on(frame.stack_pointer, self.layout.saved_size);
                self.set_saved(false);
                return self.move_stack(self.layout.above);
            }
            Some(_) if frame.is_based => {
                if self.layout.body > 0 || self.objects.needs.dynamic_stack {
                    self.add_offset(frame.frame_pointer, frame.frame_pointer, self.layout.body)?;
                    self.based_on(frame.frame_pointer, 0);
                    self.add_offset(frame.stack_pointer, frame.frame_pointer, 0)?;
                }
            }
            Some(anchor) if self.objects.needs.dynamic_stack => {
                let offset = anchor + i64::from(frame.frame_pointer_bias);
                self.add_offset(frame.stack_pointer, frame.frame_pointer, -offset - joined)?
            }
            _ => self.move_stack(self.layout.body - joined)?,
        }
        self.based_on(frame.stack_pointer, -joined);
        if self.layout.saving == Saving::Pushed {
            self.push_saved(Job::Pop)?;
            self.set_saved(false);
            return self.move_stack(self.layout.above);
        }
        self.transfer_saved(RESTORE, frame.stack_pointer, -joined)?;
        self.set_saved(false);
        self.move_stack(joined + self.layout.saved_size + self.layout.above)
    }

    /// Pushes from the highest or pops from the lowest, as many at once as a recipe takes.
    fn push_saved(&mut self, job: Job) -> Result<()> {
        let Layout { fillers, saved, .. } = &self.layout;
        let all = fillers.iter().copied().chain(saved.iter().map(|entry| entry.0));
        let saved: Binding = all.flat_map(register).collect();
        let mut rest = &saved[..];
        while !rest.is_empty() {
            let split = |count: usize| match job {
                Job::Push => (&rest[rest.len() - count..], &rest[..rest.len() - count]),
                _ => rest.split_at(count),
            };
            let taken = (1..=rest.len())
                .rev()
                .map(split)
                .find(|(now, _)| self.attempt(job, &[(*now).into()]));
            let (now, later) = taken.ok_or_else(|| {
                Cause::Move.says(format!("no `{job:?}` recipe takes a register that must be saved"))
            })?;
            let bytes: i64 = now
                .iter()
                .filter_map(|operand| operand.register()?.phys())
                .map(|reg| i64::from(self.cpu.tables.save_size(reg)))
                .sum();
            self.stack_moved(if job == Job::Push { -bytes } else { bytes });
            rest = later;
        }
        Ok(())
    }

    /// Saves upwards or restores downwards, so that the lowest is next to the change of the stack
    /// pointer. `base` points `anchor` bytes into the saved registers, and those from there on are
    /// left to `Enter`.
    fn transfer_saved(
        &mut self,
        [multiple, single, fallback]: [Job; 3],
        base: Reg,
        anchor: i64,
    ) -> Result<()> {
        let (cpu, base, downwards) = (self.cpu, register(base), single == Job::Restore);
        let own = self
            .layout
            .saved
            .iter()
            .filter(|entry| self.layout.saving != Saving::Entered || entry.1 < anchor);
        let saved: Vec<_> = own.map(|&(reg, offset)| (reg, offset - anchor)).collect();
        let mut runs: Vec<_> = saved
            .chunk_by(|a, b| cpu.tables.save_size(a.0) == cpu.tables.save_size(b.0))
            .map(<[_]>::to_vec)
            .collect();
        if downwards {
            runs.reverse();
        }
        for mut run in runs {
            let list = run.iter().flat_map(|entry| register(entry.0)).collect();
            if run.len() > 1 && self.attempt(multiple, &[list, base.clone(), number(run[0].1)]) {
                continue;
            } else if downwards {
                run.reverse();
            }
            for (reg, offset) in run {
                let bindings = [register(reg), base.clone(), number(offset)];
                let first = self.out.len();
                if !self.attempt(single, &bindings) && !self.attempt(fallback, &bindings) {
                    return Err(Cause::Move
                        .says(format!("no recipe saves and restores `{}`", cpu.tables[reg].name)));
                }
                self.note_access(
                    first,
                    Address { base: Base::SavedRegisters, offset },
                    cpu.tables.save_size(reg),
                );
            }
        }
        Ok(())
    }
}
