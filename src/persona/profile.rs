//! `persona_profile`: reading it leniently, and holding it against the standard.

use super::{
    archetype::Archetypes,
    phrases::{bare, phrase, phrases},
    remark::Remark,
};
use crate::document::{Entry, Passage, Span, closest};

pub(super) const TONES: [&str; 4] = ["pragmatic", "empathetic", "analytical", "collaborative"];
/// Each with the `emoji_usage` that it stands for.
pub(super) const EMOJI_FREQUENCIES: [(&str, f64); 4] = [
    ("minimal", 0.05),
    ("low", 0.25),
    ("medium", 0.5),
    ("high", 0.85),
];
pub(super) const MAX_VOCABULARY: usize = 10;
const MIN_VOCABULARY: usize = 5;

/// How much personality a greeting shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Minimal,
    Named,
    Archetypal,
}

impl Level {
    pub const NAMES: [&str; 3] = ["minimal", "named", "archetypal"];

    pub fn named(name: &str) -> Option<Self> {
        [Self::Minimal, Self::Named, Self::Archetypal]
            .into_iter()
            .find(|level| Self::NAMES[*level as usize] == name)
    }
}

/// A value that is blank or of the wrong type counts as absent.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The `persona_profile` key.
    pub span: Span,
    pub(super) archetype: Option<Passage>,
    pub(super) zodiac: Option<Passage>,
    pub(super) tone: Option<Passage>,
    pub(super) emoji_frequency: Option<Passage>,
    pub(super) vocabulary: Vec<Passage>,
    pub(super) greetings: [Option<Passage>; 3],
    pub(super) signature: Option<Passage>,
}

impl Profile {
    pub(super) fn parse(entry: &Entry) -> Self {
        // The standard itself shows these keys both under `communication` and beside it.
        let spoken = |key| {
            entry
                .node
                .at(&["communication", key])
                .or_else(|| entry.node.get(key))
        };
        Self {
            span: entry.key_span.clone(),
            archetype: phrase(entry.node.get("archetype")),
            zodiac: phrase(entry.node.get("zodiac")),
            tone: phrase(spoken("tone")),
            emoji_frequency: phrase(spoken("emoji_frequency")),
            vocabulary: spoken("vocabulary").map(phrases).unwrap_or_default(),
            greetings: Level::NAMES.map(|level| phrase(spoken("greeting_levels")?.get(level))),
            signature: phrase(spoken("signature_closing")),
        }
    }

    /// What it lacks. Tones and archetypes are open sets and the zodiac is optional, unless `strict`.
    pub(super) fn remarks(&self, archetypes: &Archetypes, strict: bool) -> Vec<Remark> {
        let frequencies = EMOJI_FREQUENCIES.map(|(name, _)| name);
        let mut remarks = self.missing(strict);
        remarks.extend(self.missing_greetings());
        remarks.extend(self.vocabulary_size());
        remarks.extend(outside(
            "emoji frequency",
            &self.emoji_frequency,
            &frequencies,
        ));
        if strict {
            remarks.extend(outside("tone", &self.tone, &TONES));
            remarks.extend(outside("archetype", &self.archetype, &archetypes.names()));
        }
        remarks
    }

    fn missing(&self, strict: bool) -> Vec<Remark> {
        let mut keys = vec![
            (self.archetype.is_none(), "archetype", "Builder"),
            (self.zodiac.is_none() && strict, "zodiac", "♍ Virgo"),
            (self.tone.is_none(), "communication.tone", "pragmatic"),
            (
                self.emoji_frequency.is_none(),
                "communication.emoji_frequency",
                "low",
            ),
            (
                self.vocabulary.is_empty(),
                "communication.vocabulary",
                "[build, test, measure, trim, ship]",
            ),
            (
                self.signature.is_none(),
                "communication.signature_closing",
                "\"— Name, signing off\"",
            ),
        ];
        keys.retain(|(is_missing, ..)| *is_missing);
        let remark = |(_, key, example): (bool, &str, &str)| {
            let help = format!("set `{key}` to a value such as `{example}`");
            Remark::new(
                &self.span,
                format!("missing {key}"),
                format!("the profile has no `{key}`"),
                help,
            )
        };
        keys.into_iter().map(remark).collect()
    }

    fn missing_greetings(&self) -> Option<Remark> {
        let levels = Level::NAMES.into_iter().zip(&self.greetings);
        let missing: Vec<&str> = levels
            .filter(|(_, greeting)| greeting.is_none())
            .map(|(level, _)| level)
            .collect();
        let help = "give `minimal`, `named` and `archetypal` under `communication.greeting_levels`";
        let message = format!("the profile lacks greetings: {}", missing.join(", "));
        (!missing.is_empty()).then(|| Remark::new(&self.span, "missing greetings", message, help))
    }

    fn vocabulary_size(&self) -> Option<Remark> {
        let (first, count) = (self.vocabulary.first()?, self.vocabulary.len());
        let message = format!(
            "the vocabulary has {count} {}",
            if count == 1 { "word" } else { "words" }
        );
        let help = format!("list {MIN_VOCABULARY} to {MAX_VOCABULARY} words");
        (!(MIN_VOCABULARY..=MAX_VOCABULARY).contains(&count))
            .then(|| Remark::new(&first.span, "vocabulary size", message, help))
    }
}

fn outside(what: &str, value: &Option<Passage>, known: &[&str]) -> Option<Remark> {
    let value = value
        .as_ref()
        .filter(|value| !known.iter().any(|name| bare(name) == bare(&value.text)))?;
    let help = match closest(&value.text, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of {}", known.join(", ")),
    };
    let message = format!("the {what} `{}` is not in the standard", value.text);
    Some(Remark::new(
        &value.span,
        format!("{what} {}", bare(&value.text)),
        message,
        help,
    ))
}
