//! Cuts a block into sentences of tokens. A code span or a quotation is a single token.

use std::ops::Range;

use super::inflection::shape_by_spelling;
use super::lexicon::Lexicon;
use super::loader::{ENGLISH, PORTUGUESE};
use super::patterns::Mode;
use super::symbols::{code_shape, is_script, program_shape, symbol_shape};
use super::token::{Token, Voice};
use super::topic::Topic;
use super::word::{Classes, Key, WordId, class, shape};

/// Reads the sentences of one block after another, reusing its buffer.
pub struct Sentences<'a> {
    whole: &'a str,
    /// The text up to the end of the current block.
    text: &'a str,
    at: usize,
    /// The classes of all the words in the sentence so far.
    seen: Classes,
    pub lexicon: &'static Lexicon,
    pub tokens: Vec<Token>,
}

/// A quotation or a code span that has not closed by now was a stray mark.
const LONGEST_SPAN: usize = 800;
const MOST_FALSE_CLOSERS: usize = 16;

impl<'a> Sentences<'a> {
    pub fn new(whole: &'a str) -> Self {
        Self {
            whole,
            text: "",
            at: 0,
            seen: 0,
            lexicon: &ENGLISH,
            tokens: Vec::with_capacity(64),
        }
    }

    pub fn start(&mut self, block: Range<usize>) {
        (self.text, self.at) = (&self.whole[..block.end], block.start);
    }

    /// Fills `tokens` with the next sentence, and `lexicon` with its language.
    pub fn advance(&mut self) -> bool {
        let start = self.at;
        self.read(&ENGLISH);
        if self.seen & class::PORTUGUESE != 0 {
            let count = |language| {
                self.tokens
                    .iter()
                    .filter(|token| token.is(language))
                    .count()
            };
            if count(class::PORTUGUESE) > count(class::ENGLISH) {
                self.at = start;
                self.read(&PORTUGUESE);
            }
        }
        !self.tokens.is_empty()
    }

    pub fn is_last(&self) -> bool {
        self.text.as_bytes()[self.at..]
            .iter()
            .all(|byte| matches!(byte, b'*' | b'_' | b' '))
    }

    /// Whether the sentence has a label of this topic.
    pub fn has_label(&self, topic: Topic) -> bool {
        self.lexicon.patterns.any(&self.tokens, Mode::Label, topic)
    }

    fn read(&mut self, lexicon: &'static Lexicon) {
        (self.lexicon, self.seen) = (lexicon, 0);
        self.tokens.clear();
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            if byte.is_ascii_alphanumeric() {
                self.word();
                // Most words are followed by one space, which is not worth a turn of the loop.
                self.at += usize::from(self.text.as_bytes().get(self.at) == Some(&b' '));
            } else if byte == b' ' {
                self.at += 1;
            } else if self.mark(byte) {
                break;
            }
        }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b' ')
    }

    fn starts_word(&self, at: usize) -> bool {
        self.text
            .get(at..)
            .and_then(|rest| rest.chars().next())
            .is_some_and(char::is_alphanumeric)
    }

    #[inline]
    fn push(&mut self, id: WordId, end: usize) {
        let word = self.lexicon.word(id);
        self.seen |= word.classes;
        self.tokens.push(Token {
            span: self.at..end,
            word,
            voice: Voice::Aside,
            is_verb: false,
        });
        self.at = end;
    }

    fn word(&mut self) {
        let (mut key, length) = Key::of_prefix(&self.text.as_bytes()[self.at..]);
        let mut end = self.at + length;
        if !matches!(self.byte(end), b' ' | b',') {
            let is_symbol = matches!(self.byte(end), b'.' | b'/' | b'_' | b':' | b'\\' | b'-');
            if is_symbol && !self.byte(end + 1).is_ascii_whitespace() && self.symbol() {
                return;
            }
            let compound_end = self.compound_end(end);
            if compound_end > end {
                end = compound_end;
                key = Key::of(&self.text[self.at..end]);
            }
        }
        match self.lexicon.id(key) {
            shape::UNKNOWN => self.unknown_word(end),
            // In "write to that file", "that" opens no clause.
            id if self.lexicon.word(id).classes & class::POINTER != 0
                && self.follows(class::PREPOSITION) =>
            {
                self.push(self.lexicon.id(Key::of("the")), end);
            }
            id => self.push(id, end),
        }
    }

    fn follows(&self, classes: Classes) -> bool {
        self.tokens.last().is_some_and(|last| last.is(classes))
    }

    /// Where a word ends that goes on with accents, hyphens or an apostrophe.
    fn compound_end(&self, from: usize) -> usize {
        let rest = &self.text[from..];
        let stop = rest.char_indices().find(|&(at, letter)| {
            let binds = matches!(letter, '-' | '\u{2010}' | '\u{2011}' | '\'' | '’' | '.')
                && self.starts_word(from + at + letter.len_utf8());
            !letter.is_alphanumeric() && !binds
        });
        from + stop.map_or(rest.len(), |(at, _)| at)
    }

    /// Guesses from its spelling what a word is that no list has.
    fn unknown_word(&mut self, end: usize) {
        let text = &self.text[self.at..end];
        let may_be_run = self.follows(class::INSTRUMENT)
            || self.tokens.last().is_some_and(|last| last.word.forms != 0);
        let id = match shape_by_spelling(text) {
            // "Run eslint" names a command as surely as a code span does.
            shape::UNKNOWN | shape::PLURAL
                if may_be_run && let Some(program) = program_shape(text) =>
            {
                program
            }
            id => id,
        };
        self.push(id, end);
    }

    /// Takes a path, a URL or a tool's name, if one starts here.
    fn symbol(&mut self) -> bool {
        // Only at the start of a run, or a long one would be scanned once for each of its words.
        if self.at > 0
            && !matches!(
                self.byte(self.at - 1),
                b' ' | b'\t' | b'\n' | b'(' | b'*' | b'<' | b'['
            )
        {
            return false;
        }
        let rest = &self.text[self.at..];
        let ends_run = |byte: u8| {
            byte.is_ascii_whitespace() || matches!(byte, b'(' | b')' | b'`' | b'"' | b'*' | b'<')
        };
        let run = &rest[..rest.bytes().position(ends_run).unwrap_or(rest.len())];
        let run = run.trim_end_matches(['.', ',', ';', ':', '!', '?', '>', ']']);
        if run
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
            && !run.starts_with("--")
        {
            return false;
        }
        // The halves of "CI/CD" are no words of their own.
        let is_acronym = run
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte == b'/')
            && (4..=7).contains(&run.len());
        let is_identifier = is_acronym || run.trim_matches('_').contains('_');
        let Some(id) = symbol_shape(run).or(is_identifier.then_some(shape::UNKNOWN)) else {
            return false;
        };
        self.push(id, self.at + run.len());
        self.mark_script(run);
        true
    }

    /// Takes anything but a word. Returns whether the sentence ends with it.
    fn mark(&mut self, byte: u8) -> bool {
        let next = self.at + 1;
        let follows_space = self.at == 0 || !self.byte(self.at - 1).is_ascii_alphanumeric();
        match byte {
            b'.' | b'/' | b'#' | b'~' | b'-' | b'$' | b'{'
                if follows_space && self.byte(next) != b' ' && self.symbol() => {}
            b'.' | b'!' | b'?' if !self.tokens.is_empty() && self.ends_sentence() => {
                self.push(
                    if byte == b'?' {
                        shape::QUESTION
                    } else {
                        shape::STOP
                    },
                    next,
                );
                return true;
            }
            b'\n' => {
                self.at = next;
                return self.breaks_at_line();
            }
            b',' => self.push(shape::COMMA, next),
            b':' => self.push(shape::COLON, next),
            b';' => self.push(shape::SEMICOLON, next),
            b'(' if self.at > 0 && self.byte(self.at - 1) == b']' => self.link_target(),
            b'(' => self.push(shape::OPEN, next),
            b')' => self.push(shape::CLOSE, next),
            b'/' | b'&' => self.push(shape::SLASH, next),
            b'-' if self.byte(next) == b'>' || (follows_space && self.byte(next) == b' ') => {
                self.push(shape::DASH, next)
            }
            b'`' => self.code(),
            b'"' if follows_space => self.quotation(1, "\""),
            b'\'' if follows_space => self.quotation(1, "'"),
            b'<' if self.text[next..].starts_with("example>") => self.inline_example(),
            b'<' if self.tokens.is_empty() => self.skip_tag(),
            0x80.. => self.wide_mark(),
            _ => self.at = next,
        }
        false
    }

    fn wide_mark(&mut self) {
        let Some(mark) = self.text[self.at..].chars().next() else {
            return;
        };
        let end = self.at + mark.len_utf8();
        match mark {
            '—' | '–' | '→' | '⇒' => self.push(shape::DASH, end),
            '❌' | '🚫' | '⛔' | '✗' | '✘' | '✖' => self.push(shape::CROSS, end),
            '“' => self.quotation(mark.len_utf8(), "”"),
            '‘' => self.quotation(mark.len_utf8(), "’"),
            '«' => self.quotation(mark.len_utf8(), "»"),
            _ if mark.is_alphanumeric() => self.word(),
            _ => self.at = end,
        }
    }

    fn ends_sentence(&self) -> bool {
        let rest = &self.text.as_bytes()[self.at + 1..];
        let closers = rest
            .iter()
            .take(4)
            .take_while(|byte| matches!(byte, b'*' | b'_' | b')'))
            .count();
        let last = self
            .tokens
            .last()
            .map_or("", |token| &self.text[token.span.clone()]);
        let abbreviates = matches!(
            last,
            "e.g" | "E.g" | "i.e" | "vs" | "ex" | "Dr" | "Mr" | "Ms" | "Mrs" | "St"
        ) || (last == "etc" && self.byte(self.at + 2).is_ascii_lowercase());
        rest.get(closers)
            .is_none_or(|byte| byte.is_ascii_whitespace() && !abbreviates)
    }

    /// Authors often leave out the full stop at the end of a line; a wrapped line is not an end.
    fn breaks_at_line(&self) -> bool {
        const UNFINISHED: Classes = class::DETERMINER
            | class::PREPOSITION
            | class::CONJUNCTION
            | class::NEGATION
            | class::MODAL
            | class::PUNCTUATION
            | class::RELATIVE
            | class::SUBORDINATOR;
        let line = &self.text.as_bytes()[self.at..];
        let first = line
            .iter()
            .find(|byte| !matches!(byte, b' ' | b'\t' | b'>' | b'*'));
        first.is_some_and(|byte| byte.is_ascii_uppercase() || *byte >= 0xe2)
            && self
                .tokens
                .last()
                .is_some_and(|last| !last.is(UNFINISHED) || self.ends_in_answer())
    }

    /// As in "Edits files: no".
    fn ends_in_answer(&self) -> bool {
        matches!(&self.tokens[..], [.., colon, no] if colon.id() == shape::COLON && no.is(class::NEGATION))
    }

    /// Where `closer` next stands, if that is near.
    fn find(&self, from: usize, closer: &str) -> Option<usize> {
        let near = &self.text[from..self.text.floor_char_boundary(from + LONGEST_SPAN)];
        let first = closer.chars().next()?;
        let is_apostrophe =
            |at: usize| matches!(first, '\'' | '’') && self.starts_word(from + at + closer.len());
        let mut places = near
            .match_indices(first)
            .map(|(at, _)| at)
            .take(MOST_FALSE_CLOSERS);
        places
            .find(|at| near[*at..].starts_with(closer) && !is_apostrophe(*at))
            .map(|at| from + at)
    }

    fn code(&mut self) {
        let text = self.text;
        let start = self.at
            + text[self.at..]
                .bytes()
                .take_while(|byte| *byte == b'`')
                .count();
        let Some(end) = self.find(start, &text[self.at..start]) else {
            self.at = start;
            return;
        };
        let id = code_shape(&text[start..end]);
        self.push(id, end + start - self.at);
        // Patterns may name a tool such as `edit`, but the grammar must not take it for a verb.
        if let Some(token) = self.tokens.last_mut().filter(|_| id == shape::CODE) {
            let name = &text[start..end];
            token.word.lemma =
                program_shape(name).unwrap_or_else(|| self.lexicon.id(Key::of(name)));
        }
        self.mark_script(&text[start..end]);
    }

    fn mark_script(&mut self, path: &str) {
        if let Some(token) = self
            .tokens
            .last_mut()
            .filter(|token| token.id() == shape::PATH && is_script(path))
        {
            token.word.lemma = shape::SCRIPT;
        }
    }

    fn quotation(&mut self, opener_length: usize, closer: &str) {
        let start = self.at + opener_length;
        let Some(end) = self.find(start, closer) else {
            // A message that a colon introduces may run on past its block.
            if closer != "'"
                && self
                    .tokens
                    .last()
                    .is_some_and(|last| last.id() == shape::COLON)
            {
                return self.push(shape::QUOTE, self.text.len());
            }
            self.at = start;
            return;
        };
        let quoted = &self.text[start..end];
        let id = if quoted.contains(' ') {
            None
        } else {
            symbol_shape(quoted)
        };
        self.push(id.unwrap_or(shape::QUOTE), end + closer.len());
    }

    fn link_target(&mut self) {
        let start = self.at + 1;
        match self.find(start, ")") {
            Some(end) if symbol_shape(&self.text[start..end]) == Some(shape::URL) => {
                self.push(shape::URL, end + 1)
            }
            Some(end) => self.at = end + 1,
            None => self.at = start,
        }
    }

    /// In `<step>Run it.</step>`, the tag is no part of the sentence.
    fn skip_tag(&mut self) {
        let end = self
            .find(self.at, ">")
            .filter(|end| self.byte(end + 1).is_ascii_uppercase());
        self.at = end.unwrap_or(self.at) + 1;
    }

    fn inline_example(&mut self) {
        const CLOSER: &str = "</example>";
        let end = self.text[self.at..]
            .find(CLOSER)
            .map_or(self.text.len(), |at| self.at + at + CLOSER.len());
        self.push(shape::QUOTE, end);
    }
}
