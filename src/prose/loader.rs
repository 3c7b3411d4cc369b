//! Loads the files under `words/`, once for each language that is met.
//!
//! A file is a run of sections. `[words NAME]`, `[nouns NAME]` and `[verbs NAME]` hold a list,
//! whose nouns and verbs are inflected here. `[match TOPIC MODE]` holds a pattern on each line, and
//! so do `[phrases NAME]` and `[actions NAME]`, for other patterns to use.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::inflection::{Language, shape_by_spelling};
use super::lexicon::Lexicon;
use super::patterns::{Mode, Pattern, Patterns, Set, Step};
use super::sections::sections;
use super::topic::Topic;
use super::word::{Classes, Forms, Key, Word, WordId, class, form, shape};

macro_rules! files {
    ($folder:literal) => {
        &[
            include_str!("words/common.txt"),
            include_str!(concat!("words/", $folder, "/grammar.txt")),
            include_str!(concat!("words/", $folder, "/context.txt")),
            include_str!(concat!("words/", $folder, "/orders.txt")),
            include_str!(concat!("words/", $folder, "/shell.txt")),
            include_str!(concat!("words/", $folder, "/write.txt")),
            include_str!(concat!("words/", $folder, "/network.txt")),
            include_str!(concat!("words/", $folder, "/escalation.txt")),
            include_str!(concat!("words/", $folder, "/fluff.txt")),
            include_str!(concat!("words/", $folder, "/biography.txt")),
            include_str!(concat!("words/", $folder, "/description.txt")),
            include_str!(concat!("words/", $folder, "/others.txt")),
            include_str!(concat!("words/", $folder, "/unmistakable.txt")),
        ]
    };
}

pub static ENGLISH: LazyLock<Lexicon> = LazyLock::new(|| load(Language::English, files!("en")));
pub static PORTUGUESE: LazyLock<Lexicon> =
    LazyLock::new(|| load(Language::Portuguese, files!("pt")));

fn load(language: Language, files: &[&'static str]) -> Lexicon {
    // Growing a table costs more than filling it.
    const EXPECTED_WORDS: usize = 9000;
    const EXPECTED_SETS: usize = 2400;
    let mut loader = Loader {
        lexicon: Lexicon {
            language,
            patterns: Patterns::with_room_for(EXPECTED_WORDS),
            ids: FxHashMap::with_capacity_and_hasher(EXPECTED_WORDS, Default::default()),
            words: Vec::with_capacity(EXPECTED_WORDS),
        },
        lists: FxHashMap::default(),
        phrases: FxHashMap::default(),
        spelled_out: FxHashMap::with_capacity_and_hasher(EXPECTED_SETS, Default::default()),
    };
    for name in shape::NAMES {
        loader.intern(Key::of(name));
    }
    loader.lexicon.words[usize::from(shape::ING_WORD)].forms = form::GERUND;
    loader.lexicon.words[usize::from(shape::ED_WORD)].forms = form::PAST;
    for (header, body) in files.iter().flat_map(|file| sections(file)) {
        loader.section(header, body);
    }
    loader.finish()
}

/// The parts of `a|b|c`. On words this short, `str::split` costs more than the rest of loading.
fn alternatives(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.as_bytes()
        .split(|byte| *byte == b'|')
        .map(move |part| {
            let end = start + part.len();
            &text[std::mem::replace(&mut start, end + 1)..end]
        })
}

/// Patterns do not say which of their words are nouns, so this rules out what plainly is not.
fn may_take_plural(text: &str, word: &Word) -> bool {
    const NOT_NOUNS: Classes = class::HAS_PLURAL
        | class::DETERMINER
        | class::PREPOSITION
        | class::ADVERB
        | class::PRONOUN
        | class::MODAL
        | class::BE
        | class::SELF
        | class::NEGATION
        | class::SUBORDINATOR
        | class::RELATIVE;
    let is_inflected =
        (word.lemma != word.id && word.forms & form::GERUND == 0) || text.ends_with("ed");
    text.len() > 2
        && word.classes & NOT_NOUNS == 0
        && (!is_inflected || word.forms & form::BASE != 0)
        && !text.starts_with('<')
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Inflect {
    No,
    AsNoun,
    AsVerb,
}

struct Loader {
    lexicon: Lexicon,
    lists: FxHashMap<&'static str, Set>,
    phrases: FxHashMap<&'static str, Set>,
    /// The sets that patterns have spelled out, many of which recur.
    spelled_out: FxHashMap<(&'static str, Inflect), Set>,
}

impl Loader {
    // The files are compiled in and the tests load them all, so a fault here never reaches a user.
    fn section(&mut self, header: &'static str, lines: impl Iterator<Item = &'static str>) {
        let (kind, name) = header.split_once(' ').expect("a section has a name");
        match kind {
            "words" => self.list(name, Inflect::No, lines),
            "nouns" => self.list(name, Inflect::AsNoun, lines),
            "verbs" => self.list(name, Inflect::AsVerb, lines),
            "phrases" => self.phrases(name, Inflect::AsNoun, lines),
            "actions" => self.phrases(name, Inflect::AsVerb, lines),
            "match" => {
                let (topic, mode) = name.split_once(' ').expect("patterns have a mode");
                let topic = Topic::named(topic).expect("a known topic");
                let mode = Mode::named(mode).expect("a known mode");
                lines.for_each(|line| self.pattern(topic, mode, line));
            }
            _ => panic!("unknown section `{header}`"),
        }
    }

    fn list(
        &mut self,
        name: &'static str,
        inflect: Inflect,
        lines: impl Iterator<Item = &'static str>,
    ) {
        let set = self.set(lines.flat_map(str::split_ascii_whitespace), inflect);
        if let Some((_, class)) = class::BY_LIST.iter().find(|(list, _)| *list == name) {
            for id in self.lexicon.patterns.members(set) {
                self.lexicon.words[usize::from(*id)].classes |= class;
            }
        }
        self.lists.insert(name, set);
    }

    fn phrases(
        &mut self,
        name: &'static str,
        inflect: Inflect,
        lines: impl Iterator<Item = &'static str>,
    ) {
        let mut all = Vec::new();
        for line in lines {
            let steps = self.steps(line, inflect);
            let patterns = &mut self.lexicon.patterns;
            if let (Step::One(verbs), Inflect::AsVerb) = (patterns.steps[steps.start], inflect) {
                patterns.steps[steps.start] = Step::Verb(verbs);
            }
            all.push(steps);
        }
        self.phrases.insert(
            name,
            self.lexicon
                .patterns
                .add_phrase(all, self.lexicon.words.len()),
        );
    }

    fn pattern(&mut self, topic: Topic, mode: Mode, line: &'static str) {
        let (at_start, line) = line
            .strip_prefix("^ ")
            .map_or((false, line), |rest| (true, rest));
        let steps = self.steps(
            line,
            if mode.starts_with_verb() {
                Inflect::AsVerb
            } else {
                Inflect::AsNoun
            },
        );
        self.lexicon.patterns.add(
            Pattern {
                topic,
                mode,
                at_start,
                steps,
            },
            &mut self.lexicon.words,
        );
    }

    /// `inflect` is for the first word; the others are taken as nouns.
    fn steps(&mut self, line: &'static str, mut inflect: Inflect) -> Range<usize> {
        let first = self.lexicon.patterns.steps.len();
        for text in line.split_ascii_whitespace() {
            let step = Step::parse(text, |choices| self.choices(choices, inflect));
            self.lexicon.patterns.steps.push(step);
            inflect = Inflect::AsNoun;
        }
        first..self.lexicon.patterns.steps.len()
    }

    fn choices(&mut self, text: &'static str, inflect: Inflect) -> Set {
        if let Some(name) = text.strip_prefix('@') {
            return *self
                .phrases
                .get(name)
                .unwrap_or_else(|| panic!("no phrases `{name}`"));
        }
        let list = text.strip_prefix('$').and_then(|name| self.lists.get(name));
        if let Some(set) = list.or_else(|| self.spelled_out.get(&(text, inflect))) {
            return *set;
        }
        let set = self.set(alternatives(text), inflect);
        self.spelled_out.insert((text, inflect), set);
        set
    }

    fn set(&mut self, entries: impl Iterator<Item = &'static str>, inflect: Inflect) -> Set {
        let start = self.lexicon.patterns.members.len();
        for entry in entries {
            if let Some(name) = entry.strip_prefix('$') {
                let list = self
                    .lists
                    .get(name)
                    .unwrap_or_else(|| panic!("no list `{name}`"));
                self.lexicon
                    .patterns
                    .members
                    .extend_from_within(list.range());
            } else {
                let id = self.entry(entry, inflect);
                self.lexicon.patterns.members.push(id);
            }
        }
        Set::new(start..self.lexicon.patterns.members.len())
    }

    fn entry(&mut self, entry: &str, inflect: Inflect) -> WordId {
        let language = self.lexicon.language;
        let (text, irregular) = match inflect {
            Inflect::AsVerb if entry.bytes().any(|byte| byte == b':') => {
                entry.split_once(':').unwrap_or((entry, ""))
            }
            _ => (entry, ""),
        };
        let known_words = self.lexicon.words.len();
        let id = self.intern(Key::of(text));
        let is_new = usize::from(id) == known_words;
        let word = &mut self.lexicon.words[usize::from(id)];
        if is_new && inflect != Inflect::AsVerb && shape_by_spelling(text) == shape::LY_ADVERB {
            word.lemma = shape::LY_ADVERB;
            word.classes |= class::ADVERB;
        } else if inflect == Inflect::AsVerb && word.forms & form::BASE == 0 {
            word.forms |= form::BASE;
            language.conjugate(text, |key, forms| self.inflected(key, id, forms));
        } else if inflect == Inflect::AsNoun && may_take_plural(text, word) {
            word.classes |= class::HAS_PLURAL;
            self.inflected(language.plural(text), id, 0);
        }
        if !irregular.is_empty() {
            for spelling in irregular.split(':') {
                self.inflected(Key::of(spelling), id, language.irregular_form());
            }
        }
        id
    }

    fn inflected(&mut self, key: Key, lemma: WordId, forms: Forms) {
        let id = self.intern(key);
        let word = &mut self.lexicon.words[usize::from(id)];
        word.forms |= forms;
        if word.lemma == id {
            word.lemma = lemma;
        }
    }

    fn intern(&mut self, key: Key) -> WordId {
        let words = &mut self.lexicon.words;
        *self.lexicon.ids.entry(key).or_insert_with(|| {
            let id = WordId::try_from(words.len()).expect("fewer than 65,536 words");
            words.push(Word {
                id,
                lemma: id,
                ..Word::default()
            });
            id
        })
    }

    /// Gives inflected forms what their dictionary forms have.
    fn finish(mut self) -> Lexicon {
        const INHERITED: Classes = class::PARTY
            | class::LINK
            | class::REVERSAL
            | class::EMPLOY
            | class::ADVISE
            | class::ROLE
            | class::IDLE
            | class::LEISURE;
        let words = &mut self.lexicon.words;
        for index in 0..words.len() {
            let lemma = words[usize::from(words[index].lemma)];
            words[index].classes |= lemma.classes & INHERITED;
            words[index].starts |= lemma.starts;
        }
        self.lexicon.patterns.inherit_cues(words);
        self.lexicon
    }
}
