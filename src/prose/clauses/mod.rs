//! Finds, for each word of a sentence, whether its clause tells the agent to act or not to act.
//!
//! One pass from left to right. At the start of a clause the reader waits for a subject or a verb
//! (`opening`); after that it looks for the words that join, suspend or end the clause (`rest`).

mod breaks;
mod opening;
mod reader;
mod rest;

use super::patterns::Patterns;
use super::token::Token;
use super::topic::Stance;
use super::word::{class, form};
use reader::{Clause, Place, Reader};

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

impl Reader<'_> {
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
}
