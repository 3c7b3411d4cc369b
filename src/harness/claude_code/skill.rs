//! Skills and commands, which approve calls and start commands while they are active.

use super::{header, settings::is_blanket, tools::listed};
use crate::{
    document::{self, Fault, Node},
    harness::{
        format::{Component, Format},
        hooks,
        input::{Input, Place},
        instructions,
        kind::Kind,
        part::Part,
        remark::{Remark, RemarkKind},
        settings::Stated,
        skills,
    },
};

pub const SKILL: Format = Format::new(
    Kind::Skill,
    |path| skills::under(path, ".claude/skills/"),
    |input| load(input, skills::skill(input)),
)
.referring(imports)
.also_read_by(&["cursor", "vscode_copilot", "opencode"])
.starting();

pub const COMMAND: Format = Format::new(
    Kind::Command,
    |path| Place::under(path, ".claude/commands/")?.ending_in(&["md"]),
    |input| load(input, skills::command(input)),
)
.referring(imports)
.starting();

/// The files that `@path` brings in, from the project's folder or from the file's own.
fn imports(input: &Input) -> Vec<String> {
    if !input.text().contains('@') {
        return Vec::new();
    }
    let typed =
        instructions::mentions(input.text()).filter(|path| document::extension(path) == "md");
    let mut paths: Vec<String> = typed
        .flat_map(|path| [input.in_project(path), input.beside(path)])
        .flatten()
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

fn load(input: &Input, part: Part) -> Result<Vec<Component>, Fault> {
    let imported = instructions::at(input, imports(input));
    Ok([read(input, part)?.into()]
        .into_iter()
        .chain(imported)
        .collect())
}

pub fn read(input: &Input, mut part: Part) -> Result<Part, Fault> {
    let (text, source) = (input.text(), input.source);
    let header = header::read(text)?;
    let own_keys = ["allowed-tools", "disallowed-tools", "hooks"].map(|key| header.keys.entry(key));
    part.configuration
        .extend(own_keys.iter().flatten().map(|entry| entry.span()));
    match header.fault {
        Some(fault) if text.starts_with("---") && text.contains("allowed-tools") => {
            let message = format!(
                "Claude Code takes nothing from this header, because {}",
                fault.message
            );
            part.remarks.push(Remark::new(
                RemarkKind::NotLoaded,
                fault.span,
                "header",
                message,
                fault.help,
            ));
        }
        None if own_keys.iter().any(Option::is_some) => {
            part.autoruns = hooks::grouped(&Stated::top(source, &header.keys));
            part.remarks = blanket_approvals(text, &header.keys);
            part.keys = header.keys;
        }
        _ => {}
    }
    let inline = [
        skills::between(text, "!`", "`"),
        skills::between(text, "```!", "```"),
    ]
    .concat();
    for span in inline
        .into_iter()
        .filter(|span| span.start >= header.body.span.start)
    {
        part.configuration.push(span.clone());
        part.autoruns.push(skills::inline_command(source, span));
    }
    Ok(part)
}

/// Most who write `allowed-tools: Bash` mean it as a limit, and the approval ends with the skill.
fn blanket_approvals(text: &str, keys: &Node) -> Vec<Remark> {
    let mut entries = listed(text, keys, "allowed-tools").into_iter().flatten();
    let blanket = entries.find(|(entry, _)| entry.starts_with("Bash") && is_blanket(entry));
    let effect = "approves any command without asking while this is active, and limits nothing";
    Vec::from_iter(blanket.map(|(entry, span)| {
        Remark::bypass(span, &format!("allowed-tools: {entry}"), effect).in_doubt()
    }))
}
