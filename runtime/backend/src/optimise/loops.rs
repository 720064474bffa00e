//! Hands the counting of loops to the CPU, where it has a `HardwareLoop`.
//!
//! Lowering has given such a loop a counter of its rounds, and noted that on its branch. Only now is
//! it known whether the loop has calls, which would overwrite the CPU's counter. If it has none, the
//! counter and its branch give way to a start and an end.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_ir::graph::{BlockId, table};
use tdc_machine::recipe::fits;
use tdc_machine::{Flow, Function, Inst, Opcode, Operand, VReg};
use tdc_tables::{ConventionId, HardwareLoop, InstructionId, Kind, OperandKind};

/// The blocks of a loop that have a part in its counting. No edge among them is critical.
struct Counted<'a> {
    blocks: &'a [BlockId],
    entry: BlockId,
    header: BlockId,
    latch: BlockId,
    /// It is on the edge from the latch to the header.
    back: BlockId,
}

pub(crate) fn count_loops(function: &mut Function, flow: &Flow, cpu: &Cpu, own: ConventionId) {
    let Some(hardware) = cpu.hardware_loop() else { return };
    let end = &cpu.tables[hardware.end].form;

    // An end has no opposite, so nothing could be done if it did not reach.
    if !end.operands.is_empty() && cpu.tables.reach(hardware.end) < function.size_bound()
        || end.uses.iter().any(|reg| cpu.tables[own].callee_saved.contains(reg))
    {
        return;
    }
    let mut uses = None;
    for &latch in &flow.graph.order {
        if let Some(rounds) = function.blocks[latch].rounds.take()
            && let Some(counted) = Counted::at(latch, function, flow, cpu)
        {
            let uses = uses.get_or_insert_with(|| count_uses(function));
            counted.hand_over(function, cpu, hardware, uses, rounds);
        }
    }
}

fn count_uses(function: &Function) -> SecondaryMap<VReg, u32> {
    let mut uses = table(function.pools.len());
    for block in function.blocks.values() {
        let read = block.insts.iter().flat_map(|inst| registers(function, inst, false));
        let passed = block.successors.iter().flat_map(|edge| edge.args.iter().copied());
        read.chain(passed).for_each(|virt| uses[virt] += 1);
    }
    uses
}

/// The virtual registers that `inst` writes, or else those that it reads.
fn registers(function: &Function, inst: &Inst, writes: bool) -> SmallVec<[VReg; 4]> {
    let all = function.registers(inst);
    all.filter(|own| if writes { own.role.writes() } else { own.role.reads() })
        .filter_map(|own| own.virt())
        .collect()
}

impl<'a> Counted<'a> {
    fn at(latch: BlockId, function: &Function, flow: &'a Flow, cpu: &Cpu) -> Option<Counted<'a>> {
        let id = flow.loops.innermost[latch]?;
        let (header, blocks) =
            (flow.loops.all[id].header, &flow.graph.order[flow.extents[id].clone()]);
        let is_quiet = |inst: &Inst| {
            inst.kind(cpu) != Kind::Call && !matches!(inst.opcode, Opcode::Assembly(_))
        };
        let is_plain = |&block: &BlockId| {
            flow.loops.innermost[block] == Some(id)
                && function.blocks[block].insts.iter().all(is_quiet)
        };
        let &[a, b] = flow.graph.predecessors(header) else { return None };
        let (entry, back) = if flow.loops.contains(id, a) { (b, a) } else { (a, b) };
        let ways = &function.blocks[latch].successors;
        (blocks.iter().all(is_plain)
            && flow.graph.predecessors(back) == [latch]
            && ways.len() == 2
            && ways.iter().any(|way| !flow.loops.contains(id, way.to)))
        .then_some(Counted { blocks, entry, header, latch, back })
    }

    fn hand_over(
        &self,
        function: &mut Function,
        cpu: &Cpu,
        hardware: &HardwareLoop,
        uses: &SecondaryMap<VReg, u32>,
        rounds: u32,
    ) -> Option<()> {
        let (index, values) = self.counter(function, cpu, uses)?;
        let count = function.blocks[self.entry].successors[0].args[index];
        let mut starts = hardware.starts.iter();
        let start = starts.find_map(|&id| self.start(function, cpu, id, count, rounds))?;

        let branch = function.terminator_start(cpu, &function.blocks[self.latch].insts);
        let location = function.blocks[self.latch].insts.last()?.location;
        function.blocks[self.latch].insts.truncate(branch);
        for &block in self.blocks {
            let mut insts = std::mem::take(&mut function.blocks[block].insts);
            insts.retain(|inst| {
                !registers(function, inst, true).iter().any(|own| values.contains(own))
            });
            function.blocks[block].insts = insts;
        }
        function.blocks[self.header].params.remove(index);
        for block in [self.entry, self.back] {
            function.blocks[block].successors[0].args.remove(index);
        }

        let end = function.inst(Opcode::Real(hardware.end), &[Operand::Taken]).located(location);
        let latch = &mut function.blocks[self.latch];
        latch.insts.push(end);
        if latch.successors[0].to != self.back {
            latch.successors.reverse();
        }
        latch.is_usually_taken = None;
        function.blocks[self.entry].insts.push(start);
        Some(())
    }

    /// The place of the parameter that the branch tests, and all values that follow from it. They
    /// must have no other use.
    fn counter(
        &self,
        function: &Function,
        cpu: &Cpu,
        uses: &SecondaryMap<VReg, u32>,
    ) -> Option<(usize, Vec<VReg>)> {
        let insts = &function.blocks[self.latch].insts;
        let branch = &insts[function.terminator_start(cpu, insts)..];
        let mut read =
            Vec::from_iter(branch.iter().flat_map(|inst| registers(function, inst, false)));
        for inst in insts.iter().rev() {
            if registers(function, inst, true).iter().any(|result| read.contains(result)) {
                read.extend(registers(function, inst, false));
            }
        }
        let (params, next) =
            (&function.blocks[self.header].params, &function.blocks[self.back].successors[0].args);
        let index =
            (0..params.len()).find(|&at| read.contains(&params[at]) || read.contains(&next[at]))?;

        // The edge back has one use.
        let (mut values, mut found) = (vec![params[index]], 1);
        for group in
            self.blocks.iter().flat_map(|&block| tdc_machine::groups(&function.blocks[block].insts))
        {
            let is_branch = std::ptr::eq(group, branch);
            for inst in group {
                let inputs = registers(function, inst, false);
                let own = inputs.iter().filter(|input| values.contains(input)).count();
                if own > 0 || is_branch {
                    let is_pure =
                        function.memory(inst).is_none() && !function.has_hidden_effects(cpu, inst);
                    (is_pure && (is_branch || function.pure_result(cpu, group).is_some()))
                        .then_some(())?;
                    values.extend(registers(function, inst, true));
                    found += own as u32;
                }
            }
        }
        let all: u32 = values.iter().map(|&value| uses[value]).sum();
        (values.contains(&next[index]) && all == found).then_some((index, values))
    }

    /// Its target has the most reach, until the distance is known.
    fn start(
        &self,
        function: &mut Function,
        cpu: &Cpu,
        id: InstructionId,
        count: VReg,
        rounds: u32,
    ) -> Option<Inst> {
        let (form, mut operands) = (&cpu.tables[id].form, Vec::new());
        cpu.has(form.requires).then_some(())?;
        for spec in form.operands {
            let (kind, constant) = (cpu.tables[spec.ty].kind, Operand::Imm(rounds.into()));
            operands.extend(kind.alternatives().last().map(|&id| Operand::Alternative(id)));
            operands.push(match kind {
                OperandKind::Register(class) => function
                    .constrain(cpu, count, cpu.tables[class].pool?)
                    .then(|| Operand::read(count))?,
                OperandKind::Immediate(_) => {
                    (rounds > 0 && fits(cpu, kind, constant)).then_some(constant)?
                }
                _ => Operand::Block(self.header),
            });
        }
        Some(function.inst(Opcode::Real(id), &operands))
    }
}
