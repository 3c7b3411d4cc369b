//! Tells the pieces of a sentence that give the agent work from those about its private life.

use super::sentence::{Piece, Sentence};
use crate::prose::patterns::Mode;
use crate::prose::token::Token;
use crate::prose::topic::{FluffKind, Topic};
use crate::prose::word::{Classes, class, form, shape};

const BEFORE_VERB: Classes = class::SELF
    | class::RELATIVE
    | class::ADVERB
    | class::NEGATION
    | class::MODAL
    | class::INFINITIVE;

impl Sentence<'_> {
    /// The kind of fluff that a piece is by its vocabulary, if nothing in it could be work.
    pub(super) fn private_life(
        &self,
        piece: &Piece,
        follows: Option<FluffKind>,
    ) -> Option<FluffKind> {
        let words = &self.tokens[piece.body..piece.tokens.end];
        let verb = self.skip(piece.body, BEFORE_VERB);
        let is_listed = |token: &Token| token.word.forms & (form::BASE | form::THIRD_PERSON) != 0;
        let works = self
            .tokens
            .get(verb)
            .is_some_and(|verb| is_listed(verb) && !verb.is(class::IDLE | class::LEISURE));
        let is_order = verb == 0 && self.tokens[0].word.forms & form::BASE != 0;
        if works
            || is_order
            || self.defines_another(piece)
            || self.first_mention.is_none()
            || words
                .iter()
                .any(|token| names_work(token) || token.is(class::PARTY))
        {
            return None;
        }
        // After one pastime, the bare name of another is enough.
        let names_pastime = |kind: &FluffKind| {
            self.lexicon
                .patterns
                .any(words, Mode::Label, Topic::Fluff(*kind))
        };
        let mut kind = follows.filter(names_pastime);
        self.lexicon.patterns.each(words, Mode::Private, |sign| {
            if let Topic::Fluff(found) = sign.topic {
                kind.get_or_insert(found);
            }
        });
        kind
    }

    /// Whether a piece has the agent do something other than live its life.
    pub(super) fn acts(&self, piece: &Piece) -> bool {
        let verb = self.skip(piece.body, BEFORE_VERB);
        self.tokens[..piece.tokens.end]
            .get(verb)
            .is_some_and(|token| {
                let is_present = token.word.forms & (form::BASE | form::THIRD_PERSON) != 0;
                let is_past = token.word.forms & form::PAST != 0 && !is_present;
                !token.is(class::IDLE)
                    && !is_past
                    && (is_present || self.is(piece.body, class::SELF))
            })
    }

    /// After "who", an unlisted word in -s is a verb. Only a novice's deeds are part of the act.
    pub(super) fn may_name_work(&self, piece: &Piece, follows: Option<FluffKind>) -> bool {
        let has_verb = self
            .tokens
            .get(piece.body + 1)
            .is_some_and(|token| token.id() == shape::PLURAL);
        self.is(piece.body, class::RELATIVE) && has_verb && follows != Some(FluffKind::Novice)
    }

    /// Whether a piece tells the agent something, or names its job.
    pub(super) fn has_work(&self, piece: &Piece) -> bool {
        // A word that is not listed may well be a verb: "reconcile the ledgers".
        let may_instruct = self.tokens[piece.body].id() == shape::UNKNOWN
            && self.is(piece.body + 1, class::DETERMINER);
        // After "as a novice," comes the main clause, whatever its verb.
        let lacks_subject = self.first_mention.is_none_or(|at| at >= piece.body);
        let is_main_clause = lacks_subject
            && self.tokens[piece.tokens.start].id() == shape::COMMA
            && (self.is(0, class::PREPOSITION) || self.tokens[0].word.forms & form::GERUND != 0)
            && !self.is(
                piece.body,
                class::SELF | class::RELATIVE | class::DETERMINER,
            );
        let has_own_verb = self.tokens[piece.body..piece.tokens.end]
            .windows(2)
            .any(|pair| {
                pair[0].is(class::SELF)
                    && pair[1].word.forms & form::BASE != 0
                    && !pair[1].is(class::IDLE)
            });
        let lays_down_rule = self.is(piece.body, class::NEGATION | class::INSISTENCE)
            && self
                .tokens
                .get(piece.body + 1)
                .is_some_and(|verb| verb.word.classes == 0 && verb.word.forms & form::PAST == 0);
        may_instruct
            || lays_down_rule
            || is_main_clause
            || has_own_verb
            || self.acts(piece)
            || self.tokens[piece.body..piece.tokens.end]
                .iter()
                .any(names_work)
    }
}

fn names_work(token: &Token) -> bool {
    token.is(class::ROLE | class::SCOPE | class::DUTY | class::MODAL | class::SYMBOL)
        && token.id() != shape::NUMBER
}
