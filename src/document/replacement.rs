//! Changes to spans of a decoded text, carried back to the file's own bytes.

use super::{difference, span::Span};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Replacement {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    /// The shortest one that turns `old` into `new`.
    pub fn between(old: &str, new: &str) -> Self {
        fn shared(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
            let same = one.zip(other).take_while(|(one, other)| one == other);
            same.map(|(letter, _)| letter.len_utf8()).sum()
        }
        let start = shared(old.chars(), new.chars());
        let tail = shared(old[start..].chars().rev(), new[start..].chars().rev());
        Self::new(start..old.len() - tail, &new[start..new.len() - tail])
    }

    /// One for each run of lines that differ, so that those between keep their own line ends.
    pub fn by_line(old: &str, new: &str) -> Vec<Self> {
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let offset = |line: usize| old[..line].iter().map(|line| line.len()).sum::<usize>();
        let runs = difference::runs(&old, &new).into_iter();
        runs.map(|run| {
            Self::new(
                offset(run.old.start)..offset(run.old.end),
                new[run.new].concat(),
            )
        })
        .collect()
    }
}

/// `bytes` with `replacements` made, which are in order and count as `Text` does. The encoding, the
/// byte-order mark and every line end stay. `None` if the bytes are not text or the spans do not fit.
pub fn replaced(bytes: &[u8], replacements: &[Replacement]) -> Option<Vec<u8>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let raw = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?;
    let crlfs = raw.match_indices("\r\n").enumerate();
    let lost_returns: Vec<usize> = crlfs.map(|(earlier, (at, _))| at - earlier).collect();
    let in_raw = |offset: usize| offset + lost_returns.partition_point(|at| *at < offset);

    let (mut edited, mut copied) = (String::new(), 0);
    for Replacement { span, text } in replacements {
        let start = in_raw(span.start);
        edited += raw.get(copied..start)?;
        if text.contains('\n') {
            edited += &text.replace('\n', line_end_near(&raw, start));
        } else {
            edited += text;
        }
        copied = in_raw(span.end);
    }
    edited += raw.get(copied..)?;

    let mut out = bytes[..mark].to_vec();
    if encoding == UTF_8 {
        out.extend(edited.bytes());
    } else if encoding == UTF_16LE {
        out.extend(edited.encode_utf16().flat_map(u16::to_le_bytes));
    } else {
        out.extend(edited.encode_utf16().flat_map(u16::to_be_bytes));
    }
    Some(out)
}

/// That of the line that holds `at`, or of the one before a last line that has none.
fn line_end_near(raw: &str, at: usize) -> &'static str {
    let feed = raw[at..]
        .find('\n')
        .map(|after| at + after)
        .or(raw.rfind('\n'));
    match feed {
        Some(feed) if raw[..feed].ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
