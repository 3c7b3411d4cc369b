//! Markdown line by line: the standard fixes things to lines, and examples in fences don't count.

use crate::document::{self, Passage, Span};

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
    /// Inside a code fence, or one of its two ends.
    pub fenced: bool,
}

impl<'a> Line<'a> {
    pub fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }

    pub fn passage(&self) -> Passage {
        Passage::new(self.text.to_owned(), self.span())
    }

    pub fn is_prose(&self) -> bool {
        !self.fenced && !self.text.trim().is_empty() && !self.is_thematic_break()
    }

    pub fn is_thematic_break(&self) -> bool {
        let text = self.text.trim();
        !self.fenced
            && text.len() >= 3
            && ['-', '*', '_']
                .iter()
                .any(|mark| text.trim_matches(*mark).is_empty())
    }

    /// The level and the title.
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        let text = unindented(self.text).filter(|_| !self.fenced)?;
        let title = text.trim_start_matches('#');
        let level = text.len() - title.len();
        ((1..=6).contains(&level) && (title.is_empty() || title.starts_with([' ', '\t'])))
            .then(|| (level, title.trim()))
    }

    /// The value of a line such as `**Task:** value`.
    pub fn field(&self, name: &str) -> Option<&'a str> {
        let value = self
            .text
            .strip_prefix("**")?
            .strip_prefix(name)?
            .strip_prefix(":**")?;
        (!self.fenced).then(|| value.trim())
    }
}

/// Four spaces make a line code, whatever follows them.
fn unindented(line: &str) -> Option<&str> {
    Some(line.trim_start_matches(' ')).filter(|rest| line.len() - rest.len() < 4)
}

/// The run of backticks or tildes that makes a line a fence, and what follows it.
pub fn fence(line: &str) -> Option<(&str, &str)> {
    let line = unindented(line)?;
    let mark = line
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let run = &line[..line.len() - rest.len()];
    (run.len() >= 3 && !(mark == '`' && rest.contains('`')))
        .then(|| (run, rest.trim_matches([' ', '\t'])))
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut open: Option<&str> = None;
    let mark = |(start, text)| {
        let was_open = open.is_some();
        open = match open {
            Some(opening)
                if fence(text)
                    .is_some_and(|(run, rest)| run.starts_with(opening) && rest.is_empty()) =>
            {
                None
            }
            None => fence(str::strip_prefix(text, "- ").unwrap_or(text)).map(|(run, _)| run),
            still_open => still_open,
        };
        Line {
            start,
            text,
            fenced: was_open || open.is_some(),
        }
    };
    document::lines(text).map(mark).collect()
}
