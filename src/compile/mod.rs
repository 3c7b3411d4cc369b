//! A role becomes one output for each harness, and a bundle of their digests.

mod bundle;
mod lock;
mod prompt;

pub use bundle::{Bundle, CompiledTarget, verify};
pub use lock::{LOCK_FOLDER, Lock, LockError};
pub use prompt::Prompt;

use crate::{
    document::{Source, Text, code},
    harness::{Brief, Component, HARNESSES, Harness, Input, Place, Projects, Reading},
    model::{Config, Role, sha256, sha256_of_parts},
};

use std::sync::Arc;

pub struct Output {
    pub harness: &'static dyn Harness,
    pub path: String,
    /// Its name in a file that all roles share; `text` is then that entry alone.
    pub entry: Option<String>,
    pub text: Arc<Text>,
    pub sha256: String,
}

impl Output {
    /// As its own harness reads it, with no settings.
    pub fn read_back(&self) -> Reading {
        read_back(self.harness, &self.path, &self.text)
    }
}

pub struct Compiled {
    pub prompt: Prompt,
    pub outputs: Vec<Output>,
    pub bundle: Bundle,
    /// A digest of all that the outputs depend on, apart from the compiler.
    pub inputs: String,
}

/// The harnesses that a role is compiled for, in the registry's order.
pub fn targets(role: &Role, config: &Config) -> impl Iterator<Item = &'static dyn Harness> + use<> {
    let chosen = role.targets.clone().or_else(|| config.targets.clone());
    HARNESSES.iter().copied().filter(move |harness| {
        chosen
            .as_ref()
            .is_none_or(|chosen| chosen.contains(&harness.id()))
    })
}

pub fn compile(role: &Role, config: &Config) -> Compiled {
    let prompt = Prompt::new(role, &config.core);
    let brief = Brief::new(role, &prompt.description, &prompt.text);
    let outputs = targets(role, config).map(|harness| {
        let text = Arc::new(Text::new(harness.write(&brief)));
        Output {
            harness,
            path: harness.output_path(&role.slug),
            entry: harness.output_entry(&role.slug),
            sha256: sha256(&text),
            text,
        }
    });
    let outputs: Vec<Output> = outputs.collect();
    let listed = outputs
        .iter()
        .map(|output| CompiledTarget::new(output.harness.id(), &output.path, &output.sha256));
    let bundle = Bundle::new(&role.slug, role.checkpoint_rounds, listed.collect());
    let ids = outputs
        .iter()
        .map(|output| output.harness.id())
        .collect::<Vec<_>>()
        .join(",");
    let core =
        [&config.core.core_values, &config.core.hard_boundaries].map(|lines| lines.join("\n"));
    let inputs = sha256_of_parts(
        [
            &role.digest(),
            &role.capabilities.to_string(),
            &ids,
            &core[0],
            &core[1],
        ]
        .map(String::as_str),
    );
    Compiled {
        prompt,
        outputs,
        bundle,
        inputs,
    }
}

/// `source` as `reader` takes it in `owner`'s folder. What it can't read is an agent that it does not load.
pub fn read_source(
    reader: &dyn Harness,
    owner: &dyn Harness,
    source: &Arc<Source>,
    projects: &Projects,
) -> Reading {
    let place = owner
        .locate(&source.path)
        .unwrap_or(Place::configured(&source.path));
    let input = Input {
        is_borrowed: reader.id() != owner.id(),
        ..Input::new(place, source)
    };
    match (reader.formats()[0].load)(&input).as_deref() {
        Ok([Component::Agent(agent)]) => projects.read(agent),
        loaded => Reading::of_nothing(reader.facts(), source, loaded.err().cloned()),
    }
}

/// The same for `text`, standing at `path` in the harness's own folder, with no settings.
pub fn read_back(harness: &dyn Harness, path: &str, text: &Text) -> Reading {
    let source = Source::new(path, text.clone());
    read_source(harness, harness, &source, &Projects::default())
}

/// What tells a restyled output from an edited one.
#[derive(PartialEq)]
pub struct Meaning {
    /// Of the keys and words that its harness reads.
    words_sha256: String,
    code: String,
}

impl Meaning {
    pub fn of(harness: &dyn Harness, path: &str, text: &Text) -> Self {
        let reading = read_back(harness, path, text);
        Self {
            words_sha256: reading.meaning(),
            code: code::layout(&reading.prompt_text()),
        }
    }

    fn sha256(&self) -> String {
        match self.code.is_empty() {
            true => self.words_sha256.clone(),
            false => sha256_of_parts([self.words_sha256.as_str(), &self.code]),
        }
    }

    /// A stored record may have a digest of the words alone.
    fn has_digest(&self, recorded: &str) -> bool {
        recorded == self.sha256() || recorded == self.words_sha256
    }
}
