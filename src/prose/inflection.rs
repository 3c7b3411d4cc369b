//! Regular plurals and verb forms, so that the word lists hold dictionary forms only.

use super::word::{Forms, Key, WordId, form, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Portuguese,
}

impl Language {
    pub fn plural(self, noun: &str) -> Key {
        let (stem, ending) = match (self, noun.as_bytes()) {
            (Self::English, [.., b's' | b'x'] | [.., b's' | b'c', b'h']) => (noun, "es"),
            (Self::English, [.., before, b'y']) if !is_vowel(*before) => (chop(noun, 1), "ies"),
            (Self::Portuguese, _) if noun.ends_with("ão") => (chop(noun, "ão".len()), "ões"),
            (Self::Portuguese, [.., b'r' | b'z']) => (noun, "es"),
            (Self::Portuguese, [.., b'm']) => (chop(noun, 1), "ns"),
            (Self::Portuguese, [.., b'a' | b'e', b'l']) => (chop(noun, 1), "is"),
            _ => (noun, "s"),
        };
        Key::of(stem).with(ending)
    }

    /// The form of the extra spellings in an entry such as `write:written` or `fazer:faça`.
    pub fn irregular_form(self) -> Forms {
        match self {
            Self::English => form::PAST,
            Self::Portuguese => form::BASE,
        }
    }

    pub fn conjugate(self, verb: &str, mut add: impl FnMut(Key, Forms)) {
        match self {
            Self::English => {
                add(self.plural(verb), form::THIRD_PERSON);
                english_participles(verb, add);
            }
            Self::Portuguese => portuguese_forms(verb, add),
        }
    }
}

fn english_participles(verb: &str, mut add: impl FnMut(Key, Forms)) {
    let stem = match verb.as_bytes() {
        [.., b'e'] => Key::of(chop(verb, 1)),
        [.., before, b'y'] if !is_vowel(*before) => {
            add(Key::of(chop(verb, 1)).with("ied"), form::PAST);
            Key::of(verb)
        }
        // Whether the last letter doubles depends on stress, so both spellings are taken.
        [.., first, vowel, last] if !is_vowel(*first) && is_vowel(*vowel) && !is_vowel(*last) => {
            let doubled = Key::of(verb).with_lowercase(*last);
            add(doubled.with("ing"), form::GERUND);
            add(doubled.with("ed"), form::PAST);
            Key::of(verb)
        }
        _ => Key::of(verb),
    };
    add(stem.with("ing"), form::GERUND);
    add(stem.with("ed"), form::PAST);
}

fn portuguese_forms(verb: &str, mut add: impl FnMut(Key, Forms)) {
    let [present, gerund, participle] = match verb.as_bytes() {
        [.., b'a', b'r'] => ["a", "ando", "ado"],
        [.., b'e', b'r'] => ["e", "endo", "ido"],
        [.., b'i', b'r'] => ["e", "indo", "ido"],
        _ => return,
    };
    let stem = chop(verb, 2);
    let imperative = match verb.as_bytes() {
        [.., b'c', b'a', b'r'] => Key::of(chop(stem, 1)).with("que"),
        [.., b'g', b'a', b'r'] => Key::of(stem).with("ue"),
        [.., b'g', _, b'r'] => Key::of(chop(stem, 1)).with("ja"),
        [.., b'a', b'r'] => Key::of(stem).with("e"),
        _ => Key::of(stem).with("a"),
    };
    add(imperative, form::BASE);
    add(Key::of(stem).with(present), form::THIRD_PERSON);
    add(Key::of(stem).with(gerund), form::GERUND);
    add(Key::of(stem).with(participle), form::PAST);
}

fn chop(word: &str, bytes: usize) -> &str {
    &word[..word.len() - bytes]
}

pub fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u')
}

/// What the ending of a word that is in no list says about it.
pub fn shape_by_spelling(word: &str) -> WordId {
    let [first, .., a, b, c] = *word.as_bytes() else {
        return if word.starts_with(|first: char| first.is_ascii_digit()) {
            shape::NUMBER
        } else {
            shape::UNKNOWN
        };
    };
    match [a, b, c].map(|letter| letter.to_ascii_lowercase()) {
        [b'o', b'l', b'd'] if word.contains("-year") => shape::AGE,
        _ if first.is_ascii_digit() || is_spelled_number(word) => shape::NUMBER,
        [_, b'e' | b'o', b'r'] | [b'e' | b'i' | b'y', b'n' | b's', b't'] if is_agent_name(word) => {
            shape::AGENT_NAME
        }
        [b'i', b'n', b'g'] if word.len() > 5 => shape::ING_WORD,
        [_, b'e', b'd'] if word.len() > 4 => shape::ED_WORD,
        [_, b'l', b'y'] if word.len() > 5 => shape::LY_ADVERB,
        [b'n', b't', b'e'] if word.ends_with("mente") => shape::LY_ADVERB,
        [_, before, b's'] if before != b's' => shape::PLURAL,
        _ => shape::UNKNOWN,
    }
}

/// As in "forty-two".
fn is_spelled_number(word: &str) -> bool {
    const TENS: [&str; 8] = [
        "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
    ];
    word.ends_with(['e', 'o', 'r', 'x', 'n', 't'])
        && word
            .split_once('-')
            .is_some_and(|(tens, _)| TENS.contains(&tens))
}

/// As in "test-runner".
pub fn is_agent_name(word: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "-agent",
        "-runner",
        "-reviewer",
        "-specialist",
        "-engineer",
        "-developer",
        "-writer",
        "-auditor",
        "-analyst",
        "-manager",
        "-tester",
        "-builder",
    ];
    ENDINGS.iter().any(|ending| word.ends_with(ending))
}
