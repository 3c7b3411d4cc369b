//! Many audits become one report.

mod gather;
mod member;
mod merge;
mod report;
mod saved;

pub use gather::{Order, gather};
pub use report::*;
