//! Builds and runs a program that takes each case from one state to the next.
//!
//! The states have fixed addresses, so a case can point at its own memory. Each group of cases is
//! written out as soon as it has run, so a crash shows where it happened.

use tdc_backend::Output;
use tdc_mc::assembler::assemble;
use tdc_mc::code::{Known, Site, encode, is_forwarding};
use tdc_mc::link::{Memory, Region};
use tdc_mc::{link, put};
use tdc_tables::Tables;

use super::state::{GAP, Layout, State, WINDOW};
use super::{Case, Prober};

/// What a case may take in code, with its calls.
const CODE_PER_CASE: usize = 96;
const MAX_CASES: usize = 2000;
/// The most cases of one instruction or pattern.
pub(super) const MAX_GROUP: usize = 128;

pub(super) struct Program {
    pub(super) groups: Vec<Vec<Case>>,
    count: usize,
    capacity: usize,
    code_size: u64,
    /// The address of the first state.
    data: u64,
    state_size: usize,
    window: usize,
}

impl Program {
    pub(super) fn new(tables: &Tables, layout: &Layout, memory: &Memory) -> Program {
        let rom = rom(tables, memory);
        let room = |region: Region| {
            let rest = tables.pointer.mask().saturating_sub(region.origin) / 4 * 3;
            region.size.unwrap_or(rest).min(1 << 30) as usize
        };
        let (fixed, page) =
            (layout.slots.len() * CODE_PER_CASE, tables.elf.page_size.max(16) as usize);
        let capacity = match memory.ram {
            Some(ram) => {
                (room(rom).saturating_sub(fixed) / CODE_PER_CASE).min(room(ram) / layout.size)
            }
            None => room(rom).saturating_sub(fixed + page) / (layout.size + CODE_PER_CASE),
        };
        let capacity = capacity.clamp(1, MAX_CASES);
        let mut code_size = fixed + capacity * CODE_PER_CASE;
        if memory.ram.is_none() {
            code_size =
                (rom.origin as usize + code_size).next_multiple_of(page) - rom.origin as usize;
        }
        Program {
            groups: Vec::new(),
            count: 0,
            capacity,
            code_size: code_size as u64,
            data: memory.ram.map_or(rom.origin + code_size as u64, |ram| ram.origin),
            state_size: layout.size,
            window: layout.window,
        }
    }

    /// How many cases the next group may have.
    pub(super) fn room(&self) -> usize {
        (self.capacity - self.count).min(MAX_GROUP)
    }

    pub(super) fn has_room(&self) -> bool {
        self.count == 0 || self.room() == MAX_GROUP
    }

    pub(super) fn add(&mut self, cases: Vec<Case>) {
        self.count += cases.len();
        self.groups.push(cases);
    }

    /// The address of the middle of the window, for a case of the next group.
    pub(super) fn middle(&self, case: usize) -> u64 {
        self.data + ((self.count + case) * self.state_size + self.window + WINDOW / 2) as u64
    }
}

/// Where the code goes.
pub(super) fn rom(tables: &Tables, memory: &Memory) -> Region {
    memory.rom.unwrap_or(Region::new(if tables.pointer.bits() > 16 { 0x10_0000 } else { 0 }, None))
}

impl Prober<'_> {
    /// The final states of each group that ran to its end, and how the program ended.
    pub(super) fn execute(
        &mut self,
        program: &Program,
    ) -> Result<(Vec<Vec<State>>, String), String> {
        // The assembly includes each group's states by its number.
        let states = |group: &str| {
            let mut bytes = Vec::new();
            let cases = group.parse().ok().and_then(|index: usize| program.groups.get(index));
            cases
                .into_iter()
                .flatten()
                .for_each(|case| self.layout.write(&case.before, &mut bytes));
            Ok(bytes.split_off(GAP.min(bytes.len())))
        };
        let mut memory = Memory::default();
        (memory.rom, memory.ram) = (Some(rom(self.tables, self.memory)), self.memory.ram);
        memory.loads_in_place = true;
        let source = self.source(program)?;
        let build = || {
            let assembled = assemble(self.tables, self.features, &source, &states);
            let object =
                Output::assembled(assembled, &source).map_err(|error| error.to_string())?.object;
            link::link(self.tables, &link::read(&[("probe", &object)])?, &memory)
        };
        let built = build()
            .map_err(|why| format!("cannot build a program from `Probe` and `Probed`: {why}"))?;
        let (output, ending) = (self.run)(&built)?;
        let mut rest = &output[..];
        let results = program.groups.iter().map_while(|cases| {
            let bytes = rest.split_off(..cases.len() * self.layout.size)?;
            Some(bytes.chunks(self.layout.size).map(|state| self.layout.read(state)).collect())
        });
        Ok((results.collect(), ending))
    }

    fn source(&self, program: &Program) -> Result<String, String> {
        let (tables, layout, recipe) = (self.tables, &self.layout, self.layout.recipe);
        let mut out = String::new();
        let applicable = tables
            .assembly
            .directives
            .iter()
            .filter(|line| line.is_printed && line.requires.holds(self.features));
        applicable.for_each(|line| put!(out, "{}\n", line.text));
        let pushed =
            if tables.frame.return_address.is_some() { 0 } else { tables.pointer.bytes() as usize };
        let each = |slot: &super::state::Slot, text: &str| {
            text.replace("$reg", tables[slot.reg].name)
                .replace("$offset", &(slot.offset + pushed).to_string())
                + "\n"
        };
        let loads: String = layout.slots.iter().map(|slot| each(slot, slot.group.load)).collect();
        let stores: String =
            layout.slots.iter().rev().map(|slot| each(slot, slot.group.store)).collect();
        put!(out, ".text\n.Lload:\n{loads}{0}\n.Lstore:\n{stores}{0}\n", recipe.return_);
        put!(out, ".globl _start\n.type _start,{}function\n_start:\n", tables.assembly.type_prefix);

        let [load, store] = [".Lload", ".Lstore"].map(|label| recipe.call.replace("$to", label));
        let advance = recipe.advance.replace("$size", &layout.size.to_string());
        let mut data = String::new();
        for (index, cases) in program.groups.iter().enumerate() {
            // These symbols are global, so that no relocation needs a large addend.
            put!(data, ".globl first{index}, stack{index}\nfirst{index}: .zero {GAP}\n");
            put!(data, "stack{index}: .incbin \"{index}\"\n");
            put!(out, "{}\n", recipe.set_stack.replace("$start", &format!("stack{index}")));
            for case in cases {
                put!(out, "{load}\n");
                self.put_code(&mut out, case, program.data)?;
                put!(out, "{store}\n{advance}\n");
            }
            let size = cases.len() * layout.size;
            put!(
                out,
                "{}\n",
                recipe
                    .write
                    .replace("$start", &format!("first{index}"))
                    .replace("$size", &size.to_string())
            );
        }
        put!(out, "{}\n.ltorg\n.org {}\n.data\n{data}", recipe.exit, program.code_size);
        Ok(out)
    }

    /// Writes bytes, so that no assembler can choose another instruction. `data` is where the first
    /// state is.
    fn put_code(&self, out: &mut String, case: &Case, data: u64) -> Result<(), String> {
        let tables = self.tables;
        for (position, code) in case.codes.iter().enumerate() {
            // Only an instruction and what it forwards from share a packet.
            let continues =
                case.codes.get(position + 1).is_some_and(|next| is_forwarding(tables, next));
            let site = Site { continues, ..Site::default() };
            let encoded = encode(tables, code, site, &|_| Known::Elsewhere)
                .map_err(|why| format!("`{}`: {}", self.text(&case.codes), why.explain(tables)))?;
            let mut separator = ".byte ";
            for (byte, offset) in encoded.bytes.iter().zip(0..) {
                for fixup in encoded.fixups.iter().filter(|fixup| fixup.offset == offset) {
                    // A weak symbol stays one, where another would become a large addend.
                    let (name, relocation) = (out.len(), tables[fixup.relocation].name);
                    let distance = case.symbols[fixup.value as usize].wrapping_sub(data) as i64;
                    put!(out, "\n.weak symbol{name}\n.set symbol{name}, first0{distance:+}\n");
                    put!(out, ".reloc ., {relocation}, symbol{name}{:+}\n", fixup.adjust);
                    separator = ".byte ";
                }
                put!(out, "{}{byte}", std::mem::replace(&mut separator, ","));
            }
            out.push('\n');
        }
        Ok(())
    }
}
