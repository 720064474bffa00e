//! The cost model. Whatever chooses between two pieces of code asks here what each is worth.
//!
//! An instruction costs something for being there, and something each time that it runs. The goal
//! says how much. Prices are in ordinary instructions that run once for each call of the function.

use tdc_ir::Goal;
use tdc_tables::{Emit, Job, Occasion, OperandKind, Pattern};

use crate::Cpu;

/// Where size matters, code that runs more often than this is no dearer.
const MOST_RUNS: f32 = 64.0;

impl Cpu {
    pub fn prefers_size(&self) -> bool {
        self.goal != Goal::Speed
    }

    /// Pushing saves bytes, but takes a further instruction to drop the arguments.
    #[inline]
    pub fn pushes_arguments(&self) -> bool {
        self.prefers_size()
            && self.tables.has_peepholes(Occasion::Pushing)
            && !self.frame.is_based
            && self.frame.home_area == 0
    }

    /// The price of an ordinary instruction that runs so many times.
    pub fn price(&self, runs: f32) -> f32 {
        match self.goal {
            Goal::Speed => 0.02 + runs,
            Goal::Size => 0.9 + runs.min(MOST_RUNS) / 10.0,
            _ => 1.0 + runs.min(MOST_RUNS) / 512.0,
        }
    }

    /// What a pattern's instructions cost, on the matcher's scale.
    pub fn cost_of(&self, pattern: &Pattern) -> i32 {
        if self.prefers_size() { pattern.size_cost } else { pattern.cost }
    }

    /// The price of saving and restoring one more register, in a prologue that runs so many times.
    pub fn price_of_saving(&self, runs: f32) -> f32 {
        let takes_list = |emit: Emit| {
            let Emit::Instruction(id, _) = emit else { return false };
            let mut kinds =
                self.tables[id].form.operands.iter().map(|spec| self.tables[spec.ty].kind);
            kinds.any(|kind| matches!(kind, OperandKind::RegisterList(_)))
        };
        let mut recipes = self.recipes(Job::Push).chain(self.recipes(Job::SaveMultiple));
        let (price, room) = (self.price(runs), self.price(0.0));
        match recipes.any(|recipe| takes_list(recipe.emits)) {
            // A longer list takes time, but no room.
            true => price - room,
            false if self.tables.tuning.pairs_loads => price,
            false => 2.0 * price,
        }
    }
}
