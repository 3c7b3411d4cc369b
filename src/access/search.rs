//! Looks through all simple requests at once, by running the patterns' automata side by side.

use super::{
    automaton::{Automaton, State},
    command_line,
    grant::{Grant, Test},
    pattern::{Match, Pattern},
    request::{Action, Request},
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// How many states one comparison of two accesses may visit, each pattern's counted.
pub const BUDGET: usize = 400_000;
/// How many more for each changed grant, so that a long list of plain ones never spends it.
pub const BUDGET_PER_GRANT: usize = 10_000;

/// One command as plain words, one normalised path, one address or one name.
static SIMPLE: LazyLock<[Pattern; Action::GRANTED.len()]> = LazyLock::new(|| {
    let word = format!(
        r"[^\x00-\x20\x7f{}]+",
        command_line::SYNTAX.replace('&', r"\&")
    );
    let letter = r"[^\x00-\x20\x7f/\\.]";
    let name = format!(r"(?:\.*{letter}+)(?: *(?:{letter}|\.))*");
    let path = format!(r"(?:/|(?:\.\./)*){name}(?:/{name})*");
    let host = r"[a-z0-9-]+(?:\.[a-z0-9-]+)*(?::[0-9]+)?";
    let token = r"[^\x00-\x20\x7f/]+";
    let address = format!(r"https?://{host}/[^\x00-\x20\x7f]*|search:{token}");
    [
        format!("{word}(?: {word})*"),
        path.clone(),
        path,
        address,
        format!("{token}/{token}"),
        format!("{token}(?:[ /]{token})*"),
    ]
    .map(|regex| Pattern::regex(&regex))
});

/// What a search looks for.
pub trait Goal {
    /// Whether a target with these matches may be one. While a target is not whole, a pattern that
    /// it could still come to match is `Maybe`.
    fn admits(&self, test: &Test) -> bool;

    /// Whether this request, which it admits, is one.
    fn confirms(&self, request: &Request) -> bool;

    fn is_met_by(&self, request: &Request) -> bool {
        self.admits(&|pattern| pattern.matches(&request.target)) && self.confirms(request)
    }
}

pub enum Outcome {
    Found(Request),
    None,
    /// The budget is spent, or a request was admitted and could not be confirmed.
    Unknown,
}

/// The automata that can still match, each by its position, with its state.
type Live = Vec<(usize, State)>;

struct Product<'a> {
    /// The simple requests come first.
    automata: IndexMap<&'a Pattern, &'a Automaton, FxBuildHasher>,
    accepts_all: std::cell::RefCell<FxHashMap<(usize, State), bool>>,
}

/// A short simple request that meets `goal`, which asks about no grant but `own` and `others`.
///
/// Most of a long list has no bearing on one grant. So a pattern is taken to "maybe" match until a
/// request that seemed to meet the goal turns out not to, and only then is it run beside the rest.
pub fn search<'a>(
    own: &'a Grant,
    others: impl Iterator<Item = &'a Grant>,
    goal: &dyn Goal,
    budget: &mut usize,
) -> Outcome {
    let (mut taken, mut left) = (vec![own], Vec::from_iter(others));
    loop {
        let patterns = taken.iter().flat_map(|grant| grant.patterns());
        let mistaken = match explore(own.action, patterns, !left.is_empty(), goal, budget) {
            Ok(outcome) => return outcome,
            Err(target) => target,
        };
        let bears = |grant: &mut &Grant| grant.pattern.covers(&mistaken);
        let bearing: Vec<&Grant> = left.extract_if(.., bears).collect();
        taken.extend(if bearing.is_empty() {
            std::mem::take(&mut left)
        } else {
            bearing
        });
    }
}

/// Where `has_more` patterns than these, it stops at the first target that only seemed to meet `goal`.
fn explore<'a>(
    action: Action,
    patterns: impl Iterator<Item = &'a Pattern>,
    has_more: bool,
    goal: &dyn Goal,
    budget: &mut usize,
) -> Result<Outcome, String> {
    let patterns = std::iter::once(&SIMPLE[action as usize]).chain(patterns);
    let automata = patterns
        .filter_map(|pattern| Some((pattern, pattern.automaton()?)))
        .collect();
    let product = Product {
        automata,
        accepts_all: Default::default(),
    };
    let mut visited: IndexSet<Live, FxBuildHasher> = IndexSet::default();
    visited.insert(
        product
            .automata
            .values()
            .map(|automaton| automaton.start)
            .enumerate()
            .collect(),
    );
    // For each visited state, the one before it and the byte between.
    let mut trail = vec![(0, 0)];
    let alphabet = product.alphabet();
    let mut outcome = Outcome::None;
    let (mut position, mut next) = (0, Live::new());
    while let Some(live) = visited.get_index(position).cloned() {
        let Some(left) = budget.checked_sub(live.len()) else {
            *budget = 0;
            return Ok(Outcome::Unknown);
        };
        *budget = left;
        if goal.admits(&|pattern| product.may_match(&live, pattern)) {
            if product.automata[0].accepts(live[0].1)
                && goal.admits(&|pattern| product.matches(&live, pattern))
            {
                let request = Request::new(action, &text_at(position, &trail));
                if goal.is_met_by(&request) {
                    return Ok(Outcome::Found(request));
                } else if has_more {
                    return Err(request.target);
                }
                outcome = Outcome::Unknown;
            }
            for byte in &alphabet {
                if product.step(&live, *byte, &mut next) && !visited.contains(&next) {
                    visited.insert(next.clone());
                    trail.push((position, *byte));
                }
            }
        }
        position += 1;
    }
    Ok(outcome)
}

fn text_at(mut position: usize, trail: &[(usize, u8)]) -> String {
    let mut bytes = Vec::new();
    while position > 0 {
        bytes.push(trail[position].1);
        position = trail[position].0;
    }
    bytes.reverse();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Product<'_> {
    /// One byte of each kind that the automata tell apart, the most readable of its kind.
    fn alphabet(&self) -> Vec<u8> {
        let mut kinds = FxHashSet::default();
        let kind = |byte: u8| {
            self.automata
                .values()
                .map(|automaton| automaton.class_of(byte))
                .collect::<Vec<_>>()
        };
        let bytes = (b'a'..=b'z').chain(b'0'..=b'9').chain(b' '..=u8::MAX);
        bytes.filter(|byte| kinds.insert(kind(*byte))).collect()
    }

    /// Puts the state after `byte` in `next`, unless no simple request goes on with it.
    fn step(&self, live: &Live, byte: u8, next: &mut Live) -> bool {
        if self.automata[0].next(live[0].1, byte).is_none() {
            return false;
        }
        let moved = live
            .iter()
            .filter_map(|&(index, state)| Some((index, self.automata[index].next(state, byte)?)));
        next.clear();
        next.extend(moved);
        true
    }

    /// `judge` takes the position and the state of a pattern that is still live.
    fn test(&self, live: &Live, pattern: &Pattern, judge: impl Fn(usize, State) -> Match) -> Match {
        match self.automata.get_index_of(pattern) {
            None if pattern.is_any() => Match::Yes,
            None => Match::Maybe,
            Some(index) => match live.binary_search_by_key(&index, |(index, _)| *index) {
                Ok(found) => judge(index, live[found].1),
                Err(_) => Match::No,
            },
        }
    }

    fn matches(&self, live: &Live, pattern: &Pattern) -> Match {
        self.test(live, pattern, |index, state| {
            self.automata[index].accepts(state).into()
        })
    }

    fn may_match(&self, live: &Live, pattern: &Pattern) -> Match {
        self.test(live, pattern, |index, state| {
            let automaton = self.automata[index];
            let is_sure = automaton.accepts(state)
                && *self
                    .accepts_all
                    .borrow_mut()
                    .entry((index, state))
                    .or_insert_with(|| automaton.accepts_all(state));
            if is_sure { Match::Yes } else { Match::Maybe }
        })
    }
}
