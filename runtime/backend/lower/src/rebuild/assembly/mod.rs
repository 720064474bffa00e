//! Inline assembly: gives each operand registers, memory or a text, as its constraint asks.
//!
//! All of it is taken to be volatile, to access memory, and to overwrite the flags. The allocator
//! chooses its registers, with two exceptions that are chosen here: neighbours for a value that
//! needs a pair, and the results of assembly that jumps, which must be there on every edge.

mod constraints;
mod dialect;
mod jump;
mod template;

use smallvec::{SmallVec, smallvec};
use tdc_ir::{
    Access, Alignment, Build, InlineAssembly, Manner, NodeId, Nodes, Passed, Prototype, Site,
    Symbol,
};
use tdc_tables::{Op, Reg, Role, Ty};

use crate::builder::Builder;
use crate::rebuild::Rebuild;
use constraints::{Choice, Operand, Registers, choose, clobber};
use tdc_cpu::objects::{Assembly, Fragment, Holder};
use template::{Shown, Template};

pub(crate) use constraints::named_register;
pub(crate) use jump::{Jump, reload_jump_results};

/// An output that the assembly leaves in registers.
#[derive(Clone)]
struct Output {
    /// The index of its first register among the operands.
    first: usize,
    registers: Registers,
    ty: Ty,
    is_flag: bool,
    /// Where it is to be stored, unless it is a result.
    address: Option<NodeId>,
}

/// One statement, as far as its operands have been placed.
#[derive(Default)]
struct Statement {
    assembly: Assembly,
    outputs: Vec<Output>,
    inputs: Nodes,
    /// The registers that are named by the constraints or have been chosen here.
    named: Vec<Reg>,
    chosen: Vec<(Reg, Role)>,
    /// Those that the allocator will choose from, for the operands that are left to it.
    open_classes: Vec<&'static [Reg]>,
    jumps: bool,
}

impl Rebuild<'_> {
    pub(crate) fn assembly(&mut self, id: NodeId) -> Nodes {
        let site = &self.old.sites[self.old[id].index()];
        let site = site.with_values(self.all_parts(&site.values));
        match site.manner {
            Manner::Assembly(index) => {
                let (text, count) = (
                    self.new.objects.assemblies[index as usize].clone(),
                    self.new.objects.statements.len(),
                );
                let results = self.new.plain_assembly(&text, &site);
                if let Some(statement) = self.new.objects.statements.get_mut(count) {
                    statement.origin = self.old.origin(id);
                }
                results
            }
            Manner::AssemblyGoto(index) => {
                self.start_jump(index, site);
                Nodes::new()
            }
            _ => unreachable!("the verifier checks this"),
        }
    }
}

impl Builder<'_> {
    /// Assembly that the compiler itself adds.
    pub(crate) fn own_assembly(
        &mut self,
        text: &InlineAssembly,
        values: &[NodeId],
        results: &[Ty],
    ) -> Nodes {
        let prototype = Prototype::of_scalars(values.iter().map(|&value| self.ty(value)), results);
        self.plain_assembly(text, &Site { prototype, values: values.into(), ..Site::default() })
    }

    fn plain_assembly(&mut self, text: &InlineAssembly, site: &Site) -> Nodes {
        match self.statement(text, site, None) {
            Ok((outputs, held)) => {
                outputs.iter().filter_map(|output| self.deliver(output, &held)).collect()
            }
            Err(why) => Passed::elements(&site.prototype.results)
                .chain([Ty::Void])
                .map(|ty| self.fail(ty, why.clone()))
                .collect(),
        }
    }

    /// Makes the node. Gives the outputs, and the values of their registers unless it has `labels`.
    fn statement(
        &mut self,
        text: &InlineAssembly,
        site: &Site,
        labels: Option<&[Symbol]>,
    ) -> Result<(Vec<Output>, Nodes), String> {
        let mut statement = Statement { jumps: labels.is_some(), ..Statement::default() };
        let operands =
            self.read_operands(&text.constraints, site, &mut statement.assembly.clobbers)?;
        let choices = choose(self.cpu, &self.dag, &operands)?;
        statement.named.clone_from(&statement.assembly.clobbers);
        for choice in &choices {
            match *choice {
                Choice::Registers(Registers { holder: Holder::Fixed(reg), .. }) => {
                    statement.named.push(reg)
                }
                Choice::Registers(Registers { class, is_pair: false, .. }) => {
                    statement.open_classes.push(self.cpu.tables[class].members)
                }
                _ => {}
            }
        }
        let shown =
            self.place_operands(&mut statement, &operands, &choices, labels.unwrap_or_default())?;
        let index = u16::try_from(self.objects.statements.len())
            .map_err(|_| "a function has too much inline assembly")?;
        let template =
            Template { cpu: self.cpu, unique: format!("{}_{index}", self.context.id.as_u32()) };
        let Statement { mut assembly, outputs, inputs, jumps, .. } = statement;
        assembly.fragments = match text.is_reversed {
            true => template
                .fragments(&dialect::unreversed(self.cpu.tables, &text.template)?, &shown)?,
            false => template.fragments(&text.template, &shown)?,
        };
        for (choice, own) in choices.iter().zip(&shown) {
            if let Choice::Flag(_, text) = choice {
                // The text that reads the flag would run only on the way that takes no label.
                if jumps {
                    return Err("`asm goto` cannot have a flag as an output".into());
                }
                assembly.fragments.push(Fragment::Text("\n\t".into()));
                assembly.fragments.extend(template.fragments(text, &[*own])?);
            }
        }
        for &reg in &self.cpu.vacated {
            let is_result =
                assembly.operands.iter().any(|own| own.0 == Holder::Fixed(reg) && own.1.writes());
            assembly.clobbers.retain(|&own| own != reg);
            assembly.clobbers.extend((!is_result).then_some(reg));
        }
        self.objects.statements.push(assembly);
        let manner =
            if jumps { Manner::AssemblyGoto(index.into()) } else { Manner::Assembly(index.into()) };
        let mut site = Site { values: inputs, manner, ..Site::default() };
        for Output { registers, .. } in outputs.iter().filter(|_| !jumps) {
            site.prototype.results.extend(std::iter::repeat_n(
                Passed::scalar(registers.held),
                1 + usize::from(registers.is_pair),
            ));
        }
        Ok((outputs, self.push_with_results(Op::Assembly, &[], site)))
    }

    fn read_operands<'t>(
        &self,
        constraints: &'t str,
        site: &Site,
        clobbers: &mut Vec<Reg>,
    ) -> Result<Vec<Operand<'t>>, String> {
        const MISMATCH: &str = "the constraints do not agree with the operands";
        let mut results = Passed::elements(&site.prototype.results);
        let mut values = site.values.iter().zip(&site.prototype.parameters);
        let mut operands = Vec::new();
        for text in constraints.split(',').filter(|text| !text.is_empty()) {
            if text.starts_with('~') {
                clobbers.extend(clobber(self.cpu.tables, text)?);
                continue;
            }
            let is_indirect = text.trim_start_matches(['=', '&']).starts_with('*');
            let mut operand = Operand {
                text,
                is_output: text.starts_with('='),
                is_indirect,
                value: None,
                ty: None,
            };
            if operand.is_output && !is_indirect {
                operand.ty = Some(results.next().ok_or(MISMATCH)?);
            } else if !text.starts_with('!') {
                let (&value, passed) =
                    values.next().filter(|(_, passed)| passed.count == 1).ok_or(MISMATCH)?;
                if is_indirect && passed.ty != self.pointer {
                    return Err(MISMATCH.into());
                }
                operand.value = Some(value);
                operand.ty = if is_indirect { passed.pointee } else { Some(passed.ty) };
            }
            operands.push(operand);
        }
        if results.next().is_some() || values.next().is_some() {
            return Err(MISMATCH.into());
        }
        Ok(operands)
    }

    /// Gives how the template shows each.
    fn place_operands(
        &mut self,
        statement: &mut Statement,
        operands: &[Operand],
        choices: &[Choice],
        labels: &[Symbol],
    ) -> Result<Vec<Shown>, String> {
        let mut shown = vec![Shown::Number(0); operands.len()];
        // Results come first among the instruction's operands, wherever their constraints are.
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.is_output)
        {
            let (Choice::Registers(registers) | Choice::Flag(registers, _)) = choices[index] else {
                continue;
            };
            let is_tied = choices
                .iter()
                .any(|other| matches!(*other, Choice::Tied(output) if output == index));
            let first = statement.assembly.operands.len();
            let role = if operand.is_early() { Role::EarlyDef } else { Role::Def };
            for holder in
                self.holders(statement, registers, if is_tied { Role::Update } else { role })?
            {
                // A fixed register that is read too is kept from the other inputs anyway.
                let is_read = is_tied && matches!(holder, Holder::Fixed(_));
                statement.assembly.operands.push((holder, if is_read { Role::Def } else { role }));
            }
            let (ty, is_flag) =
                (operand.ty.unwrap_or(registers.held), matches!(choices[index], Choice::Flag(..)));
            statement.outputs.push(Output {
                first,
                registers,
                ty,
                is_flag,
                address: operand.value,
            });
            shown[index] = Shown::Registers(first, registers);
        }
        let mut labels = labels.iter();
        for (index, operand) in operands.iter().enumerate() {
            let next = statement.assembly.operands.len();
            shown[index] = match (choices[index], operand.value) {
                (Choice::Number(number), _) => Shown::Number(number),
                (Choice::Symbol(symbol, offset), _) => Shown::Symbol(symbol, offset),
                (Choice::Label, _) => Shown::Label(
                    *labels.next().ok_or("the constraints do not agree with the labels")?,
                ),
                (Choice::Memory(memory), Some(value)) => {
                    statement.inputs.push(if operand.is_indirect {
                        value
                    } else {
                        self.in_memory(value).0
                    });
                    statement.assembly.operands.push((Holder::Class(memory.base), Role::Use));
                    Shown::Memory(next, memory)
                }
                (Choice::Registers(registers), _) if !operand.is_output => {
                    let holders = self.holders(statement, registers, Role::Use)?;
                    statement
                        .assembly
                        .operands
                        .extend(holders.into_iter().map(|holder| (holder, Role::Use)));
                    statement.inputs.extend(self.split_input(operand, registers)?);
                    Shown::Registers(next, registers)
                }
                (Choice::Tied(output), _) if output < index && operands[output].is_output => {
                    self.tie(statement, operand, &operands[output], shown[output])?;
                    shown[output]
                }
                (Choice::Tied(_), _) => {
                    return Err(format!("the constraint `{}` names no output", operand.text));
                }
                _ => continue,
            };
        }
        Ok(shown)
    }

    /// Puts the value of `input` where `output` is.
    fn tie(
        &mut self,
        statement: &mut Statement,
        input: &Operand,
        output: &Operand,
        place: Shown,
    ) -> Result<(), String> {
        if let Shown::Registers(first, registers) = place {
            for (index, value) in (first..).zip(self.split_input(input, registers)?) {
                let holder = statement.assembly.operands[index].0;
                let role =
                    if let Holder::Class(_) = holder { Role::Tied(index as u8) } else { Role::Use };
                statement.assembly.operands.push((holder, role));
                statement.inputs.push(value);
            }
        } else if let Some(address) =
            output.value.filter(|&address| input.value != Some(address) || !input.is_indirect)
        {
            let value = self.input_value(input)?;
            let value = self.recast(value, output.ty.unwrap_or(self.ty(value)));
            self.store_anywhere(value, address);
        }
        Ok(())
    }

    fn input_value(&mut self, operand: &Operand) -> Result<NodeId, String> {
        match (operand.value, operand.ty) {
            (Some(address), Some(ty)) if operand.is_indirect => {
                Ok(self.load_whole(address, Access::plain(ty, Alignment::of(1))))
            }
            (Some(value), Some(_)) => Ok(value),
            _ => Err(format!("the operand for `{}` is too large for it", operand.text)),
        }
    }

    /// The first of a pair has the word that comes first in memory.
    fn split_input(&mut self, operand: &Operand, registers: Registers) -> Result<Nodes, String> {
        let (value, held) = (self.input_value(operand)?, registers.held);
        if !registers.is_pair {
            return Ok(smallvec![self.recast(value, held)]);
        }
        let whole = self.recast(value, Ty::int(2 * held.bits()));
        let high = self.with(Op::Srl, whole, held.bits().into());
        let [low, high] = [whole, high].map(|half| self.resize(half, held, Op::AnyExt));
        Ok(if self.cpu.tables.big_endian { smallvec![high, low] } else { smallvec![low, high] })
    }

    /// Stores an output, or else gives it. `held` has the value of each register of each output.
    fn deliver(&mut self, output: &Output, held: &[NodeId]) -> Option<NodeId> {
        let mut value = held[output.first];
        if output.registers.is_pair {
            let (bits, second) = (output.registers.held.bits(), held[output.first + 1]);
            let halves = if self.cpu.tables.big_endian { [second, value] } else { [value, second] };
            let [low, high] = halves.map(|half| self.resize(half, Ty::int(2 * bits), Op::ZExt));
            let high = self.with(Op::Shl, high, bits.into());
            value = self.binary(Op::Or, high, low);
        } else if output.is_flag {
            value = self.resize(value, output.ty.to_int(), Op::ZExt);
        }
        let value = self.recast(value, output.ty);
        let Some(address) = output.address else { return Some(value) };
        self.store_anywhere(value, address);
        None
    }

    /// The one or two registers of an operand. An input and an ordinary output may share theirs.
    fn holders(
        &self,
        statement: &mut Statement,
        registers: Registers,
        role: Role,
    ) -> Result<SmallVec<[Holder; 2]>, String> {
        let is_open = matches!(registers.holder, Holder::Class(_));
        if !(registers.is_pair || is_open && statement.jumps && role.writes()) {
            return Ok(smallvec![registers.holder]);
        }
        let (cpu, tables) = (self.cpu, self.cpu.tables);
        let members = tables[registers.class].members;
        let conflicts =
            |&(_, other): &(Reg, Role)| !matches!((role, other), (Role::Use, Role::Def));
        let chosen = statement.chosen.iter().filter(|entry| conflicts(entry)).map(|entry| &entry.0);
        let mut taken: Vec<Reg> =
            chosen.chain(&statement.named).chain(&cpu.scratch).copied().collect();
        taken.push(self.cpu.frame.frame_pointer);
        let is_free = |&reg: &Reg| {
            !tables[reg].reserved
                && !cpu.is_reserved(reg)
                && taken.iter().all(|&own| !cpu.overlap(own, reg))
        };
        let starting_at = |first: Reg| -> Option<SmallVec<[Reg; 2]>> {
            if !registers.is_pair {
                return Some(smallvec![first]);
            }
            // A register that is made of several may count by the numbers of those.
            let last = tables[first].parts.last().copied();
            let is_next = |other: Reg| match (last, tables[other].parts.first()) {
                (Some(last), Some(&next)) => tables[next].encoding == tables[last].encoding + 1,
                _ => tables[other].encoding == tables[first].encoding + 1,
            };
            let second = members.iter().find(|&&other| is_next(other))?;
            Some(smallvec![first, *second])
        };
        let found = match registers.holder {
            Holder::Fixed(reg) => cpu.view(registers.class, reg).and_then(starting_at),
            Holder::Class(_) => {
                let firsts = members
                    .iter()
                    .filter(|&&reg| !registers.is_pair || tables[reg].encoding % 2 == 0);
                let is_scarce = |&reg: &Reg| {
                    let mut narrower =
                        statement.open_classes.iter().filter(|own| own.len() < members.len());
                    narrower.any(|own| own.iter().any(|&other| cpu.overlap(other, reg)))
                };
                firsts
                    .filter_map(|&first| starting_at(first))
                    .filter(|own| own.iter().all(is_free))
                    .min_by_key(|own| own.iter().any(is_scarce))
            }
        };
        let found = found.ok_or("inline assembly needs more registers than are free")?;
        statement.chosen.extend(found.iter().map(|&reg| (reg, role)));
        Ok(found.into_iter().map(|reg| Holder::Fixed(tables[reg].storage)).collect())
    }
}
