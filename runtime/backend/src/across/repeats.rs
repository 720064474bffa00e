//! Finds the runs that occur more than once in a long row of numbers.
//!
//! Places are sorted by what follows them, one number further at each step, so those that start
//! with one run are always neighbours.

use std::ops::Range;

/// No run has this number in it.
pub(super) const BARRIER: u32 = u32::MAX;
/// It bounds the work for each place.
const MAX_LENGTH: usize = 48;

pub(super) struct Repeats {
    pub(super) starts: Vec<u32>,
    /// Each run's range of `starts`, and its length.
    pub(super) runs: Vec<(Range<usize>, usize)>,
}

/// `text` ends with a barrier.
pub(super) fn repeats(text: &[u32]) -> Repeats {
    let mut starts = Vec::from_iter(0..text.len() as u32);
    let (mut runs, mut work) = (Vec::new(), vec![(0..starts.len(), 0)]);
    while let Some((range, length)) = work.pop() {
        let next = |start: &u32| text[*start as usize + length];
        let (mut at, own) = (range.start, &mut starts[range]);
        own.sort_by_key(next);
        for alike in own.chunk_by(|a, b| next(a) == next(b)) {
            if alike.len() > 1 && next(&alike[0]) != BARRIER {
                let run = (at..at + alike.len(), length + 1);
                work.extend((run.1 < MAX_LENGTH).then(|| run.clone()));
                runs.push(run);
            }
            at += alike.len();
        }
    }
    Repeats { starts, runs }
}

#[test]
fn every_repeat_is_found_once() {
    let text = [1, 2, 3, BARRIER, 1, 2, 4, 2, BARRIER];
    let Repeats { starts, runs } = repeats(&text);
    let mut found = Vec::new();
    for (range, length) in runs {
        let mut own = starts[range].to_vec();
        own.sort_unstable();
        found.push((own, length));
    }
    found.sort();
    assert_eq!(found, [(vec![0, 4], 1), (vec![0, 4], 2), (vec![1, 5, 7], 1)]);
}
