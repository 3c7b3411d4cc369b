//! `.codex/config.toml`, and the agents that it names outside their usual folder.

use super::agent;
use crate::{
    document::{Entry, Fault, Node, toml},
    harness::{
        format::{Component, Format, Input, Kind, Place, Referred},
        settings::Settings,
    },
};

pub const FILE: &str = ".codex/config.toml";
pub const FORMAT: Format =
    Format::new(Kind::Settings, |path| Place::named(path, &[FILE]), load).referring(agent_files);

/// Each `[agents.NAME]` whose file no other format finds, with that file's path.
fn elsewhere<'a>(input: &Input, tree: &'a Node) -> Vec<(&'a Entry, String)> {
    let named = tree
        .entries_at(&["agents"])
        .iter()
        .filter_map(|agent| Some((agent, input.beside(agent.node.text_of("config_file")?)?)));
    named
        .filter(|(_, path)| Place::under(path, agent::FOLDER).is_none())
        .collect()
}

fn agent_files(input: &Input) -> Vec<String> {
    let tree = toml::parse(input.text()).unwrap_or_default();
    elsewhere(input, &tree)
        .into_iter()
        .map(|(_, path)| path)
        .collect()
}

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::new(input.source, FILE, toml::parse(input.text())?);
    settings.remarks = agent::sandbox_off(&settings.tree);
    let mut components = Vec::new();
    for (declared, path) in elsewhere(input, &settings.tree) {
        let Referred::Files(files) = input.referred(Some(path)) else {
            continue;
        };
        for (source, fault) in files {
            components.push(
                match fault
                    .clone()
                    .map_or_else(|| agent::read(source, &declared.key), Err)
                {
                    Ok(agent) => agent.into(),
                    Err(fault) => Component::Unreadable(Kind::Agent, source.clone(), fault),
                },
            );
        }
    }
    components.push(settings.into());
    Ok(components)
}
