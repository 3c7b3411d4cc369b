//! The parts of a pattern, and how the word files spell them.

use std::ops::Range;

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
    /// It is anywhere in the sentence, and cancels a claim of the same topic; a mention cancels any.
    Unless,
    /// It is in a heading, a label, a lead-in or a description.
    Label,
    /// It opens a clause about who the agent is.
    Biography,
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
            "label" => Self::Label,
            "biography" => Self::Biography,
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

/// A stretch of the patterns' words, or of their phrases.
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
