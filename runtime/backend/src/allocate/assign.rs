//! Gives registers to pieces, longest first. A piece may evict lighter ones, which ends because
//! weights never change. The pieces around single uses are infinitely heavy.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use tdc_tables::Reg;

use super::framed::Framed;
use super::live::{Hint, Liveness, Point, Span};
use super::split::{Scope, split, split_at_frame};
use super::units::{Points, Test};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Flow, VReg};

/// Keeps very short pieces from outweighing everything.
const LENGTH_BIAS: f32 = 50.0;

/// Only a variable's first few copies to or from a register are tried as the one that it wants.
const MAX_WANTED: usize = 4;
/// A piece is split rather than take a register from more spans than this.
const MAX_RIVALS: usize = 256;
/// A piece of more points than this evicts only those that are lighter by a margin. Taking a
/// register costs time for each point, and a long row of pieces might each be just heavier than the
/// last.
const LONG: Point = 2048;
const MARGIN: f32 = 0.5;
/// A piece that could have another register takes a compact one only from this much lighter pieces.
const COMPACT_MARGIN: f32 = 0.9;
/// Where there are packets, a register is best left alone for so many points between two values.
const ROOM: Point = 24;

/// The part of a variable within `span`.
pub(super) struct Piece {
    pub(super) variable: VReg,
    pub(super) span: Span,
    pub(super) uses: Range<usize>,
    pub(super) scope: Scope,
    pub(super) register: Option<Reg>,
    /// What leaving it in memory would cost.
    benefit: f32,
    weight: f32,
}

pub(super) struct Assignment {
    /// Those that have a register, sorted by variable and then by position.
    pub(super) pieces: Vec<Piece>,
    /// Where the pieces of each variable start, and then the end.
    firsts: Vec<u32>,
    /// Where each unit is taken, by a piece or a fixed register.
    pub(super) taken: Points,
    /// For each register, whether it overlaps one that is reserved.
    pub(super) is_reserved: Vec<bool>,
    /// The variables that had to be split in a scarce class, although a wider one could hold them.
    pub(super) crowded: Vec<VReg>,
}

impl Assignment {
    pub(super) fn pieces_of(&self, variable: VReg) -> Range<usize> {
        self.firsts[variable.index()] as usize..self.firsts[variable.index() + 1] as usize
    }

    /// The index of the piece that holds `variable` at `point`.
    pub(super) fn piece_at(&self, variable: VReg, point: Point) -> Option<usize> {
        let range = self.pieces_of(variable);
        let pieces = &self.pieces[range.clone()];
        let index = pieces.split_last()?.1.partition_point(|piece| piece.span.to <= point);
        let Span { from, to } = pieces[index].span;
        (from..to).contains(&point).then_some(range.start + index)
    }
}

pub(super) fn assign(
    liveness: &Liveness,
    flow: &Flow,
    cpu: &Cpu,
    objects: &Objects,
    reserved: &[Reg],
    framed: Option<&Framed>,
) -> Result<Assignment, String> {
    let mut is_unsaved = vec![false; cpu.tables.registers.units.into()];
    let saved_anyway = cpu.frame.return_address.filter(|_| objects.needs.makes_calls);
    let saved = cpu.tables[objects.convention]
        .callee_saved
        .iter()
        .filter(|&&reg| Some(reg) != saved_anyway && objects.window(cpu).is_empty());
    let saved_units = saved.flat_map(|&reg| cpu.tables[reg].units);
    saved_units.for_each(|&unit| is_unsaved[usize::from(unit)] = true);
    let mut is_kept = vec![false; is_unsaved.len()];
    for &unit in reserved.iter().flat_map(|&reg| cpu.tables[reg].units) {
        is_kept[usize::from(unit)] = true;
    }
    let mut is_reserved = cpu.is_lacking.clone();
    if !reserved.is_empty() {
        for (own, register) in is_reserved.iter_mut().zip(cpu.tables.registers.registers) {
            *own |= register.units.iter().any(|&unit| is_kept[usize::from(unit)]);
        }
    }
    let fixed = framed.map_or(&liveness.fixed, |own| &own.fixed);
    let mut state = Assigner {
        wanted: wanted_registers(liveness, fixed, cpu),
        fixed,
        framed: framed.map(|own| own.span),
        price_of_saving: cpu.price_of_saving(framed.map_or(1.0, |own| own.runs)),
        forgone: 0.0,
        liveness,
        cpu,
        is_reserved,
        pieces: Vec::with_capacity(liveness.variables.len()),
        queue: Queue(BinaryHeap::with_capacity(liveness.variables.len())),
        taken: fixed.clone(),
        owners: vec![BTreeMap::new(); is_unsaved.len()],
        unlisted: Vec::new(),
        is_unsaved,
        latest: vec![None; liveness.variables.len()],
        spans: Vec::new(),
        tests: Vec::new(),
    };
    for (index, variable) in liveness.variables.iter().enumerate() {
        if let (Some(first), Some(last)) = (variable.spans.first(), variable.spans.last()) {
            state.add(
                VReg::new(index),
                Span { from: first.from, to: last.to },
                0..variable.uses.len(),
                Scope::Whole,
            );
        }
    }
    let mut crowded = Vec::new();
    while let Some(id) = state.queue.pop() {
        let piece = &state.pieces[id];
        state.spans.clear();
        state.tests.clear();
        for span in liveness.variable(piece.variable).spans_in(piece.span) {
            state.spans.push(span);
            state.taken.add_tests(span, &mut state.tests);
        }
        if let Some(reg) = state.choose(id) {
            state.occupy(id, reg);
            continue;
        }
        let piece = &state.pieces[id];
        if piece.scope == Scope::Use {
            return Err(format!(
                "an instruction needs more registers of `{}` than there are",
                cpu.tables[liveness.variable(piece.variable).pool].name
            ));
        }
        let variable = piece.variable;
        if let Some(framed) = state.framed.filter(|_| piece.scope == Scope::Whole)
            && let parts = split_at_frame(piece, liveness, framed)
            && parts.len() > 1
        {
            parts
                .into_iter()
                .for_each(|(span, uses, scope)| state.add(variable, span, uses, scope));
            continue;
        }
        let (pool, remake) = (liveness.variable(variable).pool, liveness.variable(variable).remake);
        let is_scarce = cpu.tables[pool].order.len() <= cpu.tables.tuning.scarce_registers as usize
            && cpu.wider_pools[pool.index()] != pool;
        crowded.extend(
            (is_scarce && remake.is_none() && matches!(piece.scope, Scope::Whole | Scope::Side))
                .then_some(variable),
        );
        split(piece, liveness, flow)
            .into_iter()
            .for_each(|(span, uses, scope)| state.add(variable, span, uses, scope));
    }
    let mut pieces = state.pieces;
    pieces.retain(|piece| piece.register.is_some());
    pieces
        .sort_by_key(|piece| u64::from(piece.variable.as_u32()) << 32 | u64::from(piece.span.from));
    let mut firsts = vec![0; liveness.variables.len() + 1];
    pieces.iter().for_each(|piece| firsts[piece.variable.index() + 1] += 1);
    (1..firsts.len()).for_each(|index| firsts[index] += firsts[index - 1]);
    Ok(Assignment { pieces, firsts, taken: state.taken, is_reserved: state.is_reserved, crowded })
}

/// Where each unit would save a copy for a whole variable that can have it.
fn wanted_registers(liveness: &Liveness, fixed: &Points, cpu: &Cpu) -> Points {
    let (mut wanted, mut tests) = (fixed.clone(), Vec::new());
    for variable in &liveness.variables {
        tests.clear();
        let named = variable.hints.iter().filter_map(|&(_, hint)| match hint {
            Hint::Fixed(reg, _) => Some(reg),
            _ => None,
        });
        for reg in named.take(MAX_WANTED) {
            if tests.is_empty() {
                variable.spans.iter().for_each(|&span| fixed.add_tests(span, &mut tests));
            }
            let units = cpu.tables[reg].units;
            if units.iter().all(|&unit| !fixed.meets(unit, &tests)) {
                for &unit in units {
                    variable.spans.iter().for_each(|&span| wanted.insert(unit, span));
                }
                break;
            }
        }
    }
    wanted
}

/// Pieces, longest first and then oldest first. One number for both makes comparing quick.
struct Queue(BinaryHeap<u64>);

impl Queue {
    fn push(&mut self, length: Point, piece: usize) {
        self.0.push(u64::from(length) << 32 | u64::from(!(piece as u32)));
    }

    fn pop(&mut self) -> Option<usize> {
        self.0.pop().map(|key| !(key as u32) as usize)
    }
}

struct Assigner<'a> {
    liveness: &'a Liveness,
    cpu: &'a Cpu,
    is_reserved: Vec<bool>,
    pieces: Vec<Piece>,
    queue: Queue,
    /// Where each unit cannot be had, whatever is evicted.
    fixed: &'a Points,
    /// Where a piece with a choice leaves each unit to a variable that is copied to or from it.
    wanted: Points,
    framed: Option<Span>,
    price_of_saving: f32,
    /// What pieces have lost by not saving a register, since the last was saved.
    forgone: f32,
    taken: Points,
    /// For each unit: the end and the piece of each span that has it, by the span's start.
    owners: Vec<BTreeMap<Point, (Point, u32)>>,
    /// Pieces with a register that `owners` lacks so far. Most functions never evict.
    unlisted: Vec<u32>,
    /// Units that would have to be saved, and that nothing uses yet.
    is_unsaved: Vec<bool>,
    /// The register that each variable got last.
    latest: Vec<Option<Reg>>,
    /// The spans of the piece in hand, and how to look for them in a unit.
    spans: Vec<Span>,
    tests: Vec<Test>,
}

impl Assigner<'_> {
    fn add(&mut self, id: VReg, span: Span, uses: Range<usize>, scope: Scope) {
        let variable = self.liveness.variable(id);
        let length: Point = variable.spans_in(span).map(|span| span.to - span.from).sum();
        let needed = variable.uses[uses.clone()]
            .iter()
            .filter(|each| !(each.writes && variable.remake.is_some()));
        let benefit = needed.map(|each| each.price).sum::<f32>()
            * if variable.remake.is_some() { 0.5 } else { 1.0 };
        let has_no_slot = variable.remake.is_none()
            && self.framed.is_some_and(|framed| span.to <= framed.from || framed.to <= span.from);
        let weight = if scope == Scope::Use {
            f32::INFINITY
        } else if has_no_slot {
            f32::MAX / (length as f32 + LENGTH_BIAS)
        } else {
            benefit / (length as f32 + LENGTH_BIAS)
        };
        self.queue.push(length, self.pieces.len());
        self.pieces.push(Piece {
            variable: id,
            span,
            uses,
            scope,
            register: None,
            benefit,
            weight,
        });
    }

    fn candidates(&self, piece: &Piece) -> impl Iterator<Item = Reg> + Clone {
        let order = self.cpu.tables[self.liveness.variable(piece.variable).pool].order;
        order.iter().copied().filter(|reg| !self.is_reserved[reg.index()])
    }

    fn part(&self, whole: Reg, index: u8) -> Option<Reg> {
        self.cpu.tables[whole].parts.get(usize::from(index)).copied()
    }

    fn is_clear(&self, points: &Points, reg: Reg) -> bool {
        self.cpu.tables[reg].units.iter().all(|&unit| !points.meets(unit, &self.tests))
    }

    fn needs_saving(&self, reg: Reg) -> bool {
        self.cpu.tables[reg].units.iter().any(|&unit| self.is_unsaved[usize::from(unit)])
    }

    /// A register for the piece in hand, from which others are evicted if need be.
    fn choose(&mut self, id: usize) -> Option<Reg> {
        let (piece, cpu) = (&self.pieces[id], self.cpu);
        if let Some(reg) = self.hinted(piece) {
            return Some(reg);
        }
        let (weight, compact) = (piece.weight, cpu.tables.tuning.compact_registers);
        let is_worth_saving =
            piece.scope == Scope::Use || piece.benefit + self.forgone > self.price_of_saving;
        let (mut ready, mut unsaved) = (None, None);
        for reg in self.candidates(piece).filter(|&reg| self.is_clear(&self.taken, reg)) {
            if !self.needs_saving(reg) {
                ready = Some(reg);
                break;
            }
            unsaved = unsaved.or(Some(reg));
        }

        if let Some(first) = ready.filter(|&reg| !self.is_clear(&self.wanted, reg)) {
            let is_as_good = |&reg: &Reg| {
                self.is_clear(&self.wanted, reg)
                    && self.is_clear(&self.taken, reg)
                    && !self.needs_saving(reg)
                    && (compact.contains(&reg) || !compact.contains(&first))
            };
            ready = self.candidates(piece).find(is_as_good).or(ready);
        }
        if ready.is_some() && cpu.tables.packets.is_some() {
            ready = self.roomy(piece).or(ready);
        }
        // Each use of another register may take half an instruction more.
        let free = ready.or(unsaved.filter(|_| is_worth_saving));
        if !compact.is_empty()
            && free.is_some_and(|reg| !compact.contains(&reg))
            && self.candidates(piece).any(|reg| compact.contains(&reg))
        {
            let loss = 0.5 * cpu.price(0.0) * piece.uses.len() as f32;
            let mut others = self
                .candidates(piece)
                .filter(|&reg| compact.contains(&reg) && self.is_clear(&self.taken, reg));
            if let Some(reg) =
                others.find(|&reg| !self.needs_saving(reg) || loss > self.price_of_saving)
            {
                return Some(reg);
            }
            drop(others);
            if cpu.prefers_size()
                && let Some(reg) =
                    self.evict_for(id, weight.min(f32::MAX) * COMPACT_MARGIN, Some(compact))
            {
                return Some(reg);
            }
        }
        match (free, unsaved) {
            (Some(_), _) if ready.is_none() => self.forgone = 0.0,
            (None, Some(_)) => self.forgone += self.pieces[id].benefit,
            _ => {}
        }
        let Span { from, to } = self.pieces[id].span;
        free.or_else(|| {
            self.evict_for(id, if to - from > LONG { weight * MARGIN } else { weight }, None)
        })
    }

    /// A register that needs no saving and is free for a while on both sides of the piece. Using one
    /// again at once would keep the instructions from running side by side.
    fn roomy(&self, piece: &Piece) -> Option<Reg> {
        let block = self.liveness.place_of(piece.span.from);
        let (start, end) = (self.liveness.starts[block], self.liveness.starts[block + 1]);
        let around = Span {
            from: piece.span.from.saturating_sub(ROOM).max(start),
            to: (piece.span.to + ROOM).min(end),
        };
        let mut tests = Vec::new();
        self.taken.add_tests(around, &mut tests);
        self.candidates(piece).find(|&reg| {
            self.cpu.tables[reg].units.iter().all(|&unit| !self.taken.meets(unit, &tests))
                && self.is_clear(&self.taken, reg)
                && !self.needs_saving(reg)
        })
    }

    /// A free register that saves a copy, and needs no saving.
    fn hinted(&self, piece: &Piece) -> Option<Reg> {
        let mut hints = SmallVec::<[(f32, Reg); 8]>::new();
        // A piece that starts with a reload saves no copy by it, so it must not cost bytes.
        let compact = self.cpu.tables.tuning.compact_registers;
        let suits =
            |reg: &Reg| piece.scope < Scope::Region || compact.is_empty() || compact.contains(reg);
        if let Some(reg) = self.latest[piece.variable.index()].filter(suits) {
            hints.push((0.0, reg));
        }
        for &(price, hint) in &self.liveness.variable(piece.variable).hints {
            let reg = match hint {
                Hint::Fixed(reg, point) => {
                    (piece.span.from <= point + 1 && point < piece.span.to).then_some(reg)
                }
                Hint::Virtual(other) => self.latest[self.liveness.leader(other).index()],
                Hint::PartOf(whole, index) => self.latest[self.liveness.leader(whole).index()]
                    .and_then(|reg| self.part(reg, index)),
                Hint::WholeOf(part, index) => {
                    let part = self.latest[self.liveness.leader(part).index()];
                    self.candidates(piece)
                        .find(|&reg| part.is_some() && self.part(reg, index) == part)
                }
            };
            match hints.iter_mut().find(|entry| Some(entry.1) == reg) {
                Some(entry) => entry.0 += price,
                None => hints.extend(reg.map(|reg| (price, reg))),
            }
        }
        hints.sort_by(|a, b| b.0.total_cmp(&a.0));
        hints.iter().map(|hint| hint.1).find(|&reg| {
            self.is_clear(&self.taken, reg)
                && !self.needs_saving(reg)
                && self.candidates(piece).any(|other| other == reg)
        })
    }

    /// The pieces in the way, and the greatest of their weights, if that is below `limit`.
    fn rivals(&self, id: usize, reg: Reg, limit: f32) -> Option<(f32, SmallVec<[u32; 8]>)> {
        let (mut heaviest, mut rivals) = (0.0f32, SmallVec::new());
        let units = self.cpu.tables[reg].units.iter();
        for &unit in units.filter(|&&unit| self.taken.meets(unit, &self.tests)) {
            for span in &self.spans {
                let before = self.owners[usize::from(unit)].range(..span.to).rev();
                for (_, &(_, rival)) in before.take_while(|(_, owner)| owner.0 > span.from) {
                    heaviest = Some(heaviest.max(self.pieces[rival as usize].weight))
                        .filter(|&weight| weight < limit)?;
                    rivals.push(rival);
                    if rivals.len() > MAX_RIVALS && self.pieces[id].scope != Scope::Use {
                        return None;
                    }
                }
            }
        }
        Some((heaviest, rivals))
    }

    fn list_owners(&mut self) {
        for id in self.unlisted.drain(..) {
            let piece = &self.pieces[id as usize];
            for span in self.liveness.variable(piece.variable).spans_in(piece.span) {
                for &unit in piece.register.iter().flat_map(|&reg| self.cpu.tables[reg].units) {
                    self.owners[usize::from(unit)].insert(span.from, (span.to, id));
                }
            }
        }
    }

    /// Frees a register, of those that it is `among`, from pieces that are lighter than `limit`.
    fn evict_for(&mut self, id: usize, mut limit: f32, among: Option<&[Reg]>) -> Option<Reg> {
        self.list_owners();
        let mut best = None;
        let allowed = |reg: &Reg| among.is_none_or(|own| own.contains(reg));
        for reg in self
            .candidates(&self.pieces[id])
            .filter(allowed)
            .filter(|&reg| self.is_clear(self.fixed, reg))
        {
            if let Some((weight, rivals)) =
                self.rivals(id, reg, limit).filter(|found| !found.1.is_empty())
            {
                (limit, best) = (weight, Some((reg, rivals)));
            }
        }
        let (reg, rivals) = best?;
        for rival in rivals.into_iter().map(|rival| rival as usize) {
            let Some(held) = self.pieces[rival].register.take() else { continue };
            let mut length = 0;
            for span in self
                .liveness
                .variable(self.pieces[rival].variable)
                .spans_in(self.pieces[rival].span)
            {
                length += span.to - span.from;
                for &unit in self.cpu.tables[held].units {
                    self.taken.remove(unit, span);
                    self.owners[usize::from(unit)].remove(&span.from);
                }
            }
            self.queue.push(length, rival);
        }
        Some(reg)
    }

    fn occupy(&mut self, id: usize, reg: Reg) {
        for &unit in self.cpu.tables[reg].units {
            self.is_unsaved[usize::from(unit)] = false;
            for &span in &self.spans {
                self.taken.insert(unit, span);
            }
        }
        self.unlisted.push(id as u32);
        self.pieces[id].register = Some(reg);
        self.latest[self.pieces[id].variable.index()] = Some(reg);
    }
}
