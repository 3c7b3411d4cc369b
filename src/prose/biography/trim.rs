//! Cuts the fluff out of a sentence, and keeps what is left grammatical.

use super::sentence::{Piece, Sentence, Verdict};
use crate::prose::cuts::Cut;
use crate::prose::inflection::Language;
use crate::prose::word::{class, shape};

impl Sentence<'_> {
    pub(super) fn verdict(mut self) -> Verdict {
        let pieces = std::mem::take(&mut self.pieces);
        if let Some(fluff) = &self.first_fluff
            && pieces
                .iter()
                .all(|piece| piece.is_vague || piece.fluff.is_some())
        {
            return Verdict::Drop(fluff.kind);
        }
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
                // Both commas go from "you, a novice, review".
                let parts_subject = self.is(first.tokens.start - 1, class::SELF | class::AGENT)
                    && first.tokens.start <= 2
                    && self
                        .tokens
                        .get(end)
                        .is_some_and(|token| token.id() == shape::COMMA);
                self.tokens[first.tokens.start - 1].span.end
                    ..self.tokens[end - 1 + usize::from(closes_bracket || parts_subject)]
                        .span
                        .end
            }
        };
        self.cuts.push(Cut::words(self.text, span, ""));
    }
}
