//! Each report of a file, and whether it is in its persona's voice.

use super::{
    layout::{Layout, TITLE, starts_report},
    outcome::{Status, Tests},
    structure,
};
use crate::document::{Passage, Span, Text};
use crate::persona::{
    archetype::Archetypes,
    identity::Persona,
    markdown::{self, Line},
    phrases::without_archetype,
    remark::Remark,
    style::Style,
    voice::Voice,
};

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
    pub(in crate::persona) prose: String,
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
        Report::new(&layout, format!("{task} #{count}"))
    };
    bounds.windows(2).map(read).collect()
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
    fn new(layout: &Layout, identity: String) -> Self {
        let spoken = layout.prose("Status").chain(layout.prose("Output"));
        let prose = spoken.map(|line| line.text).collect::<Vec<_>>().join("\n");
        let agent = layout.value("Agent").map(without_archetype);
        Self {
            span: layout.lines[0].span(),
            agent: agent.map(str::to_owned),
            status: layout.status(),
            tests: layout.tests(),
            style: Style::of(&prose),
            structure: within(&identity, structure::remarks(layout)),
            status_lines: layout.prose("Status").map(Line::passage).collect(),
            signature: layout.signature().map(Line::passage),
            prose,
            identity,
        }
    }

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
