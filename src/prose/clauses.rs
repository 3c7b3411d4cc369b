//! Finds, for each word of a sentence, whether its clause tells the agent to act or not to act.
//!
//! One pass from left to right. At the start of a clause the reader waits for a subject or a verb;
//! after that it looks for the words that join, suspend or end the clause.

use super::outline::{Stance, label_stance};
use super::patterns::Patterns;
use super::tokens::Token;
use super::word::{Classes, Forms, class, form, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// The agent is told or allowed to do this, or is said to do it.
    Told,
    /// The agent is told not to do this.
    Forbidden,
    /// A plain statement, or a noun phrase that stands alone.
    Stated,
    /// A condition, a purpose, a denial, or what someone else does or says.
    Aside,
}

/// What a sentence leaves open for the list or the code after it.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    pub stance: Stance,
    /// Whether the sentence tells the agent to do anything.
    pub instructs: bool,
    /// Whether it opens with a condition or a setting, such as "during planning".
    pub is_conditional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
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
    /// In what someone else is asked to do, or too deep to follow.
    Reported,
}

#[derive(Clone, Copy)]
struct Clause {
    place: Place,
    negated: bool,
    /// The negation comes from a heading or lead-in, so the clause's own words can overrule it.
    inherits_negation: bool,
    has_subject: bool,
    /// The forms that the next verb may have.
    forms: Forms,
    /// The classes of the last verb.
    verb: Classes,
    mentions_party: bool,
    start: usize,
}

impl Clause {
    fn new(stance: Stance, start: usize) -> Self {
        let negated = stance == Stance::Forbids;
        Self {
            place: if stance == Stance::Quotes {
                Place::Reported
            } else {
                Place::Opening
            },
            negated,
            inherits_negation: negated,
            has_subject: false,
            forms: if stance == Stance::Neutral {
                form::BASE
            } else {
                form::BASE | form::GERUND
            },
            verb: 0,
            mentions_party: false,
            start,
        }
    }

    fn voice(&self) -> Voice {
        match self.place {
            Place::Predicate if self.negated => Voice::Forbidden,
            Place::Predicate => Voice::Told,
            Place::Opening | Place::Statement if !self.negated => Voice::Stated,
            _ => Voice::Aside,
        }
    }
}

/// Marks the voice of each token and the verbs that the agent is subject of.
///
/// With `describes_agent`, a sentence such as "Runs the tests" is taken to be about the agent.
pub fn read(
    tokens: &mut [Token],
    patterns: &Patterns,
    stance: Stance,
    describes_agent: bool,
) -> Ending {
    let mut reader = Reader {
        tokens,
        patterns,
        stance,
        clause: Clause::new(stance, 0),
        outside_brackets: None,
        ending: Ending {
            stance,
            instructs: false,
            is_conditional: false,
        },
    };
    if describes_agent {
        reader.clause.forms |= form::THIRD_PERSON;
    }
    let mut at = 0;
    while at < reader.tokens.len() {
        reader.tokens[at].voice = reader.clause.voice();
        at = reader.step(at);
    }
    Ending {
        stance: reader.stance,
        ..reader.ending
    }
}

struct Reader<'a> {
    tokens: &'a mut [Token],
    patterns: &'a Patterns,
    stance: Stance,
    clause: Clause,
    outside_brackets: Option<(Clause, Stance)>,
    ending: Ending,
}

/// How far the reader looks ahead, which keeps it linear.
const LOOKAHEAD: usize = 8;

impl Reader<'_> {
    fn is(&self, at: usize, classes: Classes) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(classes))
    }

    fn has_form(&self, at: usize, forms: Forms) -> bool {
        self.tokens
            .get(at)
            .is_some_and(|token| token.word.forms & forms != 0)
    }

    fn skip(&self, from: usize, classes: Classes) -> usize {
        (from..from + LOOKAHEAD)
            .find(|at| !self.is(*at, classes))
            .unwrap_or(from)
    }

    /// Reads the token `at`, and returns the next one to read.
    fn step(&mut self, at: usize) -> usize {
        if self.is(at, class::BREAK) {
            self.break_clause(at);
            return at + 1;
        }
        match self.clause.place {
            Place::Opening => return self.opening(at),
            Place::Introduction => self.introduction(at),
            Place::Predicate => return self.predicate(at),
            Place::Statement => return self.statement(at),
            Place::Suspended => self.suspended(at),
            Place::Reported => {}
        }
        at + 1
    }

    fn restart(&mut self, at: usize) {
        self.clause = Clause::new(self.stance, at);
    }

    fn break_clause(&mut self, at: usize) {
        let clause = self.clause;
        let is_empty = clause.start == at;
        match self.tokens[at].id() {
            shape::CROSS => self.stance = Stance::Quotes,
            shape::OPEN => {
                self.outside_brackets = Some((clause, self.stance));
                if clause.negated
                    || matches!(
                        clause.place,
                        Place::Reported | Place::Suspended | Place::Introduction
                    )
                {
                    self.stance = Stance::Quotes;
                }
            }
            shape::CLOSE => {
                if let Some(outside) = self.outside_brackets.take() {
                    (self.clause, self.stance) = outside;
                    return;
                }
            }
            // In "Never - ever - edit it" the dash ends nothing.
            shape::DASH if clause.place == Place::Opening && !is_empty => return,
            shape::COLON | shape::DASH if self.stance != Stance::Quotes => {
                let hands_over = clause.place == Place::Reported
                    || (clause.verb & class::ADVISE != 0 && !clause.negated)
                    || (clause.place == Place::Statement && clause.mentions_party);
                let label = label_stance(&self.tokens[clause.start..at], self.patterns);
                let is_colon = self.tokens[at].id() == shape::COLON;
                self.stance = label
                    .or((hands_over && is_colon).then_some(Stance::Quotes))
                    .unwrap_or(self.stance);
            }
            _ => {}
        }
        self.restart(at + 1);
        if self.tokens[at].id() == shape::SEMICOLON {
            self.clause.forms |= clause.forms & form::THIRD_PERSON;
        }
    }

    fn negate(&mut self) {
        self.clause.negated = true;
        self.clause.inherits_negation = false;
    }

    fn overrule_heading(&mut self) {
        if std::mem::take(&mut self.clause.inherits_negation) {
            self.clause.negated = false;
        }
    }

    fn take_verb(&mut self, at: usize, forms: Forms) {
        let token = &mut self.tokens[at];
        self.clause.place = Place::Predicate;
        self.clause.forms = forms;
        self.clause.verb = token.word.classes;
        self.clause.mentions_party = false;
        token.is_verb = true;
        token.voice = self.clause.voice();
        self.ending.instructs |= !self.clause.negated;
    }

    fn opening(&mut self, at: usize) -> usize {
        if let Some(verb) = self.linked_verb(at) {
            return verb;
        }
        if self.is(at, class::INSISTENCE) {
            self.overrule_heading();
        }
        let names_itself = self.is(at, class::DEMONSTRATIVE) && self.is(at + 1, class::AGENT);
        if self.is(at, class::SELF) || names_itself {
            self.overrule_heading();
            self.clause.has_subject = true;
            self.clause.forms = form::BASE | form::THIRD_PERSON;
            return at + 1 + usize::from(names_itself);
        } else if self.is(at, class::NEGATION) {
            // "Do not just describe it" forbids nothing.
            if self.is(at + 1, class::MERELY) {
                self.clause.place = Place::Suspended;
            } else {
                self.negate();
            }
        } else if self.is(at, class::REVERSAL)
            && !self.is(at + 1, class::DETERMINER)
            && self.has_form(at + 1, form::GERUND)
        {
            self.clause.negated ^= !self.clause.inherits_negation;
            self.clause.forms = form::GERUND;
        } else if self.is(
            at,
            class::MODAL
                | class::ADVERB
                | class::SEQUENCE
                | class::CONJUNCTION
                | class::PUNCTUATION,
        ) || self.tokens[at].id() == shape::NUMBER
        {
        } else if self.is(at, class::PREPOSITION) && self.is(at + 1, class::NEGATION) {
            // "Under no circumstances", "at no time".
            self.negate();
            return at + 3;
        } else if self.has_form(at, self.clause.forms) && !self.is(at + 1, class::BE | class::MODAL)
        {
            self.take_verb(at, self.clause.forms & self.tokens[at].word.forms);
        } else if self.is(at, class::BE) && self.clause.has_subject {
            self.take_verb(at, form::BASE);
        } else if self.is(at, class::SUBORDINATOR | class::PREPOSITION) || self.is_participle(at) {
            self.clause.place = Place::Introduction;
            self.ending.is_conditional = true;
        } else {
            self.clause.place = Place::Statement;
            self.clause.mentions_party = self.is(at, class::PARTY);
        }
        at + 1
    }

    fn is_participle(&self, at: usize) -> bool {
        self.has_form(at, form::PAST) && self.is(at + 1, class::PREPOSITION)
    }

    /// Reads past "are allowed to", "your job is to" or "hesitate to", up to the verb that counts.
    fn linked_verb(&mut self, from: usize) -> Option<usize> {
        if !self.is(from, class::LINK | class::REVERSAL | class::BE) {
            return None;
        }
        let (mut reversed, mut links) = (false, 0);
        for at in from..self.tokens.len().min(from + LOOKAHEAD) {
            let verb = self.skip(at + 1, class::ADVERB);
            let leads_on = self.is(at, class::INFINITIVE | class::MEANS | class::SELF) && links > 0;
            if leads_on
                && (self.has_form(verb, form::BASE | form::GERUND)
                    || self.is(verb, class::NEGATION))
            {
                self.clause.negated ^= reversed && !self.clause.inherits_negation;
                self.clause.forms = form::BASE | form::GERUND;
                return Some(at + 1);
            }
            if self.is(at, class::NEGATION | class::REVERSAL) {
                reversed = !reversed;
            } else if !self.is(
                at,
                class::LINK
                    | class::BE
                    | class::ADVERB
                    | class::DETERMINER
                    | class::CONJUNCTION
                    | class::MODAL,
            ) {
                break;
            }
            links += usize::from(self.is(at, class::LINK | class::REVERSAL | class::BE));
        }
        None
    }

    fn introduction(&mut self, at: usize) {
        let token = &self.tokens[at];
        if token.id() == shape::COMMA || token.is(class::SEQUENCE) {
            // "For example, ..." and "For the user, ..." change who is meant.
            let stance = label_stance(&self.tokens[self.clause.start..at], self.patterns);
            self.clause.place = if stance == Some(Stance::Quotes) && at - self.clause.start <= 2 {
                Place::Reported
            } else {
                Place::Opening
            };
            self.clause.start = at + 1;
        } else if token.is(class::EMPLOY) && self.has_form(at, form::BASE) && self.follows_noun(at)
        {
            // "If it has links use the browser": the comma was left out.
            let rest = &self.tokens[at..self.tokens.len().min(at + 4 * LOOKAHEAD)];
            if rest.iter().all(|token| token.id() != shape::COMMA) {
                self.take_verb(at, form::BASE);
            }
        }
    }

    fn follows_noun(&self, at: usize) -> bool {
        const NOT_NOUNS: Classes = class::DETERMINER
            | class::PREPOSITION
            | class::SELF
            | class::PRONOUN
            | class::PARTY
            | class::MODAL
            | class::NEGATION
            | class::CONJUNCTION
            | class::SUBORDINATOR
            | class::ADVERB;
        at >= self.clause.start + 3 && !self.is(at - 1, NOT_NOUNS)
    }

    fn predicate(&mut self, at: usize) -> usize {
        let next = self.skip(at + 1, class::ADVERB);
        if self.is(at, class::SEQUENCE) {
            self.resume(at);
        } else if self.tokens[at].joins() {
            self.coordinate(at);
        } else if self.is(at, class::WITHOUT)
            && self.clause.negated
            && self.has_form(next, form::GERUND | form::BASE)
        {
            // "Never finish without running it" is an order to run it.
            self.clause.negated = false;
            self.take_verb(next, form::GERUND | form::BASE);
            return next + 1;
        } else if self.is(at, class::MEANS)
            && self.has_form(next, form::GERUND)
            && self.clause.verb & class::ADVISE == 0
        {
            self.take_verb(next, form::GERUND | self.clause.forms);
            return next + 1;
        } else if self.is(at, class::INFINITIVE) && self.starts_infinitive(next) {
            if self.clause.mentions_party || self.clause.verb & class::ADVISE != 0 {
                self.clause.place = Place::Reported;
            } else if self.clause.verb & class::EMPLOY != 0 {
                self.take_verb(next, form::BASE);
                return next + 1;
            } else {
                self.clause.place = Place::Suspended;
            }
        } else if self.is(at, class::RELATIVE)
            && self.clause.verb & class::BE != 0
            && !self.clause.negated
            && self.is(at - 1, class::ROLE)
        {
            // "You are a reviewer who runs the tests."
            self.clause.place = Place::Opening;
            self.clause.forms = form::THIRD_PERSON | form::BASE;
        } else if self.is(at, class::RELATIVE)
            && (self.clause.mentions_party || self.clause.verb & class::ADVISE != 0)
        {
            self.clause.place = Place::Reported;
        } else if self.is(
            at,
            class::RELATIVE | class::SUBORDINATOR | class::NEGATION | class::MODAL | class::BE,
        ) {
            self.clause.place = Place::Suspended;
        } else if self.is(at, class::PARTY) {
            self.clause.mentions_party = true;
            if self.has_form(at + 1, form::BASE) && self.clause.verb & class::ADVISE != 0 {
                self.clause.place = Place::Reported;
            }
        }
        at + 1
    }

    /// Tells "to update the index" from "to test files".
    fn starts_infinitive(&self, at: usize) -> bool {
        self.has_form(at, form::BASE) && !self.is(at, class::DETERMINER)
    }

    /// After "and", "or" or a comma: another verb of the same subject, a new clause, or just a noun.
    fn coordinate(&mut self, at: usize) {
        let next = self.skip(at + 1, class::ADVERB | class::CONJUNCTION);
        let insists = (at + 1..next).any(|at| self.is(at, class::INSISTENCE));
        if self.is(next, class::SELF) || insists {
            self.restart(at + 1);
        } else if self.is(next, class::NEGATION | class::MODAL) {
            self.clause.place = Place::Opening;
            self.clause.forms |= form::BASE;
        } else if self.has_form(next, self.clause.forms) && !self.is_noun_in_series(next) {
            self.clause.place = Place::Opening;
        }
    }

    /// In "run unit, lint, and type checks", "lint" has no object and follows no verb.
    fn is_noun_in_series(&self, at: usize) -> bool {
        let has_no_object = self
            .tokens
            .get(at + 1)
            .is_none_or(|next| next.joins() || next.is(class::PUNCTUATION));
        has_no_object
            && !self.tokens[at.saturating_sub(3)..at]
                .iter()
                .rev()
                .find(|token| !token.joins())
                .is_some_and(|token| token.is_verb)
    }

    /// After "then", "but" or "so". A prohibition reaches over "then", and stops at "but".
    fn resume(&mut self, at: usize) {
        let Clause { forms, negated, .. } = self.clause;
        self.restart(at + 1);
        self.clause.forms |= forms & form::THIRD_PERSON;
        if self.is(at, class::INSISTENCE) {
            self.overrule_heading();
        } else {
            self.clause.negated |= negated;
        }
    }

    fn statement(&mut self, at: usize) -> usize {
        let after_comma = at > 0 && self.tokens[at - 1].joins();
        if self.is(at, class::SELF) && after_comma {
            self.restart(at);
            return self.opening(at);
        } else if self.is(at, class::SEQUENCE) && after_comma && !self.clause.mentions_party {
            self.restart(at + 1);
        } else if self.is(at, class::NEGATION) {
            self.clause.negated = true;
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

    fn suspended(&mut self, at: usize) {
        let has_verb = self.tokens[at.saturating_sub(4 * LOOKAHEAD).max(self.clause.start)..at]
            .iter()
            .any(|token| token.is_verb);
        if self.is(at, class::SEQUENCE)
            && (self.is(at - 1, class::PUNCTUATION | class::CONJUNCTION)
                || self.is(at, class::INSISTENCE))
        {
            self.resume(at);
        } else if self.tokens[at].id() == shape::COMMA && self.is(at + 1, class::SELF) {
            self.restart(at + 1);
        } else if self.tokens[at].id() == shape::COMMA
            && self.is(at + 1, class::CONJUNCTION)
            && has_verb
        {
            self.clause.place = Place::Predicate;
        } else if self.tokens[at].id() == shape::COMMA && !self.is(at + 1, class::SEQUENCE) {
            // A series has begun inside the subordinate clause, so a later "and" belongs to it.
            self.clause.start = at;
        } else if self.is(at, class::PARTY) && self.is(at + 1, class::MODAL | class::INFINITIVE) {
            self.clause.place = Place::Reported;
        }
    }
}
