//! A dag from a description, with its fragments expanded.

use std::fmt;

use tdlang::{Dag, Def, ValueRef};

use super::Checked;

/// Fragments can only name earlier ones, except for one that names itself.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Head<'a> {
    Unset,
    Int(i64),
    Def(Def<'a>),
    /// What `as` has become for one `Shape`: vectors with as many lanes of this size as this type
    /// has.
    Lanes(Def<'a>),
    /// A cast to any vector of the size of this one.
    Bits(Def<'a>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Tree<'a> {
    pub(super) head: Head<'a>,
    pub(super) name: Option<&'a str>,
    pub(super) children: Vec<Tree<'a>>,
}

impl<'a> Tree<'a> {
    pub(super) fn field(owner: Def<'a>, field: &str) -> Checked<Tree<'a>> {
        owner.get::<Dag>(field)?;
        Tree::read(owner, owner.get(field)?, None, 0)
    }

    pub(super) fn list(owner: Def<'a>, field: &str) -> Checked<Vec<Tree<'a>>> {
        owner
            .get::<Vec<ValueRef>>(field)?
            .into_iter()
            .map(|value| Tree::read(owner, value, None, 0))
            .collect()
    }

    pub(super) fn leaf(name: &'a str) -> Tree<'a> {
        Tree { head: Head::Unset, name: Some(name), children: Vec::new() }
    }

    fn read(
        owner: Def<'a>,
        value: ValueRef<'a>,
        name: Option<&'a str>,
        depth: usize,
    ) -> Checked<Tree<'a>> {
        if depth > MAX_DEPTH {
            return Err(owner.error(format!("a pattern nests more than {MAX_DEPTH} deep")));
        }
        let dag = value.to::<Dag>();
        let operator = dag.map_or(value, Dag::operator);
        let head = match (operator.to(), operator.to()) {
            (Some(def), _) => Head::Def(def),
            (_, Some(number)) => Head::Int(number),
            _ if operator.is_unset() => Head::Unset,
            _ => return Err(owner.error(format!("`{operator}` cannot stand in a pattern"))),
        };
        let children = dag
            .into_iter()
            .flat_map(Dag::arguments)
            .map(|(value, name)| Tree::read(owner, value, name, depth + 1));
        let tree = Tree { head, name, children: children.collect::<Checked<_>>()? };
        if let ([only], true) = (&tree.children[..], tree.is("node")) {
            return Ok(only.clone());
        }
        let Some(fragment) = tree.def("PatFrag") else { return Ok(tree) };
        let parameters: Vec<_> =
            fragment.get::<Dag>("Operands")?.arguments().map(|(_, name)| name).collect();
        tree.expect_children(owner, parameters.len())?;
        let mut body = Tree::read(owner, fragment.get("Fragment")?, name, depth + 1)?;
        body.substitute(&parameters, &tree.children);
        Ok(body)
    }

    fn substitute(&mut self, parameters: &[Option<&str>], arguments: &[Tree<'a>]) {
        match parameters.iter().position(|&name| name == self.name && self.children.is_empty()) {
            Some(index) => *self = arguments[index].clone(),
            None => {
                self.children.iter_mut().for_each(|child| child.substitute(parameters, arguments))
            }
        }
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        self.name == Some(name) || self.children.iter().any(|child| child.mentions(name))
    }

    pub(super) fn has_pure_intrinsic(&self) -> bool {
        self.def("Intrinsic")
            .is_some_and(|def| def.get("IsPure").is_ok_and(|is_pure: bool| is_pure))
            || self.children.iter().any(Tree::has_pure_intrinsic)
    }

    /// The head, if it is a def of `class`.
    pub(super) fn def(&self, class: &str) -> Option<Def<'a>> {
        match self.head {
            Head::Def(def) if def.is_a(class) => Some(def),
            _ => None,
        }
    }

    /// Whether the head is the prelude's def of this name.
    pub(super) fn is(&self, name: &str) -> bool {
        matches!(self.head, Head::Def(def) if def.name() == name)
    }

    /// The same for an operator of semantics, whose name a description may have taken for its own.
    pub(super) fn is_operator(&self, name: &str) -> bool {
        self.def("SemanticOperator").is_some_and(|def| def.name() == name)
    }

    pub(super) fn expect_children(&self, owner: Def, count: usize) -> Checked<()> {
        match self.children.len() {
            found if found == count => Ok(()),
            found => Err(owner.error(format!("`{self}` must have {count} operands, not {found}"))),
        }
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.children.is_empty() { "" } else { "(" })?;
        match (self.head, self.name) {
            (Head::Unset, Some(name)) => return write!(f, "${name}"),
            (Head::Unset, None) => f.write_str("?")?,
            (Head::Int(number), _) => write!(f, "{number}")?,
            (Head::Def(def), _)
                if def.is_a("Intrinsic") && def.name().starts_with("anonymous_") =>
            {
                f.write_str(def.get("Name").unwrap_or(def.name()))?
            }
            (Head::Def(def) | Head::Lanes(def) | Head::Bits(def), _) => f.write_str(def.name())?,
        }
        for (index, child) in self.children.iter().enumerate() {
            write!(f, "{}{child}", if index == 0 { " " } else { ", " })?;
        }
        f.write_str(if self.children.is_empty() { "" } else { ")" })?;
        self.name.iter().try_for_each(|name| write!(f, ":${name}"))
    }
}
