//! Small changes that make front matter read the same to every harness.

use super::{
    emit, front_matter,
    replacement::{Replacement, replaced},
    span::lines,
    yaml,
};

/// Removes blank lines above the front matter, and quotes what only a lenient reader takes for text.
/// Empty unless the result is strict YAML.
pub fn front_matter(text: &str) -> Vec<Replacement> {
    let opening = text.len() - text.trim_start().len();
    let Some(split) = front_matter::split(&text[opening..]) else {
        return Vec::new();
    };
    let header = opening + split.header.start..opening + split.header.end;
    let mut changes = Vec::from_iter((opening > 0).then(|| Replacement::new(0..opening, "")));
    for (at, line) in lines(&text[header.clone()]) {
        changes.extend(quoting(line, header.start + at));
    }
    let mended =
        replaced(text.as_bytes(), &changes).and_then(|bytes| String::from_utf8(bytes).ok());
    if mended.is_some_and(|mended| is_strict(&mended)) {
        changes
    } else {
        Vec::new()
    }
}

fn is_strict(text: &str) -> bool {
    front_matter::split(text).is_some_and(|split| yaml::parse(&text[split.header], 0).is_ok())
}

/// `line` starts at `offset`.
fn quoting(line: &str, offset: usize) -> Option<Replacement> {
    let quoted = |rest: &str, words: &str| {
        let start = offset + line.len() - rest.len();
        Replacement::new(start..start + words.len(), emit::quoted(words))
    };
    if line.trim_start().starts_with("*:") {
        return Some(quoted(line.trim_start(), "*"));
    }
    yaml::line_key(line)?;
    let rest = line.split_once(':')?.1.trim_start();
    match yaml::parse(line, 0) {
        // Some harnesses end the front matter at any three dashes, which quoting escapes.
        Ok(keys) => {
            let value = &keys.entries().first()?.node;
            let words = value.as_str().filter(|words| words.contains("---"))?;
            Some(Replacement::new(
                offset + value.span.start..offset + value.span.end,
                emit::quoted(words),
            ))
        }
        // These may open a value that goes on below.
        Err(_) if rest.starts_with(['"', '\'', '[', '{', '|', '>']) => None,
        Err(_) => Some(quoted(rest, rest.trim_end())),
    }
}
