//! The noun phrase that says what the agent is, and the epithets in it.

use std::ops::Range;

use super::sentence::{ATTACHES, Piece, Sentence};
use crate::prose::cuts::Cut;
use crate::prose::inflection::Language;
use crate::prose::patterns::Mode;
use crate::prose::token::span_of;
use crate::prose::topic::FluffKind;
use crate::prose::word::{Classes, class, form, shape};

const LONGEST_IDENTITY: usize = 14;

impl Sentence<'_> {
    /// Reads the noun phrase after "you are", and takes the epithets out of it.
    pub(super) fn identity(&mut self, piece: &mut Piece, phrase: usize) {
        let first = phrase + usize::from(self.is(phrase, class::DETERMINER));
        let (epithets, end) = self.epithets(first);
        piece.identity = Some(phrase);
        piece.tokens.end = self.piece_end(end.max(piece.body + 1));
        let Some((last_kind, last)) = epithets.last().cloned() else {
            return;
        };
        let is_epithet = |at: &usize| epithets.iter().any(|(_, tokens)| tokens.contains(at));
        let kept: Vec<usize> = (first..end)
            .filter(|at| {
                !is_epithet(at) && !self.is(*at, ATTACHES | class::ADVERB | class::INTENSIFIER)
            })
            .collect();
        let has_role = kept.iter().any(|at| self.is(*at, class::ROLE));
        if !self.is_about_agent(piece, phrase, end) {
            return;
        }
        let ends_in_epithet = last.end == end && !has_role;
        piece.is_vague =
            end == piece.tokens.end && kept.iter().all(|at| self.is(*at, class::GENERIC));
        if ends_in_epithet && (kept.is_empty() || last_kind != FluffKind::Superlative) {
            let scope = (end..piece.tokens.end)
                .find(|at| self.is(*at, class::SCOPE) || self.turns_to_work(*at));
            let has_field = last_kind == FluffKind::Superlative && self.is(end, class::PREPOSITION);
            piece.tokens.end = if has_field {
                end
            } else {
                scope.unwrap_or(piece.tokens.end)
            };
            piece.fluff = Some(last_kind);
            return;
        }
        if kept.is_empty() {
            return;
        }
        if epithets[0].1.start < kept[0]
            && first > phrase
            && self.lexicon.language == Language::English
        {
            let next_word = &self.text[self.tokens[kept[0]].span.clone()];
            self.cuts.extend(Cut::article(
                self.text,
                self.tokens[phrase].span.clone(),
                next_word,
            ));
        }
        self.note(epithets[0].0, epithets[0].1.start..last.end);
        let mut cut_until = first;
        for (_, tokens) in &epithets {
            if tokens.start >= cut_until {
                cut_until = kept
                    .iter()
                    .copied()
                    .find(|at| *at >= tokens.end)
                    .unwrap_or(end);
                self.cut_epithets(tokens.start..cut_until, end, ends_in_epithet);
            }
        }
    }

    /// With no "you are" before it, a phrase may be about anyone: "a novice should manage it".
    fn is_about_agent(&self, piece: &Piece, phrase: usize, end: usize) -> bool {
        if piece.tokens.start > 0 || (phrase > 0 && !self.is(0, class::PREPOSITION)) {
            return true;
        }
        let main_clause = self.skip(piece.tokens.end, ATTACHES);
        let is_label = self.is(piece.tokens.end, class::BREAK);
        let is_main_clause_ours = match self.tokens.get(main_clause).filter(|_| !is_label) {
            // "As a beginner, I want" opens a user story.
            Some(_) if self.is_this_agent(main_clause) => true,
            Some(subject) if subject.is(class::SELF) => {
                phrase == 0 || !self.is(main_clause + 1, class::LINK)
            }
            Some(verb) => {
                phrase > 0 && (verb.word.forms & form::BASE != 0 || verb.is(class::DETERMINER))
            }
            None => false,
        };
        // Descriptions leave out the subject and the article: "Elite reviewer of schemas".
        let head = &self.tokens[end - 1];
        let is_headline = phrase == 0
            && !self.is(0, class::DETERMINER)
            && head.is(class::ROLE)
            && head.word.lemma == head.id()
            && !self.is(end, class::MODAL | class::BE);
        is_main_clause_ours || is_headline
    }

    /// As at "reviewing schemas" or "to review schemas".
    fn turns_to_work(&self, at: usize) -> bool {
        let (verb, forms) = if self.is(at, class::INFINITIVE) {
            (at + 1, form::BASE)
        } else {
            (at, form::GERUND)
        };
        self.tokens.get(verb).is_some_and(|token| {
            token.word.forms & forms != 0 && token.id() != shape::ING_WORD && !token.is(class::IDLE)
        })
    }

    /// The epithets in the noun phrase that starts at `first`, and where the phrase ends.
    fn epithets(&self, first: usize) -> (Vec<(FluffKind, Range<usize>)>, usize) {
        const ENDS: Classes = class::PREPOSITION
            | class::RELATIVE
            | class::SUBORDINATOR
            | class::BREAK
            | class::SCOPE
            | class::ACCOMPANIMENT
            | class::SELF
            | class::NEGATION
            | class::DETERMINER
            | class::SEQUENCE
            | class::BE
            | class::MODAL;
        let mut epithets = Vec::new();
        let (mut at, mut has_role) = (first, false);
        while at < self.tokens.len().min(first + LONGEST_IDENTITY) {
            if let Some((_, end)) = self.fluff_at(at, Mode::Unless) {
                (at, has_role) = (end, true);
                continue;
            }
            if let Some((kind, end)) = self.fluff_at(at, Mode::Epithet) {
                epithets.push((kind, at..end));
                at = end;
                continue;
            }
            let token = &self.tokens[at];
            let is_participle =
                token.word.forms & (form::GERUND | form::PAST) != 0 && !self.role_follows(at);
            let goes_on = self.fluff_at(at + 1, Mode::Epithet).is_some()
                || (!has_role && self.role_follows(at));
            if token.is(ENDS)
                || (is_participle && at > first)
                || (token.joins() && !goes_on)
                || (has_role && token.id() == shape::COMMA)
            {
                break;
            }
            has_role |= token.is(class::ROLE);
            at += 1;
        }
        (epithets, at)
    }

    fn role_follows(&self, at: usize) -> bool {
        let ends =
            class::PREPOSITION | class::DETERMINER | class::SELF | class::RELATIVE | class::BREAK;
        self.tokens[at + 1..]
            .iter()
            .take(5)
            .take_while(|token| !token.is(ends))
            .any(|token| token.is(class::ROLE))
    }

    fn cut_epithets(&mut self, mut run: Range<usize>, phrase_end: usize, is_head: bool) {
        let is_last = run.end == phrase_end;
        while run.start > 0
            && (self.is(run.start - 1, class::ADVERB | class::INTENSIFIER)
                || (is_last && self.is(run.start - 1, ATTACHES)))
        {
            run.start -= 1;
        }
        let words = span_of(&self.tokens[run.clone()]);
        if is_last && is_head {
            let plain = match self.lexicon.language {
                Language::English => "specialist",
                Language::Portuguese => "especialista",
            };
            self.cuts.push(Cut::words(self.text, words, plain));
        } else if is_last {
            self.cuts.push(Cut::words(
                self.text,
                self.tokens[run.start - 1].span.end..words.end,
                "",
            ));
        } else if run.start == 0 {
            self.cuts.extend(Cut::opening(
                self.text,
                words.start..self.tokens[run.end].span.start,
            ));
        } else {
            self.cuts.push(Cut::words(
                self.text,
                words.start..self.tokens[run.end].span.start,
                "",
            ));
        }
    }
}
