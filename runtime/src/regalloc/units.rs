//! For each register unit, a set of points.

use std::ops::Range;

use super::live::{Point, Span};

#[derive(Clone)]
pub(super) struct Points {
    bits_per_unit: usize,
    words: Vec<u64>,
    /// One bit for each word that is not zero, so that a long span is quick to test.
    summary: Vec<u64>,
}

/// The words that a range of bits touches, each with the mask of its bits there.
fn masks(bits: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (bits.start / 64, (bits.end - 1) / 64);
    (first..last + 1).map(move |word| {
        let low = if word == first { u64::MAX << (bits.start % 64) } else { u64::MAX };
        let high = if word == last { u64::MAX >> (63 - (bits.end - 1) % 64) } else { u64::MAX };
        (word, low & high)
    })
}

fn any(words: &[u64], bits: Range<usize>) -> bool {
    !bits.is_empty() && masks(bits).any(|(word, mask)| words[word] & mask != 0)
}

impl Points {
    pub(super) fn new(units: u16, end: Point) -> Points {
        let bits_per_unit = end.next_multiple_of(64) as usize;
        let count = bits_per_unit / 64 * usize::from(units);
        Points { bits_per_unit, words: vec![0; count], summary: vec![0; count.div_ceil(64)] }
    }

    fn bits(&self, unit: u16, span: Span) -> Range<usize> {
        let base = self.bits_per_unit * usize::from(unit);
        base + span.from as usize..base + span.to as usize
    }

    pub(super) fn insert(&mut self, unit: u16, span: Span) {
        for (word, mask) in masks(self.bits(unit, span)) {
            self.words[word] |= mask;
            self.summary[word / 64] |= 1 << (word % 64);
        }
    }

    pub(super) fn remove(&mut self, unit: u16, span: Span) {
        for (word, mask) in masks(self.bits(unit, span)) {
            self.words[word] &= !mask;
            self.summary[word / 64] &= !(u64::from(self.words[word] == 0) << (word % 64));
        }
    }

    pub(super) fn meets(&self, unit: u16, span: Span) -> bool {
        let bits = self.bits(unit, span);
        let whole = bits.start.div_ceil(64)..bits.end / 64;
        if whole.is_empty() {
            return any(&self.words, bits);
        }
        any(&self.words, bits.start..whole.start * 64)
            || any(&self.words, whole.end * 64..bits.end)
            || any(&self.summary, whole)
    }
}
