//! Finds, for each word of a sentence, whether its clause tells the agent to act or not to act.
//!
//! One pass from left to right. At the start of a clause the reader waits for a subject or a verb
//! (`opening`); after that it looks for the words that join, suspend or end the clause (`rest`).

mod opening;
mod rest;

use super::outline::{Stance, label_stance};
use super::patterns::Patterns;
use super::tokens::Token;
use super::word::{Classes, Forms, WordId, class, form, shape};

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

/// What is known of a sentence once it has been read.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// What it leaves open for the list or the code after it.
    pub stance: Stance,
    /// Whether it tells the agent to do anything.
    pub instructs: bool,
    /// Whether it opens with a condition or a setting, such as "during planning".
    pub is_conditional: bool,
}

/// Marks the voice of each token, and the verbs whose subject is the agent.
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
        instructs: false,
        is_conditional: false,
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
        instructs: reader.instructs,
        is_conditional: reader.is_conditional,
    }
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
    /// In what someone else is asked to do, or is said to do.
    Reported,
}

#[derive(Clone, Copy)]
struct Clause {
    start: usize,
    place: Place,
    negated: bool,
    /// The negation comes from a heading or lead-in, so the clause's own words can overrule it.
    inherits_negation: bool,
    has_subject: bool,
    /// The forms that the next verb may have.
    forms: Forms,
    /// The classes of the agent's last verb, if it has had one.
    verb: Option<Classes>,
    mentions_party: bool,
    /// It opened with "do not just", so what is wanted follows the comma.
    asks_more: bool,
}

impl Clause {
    fn new(stance: Stance, start: usize) -> Self {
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

    fn verb_is(&self, classes: Classes) -> bool {
        self.verb.is_some_and(|verb| verb & classes != 0)
    }

    fn voice(&self) -> Voice {
        match self.place {
            Place::Predicate if self.verb_is(class::ADVISE) => Voice::Aside,
            Place::Predicate if self.negated => Voice::Forbidden,
            Place::Predicate => Voice::Told,
            Place::Opening | Place::Statement if !self.negated => Voice::Stated,
            _ => Voice::Aside,
        }
    }

    fn negate(&mut self) {
        self.negated = true;
        self.inherits_negation = false;
    }

    /// "Refuse to" negates, and "do not hesitate to" takes a negation back.
    fn reverse(&mut self) {
        self.negated ^= !self.inherits_negation;
    }

    fn overrule_heading(&mut self) {
        if std::mem::take(&mut self.inherits_negation) {
            self.negated = false;
        }
    }
}

struct Reader<'a> {
    tokens: &'a mut [Token],
    patterns: &'a Patterns,
    stance: Stance,
    clause: Clause,
    outside_brackets: Option<(Clause, Stance)>,
    instructs: bool,
    is_conditional: bool,
}

/// How far the reader looks ahead, which keeps it linear.
const LOOKAHEAD: usize = 8;

impl Reader<'_> {
    fn is(&self, at: usize, classes: Classes) -> bool {
        self.tokens.get(at).is_some_and(|token| token.is(classes))
    }

    fn has_shape(&self, at: usize, shape: WordId) -> bool {
        self.tokens.get(at).is_some_and(|token| token.id() == shape)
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
            Place::Opening => self.opening(at),
            Place::Introduction => self.introduction(at),
            Place::Predicate => self.predicate(at),
            Place::Statement => self.statement(at),
            Place::Suspended => self.suspended(at),
            Place::Reported => at + 1,
        }
    }

    fn restart(&mut self, at: usize) {
        self.clause = Clause::new(self.stance, at);
    }

    /// Takes the token `at` as the agent's verb, and returns the next one to read.
    fn take_verb(&mut self, at: usize, forms: Forms) -> usize {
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

    fn break_clause(&mut self, at: usize) {
        let clause = self.clause;
        match self.tokens[at].id() {
            shape::CROSS => self.stance = Stance::Quotes,
            shape::OPEN => {
                self.outside_brackets = Some((clause, self.stance));
                let is_advice = clause.verb_is(class::ADVISE);
                if clause.negated
                    || is_advice
                    || matches!(clause.place, Place::Reported | Place::Introduction)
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
            // In "Never - ever - edit it" a dash ends nothing.
            shape::DASH
                if clause.place == Place::Opening
                    && clause.start < at
                    && self.brackets_aside(at) =>
            {
                return;
            }
            shape::COLON | shape::DASH if self.stance != Stance::Quotes => self.end_label(at),
            _ => {}
        }
        self.restart(at + 1);
        if self.has_shape(at, shape::SEMICOLON) {
            self.clause.forms |= clause.forms & form::THIRD_PERSON;
        }
    }

    fn brackets_aside(&self, dash: usize) -> bool {
        (dash.saturating_sub(3)..dash + 4)
            .any(|other| other != dash && self.has_shape(other, shape::DASH))
    }

    /// As in "Edit files: no".
    fn answers_no(&self, colon: usize) -> bool {
        let denies = self.is(colon + 1, class::NEGATION | class::REVERSAL)
            || self.has_shape(colon + 1, shape::CROSS);
        denies
            && self.tokens[colon + 2..]
                .iter()
                .take(LOOKAHEAD)
                .all(|token| token.is(class::PUNCTUATION | class::LINK))
    }

    /// What stands before a colon or a dash may forbid what follows, or hand it to someone else.
    fn end_label(&mut self, at: usize) {
        let clause = self.clause;
        // "`chore`: remove a dependency" explains a term.
        let is_glossary = at == 1 && self.has_shape(0, shape::CODE);
        let hands_over = is_glossary
            || clause.place == Place::Reported
            || (clause.verb_is(class::ADVISE) && !clause.negated)
            || (clause.mentions_party && self.is(at - 1, class::INFINITIVE))
            || (clause.place == Place::Statement
                && (clause.mentions_party || self.is(at - 1, class::MODAL | class::INFINITIVE)));
        // The list under "Never change the machine:" is at best doubtful.
        let forbids =
            clause.negated && !clause.inherits_negation && clause.place != Place::Statement;
        let lists_offences = forbids && at + 1 == self.tokens.len();
        let label = label_stance(&self.tokens[clause.start..at], self.patterns);
        // "If not:" forbids nothing.
        let is_condition =
            |stance: &Stance| *stance == Stance::Forbids && clause.place == Place::Introduction;
        if self.answers_no(at) {
            self.tokens[clause.start..at]
                .iter_mut()
                .for_each(|token| token.voice = Voice::Aside);
        } else if let Some(stance) = label.filter(|stance| !is_condition(stance)) {
            self.stance = stance;
        } else if (hands_over || lists_offences) && self.has_shape(at, shape::COLON) {
            self.stance = Stance::Quotes;
        }
    }
}
