//! Verifies that no pass overwrites a flag that is live.
//!
//! Selection puts the instruction that sets a flag in one group with those that read it. Before a
//! pass, each such pair is noted. Afterwards, the nearest instruction before the reader that writes
//! the flag must be the same, one like it, or one that the pass has made in its place. A copy or
//! spill writes the flags that the instructions of its recipes do.

use rustc_hash::{FxHashMap, FxHashSet};
use tdc_ir::graph::{BlockId, ENTRY, Graph};
use tdc_tables::{Emit, Job};

use crate::{Function, Inst, Opcode, Resource, Span};
use tdc_cpu::Cpu;

/// Where the readers of flags got them from, at one time.
pub struct FlagSources {
    /// For each reader and unit, the writer. An instruction's operands identify it.
    sources: FxHashMap<(Span, u16), Inst>,
    known: FxHashSet<Span>,
}

impl FlagSources {
    pub fn of(function: &Function, cpu: &Cpu) -> FlagSources {
        let mut sources = FxHashMap::default();
        for block in function.blocks.values() {
            let insts = &block.insts;
            for (reader, unit, writer) in flag_reads(function, cpu, insts) {
                if let Some(writer) = writer
                    && insts[writer + 1..=reader].iter().all(|inst| inst.is_glued)
                {
                    sources.insert((insts[reader].span, unit), insts[writer]);
                }
            }
        }
        FlagSources { sources, known: identities(function) }
    }

    /// `function` is what a pass has made of the one whose sources these are.
    pub fn verify(&self, function: &Function, cpu: &Cpu) -> Result<(), String> {
        let remaining = identities(function);
        let graph = function.graph();
        for &id in &graph.order {
            let insts = &function.blocks[id].insts;
            for (reader, unit, writer) in flag_reads(function, cpu, insts) {
                let Some(old) = self.sources.get(&(insts[reader].span, unit)) else { continue };
                let Some(writer) = writer else {
                    if inherited(function, cpu, &graph, id, unit)
                        .is_some_and(|own| function.are_alike(&own, old))
                    {
                        continue;
                    }
                    return Err(format!(
                        "nothing sets the flag that instruction {reader} of {id} reads"
                    ));
                };
                let new = &insts[writer];
                let is_made =
                    |inst: &Inst| inst.real().is_some() && !self.known.contains(&inst.span);
                // After unfolding, a rule may find that the flag has its value already.
                let is_needless = function.is_unfolded
                    && (insts[writer..reader].iter().any(is_made)
                        || insts[writer + 1..=reader].iter().all(|inst| inst.is_glued));
                let is_replacement =
                    (is_made(new) || is_needless) && !remaining.contains(&old.span);
                if new.span != old.span && !is_replacement && !function.are_alike(new, old) {
                    return Err(format!(
                        "instruction {writer} of {id} overwrites a flag that instruction {reader} reads"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// The last instruction to write `unit` on the way to `block`, if there is only one way.
fn inherited(
    function: &Function,
    cpu: &Cpu,
    graph: &Graph,
    mut block: BlockId,
    unit: u16,
) -> Option<Inst> {
    let writes = |inst: &&Inst| {
        let mut writes = false;
        function
            .effects(cpu, inst, |own, role| writes |= role.writes() && own == Resource::Unit(unit));
        writes
    };
    while let (&[from], true) = (graph.predecessors(block), block != ENTRY) {
        if let Some(&writer) = function.blocks[from].insts.iter().rfind(writes) {
            return Some(writer);
        }
        block = from;
    }
    None
}

fn identities(function: &Function) -> FxHashSet<Span> {
    function.blocks.values().flat_map(|block| &block.insts).map(|inst| inst.span).collect()
}

/// Each read of a flag: the reader's index, the unit, and the index of the nearest writer.
fn flag_reads(function: &Function, cpu: &Cpu, insts: &[Inst]) -> Vec<(usize, u16, Option<usize>)> {
    let (mut reads, mut writers) = (Vec::new(), FxHashMap::default());
    for (index, inst) in insts.iter().enumerate() {
        let mut written = written_by_recipes(cpu, inst.opcode);
        function.effects(cpu, inst, |resource, role| {
            let Resource::Unit(unit) = resource else { return };
            if cpu.is_flag(unit) && role.writes() {
                written.push(unit);
            } else if cpu.is_flag(unit) {
                reads.push((index, unit, writers.get(&unit).copied()));
            }
        });
        writers.extend(written.into_iter().map(|unit| (unit, index)));
    }
    reads
}

/// The units that an instruction may write once a recipe has made it a real one.
fn written_by_recipes(cpu: &Cpu, opcode: Opcode) -> Vec<u16> {
    let job = match opcode {
        Opcode::Copy => Job::Copy,
        Opcode::Spill => Job::Spill,
        Opcode::Reload => Job::Reload,
        Opcode::FrameAddress => Job::AddOffset,
        _ => return Vec::new(),
    };
    let mut units = Vec::new();
    for recipe in cpu.recipes(job) {
        let steps = if let Emit::Sequence(steps) = recipe.emits {
            steps
        } else {
            std::slice::from_ref(&recipe.emits)
        };
        for step in steps {
            if let Emit::Instruction(id, _) = *step {
                units
                    .extend(cpu.tables[id].form.defs.iter().flat_map(|&reg| cpu.tables[reg].units));
            }
        }
    }
    units
}
