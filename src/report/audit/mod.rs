//! The audit for people. `digest` groups, orders and words it once; each format only lays that out.

mod digest;
mod html;
mod markdown;
mod text;

pub use html::html;
pub use markdown::markdown;
pub use text::text;
