//! Finds where prose tells or permits the agent to use a capability, or to exceed its limits.

mod claim;
mod commands;
mod finder;
mod lead_in;
mod restate;
mod sentence;
mod spaces;

pub use claim::Claim;

use spaces::PlainSpaces;

/// The claims in Markdown text, in order, with at most one of each kind for a sentence.
pub fn claims(text: &str) -> Vec<Claim> {
    let plain = PlainSpaces::of(text);
    let mut claims = finder::find(&plain.text);
    for claim in &mut claims {
        claim.span = plain.in_original(&claim.span);
        claim.sentence = plain.in_original(&claim.sentence);
    }
    claims
}
