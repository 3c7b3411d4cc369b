//! What is known about one word, and the key by which it is looked up.

pub type WordId = u16;

/// A set of grammatical classes. Each is filled from the list of the same name.
pub type Classes = u64;

pub mod class {
    use super::Classes;

    /// Not a list: the loader has already added this word's plural.
    pub const HAS_PLURAL: Classes = 1 << 63;

    macro_rules! classes {
        ($($constant:ident = $bit:literal, $list:literal;)*) => {
            $(pub const $constant: Classes = 1 << $bit;)*
            pub const BY_LIST: &[(&str, Classes)] = &[$(($list, $constant)),*];
        };
    }

    classes! {
        DETERMINER = 0, "determiner";
        PREPOSITION = 1, "preposition";
        CONJUNCTION = 2, "conjunction";
        SEQUENCE = 3, "sequence";
        SUBORDINATOR = 4, "subordinator";
        RELATIVE = 5, "relative";
        NEGATION = 6, "negation";
        ADVERB = 7, "adverb";
        MODAL = 8, "modal";
        BE = 9, "be";
        SELF = 10, "self";
        PARTY = 11, "party";
        LINK = 12, "link";
        REVERSAL = 13, "reversal";
        INFINITIVE = 14, "infinitive";
        MEANS = 15, "means";
        WITHOUT = 16, "without";
        EMPLOY = 17, "employ";
        INSISTENCE = 18, "insistence";
        MERELY = 19, "merely";
        PRONOUN = 20, "pronoun";
        AGENT = 21, "agent";
        DEMONSTRATIVE = 22, "demonstrative";
        ADVISE = 23, "advise";
        PUNCTUATION = 24, "punctuation";
        BREAK = 25, "break";
        SYMBOL = 26, "symbol";
        ENGLISH = 27, "english";
        PORTUGUESE = 28, "portuguese";
        ROLE = 29, "role";
        IDLE = 30, "idle";
        OPENER = 31, "opener";
        ACCOMPANIMENT = 32, "accompaniment";
        SCOPE = 33, "scope";
        PURPOSE = 34, "purpose";
        GENERIC = 35, "generic";
        INTENSIFIER = 36, "intensifier";
        OBLIGATION = 37, "obligation";
        ATTEND = 38, "attend";
        ASSERT = 39, "assert";
        ENTAIL = 40, "entail";
        CITING = 41, "citing";
        THIRD_PERSON = 42, "third-person";
        PERIOD = 43, "period";
        DEFINITE = 44, "definite";
        SOLE_AGENT = 45, "sole-agent";
        OWN = 46, "own";
        BEFOREHAND = 47, "beforehand";
        INSTRUMENT = 48, "instrument";
        CONCESSION = 49, "concession";
        LEISURE = 50, "leisure";
        DUTY = 51, "job";
        POINTER = 52, "pointer";
        LIKENESS = 53, "likeness";
        PERFECT = 54, "perfect";
    }
}

/// A set of verb forms.
pub type Forms = u8;

pub mod form {
    use super::Forms;

    /// The imperative or the infinitive.
    pub const BASE: Forms = 1;
    pub const THIRD_PERSON: Forms = 2;
    pub const GERUND: Forms = 4;
    pub const PAST: Forms = 8;
}

/// Tokens that are known by their look. Every lexicon gives them these ids.
pub mod shape {
    use super::WordId;

    macro_rules! shapes {
        ($($constant:ident = $id:literal, $name:literal;)*) => {
            $(pub const $constant: WordId = $id;)*
            pub const NAMES: &[&str] = &[$($name),*];
        };
    }

    shapes! {
        UNKNOWN = 0, "<unknown>";
        COMMA = 1, ",";
        COLON = 2, ":";
        SEMICOLON = 3, ";";
        DASH = 4, "<dash>";
        OPEN = 5, "<open>";
        CLOSE = 6, "<close>";
        SLASH = 7, "/";
        STOP = 8, "<stop>";
        QUESTION = 9, "<question>";
        CROSS = 10, "<cross>";
        NUMBER = 11, "<number>";
        QUOTE = 12, "<quote>";
        CODE = 13, "<code>";
        CALL = 14, "<call>";
        COMMAND = 15, "<command>";
        PATH = 16, "<path>";
        URL = 17, "<url>";
        SHELL_TOOL = 18, "<shell-tool>";
        WRITE_TOOL = 19, "<write-tool>";
        WEB_TOOL = 20, "<web-tool>";
        BYPASS_FLAG = 21, "<bypass-flag>";
        SETTINGS = 22, "<settings>";
        AGE = 23, "<age>";
        LY_ADVERB = 24, "<ly>";
        PROGRAM = 25, "<program>";
        UTILITY = 26, "<utility>";
        ING_WORD = 27, "<ing>";
        ED_WORD = 28, "<ed>";
        PLURAL = 29, "<plural>";
        PRODUCT = 30, "<product>";
        NAME = 31, "<name>";
        MCP_TOOL = 32, "<mcp-tool>";
        SCRIPT = 33, "<script>";
        AGENT_NAME = 34, "<agent-name>";
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    pub id: WordId,
    /// The dictionary form; the word's own id if it is not inflected.
    pub lemma: WordId,
    pub classes: Classes,
    pub forms: Forms,
    /// The modes of the patterns that start with this word, as bits.
    pub starts: u16,
}

/// A 64-bit FNV-1a hash of a word, blind to letter case and accents.
///
/// It grows a letter at a time, so neither scanning nor inflecting needs a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn of(word: &str) -> Self {
        // Portuguese tells "is" from "and" by the accent alone.
        if matches!(word, "é" | "É") {
            return Self::EMPTY.mix(u32::from('é'));
        }
        Self::EMPTY.with(word)
    }

    /// The key and the length of the ASCII letters and digits that `text` starts with.
    #[inline]
    pub fn of_prefix(text: &[u8]) -> (Self, usize) {
        let mut key = Self::EMPTY;
        for (length, byte) in text.iter().enumerate() {
            match FOLDED[usize::from(*byte)] {
                0 => return (key, length),
                letter => key = key.with_lowercase(letter),
            }
        }
        (key, text.len())
    }

    #[inline]
    pub fn with(mut self, letters: &str) -> Self {
        for (at, byte) in letters.bytes().enumerate() {
            self = match FOLDED[usize::from(byte)] {
                0 if !byte.is_ascii() => return self.with_accents(&letters[at..]),
                0 => self.with_lowercase(byte),
                letter => self.with_lowercase(letter),
            };
        }
        self
    }

    fn with_accents(self, letters: &str) -> Self {
        let lowercase = letters.chars().flat_map(char::to_lowercase);
        lowercase.fold(self, |key, letter| key.mix(u32::from(unaccented(letter))))
    }

    pub fn with_lowercase(self, letter: u8) -> Self {
        self.mix(u32::from(letter))
    }

    fn mix(self, letter: u32) -> Self {
        Self((self.0 ^ u64::from(letter)).wrapping_mul(0x0100_0000_01b3))
    }
}

/// ASCII letters and digits in lower case, and zero for any other byte.
const FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        if byte.is_ascii_alphanumeric() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

fn unaccented(letter: char) -> char {
    match letter {
        'á' | 'à' | 'â' | 'ã' => 'a',
        'é' | 'ê' => 'e',
        'í' => 'i',
        'ó' | 'ô' | 'õ' => 'o',
        'ú' | 'ü' => 'u',
        'ç' => 'c',
        '’' => '\'',
        '\u{2010}' | '\u{2011}' => '-',
        other => other,
    }
}
