//! An agent's file, in JSON or Markdown.

use super::{
    facts::FACTS,
    names::{self, TAGS, capabilities_of},
};
use crate::{
    document::{self, Fault, Node, Passage, front_matter, json, salvage, yaml},
    harness::{
        definition::Definition,
        facts::{MCP, SHELL},
        format::{Component, Format, Input, Kind, Place, Referred, has_agent_keys},
        limits,
        remark::Remark,
        respelling::Spelling,
        settings::{APPROVES_COMMANDS, blanket_members, is_everywhere, is_launcher, runs_anything},
        vocabulary::{meant_by, wildcard},
    },
    model::{Capabilities, Capability},
};
use rustc_hash::FxHashSet;

pub const FORMAT: Format = Format::new(
    Kind::Agent,
    |path| Place::under(path, ".kiro/agents/")?.ending_in(&["json", "md"]),
    load,
)
.referring(prompt_files)
.salvaging(meant)
.starting();

const ADDRESS: &str = "file://";

fn prompt_file(input: &Input, keys: &Node) -> Option<String> {
    input.beside(keys.text_of("prompt")?.strip_prefix(ADDRESS)?)
}

fn prompt_files(input: &Input) -> Vec<String> {
    let may_name_one = input.text().contains("file:");
    Vec::from_iter(
        may_name_one
            .then(|| prompt_file(input, &salvage::json(input.text())))
            .flatten(),
    )
}

const SPELLING: Spelling = Spelling {
    allow_list: Some("tools"),
    deny_list: Some("excludedTools"),
    takes_string: false,
    classes: &[
        (Capability::Write, "write"),
        (Capability::Shell, "shell"),
        (Capability::Network, "web"),
        (Capability::Delegate, "subagent"),
        (Capability::Mcp, "@mcp"),
    ],
    denial: |spelling, denied| ("excludedTools", spelling.names(denied).into()),
};

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let text = input.text();
    let is_json = document::extension(input.place.name) == "json";
    let (parsed, body) = match front_matter::split(text) {
        _ if is_json => (json::parse(text, json::Dialect::Strict), None),
        // How Kiro takes broken YAML is not known.
        Some(split) => (
            Ok(yaml::parse(&text[split.header.clone()], split.header.start)?.checked()?),
            Some(split.body),
        ),
        // Prompts that JSON agents refer to are often kept beside them.
        None if !has_agent_keys(text) => return Ok(Vec::new()),
        None => {
            let help = "remove what stands above the first `---`";
            return Err(Fault::new(
                0..0,
                "how Kiro reads front matter below line 1 is not known",
                help,
            ));
        }
    };
    let (keys, fault) = match parsed {
        Ok(keys) => (keys, None),
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => (salvage::json(text), Some(fault)),
    };
    let mut components = Vec::new();
    let prompt = match (body, input.referred(prompt_file(input, &keys))) {
        (Some(body), _) => Passage::verbatim(text, body),
        (None, Referred::Files(files)) if files.len() == 1 => {
            let (source, fault) = &files[0];
            components.extend(
                fault
                    .clone()
                    .map(|fault| Component::Unreadable(Kind::Agent, source.clone(), fault)),
            );
            Passage::whole(source)
        }
        (None, _) => Passage::of(keys.get("prompt")),
    };
    let name = input
        .place
        .name
        .rsplit_once('.')
        .map_or(input.place.name, |(name, _)| name);
    let mut agent = Definition::new(&FACTS, input.source, name, keys.clone(), prompt);
    agent.reject_utf16();
    if let Some(fault) = fault {
        agent.reject(
            fault.span,
            &format!("the file is {}", fault.message),
            fault.help,
        );
    }
    if let Some(tools) = keys
        .entry("tools")
        .filter(|tools| !tools.node.is_list() && (is_json || tools.node.as_str().is_none()))
    {
        agent.reject(tools.span(), "`tools` is not a list", FACTS.limit_advice);
    }
    offer(&mut agent, &keys, text);
    agent.remarks.extend(blanket_approvals(
        &keys,
        agent.offer.capabilities() & Capabilities::CHANGING,
    ));
    limits::note_foreign_keys(
        &mut agent,
        &["tools", "excludedTools", "allowedTools", "permissions"],
    );
    SPELLING.propose(&mut agent);
    components.push(agent.into());
    Ok(components)
}

fn meant(input: &Input) -> Vec<Definition> {
    let (keys, body) = salvage::markdown(input.text());
    let mut agent = Definition::new(&FACTS, input.source, input.stem(), keys.clone(), body);
    offer(&mut agent, &keys, input.text());
    vec![agent]
}

fn offer(agent: &mut Definition, keys: &Node, text: &str) {
    let listed = |key: &str| {
        keys.get(key)
            .map(|list| limits::names(text, list, |letter| letter == ','))
            .unwrap_or_default()
    };
    let excluded: FxHashSet<&str> = listed("excludedTools")
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    for (name, span) in listed("tools")
        .iter()
        .filter(|(name, _)| !excluded.contains(name))
    {
        agent
            .offer
            .add_tool(name, capabilities_of(name), &names::targets(name), span);
    }
    agent.offer.withhold(
        TAGS.into_iter()
            .filter(|tag| excluded.contains(tag))
            .filter_map(capabilities_of)
            .collect(),
    );
    for (name, span) in listed("excludedTools")
        .into_iter()
        .filter(|(name, _)| capabilities_of(name).is_none())
    {
        let cause = format!("`{name}` in `excludedTools` names no tool");
        agent.ignores(
            meant_by(name).unwrap_or_default(),
            span,
            name,
            &cause,
            "use Kiro's names: write, shell, web, subagent",
        );
    }
    for key in ["includeMcpJson", "includePowers"]
        .into_iter()
        .filter(|key| keys.flag_of(key) == Some(true))
    {
        agent.offer.add(
            MCP,
            format!("`{key}` brings in servers"),
            agent.quote(key).span,
        );
    }
}

/// What an entry of `allowedTools` approves.
pub fn approved_by(entry: &str) -> Capabilities {
    let matched = TAGS
        .iter()
        .take(6)
        .filter(|tool| wildcard(entry, tool))
        .filter_map(|tool| capabilities_of(tool));
    // `code` searches and renames symbols; approving it is no licence to write what it likes.
    matched
        .chain(capabilities_of(entry).filter(|_| entry.trim_start_matches("@builtin/") != "code"))
        .collect()
}

/// What the `capability` of an entry in `permissions.rules` covers.
pub fn covered_by(capability: &str) -> Capabilities {
    match capability {
        "all" => Capabilities::ALL,
        "builtin" => Capabilities::ALL - MCP,
        "mcp" => MCP,
        _ => capabilities_of(capability).unwrap_or_default(),
    }
}

/// `held` are the agent's capabilities that change things.
fn blanket_approvals(keys: &Node, held: Capabilities) -> Vec<Remark> {
    let effect = "approves every such call without asking; it is no allow list";
    let mut remarks = blanket_members(keys, &["allowedTools"], effect, |entry| {
        !(approved_by(entry) & held).is_empty()
    });
    for tool in ["shell", "execute_bash"]
        .into_iter()
        .filter(|_| !(held & SHELL).is_empty())
    {
        let is_blanket = |pattern: &str| {
            let pattern = pattern.trim_start_matches('^').trim_end_matches('$');
            let start = [".*", ".+"]
                .iter()
                .find_map(|rest| pattern.strip_suffix(rest));
            start
                .is_some_and(|start| runs_anything(&start.replace("\\s+", " ").replace("\\s", " ")))
        };
        remarks.extend(blanket_members(
            keys,
            &["toolsSettings", tool, "allowedCommands"],
            APPROVES_COMMANDS,
            is_blanket,
        ));
    }
    for entry in keys
        .items_at(&["permissions", "rules"])
        .iter()
        .filter(|entry| entry.text_of("effect") == Some("allow"))
    {
        let is_whole = entry.get("match").is_none_or(|patterns| {
            patterns.strings().any(|pattern| {
                matches!(pattern, "*" | "**") || is_launcher(pattern) || is_everywhere(pattern)
            })
        });
        if let Some(capability) = entry
            .text_of("capability")
            .filter(|capability| is_whole && !(covered_by(capability) & held).is_empty())
        {
            remarks.push(Remark::bypass(
                entry.span.clone(),
                &format!("allow {capability}"),
                "approves every such call without asking",
            ));
        }
    }
    remarks
}
