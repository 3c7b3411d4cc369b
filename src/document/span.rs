//! Places in a text.

/// A byte range in a text.
pub type Span = std::ops::Range<usize>;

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
