//! Finds where each variable of the source is, at each instruction.
//!
//! Nothing is added to the code for this, so `-g` cannot change it. Two questions are answered apart:
//!
//! - `bindings`: which value each variable has at each point of the source. That is worked out once,
//!   from the IR as it was read.
//! - `places`: which registers and slots hold each value at each instruction of the final code.
//!
//! An instruction shows the variables as they are at its own point of the source, however it has been
//! moved. A value that is held nowhere, and follows from none that is, is left unknown.

mod bindings;
pub(crate) mod expression;
mod places;

use std::collections::BTreeMap;
use std::ops::Range;

use gimli::write::Expression;
use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::Module;
use tdc_ir::debug::{EntryId, Scope};
use tdc_ir::graph::ENTRY;
use tdc_tables::Kind;

pub(crate) use bindings::Bindings;
use expression::Describer;
pub(crate) use places::tag_values;
use tdc_machine::{Function, Inst, Opcode, as_written, packets};

/// An address: the number of a packet in the layout, and an offset in it.
pub(crate) type Position = (u32, u8);

/// Where a variable is, for each stretch of code.
type Locations = Vec<(Range<Position>, Expression)>;

/// All that debug information says of one function's code.
#[derive(Default)]
pub(crate) struct Described {
    /// Each with the code that is in it.
    pub(crate) scopes: Vec<(Scope, Vec<Range<Position>>)>,
    /// By their scopes and entries.
    pub(crate) variables: BTreeMap<(u32, EntryId), Locations>,
    /// How many packets there are.
    pub(crate) end: u32,
}

impl Described {
    /// For each packet, whether some range starts or ends in it.
    pub(crate) fn labelled(&self) -> Vec<bool> {
        let mut all = vec![false; self.end as usize + 1];
        let of_variables = self.variables.values().flatten().map(|own| &own.0);
        for range in self.scopes.iter().flat_map(|own| &own.1).chain(of_variables) {
            (all[range.start.0 as usize], all[range.end.0 as usize]) = (true, true);
        }
        all
    }
}

/// Gives an instruction that has no place in the source that of a neighbour.
pub(crate) fn locate_all(function: &mut Function) {
    let graph = function.graph();
    let mut last = tdc_ir::graph::table::<_, u32>(function.blocks.len());
    for &id in &graph.order {
        let mut insts = std::mem::take(&mut function.blocks[id].insts);
        let first = insts.iter().map(|inst| function.source_location(inst)).find(|&own| own != 0);
        let inherited = if let [only] = *graph.predecessors(id) { last[only] } else { 0 };
        last[id] = if id == ENTRY { 0 } else { first.unwrap_or(inherited) };
        for inst in &mut insts {
            match function.source_location(inst) {
                0 => function.set_source_location(inst, last[id]),
                own => last[id] = own,
            }
        }
        function.blocks[id].insts = insts;
    }
}

pub(crate) fn describe(
    function: &Function,
    bindings: &Bindings,
    objects: &Objects,
    module: &Module,
    cpu: &Cpu,
) -> Described {
    let scopes = objects.scopes.iter().map(|scope| (scope.clone(), Vec::new())).collect();
    let (mut out, mut cursor) = (Described { scopes, ..Described::default() }, bindings.cursor());
    let Some(tracking) = function.tracking.as_deref() else { return out };
    let (entries, mut is_open) =
        (places::solve(function, tracking, cpu), vec![u32::MAX; objects.scopes.len()]);
    for &id in &function.layout {
        let (insts, mut certain) = (&function.blocks[id].insts, None);
        let mut walk =
            places::Walk::new(function, tracking, cpu, id, entries[id].clone().unwrap_or_default());
        for packet in packets(insts) {
            let (index, is_call) =
                (out.end, packet.iter().any(|inst| inst.kind(cpu) == Kind::Call));
            out.end += 1;
            let mut points = points_of(function, cpu, packet);
            let scope = objects.locations[points[0] as usize].scope;
            // A debugger stops at an instruction whether or not its condition holds.
            if packet.iter().any(|inst| {
                inst.kind(cpu) != Kind::Branch && function.condition(cpu, inst).is_some()
            }) {
                points.extend(certain);
            } else {
                certain = Some(points[0]);
            }
            for own in std::iter::successors(Some(scope), |&own| {
                (own > 0).then(|| objects.scopes[own as usize].parent)
            }) {
                is_open[own as usize] = index;
                extend(&mut out.scopes[own as usize].1, (index, 0)..(index + 1, 0));
            }
            let is_known = packet[0].opcode != Opcode::Data && (points[0] != 0 || id == ENTRY);
            let bound = cursor.common(if is_known { &points } else { &[] }, |scope| {
                is_open[scope as usize] == index
            });
            let mut add = |state: &places::State, range: Range<Position>| {
                let describer = Describer { state, tracking, objects, module, tables: cpu.tables };
                for pieces in bound.chunk_by(|a, b| a.is_of(&b.variable)) {
                    let Some(expression) = describer.variable(pieces) else { continue };
                    let list = out
                        .variables
                        .entry((pieces[0].variable.scope, pieces[0].variable.entry))
                        .or_default();
                    match list.last_mut() {
                        Some(last) if last.0.end == range.start && last.1 == expression => {
                            last.0.end = range.end
                        }
                        _ => list.push((range.clone(), expression)),
                    }
                }
            };
            // While a callee runs, its caller is looked up by an address within the call.
            add(&walk.state, (index, 0)..if is_call { (index, 1) } else { (index + 1, 0) });
            walk.overwrite(packet);
            if is_call {
                add(&walk.state, (index, 1)..(index + 1, 0));
            }
            walk.define(packet);
        }
    }
    out
}

/// The points of the source that a packet stands for. The first is the one whose line it has.
fn points_of(function: &Function, cpu: &Cpu, packet: &[Inst]) -> SmallVec<[u32; 2]> {
    let first = as_written(cpu.tables, packet)
        .find(|inst| function.source_location(inst) != 0)
        .unwrap_or(&packet[0]);
    function.source_locations(first)
}

fn extend(ranges: &mut Vec<Range<Position>>, next: Range<Position>) {
    match ranges.last_mut() {
        Some(last) if last.end == next.start => last.end = next.end,
        _ => ranges.push(next),
    }
}
