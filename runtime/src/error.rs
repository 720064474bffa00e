//! Errors, and the places in the input that they name.

use std::fmt;

/// Why an input could not be compiled, assembled, disassembled or linked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    /// The line's number and text.
    line: Option<(usize, String)>,
}

/// An error whose place is still a byte offset.
#[derive(Debug)]
pub(crate) struct Fault(Box<(usize, String)>);

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// The most of a line that is shown. Initialisers can be megabytes long.
const EXCERPT_CHARACTERS: usize = 160;

impl Fault {
    #[cold]
    pub(crate) fn new(offset: usize, message: impl Into<String>) -> Fault {
        Fault(Box::new((offset, message.into())))
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.1
    }

    pub(crate) fn at(mut self, offset: usize) -> Fault {
        self.0.0 = offset;
        self
    }

    pub(crate) fn locate(self, source: &str) -> Error {
        let (offset, message) = *self.0;
        let before = &source[..source.floor_char_boundary(offset)];
        let text =
            source[before.rfind('\n').map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
        let line = (
            before.matches('\n').count() + 1,
            text.trim().chars().take(EXCERPT_CHARACTERS).collect(),
        );
        Error { message, line: Some(line) }
    }
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), line: None }
    }

    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        Error::new(format!(
            "there is no {what} `{name}`; the choices are: {}",
            known.collect::<Vec<_>>().join(", ")
        ))
    }

    /// The line of the source, counted from 1, if the error is about one.
    pub fn line(&self) -> Option<usize> {
        self.line.as_ref().map(|line| line.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.line.iter().try_for_each(|(number, text)| write!(f, "\n {number} | {text}"))
    }
}

impl std::error::Error for Error {}
