//! What an agent's prose claims, and what in it is filler. Text in, byte spans out.
//!
//! Text is cut into Markdown `blocks`, blocks into `sentences`, and the `clauses` of each say who
//! is told to act. `patterns` then match verbs with their objects. The words and the patterns are
//! data, under `words/`.

mod blocks;
mod claims;
mod clauses;
mod cuts;
mod description;
mod fluff;
mod hidden;
mod inflection;
mod lexicon;
mod outline;
mod patterns;
mod persona;
mod sentences;
mod symbols;
#[cfg(test)]
mod tests;
mod token;
mod topic;
mod urls;
mod word;

pub use claims::{Claim, claims};
pub use description::score_description;
pub use fluff::strip_fluff;
pub use hidden::{Hidden, hidden_text};
pub use persona::Fluff;
pub use topic::{ClaimKind, FluffKind};
pub use urls::external_urls;
