//! A sentence in pieces, with the fluff found in it so far.

use std::ops::Range;

use crate::prose::cuts::Cut;
use crate::prose::lexicon::Lexicon;
use crate::prose::patterns::{Match, Mode};
use crate::prose::token::{Token, span_of};
use crate::prose::topic::{FluffKind, Topic};
use crate::prose::word::{Classes, class, shape};

#[derive(Clone, Debug)]
pub struct Fluff {
    pub kind: FluffKind,
    /// In the input.
    pub span: Range<usize>,
}

pub enum Verdict {
    Keep,
    Drop(FluffKind),
    Trim(Fluff, Vec<Cut>),
}

pub struct Piece {
    pub tokens: Range<usize>,
    /// The first token after the commas and conjunctions that attach the piece.
    pub body: usize,
    pub fluff: Option<FluffKind>,
    /// Where the noun phrase starts, in a piece that says what the agent is.
    pub identity: Option<usize>,
    /// Without its epithets, it would say no more than "you are a programmer".
    pub is_vague: bool,
}

pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub lexicon: &'a Lexicon,
    /// Where "you", "your" or the like first stands.
    pub first_mention: Option<usize>,
    pub pieces: Vec<Piece>,
    pub cuts: Vec<Cut>,
    pub first_fluff: Option<Fluff>,
}

pub const ATTACHES: Classes = class::PUNCTUATION | class::CONJUNCTION | class::SEQUENCE;

impl Sentence<'_> {
    pub fn is(&self, at: usize, classes: Classes) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(classes))
    }

    pub fn is_this_agent(&self, at: usize) -> bool {
        self.is(at, class::DEMONSTRATIVE) && self.is(at + 1, class::AGENT)
    }

    pub fn skip(&self, from: usize, classes: Classes) -> usize {
        (from..self.tokens.len())
            .find(|at| !self.is(*at, classes))
            .unwrap_or(self.tokens.len())
    }

    pub fn matching(&self, at: usize, topic: Topic) -> Option<Match> {
        self.lexicon
            .patterns
            .longest_at(self.tokens, at, Mode::Biography, |found| found == topic)
    }

    pub fn fluff_at(&self, at: usize, mode: Mode) -> Option<(FluffKind, usize)> {
        let is_fluff = |topic| matches!(topic, Topic::Fluff(_));
        match self
            .lexicon
            .patterns
            .longest_at(self.tokens, at, mode, is_fluff)?
        {
            Match {
                topic: Topic::Fluff(kind),
                tokens,
            } => Some((kind, tokens.end)),
            _ => None,
        }
    }

    pub fn note(&mut self, kind: FluffKind, tokens: Range<usize>) {
        let span = span_of(&self.tokens[tokens]);
        let first = self.first_fluff.get_or_insert(Fluff {
            kind,
            span: span.clone(),
        });
        first.span = first.span.start.min(span.start)..first.span.end.max(span.end);
    }

    pub fn piece_end(&self, from: usize) -> usize {
        let divides = |at: &usize| {
            self.is(
                *at,
                ATTACHES | class::RELATIVE | class::SUBORDINATOR | class::ACCOMPANIMENT,
            ) && self.tokens[*at].id() != shape::SLASH
        };
        (from..self.tokens.len())
            .find(divides)
            .unwrap_or(self.tokens.len())
    }
}
