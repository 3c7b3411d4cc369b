//! The start of a clause: its subject, its negation, and the verb that counts.

use super::reader::{LOOKAHEAD, Place, Reader};
use crate::prose::outline::label_stance;
use crate::prose::token::Token;
use crate::prose::topic::Stance;
use crate::prose::word::{Classes, class, form, shape};

const BEFORE_VERB: Classes =
    class::MODAL | class::ADVERB | class::SEQUENCE | class::CONJUNCTION | class::PUNCTUATION;

impl Reader<'_> {
    pub(super) fn opening(&mut self, at: usize) -> usize {
        let is_inverted = at == 0
            && self.is(at, class::OBLIGATION)
            && self.is(at + 1, class::DETERMINER | class::SELF);
        if !is_inverted && let Some(verb) = self.linked_verb(at) {
            return verb;
        }
        if self.is(at, class::INSISTENCE) {
            self.clause.overrule_heading();
        }
        let names_itself = self.names_itself(at);
        if self.is(at, class::SELF) || names_itself {
            self.clause.overrule_heading();
            self.clause.has_subject = true;
            self.clause.forms = form::BASE | form::THIRD_PERSON;
            return at + 1 + usize::from(names_itself);
        }
        if self.is(at, class::PREPOSITION) && self.is(at + 1, class::NEGATION) {
            // "Under no circumstances", "at no time".
            self.clause.negate();
            return at + 3;
        }
        if is_inverted {
            // "Should the build fail," is a condition.
            self.clause.place = Place::Introduction;
        } else if self.is(at, class::NEGATION) && self.is(at + 1, class::MERELY) {
            // "Do not just describe it" forbids nothing.
            self.clause.place = Place::Suspended;
            self.clause.asks_more = true;
        } else if self.is(at, class::NEGATION) {
            self.clause.negate();
        } else if self.is(at, class::REVERSAL) && self.has_form(at + 1, form::GERUND) {
            self.clause.reverse();
            self.clause.forms = form::GERUND;
        } else if !self.is(at, BEFORE_VERB) && !self.has_shape(at, shape::NUMBER) {
            return self.first_content_word(at);
        }
        at + 1
    }

    /// "This agent" anywhere, and "the agent" as the first words of a sentence.
    fn names_itself(&self, at: usize) -> bool {
        let is_definite = at == 0
            && self.is(at, class::DEFINITE)
            && self.is(at + 1, class::SOLE_AGENT)
            && (self.has_form(at + 2, form::THIRD_PERSON)
                || self.is(at + 2, class::MODAL | class::BE));
        is_definite || (self.is(at, class::DEMONSTRATIVE) && self.is(at + 1, class::AGENT))
    }

    fn first_content_word(&mut self, at: usize) -> usize {
        let forms = self.clause.forms & self.tokens[at].word.forms;
        let is_participle = self.has_form(at, form::PAST)
            && self.is(at + 1, class::PREPOSITION)
            && !self.clause.has_subject;
        if forms != 0 && !self.is_subject(at) {
            return self.take_verb(at, forms);
        } else if self.is(at, class::SUBORDINATOR | class::PREPOSITION) || is_participle {
            self.clause.place = Place::Introduction;
            self.is_conditional = true;
        } else if self.clause.has_subject
            && self.tokens[at].word.forms == form::PAST
            && self.is(at - 1, class::PERFECT)
        {
            // "I've created the plan" reports a deed, and orders none.
            self.clause.place = Place::Reported;
        } else if self.clause.has_subject || self.is_unlisted_imperative(at) {
            return self.take_verb(at, self.clause.forms);
        } else {
            self.clause.place = Place::Statement;
            self.clause.mentions_party = self.is(at, class::PARTY);
        }
        at + 1
    }

    /// "Build" is no verb in "build scripts are slow".
    fn is_subject(&self, at: usize) -> bool {
        const FINITE: Classes = class::BE | class::MODAL;
        const NOT_NOUNS: Classes = class::PRONOUN
            | class::SELF
            | class::DETERMINER
            | class::RELATIVE
            | class::SUBORDINATOR
            | BEFORE_VERB;
        let is_compound = self.is(at + 2, FINITE) && !self.is(at + 1, NOT_NOUNS);
        // "Download links in the README should work" has no verb but the modal's.
        let is_long = self.has_plural(at + 1)
            && self.is(at + 2, class::PREPOSITION)
            && self.ends_in_modal(at + 3);
        let is_plural = self.has_plural(at) && self.is(at + 1, class::PURPOSE);
        self.is(at + 1, FINITE)
            || (!self.clause.has_subject && (is_plural || is_compound || is_long))
    }

    fn has_plural(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(Token::is_plural)
    }

    /// Whether a noun phrase runs from the token `from` to a modal verb.
    fn ends_in_modal(&self, from: usize) -> bool {
        const NOT_NOUNS: Classes = class::SELF
            | class::RELATIVE
            | class::SUBORDINATOR
            | class::PARTY
            | class::PREPOSITION
            | BEFORE_VERB;
        (from..from + 4)
            .find(|at| self.is(*at, NOT_NOUNS))
            .is_some_and(|at| self.is(at, class::MODAL))
    }

    /// A word that opens a clause and has an article after it is a verb, listed or not.
    fn is_unlisted_imperative(&self, at: usize) -> bool {
        self.tokens[at].is_plain()
            && !self.has_plural(at)
            && self.is(at + 1, class::DETERMINER | class::PRONOUN)
    }

    /// Reads past "are allowed to", "your job is to" or "hesitate to", up to the verb that counts.
    fn linked_verb(&mut self, from: usize) -> Option<usize> {
        const LINKS: Classes = class::LINK | class::REVERSAL | class::BE;
        const BETWEEN: Classes =
            class::ADVERB | class::DETERMINER | class::CONJUNCTION | class::MODAL | class::SELF;
        if !self.is(from, LINKS) {
            return None;
        }
        let mut reversed = self.is(from, class::REVERSAL);
        for at in from + 1..from + LOOKAHEAD {
            let verb = self.skip(at + 1, class::ADVERB);
            let forms = if self.is(at, class::PURPOSE) {
                form::GERUND
            } else {
                form::BASE
            };
            if self.is(at, class::INFINITIVE | class::PURPOSE | class::SELF)
                && (self.has_form(verb, forms) || self.is(verb, class::NEGATION))
            {
                if reversed {
                    self.clause.reverse();
                }
                self.clause.forms = forms;
                return Some(at + 1);
            }
            // As in "it is up to you to".
            let names_agent = self.is(at, class::INFINITIVE) && self.is(at + 1, class::SELF);
            if self.is(at, class::NEGATION | class::REVERSAL) {
                reversed = !reversed;
            } else if !self.is(at, LINKS | BETWEEN) && !names_agent {
                break;
            }
        }
        None
    }

    pub(super) fn introduction(&mut self, at: usize) -> usize {
        // "As lead you may": a subject of its own ends a phrase, though not an "if" clause.
        let is_phrase =
            self.is(self.clause.start, class::PREPOSITION) && at > self.clause.start + 1;
        if is_phrase
            && self.is(at, class::SELF)
            && self.is(at + 1, class::MODAL | class::BE | class::LINK)
            && (self.is(at - 1, class::ROLE)
                || (self.is(at + 1, class::MODAL) && !self.has_comma_after(at)))
        {
            self.clause.place = Place::Opening;
            return at;
        } else if self.has_shape(at, shape::COMMA) || self.is(at, class::SEQUENCE) {
            // "For example," turns the main clause into an example.
            let phrase = &self.tokens[self.clause.start..at];
            let quotes =
                phrase.len() <= 2 && label_stance(phrase, self.patterns) == Some(Stance::Quotes);
            self.clause.place = if quotes {
                Place::Reported
            } else {
                Place::Opening
            };
            self.clause.start = at + 1;
        } else if self.lacks_comma_before(at) {
            return self.take_verb(at, form::BASE);
        }
        at + 1
    }

    /// As in "if it has links use the browser".
    fn lacks_comma_before(&self, at: usize) -> bool {
        const NOT_NOUNS: Classes = class::DETERMINER
            | class::PREPOSITION
            | class::SELF
            | class::PRONOUN
            | class::PARTY
            | class::NEGATION
            | class::SUBORDINATOR
            | BEFORE_VERB;
        at >= self.clause.start + 3
            && self.has_form(at, form::BASE)
            && (self.is(at, class::EMPLOY)
                || self.has_shape(at + 1, shape::COMMAND)
                || self.is_hurried(at))
            && !self.is(at - 1 - usize::from(self.is_hurried(at)), NOT_NOUNS)
            && !self.has_comma_after(at)
    }

    fn has_comma_after(&self, at: usize) -> bool {
        (at..at + 4 * LOOKAHEAD).any(|later| self.has_shape(later, shape::COMMA))
    }

    /// As in "if it fails immediately delete the file".
    fn is_hurried(&self, verb: usize) -> bool {
        self.is(verb - 1, class::ADVERB)
            && self.is(verb + 1, class::DETERMINER)
            && !self.is(verb - 2, class::BE)
    }
}
