//! Finds where patterns match in a sentence.

use std::ops::Range;

use super::notation::{Mode, Set, Step};
use super::phrases::{
    LONGEST_CLAUSE, LONGEST_PHRASE, continues_clause, continues_phrase, ends_clause, is_head,
    object_of,
};
use super::table::{ALWAYS, Cues, NO_LINK, Pattern, Patterns};
use crate::prose::{
    token::Token,
    topic::Topic,
    word::{Word, WordId, class, form, shape},
};

const SHORT_SET: usize = 8;

/// A match, as a range of tokens.
#[derive(Clone, Debug)]
pub struct Match {
    pub topic: Topic,
    pub tokens: Range<usize>,
}

impl Patterns {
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

    /// The cues of the words that a pattern from the token `at` could reach.
    fn cues_after(&self, tokens: &[Token], at: usize) -> Cues {
        let cues_of = |id: WordId| self.cues.get(usize::from(id)).copied().unwrap_or(0);
        let mut cues = 1 << ALWAYS;
        for Token { word, .. } in tokens[at..].iter().take(4 * LONGEST_CLAUSE).skip(1) {
            cues |= cues_of(word.id);
            // A code span has the name in it, or the kind of file, as its dictionary form.
            if matches!(word.id, shape::CODE | shape::PATH) {
                cues |= cues_of(word.lemma);
            }
        }
        cues
    }

    fn try_all(&self, tokens: &[Token], at: usize, modes: u16, found: &mut dyn FnMut(Match)) {
        let Word { id, lemma, .. } = tokens[at].word;
        let cues = self.cues_after(tokens, at);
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

    fn has(&self, set: Set, word: &Word) -> bool {
        let members = self.members(set);
        let alias = if is_plural_or_alias(word) {
            word.lemma
        } else {
            word.id
        };
        // Most sets are too short to repay the setup of a vector search.
        if members.len() <= SHORT_SET {
            return members.iter().any(|id| *id == word.id || *id == alias);
        }
        members.contains(&word.id) || (alias != word.id && members.contains(&alias))
    }

    /// Where the match of `steps` from the token `at` ends.
    fn follow(&self, steps: &[Step], tokens: &[Token], at: usize) -> Option<usize> {
        let Some((step, rest)) = steps.split_first() else {
            return Some(at);
        };
        let has = |set, at: usize| {
            tokens
                .get(at)
                .is_some_and(|token| self.has(set, &token.word))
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
