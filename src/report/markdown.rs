//! Users' text in Markdown that a forge will show. Whatever it holds, it stays text.

use super::printable;

/// A pull-request comment takes 65,536 characters, and a report may not be all that one holds.
pub const SIZE_LIMIT: usize = 50_000;

/// Characters that could end a code span, a cell or a paragraph's plain text, so never go inside a span.
const STRUCTURAL: [char; 8] = ['`', '|', '<', '>', '&', '\\', '[', ']'];

/// Inline text, for anywhere but the start of a line. Harmless `code spans` in it are kept.
pub fn text(raw: &str) -> String {
    let raw = printable(raw);
    let mut out = String::new();
    let mut rest = &*raw;
    while let Some(first) = rest.chars().next() {
        let span = rest
            .strip_prefix('`')
            .and_then(|after| after.split_once('`'))
            .map(|(span, _)| span);
        let taken = if let Some(span) = span.filter(|span| fits_in_span(span)) {
            push_span(&mut out, span);
            span.len() + 2
        } else if first == ' ' || STRUCTURAL.contains(&first) {
            push_escaped(&mut out, first);
            1
        } else {
            let word = rest
                .split(|letter| letter == ' ' || STRUCTURAL.contains(&letter))
                .next()
                .unwrap_or(rest);
            push_word(&mut out, word);
            word.len()
        };
        rest = &rest[taken..];
    }
    out
}

/// A path or a name in a code span, where one can hold it.
pub fn code(raw: &str) -> String {
    let shown = printable(raw);
    if fits_in_span(&shown) {
        format!("`{shown}`")
    } else {
        text(raw)
    }
}

/// The cells are Markdown already. A heading that ends in `:` aligns its column to the right.
pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    table_of_any_width(&headings, rows.into_iter().map(Vec::from))
}

pub fn table_of_any_width(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let titles = headings
        .iter()
        .map(|heading| heading.trim_end_matches(':').to_owned());
    let rule = headings
        .iter()
        .map(|heading| if heading.ends_with(':') { "--:" } else { "---" }.to_owned());
    let lines = [titles.collect(), rule.collect()].into_iter().chain(rows);
    lines
        .map(|cells| format!("| {} |\n", cells.join(" | ")))
        .collect::<String>()
        + "\n"
}

/// The first of ever shorter `drafts` that is within [`SIZE_LIMIT`], or else the last.
pub fn first_that_fits(drafts: impl IntoIterator<Item = String>) -> String {
    let mut last = String::new();
    for draft in drafts {
        last = draft;
        if last.len() <= SIZE_LIMIT {
            break;
        }
    }
    last
}

fn fits_in_span(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains(STRUCTURAL)
}

fn push_span(out: &mut String, text: &str) {
    // Two spans that touch would be read as a run of two backticks.
    if out.ends_with('`') {
        out.push(' ');
    }
    out.extend(["`", text, "`"]);
}

fn push_escaped(out: &mut String, letter: char) {
    match letter {
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '&' => out.push_str("&amp;"),
        // Parsers disagree on a backslash before these two.
        '`' => out.push_str("&#96;"),
        '|' => out.push_str("&#124;"),
        '\\' | '[' | ']' | '*' | '_' | '~' | '$' | '#' => out.extend(['\\', letter]),
        _ => out.push(letter),
    }
}

/// Forges find mentions, references, addresses and emoji names after parsing, so only a code span stops them.
fn push_word(out: &mut String, word: &str) {
    let could_link = |(sign, next): (char, char)| match sign {
        '@' | ':' => true,
        '#' | '!' | '%' | '$' | '~' => next.is_alphanumeric(),
        '.' => next.is_alphabetic(),
        _ => false,
    };
    let lower = word.to_lowercase();
    if word.chars().zip(word.chars().skip(1)).any(could_link)
        || lower.contains("gh-")
        || lower.contains("www.")
    {
        push_span(out, word);
    } else {
        word.chars().for_each(|letter| push_escaped(out, letter));
    }
}
