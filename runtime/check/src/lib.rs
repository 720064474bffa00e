//! Tests a description of a CPU: by compiling with it, and by running what it describes.
//!
//! This crate is the contract among tdc's own; it is not a stable interface.

pub mod audit;
pub mod examples;
pub mod noise;
mod permutations;
pub mod probe;
pub mod rules;
pub mod samples;

pub use permutations::permutations;
pub use samples::{Sample, samples};
pub use tdc_backend::Target;
