//! Bytes to text, and text to YAML, TOML, JSON or Markdown trees that keep their spans.

pub mod code;
pub mod conflict;
pub mod edit;
pub mod emit;
mod fields;
pub mod front_matter;
pub mod json;
pub mod merge;
mod node;
mod text;
pub mod toml;
pub mod words;
pub mod yaml;

pub use fields::{Fields, closest, split_names};
pub use node::{Entry, Node, Value};
pub use text::{Passage, Text};

/// A byte range in a [`Text`].
pub type Span = std::ops::Range<usize>;

pub const MAX_FILE_BYTES: usize = 2 << 20;
/// `.roomodes` holds every agent of a project, so it may be larger.
pub const MAX_COLLECTION_BYTES: usize = 32 << 20;
/// In one list or map.
pub const MAX_ITEMS: usize = 5_000;
const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 200_000;
const MAX_ALIAS_BYTES: usize = 1 << 20;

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
    fn syntax(source: &str, at: usize, span: Span, message: String, help: &str) -> Self {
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

    fn limit(span: Span, message: String) -> Self {
        let help = "simplify the file; the limits are far above what an agent needs";
        Self {
            over_limit: true,
            ..Self::new(span, message, help)
        }
    }

    fn too_deep(span: Span) -> Self {
        Self::limit(
            span,
            format!("values are nested past the limit of {MAX_DEPTH} levels"),
        )
    }

    fn too_long(span: Span) -> Self {
        Self::limit(
            span,
            format!("a list or map is past the limit of {MAX_ITEMS} values"),
        )
    }

    /// A failure to run that names the file, line and column.
    pub fn into_error(self, path: &str, text: &Text) -> crate::error::Error {
        let (line, column) = text.position(self.span.start);
        crate::error::Error::new(format!("{path}:{line}:{column}: {}", self.message))
            .help(self.help)
    }
}

/// Counts the nodes of one document against the limits.
#[derive(Default)]
struct Budget {
    nodes: usize,
}

impl Budget {
    fn close(&self, node: Node) -> Result<Node, Fault> {
        match node.items().len().max(node.entries().len()) > MAX_ITEMS {
            true => Err(Fault::too_long(node.span)),
            false => Ok(node),
        }
    }

    fn spend(&mut self, nodes: usize, depth: usize, span: &Span) -> Result<(), Fault> {
        self.nodes += nodes;
        if depth > MAX_DEPTH {
            Err(Fault::too_deep(span.clone()))
        } else if self.nodes > MAX_NODES {
            Err(Fault::limit(
                span.clone(),
                format!("the file is past the limit of {MAX_NODES} values"),
            ))
        } else {
            Ok(())
        }
    }
}

/// Reads one of our own data files: JSON if `path` says so, else YAML. Repeated keys are faults.
pub fn parse_data(path: &str, text: &Text) -> Result<Node, Fault> {
    if extension(path) == "json" {
        json::parse(text, json::Dialect::Commented)?.checked()
    } else {
        yaml::parse(text, 0)?.checked()
    }
}

/// The part of a path after its last `/`.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The last extension, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path)
        .rsplit_once('.')
        .map_or(String::new(), |(_, end)| end.to_ascii_lowercase())
}

/// Where the line that holds `at` starts.
pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Each line with the offset at which it starts; line ends are left off.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    memchr::memchr_iter(b'\n', text.as_bytes())
        .chain(unended)
        .scan(0, |next, end| {
            let start = std::mem::replace(next, end + 1);
            Some((start, &text[start..end]))
        })
}
