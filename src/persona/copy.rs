//! The whole copies that AIOX's generator makes of each agent, compared by content.

use super::{aiox, markdown};
use crate::document::{Span, Text};

const FOOTERS: [&str; 2] = ["*AIOX Agent - Synced from ", "*AIOS Agent - Synced from "];
const SKILL_MARKER: &str = "-AGENT-SKILL: generated -->\n";

/// A file that repeats all of the source that it names.
#[derive(Clone, Debug)]
pub struct WholeCopy {
    /// The source's path as the marker gives it, from the project's root.
    pub source: String,
    /// The line that names the source.
    pub span: Span,
    body: String,
}

/// Whether a file is worth [`read`]ing: Markdown below an `agents` folder of some tool's dot folder.
pub fn may_be_copy(path: &str) -> bool {
    path.ends_with(".md")
        && path.contains("/agents/")
        && (path.starts_with('.') || path.contains("/."))
        && !aiox::is_source(path)
}

/// `None` for summaries, pointers, redirects and files with no marker.
pub fn read(text: &Text) -> Option<WholeCopy> {
    // Only a whole copy carries the agent's definition.
    if !text.contains("\nagent:") {
        return None;
    }
    let (source, span, body) = skill(text).or_else(|| footed(text))?;
    let is_inside = !source.split('/').any(|part| matches!(part, "" | ".."));
    is_inside.then(|| WholeCopy {
        source: source.to_owned(),
        span,
        body: unwrapped(body),
    })
}

fn skill(text: &str) -> Option<(&str, Span, &str)> {
    let start = text.find(SKILL_MARKER)? + SKILL_MARKER.len();
    let (line, body) = text[start..].split_once('\n')?;
    let source = line.strip_prefix("<!-- Source: ")?.strip_suffix(" -->")?;
    let is_example = markdown::lines(&text[..start]).last()?.fenced;
    (!is_example).then_some((source, start..start + line.len(), body))
}

fn footed(text: &str) -> Option<(&str, Span, &str)> {
    let start = text.rfind("\n---\n*AIO")? + "\n---\n".len();
    let line = text[start..].lines().next()?;
    let is_last = text[start + line.len()..].trim().is_empty();
    // Text below the footer is a hand edit, unless the footer is only being quoted.
    let is_example = !is_last && markdown::lines(&text[..start]).last()?.fenced;
    Some((
        named_source(line).filter(|_| !is_example)?,
        start..start + line.len(),
        text,
    ))
}

fn named_source(line: &str) -> Option<&str> {
    FOOTERS
        .iter()
        .find_map(|footer| line.strip_prefix(footer))?
        .trim_end()
        .strip_suffix('*')
}

/// A source may end in a footer itself, pasted back from a copy, so both sides lose theirs.
fn unwrapped(text: &str) -> String {
    let mut text = text.trim();
    while let Some((above, _)) = text
        .rsplit_once('\n')
        .filter(|(_, last)| named_source(last).is_some())
    {
        let above = above.trim_end();
        text = above.strip_suffix("\n---").unwrap_or(above).trim_end();
    }
    text.to_owned()
}

impl WholeCopy {
    /// Where the source is in the repository, for a copy at `path`. The project's root is the folder
    /// that holds the tool's dot folder, which need not be the repository's.
    pub fn source_path(&self, path: &str) -> String {
        let root = path.rfind("/.").map_or("", |at| &path[..=at]);
        format!("{root}{}", self.source)
    }

    pub fn matches(&self, source: &Text) -> bool {
        self.body == unwrapped(source)
    }

    /// The copy and the source, as they are compared.
    pub fn beside<'a>(&'a self, source: &'a Text) -> (&'a str, String) {
        (&self.body, unwrapped(source).to_string())
    }
}
