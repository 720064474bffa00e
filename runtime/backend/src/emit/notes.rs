//! What stands between a function's instructions: rules for unwinding, places in the source, and
//! labels around the calls that have landing pads.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::BlockId;
use tdc_mc::statement::{FrameRule, Location, Statement};
use tdc_tables::Kind;

use crate::names::{Names, mark};
use tdc_machine::{Function, Inst, Operand, as_written};

pub(super) struct Notes<'a> {
    function: &'a Function,
    names: &'a Names<'a>,
    /// The frame's state, if rules are written.
    state: Option<u8>,
    /// The bytes of arguments that have been pushed, and that each block starts with.
    depth: i64,
    depths: SecondaryMap<BlockId, i64>,
    /// The last place in the source that has been named.
    location: Option<Location>,
    /// Code of the function's body has come.
    has_begun: bool,
    /// How many packets have come, and which of them debug information needs a label for.
    packets: u32,
    pub(super) labelled: Vec<bool>,
    /// The block and the number of the landing pad of each call so far.
    pub(super) calls: Vec<(BlockId, u32)>,
    /// Statements that go before the next instruction.
    pub(super) waiting: Vec<Statement>,
}

impl<'a> Notes<'a> {
    pub(super) fn new(function: &'a Function, names: &'a Names<'a>, has_rules: bool) -> Notes<'a> {
        let (state, labelled, calls, waiting) =
            (has_rules.then_some(0), Vec::new(), Vec::new(), Vec::new());
        let mut notes = Notes {
            function,
            names,
            state,
            depth: 0,
            depths: if has_rules { function.depths() } else { SecondaryMap::new() },
            location: None,
            has_begun: false,
            packets: 0,
            labelled,
            calls,
            waiting,
        };
        notes.locate(0);
        notes
    }

    fn locate(&mut self, index: u32) {
        let Some(own) = self.names.objects.locations.get(index as usize) else { return };
        let location =
            Location { file: own.file, line: own.line, column: own.column, ends_prologue: false };
        let ends_prologue =
            index != 0 && own.line != 0 && !std::mem::replace(&mut self.has_begun, true);
        if self.location.replace(location) != Some(location) || ends_prologue {
            self.waiting.push(Statement::Location(Location { ends_prologue, ..location }));
        }
    }

    pub(super) fn start_block(&mut self, block: BlockId) {
        self.change_state(self.function.frame_state_at(block, 0), self.depths[block]);
    }

    pub(super) fn before(&mut self, packet: &[Inst]) {
        let mut locations =
            as_written(self.names.tables, packet).map(|inst| self.function.source_location(inst));
        if let Some(location) = locations.find(|&own| own != 0) {
            self.locate(location);
        }
        if self.labelled.get(self.packets as usize) == Some(&true) {
            self.waiting.push(Statement::Label(super::debug::packet_label(
                self.names.function,
                self.packets,
            )));
        }
        self.packets += 1;
        // A call acts when its packet has ended, but is looked up by an address within that.
        if packet.iter().filter_map(Inst::real).any(|id| self.names.tables[id].kind == Kind::Call) {
            self.advance(packet, 0);
        }
        if self.landing(packet).is_some() {
            self.label(2 * self.calls.len());
        }
    }

    pub(super) fn after(&mut self, packet: &[Inst]) {
        if let Some(landing) = self.landing(packet) {
            self.label(2 * self.calls.len() + 1);
            self.calls.push(landing);
        }
        if self.state.is_some() {
            self.advance(packet, self.function.bytes_pushed(packet));
        }
    }

    fn advance(&mut self, packet: &[Inst], pushed: i64) {
        if let Some(current) = self.state {
            let state = packet.iter().map(|inst| inst.frame_state).fold(current, u8::max);
            self.change_state(state, self.depth + pushed);
        }
    }

    fn label(&mut self, number: usize) {
        self.waiting.push(Statement::Label(mark(self.names.function, number)));
    }

    fn landing(&self, packet: &[Inst]) -> Option<(BlockId, u32)> {
        match *self.function.operands(packet.last()?) {
            [.., Operand::Block(block), Operand::Pad(pad)] => Some((block, pad)),
            _ => None,
        }
    }

    fn change_state(&mut self, index: u8, depth: i64) {
        let now = self.state.map(|own| (own, self.depth));
        let Some(now) = now.filter(|&own| own != (index, depth)) else { return };
        let (tables, unwinding) = (self.names.tables, &self.function.unwinding);
        (self.state, self.depth) = (Some(index), depth);
        let [old, new] = [now, (index, depth)].map(|(index, depth)| {
            let mut state = unwinding.states[usize::from(index)];
            if state.base == tables.frame.stack_pointer {
                state.offset += depth;
            }
            state
        });
        if old.is_signed != new.is_signed {
            self.waiting.push(Statement::Frame(FrameRule::ToggleSigned));
        }
        if (old.base, old.offset) != (new.base, new.offset) {
            self.waiting.push(Statement::Frame(FrameRule::Base(
                tables[new.base].dwarf_number,
                new.offset as i32,
            )));
        }
        for &(reg, offset) in unwinding.saved.iter().filter(|_| old.has_saved != new.has_saved) {
            if tables.registers.classes.iter().any(|class| class.status == Some(reg)) {
                continue;
            }
            // A pair without a number of its own is saved as its halves.
            let number = tables[reg].dwarf_number;
            let is_pair =
                matches!(*tables[reg].parts, [low, _] if tables[low].dwarf_number == number);
            let parts = if is_pair { tables[reg].parts } else { &[reg][..] };
            for (index, &part) in parts.iter().enumerate() {
                let place = if tables.big_endian { parts.len() - 1 - index } else { index };
                let offset = offset as i32 + (place as u32 * tables.pointer.bytes()) as i32;
                let number = tables[part].dwarf_number;
                self.waiting.push(Statement::Frame(if new.has_saved {
                    FrameRule::Saved(number, offset)
                } else {
                    FrameRule::Restored(number)
                }));
            }
        }
    }
}
