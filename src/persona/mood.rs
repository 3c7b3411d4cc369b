//! A mood: how a persona's recent reports went, in one word.

use super::report::{Report, Status};
use serde::Serialize;

/// The weight of the newest report: high, so that a few reports are enough to change the mood.
const RATE: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mood {
    #[default]
    Fresh,
    Recovering,
    Stuck,
    Strained,
    Wary,
    Scattered,
    Cautious,
    Thriving,
    Confident,
    Steady,
}

impl Mood {
    /// As it is serialized.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// One line for a prompt. Compiled files must never hold it.
    pub fn directive(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Fresh => (
                "fresh",
                "You have little track record here, so state your assumptions.",
            ),
            Self::Recovering => (
                "recovering",
                "Results are improving; say what made the difference.",
            ),
            Self::Stuck => (
                "stuck",
                "Recent tasks keep failing; name the obstacle and ask for help.",
            ),
            Self::Strained => (
                "strained",
                "Several recent tasks failed; be brief and lead with the problem.",
            ),
            Self::Wary => (
                "wary",
                "Tests have been failing; be exact about what passed and what did not.",
            ),
            Self::Scattered => (
                "scattered",
                "Recent reports broke the format; keep to the fixed structure.",
            ),
            Self::Cautious => (
                "cautious",
                "Recent results are mixed; say what is still uncertain.",
            ),
            Self::Thriving => (
                "thriving",
                "Your record is long and clean; be upbeat without overclaiming.",
            ),
            Self::Confident => ("confident", "Recent tasks went well; be direct."),
            Self::Steady => ("steady", "Results are sound; keep an even tone."),
        }
    }
}

/// Running averages from 0 to 1. Each starts at its first sample.
#[derive(Clone, Debug, Default)]
pub(super) struct Averages {
    reports: usize,
    successes_in_a_row: usize,
    status: Option<f64>,
    tests: Option<f64>,
    structure: Option<f64>,
}

impl Averages {
    pub fn add(&mut self, report: &Report) {
        let status = report.status.map(|status| match status {
            Status::Success => 1.0,
            Status::Warning => 0.5,
            Status::Error => 0.0,
        });
        let tests = report
            .tests
            .filter(|tests| tests.total > 0)
            .map(|tests| tests.passed as f64 / tests.total as f64);
        // With no tests to go by, old failures fade rather than last for ever.
        let tests = tests.or(self
            .tests
            .and(status)
            .filter(|_| report.status == Some(Status::Success)));
        let structure = Some(f64::from(report.structure.is_empty()));
        for (average, sample) in [
            (&mut self.status, status),
            (&mut self.tests, tests),
            (&mut self.structure, structure),
        ] {
            if let Some(sample) = sample {
                *average =
                    Some(average.map_or(sample, |average| average + RATE * (sample - average)));
            }
        }
        self.reports += 1;
        self.successes_in_a_row = if report.status == Some(Status::Success) {
            self.successes_in_a_row + 1
        } else {
            0
        };
    }

    /// The first that fits. The manual has the same table.
    pub fn mood(&self) -> Mood {
        let [status, tests, structure] =
            [self.status, self.tests, self.structure].map(|it| it.unwrap_or(1.0));
        let lowest = status.min(tests).min(structure);
        let moods = [
            (Mood::Fresh, self.reports < 3),
            (
                Mood::Recovering,
                self.successes_in_a_row >= 2 && status < 0.8,
            ),
            (Mood::Stuck, status < 0.25),
            (Mood::Strained, status < 0.45),
            (Mood::Wary, tests < 0.8),
            (Mood::Scattered, structure < 0.6),
            (Mood::Cautious, status < 0.8),
            (
                Mood::Thriving,
                self.successes_in_a_row >= 10 && lowest >= 0.95,
            ),
            (Mood::Confident, lowest >= 0.9),
        ];
        moods
            .into_iter()
            .find(|(_, fits)| *fits)
            .map_or(Mood::Steady, |(mood, _)| mood)
    }
}
