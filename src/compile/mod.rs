//! A role becomes one output for each harness, and a bundle of their digests.

mod bundle;
mod lock;
mod prompt;

pub use bundle::{Bundle, CompiledTarget, verify};
pub use lock::{LOCK_FOLDER, Lock, LockError};
pub use prompt::Prompt;

use crate::{
    document::{Text, code},
    harness::{AgentFile, Brief, HARNESSES, Harness, Place, Project, Reading},
    model::{Config, Role, sha256, sha256_of_parts},
};

pub struct Output {
    pub harness: &'static dyn Harness,
    pub path: String,
    /// Its name in a file that all roles share; `text` is then that entry alone.
    pub entry: Option<String>,
    pub text: Text,
    pub sha256: String,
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
    HARNESSES.into_iter().filter(move |harness| {
        chosen
            .as_ref()
            .is_none_or(|chosen| chosen.contains(&harness.id()))
    })
}

pub fn compile(role: &Role, config: &Config) -> Compiled {
    let prompt = Prompt::new(role, &config.core);
    let brief = Brief::new(role, &prompt.description, &prompt.text);
    let outputs = targets(role, config).map(|harness| {
        let text = Text::new(harness.write(&brief));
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

/// `text`, standing at `path`, as `reader` takes it. What it can't read is an agent it does not load.
pub fn read_back(
    reader: &dyn Harness,
    owner: &dyn Harness,
    path: &str,
    text: &Text,
    project: &Project,
) -> Reading {
    let place = owner.locate(path).unwrap_or(Place::configured(path));
    match reader.read(
        &AgentFile {
            place,
            text,
            is_link: false,
        },
        project,
    ) {
        Ok(mut readings) if readings.len() == 1 => readings.remove(0),
        Ok(_) => Reading {
            harness: reader.id(),
            ..Reading::default()
        },
        Err(fault) => Reading::unreadable(reader.id(), fault),
    }
}

impl Output {
    pub fn read_back(&self, project: &Project) -> Reading {
        read_back(self.harness, self.harness, &self.path, &self.text, project)
    }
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
        let reading = read_back(harness, harness, path, text, &Project::default());
        Self {
            words_sha256: reading.meaning(harness.facts()),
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
