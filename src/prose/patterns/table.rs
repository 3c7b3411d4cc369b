//! All the patterns of a language, indexed by their first words.

use std::ops::Range;

use super::notation::{Mode, Set, Step};
use crate::prose::{
    topic::Topic,
    word::{Classes, Word, WordId, class, shape},
};

#[derive(Debug)]
pub struct Pattern {
    pub topic: Topic,
    pub mode: Mode,
    pub at_start: bool,
    pub steps: Range<usize>,
}

pub struct Patterns {
    pub members: Vec<WordId>,
    pub steps: Vec<Step>,
    /// The lines of the named phrases, as stretches of `steps`.
    pub(super) phrases: Vec<Range<usize>>,
    /// For each word, the named phrases that can start with it, as bits that some phrases share.
    pub(super) opens: Vec<u64>,
    pub(super) patterns: Vec<Pattern>,
    /// For each word, the newest of its `links`. Chains spare a vector for every word.
    pub(super) newest_link: Vec<u16>,
    pub(super) links: Vec<Link>,
    /// For each word, the cues that it gives.
    pub(super) cues: Vec<Cues>,
}

/// Each pattern has a set of words that a match must include, and each such set one of these bits.
/// A pattern whose bit no word of the sentence gives is not tried.
pub(super) type Cues = u128;

/// The bit of the patterns that need no word but their first.
pub(super) const ALWAYS: u8 = 0;

const COMMON_CUES: usize = 15;

/// Ends a chain. It is past the last link, so the bounds check is the only test.
pub(super) const NO_LINK: u16 = u16::MAX;

pub(super) struct Link {
    pub pattern: u16,
    pub older: u16,
    pub mode_bit: u16,
    pub cue: u8,
}

impl Patterns {
    /// The sizes are rough shares of the number of words, which spare the vectors from growing.
    pub fn with_room_for(words: usize) -> Self {
        Self {
            members: Vec::with_capacity(3 * words),
            steps: Vec::with_capacity(words),
            phrases: Vec::new(),
            opens: Vec::with_capacity(words),
            patterns: Vec::with_capacity(words / 4),
            newest_link: Vec::with_capacity(words),
            links: Vec::with_capacity(words),
            cues: Vec::with_capacity(words),
        }
    }

    /// Gives each word the cues of its dictionary form, so that matching looks up one word and not two.
    pub fn inherit_cues(&mut self, words: &[Word]) {
        self.cues.resize(words.len(), 0);
        self.opens.resize(words.len(), 0);
        for word in words.iter().filter(|word| word.lemma != word.id) {
            let inherited = self.cues[usize::from(word.lemma)];
            self.cues[usize::from(word.id)] |= inherited;
        }
    }

    pub fn members(&self, set: Set) -> &[WordId] {
        &self.members[set.range()]
    }

    pub fn add(&mut self, pattern: Pattern, words: &mut [Word]) {
        self.newest_link.resize(words.len(), NO_LINK);
        self.cues.resize(words.len(), 0);
        let cue = self.rarest_set(&pattern, words).map_or(ALWAYS, |set| {
            // A bit that a common word gives is nearly always set, so rare words must not share it.
            let bits = if self.is_common(set, words) {
                1..COMMON_CUES
            } else {
                COMMON_CUES..Cues::BITS as usize
            };
            let cue = (bits.start + set.range().start % bits.len()) as u8;
            self.members[set.range()]
                .iter()
                .for_each(|id| self.cues[usize::from(*id)] |= 1 << cue);
            cue
        });
        let place = self.patterns.len() as u16;
        for first in self.first_words(self.steps[pattern.steps.start]) {
            for id in &self.members[first.range()] {
                let newest = &mut self.newest_link[usize::from(*id)];
                if self
                    .links
                    .get(usize::from(*newest))
                    .is_none_or(|link| link.pattern != place)
                {
                    words[usize::from(*id)].starts |= pattern.mode.bit();
                    let older = std::mem::replace(newest, self.links.len() as u16);
                    self.links.push(Link {
                        pattern: place,
                        older,
                        mode_bit: pattern.mode.bit(),
                        cue,
                    });
                }
            }
        }
        self.patterns.push(pattern);
    }

    /// Names the `lines` as one phrase.
    pub fn add_phrase(&mut self, lines: Vec<Range<usize>>, words: usize) -> Set {
        let phrase = Set::new(self.phrases.len()..self.phrases.len() + lines.len());
        self.phrases.extend(lines);
        self.opens.resize(words, 0);
        for first in self.first_words(Step::Phrase(phrase)) {
            self.members[first.range()]
                .iter()
                .for_each(|id| self.opens[usize::from(*id)] |= phrase.bit());
        }
        phrase
    }

    fn first_words(&self, step: Step) -> Vec<Set> {
        match step {
            Step::One(set) | Step::Head(set) | Step::Verb(set) => vec![set],
            Step::Phrase(set) => self.phrases[set.range()]
                .iter()
                .flat_map(|line| self.first_words(self.steps[line.start]))
                .collect(),
            _ => panic!("a pattern must start with a word: {step:?}"),
        }
    }

    /// Of the sets that a match needs after its first word, the one least likely to be met.
    fn rarest_set(&self, pattern: &Pattern, words: &[Word]) -> Option<Set> {
        let required =
            self.steps[pattern.steps.clone()]
                .iter()
                .skip(1)
                .filter_map(|step| match step {
                    Step::One(set) | Step::Head(set) | Step::Ahead(set) => Some(*set),
                    _ => None,
                });
        required.min_by_key(|set| (self.is_common(*set, words), set.range().len()))
    }

    fn is_common(&self, set: Set, words: &[Word]) -> bool {
        const COMMON: Classes = class::DETERMINER
            | class::PREPOSITION
            | class::CONJUNCTION
            | class::PUNCTUATION
            | class::BE;
        self.members(set).first().is_some_and(|id| {
            *id == shape::UNKNOWN || words[usize::from(*id)].classes & COMMON != 0
        })
    }
}
