//! Errors with places, and their rendering as source excerpts.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Sources, Span};

/// A mistake at a place in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    span: Span,
    message: String,
    notes: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic(Box::new(Details { span, message, notes: Vec::new(), help: None }))
    }

    /// A mistake in a record, whose places are its definition and then each `defm` outwards.
    pub(crate) fn chain(places: &[Span], message: impl Into<String>) -> Diagnostic {
        let first = Diagnostic::new(places[0], message);
        places[1..].iter().fold(first, |error, &at| error.note(at, "instantiated from here"))
    }

    /// Points at a second place.
    #[must_use]
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.0.notes.push((span, message.into()));
        self
    }

    /// Suggests the one of `known` that is nearest to the misspelt `name`, if any is near.
    #[must_use]
    pub fn suggest<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let distances = known.into_iter().map(|word| (strsim::osa_distance(name, word), word));
        if let Some((_, word)) = distances.min().filter(|(d, _)| *d <= name.len().div_ceil(3)) {
            self.0.help = Some(format!("did you mean `{word}`?"));
        }
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The message with its source lines and include stack, as plain text.
    pub fn render(&self, sources: &Sources) -> String {
        let excerpt = |span| {
            let (file, range) = sources.origin(span);
            let line_end = file.text[range.clone()].find(['\r', '\n']).map(|n| range.start + n);
            let mark = AnnotationKind::Primary.span(range.start..line_end.unwrap_or(range.end));
            Snippet::source(&file.text).path(file.path.to_string_lossy()).annotation(mark)
        };
        let Details { span, message, notes, help } = &*self.0;
        let mut main: Group = Level::ERROR.primary_title(message).element(excerpt(*span));
        let mut includer = sources.origin(*span).0.included_at;
        while let Some(at) = includer {
            main =
                main.element(Level::NOTE.message(format!("included from {}", sources.locate(at))));
            includer = sources.origin(at).0.included_at;
        }
        let mut report = vec![main.elements(help.iter().map(|help| Level::HELP.message(help)))];
        for (at, note) in notes {
            report.push(Level::NOTE.secondary_title(note).element(excerpt(*at)));
        }
        Renderer::plain().render(&report)
    }
}

/// Why loading failed. Its text shows the source line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, so that `unwrap` and `?` in a build script print a readable message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
