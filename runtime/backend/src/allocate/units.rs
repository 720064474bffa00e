//! For each register unit, a set of points.

use std::ops::Range;

use super::live::{Point, Span};

/// Each unit has a row of words: a bit for each point, and then a bit for each of those words that
/// is not zero, so that a long span is quick to test.
#[derive(Clone)]
pub(super) struct Points {
    words: Vec<u64>,
    row: usize,
    /// Where in a row the summary starts.
    summary: usize,
}

/// A word of any unit's row, and the bits there that stand for some points.
pub(super) type Test = (usize, u64);

/// The words that a range of bits touches, each with the mask of its bits there.
fn masks(bits: Range<usize>) -> impl Iterator<Item = Test> {
    let (first, last) = (bits.start / 64, (bits.end - 1) / 64);
    (first..last + 1).map(move |word| {
        let low = if word == first { u64::MAX << (bits.start % 64) } else { u64::MAX };
        let high = if word == last { u64::MAX >> (63 - (bits.end - 1) % 64) } else { u64::MAX };
        (word, low & high)
    })
}

impl Points {
    pub(super) fn new(units: u16, end: Point) -> Points {
        let summary = end.div_ceil(64) as usize;
        let row = summary + summary.div_ceil(64);
        Points { words: vec![0; row * usize::from(units)], row, summary }
    }

    pub(super) fn insert(&mut self, unit: u16, span: Span) {
        let row = &mut self.words[self.row * usize::from(unit)..];
        for (word, mask) in masks(span.from as usize..span.to as usize) {
            row[word] |= mask;
            row[self.summary + word / 64] |= 1 << (word % 64);
        }
    }

    pub(super) fn remove(&mut self, unit: u16, span: Span) {
        let row = &mut self.words[self.row * usize::from(unit)..];
        for (word, mask) in masks(span.from as usize..span.to as usize) {
            row[word] &= !mask;
            row[self.summary + word / 64] &= !(u64::from(row[word] == 0) << (word % 64));
        }
    }

    /// Adds the tests for `span`, which serve for every unit.
    pub(super) fn add_tests(&self, span: Span, tests: &mut Vec<Test>) {
        let (from, last) = (span.from as usize, span.to as usize - 1);
        let (low, high) = (u64::MAX << (from % 64), u64::MAX >> (63 - last % 64));
        let mut add = |word: usize, mask: u64| match tests.last_mut() {
            Some(test) if test.0 == word => test.1 |= mask,
            _ => tests.push((word, mask)),
        };
        if from / 64 == last / 64 {
            return add(from / 64, low & high);
        }
        add(from / 64, low);
        if from / 64 + 1 < last / 64 {
            masks(from / 64 + 1..last / 64).for_each(|(word, mask)| add(self.summary + word, mask));
        }
        add(last / 64, high);
    }

    #[inline]
    pub(super) fn meets(&self, unit: u16, tests: &[Test]) -> bool {
        let start = self.row * usize::from(unit);
        if let [(word, mask)] = *tests {
            return self.words[start + word] & mask != 0;
        }
        let row = &self.words[start..];
        tests.iter().any(|&(word, mask)| row[word] & mask != 0)
    }

    pub(super) fn contains(&self, unit: u16, point: Point) -> bool {
        self.meets(unit, &[(point as usize / 64, 1 << (point % 64))])
    }
}
