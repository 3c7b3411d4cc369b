//! An agent, in a file of its own or in the settings.

use super::{
    facts::FACTS,
    header::{self, Header},
    permission,
};
use crate::{
    document::{Entry, Fault, Node, Passage, Text, salvage},
    harness::{
        definition::Definition,
        format::{Component, Format, Input, Kind, Place, has_agent_keys},
        limits,
        remark::Remark,
        respelling::Spelling,
    },
    model::{Capabilities, Capability},
};

pub const FORMAT: Format = Format::new(
    Kind::Agent,
    |path| {
        FOLDERS
            .iter()
            .find_map(|folder| Place::under(path, folder)?.ending_in(&["md", "json"]))
    },
    load,
);

const FOLDERS: [&str; 4] = [
    ".opencode/agents/",
    ".opencode/agent/",
    ".opencode/modes/",
    ".opencode/mode/",
];
const THEME_COLOURS: [&str; 7] = [
    "primary",
    "secondary",
    "accent",
    "success",
    "warning",
    "error",
    "info",
];

const SPELLING: Spelling = Spelling {
    allow_list: None,
    deny_list: None,
    takes_string: false,
    classes: &[
        (Capability::Write, "edit"),
        (Capability::Shell, "bash"),
        (Capability::Network, "webfetch websearch"),
        (Capability::Delegate, "task"),
        (Capability::Mcp, "*_*"),
    ],
    denial: |spelling, denied| {
        let denies = spelling
            .names(denied)
            .into_iter()
            .map(|name| (name, "deny"));
        ("permission", denies.collect())
    },
};

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let text = input.text();
    let name = input
        .place
        .name
        .rsplit_once('.')
        .map_or(input.place.name, |(name, _)| name);
    let define =
        |(keys, body): (Node, Passage)| Definition::new(&FACTS, input.source, name, keys, body);
    if !input.place.name.ends_with(".md") {
        let mut agent = define((salvage::json(text), Passage::default()));
        agent.reject(
            0..0,
            "it opens only `.md` files here",
            "write the agent as Markdown",
        );
        return Ok(vec![agent.into()]);
    }
    let mut agent = match header::read(text)? {
        Header::Read(keys, body) => define((keys, body)),
        Header::Skipped(fault) => {
            let mut agent = define(salvage::markdown(text));
            agent.reject(
                fault.span,
                &format!("its front matter is {}", fault.message),
                fault.help,
            );
            agent
        }
        Header::FailsOpen(fault) => {
            let mut agent = define((Node::default(), Passage::verbatim(text, 0..text.len())));
            if header::runs_script(text) {
                agent.remarks.push(Remark::bypass(
                    fault.span,
                    "---js",
                    "makes OpenCode run the front matter as JavaScript",
                ));
            } else if has_agent_keys(text) {
                let cause = format!("OpenCode discards the front matter ({})", fault.message);
                agent.ignores(
                    meant_to_deny(text),
                    fault.span,
                    "front matter",
                    &cause,
                    &fault.help,
                );
            }
            agent
        }
    };
    validate(&mut agent);
    Ok(vec![agent.into()])
}

/// What front matter that OpenCode discards was meant to deny.
fn meant_to_deny(text: &str) -> Capabilities {
    // An unquoted star is the usual slip.
    let mended = text.replace("  *:", "  '*':").replace("\t*:", "\t'*':");
    let keys = salvage::markdown(&Text::new(mended)).0;
    permission::hidden(&permission::flatten(permission::stated(
        &Default::default(),
        &keys,
    )))
}

pub fn validate(agent: &mut Definition) {
    let wrong = agent
        .keys
        .entries()
        .iter()
        .find_map(|entry| Some((entry.span(), entry.key.clone(), wanted_instead(entry)?)));
    if let Some((span, key, wanted)) = wrong {
        agent.reject(
            span,
            &format!("`{key}` is not {wanted}; that stops the project's other agents too"),
            format!("make it {wanted}"),
        );
        agent.stops_project = true;
    }
    limits::note_foreign_keys(agent, &["tools", "permission", "steps", "maxSteps"]);
    SPELLING.propose(agent);
    agent
        .remarks
        .extend(permission::bypasses(&agent.source, &agent.keys));
}

/// What a key must hold, if it holds something else.
pub fn wanted_instead(entry: &Entry) -> Option<&'static str> {
    let node = &entry.node;
    let is_colour = |colour: &str| {
        THEME_COLOURS.contains(&colour)
            || colour.len() == 7
                && colour.starts_with('#')
                && colour.bytes().skip(1).all(|byte| byte.is_ascii_hexdigit())
    };
    Some(match entry.key.as_str() {
        "tools"
            if !node.is_map()
                || node
                    .entries()
                    .iter()
                    .any(|tool| tool.node.as_bool().is_none()) =>
        {
            "a map of tools to true or false"
        }
        "permission" if !permission::is_valid(node) => "allow, ask, deny or a map of those",
        "color" if !node.as_str().is_some_and(is_colour) => "a colour such as \"#3366ff\"",
        "mode" if !matches!(node.as_str(), Some("subagent" | "primary" | "all")) => {
            "subagent, primary or all"
        }
        "steps" | "maxSteps" if node.as_count().is_none() => "a whole number above 0",
        "temperature" | "top_p" if node.as_number().is_none() => "a number",
        "description" | "model" | "variant" if node.as_str().is_none() => "text",
        "disable" | "hidden" if node.as_bool().is_none() => "true or false",
        _ => return None,
    })
}
