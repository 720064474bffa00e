//! Records the states of the frame as its prologue and epilogues are written.

use super::Writer;
use tdc_cpu::Cpu;
use tdc_machine::State;

pub(super) fn on_entry(cpu: &Cpu) -> State {
    let frame = cpu.frame;
    let offset = cpu.tables.pushed_by_call().into();
    State { base: frame.stack_pointer, offset, has_saved: false, is_signed: false }
}

impl Writer<'_> {
    /// Says what holds after the instructions so far.
    pub(super) fn enter_state(&mut self, state: State) {
        let states = &mut self.function.unwinding.states;
        states.extend(states.is_empty().then_some(self.state));
        if std::mem::replace(&mut self.state, state) != state {
            states.push(state);
            self.out
                .last_mut()
                .into_iter()
                .for_each(|last| last.frame_state = states.len() as u8 - 1);
        }
    }

    /// The stack pointer has gone up by `bytes`.
    pub(super) fn stack_moved(&mut self, bytes: i64) {
        if self.state.base == self.cpu.frame.stack_pointer {
            self.enter_state(State { offset: self.state.offset - bytes, ..self.state });
        }
    }

    /// The distance from the lowest saved register to the stack pointer before the call.
    pub(super) fn depth_of_saved(&self) -> i64 {
        let entry = i64::from(self.cpu.tables[self.objects.convention].entry_bytes);
        on_entry(self.cpu).offset + entry + self.layout.above + self.layout.saved_size
    }

    pub(super) fn record_body(&mut self) {
        self.enter_state(self.state);
        let depth = self.depth_of_saved() - i64::from(self.cpu.frame.stack_pointer_bias);
        let unwinding = &mut self.function.unwinding;
        unwinding.body = unwinding.states.len() as u8 - 1;
        unwinding.saved =
            self.layout.saved.iter().map(|&(reg, offset)| (reg, offset - depth)).collect();
    }

    /// Every epilogue has the same states.
    pub(super) fn leave_body(&mut self) {
        let unwinding = &mut self.function.unwinding;
        unwinding.states.truncate(usize::from(unwinding.body) + 1);
        self.state = unwinding.states[usize::from(unwinding.body)];
    }
}
