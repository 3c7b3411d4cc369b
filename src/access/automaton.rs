//! A pattern as a deterministic automaton over bytes.

use regex_automata::{
    Anchored, MatchKind,
    dfa::{Automaton as _, StartKind, dense},
    nfa::thompson,
    util::{primitives::StateID, start, syntax},
};
use rustc_hash::FxHashSet;

/// A pattern that needs more is treated as one that can't be expressed.
const MAX_BYTES: usize = 1 << 20;

pub type State = StateID;

pub struct Automaton {
    dfa: dense::DFA<Vec<u32>>,
    pub start: State,
}

/// Bytes, as in JavaScript's `\w` and `\b`; `.` takes line ends too.
pub fn syntax() -> syntax::Config {
    syntax::Config::new()
        .unicode(false)
        .utf8(false)
        .dot_matches_new_line(true)
}

impl Automaton {
    /// For all of a text. `None` for look-around, a back-reference, or a pattern that is too large.
    pub fn new(regex: &str, ignores_case: bool) -> Option<Self> {
        let config = dense::Config::new()
            .start_kind(StartKind::Anchored)
            .match_kind(MatchKind::All)
            .accelerate(false)
            .dfa_size_limit(Some(MAX_BYTES))
            .determinize_size_limit(Some(MAX_BYTES));
        let dfa = dense::Builder::new()
            .configure(config)
            .syntax(syntax().case_insensitive(ignores_case))
            .thompson(
                thompson::Config::new()
                    .utf8(false)
                    .nfa_size_limit(Some(MAX_BYTES)),
            )
            .build(regex)
            .ok()?;
        let start = dfa
            .start_state(&start::Config::new().anchored(Anchored::Yes))
            .ok()?;
        Some(Self { dfa, start })
    }

    /// `None` once nothing can match any more.
    pub fn next(&self, state: State, byte: u8) -> Option<State> {
        Some(self.dfa.next_state(state, byte)).filter(|next| !self.dfa.is_dead_state(*next))
    }

    pub fn accepts(&self, state: State) -> bool {
        self.dfa.is_match_state(self.dfa.next_eoi_state(state))
    }

    pub fn matches(&self, text: &str) -> bool {
        let end = text
            .bytes()
            .try_fold(self.start, |state, byte| self.next(state, byte));
        end.is_some_and(|state| self.accepts(state))
    }

    /// Whether it accepts here, and whatever follows.
    pub fn accepts_all(&self, state: State) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![state];
        while let Some(state) = pending.pop() {
            if !self.accepts(state) {
                return false;
            }
            let bytes = self
                .dfa
                .byte_classes()
                .representatives(..)
                .filter_map(|unit| unit.as_u8());
            pending.extend(
                bytes
                    .map(|byte| self.dfa.next_state(state, byte))
                    .filter(|next| seen.insert(*next)),
            );
        }
        true
    }

    /// Bytes of one class lead to the same states.
    pub fn class_of(&self, byte: u8) -> u8 {
        self.dfa.byte_classes().get(byte)
    }
}
