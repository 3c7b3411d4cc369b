//! The parts of a pattern, and how the word files spell them.

use std::ops::Range;

use super::super::claims::Wording;
use super::super::outline::Stance;
use super::super::{ClaimKind, FluffKind};

/// What a match means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Claim(ClaimKind),
    Stance(Stance),
    /// The words that make an order of something other than an imperative.
    Order(Wording),
    /// A heading or lead-in that confines what follows to one phase or case.
    Phase,
    /// A heading or lead-in whose shell blocks are for looking up, not for running.
    Reference,
    Fluff(FluffKind),
    /// The words that introduce what the agent is, such as "you are".
    Identity,
    /// A heading or lead-in over the agent's life story.
    Backstory,
    /// A lead-in over a list of the agent's pastimes.
    Pastimes,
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
            "lookup" => Self::Claim(ClaimKind::Lookup),
            "write" => Self::Claim(ClaimKind::Write),
            "network" => Self::Claim(ClaimKind::Network),
            "service" => Self::Claim(ClaimKind::Service),
            "escalation" => Self::Claim(ClaimKind::Escalation),
            "read-only" => Self::Claim(ClaimKind::ReadOnly),
            "preamble" => Self::Order(Wording::Preamble),
            "passive" => Self::Order(Wording::Passive),
            "gerund" => Self::Order(Wording::Gerund),
            "neutral" => Self::Stance(Stance::Neutral),
            "allows" => Self::Stance(Stance::Allows),
            "forbids" => Self::Stance(Stance::Forbids),
            "reports" => Self::Stance(Stance::Reports),
            "quotes" => Self::Stance(Stance::Quotes),
            "phase" => Self::Phase,
            "reference" => Self::Reference,
            "superlative" => Self::Fluff(FluffKind::Superlative),
            "novice" => Self::Fluff(FluffKind::Novice),
            "hobby" => Self::Fluff(FluffKind::Hobby),
            "demographic" => Self::Fluff(FluffKind::Demographic),
            "identity" => Self::Identity,
            "backstory" => Self::Backstory,
            "pastimes" => Self::Pastimes,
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
    /// It is in either of those two: anywhere but in a denial or an aside.
    Affirmed,
    /// It is affirmed, and not in a table or a section that is there for looking up.
    Applied,
    /// It is affirmed in a numbered step.
    Step,
    /// It opens an item in a list of what is allowed.
    Granted,
    /// It is anywhere in the sentence, and cancels a claim of the same topic.
    Unless,
    /// It is anywhere in the sentence, which is therefore weighed for a claim of the same topic.
    Sign,
    /// It is in a heading, a label, a lead-in or a description.
    Label,
    /// It opens a clause about who the agent is.
    Persona,
    /// It is in the noun phrase that says what the agent is.
    Epithet,
    /// It is anywhere in a clause about the agent that names no work.
    Private,
}

impl Mode {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "told" => Self::Told,
            "forbidden" => Self::Forbidden,
            "within" => Self::Within,
            "stated" => Self::Stated,
            "affirmed" => Self::Affirmed,
            "applied" => Self::Applied,
            "step" => Self::Step,
            "granted" => Self::Granted,
            "unless" => Self::Unless,
            "sign" => Self::Sign,
            "label" => Self::Label,
            "persona" => Self::Persona,
            "epithet" => Self::Epithet,
            "private" => Self::Private,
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

/// A stretch of [`Patterns::members`], or of [`Patterns::phrases`].
#[derive(Clone, Copy, Debug)]
pub struct Set {
    start: u32,
    end: u32,
}

impl Set {
    pub fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// One of 64 bits, which other sets may have too.
    pub fn bit(self) -> u64 {
        1 << (self.start % u64::BITS)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// `a|b`: one of these words.
    One(Set),
    /// The first word of a line under `[actions NAME]`: one of these verbs, in any form.
    Verb(Set),
    /// `@name`: one of these phrases.
    Phrase(Set),
    /// `&@name`: one of these phrases stands nearby in the sentence.
    NearbyPhrase(Set),
    /// `a|b.`: one of these words, as the last of its noun phrase.
    Head(Set),
    /// `?a|b`: one of these words, or nothing.
    Optional(Set),
    /// `*a|b`: a few of these words, or nothing.
    Repeated(Set),
    /// `!a|b`: the next word is none of these.
    Not(Set),
    /// `=a|b`: the next word is one of these, and is not part of the match.
    Ahead(Set),
    /// `&a|b`: one of these words stands nearby in the sentence, before or after.
    Nearby(Set),
    /// `%a|b`: none of these words stands nearby.
    Absent(Set),
    /// `~`: any words but a negation.
    LooseGap,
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
    pub fn parse(text: &'static str, mut set: impl FnMut(&'static str) -> Set) -> Self {
        match text.as_bytes() {
            b".." => Self::PhraseGap,
            b"..." => Self::ClauseGap,
            b"~" => Self::LooseGap,
            [b'@', ..] => Self::Phrase(set(text)),
            [b'&', b'@', ..] => Self::NearbyPhrase(set(&text[1..])),
            [b'%', ..] => Self::Absent(set(&text[1..])),
            [b'&', ..] => Self::Nearby(set(&text[1..])),
            b"<end>" => Self::End,
            b"<last>" => Self::Last,
            [b'?', ..] => Self::Optional(set(&text[1..])),
            [b'*', ..] => Self::Repeated(set(&text[1..])),
            [b'=', ..] => Self::Ahead(set(&text[1..])),
            [b'!', ..] => Self::Not(set(&text[1..])),
            [.., b'.'] => Self::Head(set(&text[..text.len() - 1])),
            _ => Self::One(set(text)),
        }
    }
}
