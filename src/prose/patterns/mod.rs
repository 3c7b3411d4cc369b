//! Patterns over the words of one sentence. `docs/prose.md` describes their notation.
//!
//! A pattern is tried only where its first word stands, and every gap is bounded, so matching is
//! linear in the text.

mod matching;
mod notation;
mod phrases;
mod table;

pub use matching::Match;
pub use notation::{Mode, Set, Step};
pub use table::{Pattern, Patterns};
