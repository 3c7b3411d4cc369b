//! What is wrong with a document.

use super::span::Span;

/// Something wrong with a document, and the way out.
#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
    pub help: String,
    /// The document may be valid, but it is past one of our limits.
    pub over_limit: bool,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: help.into(),
            over_limit: false,
        }
    }

    /// A syntax error at `at` in `source`. Text that was pasted in has causes that a parser can't name.
    pub(super) fn syntax(source: &str, at: usize, span: Span, message: String, help: &str) -> Self {
        let at = source.floor_char_boundary(at);
        let start = source[..at]
            .rmatch_indices('\n')
            .nth(1)
            .map_or(0, |(end, _)| end);
        let near = &source[start..source[at..].find('\n').map_or(source.len(), |end| at + end)];
        let (cause, help) = match () {
            () if source[at..].starts_with("```") => {
                (" (a Markdown code fence)", "remove the lines of backticks")
            }
            () if near.contains('\u{a0}') => (
                " (a non-breaking space is here or on the line above)",
                "type an ordinary space in its place",
            ),
            () if source[at..].starts_with(['“', '”']) => {
                (" (a curly quote)", "type straight quotes")
            }
            () => ("", help),
        };
        Self::new(span, message + cause, help)
    }
}
