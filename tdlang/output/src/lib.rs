//! Writes a program's output, whole or not at all.
//!
//! A file is written under a temporary name and then renamed, so a failure leaves an existing file
//! as it was. A rename would replace a symbolic link, a device or a file that the shell has opened,
//! so those are written through.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// What Linux allows. A longer chain is a loop.
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Data,
    /// Whoever can read it may run it.
    Program,
}

/// Lets `fill` write to `path`, where `-` is standard output. An error is a message for the user.
pub fn write(
    path: &Path,
    kind: Kind,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let buffered = |sink: &mut dyn Write| {
        let mut sink = BufWriter::with_capacity(1 << 16, sink);
        fill(&mut sink)?;
        sink.flush()
    };
    if path == Path::new("-") {
        return buffered(&mut io::stdout().lock())
            .map_err(|why| format!("error: cannot write to standard output: {why}"));
    }
    write_file(path, kind, buffered)
        .map_err(|why| format!("error: cannot write `{}`: {why}", path.display()))
}

/// Writes to standard error. Unlike `eprint!`, it does not panic if that fails.
pub fn report(text: &str) -> Result<(), String> {
    let written = io::stderr().write_all(text.as_bytes());
    written.map_err(|why| format!("error: cannot write to standard error: {why}"))
}

fn write_file(
    path: &Path,
    kind: Kind,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
        // An entry of these folders is an open file, as `/dev/stdout` is.
        let is_descriptor = folder.starts_with("/proc") || folder == Path::new("/dev/fd");
        match fs::symlink_metadata(&path).ok() {
            Some(link) if link.is_symlink() && !is_descriptor => {
                path = folder.join(fs::read_link(&path)?);
            }
            Some(other) if is_descriptor || !other.is_file() => {
                return fill(&mut File::options().append(true).open(&path)?);
            }
            existing => {
                let mut options = File::options();
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(
                    &mut options,
                    if kind == Kind::Program { 0o777 } else { 0o666 },
                );
                let create = |name: &Path| options.write(true).create_new(true).open(name);
                let mut temporary = tempfile::Builder::new().make_in(folder, create)?;
                fill(temporary.as_file_mut())?;
                if let Some(existing) = existing.filter(|_| kind == Kind::Data) {
                    temporary.as_file().set_permissions(existing.permissions())?;
                }
                temporary.persist(&path)?;
                return Ok(());
            }
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
