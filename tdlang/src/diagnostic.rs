//! Errors with places, and their rendering as source excerpts.

use std::fmt;
use std::sync::Arc;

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
    code: Option<&'static str>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic(Box::new(Details { span, message, notes: Vec::new(), help: None, code: None }))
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

    /// Gives it a code, and advice, unless it has them already.
    #[must_use]
    pub fn classify(mut self, code: &'static str, help: &str) -> Diagnostic {
        self.0.code.get_or_insert(code);
        self.0.help.get_or_insert_with(|| help.to_owned());
        self
    }

    pub fn span(&self) -> Span {
        self.0.span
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
            Snippet::source(file.text.as_str()).path(file.path.to_string_lossy()).annotation(mark)
        };
        let Details { span, message, notes, help, code } = &*self.0;
        let title =
            code.iter().fold(Level::ERROR.primary_title(message), |title, code| title.id(*code));
        let mut main: Group = title.element(excerpt(*span));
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
#[derive(Clone)]
pub struct Error(Failure);

#[derive(Clone)]
enum Failure {
    Unstarted(String),
    Mistakes(Vec<Diagnostic>, Arc<Sources>),
}

impl Error {
    pub(crate) fn unstarted(message: String) -> Error {
        Error(Failure::Unstarted(message))
    }

    pub(crate) fn new(diagnostics: Vec<Diagnostic>, sources: Sources) -> Error {
        Error(Failure::Mistakes(diagnostics, sources.into()))
    }

    /// The mistakes, and the files that they are in. `None` if the root file could not be read.
    pub fn diagnostics(&self) -> Option<(&[Diagnostic], &Sources)> {
        match &self.0 {
            Failure::Unstarted(_) => None,
            Failure::Mistakes(diagnostics, sources) => Some((diagnostics, sources)),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Failure::Unstarted(message) => write!(f, "error: {message}"),
            Failure::Mistakes(all, sources) => f.write_str(
                &all.iter().map(|one| one.render(sources)).collect::<Vec<_>>().join("\n\n"),
            ),
        }
    }
}

/// The same as `Display`, so that `unwrap` and `?` in a build script print a readable message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
