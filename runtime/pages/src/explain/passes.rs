//! Each pass as a difference from the one before, and the code as the allocator left it.

use indexmap::IndexSet;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use tdc_backend::story::{Stage, Story};

use super::{Builder, ir_line};

/// A text, and the line of IR that it comes from or else -1.
type Line = (usize, i32);

#[derive(Serialize)]
pub(super) struct Pass {
    name: &'static str,
    microseconds: u128,
    added: usize,
    removed: usize,
    /// Each has 1 if it was added and -1 if it was removed. There are none if nothing has changed.
    rows: Vec<(usize, i32, i8)>,
}

#[derive(Serialize, Default)]
pub(super) struct Registers {
    rows: Vec<Line>,
    /// The registers that are used. The columns after theirs are the stack.
    names: Vec<&'static str>,
    /// Each is a column, a variable, and the first and the last row.
    stays: Vec<[usize; 4]>,
}

/// Lowering numbers its nodes afresh, which is no change.
fn without_node_numbers(text: &str) -> String {
    let is_node = |word: &str| {
        let digits = word.trim_end_matches(|own: char| !own.is_alphanumeric()).strip_prefix('n');
        digits.is_some_and(|own| own.parse::<u32>().is_ok())
    };
    let words = text.split_inclusive(|own: char| !own.is_alphanumeric());
    words.map(|word| if is_node(word) { "n" } else { word }).collect()
}

impl Builder {
    fn lines(&mut self, story: &Story, stage: &Stage) -> Vec<Line> {
        let origin = |location: Option<u32>| location.and_then(|own| ir_line(story, own));
        let line = |(text, location): &(String, _)| {
            (self.text(text), origin(*location).map_or(-1, |line| line as i32))
        };
        stage.lines.iter().map(line).collect()
    }

    pub(super) fn passes(&mut self, story: &Story) -> Vec<Pass> {
        let (mut passes, mut keys) = (Vec::new(), IndexSet::new());
        let (mut old, mut old_keys, mut was_machine_code) = (Vec::new(), Vec::new(), None);
        for stage in &story.stages {
            let new = self.lines(story, stage);
            let key = |(line, (text, _)): (&Line, &(String, _))| {
                keys.insert_full((without_node_numbers(text), line.1)).0
            };
            let new_keys = Vec::from_iter(new.iter().zip(&stage.lines).map(key));
            let mut rows = Vec::new();
            let mut add = |lines: &[Line], change| {
                rows.extend(lines.iter().map(|own| (own.0, own.1, change)))
            };
            if was_machine_code != Some(stage.is_machine_code) {
                add(&new, 0);
            } else if new != old {
                for edit in capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys) {
                    let (tag, before, after) = edit.as_tag_tuple();
                    if tag != DiffTag::Equal {
                        add(&old[before], -1);
                    }
                    add(&new[after], i8::from(tag != DiffTag::Equal));
                }
            }
            let [added, removed] =
                [1, -1].map(|change| rows.iter().filter(|own| own.2 == change).count());
            passes.push(Pass {
                name: stage.pass,
                microseconds: stage.time.as_micros(),
                added,
                removed,
                rows,
            });
            (old, old_keys, was_machine_code) = (new, new_keys, Some(stage.is_machine_code));
        }
        passes
    }

    pub(super) fn registers(&mut self, story: &Story) -> Registers {
        let Some(stage) = story.stages.iter().find(|own| own.pass == "regalloc") else {
            return Registers::default();
        };
        let rows = stage.lines.iter().enumerate().filter(|own| own.1.1.is_some());
        let rows = Vec::from_iter(rows.map(|own| own.0));
        let mut used = Vec::from_iter(story.stays.iter().filter_map(|own| own.register));
        used.sort_by_key(|&reg| (self.tables[reg].units.first(), reg.index()));
        used.dedup();
        // Stays on the stack share a column wherever they do not meet.
        let (mut stays, mut lane_ends) = (Vec::new(), Vec::<usize>::new());
        for own in story.stays.chunk_by(|a, b| a.variable == b.variable) {
            let spilled = own.iter().filter(|stay| stay.register.is_none());
            let hull = spilled
                .clone()
                .map(|stay| stay.first)
                .min()
                .zip(spilled.map(|stay| stay.last).max());
            let lane = hull.map_or(0, |(first, last)| {
                let free = lane_ends.iter().position(|&end| end < first).unwrap_or(lane_ends.len());
                lane_ends.resize(lane_ends.len().max(free + 1), 0);
                lane_ends[free] = last;
                free
            });
            for stay in own {
                let column = used.iter().position(|&reg| Some(reg) == stay.register);
                let column = column.unwrap_or(used.len() + lane);
                stays.push([column, stay.variable, rows[stay.first], rows[stay.last]]);
            }
        }
        let names = used.iter().map(|&reg| self.tables[reg].name).collect();
        Registers { rows: self.lines(story, stage), names, stays }
    }
}
