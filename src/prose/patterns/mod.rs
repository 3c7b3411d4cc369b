//! Patterns over the words of one sentence. `docs/prose.md` describes their notation.
//!
//! A pattern is tried only where its first word stands, and every gap is bounded, so matching is
//! linear in the text.

mod notation;
mod phrases;

use std::ops::Range;

pub use notation::{Mode, Set, Step};
use phrases::{
    LONGEST_CLAUSE, LONGEST_PHRASE, continues_clause, continues_phrase, ends_clause, is_head,
    object_of,
};

use super::token::Token;
use super::topic::Topic;
use super::word::{Classes, Word, WordId, class, form, shape};

#[derive(Debug)]
pub struct Pattern {
    pub topic: Topic,
    pub mode: Mode,
    pub at_start: bool,
    pub steps: Range<usize>,
}

/// A match, as a range of tokens.
#[derive(Clone, Debug)]
pub struct Match {
    pub topic: Topic,
    pub tokens: Range<usize>,
}

pub struct Patterns {
    pub members: Vec<WordId>,
    pub steps: Vec<Step>,
    /// The lines of the named phrases, as stretches of `steps`.
    phrases: Vec<Range<usize>>,
    /// For each word, the named phrases that can start with it, as bits that some phrases share.
    opens: Vec<u64>,
    patterns: Vec<Pattern>,
    /// For each word, the newest of its `links`. Chains spare a vector for every word.
    newest_link: Vec<u16>,
    links: Vec<Link>,
    /// For each word, the cues that it gives.
    cues: Vec<Cues>,
}

/// Each pattern has a set of words that a match must include, and each such set one of these bits.
/// A pattern whose bit no word of the sentence gives is not tried.
type Cues = u128;

/// The bit of the patterns that need no word but their first.
const ALWAYS: u8 = 0;

const SHORT_SET: usize = 8;

const COMMON_CUES: usize = 15;

/// Ends a chain. It is past the last link, so the bounds check is the only test.
const NO_LINK: u16 = u16::MAX;

struct Link {
    pattern: u16,
    older: u16,
    mode_bit: u16,
    cue: u8,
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

    /// Calls `found` for each pattern of the given modes that matches from the token `at`.
    #[inline]
    pub fn each_at(&self, tokens: &[Token], at: usize, modes: u16, mut found: impl FnMut(Match)) {
        if tokens
            .get(at)
            .is_some_and(|token| token.word.starts & modes != 0)
        {
            self.try_all(tokens, at, modes, &mut found);
        }
    }

    /// Calls `found` for each match of one mode, wherever it starts.
    pub fn each(&self, tokens: &[Token], mode: Mode, mut found: impl FnMut(Match)) {
        for at in 0..tokens.len() {
            self.each_at(tokens, at, mode.bit(), &mut found);
        }
    }

    /// The longest match from the token `at` whose topic is `wanted`.
    pub fn longest_at(
        &self,
        tokens: &[Token],
        at: usize,
        mode: Mode,
        wanted: impl Fn(Topic) -> bool,
    ) -> Option<Match> {
        let mut longest: Option<Match> = None;
        self.each_at(tokens, at, mode.bit(), |found| {
            if wanted(found.topic)
                && longest
                    .as_ref()
                    .is_none_or(|other| other.tokens.end < found.tokens.end)
            {
                longest = Some(found);
            }
        });
        longest
    }

    pub fn any(&self, tokens: &[Token], mode: Mode, topic: Topic) -> bool {
        let mut any = false;
        self.each(tokens, mode, |found| any |= found.topic == topic);
        any
    }

    fn try_all(&self, tokens: &[Token], at: usize, modes: u16, found: &mut dyn FnMut(Match)) {
        let Word { id, lemma, .. } = tokens[at].word;
        let reach = tokens[at..].iter().take(4 * LONGEST_CLAUSE);
        let cues_of = |id: WordId| self.cues.get(usize::from(id)).copied().unwrap_or(0);
        let cues = reach
            .skip(1)
            .fold(1 << ALWAYS, |all: Cues, Token { word, .. }| {
                // A code span has the name in it, or the kind of file, as its dictionary form.
                all | cues_of(word.id)
                    | if matches!(word.id, shape::CODE | shape::PATH) {
                        cues_of(word.lemma)
                    } else {
                        0
                    }
            });
        // Shifting the halves is cheaper than shifting the whole.
        let cues = [cues as u64, (cues >> u64::BITS) as u64];
        for &id in &[id, lemma][..1 + usize::from(lemma != id)] {
            let mut next = self
                .newest_link
                .get(usize::from(id))
                .copied()
                .unwrap_or(NO_LINK);
            while let Some(link) = self.links.get(usize::from(next)) {
                next = link.older;
                if link.mode_bit & modes == 0
                    || cues[usize::from(link.cue / 64 % 2)] >> (link.cue % 64) & 1 == 0
                {
                    continue;
                }
                let pattern = &self.patterns[usize::from(link.pattern)];
                if pattern.at_start && at > 0 {
                    continue;
                }
                if let Some(end) = self.follow_from_first(pattern, tokens, at) {
                    found(Match {
                        topic: pattern.topic,
                        tokens: at..end,
                    });
                }
            }
        }
    }

    /// Where the match ends, given that the token `at` can start the pattern.
    fn follow_from_first(&self, pattern: &Pattern, tokens: &[Token], at: usize) -> Option<usize> {
        let steps = &self.steps[pattern.steps.clone()];
        match steps[0] {
            Step::Phrase(_) => return self.follow(steps, tokens, at),
            Step::Head(_) if !is_head(tokens, at) => return None,
            _ => {}
        }
        let object = if pattern.mode.starts_with_verb() {
            object_of(tokens, at)
        } else {
            at + 1
        };
        let from = |start| self.follow(&steps[1..], tokens, start);
        from(object).or_else(|| if object > at + 1 { from(at + 1) } else { None })
    }

    /// Where each of the phrases that match from the token `at` ends.
    fn phrase_ends(&self, set: Set, tokens: &[Token], at: usize) -> impl Iterator<Item = usize> {
        let opens = |id: WordId| self.opens[usize::from(id)] & set.bit() != 0;
        let may_open = tokens
            .get(at)
            .is_some_and(|token| opens(token.id()) || opens(token.word.lemma));
        let lines = if may_open {
            &self.phrases[set.range()]
        } else {
            &[]
        };
        lines
            .iter()
            .filter_map(move |line| self.follow(&self.steps[line.clone()], tokens, at))
    }

    /// Where the match of `steps` from the token `at` ends.
    fn follow(&self, steps: &[Step], tokens: &[Token], at: usize) -> Option<usize> {
        let Some((step, rest)) = steps.split_first() else {
            return Some(at);
        };
        let has = |set, at: usize| {
            tokens.get(at).is_some_and(|Token { word, .. }| {
                let members = self.members(set);
                let alias = if is_plural_or_alias(word) {
                    word.lemma
                } else {
                    word.id
                };
                // Most sets are too short to repay the setup of a vector search.
                if members.len() <= SHORT_SET {
                    members
                        .iter()
                        .any(|member| *member == word.id || *member == alias)
                } else {
                    members.contains(&word.id) || (alias != word.id && members.contains(&alias))
                }
            })
        };
        let then = |at| self.follow(rest, tokens, at);
        let provided = |holds: bool, at| if holds { then(at) } else { None };
        let gap = |longest: usize, skips: &dyn Fn(usize) -> bool| {
            for next in at..=tokens.len().min(at + longest) {
                let end = then(next);
                if end.is_some() || next == tokens.len() || !skips(next) {
                    return end;
                }
            }
            None
        };
        let mut nearby =
            at.saturating_sub(2 * LONGEST_CLAUSE)..tokens.len().min(at + 2 * LONGEST_CLAUSE);
        match *step {
            Step::Verb(set) => {
                let Word { id, lemma, .. } = tokens.get(at)?.word;
                provided(
                    self.members(set)
                        .iter()
                        .any(|verb| *verb == id || *verb == lemma),
                    at + 1,
                )
            }
            Step::Phrase(set) => self.phrase_ends(set, tokens, at).find_map(then),
            Step::NearbyPhrase(set) => provided(
                nearby.any(|other| self.phrase_ends(set, tokens, other).next().is_some()),
                at,
            ),
            Step::One(set) => provided(has(set, at), at + 1),
            Step::Head(set) => provided(
                has(set, at) && !tokens[at].is_verb && is_head(tokens, at),
                at + 1,
            ),
            Step::Optional(set) => provided(has(set, at), at + 1).or_else(|| then(at)),
            Step::Repeated(set) => gap(LONGEST_PHRASE, &|next| has(set, next)),
            Step::Ahead(set) => provided(has(set, at), at),
            Step::Not(set) => provided(!has(set, at), at),
            Step::PhraseGap => gap(LONGEST_PHRASE, &|next| continues_phrase(tokens, at, next)),
            Step::ClauseGap => gap(LONGEST_CLAUSE, &|next| continues_clause(tokens, next)),
            Step::LooseGap => gap(LONGEST_CLAUSE, &|next| !tokens[next].is(class::NEGATION)),
            Step::Nearby(set) => provided(nearby.any(|other| has(set, other)), at),
            Step::Absent(set) => provided(!nearby.any(|other| has(set, other)), at),
            Step::End => provided(ends_clause(tokens, at), at),
            Step::Last => provided(
                tokens[at..]
                    .iter()
                    .all(|token| token.is(class::PUNCTUATION)),
                at,
            ),
        }
    }
}

/// Past the first word, "test" in a pattern matches "tests" but not "testing" or "tested".
fn is_plural_or_alias(word: &Word) -> bool {
    word.lemma != word.id
        && word.lemma != shape::UNKNOWN
        && word.forms & (form::GERUND | form::PAST) == 0
}
