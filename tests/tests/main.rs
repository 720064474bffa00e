//! Tests of the whole compiler. `tests/run` installs the tools that they need.

mod alignment;
mod assembler;
mod bad_input;
mod builtins;
mod descriptions;
mod diagnostics;
mod disassembler;
mod edits;
mod encodings;
mod frames;
mod hosted;
mod integers;
mod invariants;
mod linker;
mod objects;
mod pebble;
mod peepholes;
mod probe;
mod programs;
mod reference;
mod scheduling;
mod stages;
mod support;
mod sweeps;
mod tutorial;
mod volatile;
