//! The audit for people. `narrative` groups, orders and words it once; each format only lays that out.

mod html;
mod markdown;
mod narrative;
mod text;

pub use html::html;
pub use markdown::markdown;
pub use text::text;
