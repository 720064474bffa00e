//! The lines of a description, found by the origins that the tables have.

use tdc_tables::Tables;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// An index into the tables' sources.
    pub(crate) file: usize,
    /// It counts from 1.
    pub(crate) line: usize,
}

pub(crate) struct Sources {
    pub(crate) files: Vec<File>,
}

pub(crate) struct File {
    pub(crate) name: &'static str,
    pub(crate) lines: Vec<&'static str>,
}

/// The most lines of one statement that are quoted.
const MAX_QUOTED: usize = 8;

impl Sources {
    pub(crate) fn new(tables: &Tables) -> Sources {
        let file = |&(name, text): &(_, &'static str)| File { name, lines: text.lines().collect() };
        Sources { files: tables.sources.iter().map(file).collect() }
    }

    /// The place of a def, and then that of each `defm` that made it.
    pub(crate) fn places(&self, origin: &str) -> Vec<Place> {
        let place = |text: &str| {
            let (name, line) = text.rsplit_once(':')?;
            let file = self.files.iter().position(|own| own.name == name)?;
            let line = line.parse().ok()?;
            (1..=self.files[file].lines.len()).contains(&line).then_some(Place { file, line })
        };
        origin.split(" < ").filter_map(place).collect()
    }

    pub(crate) fn label(&self, place: Place) -> String {
        format!("{}:{}", self.files[place.file].name, place.line)
    }

    /// The comments on a def and on the `defm`s that made it, the outermost first.
    pub(crate) fn comments(&self, origin: &str) -> Vec<String> {
        let each = self.places(origin).into_iter().rev().map(|place| self.comment(place));
        each.filter(|comment| !comment.is_empty()).collect()
    }

    /// The comment above the statement at `place`, or above the `let`s, loops and multiclass that it
    /// is the first in.
    fn comment(&self, place: Place) -> String {
        let mut above = &self.files[place.file].lines[..place.line - 1];
        while let [rest @ .., last] = above
            && !last.trim().is_empty()
            && !is_comment(last)
            && (!ends_statement(last) || last.trim_start().starts_with("defvar "))
        {
            above = rest;
        }
        let count = above.iter().rev().take_while(|line| is_comment(line)).count();
        prose(&above[above.len() - count..])
    }

    /// The comment with which a file starts, unless it is that of the first statement.
    pub(crate) fn introduction(&self, file: usize) -> String {
        let lines = &self.files[file].lines;
        let count = lines.iter().take_while(|line| is_comment(line)).count();
        let stands_apart = lines.get(count).is_none_or(|next| next.trim().is_empty());
        if stands_apart { prose(&lines[..count]) } else { String::new() }
    }

    /// The text from `place` to the end of its statement.
    pub(crate) fn quote(&self, place: Place) -> String {
        let rest = &self.files[place.file].lines[place.line - 1..];
        let (mut quoted, mut depth) = (Vec::new(), 0);
        for line in rest.iter().take(MAX_QUOTED) {
            // Lines that were aligned with a bracket would wrap in a narrow panel.
            let indent = if quoted.is_empty() { "" } else { "  " };
            quoted.push(format!("{indent}{}", line.trim_start()));
            depth += line.matches('{').count() as i32 - line.matches('}').count() as i32;
            if depth <= 0 && ends_statement(line) {
                return quoted.join("\n");
            }
        }
        quoted.join("\n") + " …"
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}

fn ends_statement(line: &str) -> bool {
    line.split(" //").next().unwrap_or(line).trim_end().ends_with([';', '}'])
}

fn prose(comment: &[&str]) -> String {
    let words =
        comment.iter().flat_map(|line| line.trim().trim_start_matches('/').split_whitespace());
    Vec::from_iter(words).join(" ")
}
