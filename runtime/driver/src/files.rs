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

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = if is_standard_stream(path) {
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    read.map_err(|why| unreadable(path, &why))
}

pub(crate) fn read_text(path: &Path) -> Result<String, String> {
    let bytes = read(path)?;
    if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
        return Err(unreadable(path, &"it is bitcode; turn it into text with llvm-dis"));
    }
    String::from_utf8(bytes).map_err(|why| unreadable(path, &why))
}

fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> String {
    format!("error: cannot read `{}`: {why}", display_name(path))
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    write_with_mode(path, bytes, 0o666)
}

pub(crate) fn write_program(path: &Path, bytes: &[u8]) -> Result<(), String> {
    write_with_mode(path, bytes, 0o777)
}

fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> Result<(), String> {
    match replace(path, bytes, mode) {
        // Whoever reads the output has seen enough.
        Err(why) if why.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.map_err(|why| format!("error: cannot write `{}`: {why}", path.display())),
    }
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if is_standard_stream(path) {
        return io::stdout().write_all(bytes);
    } else if existing.as_ref().is_some_and(|file| !file.is_file()) {
        // A device or pipe must not be replaced.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let create = |temporary: &Path| options.write(true).create_new(true).open(temporary);
    let mut temporary = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    temporary.write_all(bytes)?;
    if let Some(existing) = existing.filter(|_| mode & 1 == 0) {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.persist(&path).map(drop).map_err(|failure| failure.error)
}
