//! Decoded text, and the way back from a piece of it to a line and column.

use super::{fault::Fault, secrets, span::Span};
use std::{
    borrow::Cow,
    ops::Deref,
    sync::{Arc, OnceLock},
};

/// A file's text without its byte-order mark, and with CRLF turned into LF.
#[derive(Clone, Debug, Default)]
pub struct Text {
    content: Arc<String>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters start before each stretch of `STRETCH` bytes.
    characters_before: OnceLock<Vec<usize>>,

    pub had_bom: bool,
    pub was_utf16: bool,
    pub had_crlf: bool,
}

impl Text {
    pub fn new(content: String) -> Self {
        let had_crlf = memchr::memchr_iter(b'\r', content.as_bytes())
            .any(|at| content[at..].starts_with("\r\n"));
        let content = if had_crlf {
            content.replace("\r\n", "\n")
        } else {
            content
        };
        Self {
            content: content.into(),
            had_crlf,
            ..Self::default()
        }
    }

    /// The text, as far as it can be decoded, and the fault if that is not all of it.
    pub fn decode(bytes: &[u8]) -> (Self, Option<Fault>) {
        let (content, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = Self {
            had_bom: encoding_rs::Encoding::for_bom(bytes).is_some(),
            was_utf16: encoding != encoding_rs::UTF_8,
            ..Self::new(content.into_owned())
        };
        let bad = memchr::memchr(0, text.as_bytes())
            .or_else(|| malformed.then(|| text.find('\u{fffd}'))?);
        let fault =
            bad.map(|at| Fault::new(at..at, "the file is not UTF-8 text", "save it as UTF-8"));
        (text, fault)
    }

    pub(super) fn slice(&self, span: Span) -> Slice {
        Slice {
            whole: self.content.clone(),
            span,
        }
    }

    /// A part of it as it may be shown: with stars in place of credentials.
    pub fn shown(&self, part: Span) -> Cow<'_, str> {
        // The name that marks a credential stands shortly before it.
        let from = self.floor_char_boundary(part.start.saturating_sub(1024));
        let around = self.get(from..self.ceil_char_boundary(part.end + 256));
        match around.filter(|_| self.get(part.clone()).is_some()) {
            Some(around) => secrets::starred(
                around,
                part.start - from..part.end - from,
                &secrets::find(around),
            ),
            None => Cow::default(),
        }
    }

    /// For our own formats, where a lone carriage return ends a line too.
    pub fn with_unified_line_ends(self) -> Self {
        match memchr::memchr(b'\r', self.as_bytes()) {
            Some(_) => Self {
                content: self.content.replace('\r', "\n").into(),
                line_starts: OnceLock::new(),
                ..self
            },
            None => self,
        }
    }

    /// The same text with `spans`, each a run of whole lines, made comments of the same length.
    pub fn with_blanked(&self, spans: &[Span]) -> Self {
        let mut content = self.to_string();
        for span in spans
            .iter()
            .filter(|span| span.len() > 2 && self[(*span).clone()].ends_with('\n'))
        {
            content.replace_range(span.clone(), &format!("#{}\n", " ".repeat(span.len() - 2)));
        }
        Self {
            content: content.into(),
            was_utf16: self.was_utf16,
            ..Self::default()
        }
    }

    /// `content` as bytes, with the line ends and the UTF-8 byte-order mark that this text had.
    pub fn encode_like(&self, content: &str) -> Vec<u8> {
        let mark = if self.had_bom && !self.was_utf16 {
            "\u{feff}"
        } else {
            ""
        };
        format!(
            "{mark}{}",
            content.replace('\n', if self.had_crlf { "\r\n" } else { "\n" })
        )
        .into_bytes()
    }

    /// The span of the line that holds `offset`, and its number from 1.
    pub fn line_at(&self, offset: usize) -> (usize, Span) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', self.as_bytes()).map(|at| at + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (
            line,
            starts[line - 1]..starts.get(line).map_or(self.len(), |next| next - 1),
        )
    }

    /// Line and column from 1; columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let offset = self.floor_char_boundary(offset);
        let (line, span) = self.line_at(offset);
        let before = match offset - span.start {
            ..STRETCH => characters(&self.as_bytes()[span.start..offset]),
            _ => self.characters_up_to(offset) - self.characters_up_to(span.start),
        };
        (line, before + 1)
    }

    /// Spares counting from the start of a long line for each of its findings.
    fn characters_up_to(&self, offset: usize) -> usize {
        let totals = self.characters_before.get_or_init(|| {
            let mut totals = vec![0];
            for (index, stretch) in self.as_bytes().chunks(STRETCH).enumerate() {
                totals.push(totals[index] + characters(stretch));
            }
            totals
        });
        let stretch = offset / STRETCH;
        totals[stretch] + characters(&self.as_bytes()[stretch * STRETCH..offset])
    }
}

const STRETCH: usize = 512;

/// How many characters start in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    let continues = |byte: u8| byte & 0xc0 == 0x80;
    bytes.iter().filter(|byte| !continues(**byte)).count()
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.content
    }
}

/// A string that may share a text's bytes, so that a prompt is held once and not beside its file.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    whole: Arc<String>,
    span: Span,
}

impl From<String> for Slice {
    fn from(whole: String) -> Self {
        Self {
            span: 0..whole.len(),
            whole: whole.into(),
        }
    }
}

impl std::fmt::Display for Slice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(self)
    }
}

impl Deref for Slice {
    type Target = str;

    fn deref(&self) -> &str {
        &self.whole[self.span.clone()]
    }
}

impl Fault {
    /// A failure to run that names the file, line and column.
    pub fn into_error(self, path: &str, text: &Text) -> crate::error::Error {
        let (line, column) = text.position(self.span.start);
        crate::error::Error::new(format!("{path}:{line}:{column}: {}", self.message))
            .help(self.help)
    }
}
