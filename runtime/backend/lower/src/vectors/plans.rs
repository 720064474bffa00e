//! Finds the fewest instructions that move the bytes of vectors to where they are wanted.
//!
//! A CPU may have a thousand such instructions, since each immediate makes another. So they are indexed
//! by where each byte of their result is from, and answers are remembered.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_tables::{Permutation, Ty};

/// For each byte: where it is from, unless it is undefined. That is in one of two sources, and in the
/// notation of a [`Permutation`].
pub(super) type Bytes = SmallVec<[Option<u8>; 16]>;

#[derive(Clone)]
pub(super) enum Plan {
    Any,
    Source(u8),
    /// A permutation, one of its results, and its operands.
    Step(usize, usize, Vec<Plan>),
}

/// One result of one permutation.
struct Move {
    permutation: usize,
    result: usize,
    bytes: &'static [Option<u8>],
    operands: usize,
}

pub(super) struct Planner {
    moves: Vec<Move>,
    /// For each 64 moves, each place of the result and each place in an operand: a bit for each move
    /// that takes the one from the other.
    takers: Vec<[[u64; 16]; 16]>,
    known: FxHashMap<(Bytes, bool), Option<Plan>>,
}

impl Plan {
    fn cost(&self) -> usize {
        match self {
            Plan::Step(_, _, operands) => 1 + operands.iter().map(Plan::cost).sum::<usize>(),
            _ => 0,
        }
    }
}

impl Planner {
    pub(super) fn new(cpu: &Cpu, ty: Ty) -> Planner {
        let suits = |own: &Permutation| {
            cpu.has(own.requires)
                && own.sources.iter().chain([&own.types]).all(|types| types.contains(ty))
        };
        let mut moves = Vec::new();
        for (permutation, own) in
            cpu.tables.permutations.iter().enumerate().filter(|own| suits(own.1))
        {
            for (result, bytes) in own.results.iter().enumerate() {
                moves.push(Move { permutation, result, bytes, operands: own.sources.len() });
            }
        }
        let mut takers = vec![[[0; 16]; 16]; moves.len().div_ceil(64)];
        for (index, own) in moves.iter().enumerate() {
            for (place, from) in own.bytes.iter().enumerate() {
                if let Some(from) = from {
                    takers[index / 64][place][usize::from(from % 16)] |= 1 << (index % 64);
                }
            }
        }
        Planner { moves, takers, known: FxHashMap::default() }
    }

    /// It has at most `most` instructions, which are at most two deep.
    pub(super) fn cheapest(&mut self, wanted: Bytes, most: usize) -> Option<Plan> {
        let key = (wanted, most > 1);
        if !self.known.contains_key(&key) {
            let plan = self.shallow(&key.0).or_else(|| key.1.then(|| self.deep(&key.0))?);
            self.known.insert(key.clone(), plan);
        }
        self.known[&key].clone().filter(|plan| plan.cost() <= most)
    }

    /// At most one instruction.
    fn shallow(&self, wanted: &[Option<u8>]) -> Option<Plan> {
        if let Some(plan) = as_it_is(wanted) {
            return Some(plan);
        }
        for (takers, moves) in self.takers.iter().zip(self.moves.chunks(64)) {
            let mut possible = u64::MAX;
            for (place, from) in wanted.iter().enumerate() {
                possible &= from.map_or(u64::MAX, |from| takers[place][usize::from(from % 16)]);
                if possible == 0 {
                    break;
                }
            }
            while possible != 0 {
                if let Some(plan) =
                    moves[possible.trailing_zeros() as usize].after(wanted, as_it_is)
                {
                    return Some(plan);
                }
                possible &= possible - 1;
            }
        }
        None
    }

    /// Two or three.
    fn deep(&self, wanted: &[Option<u8>]) -> Option<Plan> {
        let mut first = None;
        for plan in self.moves.iter().filter_map(|own| own.after(wanted, |own| self.shallow(own))) {
            if plan.cost() <= 2 {
                return Some(plan);
            }
            first.get_or_insert(plan);
        }
        first
    }
}

impl Move {
    /// The plan that ends in this, if `make` has one for what each operand must then hold.
    fn after(
        &self,
        wanted: &[Option<u8>],
        make: impl Fn(&[Option<u8>]) -> Option<Plan>,
    ) -> Option<Plan> {
        let mut operands = [[None; 16]; 2];
        for (&wanted_byte, &own) in wanted.iter().zip(self.bytes) {
            let Some(byte) = wanted_byte else { continue };
            let place =
                operands[usize::from(own? / 16)][..wanted.len()].get_mut(usize::from(own? % 16))?;
            (*place.get_or_insert(byte) == byte).then_some(())?;
        }
        let plans = operands[..self.operands].iter().map(|own| make(&own[..wanted.len()]));
        Some(Plan::Step(self.permutation, self.result, plans.collect::<Option<_>>()?))
    }
}

/// A plan with no instruction.
fn as_it_is(wanted: &[Option<u8>]) -> Option<Plan> {
    let Some(source) = wanted.iter().flatten().next().map(|byte| byte / 16) else {
        return Some(Plan::Any);
    };
    let is_in_place =
        |(byte, place): (&Option<u8>, u8)| byte.is_none_or(|byte| byte == 16 * source + place);
    wanted.iter().zip(0..).all(is_in_place).then_some(Plan::Source(source))
}
