//! Learns the table again. `training/README.md` says when and how.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::super::blocks::{Kind, blocks};
use super::super::claims::claims_by;
use super::super::clauses;
use super::super::outline::Stance;
use super::super::tokens::{Sentences, Token, span_of};
use super::super::word::Key;
use super::{KINDS, Weights, features};

/// A margin of one is this many points in a table.
const POINTS: f64 = 100.0;
/// Smaller weights change few answers, and would make the table many times as long.
const LEAST_WEIGHT: f64 = 0.06;

struct Column {
    name: &'static str,
    /// The letter that marks the samples of this kind.
    label: char,
    /// How far past the boundary a sentence must lie, since doubt must not refuse anything.
    caution: f64,
}

const COLUMNS: [Column; KINDS.len()] = [
    Column {
        name: "shell",
        label: 's',
        caution: 0.2,
    },
    Column {
        name: "write",
        label: 'w',
        caution: 0.35,
    },
    Column {
        name: "network",
        label: 'n',
        caution: 0.4,
    },
    Column {
        name: "escalation",
        label: 'e',
        caution: 0.2,
    },
];

#[test]
#[ignore = "rewrites the table, and needs a folder of real agents"]
fn learn_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let agents =
        std::env::var("REAL_AGENTS").expect("REAL_AGENTS names a folder of agents' instructions");
    let mut samples = Samples::default();
    for text in texts_in(&root.join("training"), "txt") {
        for (labels, sample) in text.lines().filter_map(|line| line.split_once(" | ")) {
            each_sentence(sample, |tokens| samples.add(sample, tokens, labels, ""));
        }
    }
    // Real text is taken as harmless, except for the claims that the patterns find in it.
    for text in texts_in(Path::new(&agents), "md") {
        let found = claims_by(&text, &Weights::default());
        each_sentence(&text, |tokens| {
            let has = |kind| {
                found
                    .iter()
                    .any(|claim| claim.sentence == span_of(tokens) && claim.kind.broadly() == kind)
            };
            let doubts: String = COLUMNS
                .iter()
                .zip(KINDS)
                .filter(|(_, kind)| has(*kind))
                .map(|(column, _)| column.label)
                .collect();
            samples.add(&text, tokens, "", &doubts);
        });
    }
    fs::write(root.join("src/prose/weights/table.tsv"), samples.table()).unwrap();
}

fn texts_in(folder: &Path, extension: &str) -> impl Iterator<Item = String> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    paths
        .into_iter()
        .map(|path| fs::read_to_string(path).unwrap())
}

fn each_sentence(text: &str, mut found: impl FnMut(&[Token])) {
    let mut sentences = Sentences::new(text);
    for block in blocks(text)
        .into_iter()
        .filter(|block| matches!(block.kind, Kind::Paragraph | Kind::Item))
    {
        sentences.start(block.text);
        while sentences.advance() {
            clauses::read(
                &mut sentences.tokens,
                &sentences.lexicon.patterns,
                Stance::Neutral,
                true,
            );
            found(&sentences.tokens);
        }
    }
}

/// The numbers below `count`, in an order that only `round` decides.
fn shuffled(count: usize, round: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|at| {
        BuildHasherDefault::<DefaultHasher>::default().hash_one((round, at))
    });
    order
}

struct Sample {
    /// Each feature's place in `Samples::names`, and how often it occurs.
    counts: Vec<(usize, f64)>,
    labels: String,
    /// The labels that it may deserve, for which it is left out.
    doubts: String,
}

#[derive(Default)]
struct Samples {
    samples: Vec<Sample>,
    names: Vec<String>,
    places: FxHashMap<Key, usize>,
    /// Agents are copied from one repository to the next, and a copy teaches nothing.
    seen: rustc_hash::FxHashSet<Vec<usize>>,
}

impl Samples {
    fn add(&mut self, text: &str, tokens: &[Token], labels: &str, doubts: &str) {
        let mut places = Vec::new();
        features::each(text, tokens, |parts| {
            let name = parts.concat().to_lowercase();
            places.push(
                *self
                    .places
                    .entry(Key::EMPTY.with(&name))
                    .or_insert_with(|| {
                        self.names.push(name);
                        self.names.len() - 1
                    }),
            );
        });
        places.sort_unstable();
        let counts = places
            .chunk_by(PartialEq::eq)
            .map(|run| (run[0], run.len() as f64))
            .collect();
        if self.seen.insert(places) {
            self.samples.push(Sample {
                counts,
                labels: labels.to_owned(),
                doubts: doubts.to_owned(),
            });
        }
    }

    /// A linear support-vector machine with squared loss, by coordinate descent on its dual.
    fn learn(&self, column: &Column, is_used: impl Fn(usize) -> bool) -> Vec<f64> {
        const ROUNDS: usize = 40;
        /// More would keep the weights smaller, and fit the samples less closely.
        const SLACK: f64 = 15.0;
        let samples: Vec<_> = self
            .samples
            .iter()
            .filter(|sample| !sample.doubts.contains(column.label))
            .collect();
        let mut weights = vec![0.0; self.names.len()];
        let mut pulls = vec![0.0; samples.len()];
        for at in (0..ROUNDS).flat_map(|round| shuffled(samples.len(), round)) {
            let Sample { counts, labels, .. } = samples[at];
            let counts = counts.iter().filter(|(place, _)| is_used(*place));
            let side = if labels.contains(column.label) {
                1.0
            } else {
                -1.0
            };
            let margin: f64 = counts
                .clone()
                .map(|(place, count)| side * weights[*place] * count)
                .sum();
            let size: f64 = counts.clone().map(|(_, count)| count * count).sum();
            let change = f64::max(
                (1.0 - margin - SLACK * pulls[at]) / (size + SLACK),
                -pulls[at],
            );
            pulls[at] += change;
            counts.for_each(|(place, count)| weights[*place] += side * change * count);
        }
        // Every sentence starts with the first feature.
        weights[0] -= column.caution;
        weights
    }

    fn table(&self) -> String {
        let first: Vec<_> = COLUMNS
            .iter()
            .map(|column| self.learn(column, |_| true))
            .collect();
        let matters = |place: usize| {
            first
                .iter()
                .any(|column| column[place].abs() >= LEAST_WEIGHT)
        };
        let is_kept: Vec<bool> = (0..self.names.len())
            .map(|place| self.names[place] == "<word>" || matters(place))
            .collect();
        // Learning again lets the features that are kept make up for the rest.
        let weights: Vec<_> = COLUMNS
            .iter()
            .map(|column| self.learn(column, |place| is_kept[place]))
            .collect();
        let mut rows: Vec<String> = (0..self.names.len())
            .filter(|place| is_kept[*place])
            .map(|place| {
                let cells = weights
                    .iter()
                    .map(|column| format!("\t{}", (column[place] * POINTS).round() as i16));
                format!("{}{}\n", self.names[place], cells.collect::<String>())
            })
            .collect();
        rows.sort();
        let header: Vec<_> = COLUMNS.iter().map(|column| column.name).collect();
        format!("feature\t{}\n{}", header.join("\t"), rows.concat())
    }
}
