//! `.codex/config.toml`, and the agents that it names outside their usual folder.

use super::{agent, parts};
use crate::{
    document::{Entry, Fault, Node, toml},
    harness::{
        format::{Component, Format, Input, Kind, Place, Referred},
        instructions, servers,
        settings::{Settings, is_everywhere},
    },
};

pub const FILE: &str = ".codex/config.toml";
pub const FORMAT: Format = Format::new(Kind::Settings, |path| Place::named(path, &[FILE]), load)
    .referring(named_files)
    .starting();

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

fn named_files(input: &Input) -> Vec<String> {
    let tree = toml::parse(input.text()).unwrap_or_default();
    elsewhere(input, &tree)
        .into_iter()
        .map(|(_, path)| path)
        .chain(instruction_files(input, &tree))
        .collect()
}

fn instruction_files(input: &Input, tree: &Node) -> Vec<String> {
    let model = tree
        .text_of("model_instructions_file")
        .and_then(|path| input.beside(path));
    let fallbacks = tree.strings_at(&["project_doc_fallback_filenames"]);
    fallbacks
        .filter_map(|(name, _)| input.in_project(name))
        .chain(model)
        .collect()
}

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::new(input.source, FILE, toml::parse(input.text())?);
    settings.remarks = agent::sandbox_off(&settings.tree);
    let roots = ["sandbox_workspace_write", "writable_roots"];
    settings.flag_members(
        &roots,
        "lets commands write anywhere without asking",
        is_everywhere,
    );
    if let Some(retired) = settings.top().saying(&["approval_policy"], "untrusted") {
        settings.flag_refusal(
            "Codex",
            Fault::new(
                retired.span,
                "it no longer takes `untrusted`",
                "write `on-request`, and ask for commands in .codex/rules",
            ),
        );
    }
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
    let top = settings.top();
    let autoruns = [
        servers::under(&top, "mcp_servers"),
        parts::reviewed_hooks(&top),
    ]
    .concat();
    components.extend(instructions::at(
        input,
        instruction_files(input, &settings.tree),
    ));
    components.extend(Component::settings(settings, autoruns));
    Ok(components)
}
