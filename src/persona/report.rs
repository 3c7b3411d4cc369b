//! Task execution reports: finding them in Markdown, and checking their structure and voice.

use super::markdown::{self, Line};
use super::style::Style;
use super::voice::Voice;
use super::{Archetypes, Persona, Remark, bare, without_archetype};
use crate::document::{Passage, Span, Text};

const TITLE: &str = "Task Execution Report";
pub(super) const HEADING: &str = "## 📊 Task Execution Report";
/// They stand on lines 3 to 8, counting the heading as line 1.
pub(super) const FIELDS: [&str; 6] = [
    "Agent",
    "Task",
    "Started",
    "Completed",
    "Duration",
    "Tokens Used",
];
const FIRST_FIELD_INDEX: usize = 2;
/// What may stand around a metric's label.
const MARKUP: [char; 3] = ['-', '*', ' '];
const SECTIONS: [&str; 3] = ["Status", "Output", "Metrics"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Warning,
    Error,
}

impl Status {
    pub(super) fn icon(self) -> &'static str {
        ["✅", "⚠️", "❌"][self as usize]
    }

    /// The first icon decides: some formatters put ❌ in front of a sentence that has its own ✅.
    fn shown_in(text: &str) -> Option<Self> {
        text.chars().find_map(|icon| match icon {
            '✅' => Some(Self::Success),
            '⚠' => Some(Self::Warning),
            '❌' => Some(Self::Error),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tests {
    pub passed: u64,
    pub total: u64,
}

impl Tests {
    /// Reads `11/12`, whatever follows it.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (passed, total) = text.split_once('/')?;
        let count = |text: &str| {
            text.split_whitespace()
                .next()?
                .replace(',', "")
                .parse()
                .ok()
        };
        Some(Self {
            passed: count(passed)?,
            total: count(total)?,
        })
        .filter(|tests| tests.passed <= tests.total)
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    /// The heading.
    pub span: Span,
    /// Pairs a report with its other versions in the same file: its task and start, numbered if they repeat.
    pub identity: String,
    /// The name on the Agent line, for [`Persona::answers_to`].
    pub agent: Option<String>,
    pub status: Option<Status>,
    pub tests: Option<Tests>,
    pub style: Style,
    /// How it departs from the fixed structure.
    pub structure: Vec<Remark>,
    /// The Status and Output sections, without their code.
    pub(super) prose: String,
    status_lines: Vec<Passage>,
    signature: Option<Passage>,
}

/// Each report whose heading is outside a code fence.
pub fn find(text: &Text) -> Vec<Report> {
    if !text.contains(TITLE) {
        return Vec::new();
    }
    let lines = markdown::lines(text);
    let mut bounds: Vec<usize> = (0..lines.len())
        .filter(|&index| starts_report(&lines[index..]))
        .collect();
    bounds.push(lines.len());
    let mut repeats = rustc_hash::FxHashMap::<String, usize>::default();
    let read = |bounds: &[usize]| {
        let layout = Layout::of(&lines[bounds[0]..bounds[1]]);
        let task = ["Task", "Started"]
            .map(|name| layout.value(name).unwrap_or_default())
            .join(" at ");
        let count = repeats
            .entry(task.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        layout.report(format!("{task} #{count}"))
    };
    bounds.windows(2).map(read).collect()
}

/// A heading that is slightly off starts a report only if header fields follow it.
fn starts_report(lines: &[Line]) -> bool {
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
struct Layout<'a> {
    lines: &'a [Line<'a>],
    headings: Vec<(usize, String)>,
}

impl<'a> Layout<'a> {
    fn of(lines: &'a [Line<'a>]) -> Self {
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

    fn field(&self, name: &str) -> Option<(usize, &'a str)> {
        let header = &self.lines[..self
            .headings
            .first()
            .map_or(self.lines.len(), |(index, _)| *index)];
        header
            .iter()
            .enumerate()
            .find_map(|(index, line)| Some((index, line.field(name)?)))
    }

    fn value(&self, name: &str) -> Option<&'a str> {
        self.field(name)
            .map(|(_, value)| value)
            .filter(|value| !value.is_empty())
    }

    fn heading(&self, section: &str) -> Option<usize> {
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

    /// The first line below the rule that follows Metrics or, with no rule, a last line that is no metric.
    fn signature(&self) -> Option<&'a Line<'a>> {
        let tail = &self.lines[self.heading("Metrics")? + 1..];
        match tail.iter().position(Line::is_rule) {
            Some(rule) => tail[rule..].iter().find(|line| line.is_prose()),
            None => tail
                .iter()
                .rfind(|line| line.is_prose())
                .filter(|line| !line.text.starts_with(['-', '*', '|'])),
        }
    }

    fn report(&self, identity: String) -> Report {
        let prose_of = |name| self.section(name).iter().filter(|line| line.is_prose());
        let prose = prose_of("Status")
            .chain(prose_of("Output"))
            .map(|line| line.text)
            .collect::<Vec<_>>()
            .join("\n");
        let status = prose_of("Status").find_map(|line| Status::shown_in(line.text));
        let tests = self
            .section("Metrics")
            .iter()
            .take_while(|line| !line.is_rule())
            .filter(|line| line.is_prose())
            .find_map(|line| {
                Tests::parse(
                    line.text
                        .trim_start_matches(MARKUP)
                        .strip_prefix("Tests:")?
                        .trim_start_matches(MARKUP),
                )
            });
        let mut structure = self.header_remarks();
        structure.extend(self.section_remarks(status));
        Report {
            span: self.lines[0].span(),
            agent: self
                .value("Agent")
                .map(|name| without_archetype(name).to_owned()),
            status,
            tests,
            style: Style::of(&prose),
            structure: within(&identity, structure),
            status_lines: prose_of("Status").map(Line::passage).collect(),
            signature: self.signature().map(Line::passage),
            prose,
            identity,
        }
    }

    fn remark(
        &self,
        index: usize,
        subject: String,
        message: String,
        help: impl Into<String>,
    ) -> Remark {
        Remark::new(&self.lines[index].span(), subject, message, help)
    }

    fn header_remarks(&self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        // One stray or missing line moves all the fields below it, and is one offence.
        let mut shifted = false;
        if self.lines[0].text.trim() != HEADING {
            let message = "the report's heading is not the standard one".to_owned();
            remarks.push(self.remark(
                0,
                "heading".to_owned(),
                message,
                format!("write `{HEADING}`"),
            ));
        }
        for (expected, name) in (FIRST_FIELD_INDEX..).zip(FIELDS) {
            let help = format!(
                "put `**{name}:**` and its value on line {}, counting the heading as 1",
                expected + 1
            );
            let (index, offence, message) = match self.field(name) {
                None => (
                    0,
                    "missing",
                    format!("the report has no `**{name}:**` line"),
                ),
                Some((index, "")) => (index, "empty", format!("`**{name}:**` has no value")),
                Some((index, _)) if index != expected && !shifted => (
                    index,
                    "misplaced",
                    format!("`**{name}:**` is on line {} of the report", index + 1),
                ),
                Some(_) => continue,
            };
            shifted |= offence != "empty";
            remarks.push(self.remark(index, format!("{offence} {name}"), message, help));
        }
        remarks
    }

    fn section_remarks(&self, status: Option<Status>) -> Vec<Remark> {
        let order = "keep `### Status`, `### Output` and `### Metrics` in that order";
        let mut remarks = Vec::new();
        for name in SECTIONS
            .into_iter()
            .filter(|name| self.heading(name).is_none())
        {
            remarks.push(self.remark(
                0,
                format!("missing {name}"),
                format!("the report has no `### {name}`"),
                order,
            ));
        }
        let [status_at, output_at, metrics_at] = SECTIONS.map(|name| self.heading(name));
        if let Some((_, output)) = status_at
            .zip(output_at)
            .filter(|(status, output)| output < status)
        {
            remarks.push(self.remark(
                output,
                "order".into(),
                "Output comes before Status".into(),
                order,
            ));
        }
        if let Some((late, _)) = self
            .headings
            .iter()
            .find(|(index, _)| metrics_at.is_some_and(|at| *index > at))
        {
            let help = "move this section above `### Metrics`";
            remarks.push(self.remark(
                *late,
                "metrics not last".into(),
                "Metrics is not the last section".into(),
                help,
            ));
        }
        if let Some(index) = status_at.filter(|_| status.is_none()) {
            let help = "start the status with ✅, ⚠️ or ❌";
            remarks.push(self.remark(
                index,
                "status icon".into(),
                "the status has no icon".into(),
                help,
            ));
        }
        remarks
    }
}

/// A file may hold many reports with the same offence.
fn within(identity: &str, remarks: Vec<Remark>) -> Vec<Remark> {
    remarks
        .into_iter()
        .map(|remark| Remark {
            subject: format!("{identity}: {}", remark.subject),
            ..remark
        })
        .collect()
}

/// Without the emphasis, escapes and spacing that may surround a signature.
fn signature_key(text: &str) -> String {
    text.chars()
        .filter(|letter| !letter.is_whitespace() && !"\\*_\u{fe0f}".contains(*letter))
        .collect()
}

impl Report {
    /// Avoided words and stray emoji in the status, and a signature that is not the persona's.
    /// Output is left alone, since it quotes the work.
    pub fn voice_remarks(&self, persona: &Persona, archetypes: &Archetypes) -> Vec<Remark> {
        let voice = Voice::of(persona, archetypes);
        let listen = |passage, place| {
            voice
                .iter()
                .flat_map(move |voice| voice.remarks(passage, place))
        };
        let mut remarks: Vec<Remark> = self
            .status_lines
            .iter()
            .flat_map(|line| listen(line, "the status"))
            .collect();
        match (persona.signature(), &self.signature) {
            // The declared signature is judged once, in the profile.
            (Some(declared), Some(found))
                if signature_key(declared) == signature_key(&found.text) => {}
            (Some(declared), found) => {
                let (span, verdict) = found
                    .as_ref()
                    .map_or((&self.span, "lacks"), |it| (&it.span, "does not end with"));
                let message = format!("the report {verdict} the signature of {}", persona.name);
                remarks.push(Remark::new(
                    span,
                    "signature",
                    message,
                    format!("end it with `---` and `{declared}`"),
                ));
            }
            (None, Some(found)) => remarks.extend(listen(found, "the signature")),
            (None, None) => {}
        }
        within(&self.identity, remarks)
    }
}
