//! Errors, and the places in the input that they name.

use std::fmt;

/// Why an input could not be compiled, assembled, disassembled or linked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    /// The line's number and text.
    line: Option<(usize, String)>,
    /// Further mistakes in the same input.
    others: Vec<Error>,
}

/// An error whose place is still a byte offset.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault(Box<(usize, String)>);

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// The most of a line that is shown. Initialisers can be megabytes long.
const EXCERPT_CHARACTERS: usize = 160;

impl Fault {
    #[cold]
    pub fn new(offset: usize, message: impl Into<String>) -> Fault {
        Fault(Box::new((offset, message.into())))
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }

    pub fn offset(&self) -> usize {
        self.0.0
    }

    pub fn at(mut self, offset: usize) -> Fault {
        self.0.0 = offset;
        self
    }

    pub fn locate(self, source: &str) -> Error {
        Error::of_all(vec![self], source)
    }
}

/// Gives each fault its line, in the order of the source. One that is outside the source has none.
pub fn locate_each(mut faults: Vec<Fault>, source: &str) -> Vec<Error> {
    faults.sort();
    faults.dedup();
    let mut errors = Vec::new();
    let (mut number, mut counted) = (1, 0);
    for Fault(fault) in faults {
        let (offset, message) = *fault;
        if offset > source.len() || source.is_empty() {
            errors.push(Error::new(message));
            continue;
        }
        let offset = source.floor_char_boundary(offset);
        number += source[counted..offset].matches('\n').count();
        counted = offset;
        let start = source[..offset].rfind('\n').map_or(0, |at| at + 1);
        let text = source[start..].lines().next().unwrap_or_default();
        let excerpt = text.trim().chars().take(EXCERPT_CHARACTERS).collect();
        errors.push(Error { line: Some((number, excerpt)), ..Error::new(message) });
    }
    errors
}

impl Error {
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), line: None, others: Vec::new() }
    }

    /// There must be at least one fault.
    #[doc(hidden)]
    pub fn of_all(faults: Vec<Fault>, source: &str) -> Error {
        let mut others = locate_each(faults, source);
        let first = others.remove(0);
        Error { others, ..first }
    }

    /// Each mistake on its own. The assembler finds all that a source has.
    pub fn each(&self) -> impl Iterator<Item = Error> {
        let first = Error { line: self.line.clone(), ..Error::new(&self.message) };
        [first].into_iter().chain(self.others.iter().cloned())
    }

    #[doc(hidden)]
    pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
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
        if let Some((number, text)) = &self.line {
            write!(f, "\n {number} | {text}")?;
        }
        self.others.iter().try_for_each(|other| write!(f, "\n{other}"))
    }
}

impl std::error::Error for Error {}
