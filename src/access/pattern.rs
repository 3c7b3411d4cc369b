//! A set of targets. Every harness's syntax becomes a regular expression for the whole target.

use super::{
    automaton::{self, Automaton},
    backtracking,
    request::{SEARCH, normal_path},
};
use regex_syntax::hir::{Hir, HirKind};
use rustc_hash::FxHashMap;
use std::{
    hash::{Hash, Hasher},
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

pub use regex_syntax::escape;

/// Cheap to clone and to compare. Nothing is compiled until a target is tried.
#[derive(Clone, Default)]
pub struct Pattern(Option<Arc<Expression>>);

struct Expression {
    regex: Arc<str>,
    ignores_case: bool,
    parsed: OnceLock<Option<Parsed>>,
    automaton: OnceLock<Option<Automaton>>,
}

struct Parsed {
    tree: Hir,
    /// Text that every match holds, which spares most patterns their automaton.
    needed: Vec<u8>,
}

/// `Maybe` is for a pattern that can't be expressed, or a target that is not yet whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Match {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Match {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Maybe {
            self
        } else {
            (self == Self::No).into()
        }
    }
}

#[derive(Default)]
struct Known {
    expressions: FxHashMap<(Arc<str>, bool), Arc<Expression>>,
    /// How many were in use when the others were last dropped.
    in_use: usize,
}

/// How many patterns stay compiled with no user. An audit makes the same ones anew for each commit.
const SPARE: usize = 1024;

impl Known {
    fn get(&mut self, regex: Arc<str>, ignores_case: bool) -> Arc<Expression> {
        if self.expressions.len() > 2 * self.in_use + SPARE {
            self.expressions.retain(|_, it| Arc::strong_count(it) > 1);
            self.in_use = self.expressions.len();
        }
        let place = self.expressions.entry((regex.clone(), ignores_case));
        let expression = place.or_insert_with(|| {
            Arc::new(Expression {
                regex,
                ignores_case,
                parsed: OnceLock::new(),
                automaton: OnceLock::new(),
            })
        });
        expression.clone()
    }
}

/// Equal patterns are one object, so each is compiled once and compared by address.
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

/// Paths that lie outside the project, and the others.
pub static OUTSIDE: LazyLock<Pattern> = LazyLock::new(|| Pattern::regex(r"/.*|(?:~|\.\.)(?:/.*)?"));
pub static INSIDE: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::regex(r"[^/~.].*|\.|\.[^.].*|(?:\.\.|~)[^/].*"));
pub static SEARCHES: LazyLock<Pattern> = LazyLock::new(|| Pattern::regex(&format!("{SEARCH}.*")));
pub static ADDRESSES: LazyLock<Pattern> = LazyLock::new(|| Pattern::regex("(?:https|[a-z]+)://.*"));

/// What stands around an expression of JavaScript's.
const ANYWHERE: [&str; 2] = [".*?(?:", ").*?"];

/// The regular expression for text in which `*` stands for anything.
pub fn stars(text: &str) -> String {
    let mut regex = String::new();
    for (index, piece) in text.split('*').enumerate() {
        if index > 0 && !regex.ends_with(".*") {
            regex.push_str(".*");
        }
        regex.push_str(&escape(piece));
    }
    regex
}

/// The same where `?` also stands for one character.
pub fn wildcards(text: &str) -> String {
    text.split('?')
        .map(stars)
        .collect::<Vec<_>>()
        .join("(?u:.)")
}

/// The regular expression for a glob in which `*` stops at `/`; `None` if it is malformed.
pub fn glob(text: &str) -> Option<String> {
    let glob = globset::GlobBuilder::new(text)
        .literal_separator(true)
        .backslash_escape(true)
        .build()
        .ok()?;
    let regex = glob.regex().strip_prefix("(?-u)^")?.strip_suffix('$')?;
    Some(regex.replace("(?:/?|.*/)", "(?:.*/)?"))
}

/// The same for a line of an ignore file: a name with no slash matches at any depth, and a folder
/// covers what it holds.
pub fn ignore_line(line: &str) -> Option<String> {
    let line = line.trim_end_matches('/');
    let depth = if line.contains('/') { "" } else { "(?:.*/)?" };
    Some(format!(
        "{depth}{}(?:/.*)?",
        glob(line.trim_start_matches('/'))?
    ))
}

impl Pattern {
    pub const ANY: Self = Self(None);

    pub fn regex(regex: &str) -> Self {
        Self::new(regex, false)
    }

    pub fn regex_ignoring_case(regex: &str) -> Self {
        Self::new(regex, true)
    }

    /// A command line that starts with these whole words.
    pub fn command(words: &str) -> Self {
        Self::regex(&format!("{}(?: .*)?", escape(words.trim())))
    }

    /// Every address on a host; `*` stands for any part of its name.
    pub fn host(name: &str) -> Self {
        let name = name
            .to_lowercase()
            .split('*')
            .map(escape)
            .collect::<Vec<_>>()
            .join("[^/:]*");
        Self::regex(&format!("(?:https|[a-z]+)://{name}(?::[0-9]+)?/.*"))
    }

    /// A server's tools; `*` stands for any part of either name.
    pub fn served(server: &str, tool: &str) -> Self {
        match (server, tool) {
            ("*", "*") => Self::ANY,
            _ => Self::regex(&format!(
                "{}/{}",
                stars(server).replace(".*", "[^/]*"),
                stars(tool)
            )),
        }
    }

    /// A folder, as a request spells it, and all below it.
    pub fn folder(typed: &str) -> Self {
        match normal_path(typed).as_str() {
            "." => INSIDE.clone(),
            "/" => Self::ANY,
            path => Self::regex(&format!(
                r"{}(?:/(?:[^.].*|\.[^.].*|\.\.[^/].*))?",
                escape(path)
            )),
        }
    }

    /// Targets of which nothing is known but the `words` that a file has for them.
    pub fn unknown(words: &str) -> Self {
        Self::regex(&format!("(?={})", escape(words)))
    }

    /// A regular expression of JavaScript's, which may match any part of the target. `None` if
    /// JavaScript refuses it.
    pub fn javascript(source: &str, ignores_case: bool) -> Option<Self> {
        regress::Regex::new(source).ok()?;
        let is_any = ["", ".*", ".+", "."].contains(&source.trim_start_matches('^'))
            || ["^.*$", "^.+$", ".*$", ".+$"].contains(&source);
        Some(if is_any {
            Self::ANY
        } else {
            Self::new(&ANYWHERE.join(source), ignores_case)
        })
    }

    fn new(regex: &str, ignores_case: bool) -> Self {
        if regex == ".*" {
            return Self::ANY;
        }
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        Self(Some(known.get(regex.into(), ignores_case)))
    }

    pub fn is_any(&self) -> bool {
        self.0.is_none()
    }

    /// Whether `regex-automata` takes its syntax.
    pub fn is_expressible(&self) -> bool {
        self.is_any() || self.tree().is_some()
    }

    /// Whether `target` is known to be in the set.
    pub fn covers(&self, target: &str) -> bool {
        self.matches(target) == Match::Yes
    }

    pub(super) fn matches(&self, target: &str) -> Match {
        let Some(expression) = &self.0 else {
            return Match::Yes;
        };
        let Some(Parsed { needed, .. }) = expression.parsed() else {
            return expression
                .backtrack(target)
                .map_or(Match::Maybe, Match::from);
        };
        let holds_needed = needed.is_empty()
            || target
                .as_bytes()
                .windows(needed.len())
                .any(|part| part.eq_ignore_ascii_case(needed));
        if !holds_needed {
            return Match::No;
        }
        self.automaton()
            .map_or(Match::Maybe, |automaton| automaton.matches(target).into())
    }

    pub(super) fn source(&self) -> &str {
        self.0.as_ref().map_or(".*", |expression| &expression.regex)
    }

    /// As typed, whether or not it ignores case.
    pub(super) fn tree(&self) -> Option<&Hir> {
        Some(&self.0.as_ref()?.parsed()?.tree)
    }

    pub(super) fn automaton(&self) -> Option<&Automaton> {
        let expression = self.0.as_ref()?;
        expression
            .automaton
            .get_or_init(|| Automaton::new(&expression.regex, expression.ignores_case))
            .as_ref()
    }

    fn address(&self) -> Option<*const Expression> {
        self.0.as_ref().map(Arc::as_ptr)
    }
}

impl Expression {
    fn backtrack(&self, target: &str) -> Option<bool> {
        let source = self
            .regex
            .strip_prefix(ANYWHERE[0])?
            .strip_suffix(ANYWHERE[1])?;
        backtracking::matches(source, self.ignores_case, target)
    }

    fn parsed(&self) -> Option<&Parsed> {
        let parse = || {
            let tree =
                regex_automata::util::syntax::parse_with(&self.regex, &automaton::syntax()).ok()?;
            Some(Parsed {
                needed: longest_literal(&tree).to_vec(),
                tree,
            })
        };
        self.parsed.get_or_init(parse).as_ref()
    }
}

fn longest_literal(tree: &Hir) -> &[u8] {
    match tree.kind() {
        HirKind::Literal(literal) => &literal.0,
        HirKind::Concat(parts) => parts
            .iter()
            .map(longest_literal)
            .max_by_key(|text| text.len())
            .unwrap_or_default(),
        _ => &[],
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.source())
    }
}

impl Ord for Pattern {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.source(), self.address()).cmp(&(other.source(), other.address()))
    }
}

impl PartialOrd for Pattern {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// Whether a JavaScript expression matches any part of `text`. For one question, an automaton costs too much.
pub fn finds(source: &str, text: &str) -> bool {
    let mut builder = regex_automata::nfa::thompson::pikevm::PikeVM::builder();
    match builder.syntax(super::automaton::syntax()).build(source) {
        Ok(machine) => machine.is_match(&mut machine.create_cache(), text),
        Err(_) => super::backtracking::matches(source, false, text) == Some(true),
    }
}
