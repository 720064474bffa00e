//! Source files, and the map from the preprocessed text back to them.
//!
//! The parser sees one text with every include spliced in. A [`Span`] is a range of that text.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A place in the input. [`Sources::locate`] turns it into a file and line.
/// The default is the start of the root file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// A file and a line, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    pub path: &'a Path,
    pub line: usize,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.path.display(), self.line)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub(crate) path: PathBuf,
    pub(crate) text: Arc<String>,
    pub(crate) on_disk: bool,
    pub(crate) included_at: Option<Span>,
    /// Found when a place in the file is first asked for.
    line_ends: OnceLock<Vec<usize>>,
}

impl File {
    pub(crate) fn new(path: PathBuf, mut text: String, on_disk: bool, at: Option<Span>) -> File {
        text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
        File { path, text: text.into(), on_disk, included_at: at, line_ends: OnceLock::new() }
    }
}

/// A run of the preprocessed text that corresponds byte for byte to part of one file.
#[derive(Clone, Debug)]
struct Segment {
    start: usize,
    file: usize,
    offset: usize,
}

/// Every file that was read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub(crate) files: Vec<File>,
    segments: Vec<Segment>,
}

impl Sources {
    /// The files that were read from disk, in order of first use.
    pub fn paths(&self) -> Vec<&Path> {
        let mut paths = Vec::new();
        for file in self.files.iter().filter(|file| file.on_disk) {
            if !paths.contains(&file.path.as_path()) {
                paths.push(file.path.as_path());
            }
        }
        paths
    }

    /// Every file with its text, those that were provided too, in order of first use.
    pub fn texts(&self) -> Vec<(&Path, &str)> {
        let mut texts: Vec<(&Path, &str)> = Vec::new();
        for file in &self.files {
            if texts.iter().all(|known| known.0 != file.path) {
                texts.push((&file.path, &file.text));
            }
        }
        texts
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let (file, range) = self.origin(span);
        let ends = file
            .line_ends
            .get_or_init(|| memchr::memchr_iter(b'\n', file.text.as_bytes()).collect());
        let line = ends.partition_point(|&end| end < range.start) + 1;
        Location { path: &file.path, line }
    }

    pub(crate) fn origin(&self, span: Span) -> (&File, Range<usize>) {
        let start = span.start as usize;
        let segment = &self.segments[self.segments.partition_point(|s| s.start <= start) - 1];
        let file = &self.files[segment.file];
        let place =
            |at: u32| file.text.floor_char_boundary(segment.offset + at as usize - segment.start);
        (file, place(span.start)..place(span.end))
    }

    /// Notes that the preprocessed text from `start` on is `file` from `offset` on.
    pub(crate) fn resume(&mut self, start: usize, file: usize, offset: usize) {
        self.segments.push(Segment { start, file, offset });
    }
}
