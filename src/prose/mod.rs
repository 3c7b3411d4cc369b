//! What an agent's prose claims, and what in it is filler. Text in, byte spans out.
//!
//! Text is cut into Markdown `blocks`, blocks into `tokens`, and each sentence's `clauses` say who
//! is told to act. `patterns` then match verbs with their objects. The words and the patterns are
//! data, under `words/`. What no pattern matches is left to the learned `weights`.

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
mod symbols;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;
mod weights;
mod word;

pub use claims::{Claim, ClaimKind, claims};
pub use description::score_description;
pub use fluff::{Fluff, FluffKind, strip_fluff};
pub use hidden::{Hidden, hidden_text};
pub use urls::external_urls;
