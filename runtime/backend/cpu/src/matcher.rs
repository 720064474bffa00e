//! Finds the best pattern for a node. It only reads the DAG.
//!
//! The decision tree gives a few candidates, each of which is matched in full and scored by the
//! instructions that it saves. Nodes that a mutating hook makes wait in [`Scratch::pending`]: they
//! are dropped if its pattern fails, and reach the DAG only when a match is used.

use cranelift_entity::{EntityRef, SecondaryMap};
use tdc_ir::{AccessKind, Dag, Data, Node, NodeId, SlotId};
use tdc_tables::*;

use crate::cpu::{Bases, Cpu};
use crate::hook::Edit;

/// For a node that then needs no instruction: a little more than an ordinary instruction costs.
pub const SAVED: i32 = INSTRUCTION_COST + 8;
/// For one that has other users. It is saved only if they all fold it.
const PERHAPS_SAVED: i32 = 8;
/// For overwriting a register whose value nothing else needs.
const OVERWRITES_LAST_USE: i32 = 3;
/// Operands may hold operands of their own kind, as conditions do in a chain. So many are matched
/// for one node, and after that only those that are nested less than so deep.
const MAX_NESTED_OPERANDS: u32 = 256;
const SURE_DEPTH: u32 = 3;
/// A pattern's captures are followed by cells for the loads and stores that it matched.
pub const ACCESS_CELLS: usize = 2;
const USUAL_CELLS: usize = 5;

#[derive(Default)]
pub struct Facts {
    pub uses: SecondaryMap<NodeId, u32>,
    /// How many effects come before each node. Every block ends with one.
    pub epochs: SecondaryMap<NodeId, u32>,
    /// The registers that the users so far of each node need it in.
    pub wanted: SecondaryMap<NodeId, Option<PoolId>>,
    /// It is the next value of a parameter that it reads. Folding it would keep both alive.
    pub is_step: SecondaryMap<NodeId, bool>,
}

#[derive(Default)]
pub struct Scratch {
    pub captures: Vec<Capture>,
    pub pending: Vec<Node>,
}

#[derive(Clone, Copy)]
pub enum Capture {
    Empty,
    Value(NodeId),
    /// An immediate, as the operand that it fits reads it.
    Number(NodeId, i64),
    Frame(SlotId),
    Target,
    Choice(NodeId, Found),
    /// The result of a step, by a number that only emitting gives out.
    Made(usize),
}

#[derive(Clone, Copy)]
pub struct Found {
    pub pattern: PatternId,
    /// Where its captures start.
    pub base: usize,
    pub score: i32,
}

/// What becomes of a node that a pattern looks into.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Folding {
    /// Nothing else needs it.
    Whole,
    /// It may be computed for other users too.
    Shared,
    /// It is computed elsewhere, and only its shape matters.
    Inspect,
}

pub struct Matcher<'a> {
    pub cpu: &'a Cpu,
    pub dag: &'a Dag,
    facts: &'a Facts,
    scratch: &'a mut Scratch,
    root: NodeId,
    /// The root's pattern makes just the accesses that it matches.
    keeps_accesses: bool,
    /// How many operands are being matched within one another, and how many deep ones have been.
    depth: u32,
    nested: u32,
    /// The root's last operand with alternatives. Its next pattern often has the same.
    last_choice: Option<(Question, Option<Found>)>,
}

/// All that the best alternative depends on.
type Question = (DecisionId, NodeId, Folding, bool);

impl Capture {
    pub fn node(self) -> Option<NodeId> {
        match self {
            Capture::Value(node) | Capture::Number(node, _) | Capture::Choice(node, _) => {
                Some(node)
            }
            _ => None,
        }
    }

    pub fn number<'a>(self, node: impl FnOnce(NodeId) -> &'a Node) -> Option<i64> {
        match self {
            Capture::Number(_, value) => Some(value),
            Capture::Value(id) if let Data::Int(value) = node(id).data => Some(value),
            _ => None,
        }
    }
}

impl<'a> Matcher<'a> {
    pub fn new(
        cpu: &'a Cpu,
        dag: &'a Dag,
        facts: &'a Facts,
        scratch: &'a mut Scratch,
        root: NodeId,
    ) -> Matcher<'a> {
        let (keeps_accesses, last_choice) = (false, None);
        Matcher { cpu, dag, facts, scratch, root, keeps_accesses, depth: 0, nested: 0, last_choice }
    }

    /// The best way to compute the root, preferably in a register of `wanted`.
    #[inline]
    pub fn select(&mut self, wanted: Option<PoolId>) -> Option<Found> {
        self.best(self.cpu.tables.selector, self.root, Folding::Whole, wanted)
    }

    /// Whether there is any way.
    pub fn can_select(&mut self) -> bool {
        let (cpu, root) = (self.cpu, self.root);
        let candidates = self.candidates(cpu.tables.selector, root).iter();
        let mut usable = candidates.filter(|&&id| cpu.has(cpu.tables[id].requires));
        usable.any(|&id| self.reselect(id, None).is_some())
    }

    /// The way of `pattern`, which is known to be the best.
    pub fn reselect(&mut self, pattern: PatternId, wanted: Option<PoolId>) -> Option<Found> {
        self.attempt(pattern, self.root, Folding::Whole, wanted)
    }

    fn candidates(&self, mut decision: DecisionId, node: NodeId) -> &'static [PatternId] {
        let at = |path: &[u8]| {
            path.iter().try_fold(&self.dag[node], |node, &index| {
                Some(&self.dag[*node.args().get(usize::from(index))?])
            })
        };
        loop {
            decision = match self.cpu.tables[decision] {
                Decision::Try(patterns) => return patterns,
                Decision::ByOp { path, cases, otherwise } => {
                    at(path).and_then(|node| case(cases, node.op)).unwrap_or(otherwise)
                }
                Decision::ByType { path, cases, otherwise } => {
                    at(path).and_then(|node| case(cases, node.ty)).unwrap_or(otherwise)
                }
            };
        }
    }

    fn best(
        &mut self,
        tree: DecisionId,
        node: NodeId,
        folding: Folding,
        wanted: Option<PoolId>,
    ) -> Option<Found> {
        let mut best: Option<Found> = None;
        for &id in self.candidates(tree, node) {
            if !self.cpu.has(self.cpu.tables[id].requires) {
                continue;
            }
            let pending = self.scratch.pending.len();
            match self.attempt(id, node, folding, wanted) {
                Some(found) if best.is_none_or(|best| found.score > best.score) => {
                    best = Some(found)
                }
                _ => self.scratch.pending.truncate(pending),
            }
        }
        best
    }

    /// Makes room for a pattern's captures.
    pub fn begin(&mut self, pattern: PatternId) -> Found {
        let base = self.scratch.captures.len();
        let slots = usize::from(self.cpu.tables[pattern].slots);
        // A fixed number is quicker to write, and enough for most.
        self.scratch.captures.extend([Capture::Empty; USUAL_CELLS]);
        if slots + ACCESS_CELLS > USUAL_CELLS {
            self.scratch.captures.resize(base + slots + ACCESS_CELLS, Capture::Empty);
        }
        Found { pattern, base, score: 0 }
    }

    #[inline(always)]
    pub fn attempt(
        &mut self,
        id: PatternId,
        node: NodeId,
        folding: Folding,
        wanted: Option<PoolId>,
    ) -> Option<Found> {
        let (pattern, found) = (&self.cpu.tables[id], self.begin(id));
        if node == self.root {
            self.keeps_accesses = pattern.keeps_accesses;
            let own = pattern.ordering;
            (own == Ordering::Sequential || own.covers(self.dag[node].ordering())).then_some(())?;
        }
        let gain = self.matches(&pattern.matches, node, folding, found)?;
        (pattern.guards.is_empty() || self.guards_hold(pattern, found.base)).then(|| Found {
            score: gain - self.cpu.cost_of(pattern)
                + self.register_merit(&pattern.emits, found.base, wanted),
            ..found
        })
    }

    fn guards_hold(&self, pattern: &Pattern, base: usize) -> bool {
        let node = |id: NodeId| {
            self.dag
                .nodes
                .get(id)
                .unwrap_or_else(|| &self.scratch.pending[id.index() - self.dag.nodes.len()])
        };
        let slot = |slot: u8| self.scratch.captures[base + usize::from(slot)].number(node);
        pattern.guards.iter().all(|guard| guard.holds(self.cpu.tables, &slot))
    }

    /// Counts the copies that the result's class and a tied operand are likely to cost.
    #[inline]
    fn register_merit(&self, emits: &Emit, base: usize, wanted: Option<PoolId>) -> i32 {
        match emits {
            Emit::Instruction(..) | Emit::Otherwise(..) => self.merit_of_step(emits, base, wanted),
            _ => 0,
        }
    }

    fn merit_of_step(&self, emits: &Emit, base: usize, wanted: Option<PoolId>) -> i32 {
        let overwriting = |emit: &Emit| match *emit {
            Emit::Slot(slot)
                if let Some(node) = self.scratch.captures[base + usize::from(slot)].node() =>
            {
                self.merit_of_overwriting(node)
            }
            _ => 0,
        };
        let (id, arguments) = match *emits {
            Emit::Instruction(id, arguments) => (id, arguments),
            Emit::Otherwise(step, old) => {
                return self.register_merit(step, base, wanted) + overwriting(old);
            }
            _ => return 0,
        };
        let operands = self.cpu.tables[id].form.operands;
        let result = operands.first().filter(|result| result.role.writes());
        let tied = operands
            .iter()
            .rev()
            .zip(arguments.iter().rev())
            .filter(|(operand, _)| matches!(operand.role, Role::Tied(_)));
        result.map_or(0, |result| self.class_merit(result.ty, wanted))
            + tied.map(|(_, argument)| overwriting(argument)).sum::<i32>()
    }

    /// How likely the root can take the register of `id`, with no copy before or after.
    fn merit_of_overwriting(&self, id: NodeId) -> i32 {
        let Some(node) = self.dag.nodes.get(id) else { return 0 };
        if node.op == Op::Param && self.facts.is_step[self.root] {
            OVERWRITES_LAST_USE + 1
        } else if self.facts.uses[id] == 1 {
            OVERWRITES_LAST_USE
        } else {
            // Its other users come earlier. A constant may yet be shared, or leave a loop.
            i32::from(self.facts.wanted[id].is_none() && !node.floating)
        }
    }

    #[inline(always)]
    fn class_merit(&self, operand: OperandId, wanted: Option<PoolId>) -> i32 {
        let Some(wanted) = wanted else { return 0 };
        let OperandKind::Register(class) = self.cpu.tables[operand].kind else { return 0 };
        let clashes =
            self.cpu.tables[class].pool.is_some_and(|own| self.cpu.meet(own, wanted).is_none());
        if clashes { -INSTRUCTION_COST } else { 0 }
    }

    fn capture(&mut self, found: Found, slot: u8, capture: Capture, gain: i32) -> Option<i32> {
        self.scratch.captures[found.base + usize::from(slot)] = capture;
        Some(gain)
    }

    /// What matching `pattern` at `id` saves, or `None` if it does not match.
    #[inline(always)]
    pub fn matches(
        &mut self,
        pattern: &Match,
        id: NodeId,
        folding: Folding,
        found: Found,
    ) -> Option<i32> {
        let node = &self.dag[id];
        match *pattern {
            Match::Node { op, types, memory, operands } => {
                (op == node.op && types.contains(node.ty)).then_some(())?;
                self.matches_node(memory, operands, id, folding, found)
            }
            Match::Operand { slot, types, operand } => {
                types.contains(node.ty).then_some(())?;
                let (capture, gain) = self.operand(operand, id, folding)?;
                self.capture(found, slot, capture, gain)
            }
            _ => self.matches_other(pattern, id, folding, found),
        }
    }

    /// The same, once the operation and the type are known to agree.
    #[inline(never)]
    fn matches_node(
        &mut self,
        memory: Ty,
        operands: &[Match],
        id: NodeId,
        folding: Folding,
        found: Found,
    ) -> Option<i32> {
        let node = &self.dag[id];
        if node.op == Op::MoreOperands && operands.len() != node.args().len() {
            return None;
        }
        let (folding, mut gain) = self.fold(id, folding)?;
        if node.access().is_some() {
            self.moves(id, memory).then_some(())?;
            if folding != Folding::Inspect {
                let cells = found.base + usize::from(self.cpu.tables[found.pattern].slots);
                *self.scratch.captures[cells..cells + ACCESS_CELLS]
                    .iter_mut()
                    .find(|cell| matches!(cell, Capture::Empty))? = Capture::Value(id);
            }
        }
        let inputs = node.args();
        for (index, operand) in operands.iter().enumerate() {
            let input = inputs.get(index).copied().unwrap_or(id);
            gain += self.matches(operand, input, folding, found)?;
        }
        Some(gain)
    }

    /// The rarer kinds of pattern are kept out of the way of the usual ones.
    #[inline(never)]
    fn matches_other(
        &mut self,
        pattern: &Match,
        id: NodeId,
        folding: Folding,
        found: Found,
    ) -> Option<i32> {
        let node = &self.dag[id];
        match *pattern {
            Match::Node { .. } | Match::Operand { .. } => self.matches(pattern, id, folding, found),
            Match::Any { types, .. }
            | Match::Constant { types, .. }
            | Match::Intrinsic { types, .. }
            | Match::Complex { types, .. }
                if !types.contains(node.ty) =>
            {
                None
            }
            Match::Intrinsic { index, operands, .. } => {
                let op = self.cpu.tables.intrinsics[usize::from(index)].op();
                let is_named = (node.op, node.data) == (op, Data::Index(index.into()));
                let may_fold = id == self.root || op == Op::Computed;
                (is_named && may_fold && operands.len() == node.args().len()).then_some(())?;
                let (folding, mut gain) = self.fold(id, folding)?;
                for (operand, &input) in operands.iter().zip(node.args()) {
                    gain += self.matches(operand, input, folding, found)?;
                }
                Some(gain)
            }
            Match::Any { slot, .. } => self.capture(found, slot, Capture::Value(id), 0),
            Match::Named { slot, shape } => {
                self.matches(shape, id, Folding::Inspect, found)?;
                self.capture(found, slot, Capture::Value(id), if node.floating { SAVED } else { 0 })
            }
            Match::Same(slot) => (self.scratch.captures[found.base + usize::from(slot)].node()
                == Some(id))
            .then_some(0),
            Match::Constant { value, .. } => {
                (self.dag.lane_constant(id) == Some(node.ty.lane().wrap(value))).then_some(SAVED)
            }
            Match::Target(slot) => self.capture(found, slot, Capture::Target, 0),
            Match::Displace { base, offset, range } => {
                let bases = self.cpu.bases(&self.cpu.tables[found.pattern]);
                let (start, distance, gain) = self.displace(id, range, folding, bases)?;
                self.capture(found, base, start, 0);
                self.capture(found, offset, Capture::Number(id, distance), gain)
            }
            Match::Complex { pattern, slots, .. } => self.hook(pattern, slots, id, folding, found),
        }
    }

    /// `id` as a base and an offset within `range`, and what that saves.
    fn displace(
        &self,
        id: NodeId,
        range: OperandId,
        folding: Folding,
        bases: Bases,
    ) -> Option<(Capture, i64, i32)> {
        let OperandKind::Immediate(range) = self.cpu.tables[range].kind else {
            return None;
        };
        Some(match (self.dag[id].data, self.dag.with_constant(id, Op::Add)) {
            // The frame is laid out later, and then takes care of what does not fit.
            (Data::Slot(slot, distance), _) if bases.frame => {
                (Capture::Frame(slot), distance.into(), SAVED)
            }
            _ if !bases.values => return None,
            (_, Some((start, distance)))
                if range.fits(distance)
                    && let (_, gain) = self.fold(id, folding)?
                    && (gain >= 0 || !range.fits(0)) =>
            {
                (Capture::Value(start), distance, gain + SAVED)
            }
            _ => (range.fits(0) && id != self.root).then_some((Capture::Value(id), 0, 0))?,
        })
    }

    fn hook(
        &mut self,
        pattern: ComplexId,
        slots: &[u8],
        id: NodeId,
        folding: Folding,
        found: Found,
    ) -> Option<i32> {
        let first_new = self.scratch.pending.len();
        let mut edit = Edit::new(self.dag, &mut self.scratch.pending);
        let results = self.cpu.target.hook(pattern).run(&mut edit, id)?;
        for (&slot, &result) in slots.iter().zip(&results) {
            self.capture(found, slot, Capture::Value(result), 0);
        }
        // A new operation takes the place of the old one, and saves nothing if that must
        // stay too.
        let is_kept = self.facts.uses[id] > 1 || folding != Folding::Whole;
        let added = self.scratch.pending[first_new..].iter().filter(|new| !new.args().is_empty());
        let lost = if is_kept && id != self.root { 1 + added.count() as i32 } else { 0 };
        Some(SAVED * (1 - lost))
    }

    /// Whether `id`, if it is an access, moves a `memory`, which is `Void` for its whole value.
    pub fn moves(&self, id: NodeId, memory: Ty) -> bool {
        let node = &self.dag[id];
        node.access().is_none_or(|access| {
            let whole = if node.ty == Ty::Void { self.dag[node.args()[0]].ty } else { node.ty };
            access.ty == if memory == Ty::Void { whole } else { memory }
        })
    }

    /// Whether the root's instructions may compute `id` too, and what that saves.
    #[inline]
    pub fn fold(&self, id: NodeId, folding: Folding) -> Option<(Folding, i32)> {
        match id == self.root || folding == Folding::Inspect {
            true => Some((folding, 0)),
            false => self.fold_operand(id, folding),
        }
    }

    fn fold_operand(&self, id: NodeId, folding: Folding) -> Option<(Folding, i32)> {
        let node = &self.dag[id];
        if let Data::Expanded(_) = node.data {
            return Some((Folding::Shared, SAVED));
        }
        let is_only_use = folding == Folding::Whole && (self.facts.uses[id] == 1 || node.floating);
        let is_costly = matches!(
            node.op,
            Op::Mul
                | Op::MulHs
                | Op::MulHu
                | Op::SDiv
                | Op::UDiv
                | Op::SRem
                | Op::URem
                | Op::Computed
        ) || matches!(node.op.shape(), Shape::Float(_))
            || node.op.combiner().is_some()
            || node.ty.is_float() && node.op != Op::GetLane;
        match node.access().map(|access| access.kind) {
            None | Some(AccessKind::Invariant) if is_only_use => Some((Folding::Whole, SAVED)),
            Some(AccessKind::Plain)
                if is_only_use && self.facts.epochs[id] == self.facts.epochs[self.root] =>
            {
                Some((Folding::Whole, SAVED))
            }
            // A read and then a write stay just that, and an interrupt can no longer come between
            // them.
            Some(AccessKind::Volatile)
                if is_only_use
                    && self.keeps_accesses
                    && self.dag[self.root].op == Op::Store
                    && self.facts.epochs[id] + 1 == self.facts.epochs[self.root] =>
            {
                Some((Folding::Whole, SAVED))
            }
            None if !is_costly && self.facts.is_step[id] => Some((Folding::Shared, -SAVED)),
            // Its register is needed anyway, and reading that lets its operands die sooner.
            None if !is_costly
                && self.facts.wanted[id].is_some()
                && !self.cpu.tables.tuning.repeats_operations =>
            {
                Some((Folding::Shared, -SAVED - PERHAPS_SAVED))
            }
            None if !is_costly => Some((Folding::Shared, PERHAPS_SAVED)),
            _ => None,
        }
    }

    /// What an instruction saves by having the constant `id` among its own bytes.
    fn saved_by_holding(&self, id: NodeId) -> i32 {
        if !self.cpu.prefers_size() {
            return SAVED;
        }
        // The instruction that puts it in a register would have to hold it too.
        let bytes = match self.dag[id].data {
            Data::Int(value) if i8::try_from(value).is_ok() => 0,
            Data::Int(value) if i16::try_from(value).is_ok() => 2,
            _ => self.dag.ty(id).lane().bytes() as i32,
        };
        SAVED + bytes * self.cpu.tables.tuning.cost_of_byte
    }

    #[inline(always)]
    fn operand(
        &mut self,
        operand: OperandId,
        id: NodeId,
        folding: Folding,
    ) -> Option<(Capture, i32)> {
        let node = &self.dag[id];
        match (self.cpu.tables[operand].kind, node.data) {
            (OperandKind::Register(class), _) if id != self.root => {
                let is_free = self
                    .dag
                    .constant(id)
                    .and_then(|value| constant_register(self.cpu, class, value))
                    .is_some();
                Some((
                    Capture::Value(id),
                    if is_free {
                        SAVED + 1
                    } else {
                        self.class_merit(operand, self.facts.wanted[id])
                    },
                ))
            }
            (OperandKind::Immediate(range), Data::Int(value)) => {
                let value = [value, value & node.ty.lane().mask() as i64]
                    .into_iter()
                    .find(|&value| range.fits(value))?;
                Some((Capture::Number(id, value), self.saved_by_holding(id)))
            }
            (
                OperandKind::Symbol { op, alignment, max_offset },
                Data::Symbol { offset, alignment: known, .. },
            ) => (op == node.op
                && known.at(offset.into()).bytes() >= alignment
                && max_offset.is_none_or(|max| offset.unsigned_abs() <= max))
            .then(|| (Capture::Value(id), self.saved_by_holding(id))),
            (OperandKind::Choice { matcher, .. }, _) => {
                let found = self.choose(matcher, id, folding)?;
                Some((Capture::Choice(id, found), found.score))
            }
            _ => None,
        }
    }

    /// The best alternative for an operand.
    fn choose(&mut self, tree: DecisionId, id: NodeId, folding: Folding) -> Option<Found> {
        let question = (tree, id, folding, self.keeps_accesses);
        if let Some((asked, answer)) = self.last_choice
            && asked == question
        {
            return answer;
        } else if self.depth >= SURE_DEPTH && self.dag.op(id).shape() == Shape::Int(2) {
            self.nested += 1;
            (self.nested <= MAX_NESTED_OPERANDS).then_some(())?;
        }
        self.depth += 1;
        let found = self.best(tree, id, folding, None);
        self.depth -= 1;
        // The nodes that a hook has made go if the root's pattern fails.
        if self.depth == 0 && self.scratch.pending.is_empty() {
            self.last_choice = Some((question, found));
        }
        found
    }
}

fn case<K: Ord>(cases: &[(K, DecisionId)], key: K) -> Option<DecisionId> {
    if cases.len() <= 8 {
        return cases.iter().find(|case| case.0 == key).map(|case| case.1);
    }
    cases.binary_search_by(|case| case.0.cmp(&key)).ok().map(|index| cases[index].1)
}

/// The member of `class` that always holds `value`.
pub fn constant_register(cpu: &Cpu, class: ClassId, value: i64) -> Option<Reg> {
    cpu.constant_registers
        .iter()
        .find(|&&(reg, constant)| constant == value && cpu.view(class, reg).is_some())
        .map(|found| found.0)
}
