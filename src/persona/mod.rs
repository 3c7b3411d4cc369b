//! How an agent presents itself: its profile, behaviour, task reports and mood.
//!
//! Structure is fixed and tone is free, and none of it grants a permission. Text goes in; data and
//! spans come out.
//!
//! | To | Use |
//! |---|---|
//! | read a persona | [`Persona::of_role`] with [`behavior_faults`], or [`aiox::read`] |
//! | put it in a prompt | [`Persona::directives`], [`estimate_tokens`], [`Mood::directive`] |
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
mod learning;
mod markdown;
mod mood;
mod profile;
pub mod render;
pub mod report;
mod style;
#[cfg(test)]
mod tests;
mod timeline;
mod voice;
pub mod workflow;

pub use archetype::Archetypes;
pub use behavior::{Behavior, behavior_faults};
pub use directives::estimate_tokens;
pub use mood::Mood;
pub use profile::{Level, Profile};
pub use report::Report;
pub use timeline::{Review, Timeline};

use crate::document::{Node, Passage, Span};
use crate::model::Role;

/// Something that departs from the standard. The rule that asked decides its severity.
#[derive(Clone, Debug)]
pub struct Remark {
    pub span: Span,
    /// Identifies the offence within its file. It holds no position, so it survives moved lines.
    pub subject: String,
    pub message: String,
    pub help: String,
}

impl Remark {
    fn new(
        span: &Span,
        subject: impl Into<String>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            span: span.clone(),
            subject: subject.into(),
            message: message.into(),
            help: help.into(),
        }
    }
}

/// An agent as its readers meet it.
#[derive(Clone, Debug, Default)]
pub struct Persona {
    pub id: String,
    /// The id, if the agent has no other name.
    pub name: String,
    pub icon: Option<String>,
    pub profile: Option<Profile>,
    pub behavior: Option<Behavior>,
}

impl Persona {
    /// `None` when the role has neither `persona_profile` nor `behavior`.
    pub fn of_role(role: &Role) -> Option<Self> {
        Some(Self::of_any_role(role))
            .filter(|persona| persona.profile.is_some() || persona.behavior.is_some())
    }

    /// For rendering, which needs no more than a name.
    pub fn of_any_role(role: &Role) -> Self {
        let present = |key| role.keys.entry(key).filter(|entry| !entry.node.is_null());
        let in_profile = |key| label(role.keys.at(&["persona_profile", key]));
        let behavior = present("behavior").map(|entry| Behavior::parse(&entry.node).0);
        Self {
            id: role.slug.clone(),
            name: in_profile("name")
                .or_else(|| role.title.as_deref().map(one_line))
                .unwrap_or(role.slug.clone()),
            icon: in_profile("icon").or_else(|| behavior.as_ref()?.icon.clone()),
            profile: present("persona_profile").map(Profile::parse),
            behavior,
        }
    }

    /// Whether `name`, as a report or a workflow gives it, is this persona's name or id.
    /// Letter case, punctuation and an archetype in brackets don't count.
    pub fn answers_to(&self, name: &str) -> bool {
        let name = bare(without_archetype(name));
        !name.is_empty()
            && [&self.name, &self.id]
                .iter()
                .any(|own| bare(without_archetype(own)) == name)
    }

    pub fn archetype(&self) -> Option<&str> {
        Some(&self.profile.as_ref()?.archetype.as_ref()?.text)
    }

    fn signature(&self) -> Option<&str> {
        Some(&self.profile.as_ref()?.signature.as_ref()?.text)
    }

    fn tone(&self) -> Option<&str> {
        Some(&self.profile.as_ref()?.tone.as_ref()?.text)
    }

    fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.profile
            .iter()
            .flat_map(|profile| &profile.vocabulary)
            .map(|word| word.text.as_str())
    }
}

fn without_archetype(name: &str) -> &str {
    name.split_once(" (").map_or(name, |(name, _)| name).trim()
}

/// Letters and digits in lower case, so that `Flow_Master` is `flow master` and `emojiUsage` is `emoji_usage`.
fn bare(text: &str) -> String {
    text.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A scalar on one line, unless it is blank.
fn label(node: Option<&Node>) -> Option<String> {
    Some(one_line(node?.scalar()?)).filter(|text| !text.is_empty())
}

/// A [`label`] with its place in the file.
fn phrase(node: Option<&Node>) -> Option<Passage> {
    Some(Passage::new(label(node)?, node?.span.clone()))
}

/// The [`phrase`]s of a list, or the words of one comma-separated string.
fn phrases(node: &Node) -> Vec<Passage> {
    let Some(text) = node.as_str() else {
        return node
            .items()
            .iter()
            .filter_map(|item| phrase(Some(item)))
            .collect();
    };
    let words = text
        .split(',')
        .map(one_line)
        .filter(|word| !word.is_empty());
    words
        .map(|text| Passage::new(text, node.span.clone()))
        .collect()
}
