//! Users' text on a terminal.

use crate::prose;
use std::borrow::Cow;

/// One line in which nothing can move the cursor, restyle the screen or hide other text.
pub fn printable(text: &str) -> Cow<'_, str> {
    // CI runners take a line that starts with `::`, however far indented, for a command.
    let command_start = text.find("::").filter(|at| text[..*at].trim().is_empty());
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && !text.contains("##[")
        && command_start.is_none()
    {
        return text.into();
    }
    let hidden = prose::hidden_text(text);
    let mut hidden = hidden.iter().peekable();
    let mut out = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        while hidden.next_if(|run| run.span.end <= at).is_some() {}
        let is_hidden = hidden.peek().is_some_and(|run| run.span.contains(&at));
        match letter {
            '\t' => out.push(' '),
            '\n' => out.push_str("\\n"),
            // CI runners take `##[` anywhere in a log for a command.
            '[' if out.ends_with("##") => out.push_str("\\u{5b}"),
            ':' if command_start == Some(at) => out.push_str("\\u{3a}"),
            _ if is_hidden || letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}') => {
                out.extend(letter.escape_unicode())
            }
            _ => out.push(letter),
        }
    }
    out.into()
}

/// "1 agent", "2 agents".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `length` characters, and an ellipsis if there were more.
pub fn clipped(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or_else(
        || text.to_owned(),
        |(end, _)| format!("{}…", text[..end].trim_end()),
    )
}

/// "97.3%", "100%", or a dash for a share of nothing.
pub fn share(percent: Option<f64>) -> String {
    percent.map_or_else(|| "-".to_owned(), |percent| format!("{percent}%"))
}
