//! What is weighed in a sentence: each stem, alone, with its voice, and with the stem before it.

use super::super::clauses::Voice;
use super::super::tokens::Token;
use super::super::word::{class, shape};

/// Calls `found` with the parts of each feature's name.
pub fn each(text: &str, tokens: &[Token], mut found: impl FnMut(&[&str])) {
    found(&["<sentence>"]);
    let stems: Vec<&str> = tokens.iter().map(|token| stem_of(text, token)).collect();
    for (at, (token, stem)) in tokens
        .iter()
        .zip(&stems)
        .enumerate()
        .filter(|(_, (token, _))| token.id() != shape::STOP)
    {
        found(&["<word>"]);
        // Saying a word twice is no more evidence than saying it once.
        if !stems[..at].contains(stem) {
            found(&[stem]);
            found(&[stem, "/", voice(token)]);
            found(&[stems[..at].last().unwrap_or(&"^"), " ", stem]);
        }
    }
}

fn voice(token: &Token) -> &'static str {
    match (token.voice, token.is_verb) {
        (Voice::Told, true) => "do",
        (Voice::Told, false) => "told",
        (Voice::Forbidden, true) => "don't",
        (Voice::Forbidden, false) => "forbidden",
        (Voice::Stated, _) => "stated",
        (Voice::Aside, _) => "aside",
    }
}

/// Crude, but the same for a word that no list has as for one that is listed.
fn stem_of<'a>(text: &'a str, token: &Token) -> &'a str {
    const LONGEST: usize = 7;
    const SHORTEST: usize = 3;
    if token.is(class::SYMBOL | class::PUNCTUATION) {
        return shape::NAMES[usize::from(token.id())];
    }
    let word = &text[token.span.clone()];
    let ends_in = |ending: &&str| {
        word.len() >= SHORTEST + ending.len()
            && word.as_bytes()[word.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
    };
    let ending = ["ing", "ed", "es", "'s", "s", "e"]
        .into_iter()
        .find(ends_in)
        .map_or(0, str::len);
    let stem = &word[..word.len() - ending];
    stem.char_indices()
        .nth(LONGEST)
        .map_or(stem, |(end, _)| &stem[..end])
}
