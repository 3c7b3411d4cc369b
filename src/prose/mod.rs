//! What an agent's prose claims, and what in it is filler. Text in, byte spans out.
//!
//! Text is cut into Markdown `blocks`, blocks into `sentences`, and the `clauses` of each say who
//! is told to act. `patterns` then match verbs with their objects. The words and the patterns are
//! data, under `words/`.

mod biography;
mod blocks;
mod claims;
mod clauses;
mod cuts;
mod description;
mod fluff;
mod hidden;
mod inflection;
mod lexicon;
mod loader;
mod outline;
mod patterns;
mod sections;
mod sentences;
mod symbols;
#[cfg(test)]
mod tests;
mod token;
mod topic;
mod urls;
mod word;

pub use biography::Fluff;
pub use claims::{Claim, claims};
pub use description::score_description;
pub use fluff::strip_fluff;
pub use hidden::{Hidden, hidden_text};
pub use topic::{ClaimKind, FluffKind};
pub use urls::external_urls;

/// What several passages claim, each with the position of its passage.
pub fn claims_in<'a>(
    passages: impl Iterator<Item = &'a crate::document::Passage>,
) -> Vec<(usize, Claim)> {
    let each = passages
        .enumerate()
        .map(|(place, passage)| (place, claims(&passage.text)));
    each.flat_map(|(place, claims)| claims.into_iter().map(move |claim| (place, claim)))
        .collect()
}

/// The analysis builds its tables on first use; this has that done while files are being read.
pub fn warm_up() {
    crate::parallel::warm_up(|| drop((claims("Run it."), strip_fluff("You are one."))));
}
