//! Decides which parts of one sentence are fluff.
//!
//! The sentence is split into pieces at commas, conjunctions and relative pronouns. A piece is
//! fluff only if it is about the agent itself, so the same words are safe in a task.

mod identity;
mod sentence;
mod story;
mod trim;
mod work;

use std::ops::Range;

pub use sentence::{Fluff, Verdict};
pub use story::Narrator;

use super::cuts::Cut;
use super::lexicon::Lexicon;
use super::patterns::Mode;
use super::token::{Token, span_of};
use super::topic::{FluffKind, Topic};
use super::word::{class, form, shape};
use sentence::{ATTACHES, Piece, Sentence};

pub fn judge(text: &str, tokens: &[Token], lexicon: &Lexicon) -> Verdict {
    let tokens = match tokens {
        [.., last] if last.id() == shape::QUESTION => return Verdict::Keep,
        // A lead-in stays, or its list would be left without one.
        [_, colon] if colon.id() == shape::COLON => return Verdict::Keep,
        [words @ .., last] if last.id() == shape::STOP => words,
        _ => tokens,
    };
    let first_mention = tokens
        .iter()
        .position(|token| token.is(class::SELF | class::OWN));
    let mut sentence = Sentence {
        text,
        tokens,
        lexicon,
        first_mention,
        pieces: Vec::new(),
        cuts: Vec::new(),
        first_fluff: None,
    };
    sentence.split();
    sentence.verdict()
}

impl Sentence<'_> {
    fn split(&mut self) {
        let mut start = 0;
        let (mut about_agent, mut has_others) =
            (self.is(0, class::OPENER) || self.is(2, class::OWN), false);
        while start < self.tokens.len() {
            let body = self.skip(start, ATTACHES);
            about_agent |= self.returns_to_agent(start, body, has_others);
            let piece = self.piece(start, body, about_agent);
            // Once the sentence turns to the work or to other people, "who" and "with" are theirs.
            let mut words = self.tokens[piece.tokens.clone()].iter();
            let names_others = match piece.identity {
                Some(_) => words
                    .skip_while(|token| {
                        !token.is(class::PREPOSITION) || token.id() == self.tokens[0].id()
                    })
                    .any(|token| token.is(class::PARTY)),
                None if self.is_this_agent(body) => false,
                None => words.any(|token| token.is(class::PARTY)) || self.defines_another(&piece),
            };
            let turns_away = piece.identity.is_none()
                && (self.acts(&piece) || self.is(body, class::SUBORDINATOR));
            about_agent &= piece.fluff.is_some() || !(names_others || turns_away);
            has_others |= names_others && piece.fluff.is_none();
            start = piece.tokens.end;
            self.pieces.push(piece);
        }
    }

    /// As in "the narrator is a widow".
    fn defines_another(&self, piece: &Piece) -> bool {
        let is_defined = |at: usize| self.is(at, class::BE) && self.is(at + 1, class::DETERMINER);
        self.is(piece.body, class::DETERMINER) && (piece.body..piece.tokens.end).any(is_defined)
    }

    /// As after a semicolon, in "and I grow roses", or in "you review it and love jazz".
    fn returns_to_agent(&self, start: usize, body: usize, has_others: bool) -> bool {
        if self.is(body, class::SELF) && self.is(start, class::BREAK) {
            return self.tokens[start].id() != shape::COLON;
        }
        let is_joined = body > start && self.is(body - 1, class::CONJUNCTION);
        let first = self.skip(body, class::ADVERB);
        let concedes =
            self.is(first, class::CONCESSION) && self.is(first + 1, class::SELF | class::OWN);
        let shares_subject = self.is(0, class::SELF) && self.is(body, class::IDLE);
        !has_others && (concedes || (is_joined && (self.is(body, class::SELF) || shares_subject)))
    }

    fn piece(&mut self, start: usize, body: usize, about_agent: bool) -> Piece {
        let end = self.piece_end(body + 1);
        let mut piece = Piece {
            tokens: start..end,
            body,
            fluff: None,
            identity: None,
            is_vague: false,
        };
        let verb = self.skip(
            body,
            class::SELF | class::RELATIVE | class::ADVERB | class::ACCOMPANIMENT,
        );
        let previous = self.pieces.last();
        let follows_fluff = previous.and_then(|piece| piece.fluff);
        if body == self.tokens.len() {
            // Trailing punctuation goes or stays with the words before it.
            piece.fluff = follows_fluff;
            return piece;
        } else if !about_agent {
            return piece;
        }
        let cuts = self.cuts.len();
        // "You, a novice," and "this agent, a novice," say what the agent is too.
        let follows_subject =
            (start == 1 && self.is(0, class::SELF)) || (start == 2 && self.is_this_agent(0));
        let follows_agent =
            follows_subject || previous.is_some_and(|piece| piece.identity.is_some());
        let is_apposition =
            follows_agent && self.is(body, class::DETERMINER) && !self.is(end - 1, class::OWN);
        if let Some((kind, matched)) =
            (body..=verb).find_map(|at| self.fluff_at(at, Mode::Biography))
        {
            let is_label = self.tokens[matched - 1].id() == shape::COLON;
            piece.tokens.end = if is_label {
                self.tokens.len()
            } else {
                self.piece_end(matched)
            };
            piece.fluff = Some(kind);
        } else if let Some(found) = self.matching(body, Topic::Identity) {
            self.identity(&mut piece, found.tokens.end);
        } else if is_apposition
            || (start == 0
                && self
                    .fluff_at(self.skip(0, class::DETERMINER), Mode::Epithet)
                    .is_some())
        {
            self.identity(&mut piece, body);
        } else if let Some(found) =
            (body..=self.tenure_reach(verb)).find_map(|at| self.matching(at, Topic::Tenure))
        {
            self.tenure(&mut piece, found.tokens);
        } else if self.is(start, class::RELATIVE)
            && follows_fluff == Some(FluffKind::Hobby)
            && self.pieces[0].identity.is_none()
        {
            // In "you have a cat that reads", the reading is the cat's.
            piece.fluff = follows_fluff;
        } else if !self.has_work(&piece) && !self.may_name_work(&piece, follows_fluff) {
            // A life story runs on, but what follows praise is usually a skill: "fluent in Go".
            piece.fluff = follows_fluff
                .filter(|kind| *kind != FluffKind::Superlative || self.is(body, class::RELATIVE));
        }
        if piece.fluff.is_none() && self.cuts.len() == cuts {
            piece.fluff = self.private_life(&piece, follows_fluff);
        }
        piece
    }

    /// The last place where a length of experience may start: after "drawing on", "after" or "have spent".
    fn tenure_reach(&self, verb: usize) -> usize {
        let leads = |at: &usize| {
            self.tokens.get(*at).is_some_and(|token| {
                token.is(class::PREPOSITION | class::IDLE)
                    || token.word.forms & (form::GERUND | form::PAST) != 0
                    || (*at == 0 && token.is(class::OPENER) && !token.is(class::DETERMINER))
            })
        };
        verb + (verb..verb + 2).take_while(leads).count()
    }

    /// "With ten years of experience" goes whole, unless it goes on to say in what.
    fn tenure(&mut self, piece: &mut Piece, matched: Range<usize>) {
        piece.tokens.end = self.piece_end(matched.end);
        let names_field = self.is(matched.end - 1, class::PREPOSITION);
        if names_field || self.is(matched.end - 1, class::PERIOD) {
            // "With ten years in banking" keeps the banking, and "spent ten years testing" the testing.
            let years = matched.start..matched.end - usize::from(names_field);
            let is_spent =
                years.start > 0 && self.tokens[years.start - 1].word.forms & form::PAST != 0;
            let plain = if is_spent { "time" } else { "experience" };
            self.cuts.push(Cut::words(
                self.text,
                span_of(&self.tokens[years.clone()]),
                plain,
            ));
            self.note(FluffKind::Superlative, years);
            return;
        }
        let kept = matched
            .clone()
            .rfind(|at| self.is(*at, class::PREPOSITION))
            .map_or(matched.end - 1, |of| of + 1);
        let is_general = (kept..matched.end - 1).all(|at| self.is(at, class::GENERIC));
        if is_general
            && piece.tokens.end == matched.end
            && !self.is(matched.end, class::ACCOMPANIMENT | class::CONJUNCTION)
        {
            piece.fluff = Some(FluffKind::Superlative);
            return;
        }
        let first = matched.start + usize::from(self.tokens[matched.start].word.forms != 0);
        self.note(FluffKind::Superlative, first..kept);
        self.cuts.push(Cut::words(
            self.text,
            self.tokens[first].span.start..self.tokens[kept].span.start,
            "",
        ));
    }
}
