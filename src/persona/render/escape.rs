//! Keeps a user's text from becoming part of the structure around it.

use crate::persona::{markdown, phrases::one_line};

/// For a value that follows a label on its line.
pub fn inline(text: &str) -> String {
    let text = one_line(text);
    if text.contains('<') {
        text.replace('\\', "\\\\").replace('<', "\\<")
    } else {
        text
    }
}

/// For a value that has a line to itself.
pub fn line(text: &str) -> String {
    let text = inline(text);
    let is_markup = text.starts_with(['#', '`', '~', '-', '=', '>'])
        || text.trim_matches(['*', '_', ' ']).is_empty();
    if is_markup { format!("\\{text}") } else { text }
}

/// Markdown stays Markdown, unless it could add a section, hide one or leave a fence open. Then all
/// of it goes in a fence that it can't close.
pub fn block(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace(
        |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'),
        "",
    );
    let text = text.trim_end().trim_start_matches('\n');
    if is_contained(text) {
        return text.to_owned();
    }
    let longest_run = text
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

fn is_contained(text: &str) -> bool {
    // The added line is fenced only if the text leaves a fence open.
    let probed = format!("{text}\nend");
    let lines = markdown::lines(&probed);
    let is_harmless = |line: &markdown::Line| {
        let content = line.text.trim();
        // Readers disagree about where an indented fence ends.
        let nested_fence = (content.contains("```") || content.contains("~~~"))
            && !line.text.starts_with(['`', '~']);
        let underline = !content.is_empty() && content.trim_matches(['-', '=']).is_empty();
        let html = content
            .split('`')
            .step_by(2)
            .flat_map(|prose| prose.split('<').skip(1))
            .any(|tag| {
                tag.starts_with(|first: char| first.is_ascii_alphabetic() || "/!?".contains(first))
            });
        let section = line
            .heading()
            .is_some_and(|(level, title)| level <= 3 || title.contains("Report"));
        !nested_fence && (line.fenced || !(underline || html || section))
    };
    lines.iter().all(is_harmless) && lines.last().is_some_and(|last| !last.fenced)
}
