//! How an agent presents itself: its profile, behaviour, task reports and mood.
//!
//! Structure is fixed and tone is free, and none of it grants a permission. Text goes in; data and
//! spans come out.
//!
//! | To | Use |
//! |---|---|
//! | read a persona | [`Persona::of_role`] with [`behavior_faults`], or [`aiox::read`] |
//! | put it in a prompt | [`Persona::directives`], [`estimate_tokens`], [`mood::Mood::directive`] |
//! | check it | [`Persona::profile_remarks`], [`Persona::voice_remarks`], [`aiox::Agent::remarks`] |
//! | check what it wrote | [`report::find`], [`checklist::remarks`], [`workflow::remarks`] |
//! | check other generators' copies | [`copy::read`] |
//! | speak for it | [`render`] |
//! | follow it through history | [`Timeline`] |

pub mod aiox;
mod archetype;
mod behavior;
pub mod checklist;
pub mod copy;
mod directives;
mod identity;
mod learning;
mod markdown;
mod mood;
mod phrases;
mod profile;
mod remark;
pub mod render;
pub mod report;
mod style;
#[cfg(test)]
mod tests;
mod timeline;
mod voice;
pub mod workflow;

pub use archetype::Archetypes;
#[cfg(test)]
pub use behavior::Behavior;
pub use behavior::behavior_faults;
pub use directives::estimate_tokens;
pub use identity::Persona;
pub use profile::Level;
pub use remark::Remark;
pub use report::Report;
pub use timeline::{Review, Timeline};
