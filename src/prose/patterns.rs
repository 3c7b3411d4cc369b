//! Patterns over the words of one sentence. `docs/prose.md` describes their notation.
//!
//! A pattern is tried only where its first word stands, and every gap is bounded, so matching is
//! linear in the text.

use std::ops::Range;

use super::ClaimKind;
use super::FluffKind;
use super::clauses::Voice;
use super::outline::Stance;
use super::tokens::Token;
use super::word::{Classes, Word, WordId, class, form, shape};

/// What a match means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Claim(ClaimKind),
    Stance(Stance),
    /// A heading or lead-in that confines what follows to one phase or case.
    Phase,
    /// A heading or lead-in after which a shell block is meant to be run.
    Procedure,
    Fluff(FluffKind),
    /// The words that introduce what the agent is, such as "you are".
    Identity,
    /// A length of experience, such as "ten years of".
    Tenure,
    Trigger,
    Artifact,
    Boundary,
}

impl Topic {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "shell" => Self::Claim(ClaimKind::Shell),
            "write" => Self::Claim(ClaimKind::Write),
            "network" => Self::Claim(ClaimKind::Network),
            "escalation" => Self::Claim(ClaimKind::Escalation),
            "read-only" => Self::Claim(ClaimKind::ReadOnly),
            "neutral" => Self::Stance(Stance::Neutral),
            "allows" => Self::Stance(Stance::Allows),
            "forbids" => Self::Stance(Stance::Forbids),
            "quotes" => Self::Stance(Stance::Quotes),
            "phase" => Self::Phase,
            "procedure" => Self::Procedure,
            "superlative" => Self::Fluff(FluffKind::Superlative),
            "novice" => Self::Fluff(FluffKind::Novice),
            "hobby" => Self::Fluff(FluffKind::Hobby),
            "demographic" => Self::Fluff(FluffKind::Demographic),
            "identity" => Self::Identity,
            "tenure" => Self::Tenure,
            "trigger" => Self::Trigger,
            "artifact" => Self::Artifact,
            "boundary" => Self::Boundary,
            _ => return None,
        })
    }
}

/// Where a pattern's first word must stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It is a verb that the agent is told or allowed to do.
    Told,
    /// It is a verb that the agent is told not to do.
    Forbidden,
    /// It is anywhere in a clause that tells the agent to do something.
    Within,
    /// It is in a plain statement that is not negated, supposed or reported.
    Stated,
    /// It opens an item in a list of what is allowed.
    Granted,
    /// It is anywhere in the sentence, and cancels a claim of the same topic.
    Unless,
    /// It is in a heading, a label, a lead-in or a description.
    Label,
    /// It opens a clause about who the agent is.
    Persona,
    /// It is in the noun phrase that says what the agent is.
    Epithet,
}

impl Mode {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "told" => Self::Told,
            "forbidden" => Self::Forbidden,
            "within" => Self::Within,
            "stated" => Self::Stated,
            "granted" => Self::Granted,
            "unless" => Self::Unless,
            "label" => Self::Label,
            "persona" => Self::Persona,
            "epithet" => Self::Epithet,
            _ => return None,
        })
    }

    pub fn starts_with_verb(self) -> bool {
        matches!(self, Self::Told | Self::Forbidden)
    }

    pub const fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// A stretch of [`Patterns::members`].
#[derive(Clone, Copy, Debug)]
pub struct WordSet {
    start: u32,
    end: u32,
}

impl WordSet {
    pub fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// `a|b`: one of these words.
    One(WordSet),
    /// `a|b.`: one of these words, as the last of its noun phrase.
    Head(WordSet),
    /// `?a|b`: one of these words, or nothing.
    Optional(WordSet),
    /// `*a|b`: a few of these words, or nothing.
    Repeated(WordSet),
    /// `!a|b`: the next word is none of these.
    Not(WordSet),
    /// `..`: more of the same noun phrase.
    PhraseGap,
    /// `...`: more of the same clause.
    ClauseGap,
    /// `<end>`: the clause ends here.
    End,
    /// `<last>`: no word follows.
    Last,
}

impl Step {
    pub fn parse(text: &'static str, mut set: impl FnMut(&'static str) -> WordSet) -> Self {
        match text.as_bytes() {
            b".." => Self::PhraseGap,
            b"..." => Self::ClauseGap,
            b"<end>" => Self::End,
            b"<last>" => Self::Last,
            [b'?', ..] => Self::Optional(set(&text[1..])),
            [b'*', ..] => Self::Repeated(set(&text[1..])),
            [b'!', ..] => Self::Not(set(&text[1..])),
            [.., b'.'] => Self::Head(set(&text[..text.len() - 1])),
            _ => Self::One(set(text)),
        }
    }
}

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

#[derive(Default)]
pub struct Patterns {
    pub members: Vec<WordId>,
    pub steps: Vec<Step>,
    patterns: Vec<Pattern>,
    /// For each word, the newest of its `links`. Chains spare a vector for every word.
    newest_link: Vec<Option<u16>>,
    links: Vec<Link>,
}

struct Link {
    pattern: u16,
    older: Option<u16>,
}

const LONGEST_PHRASE: usize = 7;
const LONGEST_CLAUSE: usize = 16;
const ENDS_CLAUSE: Classes = class::BREAK | class::SUBORDINATOR | class::RELATIVE | class::NEGATION;

impl Patterns {
    pub fn members(&self, set: WordSet) -> &[WordId] {
        &self.members[set.range()]
    }

    pub fn add(&mut self, pattern: Pattern, words: &mut [Word]) {
        let (Step::One(first) | Step::Head(first)) = self.steps[pattern.steps.start] else {
            panic!("a pattern must start with a word: {pattern:?}");
        };
        self.newest_link.resize(words.len(), None);
        for id in &self.members[first.range()] {
            let id = usize::from(*id);
            words[id].starts |= pattern.mode.bit();
            let older = self.newest_link[id].replace(self.links.len() as u16);
            self.links.push(Link {
                pattern: self.patterns.len() as u16,
                older,
            });
        }
        self.patterns.push(pattern);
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
        for id in [Some(id), (lemma != id).then_some(lemma)]
            .into_iter()
            .flatten()
        {
            let mut next = self.newest_link.get(usize::from(id)).copied().flatten();
            while let Some(link) = next.map(|index| &self.links[usize::from(index)]) {
                next = link.older;
                let pattern = &self.patterns[usize::from(link.pattern)];
                if pattern.mode.bit() & modes == 0 || (pattern.at_start && at > 0) {
                    continue;
                }
                let steps = &self.steps[pattern.steps.clone()];
                if matches!(steps[0], Step::Head(_)) && !is_head(tokens, at) {
                    continue;
                }
                let object = if pattern.mode.starts_with_verb() {
                    object_of(tokens, at)
                } else {
                    at + 1
                };
                if let Some(end) = self.follow(&steps[1..], tokens, object) {
                    found(Match {
                        topic: pattern.topic,
                        tokens: at..end,
                    });
                }
            }
        }
    }

    /// Where the match of `steps` from the token `at` ends.
    fn follow(&self, steps: &[Step], tokens: &[Token], at: usize) -> Option<usize> {
        let Some((step, rest)) = steps.split_first() else {
            return Some(at);
        };
        let has = |set, at: usize| {
            tokens.get(at).is_some_and(|Token { word, .. }| {
                let members = self.members(set);
                members.contains(&word.id)
                    || (word.lemma != word.id && members.contains(&word.lemma))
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
        match *step {
            Step::One(set) => provided(has(set, at), at + 1),
            Step::Head(set) => provided(has(set, at) && is_head(tokens, at), at + 1),
            Step::Optional(set) => provided(has(set, at), at + 1).or_else(|| then(at)),
            Step::Repeated(set) => gap(LONGEST_PHRASE, &|next| has(set, next)),
            Step::Not(set) => provided(!has(set, at), at),
            Step::PhraseGap => gap(LONGEST_PHRASE, &|next| continues_phrase(tokens, at, next)),
            Step::ClauseGap => gap(LONGEST_CLAUSE, &|next| continues_clause(&tokens[next])),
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

/// Skips verbs that share an object with the one at `verb`, as in "create or update the file".
fn object_of(tokens: &[Token], verb: usize) -> usize {
    let mut object = verb + 1;
    let mut joined = false;
    for (at, token) in tokens.iter().enumerate().skip(object).take(LONGEST_PHRASE) {
        if token.joins() {
            joined = true;
        } else if joined && token.word.forms & tokens[verb].word.forms != 0 {
            (object, joined) = (at + 1, false);
        } else {
            break;
        }
    }
    object
}

fn continues_phrase(tokens: &[Token], start: usize, at: usize) -> bool {
    let token = &tokens[at];
    let opens_another = at > start
        && token.is(class::DETERMINER)
        && !tokens[at - 1].is(class::DETERMINER | class::ADVERB)
        && !tokens[at - 1].joins();
    let stops = ENDS_CLAUSE | class::PREPOSITION | class::MODAL | class::BE | class::SEQUENCE;
    let dangles = at == start && token.joins();
    !(token.is(stops) || token.is_verb || opens_another || dangles)
}

fn continues_clause(token: &Token) -> bool {
    let is_new_action = token.is_verb && token.voice != Voice::Aside;
    token.id() == shape::OPEN
        || token.id() == shape::CLOSE
        || !(token.is(ENDS_CLAUSE) || is_new_action)
}

fn ends_clause(tokens: &[Token], at: usize) -> bool {
    tokens.get(at).is_none_or(|token| {
        token.is(class::PUNCTUATION | class::CONJUNCTION | class::SEQUENCE)
            && token.id() != shape::SLASH
    })
}

/// Tells "edit the file" from "edit the file list", and "run tests" from "build scripts are slow".
fn is_head(tokens: &[Token], at: usize) -> bool {
    const MAY_FOLLOW: Classes = class::PUNCTUATION
        | class::PREPOSITION
        | class::CONJUNCTION
        | class::SEQUENCE
        | class::SUBORDINATOR
        | class::RELATIVE
        | class::DETERMINER
        | class::ADVERB
        | class::SELF
        | class::PRONOUN
        | class::MEANS
        | class::SYMBOL;
    let opens_phrase = |at: usize| {
        tokens
            .get(at)
            .is_some_and(|token| !token.is(class::PUNCTUATION))
    };
    tokens.get(at + 1).is_none_or(|next| {
        next.is(MAY_FOLLOW)
            || (next.word.forms & (form::GERUND | form::PAST) != 0 && opens_phrase(at + 2))
    })
}
