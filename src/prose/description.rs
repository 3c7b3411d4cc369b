//! Scores the description by which a harness decides when to call an agent.

use std::ops::RangeInclusive;

use super::fluff::strip_fluff;
use super::patterns::Mode;
use super::sentences::Sentences;
use super::topic::Topic;

const CONCISE_WORDS: RangeInclusive<usize> = 10..=75;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DescriptionScore {
    /// It says when to use the agent.
    pub trigger: bool,
    /// It names something that the agent works on or hands back.
    pub artifact: bool,
    /// It says where the agent's job ends.
    pub boundary: bool,
    /// It has 10 to 75 words and no fluff.
    pub concise: bool,
}

impl DescriptionScore {
    /// From 0 to 1, in hundredths.
    pub fn value(&self) -> f64 {
        let parts = [
            (self.trigger, 30),
            (self.artifact, 25),
            (self.boundary, 25),
            (self.concise, 20),
        ];
        let hundredths: u8 = parts
            .iter()
            .filter(|(met, _)| *met)
            .map(|(_, weight)| weight)
            .sum();
        f64::from(hundredths) / 100.0
    }
}

pub fn score_description(text: &str) -> DescriptionScore {
    let concise = CONCISE_WORDS.contains(&text.split_whitespace().count())
        && strip_fluff(text).removed.is_empty();
    let mut score = DescriptionScore {
        concise,
        ..DescriptionScore::default()
    };
    let mut sentences = Sentences::new(text);
    sentences.start(0..text.len());
    while sentences.advance() {
        sentences
            .lexicon
            .patterns
            .each(&sentences.tokens, Mode::Label, |found| match found.topic {
                Topic::Trigger => score.trigger = true,
                Topic::Artifact => score.artifact = true,
                Topic::Boundary => score.boundary = true,
                _ => {}
            });
    }
    score
}
