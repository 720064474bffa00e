//! Tests of the whole compiler. `tests/run` installs the tools that they need.

mod alignment;
mod bad_input;
mod descriptions;
mod encodings;
mod generated;
mod integers;
mod invariants;
mod programs;
mod scheduling;
mod stages;
mod support;
mod volatile;
