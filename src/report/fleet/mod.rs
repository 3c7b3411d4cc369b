//! A fleet for people.

mod html;
mod markdown;
mod sheet;
mod text;

pub use html::html;
pub use markdown::markdown;
pub use text::text;
