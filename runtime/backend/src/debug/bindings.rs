//! Which value each variable has at each point of the source.
//!
//! A marker holds until the next for the same bytes of its variable. At the start of a block, those
//! hold that do at the end of every predecessor.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdc_ir::debug::{Source, ValueId, Variable, Watcher};
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_ir::{Dag, Objects, Op};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Binding {
    pub(super) variable: Variable,
    pub(super) operands: SmallVec<[ValueId; 1]>,
}

/// Indices of bindings, in the order of their variables and pieces.
type State = Vec<u32>;

#[derive(Default)]
pub(crate) struct Bindings {
    /// No two are equal.
    all: Vec<Binding>,
    /// Those of the variables that are always in one slot.
    fixed: State,
    markers: SecondaryMap<BlockId, Vec<u32>>,
    entries: SecondaryMap<BlockId, Option<State>>,
    /// For each location: its block, and how many markers come before it there.
    points: Vec<(BlockId, usize)>,
}

/// Remembers the last point, since the next is usually just after it.
pub(super) struct Cursor<'a> {
    bindings: &'a Bindings,
    point: Option<(BlockId, usize)>,
    state: State,
}

impl Binding {
    pub(super) fn is_of(&self, other: &Variable) -> bool {
        (self.variable.scope, self.variable.entry) == (other.scope, other.entry)
    }

    fn key(&self) -> impl Ord + use<> {
        (self.variable.scope, self.variable.entry, self.variable.formula.offset)
    }
}

impl Bindings {
    /// The DAG is left watching the values that its markers name.
    pub(crate) fn new(dag: &mut Dag, objects: &Objects) -> Bindings {
        let (graph, mut values) = (dag.graph(), Default::default());
        let mut own =
            Bindings { points: vec![(ENTRY, 0); objects.locations.len()], ..Bindings::default() };
        let (mut watcher, mut known) = (Watcher::new(dag, &mut values), FxHashMap::default());
        // For each scope, the place in the order of the last block with code in it.
        let (mut ends, mut has_started) = (vec![0; objects.scopes.len()], false);
        for (place, &block) in graph.order.iter().enumerate() {
            for id in dag.body(block) {
                let (node, location) = (&dag[id], dag.locations[id] as usize);
                if node.op == Op::DebugValue {
                    let operands =
                        node.args().iter().map(|&operand| watcher.watch(operand)).collect();
                    let binding =
                        Binding { variable: objects.variables[node.index()].clone(), operands };
                    own.markers[block].push(*known.entry(binding.clone()).or_insert_with(|| {
                        own.all.push(binding);
                        own.all.len() as u32 - 1
                    }));
                } else if location != 0 {
                    own.points[location] = (block, own.markers[block].len());
                    ends[objects.locations[location].scope as usize] = place;
                    has_started = true;
                }
                if block == ENTRY && !has_started {
                    own.points[0].1 = own.markers[block].len();
                }
            }
        }
        for (index, scope) in objects.scopes.iter().enumerate().rev() {
            ends[scope.parent as usize] = ends[scope.parent as usize].max(ends[index]);
        }
        dag.watched = values;
        own.find_fixed(dag);

        let mut places = SecondaryMap::<BlockId, usize>::new();
        graph.order.iter().enumerate().for_each(|(place, &block)| places[block] = place);
        own.entries[ENTRY] = Some(own.fixed.clone());
        tdc_machine::solve(&graph, |block, changed| {
            let mut state = own.entries[block].clone().unwrap_or_default();
            own.markers[block].iter().for_each(|&marker| own.apply(&mut state, marker));
            for edge in &dag.blocks[block].edges {
                let all = &own.all;
                let is_needed = |index: &u32| {
                    ends[all[*index as usize].variable.scope as usize] >= places[edge.to]
                };
                let is_new = own.entries[edge.to].is_none();
                let joined = own.entries[edge.to]
                    .get_or_insert_with(|| state.iter().copied().filter(is_needed).collect());
                let count = joined.len();
                joined.retain(|&index| contains(all, &state, index));
                changed.extend((is_new || joined.len() < count).then_some(edge.to));
            }
        });
        own
    }

    /// A variable with only one binding, to the address of a slot, is there even before its marker.
    fn find_fixed(&mut self, dag: &Dag) {
        let mut order: State = (0..self.all.len() as u32).collect();
        order.sort_by_key(|&index| self.all[index as usize].key());
        for same in
            order.chunk_by(|&a, &b| self.all[a as usize].is_of(&self.all[b as usize].variable))
        {
            if let [only] = *same
                && let Binding { variable, operands } = &self.all[only as usize]
                && let [address] = operands[..]
                && variable.formula.is_address
                && matches!(dag.watched[address].source, Some(Source::Slot(..)))
            {
                self.fixed.push(only);
            }
        }
    }

    fn apply(&self, state: &mut State, marker: u32) {
        let new = &self.all[marker as usize];
        let of = |index: &u32| &self.all[*index as usize];
        let mut at = state.partition_point(|own| {
            (of(own).variable.scope, of(own).variable.entry)
                < (new.variable.scope, new.variable.entry)
        });
        while let Some(old) = state.get(at).map(of).filter(|old| old.is_of(&new.variable)) {
            if old.variable.formula.overlaps(&new.variable.formula) {
                state.remove(at);
            } else {
                at += 1;
            }
        }
        if !new.operands.is_empty() {
            state.insert(state.partition_point(|own| of(own).key() < new.key()), marker);
        }
    }

    pub(super) fn cursor(&self) -> Cursor<'_> {
        Cursor { bindings: self, point: None, state: Vec::new() }
    }
}

fn contains(all: &[Binding], state: &State, index: u32) -> bool {
    let key = all[index as usize].key();
    state.get(state.partition_point(|&own| all[own as usize].key() < key)) == Some(&index)
}

impl<'a> Cursor<'a> {
    fn go_to(&mut self, location: u32) {
        let (own, (block, count)) = (self.bindings, self.bindings.points[location as usize]);
        let done = match self.point.replace((block, count)) {
            Some((last, done)) if last == block && done <= count => done,
            _ => {
                self.state.clone_from(own.entries[block].as_ref().unwrap_or(&own.fixed));
                0
            }
        };
        own.markers[block][done..count]
            .iter()
            .for_each(|&marker| own.apply(&mut self.state, marker));
    }

    /// The bindings that hold at all of some locations, of the variables whose scope `is_open`.
    pub(super) fn common(
        &mut self,
        locations: &[u32],
        is_open: impl Fn(u32) -> bool,
    ) -> Vec<&'a Binding> {
        let (all, mut found) = (&self.bindings.all, Vec::new());
        let is_shown = |index: &&u32| is_open(all[**index as usize].variable.scope);
        for (position, &location) in locations.iter().enumerate() {
            self.go_to(location);
            match position {
                0 => found.extend(self.state.iter().filter(is_shown)),
                _ => found.retain(|&index| contains(all, &self.state, index)),
            }
        }
        found.extend(self.bindings.fixed.iter().filter(is_shown));
        found.sort_by_key(|&index: &u32| all[index as usize].key());
        found.dedup();
        found.into_iter().map(|index| &all[index as usize]).collect()
    }
}
