//! Roo Code: every mode of a project is an entry in `.roomodes`, and one bad mode rejects them all.

mod modes_file;

pub use modes_file::ModesFile;

use super::{
    AgentFile, Brief, Facts, Harness, Keys, Place, Project, Reading, Remark, RemarkKind, Settings,
    facts::{DELEGATE, MCP, NOTHING, READ, SHELL, WRITE},
    limits, project_of,
    settings::{APPROVES_COMMANDS, runs_anything},
};
use crate::{
    document::{Fault, Node, Passage, Text, emit},
    model::{Capabilities, Capability},
};
use serde_json::json;

pub struct Roo;

pub const MODES_FILE: &str = ".roomodes";

static FACTS: Facts = Facts {
    id: "roo_code",
    title: "Roo Code",
    checked: "3.52.1, read in its source; files validated with the schema in @roo-code/types 1.115.0",
    source: "https://github.com/RooCodeInc/Roo-Code",
    tools: &[
        (READ, "read"),
        (WRITE, "edit"),
        (SHELL, "command"),
        (MCP, "mcp"),
        (NOTHING, "modes browser"),
    ],
    translations: &[
        ("Read Grep Glob LS NotebookRead", "read"),
        ("Edit Write MultiEdit NotebookEdit", "edit"),
        ("Bash Monitor PowerShell", "command"),
    ],
    deniable: Capabilities::of(&[
        Capability::Read,
        Capability::Write,
        Capability::Shell,
        Capability::Mcp,
    ]),
    offerable: Capabilities::of(&[
        Capability::Read,
        Capability::Write,
        Capability::Shell,
        Capability::Delegate,
        Capability::Mcp,
    ]),
    turn_key: None,
    scopes_shell: false,
    built_in_delegate: None,
    text_keys: &[
        "slug",
        "description",
        "roleDefinition",
        "customInstructions",
    ],
    settings: &[".roo/mcp.json", ".vscode/settings.json"],
    also_read_by: &[],
    limit_advice: "list only the `groups` that it needs: read, edit, command, mcp",
};

impl Harness for Roo {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>> {
        Some(Place {
            project: project_of(path, MODES_FILE)?,
            folder: "",
            name: MODES_FILE,
        })
    }

    /// Takes a whole file, or one entry as `write` makes it.
    fn read(&self, file: &AgentFile, _: &Project) -> Result<Vec<Reading>, Fault> {
        let modes = ModesFile::parse(file.text)?;
        let mut slugs = rustc_hash::FxHashSet::default();
        let readings = modes.modes.into_iter().map(|(span, mode)| {
            let mut reading = read_mode(mode, span);
            reading.reject_utf16(file.text);
            if !slugs.insert(reading.name.clone()) {
                reading.reject(
                    reading.span.clone(),
                    "its slug is used twice",
                    "give each mode its own slug",
                );
            }
            reading.stops_project = !reading.loaded;
            for remark in reading
                .remarks
                .iter_mut()
                .filter(|remark| remark.kind == RemarkKind::NotLoaded)
            {
                remark.message += "; that rejects every mode in the file";
            }
            reading
        });
        Ok(readings.collect())
    }

    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault> {
        let mut settings = Settings::commented(name, text, &["allowedCommands", "alwaysAllow"])?;
        settings.flag_mcp_wildcards("alwaysAllow");
        for key in ["roo-cline.allowedCommands", "zoo-code.allowedCommands"] {
            settings.flag_members(&[key], APPROVES_COMMANDS, |prefix| {
                prefix == "*" || !prefix.is_empty() && runs_anything(prefix)
            });
        }
        Ok(settings)
    }

    fn output_path(&self, _: &str) -> String {
        MODES_FILE.to_owned()
    }

    fn output_entry(&self, slug: &str) -> Option<String> {
        Some(slug.replace('_', "-"))
    }

    fn write(&self, brief: &Brief) -> String {
        let role = brief.role;
        let groups = brief.translated(&FACTS, |_, _| Some("mcp".to_owned()));
        let generated = json!({"name": role.title.as_ref().unwrap_or(&role.slug), "description": brief.description, "groups": groups});
        let mut out = format!(
            "- slug: {}\n  {}",
            emit::scalar(&role.slug.replace('_', "-")),
            brief.notice()
        );
        let mut keys = brief.keys(&FACTS, generated);
        let groups = keys.shift_remove("groups");
        keys.iter()
            .for_each(|(key, value)| emit::yaml_entry(&mut out, 2, key, value));
        emit::yaml_block(&mut out, 2, "roleDefinition", brief.prompt);
        groups
            .iter()
            .for_each(|groups| emit::yaml_entry(&mut out, 2, "groups", groups));
        out
    }

    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        let mut keys = reading.keys_except(FACTS.text_keys);
        // Plain groups follow from the capabilities; those with options do not.
        if reading
            .keys
            .get("groups")
            .is_some_and(|groups| !groups.items().iter().any(Node::is_list))
        {
            keys.shift_remove("groups");
        }
        keys
    }
}

fn read_mode(mode: Node, span: crate::document::Span) -> Reading {
    let groups = mode.get("groups").cloned();
    let prompt = Passage::of(mode.get("roleDefinition"));
    let mut reading = Reading::new(&FACTS, "", mode, prompt);
    reading
        .prompt
        .push(Passage::of(reading.keys.get("customInstructions")));
    if reading.description.is_blank() {
        reading.description = Passage::of(reading.keys.get("whenToUse"));
    }
    (reading.name, reading.span) = (Passage::of(reading.keys.get("slug")).text, span);
    reading.require_text(&["slug", "name", "roleDefinition"]);
    if !reading
        .name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    {
        reading.reject(
            reading.span.clone(),
            "its slug holds more than letters, digits and `-`",
            "change the slug",
        );
    }
    if !groups.as_ref().is_some_and(Node::is_list) {
        reading.reject(
            reading.span.clone(),
            "it has no list of `groups`",
            FACTS.limit_advice,
        );
    }
    let mut seen = Vec::new();
    for group in groups.as_ref().map_or(&[][..], Node::items) {
        let name = group
            .items()
            .first()
            .unwrap_or(group)
            .as_str()
            .unwrap_or_default();
        reading.grant_tool(FACTS.grant(name), name, &group.span);
        if FACTS.grant(name).is_none() || seen.contains(&name) {
            reading.reject(
                group.span.clone(),
                &format!("the group `{name}` is unknown or repeated"),
                FACTS.limit_advice,
            );
        }
        seen.push(name);
        let options = group.items().get(1).map_or(&[][..], Node::entries);
        let is_limited = options.iter().any(|option| option.key == "fileRegex");
        if let Some(stray) = options
            .iter()
            .find(|option| name == "edit" && !is_limited && option.key != "description")
        {
            let message = format!(
                "Roo Code drops `{}`, so the mode may edit any file",
                stray.key
            );
            let remark = Remark::new(
                RemarkKind::LimitIgnored,
                stray.key_span.clone(),
                &stray.key,
                message,
                "call the key `fileRegex`",
            );
            reading.remarks.push(Remark {
                leaked: WRITE,
                ..remark
            });
        }
    }
    reading.grant(
        DELEGATE,
        "switching modes is always on",
        reading.span.start..reading.span.start,
    );
    limits::note_foreign_keys(&mut reading, &FACTS, &["groups"]);
    reading
}
