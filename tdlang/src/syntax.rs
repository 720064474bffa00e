//! The pest parser, and a cursor over its tree for the evaluator.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};

use crate::{Diagnostic, Span};

pub(crate) use grammar::Rule;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar.pest"]
    pub(crate) struct Grammar;
}

pub(crate) type Syntax<'a> = Pair<'a, Rule>;

pub(crate) fn parse(text: &str) -> Result<Pairs<'_, Rule>, Diagnostic> {
    grammar::Grammar::parse(Rule::file, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => describe(positives),
            ErrorVariant::CustomError { message } => message.clone(),
        };
        Diagnostic::new(Span::new(at, at), format!("syntax error: expected {expected}"))
    })
}

fn describe(rules: &[Rule]) -> String {
    let mut words = Vec::new();
    for rule in rules {
        let word = match rule {
            Rule::paste | Rule::member | Rule::slice | Rule::bit_range | Rule::arguments => {
                "a separator or a closing bracket"
            }
            Rule::body => "`;` or `{`",
            Rule::identifier | Rule::word | Rule::name | Rule::parent => "a name",
            Rule::declaration | Rule::type_name | Rule::kw_field => "a declaration",
            Rule::kw_in => "`in`",
            Rule::kw_then => "`then`",
            rule if is_keyword(*rule) || matches!(rule, Rule::EOI | Rule::block) => "a statement",
            _ => "a value",
        };
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if words.is_empty() { "a statement".to_owned() } else { words.join(", or ") }
}

fn is_keyword(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, kw_assert | kw_class | kw_def | kw_defm | kw_defset | kw_deftype | kw_defvar)
        || matches!(rule, kw_dump | kw_else | kw_foreach | kw_if | kw_in | kw_let | kw_then)
        || rule == kw_multiclass
}

pub(crate) fn span(syntax: &Syntax) -> Span {
    Span::new(syntax.as_span().start(), syntax.as_span().end())
}

/// The children of a node, without the keywords that only mark its form.
pub(crate) struct Children<'a> {
    next: Option<Syntax<'a>>,
    rest: Pairs<'a, Rule>,
}

pub(crate) fn children(syntax: Syntax) -> Children {
    let mut children = Children { next: None, rest: syntax.into_inner() };
    children.next();
    children
}

impl<'a> Children<'a> {
    /// The next child, which the grammar guarantees.
    pub(crate) fn required(&mut self) -> Syntax<'a> {
        self.next().expect("the grammar requires another child")
    }

    pub(crate) fn optional(&mut self, rule: Rule) -> Option<Syntax<'a>> {
        if self.peek() == Some(rule) { self.next() } else { None }
    }

    pub(crate) fn peek(&self) -> Option<Rule> {
        self.next.as_ref().map(Pair::as_rule)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Syntax<'a>;

    fn next(&mut self) -> Option<Syntax<'a>> {
        let following = self.rest.find(|pair| !is_keyword(pair.as_rule()));
        std::mem::replace(&mut self.next, following)
    }
}
