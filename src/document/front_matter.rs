//! The usual front matter: between a `---` on line 1 and the next line of `---`.

use super::span::{Span, lines};

#[derive(Clone, Debug)]
pub struct Split {
    pub header: Span,
    pub body: Span,
}

pub fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

pub fn opens(text: &str) -> bool {
    text.lines().next().is_some_and(is_fence)
}

/// `None` without both fences.
pub fn split(text: &str) -> Option<Split> {
    opens(text).then(|| split_from(text, 0, is_fence))?
}

/// Splits at the first line that `closes`, below the opening line at `start`.
pub fn split_from(text: &str, start: usize, closes: impl Fn(&str) -> bool) -> Option<Split> {
    let header = start + text[start..].find('\n')? + 1;
    let (at, line) = lines(&text[header..]).find(|(_, line)| closes(line))?;
    let end = header + at;
    Some(Split {
        header: header..end,
        body: (end + line.len() + 1).min(text.len())..text.len(),
    })
}

/// Front matter that something precedes, so that strict readers miss it.
pub fn displaced(text: &str) -> Option<Split> {
    let (start, _) = lines(text)
        .take(40)
        .find(|(_, line)| is_fence(line.trim_start()))?;
    split_from(text, start, is_fence)
}
