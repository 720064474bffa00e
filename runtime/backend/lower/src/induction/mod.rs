//! Strength reduction: addresses that follow a loop's counter become pointers that step, and a
//! counter that is then only tested gives way to one of them, or counts down.
//!
//! The DAG is not rebuilt. New operations are floating nodes, which the next rebuild makes where
//! they are used, and those that the loop does not change are hoisted with the machine code.

mod counted;
mod linear;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdc_ir::graph::{BlockId, Dominators, Graph, LoopId, Loops, table};
use tdc_ir::{Build, Dag, Data, Node, NodeId, count_uses};
use tdc_tables::{Op, Ty};

use linear::Linear;
use tdc_cpu::Cpu;
use tdc_cpu::questions::{folds_index, folds_offset};

/// A loop gets a pointer for at most one in this many registers.
const REGISTERS_PER_POINTER: usize = 3;
/// A pointer with a longer stride, or a larger scale, might go round all of memory.
const MAX_TESTED_STRIDE: u64 = 120;

pub fn reduce_strength(dag: &mut Dag, cpu: &Cpu) {
    let goes_back = |block: &tdc_ir::Block| {
        block.edges.iter().any(|edge| {
            !edge.args.is_empty() && dag.blocks[edge.to].range.start <= block.range.start
        })
    };
    if !dag.blocks.values().any(goes_back) {
        return;
    }
    let graph = dag.graph();
    let dominators = Dominators::new(&graph);
    let (loops, uses) = (Loops::new(&graph, &dominators), count_uses(dag, &graph));
    let (mut homes, mut members) = (table(dag.nodes.len()), SecondaryMap::<LoopId, Vec<_>>::new());
    let mut ways_out = SecondaryMap::<LoopId, usize>::new();
    // With a call or another loop in it.
    let mut is_busy = SecondaryMap::<LoopId, bool>::new();
    loops.all.values().filter_map(|own| own.parent).for_each(|outer| is_busy[outer] = true);
    for &block in &graph.order {
        let Some(id) = loops.innermost[block] else { continue };
        members[id].push(block);
        dag.body(block)
            .chain(dag.blocks[block].params.clone())
            .for_each(|node| homes[node] = Some(block));
        if dag.body(block).any(|node| dag[node].has_site()) {
            loops.around(block).for_each(|outer| ways_out[outer] += 1);
            is_busy[id] = true;
        }
        for edge in &dag.blocks[block].edges {
            loops
                .around(block)
                .take(loops.exits(block, edge.to))
                .for_each(|left| ways_out[left] += 1);
        }
    }
    for id in loops.all.keys() {
        let header = loops.all[id].header;
        let mut latches =
            graph.predecessors(header).iter().filter(|&&from| loops.contains(id, from));
        if let (Some(&latch), None) = (latches.next(), latches.next()) {
            let is_invariant = |node| homes[node].is_none_or(|home| !loops.contains(id, home));
            let has_one_exit = ways_out[id] == 1;
            let (graph, dominators, uses) = (&graph, &dominators, &uses);
            let suits_hardware = !is_busy[id] && cpu.hardware_loop().is_some();
            Reducer {
                dag,
                cpu,
                graph,
                dominators,
                uses,
                header,
                latch,
                has_one_exit,
                suits_hardware,
            }
            .reduce(&members[id], |block| loops.contains(id, block), is_invariant);
        }
    }
}

struct Reducer<'a> {
    dag: &'a mut Dag,
    cpu: &'a Cpu,
    graph: &'a Graph,
    dominators: &'a Dominators,
    uses: &'a SecondaryMap<NodeId, u32>,
    header: BlockId,
    latch: BlockId,
    /// A call counts as an exit, since it may not return.
    has_one_exit: bool,
    suits_hardware: bool,
}

/// A parameter of the header that each round adds the same to.
struct Counter {
    index: usize,
    /// Its value in the next round.
    next: Linear,
    /// The uses of it, and of what follows from it, that would not go away.
    other_uses: i64,
    streams: Vec<Stream>,
    test: Option<Test>,
}

/// The comparison of a counter that ends its loop, when the counter and `ahead` come to `limit`.
#[derive(Clone, Copy)]
struct Test {
    node: NodeId,
    ahead: i64,
    limit: NodeId,
    /// It ends the latch, and not the header.
    is_last: bool,
}

/// Accesses at constant distances from one another.
struct Stream {
    address: Linear,
    /// Each with its block and the offset of its address.
    accesses: SmallVec<[(NodeId, BlockId, i64); 4]>,
}

impl Reducer<'_> {
    /// Whether `block` is the latch or the header, and its branch on `op` goes on in the loop
    /// unless two values are equal.
    fn leaves_if_equal(&self, block: BlockId, op: Op, is_inside: impl Fn(BlockId) -> bool) -> bool {
        let [unequal, equal] = [op == Op::Eq, op != Op::Eq]
            .map(|index| self.dag.blocks[block].edges[usize::from(index)].to);
        match block == self.latch {
            true => unequal == self.header,
            false => block == self.header && is_inside(unequal) && !is_inside(equal),
        }
    }

    fn reduce(
        &mut self,
        blocks: &[BlockId],
        is_inside: impl Fn(BlockId) -> bool,
        is_invariant: impl Fn(NodeId) -> bool,
    ) {
        let (dag, params) = (&*self.dag, self.dag.blocks[self.header].params.clone());
        let is_integer = |ty: Ty| {
            let is_countable = ty.bits() == self.cpu.tables.tuning.counter_bits;
            ty.is_int() && (self.cpu.holds(ty) || is_countable) && ty.bits() <= 64
        };
        let candidates =
            params.iter().filter(|&&param| is_integer(dag.ty(param)) && self.uses[param] > 0);
        let mut forms: FxHashMap<_, _> =
            candidates.map(|&param| (param, Linear::of(param))).collect();
        let nodes = || {
            let all =
                blocks.iter().flat_map(|&block| dag.body(block).map(move |node| (node, block)));
            all.filter(|&(node, _)| self.uses[node] > 0 || dag[node].has_effect())
        };
        for (node, _) in nodes() {
            forms.extend(Linear::derive(dag, node, &forms, &is_invariant).map(|form| (node, form)));
        }
        let back = dag.blocks[self.latch].edges.iter().find(|edge| edge.to == self.header);
        let mut counters = Vec::new();
        let mut places = FxHashMap::default();
        for (index, (&param, next)) in
            params.iter().zip(back.map_or(&[][..], |edge| &edge.args)).enumerate()
        {
            if let Some(next) =
                forms.get(next).filter(|next| next.variable == param && next.is_unscaled())
            {
                places.insert(param, counters.len());
                let other_uses = i64::from(self.uses[param]) - 1;
                counters.push(Counter {
                    index,
                    next: next.clone(),
                    other_uses,
                    streams: Vec::new(),
                    test: None,
                });
            }
        }
        let follower = |node: &NodeId| {
            forms.get(node).and_then(|form| Some((form, *places.get(&form.variable)?)))
        };
        for (node, block) in nodes().take_while(|_| !places.is_empty()) {
            match (dag.op(node), dag.operands(node)) {
                (_, operands) if let Some((_, at)) = follower(&node) => {
                    counters[at].other_uses += i64::from(self.uses[node])
                        - operands.iter().filter_map(follower).count() as i64;
                }
                (Op::Load | Op::Store | Op::UnalignedLoad | Op::UnalignedStore, [.., address])
                    if let Some((form, at)) = follower(address) =>
                {
                    counters[at].add_access(node, block, form, self.cpu.tables.tuning.near_offset);
                }
                (Op::Eq | Op::Ne, &[a, b]) => {
                    let (tested, limit) = if is_invariant(a) { (b, a) } else { (a, b) };
                    if let Some((form, at)) = follower(&tested)
                        && is_invariant(limit)
                        && form.is_beside(&Linear::of(form.variable))
                        && dag.body(block).next_back().and_then(|last| dag.unpack(last, Op::Branch))
                            == Some([node])
                        && self.uses[node] == 1
                        && self.leaves_if_equal(block, dag.op(node), &is_inside)
                    {
                        let is_last = block == self.latch;
                        let test = Test { node, ahead: form.offset, limit, is_last };
                        // Only one test can be replaced.
                        counters[at].other_uses -= i64::from(counters[at].test.is_none());
                        counters[at].test = Some(test);
                    }
                }
                _ => {}
            }
        }
        let registers = self
            .cpu
            .home(self.cpu.tables.pointer)
            .map_or(0, |pool| self.cpu.tables[pool].order.len());
        let has_room = counters.iter().map(|counter| counter.streams.len()).sum::<usize>()
            <= registers / REGISTERS_PER_POINTER + 1;
        counters.iter().for_each(|counter| self.replace(counter, has_room));
    }

    fn replace(&mut self, counter: &Counter, has_room: bool) {
        let costs: Vec<[u32; 2]> = counter
            .streams
            .iter()
            .map(|stream| [self.cost_of_index(stream), self.cost_of_pointer(counter, stream)])
            .collect();
        let mixed: u32 = costs.iter().map(|cost| cost[0].min(cost[1])).sum();
        let pointers: u32 = costs.iter().map(|cost| cost[1]).sum();
        let is_pointer = counter
            .streams
            .iter()
            .any(|stream| stream.address.is_beside(&Linear::of(stream.address.variable)));
        let goes = has_room && counter.other_uses == 0 && !is_pointer && pointers <= mixed;
        let mut stand_in = None;
        for (stream, [indexed, stepped]) in counter.streams.iter().zip(costs) {
            if stream.address.is_beside(&Linear::of(stream.address.variable)) {
                continue;
            }
            let anchor = Linear { offset: self.anchor(stream), ..stream.address.clone() };
            let address = if goes || has_room && stepped < indexed {
                let pointer = self.add_counter(counter, &anchor);
                stand_in = stand_in
                    .or(self.can_be_tested(counter, stream).then(|| (pointer, anchor.clone())));
                pointer
            } else {
                self.evaluate(&anchor, anchor.variable)
            };
            for &(access, _, offset) in &stream.accesses {
                let own = self.with(Op::Add, address, offset.wrapping_sub(anchor.offset));
                self.dag.nodes[access].args_mut().last_mut().into_iter().for_each(|old| *old = own);
            }
        }
        if let Some(test) = counter.test
            && let Some(operands) = self.better_test(counter, test, goes, stand_in)
        {
            self.dag.nodes[test.node].args_mut().copy_from_slice(&operands);
        }
    }

    /// New operands for the test that ends the loop. If nothing else needs the counter, it `goes`
    /// when the test is of another. `stand_in` is a pointer that could be tested, with its form.
    fn better_test(
        &mut self,
        counter: &Counter,
        Test { ahead, limit, is_last, .. }: Test,
        goes: bool,
        stand_in: Option<(NodeId, Linear)>,
    ) -> Option<[NodeId; 2]> {
        if self.suits_hardware
            && is_last
            && let Some(operands) = self.count_rounds(counter, ahead, limit)
        {
            return Some(operands);
        }
        // A test of this round's value would keep that alive beside the next round's.
        let Linear { variable, offset: step, ref terms, .. } = counter.next;
        let is_early = is_last && ahead != step && terms.is_empty();
        if !goes {
            return (is_early && ahead == 0)
                .then(|| [variable, limit].map(|own| self.with(Op::Add, own, step)));
        }
        if is_last && let Some(operands) = self.count_down(counter, ahead, limit) {
            return Some(operands);
        }
        if is_last && let Some((pointer, form)) = stand_in {
            let (ahead, limit) = match is_early {
                true => (step, self.with(Op::Add, limit, step.wrapping_sub(ahead))),
                false => (ahead, limit),
            };
            let tested = self.with(Op::Add, pointer, ahead.wrapping_mul(form.scale));
            return Some([tested, self.evaluate(&form, limit)]);
        }
        let ty = self.ty(limit);
        if !self.cpu.holds(ty) || self.dag.constant(limit) == Some(0) || !terms.is_empty() {
            return None;
        }
        // A new counter has what is left. At the end of a round, the test is of its next value.
        let step = if is_last { step } else { 0 };
        let (terms, offset) = ([(limit, 1)].into_iter().collect(), step.wrapping_sub(ahead));
        let left = Linear { scale: -1, terms, offset, ..Linear::of(variable) };
        let left = self.add_counter(counter, &left);
        Some([self.with(Op::Sub, left, step), self.int(ty, 0)])
    }

    /// The offset at which a stream's pointer points. The last access is where a step can join it,
    /// but some CPUs reach only forwards.
    fn anchor(&self, stream: &Stream) -> i64 {
        let last = stream.last().2;
        match stream.accesses.iter().min_by_key(|access| access.2) {
            Some(&(access, _, lowest))
                if lowest != last
                    && let Some(access) = self.dag[access].access()
                    && access.ty.is_int()
                    && !folds_offset(self.cpu, access.ty, lowest.wrapping_sub(last)) =>
            {
                lowest
            }
            _ => last,
        }
    }

    /// Instructions in each round to get a stream's address from the counter.
    fn cost_of_index(&self, stream: &Stream) -> u32 {
        let Linear { scale, factor, ref terms, .. } = stream.address;
        let shift = (factor.is_none() && scale > 0 && scale.count_ones() == 1)
            .then(|| scale.trailing_zeros());
        let is_folded = |shift: u32| {
            let folds = |&(access, _, offset): &_| {
                offset == stream.last().2
                    && folds_index(self.cpu, self.dag[access].access().map(|own| own.ty), shift)
            };
            shift == 0 && terms.is_empty() || stream.accesses.iter().all(folds)
        };
        match shift {
            Some(shift) if is_folded(shift) => 0,
            Some(shift) if shift == 0 || is_folded(0) || folds_index(self.cpu, None, shift) => 1,
            _ => 2,
        }
    }

    fn is_near(&self, distance: u64) -> bool {
        distance <= self.cpu.tables.tuning.near_offset.into()
    }

    fn cost_of_pointer(&self, counter: &Counter, stream: &Stream) -> u32 {
        let (access, block, _) = *stream.last();
        let ty = self.dag[access].access().map(|own| own.ty);
        let is_small = counter
            .stride(&stream.address)
            .is_some_and(|stride| self.is_near(stride.unsigned_abs()));
        u32::from(
            !(block == self.latch
                && is_small
                && self.cpu.tables.tuning.steps_addresses
                && folds_index(self.cpu, ty, 0)),
        )
    }

    /// Whether the stream's pointer cannot come round to its end before the counter does.
    fn can_be_tested(&self, counter: &Counter, stream: &Stream) -> bool {
        counter.stride(&stream.address).is_some() && stream.address.scale & 1 == 1
            || self.cannot_wrap(counter, stream)
    }

    /// A pointer that is used in every round, until the test, would have to cross all of memory.
    fn cannot_wrap(&self, counter: &Counter, stream: &Stream) -> bool {
        let is_always = |access: &(_, BlockId, _)| self.dominators.dominates(access.1, self.latch);
        counter.stride(&stream.address).is_some_and(|stride| {
            self.has_one_exit
                && (1..=MAX_TESTED_STRIDE).contains(&stride.unsigned_abs())
                && stream.address.scale.unsigned_abs() <= MAX_TESTED_STRIDE
                && stream.accesses.iter().any(is_always)
        })
    }

    /// A new parameter of the header that always equals `form`.
    fn add_counter(&mut self, counter: &Counter, form: &Linear) -> NodeId {
        let ty = self.dag.ty(form.variable);
        let param = self.dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None));
        self.dag.blocks[self.header].params.push(param);
        let step = self.evaluate(&Linear { scale: 0, ..counter.next.clone() }, form.variable);
        let stride = self.evaluate(&Linear { terms: SmallVec::new(), offset: 0, ..*form }, step);
        let next = self.binary(Op::Add, param, stride);
        for &from in self.graph.predecessors(self.header) {
            // A block with several edges to the header comes once for each.
            let count = self.dag.blocks[self.header].params.len();
            let lacks = |edge: &tdc_ir::Exit| edge.to == self.header && edge.args.len() < count;
            let Some(edge) = self.dag.blocks[from].edges.iter().position(lacks) else { continue };
            let first = self.dag.blocks[from].edges[edge].args[counter.index];
            let value = if from == self.latch { next } else { self.evaluate(form, first) };
            self.dag.blocks[from].edges[edge].args.push(value);
        }
        param
    }

    /// `form` with `value` for its variable. What does not depend on that is summed first.
    fn evaluate(&mut self, form: &Linear, value: NodeId) -> NodeId {
        let mut sum = self.int(self.ty(value), 0);
        for &(term, by) in &form.terms {
            sum = self.add_multiple(sum, term, by);
        }
        sum = self.with(Op::Add, sum, form.offset);
        let value = form.factor.map_or(value, |factor| self.binary(Op::Mul, value, factor));
        self.add_multiple(sum, value, form.scale)
    }

    fn add_multiple(&mut self, sum: NodeId, value: NodeId, by: i64) -> NodeId {
        let multiple = self.with(Op::Mul, value, by.wrapping_abs());
        self.binary(if by < 0 { Op::Sub } else { Op::Add }, sum, multiple)
    }
}

/// New operations float, and the next rebuild simplifies and places them.
impl Build for Reducer<'_> {
    fn ty(&self, node: NodeId) -> Ty {
        self.dag.ty(node)
    }

    fn int(&mut self, ty: Ty, value: i64) -> NodeId {
        self.dag.push_constant(ty, value)
    }

    fn op(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        self.dag.nodes.push(Node::floating(op, ty, operands))
    }
}

impl Counter {
    /// Accesses share a pointer if they are at most `near` apart.
    fn add_access(&mut self, access: NodeId, block: BlockId, address: &Linear, near: u32) {
        // Unrolled code goes through memory in order, so the streams to try are the latest.
        let mut latest = self.streams.iter_mut().rev().take(32);
        let is_near = |stream: &&mut Stream| {
            stream.address.is_beside(address)
                && stream.address.offset.abs_diff(address.offset) <= near.into()
        };
        let own = (access, block, address.offset);
        match latest.find(is_near) {
            Some(stream) => stream.accesses.push(own),
            None => self
                .streams
                .push(Stream { address: address.clone(), accesses: [own].into_iter().collect() }),
        }
        self.other_uses -= 1;
    }

    /// How far `form` moves in each round, if that is a constant.
    fn stride(&self, form: &Linear) -> Option<i64> {
        (self.next.terms.is_empty() && form.factor.is_none())
            .then(|| self.next.offset.wrapping_mul(form.scale))
    }
}

impl Stream {
    fn last(&self) -> &(NodeId, BlockId, i64) {
        &self.accesses[self.accesses.len() - 1]
    }
}
