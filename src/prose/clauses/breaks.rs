//! Colons, dashes and brackets, which end a clause and may change the stance of the next.

use super::reader::{LOOKAHEAD, Place, Reader};
use crate::prose::outline::label_stance;
use crate::prose::token::Voice;
use crate::prose::topic::Stance;
use crate::prose::word::{class, form, shape};

impl Reader<'_> {
    pub(super) fn break_clause(&mut self, at: usize) {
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
