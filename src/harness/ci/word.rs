//! A piece of a job's text, with its place in the file.

use crate::{
    document::{Node, Quote, Span, json, split_names},
    harness::settings::Stated,
};

/// Stands for a `${{ … }}` that is no variable.
pub(super) const EXPRESSION: &str = "${EXPRESSION}";

#[derive(Clone)]
pub struct Word {
    /// With each `${{ … }}` as a shell's variable, so that it stays one word.
    pub text: String,
    pub quote: Quote,
}

impl Word {
    pub(super) fn of(stated: &Stated) -> Option<Self> {
        let mut rest = stated.node.scalar()?;
        let mut text = String::new();
        while let Some((before, (inside, after))) = rest
            .split_once("${{")
            .and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
        {
            let is_name = |name: &&str| {
                name.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            let variable = inside.trim().strip_prefix("env.").filter(is_name);
            text += before;
            text += &variable.map_or(EXPRESSION.to_owned(), |name| format!("${{{name}}}"));
            rest = after;
        }
        Some(Self {
            text: text + rest,
            quote: stated.quote.clone(),
        })
    }

    /// Whether only the running job knows what it is.
    pub fn is_variable(&self) -> bool {
        self.text.starts_with('$')
    }

    fn typed(&self) -> &str {
        self.quote
            .source
            .text
            .get(self.quote.span.clone())
            .unwrap_or_default()
    }

    fn quoting(&self, at: usize, length: usize) -> Quote {
        let start = self.quote.span.start + at;
        self.quote.source.quote(start..start + length)
    }

    /// Parts of it, in their order. One that is typed otherwise has the place of the one before.
    pub(super) fn pieces(&self, texts: impl IntoIterator<Item = String>) -> Vec<Self> {
        let (typed, mut from, mut quote) = (self.typed(), 0, self.quote.clone());
        let place = |text: String| {
            let found = typed[from..]
                .find(&text)
                .map(|at| from + at)
                .or_else(|| typed.find(&text));
            if let Some(at) = found.filter(|_| !text.is_empty()) {
                (from, quote) = (at + text.len(), self.quoting(at, text.len()));
            }
            Self {
                text,
                quote: quote.clone(),
            }
        };
        texts.into_iter().map(place).collect()
    }

    /// As a list of tools, separated by commas or spaces.
    pub fn names(&self) -> Vec<Self> {
        self.pieces(
            split_names(&self.text, |letter| letter == ',' || letter.is_whitespace())
                .into_iter()
                .map(str::to_owned),
        )
    }

    /// As a program's arguments: a shell's words, or a list in JSON.
    pub(super) fn arguments(&self) -> Vec<Self> {
        let listed = serde_json::from_str::<Vec<String>>(&self.text).ok();
        let words = listed.or_else(|| shlex::split(&self.text));
        self.pieces(
            words.unwrap_or_else(|| self.text.split_whitespace().map(str::to_owned).collect()),
        )
    }

    /// As a map in JSON, with its spans in the file.
    pub fn json(&self) -> Option<Node> {
        let parse = |text: &str| json::parse(text, json::Dialect::Commented).ok();
        // An expression may stand for a number or a switch, outside any string.
        let numbered = || parse(&self.text.replace(EXPRESSION, &"1".repeat(EXPRESSION.len())));
        let mut tree = parse(&self.text).or_else(numbered).filter(Node::is_map)?;
        tree.move_spans(&|span| *span = self.locate(span));
        Some(tree)
    }

    /// Where the first line of a stretch of its text is typed.
    fn locate(&self, span: &Span) -> Span {
        let line = self.text[span.clone()].lines().next().unwrap_or_default();
        let earlier = self.text[..span.start].matches(line).count();
        let found = self.typed().match_indices(line).nth(earlier);
        found.map_or(self.quote.span.clone(), |(at, _)| {
            self.quoting(at, line.len()).span
        })
    }
}
