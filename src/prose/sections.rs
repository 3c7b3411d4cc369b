//! The layout that all the files under `words/` share.

use memchr::memchr_iter;

/// The header and body of each section. Comments are whole lines that start with `#`.
pub fn sections(file: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
    let mut starts = memchr_iter(b'[', file.as_bytes()).peekable();
    std::iter::from_fn(move || {
        let section = &file[starts.next()? + 1..starts.peek().copied().unwrap_or(file.len())];
        let (header, body) = section.split_once(']')?;
        let lines = body.lines();
        Some((
            header,
            lines.filter(|line| !line.is_empty() && !line.starts_with('#')),
        ))
    })
}
