//! What a persona's reports, and people's edits to them, say its style is. It only ever suggests.

use super::behavior::Dial;
use super::directives::band;
use super::profile::EMOJI_FREQUENCIES;
use super::style::Style;
use super::voice::{Voice, Words};
use super::{archetype::Archetypes, identity::Persona, report::Report};
use std::collections::BTreeMap;

const RATE: f64 = 0.05;
/// A value has settled after this many samples, if the latest few still pull the same way.
const SETTLED_SAMPLES: usize = 10;
const LATEST_SAMPLES: usize = 5;
const SUGGESTION_GAP: f64 = 0.2;
/// A smaller change in length is a correction, not a preference.
const NOTABLE_EDIT: f64 = 0.2;
/// Reports needed to call a word unused, and to call it a habit.
const UNUSED_AFTER: usize = 5;
const HABIT_AFTER: usize = 3;

#[derive(Clone, Copy, Debug)]
struct Sample {
    shown: f64,
    /// The share that an edit left, if it cut something.
    kept: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    /// Reports written while the word was listed.
    chances: usize,
    uses: usize,
}

/// Samples are kept and averaged last, because the average starts at the value declared by then.
#[derive(Clone, Debug, Default)]
pub struct Learning {
    samples: [Vec<Sample>; 5],
    words: BTreeMap<String, Usage>,
}

impl Learning {
    pub fn observe(&mut self, report: &Report, persona: &Persona, archetypes: &Archetypes) {
        for dial in Dial::ALL {
            self.samples[dial as usize].extend(
                report
                    .style
                    .shows(dial)
                    .map(|shown| Sample { shown, kept: None }),
            );
        }
        let prose = Words::of(&report.prose);
        let archetype = Voice::of(persona, archetypes).map(|voice| voice.archetype);
        let favoured = persona.vocabulary().chain(
            archetype
                .iter()
                .flat_map(|it| &it.verbs)
                .map(String::as_str),
        );
        let mut listed: BTreeMap<&str, bool> = favoured
            .map(|word| (word, prose.has_form_of(word)))
            .collect();
        listed.extend(
            archetype
                .iter()
                .flat_map(|it| &it.avoided)
                .map(|word| (word.as_str(), prose.has(word))),
        );
        for (word, is_used) in listed {
            let usage = self.words.entry(word.to_owned()).or_default();
            usage.chances += 1;
            usage.uses += usize::from(is_used);
        }
    }

    pub fn observe_edit(&mut self, before: &Style, after: &Style) {
        for (dial, was, is, notable) in [
            (Dial::Emoji, before.emoji, after.emoji, 0.0),
            (Dial::Depth, before.words, after.words, NOTABLE_EDIT),
        ] {
            if was != is && was.abs_diff(is) as f64 >= notable * was as f64 {
                let kept = (is < was).then(|| is as f64 / was as f64);
                self.samples[dial as usize]
                    .extend(after.shows(dial).map(|shown| Sample { shown, kept }));
            }
        }
    }

    fn average(&self, dial: Dial, persona: &Persona) -> Option<f64> {
        let samples = &self.samples[dial as usize];
        let start = samples
            .first()
            .map(|first| persona.declared(dial).unwrap_or(first.shown))?;
        Some(samples.iter().fold(start, |average, sample| {
            // A cut asks for less, even when what is left is still above the average.
            let target = sample
                .kept
                .map_or(sample.shown, |kept| sample.shown.min(average * kept));
            average + RATE * (target - average)
        }))
    }

    /// By `behavior` key; only dials with evidence.
    pub fn learned(&self, persona: &Persona) -> BTreeMap<&'static str, f64> {
        Dial::ALL
            .into_iter()
            .filter_map(|dial| Some((dial.key(), rounded(self.average(dial, persona)?))))
            .collect()
    }

    pub fn suggestions(&self, persona: &Persona, archetypes: &Archetypes) -> Vec<String> {
        let dials = Dial::ALL
            .into_iter()
            .filter_map(|dial| self.dial_suggestion(dial, persona));
        dials
            .chain(self.vocabulary_suggestions(persona, archetypes))
            .collect()
    }

    fn dial_suggestion(&self, dial: Dial, persona: &Persona) -> Option<String> {
        let (declared, learned) = (persona.declared(dial)?, self.average(dial, persona)?);
        let samples = &self.samples[dial as usize];
        let latest = samples.iter().rev().take(LATEST_SAMPLES);
        let agreeing = latest
            .filter(|it| (it.kept.is_some() || it.shown < declared) == (learned < declared))
            .count();
        let has_settled = samples.len() >= SETTLED_SAMPLES && agreeing * 2 > LATEST_SAMPLES;
        // Within one band the directive would stay the same.
        if !has_settled
            || (learned - declared).abs() < SUGGESTION_GAP
            || band(learned) == band(declared)
        {
            return None;
        }
        let change = if persona
            .behavior
            .as_ref()
            .is_some_and(|behavior| behavior.dials[dial as usize].is_some())
        {
            format!(
                "`behavior.{}` from {declared} to {}",
                dial.key(),
                rounded(learned)
            )
        } else {
            let distance = |usage: f64| (usage - learned).abs();
            let (nearest, _) = EMOJI_FREQUENCIES
                .into_iter()
                .min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
            format!("`emoji_frequency` to `{nearest}`")
        };
        Some(format!(
            "Change {change}: {} reports and edits point there.",
            samples.len()
        ))
    }

    fn vocabulary_suggestions(&self, persona: &Persona, archetypes: &Archetypes) -> Vec<String> {
        let usage = |word: &str| self.words.get(word).copied().unwrap_or_default();
        let mut suggestions = Vec::new();
        let unused: Vec<&str> = persona
            .vocabulary()
            .filter(|word| usage(word).uses == 0 && usage(word).chances >= UNUSED_AFTER)
            .collect();
        if !unused.is_empty() {
            suggestions.push(format!(
                "Replace vocabulary that no report uses: {}.",
                unused.join(", ")
            ));
        }
        let Some(Voice { archetype, .. }) = Voice::of(persona, archetypes) else {
            return suggestions;
        };
        let is_habit = |word: &&String| usage(word).uses >= HABIT_AFTER;
        for verb in archetype
            .verbs
            .iter()
            .filter(is_habit)
            .filter(|verb| !persona.vocabulary().any(|own| own == *verb))
        {
            suggestions.push(format!(
                "Add \"{verb}\" to the vocabulary: {} reports use it.",
                usage(verb).uses
            ));
        }
        for word in archetype.avoided.iter().filter(is_habit) {
            let uses = usage(word).uses;
            suggestions.push(format!(
                "Reconsider \"{word}\" in the archetype's `avoid_words`: {uses} reports use it."
            ));
        }
        suggestions
    }
}

pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
