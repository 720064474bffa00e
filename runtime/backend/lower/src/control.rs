//! Compound conditions, switches and computed jumps, as simple branches and tables.

use rustc_hash::FxHashMap;
use tdc_ir::{Access, Build, Data, Exit, Linking, NodeId, Symbol, Table};
use tdc_tables::{Op, Shape, Ty};

use super::builder::{Builder, Stage};
use super::rebuild::Rebuild;

/// A table must replace at least this many comparisons.
const MIN_TABLE_CLUSTERS: usize = 4;
/// And have at most this many entries for each.
const MAX_ENTRIES_PER_CLUSTER: u64 = 10;
/// Or this many, in code that is to be small.
const MAX_SMALL_ENTRIES_PER_CLUSTER: u64 = 4;
/// Up to this many clusters are tested one after another.
const MAX_LINEAR: usize = 3;
/// A table within the code has at most this many entries, which become operands of its jump.
const MAX_INLINE_ENTRIES: usize = 2048;
/// The most that one takes, with a jump of its own.
const BYTES_PER_INLINE_ENTRY: i64 = 32;
const MAX_CONDITION_DEPTH: u32 = 3;

/// The values `low..=high` of a switch.
#[derive(Clone)]
struct Cluster {
    low: i64,
    high: i64,
    action: Action,
}

#[derive(Clone)]
enum Action {
    Edge(u32),
    /// The edge for each value.
    Table(Vec<u32>),
}

struct Switch {
    value: NodeId,
    /// `None` for a default that cannot be reached.
    exits: Vec<Option<Exit>>,
    /// If the IR says how often edges are taken: that for each value that has the edge, and for the
    /// default as a whole.
    weights: Vec<f32>,
}

impl Rebuild<'_> {
    /// Branches on an old condition. `a && b` becomes two branches, which is less work than two
    /// booleans.
    pub(super) fn branch(&mut self, condition: NodeId, [yes, no]: [Exit; 2], depth: u32) {
        let splits = self.new.stage == Stage::Expand && depth < MAX_CONDITION_DEPTH;
        let Some((is_and, first, second)) = self.compound(condition).filter(|_| splits) else {
            let condition = self.single(condition);
            return self.new.branch(condition, [yes, no]);
        };
        let next = self.new.new_block(&[]);
        let onward = |like: &Exit| Exit { weight: like.weight, ..Exit::new(next, &[]) };
        self.branch(
            first,
            if is_and { [onward(&yes), no.clone()] } else { [yes.clone(), onward(&no)] },
            depth + 1,
        );
        self.new.start(next);
        self.branch(second, [yes, no], depth + 1);
    }

    fn compound(&self, condition: NodeId) -> Option<(bool, NodeId, NodeId)> {
        let old = self.old;
        let (is_and, first, second) = match (old[condition].op, old[condition].args()) {
            (op @ (Op::And | Op::Or), &[first, second]) => (op == Op::And, first, second),
            (Op::Select, &[first, second, no]) if old.constant(no) == Some(0) => {
                (true, first, second)
            }
            (Op::Select, &[first, yes, second]) if old.constant(yes) == Some(-1) => {
                (false, first, second)
            }
            _ => return None,
        };
        let is_test = |node: NodeId| {
            old[node].op.is_compare()
                || matches!(old[node].op.shape(), Shape::Select | Shape::Int(2))
        };
        // A test against 0 is often part of its branch.
        let chains = |node: NodeId| {
            let &[left, right] = old[node].args() else { return false };
            old[node].op.shape() == Shape::IntCompare
                && self.uses[node] == 1
                && self.new.cpu.holds(old.ty(left))
                && old.constant(right) != Some(0)
        };
        let is_chain =
            self.new.cpu.tables.tuning.chains_comparisons && chains(first) && chains(second);
        (self.uses[condition] == 1 && !is_chain && (is_test(first) || is_test(second)))
            .then_some((is_and, first, second))
    }

    pub(super) fn switch(&mut self, node: NodeId, edges: &[Exit]) {
        let (old, mut value) = (self.old, self.single(self.old[node].args()[0]));
        let mut cases = &old.switches[old[node].index()][..];
        let is_dead = |edge: &Exit| old.body(edge.to).all(|node| old[node].op == Op::Unreachable);
        let has_default = edges.len() == 1 || !is_dead(&edges[0]);
        let exits = edges
            .iter()
            .enumerate()
            .map(|(index, edge)| (index > 0 || has_default).then(|| self.exit(edge)))
            .collect();
        let ty = self.new.ty(value);
        // Nothing is known about the bounds of a value that is wider than a case can be.
        let top = (ty.mask() >> 1) as i128;
        let mut bounds = if ty.bits() <= 64 { (!top, top) } else { (i128::MIN, i128::MAX) };
        // Extending it once serves every comparison, and the index of a table.
        let held = self.new.cpu.parts(ty).0;
        let mut unsigned = Vec::new();
        if (2..held.bits()).contains(&ty.bits()) {
            unsigned.extend(cases.iter().map(|&(value, edge)| (value & ty.mask() as i64, edge)));
            unsigned.sort_unstable();
            let span = |all: &[(i64, u32)]| Some(all.last()?.0 - all.first()?.0);
            let is_signed = span(cases) < span(&unsigned);
            cases = if is_signed { cases } else { &unsigned };
            value = self.new.resize(value, held, if is_signed { Op::SExt } else { Op::ZExt });
            bounds = if is_signed { bounds } else { (0, ty.mask().into()) };
        }
        let mut clusters = ranges(cases, ty.bits() <= 64);
        let may_jump = self.new.cpu.tables.has_indirect_jumps;
        if ty.bits() <= 64 && may_jump && !self.new.objects.attributes.forbids_jump_tables {
            let is_small = self.new.cpu.prefers_size();
            let most =
                if is_small { MAX_SMALL_ENTRIES_PER_CLUSTER } else { MAX_ENTRIES_PER_CLUSTER };
            clusters = with_tables(clusters, most);
        }
        let switch = Switch { value, exits, weights: weights(edges, cases) };
        // A case that is taken more often than all the rest is tested first.
        let total = switch.weight(&clusters) + switch.weights.first().unwrap_or(&0.0);
        let mut singles = cases
            .iter()
            .filter(|case| case.1 != 0 && cases.len() > 1 && !switch.weights.is_empty());
        if let Some(&(case, edge)) =
            singles.find(|case| 2.0 * switch.weights[case.1 as usize] > total)
        {
            let (is_usual, weight) =
                (self.new.with(Op::Eq, value, case), switch.weights[edge as usize]);
            self.new.leave_with_weights(
                is_usual,
                switch.exit(edge),
                Some([weight, total - weight]),
            );
        }
        self.new.search(&switch, &clusters, bounds);
    }

    /// A label can stand on only one edge, so a later jump to it compares addresses instead.
    pub(super) fn indirect_jump(&mut self, node: NodeId, edges: &[Exit]) {
        let (table, address) = (self.old[node].index(), self.single(self.old[node].args()[0]));
        if !self.new.cpu.tables.has_indirect_jumps {
            self.new.fail(
                Ty::Void,
                "a computed `goto` needs an indirect jump, and the target has none",
            );
        }
        let Table::Labels(labels) =
            std::mem::replace(&mut self.new.objects.tables[table], Table::Labels(Vec::new()))
        else {
            unreachable!("the reader makes only tables of labels");
        };
        let (mut own_labels, mut exits) = (Vec::new(), Vec::new());
        for (label, edge) in labels.into_iter().zip(edges) {
            let exit = self.exit(edge);
            if self.expansion.placed_labels.contains(&label) {
                let target = self.new.address_of(label);
                let is_target = self.new.binary(Op::Eq, address, target);
                self.new.leave_if(is_target, exit);
            } else {
                own_labels.push(label);
                exits.push(exit);
            }
        }
        self.expansion.placed_labels.extend_from_slice(&own_labels);
        self.new.objects.tables[table] = Table::Labels(own_labels);
        self.new.push(Op::JumpIndirect, Ty::Void, &[address], Data::Index(table as u32));
        self.new.close(exits);
    }
}

impl Builder<'_> {
    /// A binary search among `clusters`, for a value that is known to be within `bounds`.
    fn search(&mut self, switch: &Switch, clusters: &[Cluster], bounds: (i128, i128)) {
        if clusters.len() > MAX_LINEAR {
            let (below, above) = clusters.split_at(clusters.len() / 2);
            let is_below = self.with(Op::Lt, switch.value, above[0].low);
            let lower = self.new_block(&[]);
            self.leave_with_weights(
                is_below,
                Exit::new(lower, &[]),
                switch.weigh(below, above, 0.0),
            );
            self.search(switch, above, (above[0].low.into(), bounds.1));
            self.start(lower);
            return self.search(switch, below, (bounds.0, i128::from(above[0].low) - 1));
        }
        for (index, cluster) in clusters.iter().enumerate() {
            let is_certain = (cluster.low.into(), cluster.high.into()) == bounds
                || switch.exits[0].is_none() && index + 1 == clusters.len();
            let offset = self.with(Op::Sub, switch.value, cluster.low);
            let weights = switch.weigh(&clusters[index..=index], &clusters[index + 1..], 1.0);
            let span = cluster.high.wrapping_sub(cluster.low);
            let within = if span == 0 {
                self.with(Op::Eq, switch.value, cluster.low)
            } else {
                self.with(Op::Ule, offset, span)
            };
            match &cluster.action {
                Action::Edge(edge) if is_certain => return self.jump(switch.exit(*edge)),
                Action::Edge(edge) => self.leave_with_weights(within, switch.exit(*edge), weights),
                Action::Table(entries) if is_certain => {
                    return self.jump_through_table(switch, offset, entries);
                }
                Action::Table(entries) => {
                    let (outside, rest) = (self.with(Op::Xor, within, 1), self.new_block(&[]));
                    let weights = weights.map(|[inside, outside]| [outside, inside]);
                    self.leave_with_weights(outside, Exit::new(rest, &[]), weights);
                    self.jump_through_table(switch, offset, entries);
                    self.start(rest);
                }
            }
        }
        self.jump(switch.exit(0));
    }

    /// `weights` are those of leaving and of going on.
    fn leave_with_weights(&mut self, condition: NodeId, exit: Exit, weights: Option<[f32; 2]>) {
        let next = self.new_block(&[]);
        let weighed = |exit, side: usize| Exit { weight: weights.map(|own| own[side]), ..exit };
        self.branch(condition, [weighed(exit, 0), weighed(Exit::new(next, &[]), 1)]);
        self.start(next);
    }

    fn jump_through_table(&mut self, switch: &Switch, index: NodeId, entries: &[u32]) {
        let (mut exits, mut places) = (Vec::new(), FxHashMap::default());
        let entries = entries.iter().map(|&edge| {
            *places.entry(edge).or_insert_with(|| {
                let weight =
                    switch.exits[edge as usize].as_ref().map_or(Some(0.0), |own| own.weight);
                exits.push(Exit { weight, ..switch.exit(edge) });
                exits.len() as u32 - 1
            })
        });
        let entries: Vec<u32> = entries.collect();
        // The index is within the table, so it seldom has a sign.
        let is_short = (entries.len() as u64) <= self.ty(index).mask() >> 1;
        let extension =
            if is_short { self.cpu.cheaper_extension(self.ty(index)) } else { Op::ZExt };
        let index = self.resize(index, self.pointer, extension);
        // Each entry may need a jump of its own, which the table must reach.
        let reach = self.cpu.table_jumps.last().map_or(0, |&jump| self.cpu.table_reach(jump));
        if entries.len() <= MAX_INLINE_ENTRIES
            && entries.len() as i64 * BYTES_PER_INLINE_ENTRY <= reach
        {
            let table = self.objects.table(Table::Inline(entries));
            self.push(Op::JumpIndirect, Ty::Void, &[index], Data::Index(table));
            return self.close(exits);
        }
        // Distances need no relocating when the program is loaded, and may be smaller than addresses.
        let is_relative = self.cpu.tables.has_distance_relocation()
            && self.cpu.tables.code_pointer().is_none()
            && self.cpu.tables.jump_table_space().is_none()
            && match self.pointer.bits() {
                ..32 => false,
                bits => {
                    self.cpu.addressing.linking != Linking::Static
                        || bits > 32 && self.cpu.prefers_size()
                }
            };
        let table = self.objects.table(if is_relative {
            Table::Relative(entries)
        } else {
            Table::Jump(entries)
        });
        let access = if is_relative { Access::aligned(Ty::Int(32)) } else { self.pointer_access() };
        let size = access.ty.bytes();
        let base = self.symbol(Symbol::Table(table), size);
        let offset = self.with(Op::Mul, index, size.into());
        let entry = self.binary(Op::Add, base, offset);
        // Not invariant: it must not be moved above the check of the bounds.
        let space = self.cpu.tables.jump_table_space().map_or(0, |own| own.number);
        let mut target = self.load(entry, 0, Access { space, ..access });
        if is_relative {
            let distance = self.resize(target, self.pointer, Op::SExt);
            target = self.binary(Op::Add, base, distance);
        }
        self.push(Op::JumpIndirect, Ty::Void, &[target], Data::Index(table));
        self.close(exits);
    }
}

impl Switch {
    fn weight(&self, clusters: &[Cluster]) -> f32 {
        let of_edge = |edge: u32| {
            self.weights.get(edge as usize).filter(|_| edge != 0).map_or(0.0, |&own| own)
        };
        let each =
            clusters.iter().take_while(|_| !self.weights.is_empty()).map(|own| match &own.action {
                Action::Edge(edge) => of_edge(*edge) * (own.high.abs_diff(own.low) as f32 + 1.0),
                Action::Table(entries) => entries.iter().map(|&edge| of_edge(edge)).sum(),
            });
        each.sum()
    }

    /// The weights of two ways, of which the second has so much of the default's.
    fn weigh(&self, first: &[Cluster], second: &[Cluster], share: f32) -> Option<[f32; 2]> {
        let default = self.weights.first()?;
        Some([self.weight(first), self.weight(second) + share * default])
    }
    /// Any edge will do in place of a default that cannot be reached.
    fn exit(&self, edge: u32) -> Exit {
        let exit = self.exits[edge as usize..].iter().flatten().next();
        Exit { weight: None, ..exit.expect("a switch without a default has a case").clone() }
    }
}

/// As `Switch` has them.
fn weights(edges: &[Exit], cases: &[(i64, u32)]) -> Vec<f32> {
    let Some(all) = edges.iter().map(|edge| edge.weight).collect::<Option<Vec<f32>>>() else {
        return Vec::new();
    };
    let mut counts = vec![0.0f32; edges.len()];
    cases.iter().filter(|case| case.1 != 0).for_each(|case| counts[case.1 as usize] += 1.0);
    all.iter().zip(counts).map(|(weight, count)| weight / count.max(1.0)).collect()
}

/// The cases that are not the default. With `join`, neighbours with one edge become a range.
fn ranges(cases: &[(i64, u32)], join: bool) -> Vec<Cluster> {
    let runs =
        cases.chunk_by(|a, b| join && a.1 == b.1 && a.0 + 1 == b.0).filter(|run| run[0].1 != 0);
    runs.map(|run| Cluster {
        low: run[0].0,
        high: run[run.len() - 1].0,
        action: Action::Edge(run[0].1),
    })
    .collect()
}

/// Replaces dense stretches of `ranges` by tables, splitting at the widest gap until each is dense.
fn with_tables(ranges: Vec<Cluster>, entries_per_cluster: u64) -> Vec<Cluster> {
    let (mut clusters, mut work) = (Vec::new(), vec![&ranges[..]]);
    while let Some(run) = work.pop() {
        if run.len() < MIN_TABLE_CLUSTERS {
            clusters.extend_from_slice(run);
            continue;
        }
        let (low, high) = (run[0].low, run[run.len() - 1].high);
        if high.abs_diff(low) >= run.len() as u64 * entries_per_cluster {
            // Among equal gaps the middle one, so that the work stays near-linear.
            let merit = |&at: &usize| {
                (run[at].low.abs_diff(run[at - 1].high).ilog2(), at.min(run.len() - at))
            };
            let (below, above) = run.split_at((1..run.len()).max_by_key(merit).unwrap_or(1));
            work.extend([above, below]);
            continue;
        }
        let mut entries = vec![0; high.abs_diff(low) as usize + 1];
        for range in run {
            if let Action::Edge(edge) = range.action {
                entries[range.low.abs_diff(low) as usize..=range.high.abs_diff(low) as usize]
                    .fill(edge);
            }
        }
        clusters.push(Cluster { low, high, action: Action::Table(entries) });
    }
    clusters
}
