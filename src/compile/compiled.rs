//! A role's outputs, one for each harness.

use super::{
    bundle::{Bundle, CompiledTarget},
    frame,
    prompt::Prompt,
    read_back::read_back,
};
use crate::{
    document::Text,
    harness::{Brief, HARNESSES, Harness, Reading},
    model::{Config, Role, sha256, sha256_of_parts},
};
use std::sync::Arc;

pub struct Output {
    pub harness: &'static dyn Harness,
    pub path: String,
    /// Its name in a file that all roles share; `text` is then that entry alone.
    pub entry: Option<String>,
    pub text: Arc<Text>,
    /// `text` without the prompt.
    pub(super) frame: String,
}

impl Output {
    pub fn sha256(&self) -> String {
        sha256(&self.text)
    }

    /// As its own harness reads it, with no settings.
    pub fn read_back(&self) -> Reading {
        read_back(self.harness, &self.path, &self.text)
    }
}

pub struct Compiled {
    slug: String,
    checkpoint_rounds: u32,
    pub prompt: Prompt,
    pub outputs: Vec<Output>,
    /// A digest of all that the outputs depend on, apart from the compiler.
    pub inputs: String,
}

impl Compiled {
    /// With each output's path from the repository's root.
    pub fn in_project(mut self, project: &str) -> Self {
        for output in &mut self.outputs {
            output.path.insert_str(0, project);
        }
        self
    }

    /// It is the same in any project.
    pub fn bundle(&self) -> Bundle {
        let listed = self.outputs.iter().map(|output| {
            let path = output.harness.output_path(&self.slug);
            CompiledTarget::new(output.harness.id(), &path, &output.sha256())
        });
        Bundle::new(&self.slug, self.checkpoint_rounds, listed.collect())
    }
}

/// The harnesses that a role is compiled for, in the registry's order.
pub fn targets(role: &Role, config: &Config) -> impl Iterator<Item = &'static dyn Harness> + use<> {
    let chosen = role.targets.clone().or_else(|| config.targets.clone());
    HARNESSES.iter().copied().filter(move |harness| {
        let is_default = || crate::harness::is_default_target(harness.id());
        chosen
            .as_ref()
            .map_or_else(is_default, |chosen| chosen.contains(&harness.id()))
    })
}

pub fn compile(role: &Role, config: &Config) -> Compiled {
    let prompt = Prompt::new(role, &config.core);
    let brief = Brief::new(role, &prompt.description, &prompt.text);
    let marked = Brief::new(role, &prompt.description, frame::MARK);
    let outputs = targets(role, config).map(|harness| {
        let text = Arc::new(Text::new(harness.write(&brief)));
        Output {
            harness,
            path: harness.output_path(&role.slug),
            entry: harness.output_entry(&role.slug),
            text,
            frame: harness.write(&marked),
        }
    });
    let outputs: Vec<Output> = outputs.collect();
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
        slug: role.slug.clone(),
        checkpoint_rounds: role.checkpoint_rounds,
        prompt,
        outputs,
        inputs,
    }
}
