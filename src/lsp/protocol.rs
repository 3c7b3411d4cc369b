//! The few shapes of the protocol that the server uses. A crate with all of them would slow every install.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    /// In UTF-16 code units.
    pub character: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    /// A cursor anywhere on a finding's line is near enough to ask for its fix.
    pub fn shares_line_with(&self, other: &Self) -> bool {
        self.start.line <= other.end.line && other.start.line <= self.end.line
    }
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Diagnostic {
    pub range: Range,
    pub severity: u8,
    pub code: &'static str,
    pub source: &'static str,
    pub message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InitializeParams {
    pub root_uri: Option<String>,
    pub workspace_folders: Option<Vec<Document>>,
}

/// The parameters of every `textDocument/` message, each of which has only some.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: Document,
    #[serde(default)]
    pub content_changes: Vec<ContentChange>,
    pub range: Option<Range>,
}

#[derive(Deserialize)]
pub struct Document {
    pub uri: String,
    pub version: Option<i64>,
    pub text: Option<String>,
}

/// Always the whole text, so that a lost message costs nothing after the next.
#[derive(Deserialize)]
pub struct ContentChange {
    pub text: String,
}
