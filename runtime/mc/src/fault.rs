//! A mistake in assembly.

#[derive(Debug)]
pub struct Fault {
    /// Where in the source it is.
    pub offset: usize,
    pub message: String,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub(crate) fn new(offset: usize, message: impl Into<String>) -> Fault {
        Fault { offset, message: message.into() }
    }
}
