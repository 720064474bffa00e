//! Machine code as text that reads back.
//!
//! ```text
//! b1(%3:GPR):
//!   %5:GPR = ADD %3, Number(1)
//!   CMP %5, Number(10) ; implicit-def $cpsr
//!  +Bcc LT, taken
//!   -> b1(%5)
//!   -> b2()
//! ```
//!
//! `+` marks an instruction that is glued to the one before, and `|` one that is in its packet. A
//! virtual register has its pool where it is written. An operand has its role before it, unless
//! that is the plain one for its side of the `=`.

use tdc_ir::graph::BlockId;
use tdc_ir::text::{Reader, Text, Writer};
use tdc_ir::{AccessKind, Address, Alignment, Base, Result, text_of_enum, text_of_struct};
use tdc_tables::{AlternativeId, ConventionId, InstructionId, PoolId, Reg, Role, Tables};

use crate::{
    Block, Function, Inst, Memory, Opcode, Operand, RegOperand, State, Successor, Unwinding, VReg,
};

/// What an instruction has besides its operands and its links to the one before.
#[derive(Default)]
struct Marks {
    memory: Option<Memory>,
    pinned: bool,
    stays_near_use: bool,
    inserted: bool,
    frame_state: u8,
    location: u32,
}

text_of_struct!(Marks { memory, pinned, stays_near_use, inserted, frame_state, location });
text_of_struct!(Function { layout, scratch, jump_temporaries, reserved, saved, unwinding, frame_head, is_unfolded, frame_size, patch_offset } skip { tail_callees, blocks, operands, pools, accesses, tracking, sizes });
text_of_struct!(Block { table, is_dead_end, alignment, is_usually_taken, rounds, frame_state } skip { params, insts, successors });
text_of_struct!(Unwinding { states, body, saved });
text_of_struct!(State = State { base: Reg(0), offset: 0, has_saved: false, is_signed: false };
    { base, offset, has_saved, is_signed });

// An instruction of the description is written by its name instead.
text_of_enum!(Opcode { Real(id), Copy, Undef, FrameAddress, Spill, Reload, Keep, Assembly(index), Data });

impl Text for Memory {
    fn write(&self, writer: &mut Writer) {
        writer.text(if self.loads { "load " } else { "" }).text(if self.stores {
            "store "
        } else {
            ""
        });
        writer
            .unless(&AccessKind::Plain, ["", " "], &self.kind)
            .text("align ")
            .put(&self.alignment);
        if let Some((address, size)) = self.place {
            writer.text(" size ").put(&size).text(" at ").put(&address.base).offset(address.offset);
        }
    }

    fn read(reader: &mut Reader) -> Result<Memory> {
        let (loads, stores) = (reader.eat("load"), reader.eat("store"));
        let kind = reader.get().unwrap_or(AccessKind::Plain);
        let (alignment, mut place): (Alignment, _) = (reader.expect("align")?.get()?, None);
        if let Some(size) = reader.after("size")? {
            let base: Base = reader.expect("at")?.get()?;
            place = Some((Address { base, offset: reader.offset()? }, size));
        }
        Ok(Memory { loads, stores, kind, alignment, place })
    }
}

/// The name of each register in a dump. One that an earlier register has gets a number.
pub fn register_names(tables: &Tables) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (index, register) in tables.registers.registers.iter().enumerate() {
        let is_taken = names.iter().any(|name| name == register.name);
        names.push(if is_taken {
            format!("{}.{index}", register.name)
        } else {
            register.name.to_owned()
        });
    }
    names
}

pub fn write_code(function: &Function, tables: &'static Tables, writer: &mut Writer) {
    writer.unless(&Function::default(), ["code ", "\n"], function);
    let mut printer = Printer { function, tables, writer };
    for id in
        if function.layout.is_empty() { function.graph().order } else { function.layout.clone() }
    {
        printer.block(id);
    }
}

struct Printer<'p, 'w> {
    function: &'p Function,
    tables: &'static Tables,
    writer: &'p mut Writer<'w>,
}

impl Printer<'_, '_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        self.writer.put(&id).text("(");
        for (index, &param) in block.params.iter().enumerate() {
            self.writer.text(if index == 0 { "" } else { ", " });
            self.virtual_register(RegOperand::new(param, Role::Def), true);
        }
        self.writer.text("):").unless(&Block::default(), [" ", ""], block).text("\n");
        for inst in &block.insts {
            self.instruction(inst);
        }
        for successor in &block.successors {
            self.writer.text("  -> ").put(&successor.to).text("(");
            self.writer
                .each(&successor.args, |writer, argument| _ = writer.text(&argument.to_string()));
            self.writer.text(")").unless(&None, [" weight ", ""], &successor.weight).text("\n");
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        self.writer.text(match (inst.is_parallel, inst.is_glued) {
            (true, true) => "|+",
            (true, false) => " |",
            (false, true) => " +",
            (false, false) => "  ",
        });
        let operands = self.function.operands(inst);
        let is_result = |operand: &&Operand| {
            operand.register().is_some_and(|own| !own.role.reads() && !own.is_implicit)
        };
        let (mut results, mut rest) =
            operands.split_at(operands.iter().take_while(is_result).count());
        if !results.is_empty() {
            self.operands(&mut results, usize::MAX, inst, Role::Def);
            self.writer.text(" = ");
        }
        match inst.opcode {
            Opcode::Real(id) => self.writer.name(self.tables[id].form.name),
            pseudo => self.writer.put(&pseudo),
        };
        self.writer.text(if rest.is_empty() { "" } else { " " });
        self.operands(&mut rest, usize::MAX, inst, Role::Use);
        let marks = Marks {
            memory: self.function.memory(inst).copied(),
            pinned: inst.is_pinned,
            stays_near_use: inst.stays_near_use,
            inserted: inst.is_inserted,
            frame_state: inst.frame_state,
            location: self.writer.locate(self.function.source_location(inst)),
        };
        self.writer.unless(&Marks::default(), [" ", ""], &marks);
        self.unnamed_registers(inst);
        self.writer.text("\n");
    }

    /// They follow from the description, so they are a comment.
    fn unnamed_registers(&mut self, inst: &Inst) {
        let (tables, mut separator) = (self.tables, " ; ");
        let alternatives =
            self.function.operands(inst).iter().filter_map(|operand| match *operand {
                Operand::Alternative(id) => Some(&tables[id].form),
                _ => None,
            });
        for form in alternatives.chain(inst.real().map(|id| &tables[id].form)) {
            for (registers, word) in [(form.uses, "implicit "), (form.defs, "implicit-def ")] {
                for reg in registers {
                    self.writer.text(std::mem::replace(&mut separator, ", ")).text(word).put(reg);
                }
            }
        }
    }

    /// Takes up to `count` operands from `rest`, each with those of its alternative.
    fn operands(&mut self, rest: &mut &[Operand], count: usize, inst: &Inst, plain: Role) {
        for index in 0..count {
            let Some(&operand) = rest.split_off_first() else { break };
            let writer = self.writer.text(if index == 0 { "" } else { ", " });
            match operand {
                Operand::Reg(register) => self.register(register, inst, plain),
                Operand::Imm(value) => value.write(writer),
                Operand::Symbol(symbol, offset) => _ = writer.put(&symbol).offset(offset.into()),
                Operand::Slot(slot) => slot.write(writer),
                Operand::Pad(number) => _ = writer.text("pad").put(&number),
                Operand::Arguments(bytes) => _ = writer.text("arguments ").put(&bytes),
                Operand::Lowers(bytes) => _ = writer.text("lowers ").put(&i64::from(bytes)),
                Operand::Taken => _ = writer.text("taken"),
                Operand::Block(block) => block.write(writer),
                Operand::Registers(set) => _ = writer.text(&format!("registers({set:#b})")),
                Operand::Clobbers(id, spared) => {
                    writer.text("clobbers(").name(self.tables[id].name);
                    writer.unless(&0, [" but ", ""], &spared).text(")");
                }
                Operand::Alternative(id) => {
                    let form = &self.tables[id].form;
                    writer.name(form.name);
                    if !form.operands.is_empty() {
                        self.writer.text("(");
                        self.operands(rest, form.operands.len(), inst, plain);
                        self.writer.text(")");
                    }
                }
            }
        }
    }

    fn register(&mut self, register: RegOperand, inst: &Inst, plain: Role) {
        self.writer.text(if register.is_implicit { "implicit " } else { "" });
        self.writer.unless(&plain, ["", " "], &register.role);
        let Some(reg) = register.phys() else {
            return self.virtual_register(register, register.role.writes());
        };
        self.writer.put(&reg);
        // A copy or a spill still needs the pool, to choose its recipe.
        if register.virt().is_some() && inst.real().is_none() {
            self.writer.text("(");
            self.virtual_register(register, true);
            self.writer.text(")");
        }
    }

    fn virtual_register(&mut self, register: RegOperand, with_pool: bool) {
        let Some(virt) = register.virt() else { return };
        self.writer.text(&virt.to_string()).unless(&None, [".", ""], &register.part);
        if with_pool {
            self.writer.text(":").name(self.tables[self.function.pools[virt]].name);
        }
    }
}

/// The code ends at an empty line.
pub fn read_code(reader: &mut Reader, tables: &'static Tables) -> Result<Function> {
    let mut parser = Parser { function: Function::default(), tables, reader };
    if let Some(function) = parser.reader.after("code")? {
        parser.function = function;
        parser.reader.end_line()?;
    }
    let mut block = parser.block()?;
    while !parser.reader.is_at_line_end() {
        if parser.reader.eat("->") {
            parser.successor(block)?;
        } else if parser.reader.clone().numbered("b").is_some() {
            block = parser.block()?;
        } else {
            let inst = parser.instruction()?;
            parser.function.blocks[block].insts.push(inst);
        }
    }
    Ok(parser.function)
}

struct Parser<'p, 'r> {
    function: Function,
    tables: &'static Tables,
    reader: &'p mut Reader<'r>,
}

impl Parser<'_, '_> {
    /// The place among `names` of the one that is next.
    fn find(&mut self, what: &str, mut names: impl Iterator<Item = &'static str>) -> Result<u16> {
        let mut after = self.reader.clone();
        let name = after.name().ok();
        let index = names.position(|known| Some(known) == name.as_deref());
        let index = index.ok_or_else(|| self.reader.expected(what))?;
        *self.reader = after;
        Ok(index as u16)
    }

    fn block_named(&mut self) -> Result<BlockId> {
        let id = self.reader.get()?;
        while !self.function.blocks.is_valid(id) {
            self.function.blocks.push(Block::default());
        }
        Ok(id)
    }

    /// Virtual registers in brackets.
    fn arguments(&mut self) -> Result<Vec<VReg>> {
        let mut all = Vec::new();
        self.reader.expect("(")?;
        while !self.reader.eat(")") {
            all.extend(self.virtual_register()?.virt());
            self.reader.eat(",");
        }
        Ok(all)
    }

    fn block(&mut self) -> Result<BlockId> {
        let (id, params) = (self.block_named()?, self.arguments()?.into());
        let marks =
            if self.reader.expect(":")?.is_at("{") { self.reader.get()? } else { Block::default() };
        self.function.blocks[id] = Block { params, ..marks };
        self.reader.end_line()?;
        Ok(id)
    }

    fn successor(&mut self, from: BlockId) -> Result<()> {
        let (to, args) = (self.block_named()?, self.arguments()?.into());
        self.function.blocks[from].successors.push(Successor {
            to,
            args,
            weight: self.reader.after("weight")?,
        });
        self.reader.end_line()
    }

    fn instruction(&mut self) -> Result<Inst> {
        let (is_parallel, is_glued) = (self.reader.eat("|"), self.reader.eat("+"));
        let mut operands = Vec::new();
        if self.is_at_register() {
            self.operands(Role::Def, &mut operands)?;
            self.reader.expect("=")?;
        }
        let opcode = self.opcode()?;
        if !self.reader.is_at_line_end() && !self.reader.is_at("{") {
            self.operands(Role::Use, &mut operands)?;
        }
        let marks = if self.reader.is_at("{") { self.reader.get()? } else { Marks::default() };
        self.reader.end_line()?;
        Ok(Inst {
            memory: marks.memory.map(|memory| self.function.accesses.push(memory)).into(),
            is_glued,
            is_parallel,
            is_pinned: marks.pinned,
            stays_near_use: marks.stays_near_use,
            is_inserted: marks.inserted,
            frame_state: marks.frame_state,
            location: marks.location,
            ..self.function.inst(opcode, &operands)
        })
    }

    fn opcode(&mut self) -> Result<Opcode> {
        if !self.reader.is_at("Real")
            && let Ok(pseudo) = self.reader.get()
        {
            return Ok(pseudo);
        }
        let names = self.tables.instructions.iter().map(|own| own.form.name);
        Ok(Opcode::Real(InstructionId(self.find("an instruction", names)?)))
    }

    fn operands(&mut self, plain: Role, all: &mut Vec<Operand>) -> Result<()> {
        loop {
            all.push(self.operand(plain)?);
            if matches!(all.last(), Some(Operand::Alternative(_))) && self.reader.eat("(") {
                self.operands(plain, all)?;
                self.reader.expect(")")?;
            }
            if !self.reader.eat(",") {
                return Ok(());
            }
        }
    }

    fn operand(&mut self, plain: Role) -> Result<Operand> {
        let (tables, word) = (self.tables, self.reader.peek());
        if self.is_at_register() {
            let (is_implicit, role) =
                (self.reader.eat("implicit"), self.reader.get().unwrap_or(plain));
            let register = self.register()?.with_role(role);
            return Ok(Operand::Reg(if is_implicit { register.implicit() } else { register }));
        }
        Ok(if let Ok(id) = self.find("", tables.alternatives.iter().map(|own| own.form.name)) {
            Operand::Alternative(AlternativeId(id))
        } else if self.reader.is_at("-") || word.starts_with(|first: char| first.is_ascii_digit()) {
            Operand::Imm(self.reader.get()?)
        } else if word.starts_with("slot") {
            Operand::Slot(self.reader.get()?)
        } else if let Some(number) = self.reader.numbered("pad") {
            Operand::Pad(number)
        } else if let Some(bytes) = self.reader.after("arguments")? {
            Operand::Arguments(bytes)
        } else if let Some(bytes) = self.reader.after::<i64>("lowers")? {
            Operand::Lowers(bytes as i32)
        } else if self.reader.eat("taken") {
            Operand::Taken
        } else if word.starts_with('b') {
            Operand::Block(self.block_named()?)
        } else if self.reader.eat("registers(") {
            let set =
                self.reader.word(|word| u64::from_str_radix(word.strip_prefix("0b")?, 2).ok());
            let set = set.ok_or_else(|| self.reader.expected("a binary number"))?;
            self.reader.expect(")")?;
            Operand::Registers(set)
        } else if self.reader.eat("clobbers(") {
            let id = self.find("a convention", tables.conventions.iter().map(|own| own.name))?;
            let spared = self.reader.after("but")?.unwrap_or(0);
            self.reader.expect(")")?;
            Operand::Clobbers(ConventionId(id), spared)
        } else {
            Operand::Symbol(self.reader.get()?, self.reader.offset()?)
        })
    }

    fn is_at_register(&self) -> bool {
        let mut ahead = self.reader.clone();
        ahead.eat("implicit");
        let _role = ahead.get::<Role>();
        ahead.is_at("$") || ahead.peek().starts_with('%')
    }

    fn register(&mut self) -> Result<RegOperand> {
        if !self.reader.is_at("$") {
            return self.virtual_register();
        }
        let reg = self.reader.get()?;
        if !self.reader.eat("(") {
            return Ok(RegOperand::fixed(reg));
        }
        let mut register = self.virtual_register()?;
        register.assign(Some(reg));
        self.reader.expect(")")?;
        Ok(register)
    }

    fn virtual_register(&mut self) -> Result<RegOperand> {
        let parsed = self.reader.word(|word| {
            let mut numbers = word.strip_prefix('%')?.split('.');
            let number: u32 = numbers.next()?.parse().ok().filter(|&number| number < 1 << 20)?;
            Some((VReg::from_u32(number), numbers.next().map(str::parse).transpose().ok()?))
        });
        let (virt, part) = parsed.ok_or_else(|| self.reader.expected("a virtual register"))?;
        while !self.function.pools.is_valid(virt) {
            self.function.pools.push(PoolId(0));
        }
        if self.reader.eat(":") {
            let names = self.tables.registers.pools.iter().map(|pool| pool.name);
            self.function.pools[virt] = PoolId(self.find("a pool", names)?);
        }
        Ok(part.map_or(RegOperand::read(virt), |part| RegOperand::read(virt).part(part)))
    }
}
