//! The audit for people. `digest` groups, orders and words it once; each format only lays that out.

mod digest;
mod text;

pub use text::text;
