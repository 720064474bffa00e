//! Any text gives records that print, or an error that prints.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    match tdlang::Loader::new().load_text("input.td", text) {
        Ok(records) => records.to_string(),
        Err(error) => error.to_string(),
    };
});
