//! The findings of `check` in the formats that CI reads.

mod github;
mod markdown;
mod sarif;
mod summary;

pub use github::github;
pub use markdown::markdown;
pub use sarif::{sarif, sarif_cut};
