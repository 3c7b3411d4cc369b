//! Who a persona is: its names, its profile and its behaviour.

use super::{
    archetype::Archetypes,
    behavior::Behavior,
    phrases::{bare, label, one_line, without_archetype},
    profile::Profile,
    remark::Remark,
};
use crate::model::Role;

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

    /// What the profile lacks; nothing if there is no profile.
    pub fn profile_remarks(&self, archetypes: &Archetypes, strict: bool) -> Vec<Remark> {
        let profile = self.profile.as_ref();
        profile.map_or_else(Vec::new, |profile| profile.remarks(archetypes, strict))
    }

    pub fn archetype(&self) -> Option<&str> {
        Some(&self.profile.as_ref()?.archetype.as_ref()?.text)
    }

    pub(super) fn signature(&self) -> Option<&str> {
        Some(&self.profile.as_ref()?.signature.as_ref()?.text)
    }

    pub(super) fn tone(&self) -> Option<&str> {
        Some(&self.profile.as_ref()?.tone.as_ref()?.text)
    }

    pub(super) fn vocabulary(&self) -> impl Iterator<Item = &str> {
        self.profile
            .iter()
            .flat_map(|profile| &profile.vocabulary)
            .map(|word| &*word.text)
    }
}
