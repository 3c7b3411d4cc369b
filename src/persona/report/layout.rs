//! Where the parts of one report stand.

use super::outcome::{Status, Tests};
use crate::persona::{markdown::Line, phrases::bare};

pub(super) const TITLE: &str = "Task Execution Report";
pub const HEADING: &str = "## 📊 Task Execution Report";
/// They stand on lines 3 to 8, counting the heading as line 1.
pub const FIELDS: [&str; 6] = [
    "Agent",
    "Task",
    "Started",
    "Completed",
    "Duration",
    "Tokens Used",
];
/// What may stand around a metric's label.
const MARKUP: [char; 3] = ['-', '*', ' '];

/// A heading that is slightly off starts a report only if header fields follow it.
pub(super) fn starts_report(lines: &[Line]) -> bool {
    let is_title = |line: &Line| {
        line.heading().is_some_and(|(_, title)| {
            title
                .trim_start_matches(|icon: char| !icon.is_alphanumeric())
                .starts_with(TITLE)
        })
    };
    let mut below = lines[1..].iter().take(3).take_while(|line| !is_title(line));
    is_title(&lines[0])
        && (lines[0].text.trim() == HEADING
            || below.any(|line| FIELDS.iter().any(|name| line.field(name).is_some())))
}

/// The lines of one report, and where its level-3 headings are.
pub(super) struct Layout<'a> {
    pub lines: &'a [Line<'a>],
    pub headings: Vec<(usize, String)>,
}

impl<'a> Layout<'a> {
    pub fn of(lines: &'a [Line<'a>]) -> Self {
        let mut headings = Vec::new();
        let mut past_metrics = false;
        for (index, line) in lines.iter().enumerate().skip(1) {
            match line.heading() {
                Some((3, title)) => {
                    past_metrics |= bare(title) == "metrics";
                    headings.push((index, bare(title)));
                }
                Some((1 | 2, _)) if past_metrics => {
                    return Self {
                        lines: &lines[..index],
                        headings,
                    };
                }
                _ => {}
            }
        }
        Self { lines, headings }
    }

    pub fn field(&self, name: &str) -> Option<(usize, &'a str)> {
        let header = &self.lines[..self
            .headings
            .first()
            .map_or(self.lines.len(), |(index, _)| *index)];
        header
            .iter()
            .enumerate()
            .find_map(|(index, line)| Some((index, line.field(name)?)))
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.field(name)
            .map(|(_, value)| value)
            .filter(|value| !value.is_empty())
    }

    pub fn heading(&self, section: &str) -> Option<usize> {
        self.headings
            .iter()
            .find(|(_, title)| title.eq_ignore_ascii_case(section))
            .map(|(index, _)| *index)
    }

    /// Output may have headings of its own; the other sections end at the next one.
    fn section(&self, name: &str) -> &'a [Line<'a>] {
        let Some(start) = self.heading(name) else {
            return &[];
        };
        let ends = |title: &str| name != "Output" || title == "metrics" || title == "status";
        let next = self
            .headings
            .iter()
            .find(|(index, title)| *index > start && ends(title));
        &self.lines[start + 1..next.map_or(self.lines.len(), |(index, _)| *index)]
    }

    /// The first line below the `---` that follows Metrics or, with none, a last line that is no metric.
    pub fn signature(&self) -> Option<&'a Line<'a>> {
        let tail = &self.lines[self.heading("Metrics")? + 1..];
        match tail.iter().position(Line::is_thematic_break) {
            Some(at) => tail[at..].iter().find(|line| line.is_prose()),
            None => tail
                .iter()
                .rfind(|line| line.is_prose())
                .filter(|line| !line.text.starts_with(['-', '*', '|'])),
        }
    }

    pub fn prose(&self, section: &str) -> impl Iterator<Item = &'a Line<'a>> + use<'a> {
        self.section(section).iter().filter(|line| line.is_prose())
    }

    pub fn status(&self) -> Option<Status> {
        self.prose("Status")
            .find_map(|line| Status::shown_in(line.text))
    }

    pub fn tests(&self) -> Option<Tests> {
        let section = self.section("Metrics").iter();
        let metrics = section.take_while(|line| !line.is_thematic_break());
        metrics.filter(|line| line.is_prose()).find_map(|line| {
            let value = line
                .text
                .trim_start_matches(MARKUP)
                .strip_prefix("Tests:")?;
            Tests::parse(value.trim_start_matches(MARKUP))
        })
    }
}
