//! `opencode.json`, and the agents in it.

use super::{agent, facts::FACTS, parts, permission};
use crate::{
    document::{Entry, Fault, Node, Passage, Span, json},
    harness::{
        definition::Definition,
        format::{Component, Format, Input, Kind, Place, Referred},
        instructions,
        remark::{Remark, RemarkKind},
        settings::Settings,
    },
    model::Capabilities,
};

const FILES: [&str; 4] = [
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    "opencode.json",
    "opencode.jsonc",
];
pub const FORMAT: Format = Format::new(Kind::Settings, |path| Place::named(path, &FILES), load)
    .referring(named_files)
    .starting();

/// Where a file stands in OpenCode's order of reading.
pub fn rank(settings: &Settings) -> (bool, bool) {
    (settings.name.starts_with('.'), settings.name.ends_with('c'))
}

/// Each agent that a file defines, and whether its place makes it a primary one.
pub fn inline_agents(tree: &Node) -> impl Iterator<Item = (&Entry, bool)> {
    ["agent", "agents", "mode"].into_iter().flat_map(|key| {
        tree.entries_at(&[key])
            .iter()
            .map(move |agent| (agent, key == "mode"))
    })
}

/// Each `{file:PATH}` in a text, with its place there.
fn addresses(text: &str) -> impl Iterator<Item = (Span, &str)> {
    text.match_indices("{file:").filter_map(|(start, opening)| {
        let (path, _) = text[start + opening.len()..].split_once('}')?;
        Some((start..start + opening.len() + path.len() + 1, path))
    })
}

/// Each address in the agents' prompts, with the prompt's place in the file.
fn prompt_addresses(tree: &Node) -> impl Iterator<Item = (&Span, &str)> {
    let prompts = inline_agents(tree).filter_map(|(agent, _)| agent.node.get("prompt"));
    prompts.flat_map(|prompt| {
        addresses(prompt.as_str().unwrap_or_default()).map(|(_, path)| (&prompt.span, path))
    })
}

fn named_files(input: &Input) -> Vec<String> {
    let tree = json::parse(input.text(), json::Dialect::Commented).unwrap_or_default();
    prompt_addresses(&tree)
        .filter_map(|(_, path)| input.beside(path))
        .chain(instruction_files(input, &tree))
        .collect()
}

fn instruction_files(input: &Input, tree: &Node) -> Vec<String> {
    let typed = tree
        .strings_at(&["instructions"])
        .filter(|(path, _)| !path.contains(['*', ':']));
    typed
        .filter_map(|(path, _)| input.in_project(path))
        .collect()
}

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut settings = Settings::commented(input.source, input.place.name)?;
    let tree = &settings.tree;
    let mut components: Vec<Component> = inline_agents(tree)
        .map(|(entry, _)| inline_agent(input, entry).into())
        .collect();
    for (_, path) in prompt_addresses(tree) {
        let Referred::Files(files) = input.referred(input.beside(path)) else {
            continue;
        };
        components.extend(files.iter().filter_map(|(source, fault)| {
            Some(Component::Unreadable(
                Kind::Agent,
                source.clone(),
                fault.clone()?,
            ))
        }));
    }
    let lines = permission::flatten(permission::stated(input.source, tree));
    let held = Capabilities::ALL - permission::hidden(&lines);
    let dead = permission::dead_lines(input.source, &lines)
        .into_iter()
        .filter(|(_, denied)| !(*denied & held).is_empty());
    let mut remarks: Vec<Remark> = dead.map(|(remark, _)| remark).collect();
    remarks.extend(permission::bypasses(input.source, tree));
    if let Some(fault) = refusal(input, tree) {
        let message = format!(
            "OpenCode refuses this whole configuration, because {}",
            fault.message
        );
        remarks.push(Remark::new(
            RemarkKind::NotLoaded,
            fault.span,
            &fault.message,
            message,
            fault.help,
        ));
        settings.stops_project = true;
    }
    let top = settings.top();
    remarks.extend(parts::redirections(&top));
    components.extend(
        parts::inline_commands(&top)
            .into_iter()
            .map(Component::from),
    );
    components.extend(instructions::at(
        input,
        instruction_files(input, &settings.tree),
    ));
    let autoruns = parts::of_settings(&top);
    settings.remarks = remarks;
    components.extend(Component::settings(settings, autoruns));
    Ok(components)
}

fn refusal(input: &Input, tree: &Node) -> Option<Fault> {
    let missing = prompt_addresses(tree)
        .find(|(_, path)| matches!(input.referred(input.beside(path)), Referred::Missing));
    if let Some((span, path)) = missing {
        return Some(Fault::new(
            span.clone(),
            format!("there is no file `{path}`"),
            "add the file; its path starts at this file's folder",
        ));
    }
    if let Some(plural) = tree.entry("permissions") {
        return Some(Fault::new(
            plural.key_span.clone(),
            "it does not know the key `permissions`",
            FACTS.limit_advice,
        ));
    }
    ["permission", "tools"]
        .into_iter()
        .filter_map(|key| tree.entry(key))
        .find_map(|entry| {
            let wanted = agent::wanted_instead(entry)?;
            Some(Fault::new(
                entry.span(),
                format!("`{}` is not {wanted}", entry.key),
                format!("make it {wanted}"),
            ))
        })
}

fn inline_agent(input: &Input, entry: &Entry) -> Definition {
    let typed = Passage::of(entry.node.get("prompt"));
    let mut agent = Definition::new(
        &FACTS,
        input.source,
        &entry.key,
        entry.node.clone(),
        typed.clone(),
    );
    (agent.span, agent.amends_namesake) = (entry.key_span.clone(), true);
    let mut filled = Vec::new();
    let mut copied = 0;
    for (span, path) in addresses(&typed.text) {
        let Referred::Files(files) = input.referred(input.beside(path)) else {
            continue;
        };
        filled.push(Passage {
            text: typed.text[copied..span.start].to_owned().into(),
            ..typed.clone()
        });
        filled.extend(files.iter().map(|(source, _)| Passage::whole(source)));
        copied = span.end;
    }
    filled.push(Passage {
        text: typed.text[copied..].to_owned().into(),
        ..typed
    });
    agent.prompt = filled;
    agent::validate(&mut agent);
    agent
}
