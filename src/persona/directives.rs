//! The lines that a persona adds to a prompt.

use super::behavior::Dial;
use super::profile::{EMOJI_FREQUENCIES, MAX_VOCABULARY};
use super::{identity::Persona, phrases::bare};
use crate::document::Passage;

/// Low, middle and high, for each dial. They speak of wording only, never of acting.
const DIAL_LINES: [[&str; 3]; 5] = [
    [
        "Keep emoji to status icons.",
        "At most two emoji in a reply.",
        "Emoji are welcome.",
    ],
    [
        "No jokes.",
        "Light humour is fine, except about failures.",
        "Be playful, except about failures.",
    ],
    [
        "Give the result in a few sentences.",
        "Give the result and the main reason.",
        "Explain your reasoning step by step.",
    ],
    [
        "Sound casual.",
        "Sound plain and professional.",
        "Sound formal, with no slang or contractions.",
    ],
    [
        "Answer only what was asked.",
        "Mention a next step when it matters.",
        "Point out risks and suggest next steps.",
    ],
];

/// Which third of its range a dial is in.
pub(super) fn band(value: f64) -> usize {
    usize::from(value >= 1.0 / 3.0) + usize::from(value > 2.0 / 3.0)
}

/// A rough count that needs no tokenizer: a token for every four bytes.
pub fn estimate_tokens(text: &str) -> usize {
    text.trim().len().div_ceil(4)
}

impl Persona {
    /// One `- ` line for each thing that shapes the output, with no final line end; empty if nothing
    /// does. The zodiac, the greetings and the visual identity never appear.
    pub fn directives(&self) -> String {
        let mut lines = Vec::new();
        lines.extend(
            self.tone()
                .map(|tone| format!("Tone: {}.", tone.trim_end_matches('.'))),
        );
        let words: Vec<&str> = self.vocabulary().take(MAX_VOCABULARY).collect();
        if !words.is_empty() {
            lines.push(format!("Favoured words: {}.", quoted(words)));
        }
        let dials = Dial::ALL
            .into_iter()
            .filter_map(|dial| Some(DIAL_LINES[dial as usize][band(self.declared(dial)?)]));
        lines.extend(dials.map(str::to_owned));
        if let Some(behavior) = &self.behavior {
            lines.extend(
                behavior
                    .response_format
                    .as_ref()
                    .map(|format| layout(&format.text)),
            );
            if !behavior.mannerisms.is_empty() {
                let habits = behavior.mannerisms.iter().map(|habit| &*habit.text);
                lines.push(format!(
                    "Habits of speech, for wording only: {}.",
                    quoted(habits)
                ));
            }
        }
        lines.extend(
            self.signature()
                .map(|signature| format!("Sign reports with {}.", quoted([signature]))),
        );
        lines
            .iter()
            .map(|line| format!("- {line}"))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The author's own text that [`directives`](Self::directives) repeats. Check it like a role's
    /// other prose, or a claim could hide in a mannerism.
    pub fn prose(&self) -> impl Iterator<Item = &Passage> {
        let profile = self
            .profile
            .iter()
            .flat_map(|it| it.tone.iter().chain(&it.vocabulary).chain(&it.signature));
        profile.chain(
            self.behavior
                .iter()
                .flat_map(|it| it.mannerisms.iter().chain(&it.response_format)),
        )
    }

    /// A dial's value in `behavior`, or else what the profile's `emoji_frequency` stands for.
    pub(super) fn declared(&self, dial: Dial) -> Option<f64> {
        self.behavior
            .as_ref()
            .and_then(|behavior| behavior.dials[dial as usize])
            .or_else(|| {
                let frequency = bare(&self.profile.as_ref()?.emoji_frequency.as_ref()?.text);
                EMOJI_FREQUENCIES
                    .iter()
                    .find(|(name, _)| dial == Dial::Emoji && *name == frequency)
                    .map(|(_, usage)| *usage)
            })
    }
}

fn quoted<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts
        .into_iter()
        .map(|text| format!("\"{}\"", text.replace('"', "'")))
        .collect::<Vec<_>>()
        .join(", ")
}

fn layout(format: &str) -> String {
    match bare(format).as_str() {
        "bullets" | "bulletpoints" | "list" => "Answer in bullet points.".to_owned(),
        "prose" | "paragraphs" => "Answer in paragraphs, without lists.".to_owned(),
        "steps" | "numbered" => "Answer in numbered steps.".to_owned(),
        "table" | "tables" => "Answer in tables where the content allows.".to_owned(),
        _ => format!("Layout of replies: {}.", quoted([format])),
    }
}
