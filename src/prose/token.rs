//! One word or mark of a sentence.

use std::ops::Range;

use super::word::{Classes, Word, WordId, class, form, shape};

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

#[derive(Clone, Debug)]
pub struct Token {
    pub span: Range<usize>,
    pub word: Word,
    /// Set when its clause is read, like `is_verb`.
    pub voice: Voice,
    pub is_verb: bool,
}

impl Token {
    pub fn id(&self) -> WordId {
        self.word.id
    }

    pub fn is(&self, classes: Classes) -> bool {
        self.word.classes & classes != 0
    }

    /// Whether it has no class and is no form of a verb, as a name or an unlisted word has not.
    pub fn is_plain(&self) -> bool {
        !self.is(!class::HAS_PLURAL) && self.word.forms == 0
    }

    /// A verb in -s looks the same.
    pub fn is_plural(&self) -> bool {
        let Word {
            id,
            lemma,
            forms,
            classes,
            ..
        } = self.word;
        id == shape::PLURAL
            || (lemma != id
                && forms & (form::GERUND | form::PAST) == 0
                && classes & (class::SYMBOL | class::ADVERB) == 0)
    }

    /// Whether it joins the members of a series.
    pub fn joins(&self) -> bool {
        self.is(class::CONJUNCTION) || self.id() == shape::COMMA
    }
}

/// The text from the first token to the last.
pub fn span_of(tokens: &[Token]) -> Range<usize> {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.span.start..last.span.end,
        _ => 0..0,
    }
}
