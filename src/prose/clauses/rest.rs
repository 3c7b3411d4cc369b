//! A clause after its first content word: what joins it to the next, suspends it or ends it.

use super::reader::{Clause, LOOKAHEAD, Place, Reader};
use crate::prose::token::{Token, Voice};
use crate::prose::word::{Classes, class, form, shape};

const SUSPENDS: Classes =
    class::RELATIVE | class::SUBORDINATOR | class::NEGATION | class::MODAL | class::BE;

impl Reader<'_> {
    pub(super) fn predicate(&mut self, at: usize) -> usize {
        if self.tokens[at].word.classes == 0 {
            return at + 1;
        }
        let next = self.skip(at + 1, class::ADVERB);
        let is_advice = self.clause.verb_is(class::ADVISE);
        if let Some(verb) = self.required_step(at) {
            return verb;
        } else if self.is(at, class::SEQUENCE) {
            self.resume(at);
        } else if self.tokens[at].joins() {
            self.coordinate(at);
        } else if self.has_form(next, form::GERUND) && self.says_how(at) && !is_advice {
            return self.take_verb(next, form::GERUND | self.clause.forms);
        } else if self.is(at, class::INFINITIVE) && self.has_form(next, form::BASE) {
            let is_used_to = self.is(at - 1, class::EMPLOY) && self.has_form(at - 1, form::PAST);
            if self.clause.mentions_party || is_advice || is_used_to {
                self.clause.place = Place::Reported;
            } else if self.clause.verb_is(class::EMPLOY) {
                return self.take_verb(next, form::BASE);
            } else {
                self.clause.place = Place::Suspended;
            }
        } else if self.is(at, class::RELATIVE) {
            self.relative(at);
        } else if self.is(at, SUSPENDS) {
            self.clause.place = Place::Suspended;
            self.tokens[at].voice = Voice::Aside;
        } else if self.is(at, class::PARTY) {
            self.clause.mentions_party = true;
            if is_advice && self.has_form(at + 1, form::BASE) {
                self.clause.place = Place::Reported;
            }
        }
        at + 1
    }

    /// "Check it by running it", "use the tool for running it", "focus on running it".
    fn says_how(&self, at: usize) -> bool {
        let attends = self.tokens[at - 1].is_verb
            && self.clause.verb_is(class::ATTEND)
            && self.is(at, class::PREPOSITION);
        attends
            || self.is(at, class::MEANS)
            || (self.is(at, class::PURPOSE) && self.clause.verb_is(class::EMPLOY))
    }

    /// "Never finish without running it" and "never finish until you have run it" order a run.
    fn required_step(&mut self, at: usize) -> Option<usize> {
        if !self.clause.negated || self.clause.inherits_negation {
            return None;
        } else if !self.is(at, class::WITHOUT) {
            return self.required_deed(at);
        }
        let mut verb = self.skip(at + 1, class::ADVERB | class::SELF | class::BEFOREHAND);
        let is_perfect = self.is(verb, class::LINK) && self.has_form(verb + 1, form::PAST);
        verb += usize::from(is_perfect);
        let has_subject = self.is(at + 1, class::SELF);
        let forms = form::BASE
            | if has_subject || is_perfect {
                form::PAST
            } else {
                form::GERUND
            };
        (self.has_form(verb, forms) && (has_subject || !self.is(at, class::SUBORDINATOR))).then(
            || {
                self.clause.negated = false;
                self.take_verb(verb, forms)
            },
        )
    }

    /// "Never quote a page that you have not fetched" orders a fetch.
    fn required_deed(&mut self, at: usize) -> Option<usize> {
        let subject = at + usize::from(self.is(at, class::RELATIVE));
        if !self.is(subject, class::SELF) || self.clause.verb_is(class::ADVISE | class::ASSERT) {
            return None;
        }
        let negation = subject + 1 + usize::from(self.is(subject + 1, class::LINK));
        let verb = self.skip(negation + 1, class::ADVERB);
        // In "never pretend that you have not", no noun stands before the clause.
        let has_antecedent = !self.tokens[at - 1].is_verb;
        (has_antecedent && self.is(negation, class::NEGATION) && self.has_form(verb, form::PAST))
            .then(|| {
                self.clause.negated = false;
                self.take_verb(verb, form::PAST)
            })
    }

    /// "Remember that" and "which means you" go on to state a fact about the agent.
    fn affirms(&self, relative: usize) -> bool {
        let is_asserted = self.tokens[relative - 1].is_verb && self.clause.verb_is(class::ASSERT);
        let is_entailed =
            self.is(relative + 1, class::ENTAIL) && self.is(relative + 2, class::SELF);
        !self.clause.negated && !self.clause.verb_is(class::ADVISE) && (is_asserted || is_entailed)
    }

    fn relative(&mut self, at: usize) {
        if self.affirms(at) {
            self.restart(at + 1);
        } else if self.clause.verb_is(class::BE)
            && !self.clause.negated
            && self.describes_subject(at)
        {
            self.clause.place = Place::Opening;
            self.clause.has_subject = false;
            self.clause.forms = form::THIRD_PERSON;
        } else if self.clause.mentions_party || self.clause.verb_is(class::ADVISE) {
            self.clause.place = Place::Reported;
        } else {
            self.clause.place = Place::Suspended;
        }
    }

    /// As in "you are a reviewer who", but not "you are a coach for a developer who".
    fn describes_subject(&self, relative: usize) -> bool {
        let mut phrase = self.tokens[..relative]
            .iter()
            .rev()
            .take(2 * LOOKAHEAD)
            .take_while(|token| !token.is_verb);
        self.is(relative - 1, class::ROLE) && !phrase.any(|token| token.is(class::PREPOSITION))
    }

    /// After "and", "or" or a comma: another verb of the same subject, a new clause, or just a noun.
    fn coordinate(&mut self, at: usize) {
        let next = self.skip(at + 1, class::ADVERB | class::CONJUNCTION);
        let turns = self.has_shape(at, shape::COMMA) && self.is(at + 1, class::MERELY);
        let insists = (at + 1..next).any(|between| self.is(between, class::INSISTENCE));
        if self.is(next, class::SELF) || insists || turns {
            self.restart(at + 1);
        } else if self.is(next, class::NEGATION | class::MODAL) {
            self.clause.place = Place::Opening;
            self.clause.has_subject = false;
            self.clause.forms |= form::BASE;
        } else if self.has_form(next, self.clause.forms) && !self.is_noun_in_series(next) {
            self.clause.place = Place::Opening;
            self.clause.has_subject = false;
        }
    }

    /// In "run unit, lint, and type checks", "lint" has no object and follows no verb.
    fn is_noun_in_series(&self, at: usize) -> bool {
        let has_object = self
            .tokens
            .get(at + 1)
            .is_some_and(|next| !next.joins() && !next.is(class::PUNCTUATION));
        let mut before = self.tokens[at.saturating_sub(3)..at].iter().rev();
        !has_object
            && !before
                .find(|token| !token.joins())
                .is_some_and(|token| token.is_verb)
    }

    /// After "then", "but" or "so". A prohibition reaches over "then", and stops at "but".
    fn resume(&mut self, at: usize) {
        let Clause { forms, negated, .. } = self.clause;
        self.restart(at + 1);
        self.clause.forms |= forms & form::THIRD_PERSON;
        if self.is(at, class::INSISTENCE) {
            self.clause.overrule_heading();
        } else {
            self.clause.negated |= negated;
        }
    }

    pub(super) fn statement(&mut self, at: usize) -> usize {
        if self.tokens[at].word.classes == 0 {
            return at + 1;
        }
        let is_joined = self.tokens[at - 1].joins();
        if let Some(verb) = self.required_step(at) {
            return verb;
        } else if self.is(at, class::SELF) && is_joined {
            self.restart(at);
            return at;
        } else if self.is(at, class::SELF)
            && self.is(at - 1, class::ENTAIL)
            && self.is(at + 1, class::MODAL | class::BE | class::LINK)
            && !self.clause.negated
        {
            // "That means you may" goes on with the agent as subject.
            self.restart(at);
            return at;
        } else if (self.is(at, class::SEQUENCE) && is_joined && !self.clause.mentions_party)
            || self.ends_fragment(at)
        {
            self.restart(at + 1);
        } else if self.is(at, class::NEGATION) {
            self.clause.negate();
        } else if self.is(at, class::RELATIVE) && self.affirms(at) {
            self.restart(at + 1);
        } else if self.is(at, class::RELATIVE | class::SUBORDINATOR) {
            self.clause.place = if self.clause.mentions_party {
                Place::Reported
            } else {
                Place::Suspended
            };
        } else if self.is(at, class::PARTY) && at <= self.clause.start + 2 {
            self.clause.mentions_party = true;
        }
        at + 1
    }

    /// Whether the comma `at` has an order after it, and before it only words that lead up to one: "last
    /// step, run it", or the rest of the condition in "if there are gaps, doubts or risks, note them".
    fn ends_fragment(&self, at: usize) -> bool {
        if self.clause.mentions_party || !self.opens_order(at) {
            return false;
        }
        // Outside a condition, a verb would make the words a statement: "jobs fetch it, run it and stop".
        let is_finite = |token: &Token| {
            token.is(class::MODAL | class::BE)
                || (!self.is_conditional && token.word.forms & form::BASE != 0)
        };
        let is_long = !self.is_conditional && self.clause.start + LOOKAHEAD < at;
        let words = self.tokens[self.clause.start..at]
            .iter()
            .skip(usize::from(!self.is_conditional));
        !is_long && !words.rev().take(4 * LOOKAHEAD).any(is_finite)
    }

    /// Whether the token `at` is a comma with an imperative and its object after it.
    fn opens_order(&self, at: usize) -> bool {
        if !self.has_shape(at, shape::COMMA) || self.clause.negated {
            return false;
        }
        let verb = at + 1 + usize::from(self.is(at + 1, class::CONJUNCTION));
        let shares_object =
            self.is(verb + 1, class::CONJUNCTION) && self.has_form(verb + 2, form::BASE);
        let object = verb + if shares_object { 3 } else { 1 };
        self.has_form(verb, form::BASE)
            && self.is(object, class::DETERMINER | class::PRONOUN | class::SYMBOL)
    }

    /// In "see if it exists, create it", "create" cannot share the subject of "exists".
    fn ends_singular_clause(&self, comma: usize) -> bool {
        let words = self.tokens[..comma]
            .iter()
            .rev()
            .take(2 * LOOKAHEAD)
            .take_while(|token| !token.is_verb);
        self.clause.verb.is_some()
            && self.opens_order(comma)
            && self.has_form(comma - 1, form::THIRD_PERSON)
            && words
                .clone()
                .any(|token| token.is(class::SUBORDINATOR | class::RELATIVE))
            && !words.clone().any(|token| {
                token.is(class::MODAL | class::INFINITIVE | class::PARTY | class::SELF)
                    || token.word.forms & form::BASE != 0
            })
    }

    pub(super) fn suspended(&mut self, at: usize) -> usize {
        if self.is(at, class::SEQUENCE) {
            if self.tokens[at - 1].joins() || self.is(at, class::INSISTENCE) {
                self.resume(at);
            }
        } else if self.is(at, class::PARTY) && self.is(at + 1, class::MODAL | class::INFINITIVE) {
            self.clause.place = Place::Reported;
        } else if self.has_shape(at, shape::COMMA) {
            if self.is(at + 1, class::SELF)
                || self.clause.asks_more
                || self.ends_singular_clause(at)
            {
                self.restart(at + 1);
            } else if self.is(at + 1, class::CONJUNCTION) && self.clause.verb.is_some() {
                self.clause.place = Place::Predicate;
            } else {
                // A series has begun inside the subordinate clause, so a later "and" belongs to it.
                self.clause.verb = None;
            }
        }
        at + 1
    }
}
