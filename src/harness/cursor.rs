//! Cursor: `.cursor/agents` and `.claude/agents`. Its front matter is not YAML: each line is cut
//! at its first colon, and the rest is kept as it stands.

use super::{
    AgentFile, Brief, Facts, Harness, Keys, Place, Project, Reading, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NETWORK, READ, SHELL, WRITE, scope, without_scope},
    limits,
    reading::salvage,
    settings::{APPROVES_COMMANDS, runs_anything},
};
use crate::{
    document::{self, Entry, Fault, Node, Passage, Span, Text, Value, front_matter, yaml},
    model::{Capabilities, Capability},
};
use serde_json::json;

pub struct Cursor;

/// What `readonly: true` takes away.
const BLOCKED: Capabilities =
    Capabilities::of(&[Capability::Write, Capability::Shell, Capability::Mcp]);

static FACTS: Facts = Facts {
    id: "cursor",
    title: "Cursor",
    checked: "@cursor/sdk 1.5.3, read in its source; not seen running",
    source: "https://cursor.com/docs/subagents",
    tools: &[
        (READ, "read grep glob ls semSearch readLints"),
        (WRITE, "edit delete applyAgentDiff"),
        (SHELL, "shell"),
        (NETWORK, "webSearch webFetch"),
        (DELEGATE, "task"),
        (MCP, "mcp"),
    ],
    translations: &[],
    deniable: BLOCKED,
    offerable: Capabilities::ALL,
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &["description"],
    settings: &[
        ".cursor/cli.json",
        ".cursor/permissions.json",
        ".cursor/sandbox.json",
    ],
    also_read_by: &[],
    limit_advice: "write exactly `readonly: true` on a line of its own, or `readonly: false` if it is to edit",
};

impl Harness for Cursor {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        Place::under(path, ".cursor/agents/")?.ending_in(&["md", "mdc", "markdown"])
    }

    fn read(&self, file: &AgentFile, _: &Project) -> Result<Vec<Reading>, Fault> {
        if file.is_documentation() {
            return Ok(Vec::new());
        }
        let text = file.text;
        let opening = document::lines(text).find(|(_, line)| line.starts_with("---"));
        let split = opening.and_then(|(start, _)| {
            front_matter::split_from(text, start, |line| line.starts_with("---"))
        });
        let (header, body) = split
            .clone()
            .map_or((0..0, 0..text.len()), |split| (split.header, split.body));
        let mut reading = Reading::new(
            &FACTS,
            file.stem(),
            keys(text, &header),
            Passage::verbatim(text, body),
        );
        reading.reject_utf16(text);
        if file
            .place
            .name
            .rsplit('/')
            .skip(1)
            .any(|folder| folder.starts_with('.'))
        {
            reading.reject(
                0..0,
                "it skips folders whose name starts with a dot",
                "move the file",
            );
        } else if split.is_none() {
            reading.reject(
                0..0,
                "it has no front matter",
                "start the file with its keys between two lines of `---`",
            );
        } else if reading.prompt[0].is_blank() {
            reading.reject(
                header.end..header.end,
                "its body is empty",
                "write the agent's instructions below the front matter",
            );
        }
        let stated = reading.keys.entry("readonly").cloned();
        reading.grant(
            Capabilities::ALL - BLOCKED,
            "Cursor can't withhold these",
            reading.span.clone(),
        );
        if !stated
            .as_ref()
            .and_then(|entry| entry.node.as_str())
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
        {
            reading.grant(
                BLOCKED,
                "not `readonly: true`",
                stated.as_ref().map_or(reading.span.clone(), Entry::span),
            );
        }
        // Limits in another harness's file were not meant for Cursor.
        if file.place.folder != ".claude/agents/" {
            note_limits(&mut reading, &salvage(text, header));
            if stated.is_none() {
                reading.note_no_limit(&FACTS);
            }
        }
        Ok(vec![reading])
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        let mut settings = Settings::commented(name, text, &[""])?;
        let denied: Vec<String> = settings
            .tree
            .strings_at(&["permissions", "deny"])
            .map(|(rule, _)| rule.to_owned())
            .collect();
        settings.flag_members(
            &["permissions", "allow"],
            "approves all such calls without asking",
            |rule| {
                let scope = scope(rule).unwrap_or("?");
                let blanket = match without_scope(rule) {
                    "Shell" => runs_anything(scope.trim_end_matches(['*', ':'])),
                    "Write" => matches!(scope, "**" | "**/*"),
                    "Mcp" => scope == "*:*",
                    _ => false,
                };
                blanket && !denied.iter().any(|denied| denied == rule)
            },
        );
        settings.flag_members(&["terminalAllowlist"], APPROVES_COMMANDS, |prefix| {
            runs_anything(prefix.trim_end_matches(['*', ':']))
        });
        settings.flag_members(
            &["mcpAllowlist"],
            "approves every MCP tool without asking",
            |rule| rule == "*:*",
        );
        settings.flag_value(
            &["approvalMode"],
            &["unrestricted"],
            "approves every call without asking",
        );
        settings.flag_value(&["type"], &["insecure_none"], "switches the sandbox off");
        Ok(settings)
    }

    fn output_path(&self, slug: &str) -> String {
        format!(".cursor/agents/{slug}.md")
    }

    fn write(&self, brief: &Brief) -> String {
        let readonly = (brief.capabilities & Capabilities::CHANGING).is_empty();
        brief.markdown(
            &brief
                .keys(&FACTS, json!({"name": brief.role.slug, "description": brief.description, "readonly": readonly})),
        )
    }

    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        let entries = reading
            .keys
            .entries()
            .iter()
            .filter(|entry| !["description", "readonly"].contains(&entry.key.as_str()));
        let typed = |text: &str| {
            yaml::parse(text, 0)
                .ok()
                .filter(|node| !node.is_map())
                .map_or_else(|| text.into(), |node| node.to_json())
        };
        entries
            .map(|entry| {
                (
                    entry.key.clone(),
                    typed(entry.node.as_str().unwrap_or_default()),
                )
            })
            .collect()
    }
}

fn keys(text: &str, header: &Span) -> Node {
    let entries = document::lines(&text[header.clone()]).filter_map(|(at, line)| {
        let (key, value) = line
            .split_once(':')
            .filter(|_| !line.trim_start().starts_with('#'))?;
        let (start, end) = (header.start + at, header.start + at + line.trim_end().len());
        let value = value.trim();
        let node = Node::new(Value::String(value.to_owned()), end - value.len()..end);
        Some(Entry {
            key: key.trim().to_lowercase(),
            key_span: start..start + key.len(),
            node,
        })
    });
    Node::new(Value::Map(entries.collect()), header.clone())
}

/// `meant` is the header read as the YAML that its author took it for.
fn note_limits(reading: &mut Reading, meant: &Node) {
    let said_yes = |entry: &&Entry| {
        entry.key.trim_matches(['"', '\'']) == "readonly"
            && entry.node.as_str().is_some_and(limits::means_yes)
    };
    if let Some(span) = reading
        .keys
        .entries()
        .iter()
        .find(said_yes)
        .map(Entry::span)
    {
        let cause = "Cursor honours only a last `readonly` line whose whole value is `true`";
        reading.leak(
            RemarkKind::LimitIgnored,
            Capabilities::CHANGING,
            span,
            "readonly",
            cause,
            FACTS.limit_advice,
        );
    }
    for entry in meant
        .entries()
        .iter()
        .filter(|entry| !entry.key.eq_ignore_ascii_case("readonly"))
    {
        let denied = limits::meant_to_deny(entry);
        let cause = format!("Cursor ignores `{}`", entry.key);
        if (Capabilities::CHANGING - denied).is_empty()
            && reading.capabilities.has(Capability::Write)
        {
            reading.leak(
                RemarkKind::LimitIgnored,
                denied & BLOCKED,
                entry.span(),
                &entry.key,
                &cause,
                FACTS.limit_advice,
            );
        } else {
            let help =
                "Cursor can only withhold write, shell and MCP together, with `readonly: true`";
            reading.leak(
                RemarkKind::Unenforced,
                denied,
                entry.span(),
                &entry.key,
                &cause,
                help,
            );
        }
    }
}
