//! OpenCode: `.opencode/agents/**/*.md`, and agents inline in `opencode.json`. With no rules an
//! agent has every tool and is never asked, and most broken files load that way.

mod header;
mod permissions;

use super::{
    AgentFile, Brief, Facts, Harness, Keys, Place, Project, Reading, Remark, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NETWORK, NOTHING, READ, SHELL, WRITE},
    limits, project_of,
    reading::{has_agent_keys, salvage_file},
};
use crate::{
    document::{Entry, Fault, Node, Passage, Text, json},
    model::Capabilities,
};
use header::Header;
use serde_json::{Value, json};

pub struct OpenCode;

static FACTS: Facts = Facts {
    id: "opencode",
    title: "OpenCode",
    checked: "1.19.5, seen running",
    source: "https://github.com/anomalyco/opencode",
    tools: &[
        (READ, "read glob grep list lsp"),
        (WRITE, "edit"),
        (SHELL, "bash"),
        (NETWORK, "webfetch websearch"),
        (DELEGATE, "task"),
        (
            NOTHING,
            "skill todowrite todoread question external_directory doom_loop plan_enter plan_exit codesearch",
        ),
    ],
    translations: &[
        ("Read NotebookRead", "read"),
        ("Glob", "glob"),
        ("Grep", "grep"),
        ("LS", "list"),
        ("LSP", "lsp"),
        ("Edit Write MultiEdit NotebookEdit", "edit"),
        ("Bash Monitor PowerShell", "bash"),
        ("WebFetch", "webfetch"),
        ("WebSearch", "websearch"),
        ("Agent", "task"),
        ("TodoWrite", "todowrite"),
        ("Skill", "skill"),
    ],
    deniable: Capabilities::ALL,
    offerable: Capabilities::ALL,
    turn_key: Some("steps"),
    scopes_shell: true,
    built_in_delegate: Some("general"),
    text_keys: &["description", "prompt"],
    settings: &[
        ".opencode/opencode.json",
        ".opencode/opencode.jsonc",
        "opencode.json",
        "opencode.jsonc",
    ],
    also_read_by: &[],
    limit_advice: "start `permission` with `\"*\": deny`, then allow what it needs: read, glob, grep, edit, bash, webfetch",
};

const FOLDERS: [&str; 4] = [
    ".opencode/agents/",
    ".opencode/agent/",
    ".opencode/modes/",
    ".opencode/mode/",
];
const INLINE_KEYS: [&str; 3] = ["agent", "agents", "mode"];
const THEME_COLOURS: [&str; 7] = [
    "primary",
    "secondary",
    "accent",
    "success",
    "warning",
    "error",
    "info",
];

impl Harness for OpenCode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        let inline = || {
            FACTS.settings.iter().find_map(|name| {
                Some(Place {
                    project: project_of(path, name)?,
                    folder: "",
                    name,
                })
            })
        };
        FOLDERS
            .iter()
            .find_map(|folder| Place::under(path, folder)?.ending_in(&["md", "json"]))
            .or_else(inline)
    }

    fn read(&self, file: &AgentFile, project: &Project) -> Result<Vec<Reading>, Fault> {
        if FACTS.settings.contains(&file.place.name) {
            let tree = json::parse(file.text, json::Dialect::Commented).unwrap_or_default();
            return Ok(inline_agents(&tree)
                .map(|(agent, is_primary)| read_inline(agent, is_primary, project))
                .collect());
        }
        let name = file
            .place
            .name
            .rsplit_once('.')
            .map_or(file.place.name, |(name, _)| name);
        let (keys, body, trouble) = match header::read(file.text)? {
            Header::Read(keys, body) => (keys, body, None),
            Header::Skipped(fault) => {
                let (keys, body) = salvage_file(file.text);
                (keys, body, Some((fault, false)))
            }
            Header::FailsOpen(fault) => (
                Node::default(),
                Passage::verbatim(file.text, 0..file.text.len()),
                Some((fault, true)),
            ),
        };
        let mut reading = Reading::new(&FACTS, name, keys, body);
        if !file.place.name.ends_with(".md") {
            reading.reject(
                0..0,
                "it opens only `.md` files here",
                "write the agent as Markdown",
            );
            reading.capabilities = Capabilities::ALL;
            return Ok(vec![reading]);
        }
        let namesake = project
            .trees()
            .flat_map(inline_agents)
            .filter(|(agent, _)| agent.key == reading.name)
            .last();
        judge(
            &mut reading,
            namesake.map(|(agent, _)| &agent.node),
            file.place.folder.contains("/mode"),
            project,
        );
        match trouble {
            Some((fault, false)) => reading.reject(
                fault.span,
                &format!("its front matter is {}", fault.message),
                fault.help,
            ),
            Some((fault, true)) if header::runs_script(file.text) => {
                reading.remarks.push(Remark::bypass(
                    fault.span,
                    "---js",
                    "makes OpenCode run the front matter as JavaScript",
                ));
            }
            Some((fault, true)) if has_agent_keys(file.text) => {
                let cause = format!("OpenCode discards the front matter ({})", fault.message);
                let meant = permissions::meant_to_deny(file.text);
                reading.leak(
                    RemarkKind::LimitIgnored,
                    meant,
                    fault.span,
                    "front matter",
                    &cause,
                    &fault.help,
                );
            }
            _ => {}
        }
        note_no_limit(&mut reading, namesake.is_some(), project);
        Ok(vec![reading])
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        let mut settings = Settings::commented(name, text, &[""])?;
        settings
            .remarks
            .extend(permissions::blanket_approval(&settings.tree));
        Ok(settings)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".opencode/agents/{slug}.md")
    }

    fn write(&self, brief: &Brief) -> String {
        // The last match wins, and only a leading star covers tools whose names nobody knows yet.
        let mut permission = Keys::from_iter([("*".to_owned(), json!("deny"))]);
        let mut names = brief.translated(&FACTS, |server, tool| {
            Some(format!("{server}_{}", tool.unwrap_or("*")))
        });
        names.sort_by_key(|name| FACTS.grant(name).is_some());
        for name in names {
            let rule = match (name.as_str(), FACTS.grant(&name).unwrap_or(MCP)) {
                ("read", _) => {
                    json!({"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"})
                }
                ("bash", _) => shell_rule(brief),
                (_, READ | NOTHING) => json!("allow"),
                _ => json!("ask"),
            };
            permission.insert(name, rule);
        }
        brief.markdown(&brief.keys(
            &FACTS,
            json!({"description": brief.description, "mode": "subagent", "permission": permission}),
        ))
    }

    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        let mut keys = reading.keys_except(FACTS.text_keys);
        keys.entry("mode").or_insert(json!("all"));
        if keys.contains_key("tools") {
            // The generated rules would override the switches.
            keys.entry("permission").or_insert(Value::Null);
        }
        keys
    }
}

/// OpenCode alone can hold a shell to the commands that a role names.
fn shell_rule(brief: &Brief) -> Value {
    let scopes = brief
        .tools
        .iter()
        .filter(|tool| tool.grants == SHELL)
        .map(|tool| tool.scope.as_ref());
    let Some(scopes) = scopes.collect::<Option<Vec<_>>>() else {
        return json!("ask");
    };
    let commands = scopes
        .into_iter()
        .map(|scope| (scope.replace(":*", " *"), json!("ask")));
    std::iter::once(("*".to_owned(), json!("deny")))
        .chain(commands)
        .collect()
}

/// Each agent that a settings file defines, and whether its place makes it a primary one.
fn inline_agents(tree: &Node) -> impl Iterator<Item = (&Entry, bool)> {
    INLINE_KEYS.iter().flat_map(|key| {
        tree.get(key)
            .map_or(&[][..], Node::entries)
            .iter()
            .map(move |agent| (agent, *key == "mode"))
    })
}

fn read_inline(agent: &Entry, is_primary: bool, project: &Project) -> Reading {
    let mut reading = Reading::new(
        &FACTS,
        &agent.key,
        agent.node.clone(),
        Passage::of(agent.node.get("prompt")),
    );
    (reading.span, reading.amends_namesake) = (agent.key_span.clone(), true);
    judge(&mut reading, None, is_primary, project);
    if !permissions::is_built_in(&agent.key) {
        note_no_limit(&mut reading, false, project);
    }
    reading
}

fn judge(reading: &mut Reading, namesake: Option<&Node>, is_primary: bool, project: &Project) {
    let keys = reading.keys.clone();
    for entry in keys.entries() {
        if let Some(wanted) = wanted_instead(entry) {
            let cause = format!(
                "`{}` is not {wanted}; that stops the project's other agents too",
                entry.key
            );
            reading.reject(entry.span(), &cause, format!("make it {wanted}"));
            reading.stops_project = true;
        }
    }
    let setting = |key: &str| keys.get(key).or_else(|| namesake?.get(key));
    reading.loaded &= setting("disable").and_then(Node::as_bool) != Some(true);
    let is_subagent = !is_primary && setting("mode").and_then(Node::as_str) == Some("subagent");
    permissions::offer(reading, &keys, namesake, is_subagent, project);
    limits::note_foreign_keys(
        reading,
        &FACTS,
        &["tools", "permission", "steps", "maxSteps"],
    );
    reading.remarks.extend(permissions::blanket_approval(&keys));
}

fn note_no_limit(reading: &mut Reading, has_namesake: bool, project: &Project) {
    let states_limit = |keys: &Node| {
        ["permission", "tools"].iter().any(|key| {
            keys.get(key)
                .is_some_and(|rules| rules.as_str().is_some() || !rules.entries().is_empty())
        })
    };
    if !has_namesake && !states_limit(&reading.keys) && !project.trees().any(states_limit) {
        reading.note_no_limit(&FACTS);
    }
}

/// What a key must hold, if it holds something else.
fn wanted_instead(entry: &Entry) -> Option<&'static str> {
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
        "permission" if !permissions::is_valid(node) => "allow, ask, deny or a map of those",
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
