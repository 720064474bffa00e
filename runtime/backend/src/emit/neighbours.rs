//! Finds the variables that are sure to lie at known distances from one another.
//!
//! Variables are written in the order of the module, and no linker parts those of one section. So a
//! *run* of them in the shared `.data` or `.bss` has a fixed layout, once its first is as aligned as
//! any. A variable of which too little is known here ends both runs.

use rustc_hash::FxHashMap;
use tdc_ir::{Body, Datum, Definition, GlobalId, Result, Source};

use super::sections::{DATA, Sections, ZEROED, has_named_section};

/// A variable with more text than this is not read ahead of its turn.
const MOST_READ: usize = 4096;

#[derive(Default)]
pub(crate) struct Neighbours {
    /// For each variable of a run: the first, and the distance from that.
    places: FxHashMap<GlobalId, (GlobalId, i32)>,
    /// What the first of each run must be aligned to.
    alignments: FxHashMap<GlobalId, u32>,
}

impl Neighbours {
    /// No variable starts more than `reach` after the first of its run.
    pub(super) fn new(source: &dyn Source, sections: &Sections, reach: u32) -> Result<Neighbours> {
        let mut own = Neighbours::default();
        // For each of the two sections: the first of its run, and the bytes from there on.
        let mut runs: [Option<(GlobalId, u64)>; 2] = [None; 2];
        for (id, global) in &source.module().globals {
            let is_usual = !has_named_section(global) && global.address_space == 0;
            // A function's inline assembly may write to any section.
            let is_apart = match global.definition {
                Definition::Variable => global.is_constant,
                other => other != Definition::Function,
            };
            if is_usual && is_apart {
                continue;
            }
            let is_plain = is_usual
                && !global.is_function
                && global.is_final()
                && !global.is_retained
                && !global.is_excluded
                && global.follows.is_none()
                && source.weight(id) <= MOST_READ;
            let Some(Body::Variable(data)) = is_plain.then(|| source.body(id)).transpose()? else {
                runs = [None; 2];
                continue;
            };
            let section = sections.usual(global, &data);
            let Some(index) = [DATA, ZEROED].iter().position(|&own| own == section) else {
                continue;
            };
            let after = |(first, end): (GlobalId, u64)| {
                (first, end.next_multiple_of(global.alignment.max(1).into()))
            };
            let (first, start) =
                runs[index].map(after).filter(|run| run.1 <= reach.into()).unwrap_or((id, 0));
            runs[index] = Some((first, start + data.iter().map(Datum::size).sum::<u64>().max(1)));
            own.places.insert(id, (first, start as i32));
            let alignment = own.alignments.entry(first).or_default();
            *alignment = global.alignment.max(*alignment);
        }
        Ok(own)
    }

    /// The variable from which `id` can be reached, and how far on it is.
    pub(crate) fn place(&self, id: GlobalId) -> (GlobalId, i32) {
        self.places.get(&id).copied().unwrap_or((id, 0))
    }

    pub(super) fn alignment(&self, id: GlobalId) -> u32 {
        self.alignments.get(&id).copied().unwrap_or(1)
    }
}
