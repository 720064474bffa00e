//! Any bitcode gives an object or an error, for the target that its triple names.
#![no_main]

use tdc_runtime::{FileType, Options, compile_bitcode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    options.file_type = FileType::Object;
    options.threads = 1;
    let _ = compile_bitcode(tdc_targets::ALL, bytes, &options).map_err(|error| error.to_string());
});
