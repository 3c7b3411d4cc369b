//! The words and patterns of one language.

use rustc_hash::FxHashMap;

use super::inflection::Language;
use super::patterns::Patterns;
use super::word::{Key, Word, WordId, shape};

pub struct Lexicon {
    pub language: Language,
    pub patterns: Patterns,
    pub ids: FxHashMap<Key, WordId>,
    pub words: Vec<Word>,
}

impl Lexicon {
    pub fn id(&self, key: Key) -> WordId {
        self.ids.get(&key).copied().unwrap_or(shape::UNKNOWN)
    }

    pub fn word(&self, id: WordId) -> Word {
        self.words[usize::from(id)]
    }
}
