//! Debug information, of which only files, functions and lines are read.

use rustc_hash::FxHashMap;

use super::Module;
use super::function::Reader;
use super::lexer::{Token, unescape, unquote};
use crate::objects::Location;

/// The names of the metadata that describe source files.
#[derive(Default)]
pub(crate) struct Sources<'a> {
    files: Vec<&'a str>,
    numbers: FxHashMap<&'a str, u32>,
    unit: Option<&'a str>,
}

impl<'a> Sources<'a> {
    pub(super) fn notice(&mut self, name: &'a str, text: &str) {
        let kind = text.split_once('(').map_or("", |(head, _)| head);
        if kind.ends_with("!DIFile") {
            self.files.push(name);
            self.numbers.insert(name, self.files.len() as u32);
        } else if kind.ends_with("!DICompileUnit") {
            self.unit.get_or_insert(name);
        }
    }
}

impl<'a> Module<'a> {
    /// The first token of each of the named fields of a node, or else nothing.
    fn fields<const N: usize>(&self, node: &str, names: [&str; N]) -> [&'a str; N] {
        let (mut values, Some(range)) = ([""; N], self.metadata.get(node)) else { return [""; N] };
        let mut cursor = self.cursor(range);
        while cursor.token != Token::End {
            let label = cursor.advance().strip_suffix(':');
            if let Some(index) = names.iter().position(|&name| Some(name) == label) {
                values[index] = unquote(cursor.text);
            }
        }
        values
    }

    fn path(&self, file: &str) -> Vec<u8> {
        match self.fields(file, ["directory", "filename"]) {
            [_, ""] => b"<unknown>".to_vec(),
            [folder, name] if folder.is_empty() || name.starts_with('/') => unescape(name).into(),
            [folder, name] => [&unescape(folder), &b"/"[..], &unescape(name)].concat(),
        }
    }

    /// The path of each source file, in the order of their numbers.
    pub(crate) fn source_files(&self) -> impl Iterator<Item = Vec<u8>> {
        self.sources.files.iter().map(|file| self.path(file))
    }

    pub(crate) fn unit_name(&self) -> Vec<u8> {
        self.path(self.fields(self.sources.unit.unwrap_or_default(), ["file"])[0])
    }

    fn location(&self, node: &str) -> Option<Location> {
        let [line, body, column, scope, file] =
            self.fields(node, ["line", "scopeLine", "column", "scope", "file"]);
        let file = if file.is_empty() { self.fields(scope, ["file"])[0] } else { file };
        let line = body.parse().or(line.parse()).ok().filter(|&line| line > 0)?;
        Some(Location {
            file: *self.sources.numbers.get(file)?,
            line,
            column: column.parse().unwrap_or(0),
        })
    }
}

impl Reader<'_, '_> {
    pub(super) fn locate_function(&mut self) {
        let own = self.module.globals[self.id].subprogram;
        self.objects.locations.extend(own.and_then(|node| self.module.location(node)));
    }

    /// Gives the nodes from `first` on the location `node`.
    pub(super) fn locate(&mut self, first: usize, node: &str) {
        let (locations, Some(location)) = (&mut self.objects.locations, self.module.location(node))
        else {
            return;
        };
        if locations.is_empty() {
            return;
        } else if locations.len() == 1 || locations.last() != Some(&location) {
            locations.push(location);
        }
        for index in first..self.dag.nodes.len() {
            self.dag.locations[crate::dag::NodeId::from_u32(index as u32)] =
                locations.len() as u32 - 1;
        }
    }
}
