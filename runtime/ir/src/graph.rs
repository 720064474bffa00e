//! Order, dominators and loops of a control-flow graph, for both the DAG and machine code.
//!
//! Only blocks that the entry reaches take part. A cycle with two ways in is not seen as a loop,
//! and nor is one that lies deeper than [`MAX_LOOP_DEPTH`]. That costs quality, never correctness.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "b");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

/// It bounds every walk from a block through the loops around it.
const MAX_LOOP_DEPTH: u32 = 24;

pub const ENTRY: BlockId = BlockId(0);

/// A side table with every entry there from the start, which is quicker than growing one.
pub fn table<K: EntityRef, V: Clone + Default>(count: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(count);
    table
}

pub struct Graph {
    /// Reverse postorder: apart from loops, every block comes after its predecessors.
    pub order: Vec<BlockId>,
    /// The sources of all edges, grouped by their targets, and where each group ends.
    sources: Vec<BlockId>,
    ends: Vec<u32>,
}

impl Graph {
    pub fn new<I>(count: usize, successors: impl Fn(BlockId) -> I) -> Graph
    where
        I: DoubleEndedIterator<Item = BlockId>,
    {
        let (mut order, mut edges) = (Vec::with_capacity(count), Vec::with_capacity(2 * count));
        let mut ends = vec![0; count + 1];
        let mut stack = Vec::with_capacity(count);
        stack.push((ENTRY, successors(ENTRY)));
        while let Some((block, rest)) = stack.last_mut() {
            // Visiting the last successor first puts the first one earliest in the order.
            let Some(next) = rest.next_back() else {
                order.push(*block);
                stack.pop();
                continue;
            };
            edges.push((*block, next));
            ends[next.index() + 1] += 1;
            if ends[next.index() + 1] == 1 && next != ENTRY {
                stack.push((next, successors(next)));
            }
        }
        order.reverse();
        // Each count becomes the start of its group, which filling the group moves to its end.
        ends.iter_mut().fold(0, |start, own| start + std::mem::replace(own, start));
        let mut sources = vec![ENTRY; edges.len()];
        for (from, to) in edges {
            sources[ends[to.index() + 1] as usize] = from;
            ends[to.index() + 1] += 1;
        }
        Graph { order, sources, ends }
    }

    /// One for each edge.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.sources[self.ends[block.index()] as usize..self.ends[block.index() + 1] as usize]
    }
}

#[derive(Clone, Copy, Default)]
struct TreeNode {
    parent: Option<BlockId>,
    depth: u32,
    /// Its subtree is `first..first + size` of a preorder walk. The size is 0 if it is unreachable.
    first: u32,
    size: u32,
}

pub struct Dominators(SecondaryMap<BlockId, TreeNode>);

impl Dominators {
    /// The iteration of Cooper, Harvey and Kennedy, on places in the order.
    pub fn new(graph: &Graph) -> Dominators {
        let order = &graph.order;
        let mut place = table::<BlockId, usize>(order.len());
        order.iter().enumerate().for_each(|(index, &block)| place[block] = index);
        let mut parents = vec![UNKNOWN; order.len()];
        parents[0] = 0;
        // One round is enough unless a cycle has two ways in.
        loop {
            let changed = refine_parents(graph, &place, &mut parents);
            let dominators = Dominators::from_parents(order, &parents);
            let is_settled = |(index, &block): (usize, &BlockId)| {
                graph
                    .predecessors(block)
                    .iter()
                    .all(|&from| place[from] < index || dominators.dominates(block, from))
            };
            if !changed || order.iter().enumerate().all(is_settled) {
                return dominators;
            }
        }
    }

    fn from_parents(order: &[BlockId], parents: &[usize]) -> Dominators {
        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|index| sizes[parents[index]] += sizes[index]);
        let mut tree = table::<BlockId, TreeNode>(order.len());
        let mut next_free = vec![1; order.len()];
        tree[ENTRY].size = sizes[0];
        for (index, &parent) in parents.iter().enumerate().skip(1) {
            let (first, size) = (next_free[parent], sizes[index]);
            (next_free[parent], next_free[index]) = (first + size, first + 1);
            tree[order[index]] = TreeNode {
                parent: Some(order[parent]),
                depth: tree[order[parent]].depth + 1,
                first,
                size,
            };
        }
        Dominators(tree)
    }

    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.0[block].parent
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.0[block].depth
    }

    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.0[b].first.wrapping_sub(self.0[a].first) < self.0[a].size
    }

    /// The nearest block that dominates both.
    #[inline]
    pub fn common(&self, mut a: BlockId, b: BlockId) -> BlockId {
        if self.dominates(b, a) {
            return b;
        }
        while !self.dominates(a, b) {
            a = self.parent(a).unwrap_or(ENTRY);
        }
        a
    }
}

const UNKNOWN: usize = usize::MAX;

/// Makes each block's parent the nearest that its predecessors have in common, and says whether
/// any changed.
fn refine_parents(
    graph: &Graph,
    place: &SecondaryMap<BlockId, usize>,
    parents: &mut [usize],
) -> bool {
    let mut changed = false;
    for (index, &block) in graph.order.iter().enumerate().skip(1) {
        let sources = graph.predecessors(block).iter().map(|&from| place[from]);
        let common = sources.filter(|&from| parents[from] != UNKNOWN).reduce(|mut a, mut b| {
            while a != b {
                if a > b { a = parents[a] } else { b = parents[b] }
            }
            a
        });
        let parent = common.expect("a block comes after one of its predecessors");
        changed |= std::mem::replace(&mut parents[index], parent) != parent;
    }
    changed
}

pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    pub depth: u32,
}

pub struct Loops {
    /// A loop comes before the one that contains it.
    pub all: PrimaryMap<LoopId, Loop>,
    pub innermost: SecondaryMap<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn new(graph: &Graph, dominators: &Dominators) -> Loops {
        let mut loops = Loops { all: PrimaryMap::new(), innermost: SecondaryMap::new() };
        // For each loop, one around it: in the end, the outermost so far.
        let mut outer = PrimaryMap::<LoopId, LoopId>::new();
        let mut work = Vec::new();
        for &header in graph.order.iter().rev() {
            work.extend(
                graph
                    .predecessors(header)
                    .iter()
                    .filter(|&&latch| dominators.dominates(header, latch)),
            );
            if work.is_empty() {
                continue;
            }
            let id = loops.all.push(Loop { header, parent: None, depth: 1 });
            outer.push(id);
            loops.innermost[header] = Some(id);
            while let Some(block) = work.pop() {
                match loops.innermost[block].map(|own| outermost(&mut outer, own)) {
                    None => {
                        loops.innermost[block] = Some(id);
                        work.extend(graph.predecessors(block));
                    }
                    Some(inner) if inner != id => {
                        loops.all[inner].parent = Some(id);
                        outer[inner] = id;
                        work.extend(graph.predecessors(loops.all[inner].header));
                    }
                    Some(_) => {}
                }
            }
        }
        for id in loops.all.keys().rev() {
            loops.all[id].depth += loops.all[id].parent.map_or(0, |parent| loops.all[parent].depth);
        }
        if loops.all.values().any(|own| own.depth > MAX_LOOP_DEPTH) {
            loops.flatten();
        }
        loops
    }

    /// Makes each loop that is too deep part of the one around it.
    fn flatten(&mut self) {
        let old = std::mem::take(&mut self.all);
        let mut new_ids = SecondaryMap::<LoopId, Option<LoopId>>::new();
        for (id, own) in old.iter().filter(|(_, own)| own.depth <= MAX_LOOP_DEPTH) {
            new_ids[id] = Some(self.all.push(Loop { ..*own }));
        }
        for (id, own) in old.iter().rev().filter(|(_, own)| own.depth > MAX_LOOP_DEPTH) {
            new_ids[id] = own.parent.and_then(|parent| new_ids[parent]);
        }
        let references = self.all.values_mut().map(|own| &mut own.parent);
        for reference in references.chain(self.innermost.values_mut()) {
            *reference = reference.and_then(|id| new_ids[id]);
        }
    }

    /// The loops that contain `block`, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).find(|&outer| outer >= id) == Some(id)
    }

    /// How many loops an edge leaves.
    #[inline]
    pub fn exits(&self, from: BlockId, to: BlockId) -> usize {
        self.around(from).take_while(|&id| !self.contains(id, to)).count()
    }

    /// The graph's order, rearranged so that the blocks of each loop are together.
    pub fn contiguous(&self, graph: &Graph) -> Vec<BlockId> {
        // A header is listed in the loop around its own, where it stands for the whole loop.
        let heads = |block| self.innermost[block].filter(|&id| self.all[id].header == block);
        let mut members = vec![Vec::new(); self.all.len() + 1];
        for &block in &graph.order {
            let home = heads(block).map_or(self.innermost[block], |id| self.all[id].parent);
            members[home.map_or(0, |id| id.index() + 1)].push(block);
        }
        let mut order = Vec::with_capacity(graph.order.len());
        let mut stack = vec![members[0].iter()];
        while let Some(rest) = stack.last_mut() {
            match rest.next() {
                Some(&block) => {
                    order.push(block);
                    stack.extend(heads(block).map(|id| members[id.index() + 1].iter()));
                }
                None => drop(stack.pop()),
            }
        }
        order
    }
}

fn outermost(outer: &mut PrimaryMap<LoopId, LoopId>, mut id: LoopId) -> LoopId {
    while outer[id] != id {
        outer[id] = outer[outer[id]];
        id = outer[id];
    }
    id
}
