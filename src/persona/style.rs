//! What can be counted in a report's prose, and which setting of each dial that suggests.

use super::behavior::Dial;
use super::voice::{Words, emoji_in, is_fixed_icon};

/// The counts at which `emoji_usage` and `explanation_depth` reach 1.
const MANY_EMOJI: f64 = 4.0;
const MANY_WORDS: f64 = 200.0;
/// A shorter text says nothing about formality.
const ENOUGH_WORDS: usize = 20;
const CASUAL_WORDS: [&str; 12] = [
    "gonna", "yeah", "yep", "oops", "cool", "awesome", "hey", "tá", "pra", "né", "beleza", "valeu",
];
const CONTRACTIONS: [&str; 7] = ["n't", "'ll", "'re", "'ve", "i'm", "it's", "let's"];
const PROPOSALS: [&str; 11] = [
    "next step",
    "next steps",
    "suggest",
    "recommend",
    "consider",
    "follow up",
    "próximo passo",
    "próximos passos",
    "sugiro",
    "recomendo",
    "considere",
];

/// Measures of the Status and Output sections, without their code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub words: usize,
    /// Apart from the prescribed icons.
    pub emoji: usize,
    /// Exclamations, contractions and slang.
    pub casual_marks: usize,
    pub proposes: bool,
}

impl Style {
    pub(super) fn of(prose: &str) -> Self {
        let lower = prose.to_lowercase().replace('’', "'");
        let words: Vec<&str> = lower
            .split_whitespace()
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        let is_casual = |word: &str| {
            let core = word.trim_matches(|letter: char| !letter.is_alphanumeric());
            word.ends_with('!')
                || CASUAL_WORDS.contains(&core)
                || CONTRACTIONS.iter().any(|end| core.ends_with(end))
        };
        let searchable = Words::of(prose);
        Self {
            words: words.len(),
            emoji: emoji_in(prose)
                .filter(|emoji| !is_fixed_icon(emoji))
                .count(),
            casual_marks: words.iter().filter(|word| is_casual(word)).count(),
            proposes: PROPOSALS.iter().any(|phrase| searchable.has(phrase)),
        }
    }

    /// `None` where the text is no evidence. Humour can't be counted, so it is never learned.
    pub(super) fn shows(&self, dial: Dial) -> Option<f64> {
        let value = match dial {
            Dial::Emoji => self.emoji as f64 / MANY_EMOJI,
            Dial::Depth => self.words as f64 / MANY_WORDS,
            Dial::Formality if self.words >= ENOUGH_WORDS => {
                0.8 - 10.0 * self.casual_marks as f64 / self.words as f64
            }
            Dial::Proactivity => f64::from(self.proposes),
            Dial::Formality | Dial::Humor => return None,
        };
        Some(value.clamp(0.0, 1.0))
    }
}
