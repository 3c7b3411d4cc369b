//! Edits that take words out of a sentence and leave its grammar and its Markdown whole.

use std::ops::Range;

use super::inflection::is_vowel;

#[derive(Debug)]
pub struct Cut {
    pub span: Range<usize>,
    pub replacement: String,
}

impl Cut {
    pub fn remove(span: Range<usize>) -> Self {
        Self {
            span,
            replacement: String::new(),
        }
    }

    /// Replaces words inside a sentence, without leaving half of a pair of emphasis marks.
    pub fn words(text: &str, mut span: Range<usize>, replacement: &str) -> Self {
        let mut replacement = replacement.to_owned();
        let inside = &text[span.clone()];
        let odd = |mark: &str| inside.matches(mark).count() % 2 == 1;
        if let Some(mark) = ["**", "*", "__"].into_iter().find(|mark| odd(mark)) {
            if text[..span.start].ends_with(mark) && !inside.starts_with([' ', ',']) {
                span.start -= mark.len();
            } else if text[span.end..].starts_with(mark) {
                span.end += mark.len();
            } else {
                replacement.push_str(mark);
            }
        }
        Self { span, replacement }
    }

    /// Removes the opening words of a sentence, and gives the next word a capital.
    pub fn opening(text: &str, span: Range<usize>) -> [Self; 2] {
        let first = text[span.end..]
            .chars()
            .next()
            .filter(|letter| letter.is_lowercase());
        let capital = Self {
            span: span.end..span.end + first.map_or(0, char::len_utf8),
            replacement: first.into_iter().flat_map(char::to_uppercase).collect(),
        };
        [Self::words(text, span, ""), capital]
    }

    /// Makes the English article at `span` agree with the word that will follow it.
    pub fn article(text: &str, span: Range<usize>, next_word: &str) -> Option<Self> {
        let (letter, rest) = text[span.clone()].split_at_checked(1)?;
        if !letter.eq_ignore_ascii_case("a") || !matches!(rest, "" | "n") {
            return None;
        }
        let ending = if starts_with_vowel_sound(next_word) {
            "n"
        } else {
            ""
        };
        Some(Self {
            span,
            replacement: format!("{letter}{ending}"),
        })
    }
}

fn starts_with_vowel_sound(word: &str) -> bool {
    let word = word.trim_start_matches('`');
    let lower = word.to_ascii_lowercase();
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| lower.starts_with(prefix));
    let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
    let is_pronounced = capitals > 3 && lower.bytes().skip(1).take(2).any(is_vowel);
    match word.as_bytes() {
        [first, ..] if capitals > 1 && !is_pronounced => b"AEFHILMNORSX".contains(first),
        _ if starts_with(&["uni", "use", "usa", "uti", "ubu", "eu", "one-"]) => false,
        _ => starts_with(&["honest", "hour"]) || lower.bytes().next().is_some_and(is_vowel),
    }
}

/// Applies cuts that are in the order of the text.
pub fn apply(text: &str, cuts: &[Cut]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for cut in cuts {
        result.push_str(&text[copied..cut.span.start.max(copied)]);
        result.push_str(&cut.replacement);
        copied = copied.max(cut.span.end);
    }
    result.push_str(&text[copied..]);
    result
}
