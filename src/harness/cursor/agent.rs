//! An agent's file.

use super::facts::{BLOCKED, FACTS};
use crate::{
    document::{
        self, Entry, Fault, Node, Passage, Replacement, Span, Value, front_matter, salvage,
    },
    harness::{
        definition::Definition,
        format::{Component, Format, Input, Kind, Place},
        limits,
        remark::RemarkKind,
    },
    model::{Capabilities, Fix},
};
use std::sync::Arc;

pub const FORMAT: Format = Format::new(
    Kind::Agent,
    |path| Place::under(path, ".cursor/agents/")?.ending_in(&["md", "mdc", "markdown"]),
    load,
);

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    if input.is_documentation() {
        return Ok(Vec::new());
    }
    let text = input.text();
    let opening = document::lines(text).find(|(_, line)| line.starts_with("---"));
    let split = opening.and_then(|(start, _)| {
        front_matter::split_from(text, start, |line| line.starts_with("---"))
    });
    let unclosed = opening.map_or(0, |(start, _)| start)..opening.map_or(0, |_| text.len());
    let (header, body) = split.clone().map_or((unclosed, 0..text.len()), |split| {
        (split.header, split.body)
    });
    let mut agent = Definition::new(
        &FACTS,
        input.source,
        input.stem(),
        keys(text, &header),
        Passage::verbatim(text, body),
    );
    agent.reject_utf16();
    if input
        .place
        .name
        .rsplit('/')
        .skip(1)
        .any(|folder| folder.starts_with('.'))
    {
        agent.reject(
            0..0,
            "it skips folders whose name starts with a dot",
            "move the file",
        );
    } else if split.is_none() {
        agent.reject(
            0..0,
            "it has no front matter",
            "start the file with its keys between two lines of `---`",
        );
    } else if agent.prompt[0].is_blank() {
        agent.reject(
            header.end..header.end,
            "its body is empty",
            "write the agent's instructions below the front matter",
        );
    }
    agent.offer.add(
        Capabilities::ALL - BLOCKED,
        "Cursor can't withhold these",
        agent.span.clone(),
    );
    if !agent
        .keys
        .text_of("readonly")
        .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    {
        agent.offer.add(
            BLOCKED,
            "not `readonly: true`",
            agent.quote("readonly").span,
        );
        if !input.is_borrowed && agent.keys.get("readonly").is_none() {
            agent.remarks.push(agent.no_limit());
        }
    }
    if !input.is_borrowed {
        note_limits(&mut agent, &salvage::yaml(text, header));
    }
    Ok(vec![agent.into()])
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
fn note_limits(agent: &mut Definition, meant: &Node) {
    let said_yes = |entry: &&Entry| {
        entry.key.trim_matches(['"', '\'']) == "readonly"
            && entry.node.as_str().is_some_and(limits::means_yes)
    };
    if let Some(span) = agent.keys.entries().iter().find(said_yes).map(Entry::span) {
        let cause = "Cursor honours only a last `readonly` line whose whole value is `true`";
        agent.ignores(
            Capabilities::CHANGING,
            span,
            "readonly",
            cause,
            FACTS.limit_advice,
        );
    }
    let can_write = !(agent.offer.capabilities() & BLOCKED).is_empty();
    for entry in meant
        .entries()
        .iter()
        .filter(|entry| !entry.key.eq_ignore_ascii_case("readonly"))
    {
        let denied = limits::meant_to_deny(entry);
        let cause = format!("Cursor ignores `{}`", entry.key);
        if (Capabilities::CHANGING - denied).is_empty() && can_write {
            agent.ignores(
                denied & BLOCKED,
                entry.span(),
                &entry.key,
                &cause,
                FACTS.limit_advice,
            );
        } else {
            let help =
                "Cursor can only withhold write, shell and MCP together, with `readonly: true`";
            agent.cannot_enforce(denied, entry.span(), &entry.key, &cause, help);
        }
    }
    let fix = read_only(&agent.keys);
    for remark in agent
        .remarks
        .iter_mut()
        .filter(|remark| remark.kind == RemarkKind::LimitIgnored)
    {
        remark.fix = fix.clone();
    }
}

/// Puts the one line that Cursor obeys in place of one that means the same, or at the end.
fn read_only(keys: &Node) -> Option<Arc<Fix>> {
    const LINE: &str = "readonly: true";
    let mut entries = keys.entries().iter();
    let replacement = match entries.rfind(|entry| entry.key.trim_matches(['"', '\'']) == "readonly")
    {
        None => Replacement::new(keys.span.end..keys.span.end, format!("{LINE}\n")),
        Some(entry) => {
            let value = entry
                .node
                .as_str()
                .filter(|value| limits::means_yes(value))?;
            let comment = value.find('#').map(|at| format!("{}\n", &value[at..]));
            Replacement::new(entry.span(), comment.unwrap_or_default() + LINE)
        }
    };
    Some(Fix::replacing(
        format!("write `{LINE}` on a line of its own"),
        replacement,
    ))
}
