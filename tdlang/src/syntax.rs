//! The pest parser, and a cursor over its tree for the evaluator.

use pest::error::{ErrorVariant, InputLocation};
use pest::{Parser, Token};

use crate::{Diagnostic, Span};

pub(crate) use grammar::Rule;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar.pest"]
    pub(crate) struct Grammar;
}

/// All the text, and for each token its kind and place.
#[derive(Default)]
pub(crate) struct Tokens {
    pub(crate) text: String,
    pub(crate) kinds: String,
    pub(crate) spans: Vec<Span>,
}

/// A node of the tree, in a statement's list of them. Its descendants follow it.
#[derive(Clone, Copy)]
struct Node {
    rule: Rule,
    /// Its tokens.
    first: u32,
    end: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Syntax<'a, 't> {
    tokens: &'a Tokens,
    /// It and its descendants, each with the size of its own tree.
    nodes: &'t [(Node, u32)],
}

impl Tokens {
    /// Parses one statement at a time, which keeps the parser's memory small.
    pub(crate) fn statements<'a>(
        &'a self,
        mut each: impl FnMut(Syntax<'a, '_>) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let (mut start, mut nodes, mut open) = (0, Vec::new(), Vec::new());
        while start < self.kinds.len() {
            let pairs = grammar::Grammar::parse(Rule::statement, &self.kinds[start..])
                .map_err(|error| self.explain(start, &error))?;
            nodes.clear();
            for token in pairs.tokens() {
                match token {
                    Token::Start { rule, pos } => {
                        open.push(nodes.len());
                        nodes.push((Node { rule, first: (start + pos.pos()) as u32, end: 0 }, 0));
                    }
                    Token::End { pos, .. } => {
                        let index = open.pop().unwrap_or(0);
                        (nodes[index].0.end, nodes[index].1) =
                            ((start + pos.pos()) as u32, (nodes.len() - index) as u32);
                    }
                }
            }
            start = nodes[0].0.end as usize;
            each(Syntax { tokens: self, nodes: &nodes })?;
        }
        Ok(())
    }

    fn explain(&self, start: usize, error: &pest::error::Error<Rule>) -> Diagnostic {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => describe(positives),
            ErrorVariant::CustomError { message } => message.clone(),
        };

        let end = Span::new(self.text.len() - 1, self.text.len() - 1);
        Diagnostic::new(
            self.spans.get(start + at).copied().unwrap_or(end),
            format!("syntax error: expected {expected}"),
        )
    }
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
            Rule::block
            | Rule::def
            | Rule::class
            | Rule::defm
            | Rule::let_in
            | Rule::defvar
            | Rule::multiclass
            | Rule::foreach
            | Rule::if_then
            | Rule::defset
            | Rule::deftype
            | Rule::assert
            | Rule::dump
            | Rule::assignment => "a statement",
            _ => "a value",
        };
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if words.is_empty() { "a statement".to_owned() } else { words.join(", or ") }
}

impl<'a> Syntax<'a, '_> {
    pub(crate) fn as_rule(&self) -> Rule {
        self.nodes[0].0.rule
    }

    pub(crate) fn as_str(&self) -> &'a str {
        &self.tokens.text[span(self).range()]
    }

    /// The text and place of each of its tokens.
    pub(crate) fn tokens(&self) -> impl Iterator<Item = (&'a str, Span)> + use<'a> {
        let (tokens, Node { first, end, .. }) = (self.tokens, self.nodes[0].0);
        tokens.spans[first as usize..end as usize]
            .iter()
            .map(|&span| (&tokens.text[span.range()], span))
    }
}

/// The node must have a token.
pub(crate) fn span(syntax: &Syntax) -> Span {
    let (spans, Node { first, end, .. }) = (&syntax.tokens.spans, syntax.nodes[0].0);
    spans[first as usize].to(spans[end as usize - 1])
}

pub(crate) struct Children<'a, 't>(Syntax<'a, 't>);

pub(crate) fn children<'a, 't>(syntax: Syntax<'a, 't>) -> Children<'a, 't> {
    Children(Syntax { nodes: &syntax.nodes[1..syntax.nodes[0].1 as usize], ..syntax })
}

impl<'a, 't> Children<'a, 't> {
    /// The next child, which the grammar guarantees.
    pub(crate) fn required(&mut self) -> Syntax<'a, 't> {
        self.next().expect("the grammar requires another child")
    }

    pub(crate) fn optional(&mut self, rule: Rule) -> Option<Syntax<'a, 't>> {
        if self.peek() == Some(rule) { self.next() } else { None }
    }

    pub(crate) fn peek(&self) -> Option<Rule> {
        self.0.nodes.first().map(|node| node.0.rule)
    }
}

impl<'a, 't> Iterator for Children<'a, 't> {
    type Item = Syntax<'a, 't>;

    fn next(&mut self) -> Option<Syntax<'a, 't>> {
        let nodes = self.0.nodes.split_off(..self.0.nodes.first()?.1 as usize)?;
        Some(Syntax { nodes, ..self.0 })
    }
}
