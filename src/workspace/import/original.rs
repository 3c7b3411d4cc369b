//! A hand-written agent, and whether a compiled file means the same to its harness.

use super::{refusal::Refusal, unread};
use crate::{
    check::{Unit, WorkTree},
    compile::{self, Prompt},
    document::{self, Text},
    harness::{self, Harness, Keys, Reading, RemarkKind, carried},
    model::{Capabilities, Capability, Config, is_slug, slugify},
    rules::{Agent, Kind},
};
use std::path::Path;

pub struct Original<'a> {
    pub agent: &'a Agent,
    pub harness: &'static dyn Harness,
    pub reading: &'a Reading,
    pub slug: String,
    /// The project that gets its role.
    pub project: &'a str,
    /// Whether it is in its harness's folder there, so that `sync` can take it over.
    pub is_at_home: bool,
    /// Its file, or its entry in a shared one.
    pub text: Text,
    pub description: String,
    pub instructions: String,
    /// Those of its checkpoint, if it was compiled before.
    pub rounds: Option<u32>,
    pub keys: Keys,
    pub comments: Vec<String>,
    /// What the file grants, whatever the project's settings add or take.
    capabilities: Capabilities,
}

impl<'a> Original<'a> {
    pub fn new(unit: &'a Unit, tree: &WorkTree, config: &Config) -> Result<Self, Refusal> {
        let agent = unit.agent();
        if let Some(fault) = unit.fault() {
            return Err(fault.message.as_str().into());
        }
        let reading = agent.reading().ok_or("it is no harness's agent")?;
        let harness = harness::named(reading.harness).ok_or("it is no harness's agent")?;
        if !reading.loaded {
            let cause = reading.remarks_of(RemarkKind::NotLoaded).next();
            return Err(cause
                .map_or("it is switched off", |remark| &remark.message)
                .into());
        } else if unit.is_stopped {
            return Err("another agent's fault stops its harness from loading it".into());
        }
        let is_inline = harness.locate_settings(&agent.path).is_some();
        let text = match harness.shared_format() {
            Some(format) => Text::new((format.entry_text)(&agent.text, &agent.region)),
            None => Text::clone(&agent.text),
        };
        let capabilities = match is_inline {
            true => reading.capabilities(),
            false => compile::read_back(harness, &agent.path, &text).capabilities(),
        };
        // What lies outside the repository, or in a dependency, is nobody's here.
        let is_inside = Path::new(&*agent.path).is_relative()
            && !tree.discovery.classify(&agent.path).claims.is_empty();
        let project = if is_inside { &*agent.project } else { "" };
        let (instructions, rounds) =
            Prompt::without_closing(&reading.prompt_text(), &config.at(project).core);
        let original = Self {
            agent,
            harness,
            reading,
            slug: slug_of(agent, harness),
            project,
            is_at_home: is_inside && !is_inline && harness.locate(&agent.path).is_some(),
            text,
            description: carried::description(reading),
            instructions,
            rounds,
            keys: carried::keys(harness, reading),
            comments: unread::comments(agent, reading)?,
            capabilities,
        };
        original
            .obstacle(tree)
            .map_or(Ok(original), |reason| Err(reason.into()))
    }

    /// What no role can carry, though the compiled file would read the same.
    fn obstacle(&self, tree: &WorkTree) -> Option<String> {
        let carrying = self.harness.carrying();
        let reason = if carried::has_prompt_address(self.reading) {
            "its prompt is filled in from elsewhere, and a role holds the words themselves; put them in place of the address"
        } else if let Some(obstacle) = (carrying.obstacle)(self.reading) {
            obstacle
        } else if self.instructions.is_empty() {
            "it has no prompt of its own, and a role must have one"
        } else if self.description.is_empty() && carrying.routes_by_description {
            "a role must have a description, and one made up would change when this agent is called; give it one"
        } else if self.is_at_home && tree.root.join(&*self.agent.path).is_symlink() {
            "it is a symbolic link, so `sync` would write into another file"
        } else {
            return None;
        };
        Some(reason.to_owned())
    }

    /// All that it has, with the project's settings or without.
    pub fn had(&self) -> Capabilities {
        self.capabilities | self.reading.capabilities()
    }

    /// As the other harnesses that open its folder take it.
    pub fn borrowed(&self) -> &'a [Reading] {
        match &self.agent.kind {
            Kind::HandWritten(_, others) if self.is_at_home => others,
            _ => &[],
        }
    }

    pub fn states_no_limit(&self) -> bool {
        self.reading
            .remarks_of(RemarkKind::NoLimit)
            .next()
            .is_some()
    }

    /// Without what it got only because its harness can't or won't withhold it.
    pub fn asked_for(&self) -> Capabilities {
        let deniable = self.harness.facts().deniable;
        let mut asked = self.reading.capabilities() - self.reading.leaked();
        if !self.states_no_limit() {
            asked = asked & (deniable | Capability::Read | Capability::Write);
            if !deniable.has(Capability::Write) && !asked.has(Capability::Write) {
                asked = asked - Capability::Shell;
            }
        }
        asked
    }

    /// The keys that the role must set for this harness, so that `compiled` has the original's.
    pub fn keys_to_set(&self, compiled: &Reading) -> Keys {
        let mut differing =
            carried::differences(&carried::keys(self.harness, compiled), &self.keys);
        if !self.keys.contains_key("name") && self.harness.output_entry("").is_none() {
            // It answers to its file's name, which may now be another.
            match compiled.name == self.reading.name {
                true => differing.shift_remove("name"),
                false => differing.insert("name".to_owned(), self.reading.name.clone().into()),
            };
        }
        let inert = self.harness.carrying().inert_keys;
        differing.retain(|key, value| !(value.is_null() && inert.contains(&key.as_str())));
        differing
    }

    /// How the words and keys of `compiled` would differ from its own, if at all.
    pub fn loss_in(&self, compiled: &Reading) -> Option<String> {
        let title = self.harness.facts().title;
        if let Some(remark) = compiled.remarks_of(RemarkKind::NotLoaded).next() {
            return Some(format!("once compiled, {}", remark.message));
        }
        // A harness may show the quotes that YAML needs, which is harmless, and its escapes, which is not.
        let description = compiled.description.text.trim();
        let has_description = self.description.is_empty()
            || [
                self.description.clone(),
                format!("\"{}\"", self.description),
            ]
            .iter()
            .any(|own| own == description)
            || description == self.reading.description.text.trim();
        let prompt = compiled.prompt_text();
        let is_lost = |key: &&&str| {
            let text = self.reading.keys.get(key).and_then(|node| node.scalar());
            let own: [&str; 3] = [
                &self.reading.name,
                &self.reading.description.text,
                &self.reading.prompt_text(),
            ];
            text.is_some_and(|text| !own.iter().any(|own| own.contains(text.trim())))
        };
        let ignored = |reading: &Reading| reading.remarks_of(RemarkKind::LimitIgnored).count();
        let what = if compiled.name != self.reading.name {
            format!("its name, `{}`", self.reading.name)
        } else if !has_description {
            "every character of its description".to_owned()
        } else if !prompt
            .trim_start()
            .starts_with(self.instructions.trim_start())
        {
            "every character of its prompt".to_owned()
        } else if let Some(key) = self.harness.facts().text_keys.iter().find(is_lost) {
            format!("its `{key}`")
        } else if let Some(key) = self.keys_to_set(compiled).keys().next() {
            format!("its `{key}` as it is")
        } else if ignored(compiled) < ignored(self.reading) {
            "a limit that it states and that is ignored; `check` shows it".to_owned()
        } else {
            return None;
        };
        Some(format!(
            "the file compiled for {title} would not keep {what}"
        ))
    }
}

/// The name, or the file's where that is what the agent is called by or the name is for display.
fn slug_of(agent: &Agent, harness: &dyn Harness) -> String {
    let endings = harness.carrying().called_by_file;
    let stem = document::stem(&agent.path);
    let stem = endings
        .into_iter()
        .flatten()
        .find_map(|ending| stem.strip_suffix(ending))
        .unwrap_or(stem);
    let is_own_file = agent.region.len() == agent.text.len();
    let mut names = vec![agent.name.as_str()];
    if is_own_file {
        names.insert(usize::from(endings.is_none()), stem);
    }
    let as_typed = names.iter().map(|name| name.to_string());
    let mut candidates = as_typed.chain(names.iter().map(|name| slugify(name)));
    candidates
        .find(|slug| is_slug(slug))
        .unwrap_or_else(|| slugify(&format!("agent-{}", agent.name)))
}
