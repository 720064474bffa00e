//! Splits a piece that found no register into smaller ones around its uses.
//!
//! A piece starts and ends at the edge of a block or of a glued group, so that moves can go there.

use std::ops::Range;

use super::assign::Piece;
use super::live::{Liveness, Span, Use};
use tdc_machine::Flow;

/// How much a piece covers. Each split gives pieces of a later kind, or of a deeper loop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Whole,
    /// All that has the frame, or all before or after that.
    Side,
    /// A loop at this depth.
    Loop(u32),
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
            let joins = |pair: &&[Use]| {
                depth.is_some()
                    && loop_around(&pair[1]).is_none()
                    && runs_straight(liveness, flow, pair[0].span, pair[1].span)
            };
            let count = 1 + uses[first..].windows(2).take_while(joins).count();
            (
                Span { to: uses[first + count - 1].span.to, ..each.span },
                count,
                if count == 1 { Scope::Use } else { Scope::Run },
            )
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

/// Whether the only way to `later` is from `earlier`, through the code between them and no call.
fn runs_straight(liveness: &Liveness, flow: &Flow, earlier: Span, later: Span) -> bool {
    let next_call = liveness.calls.get(liveness.calls.partition_point(|&call| call < earlier.from));
    let places = liveness.place_of(earlier.from)..=liveness.place_of(later.from);
    let follows = |pair: &[_]| flow.graph.predecessors(pair[1]) == [pair[0]];
    next_call.is_none_or(|&call| call >= later.from)
        && flow.graph.order[places].windows(2).all(follows)
}
