//! The finished fleet. Its serialised form is the JSON report and is read back to merge shards, so
//! fields are only ever added, each with a default.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fleet {
    pub schema: u32,
    /// From the earliest start of a repository's window to the latest end.
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Those that most need attention first; the lists below follow this order.
    pub repositories: Vec<Row>,
    pub breaches: Vec<Breach>,
    /// Those that widen, or may.
    pub access_changes: Vec<Widening>,
    /// The most widespread first.
    pub autoruns: Vec<SharedAutorun>,
    /// Those that expire soon.
    pub exceptions: Vec<Expiring>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Row {
    /// No other row has it: `own_name`, or `source` where several have that.
    pub name: String,
    /// As its audit has it.
    pub own_name: String,
    /// The path that it was first read from.
    pub source: String,
    /// Its web address, and its last commit by the end of the window.
    pub forge: Option<String>,
    pub commit: Option<String>,
    pub complete: bool,
    /// Why it could not be read.
    pub error: Option<String>,
    /// Why it is incomplete, or what else its audit warns of.
    pub notices: Vec<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// The digest of the policy that it was audited under.
    pub policy: Option<String>,
    pub breaches: usize,
    pub widenings: usize,
    /// As in its audit; empty if there is none.
    pub summary: Map<String, Value>,
}

impl Row {
    /// A count in its summary.
    pub fn figure(&self, key: &str) -> usize {
        self.summary
            .get(key)
            .and_then(Value::as_u64)
            .unwrap_or_default() as usize
    }

    /// Whether it can't be shown that this share of its agents, and of its components, is compliant.
    pub fn is_under(&self, percent: f64) -> bool {
        let misses = |good: &str, all: &str| {
            (self.figure(good) as f64) * 100.0 < percent * self.figure(all) as f64
        };
        !self.complete
            || misses("compliant", "agents")
            || misses("compliant_components", "components")
    }
}

/// An open error that a core or the policy holds the repository to.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Breach {
    pub repository: String,
    pub rule: String,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub help: String,
    pub fingerprint: String,
}

/// An entry of an audit's `access_changes`.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Widening {
    #[serde(default)]
    pub repository: String,
    pub commit: String,
    pub author: String,
    pub date: Timestamp,
    pub harness: String,
    pub actor: String,
    pub path: String,
    pub line: usize,
    pub direction: String,
    pub example: Option<Example>,
    pub before: Option<String>,
    pub after: Option<String>,
    pub confinement: Option<String>,
    #[serde(default)]
    pub cause: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub action: String,
    pub target: String,
}

/// One command or address, with everywhere that it runs.
#[derive(Serialize, Deserialize)]
pub struct SharedAutorun {
    pub kind: String,
    pub target: String,
    pub repositories: Vec<String>,
    pub places: Vec<Place>,
}

#[derive(Serialize, Deserialize)]
pub struct Place {
    pub repository: String,
    pub path: String,
    pub line: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Expiring {
    pub repository: String,
    pub fingerprint: String,
    pub rule: Option<String>,
    pub path: Option<String>,
    pub reason: String,
    pub until: Date,
    /// Who recorded it.
    pub author: Option<String>,
}
