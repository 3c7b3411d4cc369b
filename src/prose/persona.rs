//! Decides which parts of one sentence are fluff.
//!
//! The sentence is split into pieces at commas, conjunctions and relative pronouns. A piece is
//! fluff only if it is about the agent itself, so the same words are safe in a task.

use std::ops::Range;

use super::cuts::Cut;
use super::fluff::{Fluff, FluffKind};
use super::inflection::Language;
use super::lexicon::Lexicon;
use super::patterns::{Match, Mode, Topic};
use super::tokens::{Token, span_of};
use super::word::{Classes, class, form, shape};

pub enum Verdict {
    Keep,
    Drop(FluffKind),
    Trim(Fluff, Vec<Cut>),
}

pub fn judge(text: &str, tokens: &[Token], lexicon: &Lexicon) -> Verdict {
    let tokens = match tokens {
        [.., last] if last.id() == shape::QUESTION => return Verdict::Keep,
        [words @ .., last] if last.id() == shape::STOP => words,
        _ => tokens,
    };
    let mut sentence = Sentence {
        text,
        tokens,
        lexicon,
        pieces: Vec::new(),
        cuts: Vec::new(),
        first_fluff: None,
    };
    sentence.split();
    sentence.verdict()
}

struct Piece {
    tokens: Range<usize>,
    /// The first token after the commas and conjunctions that attach the piece.
    body: usize,
    fluff: Option<FluffKind>,
    /// Where the noun phrase starts, in a piece that says what the agent is.
    identity: Option<usize>,
}

struct Sentence<'a> {
    text: &'a str,
    tokens: &'a [Token],
    lexicon: &'a Lexicon,
    pieces: Vec<Piece>,
    cuts: Vec<Cut>,
    first_fluff: Option<Fluff>,
}

const ATTACHES: Classes = class::PUNCTUATION | class::CONJUNCTION | class::SEQUENCE;
const LONGEST_IDENTITY: usize = 14;

impl Sentence<'_> {
    fn is(&self, at: usize, classes: Classes) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(classes))
    }

    fn skip(&self, from: usize, classes: Classes) -> usize {
        (from..self.tokens.len())
            .find(|at| !self.is(*at, classes))
            .unwrap_or(self.tokens.len())
    }

    fn matching(&self, at: usize, topic: Topic) -> Option<Match> {
        self.lexicon
            .patterns
            .longest_at(self.tokens, at, Mode::Persona, |found| found == topic)
    }

    fn fluff_at(&self, at: usize, mode: Mode) -> Option<(FluffKind, usize)> {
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

    fn note(&mut self, kind: FluffKind, tokens: Range<usize>) {
        let span = span_of(&self.tokens[tokens]);
        let first = self.first_fluff.get_or_insert(Fluff {
            kind,
            span: span.clone(),
        });
        first.span = first.span.start.min(span.start)..first.span.end.max(span.end);
    }

    fn piece_end(&self, from: usize) -> usize {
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

    fn split(&mut self) {
        let mut start = 0;
        let mut about_agent = self.is(0, class::OPENER);
        while start < self.tokens.len() {
            let body = self.skip(start, ATTACHES);
            about_agent |= self.is(body, class::SELF) && start == 0;
            let piece = self.piece(start, body, about_agent);
            // Once the sentence turns to the work, "who" and "with" are about something else.
            about_agent = piece.fluff.is_some()
                || piece.identity.is_some()
                || (about_agent && !self.has_work(&piece));
            start = piece.tokens.end;
            self.pieces.push(piece);
        }
    }

    fn piece(&mut self, start: usize, body: usize, about_agent: bool) -> Piece {
        let end = self.piece_end(body + 1);
        let mut piece = Piece {
            tokens: start..end,
            body,
            fluff: None,
            identity: None,
        };
        let verb = self.skip(
            body,
            class::SELF | class::RELATIVE | class::ADVERB | class::ACCOMPANIMENT,
        );
        if !about_agent || body == self.tokens.len() {
            return piece;
        }
        let previous = self.pieces.last();
        let follows_fluff = previous.and_then(|piece| piece.fluff);
        let is_apposition = previous.is_some_and(|piece| piece.identity.is_some())
            && self.is(body, class::DETERMINER);
        if let Some((kind, matched)) = (body..=verb).find_map(|at| self.fluff_at(at, Mode::Persona))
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
        } else if let Some(found) = (body..=verb).find_map(|at| self.matching(at, Topic::Tenure)) {
            self.tenure(&mut piece, found.tokens);
        } else if !self.has_work(&piece) {
            piece.fluff = follows_fluff;
        }
        piece
    }

    /// Whether a piece tells the agent something, or names its job.
    fn has_work(&self, piece: &Piece) -> bool {
        let leads = class::SELF | class::RELATIVE | class::ADVERB | class::NEGATION | class::MODAL;
        let verb = self.skip(piece.body, leads);
        let acts = self.tokens.get(verb).is_some_and(|token| {
            token.word.forms & (form::BASE | form::THIRD_PERSON) != 0 && !token.is(class::IDLE)
        });
        let words = &self.tokens[piece.body.min(piece.tokens.end)..piece.tokens.end];
        acts || words.iter().any(|token| {
            token.is(class::ROLE | class::SCOPE | class::MODAL)
                || token.is(class::SYMBOL) && token.id() != shape::NUMBER
        }) || (self.is(piece.body, class::SELF) && !self.is(verb, class::IDLE))
    }

    /// "With ten years of experience" goes whole, unless it goes on to say in what.
    fn tenure(&mut self, piece: &mut Piece, matched: Range<usize>) {
        piece.tokens.end = self.piece_end(matched.end);
        if piece.tokens.end == matched.end && !self.is(matched.end, class::ACCOMPANIMENT) {
            piece.fluff = Some(FluffKind::Superlative);
            return;
        }
        let first = matched.start + usize::from(self.tokens[matched.start].word.forms != 0);
        let kept = matched
            .clone()
            .rfind(|at| self.is(*at, class::PREPOSITION))
            .map_or(matched.end - 1, |of| of + 1);
        self.note(FluffKind::Superlative, first..kept);
        self.cuts.push(Cut::words(
            self.text,
            self.tokens[first].span.start..self.tokens[kept].span.start,
            "",
        ));
    }

    /// Reads the noun phrase after "you are", and takes the epithets out of it.
    fn identity(&mut self, piece: &mut Piece, phrase: usize) {
        let first = phrase + usize::from(self.is(phrase, class::DETERMINER));
        let (epithets, end) = self.epithets(first);
        piece.identity = Some(phrase);
        piece.tokens.end = self.piece_end(end.max(piece.body + 1));
        let Some((last_kind, last)) = epithets.last().cloned() else {
            return;
        };
        let is_epithet = |at: &usize| epithets.iter().any(|(_, tokens)| tokens.contains(at));
        let kept: Vec<usize> = (first..end)
            .filter(|at| !is_epithet(at) && !self.is(*at, ATTACHES | class::ADVERB))
            .collect();
        let has_role = kept.iter().any(|at| self.is(*at, class::ROLE));
        let ends_in_epithet = last.end == end && !has_role;
        if ends_in_epithet && (kept.is_empty() || last_kind != FluffKind::Superlative) {
            let scope = (end..piece.tokens.end)
                .find(|at| self.is(*at, class::SCOPE) || self.is_work_gerund(*at));
            let has_field = last_kind == FluffKind::Superlative && self.is(end, class::PREPOSITION);
            piece.tokens.end = if has_field {
                end
            } else {
                scope.unwrap_or(piece.tokens.end)
            };
            piece.fluff = Some(last_kind);
            return;
        }
        // With no subject, only a job makes it a self-description: "Elite reviewer of schemas".
        if kept.is_empty() || (phrase == 0 && !has_role) {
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

    fn is_work_gerund(&self, at: usize) -> bool {
        self.tokens[at].word.forms & form::GERUND != 0 && !self.is(at, class::IDLE)
    }

    /// The epithets in the noun phrase that starts at `first`, and where the phrase ends.
    fn epithets(&self, first: usize) -> (Vec<(FluffKind, Range<usize>)>, usize) {
        const ENDS: Classes = class::PREPOSITION
            | class::RELATIVE
            | class::SUBORDINATOR
            | class::BREAK
            | class::SCOPE
            | class::SELF
            | class::NEGATION
            | class::DETERMINER
            | class::SEQUENCE
            | class::BE
            | class::MODAL;
        let mut epithets = Vec::new();
        let (mut at, mut has_role) = (first, false);
        while at < self.tokens.len().min(first + LONGEST_IDENTITY) {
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
            && (self.is(run.start - 1, class::ADVERB)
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

    fn verdict(mut self) -> Verdict {
        let pieces = std::mem::take(&mut self.pieces);
        let mut runs = pieces
            .chunk_by(|a, b| a.fluff.is_some() == b.fluff.is_some())
            .peekable();
        while let Some(run) = runs.next() {
            let Some(kind) = run[0].fluff else { continue };
            let tokens = run[0].tokens.start..run[run.len() - 1].tokens.end;
            let next = runs.peek().map(|run| &run[0]);
            self.note(kind, run[0].body.min(tokens.end - 1)..tokens.end);
            match next {
                None if tokens.start == 0 => return Verdict::Drop(kind),
                Some(next) if tokens.start == 0 => self.cut_opening(&run[0], next),
                _ => self.cut_within(&run[0], tokens.end, next),
            }
        }
        self.cuts.sort_by_key(|cut| cut.span.start);
        self.first_fluff
            .map_or(Verdict::Keep, |fluff| Verdict::Trim(fluff, self.cuts))
    }

    fn cut_opening(&mut self, first: &Piece, next: &Piece) {
        let start_of = |at: usize| self.tokens[at].span.start;
        let rest = start_of(next.body);
        let modifies = self.is(
            next.body,
            class::RELATIVE | class::PREPOSITION | class::SCOPE,
        ) || next.body == next.tokens.start;
        match first.identity {
            Some(phrase) if next.identity == Some(next.body) => {
                self.cuts
                    .push(Cut::words(self.text, start_of(phrase)..rest, ""))
            }
            Some(phrase) if modifies => {
                let plain = match self.lexicon.language {
                    Language::English => "an agent ",
                    Language::Portuguese => "um agente ",
                };
                self.cuts
                    .push(Cut::words(self.text, start_of(phrase)..rest, plain));
            }
            // "You live by the sea and review schemas" keeps its subject.
            _ if self.is(0, class::SELF)
                && self.is(next.body - 1, class::CONJUNCTION)
                && self.tokens[next.body].word.forms != 0 =>
            {
                self.cuts.push(Cut::words(self.text, start_of(1)..rest, ""));
            }
            _ => self.cuts.extend(Cut::opening(self.text, start_of(0)..rest)),
        }
    }

    fn cut_within(&mut self, first: &Piece, end: usize, next: Option<&Piece>) {
        // "Who plays chess and reviews schemas" keeps its "who".
        let shared_pronoun = next.filter(|next| {
            self.is(first.body, class::RELATIVE) && self.is(next.body - 1, class::CONJUNCTION)
        });
        let span = match shared_pronoun.filter(|next| !self.is(next.body, class::SELF)) {
            Some(next) => self.tokens[first.body].span.end..self.tokens[next.body - 1].span.end,
            None => {
                let closes_bracket = self.tokens[first.tokens.start].id() == shape::OPEN
                    && self
                        .tokens
                        .get(end)
                        .is_some_and(|token| token.id() == shape::CLOSE);
                self.tokens[first.tokens.start - 1].span.end
                    ..self.tokens[end - 1 + usize::from(closes_bracket)].span.end
            }
        };
        self.cuts.push(Cut::words(self.text, span, ""));
    }
}
