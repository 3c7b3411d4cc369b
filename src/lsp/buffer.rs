//! A file that is open in the editor, and places in it as the protocol counts them.

use super::protocol::{Diagnostic, Position, Range, TextEdit};
use crate::{
    document::{Replacement, Span},
    model::{Finding, Severity},
    report::printable,
};
use std::path::PathBuf;

pub struct Buffer {
    pub file: PathBuf,
    pub version: Option<i64>,
    text: String,
    /// The protocol ends a line at a lone carriage return too.
    line_starts: Vec<usize>,
    /// Findings count only line feeds, and no byte-order mark.
    finding_line_starts: Vec<usize>,
}

impl Buffer {
    pub fn new(file: PathBuf, version: Option<i64>, text: String) -> Self {
        let is_line_end = |at: &usize| !text[*at..].starts_with("\r\n");
        let line_ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(is_line_end);
        let line_starts = std::iter::once(0)
            .chain(line_ends.map(|at| at + 1))
            .collect();
        let mark = text.len() - text.strip_prefix('\u{feff}').unwrap_or(&text).len();
        let feeds = memchr::memchr_iter(b'\n', text.as_bytes());
        let finding_line_starts = std::iter::once(mark)
            .chain(feeds.map(|at| at + 1))
            .collect();
        Self {
            file,
            version,
            text,
            line_starts,
            finding_line_starts,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn rest_of_line(&self, from: usize) -> &str {
        self.text[from..]
            .split(['\n', '\r'])
            .next()
            .unwrap_or_default()
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        Position {
            line,
            character: self.text[self.line_starts[line]..offset]
                .encode_utf16()
                .count(),
        }
    }

    fn range(&self, span: Span) -> Range {
        Range {
            start: self.position(span.start),
            end: self.position(span.end),
        }
    }

    /// `line` and `column` are a finding's.
    fn finding_offset(&self, line: usize, column: usize) -> usize {
        let Some(&start) = self.finding_line_starts.get(line.saturating_sub(1)) else {
            return self.text.len();
        };
        let line = self.text[start..].lines().next().unwrap_or_default();
        start
            + line
                .char_indices()
                .nth(column.saturating_sub(1))
                .map_or(line.len(), |(at, _)| at)
    }

    pub fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let start = self.finding_offset(finding.line, finding.column);
        let mut end = self.finding_offset(finding.end_line, finding.end_column);
        // An editor draws next to nothing for an empty range.
        if end <= start {
            end = start + self.rest_of_line(start).len();
        }
        let mut message = printable(&finding.message).into_owned();
        if let Some(example) = &finding.example {
            message += &format!("\nexample: {}", printable(&example.to_string()));
        }
        message += &format!("\nhelp: {}", printable(&finding.help));
        let severity = match finding.severity {
            Severity::Error => 1,
            Severity::Warning => 2,
            Severity::Note => 3,
        };
        Diagnostic {
            range: self.range(start..end),
            severity,
            code: finding.rule,
            source: env!("CARGO_PKG_NAME"),
            message,
        }
    }

    /// What turns this text into `new`.
    pub fn edit_to(&self, new: &str) -> TextEdit {
        let Replacement { mut span, mut text } = Replacement::between(&self.text, new);
        // No position lies between a carriage return and its line feed.
        let splits_line_end =
            |at: usize| self.text[..at].ends_with('\r') && self.text[at..].starts_with('\n');
        if splits_line_end(span.start) {
            span.start -= 1;
            text.insert(0, '\r');
        }
        if splits_line_end(span.end) {
            span.end += 1;
            text.push('\n');
        }
        TextEdit {
            range: self.range(span),
            new_text: text,
        }
    }
}
