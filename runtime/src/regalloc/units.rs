//! For each register unit, a set of points.

use super::live::{Point, Span};

#[derive(Clone)]
pub(super) struct Points {
    words_per_unit: usize,
    words: Vec<u64>,
}

impl Points {
    pub(super) fn new(units: u16, end: Point) -> Points {
        let words_per_unit = end.div_ceil(64) as usize;
        Points { words_per_unit, words: vec![0; words_per_unit * usize::from(units)] }
    }

    /// The words that `span` touches, each with the mask of its bits there.
    fn masks(&self, unit: u16, span: Span) -> impl Iterator<Item = (usize, u64)> + use<> {
        let (base, first, last) =
            (self.words_per_unit * usize::from(unit), span.from / 64, (span.to - 1) / 64);
        (first..last + 1).map(move |word| {
            let low = if word == first { u64::MAX << (span.from % 64) } else { u64::MAX };
            let high = if word == last { u64::MAX >> (63 - (span.to - 1) % 64) } else { u64::MAX };
            (base + word as usize, low & high)
        })
    }

    pub(super) fn insert(&mut self, unit: u16, span: Span) {
        self.masks(unit, span).for_each(|(word, mask)| self.words[word] |= mask);
    }

    pub(super) fn remove(&mut self, unit: u16, span: Span) {
        self.masks(unit, span).for_each(|(word, mask)| self.words[word] &= !mask);
    }

    pub(super) fn meets(&self, unit: u16, span: Span) -> bool {
        self.masks(unit, span).any(|(word, mask)| self.words[word] & mask != 0)
    }
}
