//! Looking at a machine, and changing it, between instructions.

use tdc_mc::code::{Arg, Code, print};
use tdc_mc::put;
use tdc_tables::{MeaningId, Model, OperandId, Reg, Tables, ones};

use super::fetch::Position;
use super::memory::Memory;
use super::{Host, Machine, Stop};
use crate::{Event, Inputs, Packet, Term, Values};

/// What one instruction or packet did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    pub address: u64,
    /// Its assembly, on one line. It is empty if there is no instruction.
    pub text: String,
    /// The new value of each register that has changed.
    pub registers: Vec<(&'static str, u128)>,
    /// The address, the bytes and the value of each store.
    pub stores: Vec<(u64, u32, u64)>,
    pub stop: Stop,
}

/// The cells are the first slots, and the first terms.
#[derive(Clone, Copy)]
struct Cells<'a>(&'a [u64], &'a Tables, &'a Memory);

impl Inputs for Cells<'_> {
    fn input(&mut self, term: Term) -> u128 {
        self.0.get(term.index()).map_or(0, |&value| value.into())
    }

    fn load(&mut self, address: u64, bits: u32) -> u128 {
        let (Cells(_, tables, memory), mut bytes) = (*self, vec![0; bits as usize / 8]);
        let _ = memory.read(tables.data_origin().wrapping_add(address), &mut bytes);
        tables.read(&bytes)
    }

    fn is_among(&self, _: i64, _: OperandId) -> bool {
        false
    }
}

impl Machine {
    /// The address of the next instruction.
    pub fn pc(&self) -> u64 {
        self.fetcher.address(&self.position)
    }

    /// Where a description marks functions, the lowest bit chooses the instruction set.
    pub fn jump(&mut self, address: u64) {
        self.position = Position::at(address & self.core.address_mask);
    }

    /// The same, in the instruction set that is in force.
    #[doc(hidden)]
    pub fn set_pc(&mut self, address: u64) {
        let mode = self.fetcher.mode_bit;
        if address & !mode != self.pc() {
            self.jump(address & !mode | self.position.marked & mode);
        }
    }

    /// The low 128 bits of the register that has this name in assembly, if there is one.
    pub fn register(&self, name: &str) -> Option<u128> {
        Some(self.read(self.named(name)?))
    }

    /// Says whether there is such a register.
    pub fn set_register(&mut self, name: &str, value: u128) -> bool {
        self.named(name).map(|reg| self.write(reg, value)).is_some()
    }

    fn named(&self, name: &str) -> Option<Reg> {
        let mut all = self.tables.registers.registers.iter();
        let index = all.position(|own| {
            own.reads_as.is_none() && (own.name == name || own.other_names.contains(&name))
        });
        index.map(|index| Reg(index as u16))
    }

    #[doc(hidden)]
    pub fn read(&self, reg: Reg) -> u128 {
        let register = &self.tables[reg];
        if let Some(address) = register.memory() {
            let mut bytes = vec![0; register.bits() as usize / 8];
            self.read_memory(self.tables.data_origin() + address, &mut bytes);
            return self.tables.read(&bytes);
        }
        let mut value = 0u128;
        for span in register.spans.iter().rev() {
            let cell = u128::from(self.core.slots[usize::from(span.cell)]);
            value = value << span.bits | cell >> span.lowest & ones(span.bits.into());
        }
        register
            .constant
            .map_or(value, |constant| constant as u128 & ones(register.bits().min(128)))
    }

    #[doc(hidden)]
    pub fn write(&mut self, reg: Reg, mut value: u128) {
        if let Some(address) = self.tables[reg].memory() {
            let (size, address) =
                (self.tables[reg].bits() as usize / 8, self.tables.data_origin() + address);
            self.write_memory(address, &Vec::from_iter(self.tables.bytes(value, size)));
            return;
        }
        for span in self.tables[reg].spans {
            let mask = (ones(span.bits.into()) as u64) << span.lowest;
            let cell = &mut self.core.slots[usize::from(span.cell)];
            *cell = *cell & !mask | (value as u64) << span.lowest & mask;
            value >>= span.bits;
        }
    }

    /// Says whether all of the bytes are in RAM or ROM. Devices are left alone.
    pub fn read_memory(&self, address: u64, buffer: &mut [u8]) -> bool {
        self.core.memory.read(address, buffer).is_ok()
    }

    /// The same for writing, which ROM allows here.
    pub fn write_memory(&mut self, address: u64, bytes: &[u8]) -> bool {
        self.core.memory.write(address, bytes, true).is_ok()
    }

    /// The value of an entry of a `DebugGroup`, with its bits. If `new` is given, it is assigned.
    #[doc(hidden)]
    pub fn inspect(&mut self, id: MeaningId, new: Option<u128>) -> Option<(u128, u32)> {
        let (address, features) = (self.pc(), self.fetcher.features(&self.position));
        let state = &mut self.state;
        state.reset();
        let address = state.terms.constant(self.tables.address_bits(), address.into());
        let packet =
            Packet { codes: &[], address, features, values: &[], when: state.terms.truth(true) };
        let (old, events) = state.inspect(packet, id, new).ok()?;
        let target = events.iter().find_map(|event| match *event {
            Event::Jump { target, .. } => state.terms.value(target),
            _ => None,
        });
        let (cells, mut values) = (state.cells.len(), Values::default());
        let order = state.terms.reachable(&[&state.cells[..], &[old]].concat());
        values.compute(
            &state.terms,
            &order,
            &mut Cells(&self.core.slots[..cells], self.tables, &self.core.memory),
        );
        for (slot, &term) in self.core.slots.iter_mut().zip(&state.cells) {
            *slot = values[term] as u64;
        }
        let found = (values[old], state.terms.bits(old));
        for event in events {
            // A register that is also memory.
            if let Event::Store(store) = event
                && let [Some(address), Some(value)] =
                    [store.address, store.value].map(|term| self.state.terms.value(term))
            {
                let size = self.state.terms.bits(store.value) as usize / 8;
                let bytes = Vec::from_iter(self.tables.bytes(value, size));
                self.write_memory(self.tables.data_origin() + address as u64, &bytes);
            }
        }
        if let Some(target) = target {
            self.set_pc(target as u64);
        }
        Some(found)
    }

    /// Runs one instruction, or one packet, and says what it did.
    pub fn step(&mut self, host: &mut dyn Host) -> Report {
        let (tables, address, text) = (self.tables, self.pc(), self.text());
        let before = self.core.slots[..tables.semantics.cells.len()].to_vec();
        self.core.memory.take_log();
        let stop = self.run(host, 1);
        let stores = self.core.memory.take_log();
        self.core.memory.stop_log();
        let mut registers = Vec::new();
        for (index, cell) in tables.semantics.cells.iter().enumerate() {
            let whole = tables[cell.register].whole;
            if before[index] != self.core.slots[index]
                && registers.iter().all(|own: &(_, _)| own.0 != tables[whole].name)
            {
                registers.push((tables[whole].name, self.read(whole)));
            }
        }
        Report { address, text, registers, stores, stop }
    }

    /// The instruction or packet at `address` in the instruction set that is in force, and its size.
    #[doc(hidden)]
    pub fn code_at(&mut self, address: u64) -> Option<(Vec<Code>, u64)> {
        let position = Position::at(address | self.position.marked & self.fetcher.mode_bit);
        let fetched = self.fetcher.fetch(&position, &self.core.memory).ok()?;
        Some((fetched.codes, fetched.size))
    }

    /// The features that are in force, and the schedule model.
    #[doc(hidden)]
    pub fn processor(&self) -> (u64, &'static Model) {
        (self.fetcher.features(&self.position), &self.tables.models[self.processor.model.index()])
    }

    /// The assembly of the next instruction or packet.
    pub(super) fn text(&mut self) -> String {
        let (tables, address, mut text) = (self.tables, self.pc(), String::new());
        let Ok(fetched) = self.fetcher.fetch(&self.position, &self.core.memory) else {
            return text;
        };
        let place = |out: &mut String, arg: &Arg| {
            if let Arg::Number(distance) = *arg {
                put!(out, "{:#x}", address.wrapping_add_signed(distance) & tables.last_address());
            }
        };
        let (suffix, codes): (Vec<_>, Vec<_>) =
            fetched.codes.iter().partition(|code| tables.suffix(code.id).is_some());
        for code in codes {
            text += if text.is_empty() { "" } else { "; " };
            print(&mut text, tables, &tables[code.id].form, &code.args, &place);
        }
        if let Some(rules) = tables.packets {
            text = format!("{} {text}", rules.open);
        }
        tdc_mc::code::print_close(&mut text, tables, suffix.first().map(|code| code.id));
        text.replace('\t', " ")
    }
}
