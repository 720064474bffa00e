//! Reading the input, and writing the output so that a failure leaves an existing file as it was.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn display_name(input: &Path) -> String {
    if is_standard_stream(input) { "<stdin>".to_owned() } else { input.display().to_string() }
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = fs::read(path)?;
    }
    if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
        return Err(io::Error::other("it is bitcode; turn it into text with llvm-dis"));
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if is_standard_stream(path) {
        return io::stdout().write_all(bytes);
    } else if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // A device or pipe must not be replaced.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let create = |temporary: &Path| fs::File::create_new(temporary);
    let mut temporary = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    temporary.write_all(bytes)?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.persist(&path).map(drop).map_err(|failure| failure.error)
}
