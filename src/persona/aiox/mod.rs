//! AIOX agent files: Markdown around a block of YAML that is often not quite valid.

mod declared;
mod definition;
mod role;
mod source;

pub use declared::Declared;
pub use role::to_role;
pub use source::{is_role_source, is_source};

use super::{
    archetype::Archetypes, identity::Persona, phrases::label, profile::Profile, remark::Remark,
};
use crate::document::{self, Span, Text};
use definition::Definition;
use source::is_stub;

const AGENT_KEYS: [&str; 5] = ["name", "id", "title", "icon", "whenToUse"];

/// An agent read from its AIOX file.
#[derive(Clone, Debug)]
pub struct Agent {
    pub persona: Persona,
    /// The `agent` key, or the top of the file.
    pub span: Span,
    pub declared: Declared,
    in_squad: bool,
    missing_keys: Vec<&'static str>,
    profile_is_broken: bool,
    broken_parts: Vec<Remark>,
}

/// As much as can be read, however broken the YAML. `None` for a stub that points to another agent.
pub fn read(path: &str, text: &Text) -> Option<Agent> {
    if is_stub(text) {
        return None;
    }
    let definition = Definition::read(text);
    let agent = |key: &str| label(definition.keys.at(&["agent", key]));
    let id = agent("id").unwrap_or_else(|| document::stem(path).to_owned());
    Some(Agent {
        persona: Persona {
            name: agent("name").unwrap_or_else(|| id.clone()),
            icon: agent("icon"),
            profile: definition.profile().as_ref().map(Profile::parse),
            behavior: None,
            id,
        },
        span: definition.span(),
        declared: Declared::of(&definition),
        in_squad: path.rsplit('/').nth(3) == Some("squads"),
        missing_keys: AGENT_KEYS
            .into_iter()
            .filter(|key| agent(key).is_none())
            .collect(),
        profile_is_broken: definition.is_broken("persona_profile"),
        broken_parts: definition.remarks(),
    })
}

impl Agent {
    /// Broken parts, missing keys and [`Persona::profile_remarks`]. Unless `strict`, a squad's
    /// agent needs neither a profile nor every key of `agent`.
    pub fn remarks(&self, archetypes: &Archetypes, strict: bool) -> Vec<Remark> {
        let mut remarks = self.broken_parts.clone();
        let held_to_standard = strict || !self.in_squad;
        if held_to_standard && !self.missing_keys.is_empty() {
            let message = format!("`agent` lacks `{}`", self.missing_keys.join("`, `"));
            let help = format!("give `{}` under `agent`", AGENT_KEYS.join("`, `"));
            remarks.push(Remark::new(&self.span, "missing agent keys", message, help));
        }
        // What a broken profile holds is unknown, not missing.
        if self.profile_is_broken {
            return remarks;
        }
        if held_to_standard && self.persona.profile.is_none() {
            let help = "add a `persona_profile` with an archetype, a tone, a vocabulary, greetings and a signature";
            remarks.push(Remark::new(
                &self.span,
                "missing profile",
                "the agent has no `persona_profile`",
                help,
            ));
        }
        remarks.extend(self.persona.profile_remarks(archetypes, strict));
        remarks
    }
}
