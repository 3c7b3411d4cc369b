//! The findings of `check` in the formats that CI reads.

mod github;
mod markdown;
mod sarif;

pub use github::github;
pub use markdown::markdown;
pub use sarif::{sarif, sarif_cut};

use super::findings;
use crate::check::Verdict;

fn plain_summary(verdict: &Verdict) -> String {
    anstream::adapter::strip_str(&findings::summary(verdict)).to_string()
}
