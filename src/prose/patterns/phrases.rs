//! Where noun phrases and clauses end, which bounds the gaps in a pattern.

use crate::prose::token::{Token, Voice};
use crate::prose::word::{Classes, class, form, shape};

pub const LONGEST_PHRASE: usize = 7;
pub const LONGEST_CLAUSE: usize = 16;
const ENDS_CLAUSE: Classes = class::BREAK | class::SUBORDINATOR | class::RELATIVE | class::NEGATION;

/// Skips verbs that share an object with the one at `verb`, as in "create or update the file".
pub fn object_of(tokens: &[Token], verb: usize) -> usize {
    let mut object = verb + 1;
    let mut joined = false;
    for (at, token) in tokens.iter().enumerate().skip(object).take(LONGEST_PHRASE) {
        if token.joins() {
            joined = true;
        } else if joined && token.word.forms & tokens[verb].word.forms != 0 {
            (object, joined) = (at + 1, false);
        } else {
            break;
        }
    }
    object
}

pub fn continues_phrase(tokens: &[Token], start: usize, at: usize) -> bool {
    let token = &tokens[at];
    let opens_another = at > start
        && token.is(class::DETERMINER)
        && !tokens[at - 1].is(class::DETERMINER | class::ADVERB)
        && !tokens[at - 1].joins();
    let stops = ENDS_CLAUSE | class::PREPOSITION | class::MODAL | class::BE | class::SEQUENCE;
    let dangles = at == start && token.joins();
    !(token.is(stops) || token.is_verb || opens_another || dangles)
}

pub fn continues_clause(tokens: &[Token], at: usize) -> bool {
    let token = &tokens[at];
    // In "apply the rules listed in `a.md`", the file is a source and not a target.
    if token.is(class::CITING)
        && tokens
            .get(at + 1)
            .is_some_and(|next| next.is(class::PREPOSITION))
    {
        return false;
    }
    // In "notes and work items" and "the cause and fix to", the word after "and" only looks like a verb.
    let may_be_noun = at >= 2
        && tokens[at - 1].is(class::CONJUNCTION)
        && tokens.get(at + 1).is_some_and(|next| {
            next.is(class::INFINITIVE) || (next.is_plural() && tokens[at - 2].is_plural())
        });
    let is_new_action = token.is_verb && token.voice != Voice::Aside && !may_be_noun;
    token.id() == shape::OPEN
        || token.id() == shape::CLOSE
        || !(token.is(ENDS_CLAUSE) || is_new_action)
}

pub fn ends_clause(tokens: &[Token], at: usize) -> bool {
    tokens.get(at).is_none_or(|token| {
        token.is(class::PUNCTUATION | class::CONJUNCTION | class::SEQUENCE)
            && token.id() != shape::SLASH
    })
}

/// Tells "edit the file" from "edit the file list", and "run tests" from "build scripts are slow".
pub fn is_head(tokens: &[Token], at: usize) -> bool {
    const MAY_FOLLOW: Classes = class::PUNCTUATION
        | class::PREPOSITION
        | class::CONJUNCTION
        | class::SEQUENCE
        | class::SUBORDINATOR
        | class::RELATIVE
        | class::DETERMINER
        | class::ADVERB
        | class::SELF
        | class::PRONOUN
        | class::MEANS
        | class::SYMBOL;
    let opens_phrase = |at: usize| {
        tokens
            .get(at)
            .is_some_and(|token| !token.is(class::PUNCTUATION))
    };
    tokens.get(at + 1).is_none_or(|next| {
        // Neither a path nor a plural qualifies the next noun, short of "the `a.md` format".
        if tokens[at].id() == shape::PATH || tokens[at].is_plural() {
            return !next.is(class::LIKENESS | class::BE | class::MODAL);
        }
        next.is(MAY_FOLLOW)
            || (next.word.forms & (form::GERUND | form::PAST) != 0 && opens_phrase(at + 2))
    })
}
