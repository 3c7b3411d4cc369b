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
    pub sha256: String,
    /// `text` without the prompt.
    pub(super) frame: String,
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

impl Compiled {
    /// With each output's path from the repository's root. The bundle is the same in any project.
    pub fn in_project(mut self, project: &str) -> Self {
        for output in &mut self.outputs {
            output.path.insert_str(0, project);
        }
        self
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
            sha256: sha256(&text),
            text,
            frame: harness.write(&marked),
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
