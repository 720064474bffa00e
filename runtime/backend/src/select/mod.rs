//! Instruction selection.
//!
//! Blocks and nodes are visited last to first, so every user of a value is seen before the value. A
//! node gets instructions only if it has an effect or some instruction asked for it in a register:
//! one that every user folded costs nothing. Pure nodes may be folded across blocks. A load is
//! folded only if no effect lies between it and its user, and a volatile one only into a store.

mod assembly;
mod emit;
mod runs;

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_ir::graph::{BlockId, table};
use tdc_ir::{DYNAMIC, Dag, Data, Manner, NodeId, OUTGOING, Symbol, Table, count_uses};
use tdc_tables::{Op, PatternId, PoolId, Reg, Role};

use tdc_cpu::Cpu;
use tdc_cpu::failure::Result;
use tdc_cpu::matcher::{Facts, Scratch};
use tdc_cpu::objects::Objects;
use tdc_cpu::trace::Choice;
use tdc_machine::Tracking;
use tdc_machine::{Block, Function, Inst, Opcode, Operand, RegOperand, Successor, VReg};

/// Room for all that the patterns of most nodes capture.
const USUAL_CAPTURES: usize = 256;

/// `trace` gets the choice for each node, last node first.
pub(crate) fn select(
    dag: &mut Dag,
    objects: &Objects,
    cpu: &Cpu,
    trace: Option<&mut Vec<Choice>>,
) -> Result<Function> {
    let graph = dag.graph();
    let count = dag.nodes.len();
    let mut facts = Facts {
        uses: count_uses(dag, &graph),
        epochs: table(count),
        wanted: table(count),
        is_step: table(count),
    };
    let mut epoch = 0;
    for node in graph.order.iter().flat_map(|&block| dag.body(block)) {
        facts.epochs[node] = epoch;
        epoch += u32::from(dag[node].has_effect());
    }
    for edge in graph.order.iter().flat_map(|&block| &dag.blocks[block].edges) {
        for (&argument, param) in edge.args.iter().zip(&dag.blocks[edge.to].params) {
            let stepped = dag.with_constant(argument, Op::Add).map(|own| dag.op(own.0));
            facts.is_step[argument] |=
                dag.operands(argument).contains(param) || stepped == Some(Op::Param);
        }
    }
    let mut selector = Selector {
        cpu,
        objects,
        function: Function::default(),
        facts,
        scratch: Scratch::default(),
        registers: table(dag.nodes.len()),
        leaves: table(count),
        out: Vec::new(),
        held: Vec::new(),
        made: Vec::new(),
        constants: Vec::new(),
        operands: Vec::new(),
        dag,
        nesting: 0,
        is_making_constant: false,
        earlier: 0..0,
        folded: None,
        other_results: Vec::new(),
        recent_runs: Vec::new(),
        trace,
    };
    selector.function.operands.reserve(4 * count);
    selector.scratch.captures.reserve(USUAL_CAPTURES);
    selector.function.pools.reserve(count);
    selector.function.blocks.reserve(3 * selector.dag.blocks.len() / 2);
    selector.function.blocks.extend((0..selector.dag.blocks.len()).map(|_| Block::default()));
    graph.order.iter().rev().try_for_each(|&block| selector.block(block))?;
    if !objects.scopes.is_empty() {
        let mut tracking = Tracking::new(selector.dag.watched.clone(), objects.locations.len());
        for (id, value) in &selector.dag.watched {
            tracking.names[id] =
                value.node.and_then(|node| selector.registers[selector.dag.value_of(node)]);
        }
        selector.function.tracking = Some(tracking.into());
    }
    Ok(selector.function)
}

/// Values are seldom equal to a given one, and seldom negative.
fn usually_holds(dag: &Dag, test: NodeId) -> Option<bool> {
    let &[left, right] = dag.operands(test) else { return None };
    match (dag.op(test), dag.constant(right)) {
        _ if dag.op(left) == Op::And => None,
        (Op::Eq | Op::FOeq | Op::FUno, _) | (Op::Lt | Op::Le, Some(0)) => Some(false),
        (Op::Ne | Op::FUne | Op::FOrd, _) | (Op::Gt | Op::Ge, Some(0)) => Some(true),
        _ => None,
    }
}

struct Selector<'a> {
    cpu: &'a Cpu,
    dag: &'a mut Dag,
    objects: &'a Objects,
    function: Function,
    facts: Facts,
    scratch: Scratch,
    /// The register of each node that some instruction uses.
    registers: SecondaryMap<NodeId, Option<VReg>>,
    /// The pattern that last made each leaf, and for which registers. Constants recur.
    leaves: SecondaryMap<NodeId, Option<(PatternId, Option<PoolId>)>>,
    /// The instructions of the node that is being selected.
    out: Vec<Inst>,
    /// Instructions that must directly precede one that is not yet complete.
    held: Vec<Inst>,
    /// The results of the named steps of sequences.
    made: Vec<RegOperand>,
    /// The constants that the node's patterns have made. Each half of one may be read by another
    /// instruction of a group, and a register for each would be too many.
    constants: Vec<(NodeId, VReg)>,
    /// The operands so far of the instructions that are not yet complete.
    operands: Vec<Operand>,
    /// How many floating nodes are being made for one another.
    nesting: usize,
    /// The node whose pattern is being emitted is floating.
    is_making_constant: bool,
    /// The nodes of the block that have yet to be selected.
    earlier: Range<usize>,
    /// The volatile load that a later instruction makes.
    folded: Option<NodeId>,
    /// The nodes whose values are further results of a node that has yet to be selected.
    other_results: Vec<NodeId>,
    /// The registers of the latest runs, oldest first.
    recent_runs: Vec<Reg>,
    trace: Option<&'a mut Vec<Choice>>,
}

impl Selector<'_> {
    fn block(&mut self, block: BlockId) -> Result<()> {
        let range = self.dag.blocks[block].range.clone();
        let mut reversed = Vec::with_capacity(range.len());
        // The effects from here on, of those that are left, belong to a call that is dropped.
        let mut dropped = NodeId::from_u32(range.end as u32);
        for index in range.clone().rev() {
            let node = NodeId::from_u32(index as u32);
            self.earlier = range.start..index;
            dropped = self.needless_call(node).unwrap_or(dropped);
            let must_run =
                self.dag[node].has_effect() && node < dropped && self.folded != Some(node);
            if self.dag.is_placed(node) && (must_run || self.registers[node].is_some()) {
                let traced = self.trace.as_ref().map_or(0, |own| own.len());
                if self.dag[node].ends_block() {
                    self.edges(block, node)?;
                }
                self.node(node)?;
                let location = self.dag.locations[node];
                if let Some(trace) = &mut self.trace {
                    trace[traced..].iter_mut().for_each(|choice| choice.location = location);
                }
                reversed.extend(self.out.drain(..).rev().map(|inst| inst.located(location)));
                self.scratch.captures.clear();
                self.made.clear();
                self.constants.clear();
            }
        }
        reversed.reverse();
        self.function.blocks[block].insts = reversed;
        for param in self.dag.blocks[block].params.clone() {
            if self.facts.uses[param] > 0 {
                let register = self.register(param)?;
                self.function.blocks[block].params.push(register);
            }
        }
        Ok(())
    }

    /// Where its arguments start, if `id` is the call for an operation that every user has folded.
    fn needless_call(&self, id: NodeId) -> Option<NodeId> {
        if self.dag.op(id) != Op::Call {
            return None;
        }
        let site = &self.dag.sites[self.dag[id].index()];
        let mut results =
            (1..=site.result_registers.len() as u32).map(|at| NodeId::from_u32(id.as_u32() + at));
        site.operation_start.filter(|_| results.all(|result| self.registers[result].is_none()))
    }

    fn edges(&mut self, block: BlockId, terminator: NodeId) -> Result<()> {
        for edge in std::mem::take(&mut self.dag.blocks[block].edges) {
            let own = &mut self.function.blocks[block];
            own.rounds = own.rounds.or(edge.rounds);
            let mut successor = Successor::new(edge.to, edge.weight);
            for (index, &argument) in edge.args.iter().enumerate() {
                if self.facts.uses[self.dag.blocks[edge.to].params[index]] > 0 {
                    successor.args.push(self.copy_source(argument, None)?);
                }
            }
            self.function.blocks[block].successors.push(successor);
        }
        if let (Op::JumpIndirect | Op::AssemblyJump, Data::Index(table)) =
            (self.dag[terminator].op, self.dag[terminator].data)
        {
            self.function.blocks[block].table = Some(table);
        }
        self.function.blocks[block].is_usually_taken = self
            .dag
            .unpack(terminator, Op::Branch)
            .and_then(|[test]| usually_holds(self.dag, test));
        self.function.blocks[block].is_dead_end = self.dag[terminator].op == Op::Unreachable;
        Ok(())
    }

    fn node(&mut self, id: NodeId) -> Result<()> {
        let node = self.dag[id];
        match (node.op, node.data) {
            // Layout adds the jumps that turn out to be needed.
            (Op::Jump | Op::Invoke | Op::AssemblyJump | Op::Unreachable | Op::Result, _) => {}
            (Op::Assembly, _) => self.assembly(id)?,
            (Op::JumpIndirect, Data::Index(table))
                if matches!(self.objects.tables[table as usize], Table::Inline(_)) =>
            {
                self.table_jump(node.args()[0])?;
            }
            (Op::ReadReg, Data::Reg(reg)) => {
                let result = self.register(id)?;
                self.pseudo(
                    Opcode::Copy,
                    &[Operand::def(result), Operand::physical(reg, Role::Use)],
                );
            }
            (Op::WriteReg, Data::Reg(reg)) => self.write(reg, node.args()[0])?,
            (Op::Alloca, _) => {
                let result = self.register(id)?;
                self.pseudo(
                    Opcode::FrameAddress,
                    &[Operand::def(result), Operand::Slot(DYNAMIC), Operand::Imm(0)],
                );
            }
            (Op::Call | Op::TailCall | Op::Return, _) => self.transfer(id)?,
            (Op::OtherResult, _) => {
                self.register(node.args()[0])?;
                self.other_results.push(id);
            }
            _ if self.source(id) != id => {
                let (result, source) =
                    (self.register(id)?, self.materialise(self.source(id), None)?);
                self.pseudo(Opcode::Copy, &[Operand::def(result), Operand::read(source)]);
            }
            _ => {
                let first_inst = self.out.len();
                let result = match node.op {
                    Op::Permute => self.permute(id)?,
                    _ => self.compute(id, self.facts.wanted[id])?,
                };
                if !self.other_results.is_empty() {
                    self.deliver_others(id, first_inst)?;
                }
                // Division may trap, so it must stay behind the test that guards it.
                if matches!(node.op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem) {
                    for inst in &mut self.out[first_inst..] {
                        inst.is_pinned =
                            self.function.registers(inst).any(|register| register.role.reads());
                    }
                }
                if let (Some(result), Some(own)) = (result, self.registers[id]) {
                    self.deliver(result, own, first_inst);
                }
            }
        }
        Ok(())
    }

    /// The node in whose register the value of `node` already is. Another view of a vector needs no
    /// copy.
    #[inline]
    fn source(&self, mut node: NodeId) -> NodeId {
        loop {
            let inner = match (self.dag.op(node), self.dag.operands(node)) {
                (Op::Bitcast | Op::LowLanes, &[inner]) => inner,
                (Op::JoinLanes, &[low, high]) if self.dag.op(high) == Op::Undef => low,
                _ => return node,
            };
            let (to, from) = (self.dag.ty(node), self.dag.ty(inner));
            if !(to.is_vector() || from.is_vector()) || self.cpu.home(to) != self.cpu.home(from) {
                return node;
            }
            node = inner;
        }
    }

    /// Gives the further results of the instruction that has just been made for `id` to their
    /// nodes.
    fn deliver_others(&mut self, id: NodeId, first_inst: usize) -> Result<()> {
        let own: Vec<NodeId> =
            self.other_results.extract_if(.., |own| self.dag.operands(*own) == [id]).collect();
        let last = self.out[first_inst..].iter().rfind(|inst| inst.real().is_some());
        let results = last.into_iter().flat_map(|inst| self.function.registers(inst));
        let results: Vec<RegOperand> = results.take_while(|own| own.role.writes()).collect();
        for other in own {
            let result =
                results.get(self.dag[other].index()).ok_or("a pattern has too few results")?;
            let register = self.register(other)?;
            self.deliver(result.as_source(), register, first_inst);
        }
        Ok(())
    }

    /// Makes `own` hold `result`: by renaming, if an instruction has just made that, or else by a
    /// copy.
    fn deliver(&mut self, result: RegOperand, own: VReg, first_inst: usize) {
        let mut operands =
            self.out[first_inst..].iter().flat_map(|inst| self.function.registers(inst));
        let is_new =
            operands.any(|register| register.role.writes() && register.virt() == result.virt());
        drop(operands);
        match result.virt() {
            Some(made)
                if is_new
                    && result.part.is_none()
                    && self.function.constrain(self.cpu, own, self.function.pools[made]) =>
            {
                for inst in &self.out[first_inst..] {
                    self.function
                        .registers_mut(inst)
                        .filter(|reg| reg.virt() == Some(made))
                        .for_each(|reg| reg.rename(own));
                }
            }
            _ => self.pseudo(Opcode::Copy, &[Operand::def(own), Operand::Reg(result)]),
        }
    }

    /// A call or return, with the registers that its convention passes.
    fn transfer(&mut self, id: NodeId) -> Result<()> {
        let index = self.dag[id].index();
        let site = std::mem::take(&mut self.dag.sites[index]);
        let mut waiting: SmallVec<[_; 8]> = site.registers.iter().zip(&site.values).collect();
        while !waiting.is_empty() {
            // A value can stay in the register that it came in, if that is written later.
            let is_free = |&(&reg, _): &(&Reg, _)| {
                let mut others = waiting.iter().filter(|other| *other.0 != reg);
                others.all(|other| self.dag[*other.1].data != Data::Reg(reg))
            };
            let (&reg, &value) = waiting.remove(waiting.iter().position(is_free).unwrap_or(0));
            self.write(reg, value)?;
        }
        self.compute(id, None)?;
        if let Some([callee]) = self.dag.unpack(id, Op::TailCall) {
            self.function.tail_callees.push(match self.dag[callee].data {
                Data::Symbol { symbol: Symbol::Global(id), offset: 0, .. } => Some(id),
                _ => None,
            });
        }
        let is_call = self.dag[id].op == Op::Call;
        let clobbers = is_call.then(|| self.cpu.convention_of(&site.prototype)).transpose()?;
        let reads = site.registers.iter().map(|&reg| Operand::implicit(reg, Role::LateUse));
        let pad = if let Manner::Unwinds(pad) = site.manner {
            Some([Operand::Taken, Operand::Pad(pad)])
        } else {
            None
        };
        let caught = self
            .cpu
            .tables
            .frame
            .exception
            .iter()
            .filter(|reg| pad.is_some() && !site.result_registers.contains(reg));
        let writes = site
            .result_registers
            .iter()
            .chain(caught)
            .map(|&reg| Operand::implicit(reg, Role::LateDef));
        let more = reads
            .chain(writes)
            .chain((site.stack_bytes > 0).then_some(Operand::Arguments(site.stack_bytes)))
            .chain(clobbers.map(|convention| Operand::Clobbers(convention, 0)))
            .chain(pad.into_iter().flatten());
        let last =
            self.out.last_mut().expect("the generator checks that the pattern has an instruction");
        self.function.add_operands(last, more);
        Ok(())
    }

    fn write(&mut self, reg: Reg, value: NodeId) -> Result<()> {
        let source = self.copy_source(value, self.cpu.narrowest_pools[reg.index()])?;
        self.pseudo(Opcode::Copy, &[Operand::physical(reg, Role::Def), Operand::read(source)]);
        Ok(())
    }

    /// A register with `node`, which is only going to be copied. Making a constant is as cheap as
    /// copying it, so that one stays here.
    fn copy_source(&mut self, node: NodeId, wanted: Option<PoolId>) -> Result<VReg> {
        let node = self.source(node);
        if !self.dag[node].floating {
            return self.register(node);
        }
        let first = self.out.len();
        let register = self.materialise(node, wanted)?;
        if let [only] = &mut self.out[first..] {
            only.stays_near_use = true;
        }
        Ok(register)
    }

    fn home(&self, node: NodeId) -> Result<PoolId> {
        let ty = self.dag[node].ty;
        self.cpu.home(ty).ok_or_else(|| format!("no register class holds `{ty}`").into())
    }

    /// The register of a placed node, which now has to be computed.
    fn register(&mut self, node: NodeId) -> Result<VReg> {
        let node = self.dag.value_of(node);
        let source = self.source(node);
        let node = if self.dag[source].floating { node } else { source };
        if self.registers[node].is_none() {
            self.registers[node] = Some(self.function.pools.push(self.home(node)?));
        }
        Ok(self.registers[node].expect("set above"))
    }

    /// A new register with the value of a floating node.
    fn materialise(&mut self, node: NodeId, wanted: Option<PoolId>) -> Result<VReg> {
        let (opcode, more) = match self.dag[node].data {
            Data::Slot(slot, offset) => {
                (Opcode::FrameAddress, &[Operand::Slot(slot), Operand::Imm(offset.into())][..])
            }
            _ if self.dag[node].op == Op::Undef => (Opcode::Undef, &[][..]),
            _ => match self.compute(node, wanted)? {
                Some(result) if let (Some(register), None) = (result.virt(), result.part) => {
                    return Ok(register);
                }
                result => (
                    Opcode::Copy,
                    &[Operand::Reg(result.ok_or("a pattern for a value has no result")?)][..],
                ),
            },
        };
        let register = self.function.pools.push(self.home(node)?);
        let mut operands = SmallVec::<[Operand; 3]>::from_slice(more);
        operands.insert(0, Operand::def(register));
        self.pseudo(opcode, &operands);
        self.out.last_mut().expect("pushed above").stays_near_use = opcode == Opcode::Undef;
        Ok(register)
    }

    fn pseudo(&mut self, opcode: Opcode, operands: &[Operand]) {
        let mut inst = self.function.inst(opcode, operands);
        // These addresses change with the stack pointer.
        inst.is_pinned = matches!(operands, [_, Operand::Slot(OUTGOING | DYNAMIC), _]);
        self.out.push(inst);
    }
}
