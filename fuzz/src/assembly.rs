//! Any text gives an object or an error. The first line is the triple.
#![no_main]

use tdc_runtime::{Options, assemble};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((triple, source)) = text.split_once('\n') else { return };
    let mut options = Options::default();
    options.triple = Some(triple.to_owned());
    let _ = assemble(tdc_targets::ALL, source, &options).map_err(|error| error.to_string());
});
