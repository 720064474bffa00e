//! Runs Pocket in this process, one entry at a time.

use std::ffi::{c_char, c_int, c_void};

use pest::Parser;
use tdc_runtime::jit::Jit;

use crate::{Grammar, Known, Result, Rule, translate_after};

unsafe extern "C" {
    fn printf(format: *const c_char, ...) -> c_int;
    fn puts(text: *const c_char) -> c_int;
    fn putchar(byte: c_int) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
}

/// The function that an entry is made into, unless it defines its own.
const ENTRY: &str = "pocket_entry";

pub struct Session {
    jit: Jit,
    known: Known,
}

impl Session {
    pub fn new() -> Result<Session> {
        let mut jit = Jit::new(tdc_targets::ALL).map_err(|why| why.to_string())?;
        let mut known = Known::new();
        let offered =
            [("printf", printf as *const ()), ("puts", puts as _), ("putchar", putchar as _)];
        for (name, address) in offered {
            jit.define(name, address);
            known.insert(name.to_owned(), None);
        }
        Ok(Session { jit, known })
    }

    /// Takes functions, or runs statements, or gives the value of an expression.
    ///
    /// # Safety
    ///
    /// Pocket is no safer than C: it may pass anything to `printf`, or divide by zero.
    pub unsafe fn enter(&mut self, text: &str) -> Result<Option<isize>> {
        let text = text.trim();
        let first_word = text.split(|own: char| !own.is_alphanumeric() && own != '_').next();
        if Grammar::parse(Rule::program, text).is_ok()
            || matches!(first_word, Some("fn" | "extern"))
        {
            return self.add(text).map(|()| None);
        }
        let is_expression = Grammar::parse(Rule::question, text).is_ok();
        let body = if is_expression { format!("return {text}\n;") } else { text.to_owned() };
        self.add(&format!("fn {ENTRY}() {{ {body}\n}}"))?;
        let address = self.jit.address(ENTRY).ok_or("the entry has no function")?;
        // SAFETY: it was just defined with this signature. The caller answers for what it does.
        let value =
            unsafe { std::mem::transmute::<*const (), extern "C" fn() -> isize>(address)() };
        // SAFETY: a null pointer means every stream.
        unsafe { fflush(std::ptr::null_mut()) };
        Ok(is_expression.then_some(value))
    }

    fn add(&mut self, source: &str) -> Result<()> {
        let mut known = self.known.clone();
        let module = translate_after(source, self.jit.target(), &mut known)?;
        self.jit.add_module(&module).map_err(|why| why.to_string())?;
        self.known = known;
        Ok(())
    }
}

/// Whether `text` has closed all its braces, apart from those in strings and comments.
pub fn is_complete(text: &str) -> bool {
    let (mut depth, mut closer) = (0, None);
    for own in text.chars() {
        match (closer, own) {
            (Some(end), _) => closer = closer.filter(|_| own != end),
            (None, '"') => closer = Some('"'),
            (None, '#') => closer = Some('\n'),
            (None, '{') => depth += 1,
            (None, '}') => depth -= 1,
            _ => {}
        }
    }
    depth <= 0
}
