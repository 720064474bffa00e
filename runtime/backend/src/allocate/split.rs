//! Splits a piece that found no register into smaller ones around its uses.
//!
//! A piece starts and ends at the edge of a block or of a glued group, so that moves can go there.

use std::ops::Range;

use super::assign::Piece;
use super::live::{Liveness, Span, Use, Variable};
use tdc_machine::Flow;

/// Uses that are more blocks apart than this are not in one region.
const MAX_GAP: usize = 48;
/// Fetching a value on edges must cost less than this share of fetching it for its use.
const WORTH_FETCHING: f32 = 0.9;

/// How much a piece covers. Each split gives pieces of a later kind, or of a deeper loop.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Scope {
    Whole,
    /// All that has the frame, or all before or after that.
    Side,
    /// A loop at this depth.
    Loop(u32),
    /// Uses with no loop between them, where it costs less to fetch the value on the edges that
    /// come in from the side than for each use.
    Region,
    /// The same, with no call between them.
    Stretch,
    /// Uses with no call and no join between them.
    Run,
    Use,
}

pub(super) fn split(
    piece: &Piece,
    liveness: &Liveness,
    flow: &Flow,
) -> Vec<(Span, Range<usize>, Scope)> {
    let variable = liveness.variable(piece.variable);
    let uses = &variable.uses[..piece.uses.end];
    let depth = match piece.scope {
        Scope::Whole | Scope::Side => Some(1),
        Scope::Loop(depth) => Some(depth + 1),
        _ => None,
    };
    let loop_around = |each: &Use| {
        let block = flow.graph.order[liveness.place_of(each.span.from)];
        flow.loops.around(block).find(|&id| Some(flow.loops.all[id].depth) == depth)
    };
    let (mut parts, mut first) = (Vec::new(), piece.uses.start);
    while let Some(each) = uses.get(first) {
        let (span, count, scope) = if let Some(id) = loop_around(each) {
            let span = Span {
                from: liveness.starts[flow.extents[id].start],
                to: liveness.starts[flow.extents[id].end],
            };
            (
                span,
                uses[first..].partition_point(|each| each.span.from < span.to),
                Scope::Loop(flow.loops.all[id].depth),
            )
        } else if each.writes && variable.remake.is_some() {
            // It is made where it is needed instead.
            first += 1;
            continue;
        } else {
            let (mut count, mut scope, start) = (1, Scope::Use, liveness.place_of(each.span.from));
            while let Some(next) =
                uses.get(first + count).filter(|next| loop_around(next).is_none())
            {
                let gap = Gap {
                    liveness,
                    flow,
                    variable,
                    start,
                    from: uses[first + count - 1].span,
                    to: *next,
                };
                match gap.scope().filter(|&own| own > piece.scope) {
                    Some(own) => {
                        (count, scope) = (count + 1, if own < scope { own } else { scope })
                    }
                    None => break,
                }
            }
            (Span { to: uses[first + count - 1].span.to, ..each.span }, count, scope)
        };
        parts.push((span, first..first + count, scope));
        first += count;
    }
    parts
}

/// Splits a whole variable where the frame starts and ends.
pub(super) fn split_at_frame(
    piece: &Piece,
    liveness: &Liveness,
    framed: Span,
) -> Vec<(Span, Range<usize>, Scope)> {
    let (variable, Span { from, to }) = (liveness.variable(piece.variable), piece.span);
    let first_use = |point| variable.uses.partition_point(|each| each.span.from < point);
    let bounds = [from, framed.from.clamp(from, to), framed.to.clamp(from, to), to];
    let mut parts = Vec::new();
    for pair in bounds.windows(2) {
        let span = Span { from: pair[0], to: pair[1] };
        if span.from < span.to && variable.spans_in(span).next().is_some() {
            let start = if span.from == from { 0 } else { first_use(span.from) };
            parts.push((span, start..first_use(span.to), Scope::Side));
        }
    }
    parts
}

/// The code between two uses of a variable.
struct Gap<'a> {
    liveness: &'a Liveness,
    flow: &'a Flow,
    variable: &'a Variable,
    /// The place of the block in which the piece starts.
    start: usize,
    from: Span,
    to: Use,
}

impl Gap<'_> {
    /// The kind of piece that can cover it, if one is worth while.
    fn scope(&self) -> Option<Scope> {
        let Gap { liveness, flow, .. } = *self;
        let next_call =
            liveness.calls.get(liveness.calls.partition_point(|&call| call < self.from.from));
        let has_call = next_call.is_some_and(|&call| call < self.to.span.from);
        let places = liveness.place_of(self.from.from)..=liveness.place_of(self.to.span.from);
        let blocks = &flow.graph.order[places];
        if !has_call && blocks.windows(2).all(|pair| flow.graph.predecessors(pair[1]) == [pair[0]])
        {
            return Some(Scope::Run);
        } else if blocks.len() > MAX_GAP {
            return None;
        }
        let mut fetching = 0.0;
        for &block in &blocks[1..] {
            let own = liveness.block_span(block).from;
            for &from in flow.graph.predecessors(block) {
                let place = liveness.place_of(liveness.block_span(from).from);
                if liveness.starts[place] >= own {
                    return None;
                } else if place < self.start && self.variable.is_live_at(own) {
                    fetching += flow.price[from].min(flow.price[block]);
                }
            }
        }
        (fetching < WORTH_FETCHING * self.to.price).then_some(if has_call {
            Scope::Region
        } else {
            Scope::Stretch
        })
    }
}
