//! Tests of the public functions, a table of sentences for each behaviour.

mod claim_kinds;
mod claims;
mod fluff;
mod properties;
mod small_checks;
mod wordings;
