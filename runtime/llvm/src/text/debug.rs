//! Debug information, of which files, functions, lines and the names of variables are read.

use rustc_hash::FxHashMap;
use tdc_ir::{Data, Location, NodeId, Op, Result, Ty, Variable};

use super::function::Reader;
use super::input::Input;
use super::lexer::{Token, unescape, unquote};
use super::types::starts_type;

/// The names of the metadata that describe source files.
#[derive(Default)]
pub(super) struct Sources<'a> {
    files: Vec<&'a str>,
    numbers: FxHashMap<&'a str, u32>,
    unit: Option<&'a str>,
}

impl<'a> Sources<'a> {
    pub(super) fn notice(&mut self, name: &'a str, text: &str) {
        let kind = text.split_once('(').map_or("", |(head, _)| head);
        if kind.ends_with("!DIFile") {
            self.files.push(name);
        } else if kind.ends_with("!DICompileUnit") {
            self.unit.get_or_insert(name);
        }
    }
}

impl<'a> Input<'a> {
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

    /// Numbers the files by their paths, since the order of the nodes means nothing.
    pub(super) fn name_files(&mut self) {
        let mut files: Vec<_> =
            self.sources.files.iter().map(|&node| (self.path(node), node)).collect();
        files.sort_unstable();
        for (path, node) in files {
            if self.module.files.last() != Some(&path) {
                self.module.files.push(path);
            }
            self.sources.numbers.insert(node, self.module.files.len() as u32);
        }
        self.module.unit_name =
            self.path(self.fields(self.sources.unit.unwrap_or_default(), ["file"])[0]);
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

impl<'a> Reader<'_, 'a> {
    pub(super) fn locate_function(&mut self) {
        let own = self.input.entities[self.id].subprogram;
        self.build.objects.locations.extend(own.and_then(|node| self.input.location(node)));
    }

    /// Gives the nodes from `first` on the location `node`.
    pub(super) fn locate(&mut self, first: usize, node: &str) {
        let (dag, locations) = (&mut self.build.dag, &mut self.build.objects.locations);
        let Some(location) = self.input.location(node).filter(|_| !locations.is_empty()) else {
            return;
        };
        if locations.len() == 1 || locations.last() != Some(&location) {
            locations.push(location);
        }
        for index in first..dag.nodes.len() {
            dag.locations[NodeId::from_u32(index as u32)] = locations.len() as u32 - 1;
        }
    }

    /// Reads a record such as `#dbg_value(i32 %x, !7, !DIExpression(), !9)`. A variable that has to
    /// be computed from its values is marked as having none.
    pub(super) fn debug_record(&mut self) -> Result<()> {
        let mut end = self.cursor.clone();
        end.skip_with_arguments()?;
        let op = match self.cursor.advance() {
            "#dbg_value" | "#dbg_assign" => Op::DebugValue,
            "#dbg_declare" => Op::DebugAddress,
            _ => Op::Nop,
        };
        if op != Op::Nop && self.cursor.eat("(") {
            let value = self.described_value();
            while !matches!(self.cursor.text, "," | "") {
                self.cursor.skip()?;
            }
            self.cursor.expect(",")?;
            let variable = self.variable(self.cursor.text);
            self.cursor.advance();
            let is_plain =
                [",", "!DIExpression", "(", ")"].iter().all(|text| self.cursor.eat(text));
            self.build.node(
                op,
                Ty::Void,
                value.filter(|_| is_plain).as_slice(),
                Data::Index(variable),
            );
        }
        self.cursor = end;
        Ok(())
    }

    /// Debug information may name what does not dominate it, and never makes a function wrong.
    fn described_value(&mut self) -> Option<NodeId> {
        if !starts_type(&self.cursor) {
            return None;
        }
        let ty = self.read_type().ok()?;
        self.single(&ty).ok()
    }

    fn variable(&mut self, node: &'a str) -> u32 {
        let variables = &mut self.build.objects.variables;
        *self.variables.entry(node).or_insert_with(|| {
            let [name, line] = self.input.fields(node, ["name", "line"]);
            let name = String::from_utf8_lossy(&unescape(name)).into_owned();
            variables.push(Variable { name, line: line.parse().unwrap_or(0) });
            variables.len() as u32 - 1
        })
    }
}
