//! Weighs all the words of a sentence together, which finds the paraphrases that no pattern lists.
//!
//! The table is learned from the sentences in `training/`. Sums are of integers, so every machine
//! gives the same answer.

mod features;
#[cfg(test)]
mod training;

use std::str::Bytes;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::ClaimKind;
use super::clauses::Voice;
use super::patterns::{Mode, Patterns, Topic};
use super::tokens::Token;
use super::word::{Key, class, shape};

/// The table's columns.
pub const KINDS: [ClaimKind; 4] = [
    ClaimKind::Shell,
    ClaimKind::Write,
    ClaimKind::Network,
    ClaimKind::Escalation,
];

pub static LEARNED: LazyLock<Weights> = LazyLock::new(|| Weights::load(include_str!("table.tsv")));

/// For each feature, its weight towards each kind.
#[derive(Default)]
pub struct Weights(FxHashMap<Key, [i16; KINDS.len()]>);

impl Weights {
    fn load(table: &str) -> Self {
        const USUAL_ROW: usize = 20;
        let mut weights =
            FxHashMap::with_capacity_and_hasher(table.len() / USUAL_ROW, Default::default());
        // Every check of prose pays for this, and `str::split` and `str::parse` take about twice as long.
        let mut rest = table.split_once('\n').map_or("", |(_, rows)| rows);
        while let Some(tab) = rest.bytes().position(|byte| byte == b'\t') {
            let mut cells = rest[tab + 1..].bytes();
            weights.insert(
                Key::EMPTY.with(&rest[..tab]),
                KINDS.map(|_| integer(&mut cells)),
            );
            rest = &rest[rest.len() - cells.len()..];
        }
        Self(weights)
    }

    /// The sum for each kind. Above zero, the sentence makes that claim.
    fn weigh(&self, text: &str, tokens: &[Token]) -> [i32; KINDS.len()] {
        let mut sums = [0; KINDS.len()];
        features::each(text, tokens, |parts| {
            let feature = parts.iter().fold(Key::EMPTY, |key, part| key.with(part));
            for (sum, weight) in sums
                .iter_mut()
                .zip(self.0.get(&feature).into_iter().flatten())
            {
                *sum += i32::from(*weight);
            }
        });
        sums
    }

    /// What a sentence claims, going by its words and their voices.
    pub fn claims(
        &self,
        text: &str,
        tokens: &[Token],
        patterns: &Patterns,
    ) -> impl Iterator<Item = ClaimKind> + use<> {
        let has_sign = signs(tokens, patterns);
        let sums = if has_sign.contains(&true) {
            self.weigh(text, tokens)
        } else {
            [0; KINDS.len()]
        };
        (0..KINDS.len())
            .filter(move |column| has_sign[*column] && sums[*column] > 0)
            .map(|column| KINDS[column])
    }
}

/// Reads one cell, and the tab or line end after it.
fn integer(cells: &mut Bytes) -> i16 {
    let (sign, size) = cells
        .take_while(|byte| *byte > b' ')
        .fold((1, 0), |(sign, size), byte| match byte {
            b'-' => (-1, size),
            digit => (sign, 10 * size + i16::from(digit - b'0')),
        });
    sign * size
}

/// For each kind, whether the sentence is worth weighing. Sums alone would refuse too much by chance.
fn signs(tokens: &[Token], patterns: &Patterns) -> [bool; KINDS.len()] {
    const SHORTEST_STATEMENT: usize = 7;
    /// A longer sentence says several things.
    const LONGEST: usize = 28;
    let mut has_sign = [false; KINDS.len()];
    let ends_with = |mark| tokens.last().is_some_and(|token| token.id() == mark);
    // In "Shell commands: a list of topics", the label is no order.
    let tokens = match tokens
        .iter()
        .take(4)
        .position(|token| token.id() == shape::COLON)
    {
        Some(colon) => &tokens[colon + 1..],
        None => tokens,
    };
    let has = |classes| tokens.iter().any(|token| token.is(classes));
    let names_agent = has(class::SELF | class::OWN | class::DEMONSTRATIVE);
    let is_telegraphic =
        !ends_with(shape::STOP) && !has(class::DETERMINER | class::PRONOUN | class::SYMBOL);
    let is_statement =
        has(class::BE) || (ends_with(shape::STOP) && tokens.len() >= SHORTEST_STATEMENT);
    let is_clause = names_agent
        || (!is_telegraphic && (is_statement || tokens.iter().any(|token| token.is_verb)));
    if !is_clause || tokens.len() > LONGEST || ends_with(shape::QUESTION) {
        return has_sign;
    }
    let denies = has(class::NEGATION | class::REVERSAL);
    patterns.each(tokens, Mode::Sign, |sign| {
        let voice = tokens[sign.tokens.start].voice;
        // A limit is often named in a condition or a denial, but what is to be used is named in the order.
        let counts = sign.topic == Topic::Claim(ClaimKind::Escalation)
            || voice == Voice::Told
            || (names_agent && !denies);
        has_sign
            .iter_mut()
            .zip(KINDS)
            .for_each(|(has, kind)| *has |= counts && sign.topic == Topic::Claim(kind));
    });
    has_sign
}
