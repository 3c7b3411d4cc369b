//! Cuts Markdown into headings, paragraphs, list items, table cells and code, a line at a time.
//!
//! Agent files are read by models, not renderers, so this follows what the author meant rather
//! than CommonMark: any indentation nests a list, and an XML-like tag opens a section.

use std::ops::Range;

use memchr::memchr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Heading {
        level: usize,
    },
    Paragraph,
    Quotation,
    Item,
    Cell {
        column: usize,
        in_header: bool,
    },
    Code(Language),
    /// A line that starts with `<name>`; the block's text is the name.
    OpenTag,
    CloseTag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Shell,
    Unnamed,
    Other,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub indent: usize,
    /// The content, without the marker that opens it.
    pub text: Range<usize>,
}

impl Block {
    pub fn is_title(&self) -> bool {
        match self.kind {
            Kind::Heading { .. } | Kind::OpenTag => true,
            Kind::Cell { in_header, .. } => in_header,
            _ => false,
        }
    }

    /// Whether `next` is code, or starts a list, that this block's last sentence may be about.
    pub fn may_introduce(&self, next: &Block) -> bool {
        match (&self.kind, &next.kind) {
            (Kind::Paragraph, Kind::Item) | (Kind::Paragraph | Kind::Item, Kind::Code(_)) => true,
            (Kind::Item, Kind::Item) => next.indent > self.indent,
            _ => false,
        }
    }

    /// Whether it is an item of a numbered list.
    pub fn is_numbered(&self, text: &str) -> bool {
        self.kind == Kind::Item
            && matches!(
                text.as_bytes()[..self.text.start].trim_ascii_end(),
                [.., b'0'..=b'9', b'.' | b')']
            )
    }
}

pub fn blocks(text: &str) -> Vec<Block> {
    let mut scanner = Scanner {
        text,
        next_line: if text.starts_with('\u{feff}') {
            '\u{feff}'.len_utf8()
        } else {
            0
        },
        blocks: Vec::with_capacity(text.len() / 24),
        may_continue: false,
    };
    while let Some(line) = scanner.line() {
        scanner.scan(line);
    }
    scanner.blocks
}

struct Line {
    indent: usize,
    /// Without white space at either end.
    text: Range<usize>,
}

struct Scanner<'a> {
    text: &'a str,
    next_line: usize,
    blocks: Vec<Block>,
    /// Whether the last block can take another line.
    may_continue: bool,
}

impl<'a> Scanner<'a> {
    fn bytes(&self, range: &Range<usize>) -> &'a [u8] {
        &self.text.as_bytes()[range.clone()]
    }

    #[inline]
    fn line(&mut self) -> Option<Line> {
        let start = self.next_line;
        let rest = self
            .text
            .as_bytes()
            .get(start..)
            .filter(|rest| !rest.is_empty())?;
        let length = memchr(b'\n', rest).unwrap_or(rest.len());
        self.next_line = start + length + 1;
        let text = self.trimmed(start..start + length);
        let margin = &rest[..text.start - start];
        let indent = margin
            .iter()
            .map(|byte| if *byte == b'\t' { 4 } else { 1 })
            .sum();
        Some(Line { indent, text })
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        let rest = self.bytes(&range).trim_ascii_start();
        let start = range.end - rest.len();
        start..start + rest.trim_ascii_end().len()
    }

    fn push(&mut self, kind: Kind, indent: usize, text: Range<usize>) {
        let text = self.trimmed(text);
        self.may_continue = matches!(kind, Kind::Paragraph | Kind::Quotation | Kind::Item)
            && !is_lead_in(self.bytes(&text));
        self.blocks.push(Block { kind, indent, text });
    }

    fn scan(&mut self, Line { indent, text }: Line) {
        // Most lines of most agents are plain bullets, which need none of the tests below.
        if let [b'-', b' ', b'A'..=b'Z' | b'a'..=b'z', .., last] = self.bytes(&text)
            && last.is_ascii_alphanumeric()
        {
            self.may_continue = true;
            return self.blocks.push(Block {
                kind: Kind::Item,
                indent,
                text: text.start + 2..text.end,
            });
        }
        let quote_marks = run(self.bytes(&text), |byte| matches!(byte, b'>' | b' '));
        let text = text.start + quote_marks..text.end;
        let line = self.bytes(&text);
        if let Some(marker) = list_marker(line) {
            let text = self.trimmed(text.start + marker..text.end);
            if !self.fence(indent, &text) {
                self.push(Kind::Item, indent, text);
            }
            return;
        }
        let level = run(line, |byte| byte == b'#');
        if line
            .iter()
            .all(|byte| matches!(byte, b'-' | b'=' | b'*' | b'_'))
        {
            self.blank_or_break(line);
        } else if (1..=6).contains(&level) && line.get(level) == Some(&b' ') {
            self.push(
                Kind::Heading { level },
                indent,
                text.start + level..text.end,
            );
        } else if line[0] == b'|' {
            self.row(indent, text);
        } else if !self.fence(indent, &text) && !self.tag(indent, &text) {
            self.prose(
                if quote_marks > 0 {
                    Kind::Quotation
                } else {
                    Kind::Paragraph
                },
                indent,
                text,
            );
        }
    }

    fn blank_or_break(&mut self, line: &[u8]) {
        let underlines =
            self.may_continue && (line.starts_with(b"===") || line.starts_with(b"---"));
        if let Some(last) = self
            .blocks
            .last_mut()
            .filter(|last| underlines && last.kind == Kind::Paragraph)
            && !self.text[last.text.clone()].contains(['\n', '.'])
        {
            last.kind = Kind::Heading {
                level: if line[0] == b'=' { 1 } else { 2 },
            };
        }
        self.may_continue = false;
    }

    fn prose(&mut self, kind: Kind, indent: usize, text: Range<usize>) {
        let line = self.bytes(&text);
        let Some(last) = self.blocks.last_mut() else {
            return self.push(kind, indent, text);
        };
        let hangs =
            last.kind == Kind::Item && (indent > last.indent || line[0].is_ascii_lowercase());
        if self.may_continue && (last.kind == kind || hangs) && !is_emphasised(line) {
            last.text.end = text.end;
            self.may_continue = !is_lead_in(line);
            return;
        }
        let after_margin_text =
            last.indent == 0 && matches!(last.kind, Kind::Paragraph | Kind::Heading { .. });
        let in_indented_code =
            last.indent >= 4 && matches!(last.kind, Kind::Code(_)) && last.text.is_empty();
        if indent >= 4 && (after_margin_text || in_indented_code) {
            self.push(Kind::Code(Language::Other), indent, text.start..text.start);
        } else {
            self.push(kind, indent, text);
        }
    }

    /// Takes a whole fenced block, if the line opens one.
    fn fence(&mut self, indent: usize, opening: &Range<usize>) -> bool {
        let line = self.bytes(opening);
        let Some(&mark @ (b'`' | b'~')) = line.first() else {
            return false;
        };
        let width = run(line, |byte| byte == mark);
        if width < 3 || line[width..].contains(&mark) {
            return false;
        }
        let start = self.next_line.min(self.text.len());
        let mut end = start;
        while let Some(Line { text, .. }) = self.line() {
            let line = self.bytes(&text);
            let line = &line[run(line, |byte| matches!(byte, b'>' | b' '))..];
            if line.len() >= width && line.iter().all(|byte| *byte == mark) {
                break;
            }
            end = text.end;
        }
        let language = match line[width..].trim_ascii() {
            b"bash" | b"sh" | b"shell" | b"zsh" | b"console" | b"powershell" | b"pwsh" => {
                Language::Shell
            }
            b"" => Language::Unnamed,
            _ => Language::Other,
        };
        self.push(Kind::Code(language), indent, start..end);
        true
    }

    fn tag(&mut self, indent: usize, text: &Range<usize>) -> bool {
        let line = self.bytes(text);
        let (kind, name_start) = match line {
            [b'<', b'/', ..] => (Kind::CloseTag, 2),
            [b'<', ..] => (Kind::OpenTag, 1),
            _ => return false,
        };
        let name = run(&line[name_start..], |byte| {
            byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'-')
        });
        if name == 0 || memchr(b'>', line) != Some(line.len() - 1) {
            return false;
        }
        let start = text.start + name_start;
        self.push(kind, indent, start..start + name);
        true
    }

    fn row(&mut self, indent: usize, text: Range<usize>) {
        let line = self.bytes(&text);
        if line
            .iter()
            .all(|byte| matches!(byte, b'|' | b'-' | b':' | b' '))
        {
            for block in self.blocks.iter_mut().rev() {
                let Kind::Cell { column, in_header } = &mut block.kind else {
                    break;
                };
                if std::mem::replace(in_header, true) || *column == 0 {
                    break;
                }
            }
            return;
        }
        let (mut start, mut column, mut in_code) = (1, 0, false);
        for at in 1..=line.len() {
            in_code ^= line.get(at) == Some(&b'`');
            let ends_cell = line
                .get(at)
                .map_or(start < at, |byte| *byte == b'|' && !in_code);
            if ends_cell {
                self.push(
                    Kind::Cell {
                        column,
                        in_header: false,
                    },
                    indent,
                    text.start + start..text.start + at,
                );
                (start, column) = (at + 1, column + 1);
            }
        }
    }
}

fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| belongs(**byte)).count()
}

/// The length of a bullet or a number, with any check box after it.
fn list_marker(line: &[u8]) -> Option<usize> {
    let digits = run(line, |byte| byte.is_ascii_digit());
    let marker = match line[digits..] {
        [b'-' | b'*' | b'+', b' ' | b'\t', ..] if digits == 0 => 2,
        [0xe2, 0x80, 0xa2, ..] if digits == 0 => "•".len(),
        [b'.' | b')', b' ', ..] if (1..=3).contains(&digits) => digits + 2,
        [b'a'..=b'h', b'.' | b')', b' ', ..] if digits == 0 => 3,
        _ => return None,
    };
    let has_box = matches!(line[marker..], [b'[', b' ' | b'x' | b'X', b']', ..]);
    Some(marker + if has_box { 3 } else { 0 })
}

/// Whether the text announces what follows: it ends with a colon, or it is all in bold.
pub fn is_lead_in(text: &[u8]) -> bool {
    matches!(
        text,
        [.., b':'] | [.., b':', b'*' | b'_'] | [.., b':', b'*' | b'_', b'*' | b'_']
    ) || is_emphasised(text)
}

fn is_emphasised(text: &[u8]) -> bool {
    matches!(text, [b'*', b'*', inner @ .., b'*', b'*'] if !inner.contains(&b'*'))
}
