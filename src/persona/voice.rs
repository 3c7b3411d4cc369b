//! Whether a text sounds like its persona: no avoided words, and emoji from the palette.

use super::archetype::Archetype;
use super::{archetype::Archetypes, identity::Persona, profile::Level, remark::Remark};
use crate::document::Passage;
use unicode_segmentation::UnicodeSegmentation;

/// The icons that the report's structure prescribes, which say nothing about style.
pub fn is_fixed_icon(emoji: &str) -> bool {
    ["📊", "✅", "⚠", "❌"].contains(&plain_emoji(emoji).as_str())
}

/// Without the presentation selector and skin tones.
fn plain_emoji(emoji: &str) -> String {
    emoji
        .chars()
        .filter(|part| !matches!(part, '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}'))
        .collect()
}

pub fn emoji_in(text: &str) -> impl Iterator<Item = &str> {
    // Signs such as © and ↔ are emoji only when a selector follows them.
    let pictorial = |cluster: &str| cluster.chars().any(|part| part >= '\u{231a}');
    let clusters = if text.is_ascii() { "" } else { text }.graphemes(true);
    clusters.filter(move |cluster| pictorial(cluster) && emojis::get(cluster).is_some())
}

/// Words in lower case, each between spaces, so that a search finds only whole words and phrases.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let words = text
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty());
        Self(words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " "))
    }

    pub fn has(&self, phrase: &str) -> bool {
        let phrase = Self::of(phrase).0;
        phrase != " " && self.0.contains(&phrase)
    }

    /// Like [`has`](Self::has), but `validado` counts for `validar`, and `measuring` for `measure`.
    pub fn has_form_of(&self, phrase: &str) -> bool {
        let phrase = Self::of(phrase).0;
        let phrase = phrase.trim_end();
        let stem = ["ar", "er", "ir", "e", "y"]
            .iter()
            .find_map(|ending| phrase.strip_suffix(ending));
        !phrase.is_empty()
            && self
                .0
                .contains(stem.filter(|stem| stem.len() > 3).unwrap_or(phrase))
    }
}

/// A persona whose archetype is known.
pub struct Voice<'a> {
    persona: &'a Persona,
    pub archetype: &'a Archetype,
}

impl<'a> Voice<'a> {
    pub fn of(persona: &'a Persona, archetypes: &'a Archetypes) -> Option<Self> {
        Some(Self {
            persona,
            archetype: archetypes.get(persona.archetype()?)?,
        })
    }

    fn allows(&self, emoji: &str) -> bool {
        let plain = plain_emoji(emoji);
        let mut own = self
            .archetype
            .palette
            .iter()
            .chain(&self.persona.icon)
            .flat_map(|text| emoji_in(text));
        self.archetype.palette.is_empty()
            || is_fixed_icon(emoji)
            || plain.starts_with(|sign| ('♈'..='♓').contains(&sign))
            || own.any(|own| plain_emoji(own) == plain)
    }

    pub fn accepts(&self, text: &str) -> bool {
        self.remarks(&Passage::new(text.to_owned(), 0..0), "")
            .is_empty()
    }

    /// `place` names the passage in messages, as in "the signature".
    pub fn remarks(&self, passage: &Passage, place: &str) -> Vec<Remark> {
        let Archetype {
            name,
            avoided,
            palette,
            ..
        } = self.archetype;
        let words = Words::of(&passage.text);
        let mut remarks = Vec::new();
        for word in avoided.iter().filter(|word| words.has(word)) {
            let message = format!("{place} says \"{word}\", which the {name} archetype avoids");
            let help = "reword it, or change `avoid_words` in archetype-vocabulary.yaml";
            remarks.push(Remark::new(
                &passage.span,
                format!("{word} in {place}"),
                message,
                help,
            ));
        }
        let mut strays: Vec<&str> = emoji_in(&passage.text).collect();
        strays.sort_unstable();
        strays.dedup();
        for emoji in strays.into_iter().filter(|emoji| !self.allows(emoji)) {
            let message = format!("{place} has {emoji}, which is outside the {name} palette");
            let help = format!("remove it, or use one of {}", palette.join(" "));
            remarks.push(Remark::new(
                &passage.span,
                format!("{emoji} in {place}"),
                message,
                help,
            ));
        }
        remarks
    }
}

impl Persona {
    /// Avoided words and stray emoji in the profile's greetings and signature.
    pub fn voice_remarks(&self, archetypes: &Archetypes) -> Vec<Remark> {
        let (Some(profile), Some(voice)) = (&self.profile, Voice::of(self, archetypes)) else {
            return Vec::new();
        };
        let greetings = profile
            .greetings
            .iter()
            .zip(Level::NAMES.map(|level| format!("the {level} greeting")));
        let passages = greetings.chain([(&profile.signature, "the signature".to_owned())]);
        passages
            .filter_map(|(passage, place)| Some(voice.remarks(passage.as_ref()?, &place)))
            .flatten()
            .collect()
    }
}
