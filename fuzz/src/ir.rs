//! Any text gives an object or an error, for the target that its triple names.
#![no_main]

use tdc_runtime::{FileType, Options, compile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut options = Options::default();
    options.file_type = FileType::Object;
    options.threads = 1;
    let _ = compile(tdc_targets::ALL, text, &options).map_err(|error| error.to_string());
});
