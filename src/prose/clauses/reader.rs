//! What is known of the clause being read.

use crate::prose::patterns::Patterns;
use crate::prose::token::{Token, Voice};
use crate::prose::topic::Stance;
use crate::prose::word::{Classes, Forms, WordId, class, form};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// Before the verb, with no subject or with the agent as subject.
    Opening,
    /// In a phrase such as "if it fails," before the main clause.
    Introduction,
    /// After a verb whose subject is the agent.
    Predicate,
    /// In a clause with another subject, or in a bare noun phrase.
    Statement,
    /// In a subordinate clause; the main one may resume at the next comma.
    Suspended,
    /// In what someone else is asked to do, or is said to do.
    Reported,
}

#[derive(Clone, Copy)]
pub struct Clause {
    pub start: usize,
    pub place: Place,
    pub negated: bool,
    /// The negation comes from a heading or lead-in, so the clause's own words can overrule it.
    pub inherits_negation: bool,
    pub has_subject: bool,
    /// The forms that the next verb may have.
    pub forms: Forms,
    /// The classes of the agent's last verb, if it has had one.
    pub verb: Option<Classes>,
    pub mentions_party: bool,
    /// It opened with "do not just", so what is wanted follows the comma.
    pub asks_more: bool,
}

impl Clause {
    pub fn new(stance: Stance, start: usize) -> Self {
        let negated = stance == Stance::Forbids;
        Self {
            start,
            place: if stance == Stance::Quotes {
                Place::Reported
            } else {
                Place::Opening
            },
            negated,
            inherits_negation: negated,
            has_subject: false,
            forms: if matches!(stance, Stance::Neutral | Stance::Reports) {
                form::BASE
            } else {
                form::BASE | form::GERUND
            },
            verb: None,
            mentions_party: false,
            asks_more: false,
        }
    }

    pub fn verb_is(&self, classes: Classes) -> bool {
        self.verb.is_some_and(|verb| verb & classes != 0)
    }

    pub fn voice(&self) -> Voice {
        match self.place {
            Place::Predicate if self.verb_is(class::ADVISE) => Voice::Aside,
            Place::Predicate if self.negated => Voice::Forbidden,
            Place::Predicate => Voice::Told,
            Place::Opening | Place::Statement if !self.negated => Voice::Stated,
            _ => Voice::Aside,
        }
    }

    pub fn negate(&mut self) {
        self.negated = true;
        self.inherits_negation = false;
    }

    /// "Refuse to" negates, and "do not hesitate to" takes a negation back.
    pub fn reverse(&mut self) {
        self.negated ^= !self.inherits_negation;
    }

    pub fn overrule_heading(&mut self) {
        if std::mem::take(&mut self.inherits_negation) {
            self.negated = false;
        }
    }
}

pub struct Reader<'a> {
    pub tokens: &'a mut [Token],
    pub patterns: &'a Patterns,
    pub stance: Stance,
    pub clause: Clause,
    pub outside_brackets: Option<(Clause, Stance)>,
    pub instructs: bool,
    pub is_conditional: bool,
}

/// How far the reader looks ahead, which keeps it linear.
pub const LOOKAHEAD: usize = 8;

impl Reader<'_> {
    pub fn is(&self, at: usize, classes: Classes) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(classes))
    }

    pub fn has_shape(&self, at: usize, shape: WordId) -> bool {
        self.tokens.get(at).is_some_and(|token| token.id() == shape)
    }

    pub fn has_form(&self, at: usize, forms: Forms) -> bool {
        self.tokens
            .get(at)
            .is_some_and(|token| token.word.forms & forms != 0)
    }

    pub fn skip(&self, from: usize, classes: Classes) -> usize {
        (from..from + LOOKAHEAD)
            .find(|at| !self.is(*at, classes))
            .unwrap_or(from)
    }

    pub fn restart(&mut self, at: usize) {
        self.clause = Clause::new(self.stance, at);
    }

    /// Takes the token `at` as the agent's verb, and returns the next one to read.
    pub fn take_verb(&mut self, at: usize, forms: Forms) -> usize {
        let token = &mut self.tokens[at];
        token.is_verb = true;
        token.voice = if self.clause.negated {
            Voice::Forbidden
        } else {
            Voice::Told
        };
        self.clause.place = Place::Predicate;
        self.clause.forms = forms;
        self.clause.verb = Some(token.word.classes);
        self.clause.mentions_party = false;
        self.instructs |= !self.clause.negated;
        at + 1
    }
}
