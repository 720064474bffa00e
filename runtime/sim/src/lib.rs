//! Runs machine code by the semantics in a description's tables.
//!
//! There is one evaluator of semantics, and its values are [`Term`]s: formulas on the state before
//! the code. The simulator compiles those to small operations and runs them, a test works them out
//! for chosen values, and a proof hands them to a solver. This crate is the contract among tdc's own;
//! `tdc-runtime` offers the part of it that is a stable interface.

mod evaluate;
pub mod machine;
mod state;
mod term;

pub use evaluate::{Call, Event, Gap, Outcome, Packet, Usage};
pub use state::{Purpose, State, Store};
pub use term::{Inputs, Node, Open, Term, Terms, Values};
