//! Finds the moves that carry each variable from one place to the next.
//!
//! A store is left out when the slot is known to hold the value already: the piece was loaded from
//! there and never written, or the variable is stored once, after its only definition.

use cranelift_entity::EntityRef;
use tdc_ir::graph::BlockId;

use super::assign::Assignment;
use super::homes::share_homes;
use super::live::{Liveness, Point, Span};
use super::parallel::{Location, Move, Sequencer};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Flow, Function, Inst, VReg};

/// Moves at one position happen at once. Those before one index go in the order of their phases.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    index: u32,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    AfterDefinition,
    /// An empty block has both of these at one index.
    IntoBlock,
    OutOfBlock,
    BetweenPieces,
    /// A store of a register that the next instruction reads for the last time.
    BeforeLastUse,
}

/// A variable at a point, and the piece that holds it there.
#[derive(Clone, Copy)]
struct End {
    variable: VReg,
    point: Point,
    piece: Option<usize>,
}

struct Transfer {
    position: Position,
    price: f32,
    from: End,
    to: End,
}

struct Planner<'a> {
    liveness: &'a Liveness,
    assignment: &'a Assignment,
    function: &'a Function,
    flow: &'a Flow,
    transfers: Vec<Transfer>,
}

/// The instructions to add, in order, each with the index that it goes before.
pub(super) fn plan(
    liveness: &Liveness,
    assignment: &Assignment,
    function: &mut Function,
    objects: &mut Objects,
    flow: &Flow,
    cpu: &Cpu,
) -> Vec<(u32, Inst)> {
    let mut planner = Planner { liveness, assignment, function, flow, transfers: Vec::new() };
    planner.pass_arguments();
    for (index, piece) in assignment
        .pieces
        .iter()
        .enumerate()
        .filter(|(_, piece)| piece.scope != super::split::Scope::Whole)
    {
        planner.connect_within_blocks(index);
        liveness
            .variable(piece.variable)
            .spans_in(piece.span)
            .for_each(|span| planner.connect_edges(piece.variable, span));
    }
    planner.drop_needless_stores();
    let mut transfers = planner.transfers;
    transfers.sort_by_key(|transfer| transfer.position);
    // After a second return, a value must still be in its slot.
    let ends = transfers.iter().filter(|_| !objects.resumes).flat_map(|each| [each.from, each.to]);
    let spilled = ends.filter(|end| end.piece.is_none()).map(|end| end.variable);
    let hosts = share_homes(spilled.collect(), liveness);
    let location = |end: End| {
        let home = hosts.get(&end.variable).copied().unwrap_or(end.variable);
        end.piece
            .and_then(|piece| assignment.pieces[piece].register)
            .map_or(Location::Home(home), Location::Register)
    };
    let mut sequencer = Sequencer::new(liveness, assignment, function, objects, cpu);
    for parallel in transfers.chunk_by(|a, b| a.position == b.position) {
        let moves = parallel.iter().map(|each| Move {
            from: location(each.from),
            to: location(each.to),
            pool: liveness.variable(each.to.variable).pool,
        });
        sequencer.sequence(
            moves.collect(),
            parallel[0].position.index,
            [parallel[0].from.point, parallel[0].to.point],
        );
    }
    sequencer.out
}

impl Planner<'_> {
    fn end(&self, variable: VReg, point: Point) -> End {
        End { variable, point, piece: self.assignment.piece_at(variable, point) }
    }

    /// A transfer goes at the end of the predecessor if that has no branch, or else at the start of
    /// the successor, which then has no other way in.
    fn on_edge(&mut self, [from, to]: [BlockId; 2], [source, destination]: [VReg; 2]) {
        let (before, after) = (self.liveness.block_span(from), self.liveness.block_span(to));
        let (index, phase, block) = if self.function.blocks[from].branches() {
            (after.from / 2 + 1, Phase::IntoBlock, to)
        } else {
            (before.to / 2, Phase::OutOfBlock, from)
        };
        let (from, to) = (self.end(source, before.to - 1), self.end(destination, after.from));
        if source != destination || from.piece != to.piece {
            self.transfers.push(Transfer {
                position: Position { index, phase },
                price: self.flow.price[block],
                from,
                to,
            });
        }
    }

    fn pass_arguments(&mut self) {
        for &block in &self.flow.graph.order {
            for successor in &self.function.blocks[block].successors {
                for (&argument, &param) in
                    successor.args.iter().zip(&self.function.blocks[successor.to].params)
                {
                    self.on_edge(
                        [block, successor.to],
                        [argument, param].map(|virt| self.liveness.leader(virt)),
                    );
                }
            }
        }
    }

    /// Edges into blocks that start within `span`, and edges from it to where the variable is in
    /// memory.
    fn connect_edges(&mut self, variable: VReg, span: Span) {
        let (liveness, function) = (self.liveness, self.function);
        let is_param = |block: BlockId| {
            function.blocks[block].params.iter().any(|&param| liveness.leader(param) == variable)
        };
        for &block in
            &self.flow.graph.order[liveness.place_of(span.from)..=liveness.place_of(span.to - 1)]
        {
            let whole = liveness.block_span(block);
            if span.from <= whole.from && !is_param(block) {
                self.flow
                    .graph
                    .predecessors(block)
                    .iter()
                    .for_each(|&from| self.on_edge([from, block], [variable; 2]));
            }
            for successor in
                function.blocks[block].successors.iter().filter(|_| whole.to <= span.to)
            {
                let start = liveness.block_span(successor.to).from;
                if self.end(variable, start).piece.is_none()
                    && liveness.variable(variable).is_live_at(start)
                    && !is_param(successor.to)
                {
                    self.on_edge([block, successor.to], [variable; 2]);
                }
            }
        }
    }

    fn connect_within_blocks(&mut self, index: usize) {
        let piece = &self.assignment.pieces[index];
        let variable = self.liveness.variable(piece.variable);
        for (point, is_start) in [(piece.span.from, true), (piece.span.to, false)] {
            let place = self.liveness.place_of(point);
            if self.liveness.starts[place] == point
                || !variable.is_live_at(point - 1)
                || !variable.is_live_at(point)
            {
                continue;
            }
            let (from, to) = (self.end(piece.variable, point - 1), self.end(piece.variable, point));
            let position = match point % 2 {
                0 => Position { index: point / 2, phase: Phase::BetweenPieces },
                _ => Position {
                    index: variable.uses[piece.uses.end - 1].span.from / 2,
                    phase: Phase::BeforeLastUse,
                },
            };
            if is_start || to.piece.is_none() {
                self.transfers.push(Transfer {
                    position,
                    price: self.flow.price[self.flow.graph.order[place]],
                    from,
                    to,
                });
            }
        }
    }

    fn drop_needless_stores(&mut self) {
        let (liveness, pieces) = (self.liveness, &self.assignment.pieces);
        let writes = |index: usize| {
            liveness.variable(pieces[index].variable).uses[pieces[index].uses.clone()]
                .iter()
                .any(|each| each.writes)
        };
        let mut is_dirty: Vec<bool> = (0..pieces.len()).map(writes).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for Transfer { from, to, .. } in &self.transfers {
                if let Some(piece) = to.piece.filter(|_| {
                    from.variable != to.variable || from.piece.is_some_and(|piece| is_dirty[piece])
                }) {
                    changed |= !std::mem::replace(&mut is_dirty[piece], true);
                }
            }
        }
        let is_store = |transfer: &Transfer| {
            transfer.to.piece.is_none() && transfer.from.variable == transfer.to.variable
        };
        self.transfers.retain(|each| {
            !is_store(each)
                || each.from.piece.is_some_and(|piece| is_dirty[piece])
                    && liveness.variable(each.to.variable).remake.is_none()
        });

        let mut cost = vec![0.0; liveness.variables.len()];
        self.transfers
            .iter()
            .filter(|each| is_store(each))
            .for_each(|each| cost[each.to.variable.index()] += each.price);
        let stores_once = |id: VReg| {
            liveness.variable(id).has_one_definition
                && liveness.variable(id).uses[0].price <= cost[id.index()]
        };
        self.transfers.retain(|each| !(is_store(each) && stores_once(each.to.variable)));
        for id in
            (0..cost.len()).map(VReg::new).filter(|&id| cost[id.index()] > 0.0 && stores_once(id))
        {
            let definition = liveness.variable(id).uses[0];
            let from = self.end(id, definition.span.to - 1);
            let position =
                Position { index: definition.span.to / 2, phase: Phase::AfterDefinition };
            self.transfers.push(Transfer {
                position,
                price: definition.price,
                from,
                to: End { piece: None, ..from },
            });
        }
    }
}
