//! `permission` and the older `tools`, as lines of which the last match wins.

use super::facts::FACTS;
use crate::{
    access::Answer,
    document::{Entry, Node, Quote, Source},
    harness::{
        facts::MCP,
        limits,
        remark::{Remark, RemarkKind},
        settings::{APPROVES_COMMANDS, Stated, is_launcher},
        vocabulary::{meant_by, wildcard},
    },
    model::Capabilities,
};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone)]
pub struct Line {
    /// A tool's name, or a wildcard for several.
    pub key: String,
    pub pattern: String,
    pub answer: Answer,
    /// `None` for a default.
    pub quote: Option<Quote>,
}

impl Line {
    pub fn by_default(key: &str, pattern: &str, answer: Answer) -> Self {
        Self {
            key: key.to_owned(),
            pattern: pattern.to_owned(),
            answer,
            quote: None,
        }
    }

    /// Whether, as the last for its tool, it takes the tool away.
    pub fn hides(&self) -> bool {
        self.answer == Answer::Denied && self.pattern == "*"
    }
}

pub fn is_valid(permission: &Node) -> bool {
    let is_answer = |node: &Node| matches!(node.as_str(), Some("allow" | "ask" | "deny"));
    let is_entry = |entry: &Entry| {
        let takes_patterns = ![
            "webfetch",
            "websearch",
            "todowrite",
            "question",
            "doom_loop",
        ]
        .contains(&entry.key.as_str());
        is_answer(&entry.node)
            || takes_patterns
                && entry.node.is_map()
                && entry
                    .node
                    .entries()
                    .iter()
                    .all(|pattern| is_answer(&pattern.node))
    };
    is_answer(permission) || permission.is_map() && permission.entries().iter().all(is_entry)
}

/// Under each key, its lines by pattern, and whether they were written as a map.
pub type Table = IndexMap<String, (IndexMap<String, Line>, bool)>;

/// Lays one table over another. A key or a pattern that is already there keeps its place.
pub fn merge(into: &mut Table, over: Table) {
    for (key, (lines, is_map)) in over {
        match into.get_mut(&key) {
            Some((earlier, true)) if is_map => earlier.extend(lines),
            _ => drop(into.insert(key, (lines, is_map))),
        }
    }
}

fn answer(node: &Node) -> Answer {
    match node.scalar() {
        Some("deny" | "false") => Answer::Denied,
        Some("ask") => Answer::Asked,
        _ => Answer::Allowed,
    }
}

/// The `tools` switches, with `permission` laid over them.
pub fn stated(source: &Arc<Source>, keys: &Node) -> Table {
    let top = Stated::top(source, keys);
    let switches = top
        .entries(&["tools"])
        .into_iter()
        .map(|switch| match switch.key {
            "write" | "patch" | "multiedit" | "apply_patch" => Stated {
                key: "edit",
                ..switch
            },
            _ => switch,
        });
    let bare = top
        .at(&["permission"])
        .filter(|all| all.node.as_str().is_some())
        .map(|all| Stated { key: "*", ..all });
    let mut table = Table::new();
    for entry in switches.chain(top.entries(&["permission"])).chain(bare) {
        let line = |pattern: &str, stated: &Stated| {
            let line = Line {
                quote: Some(stated.quote.clone()),
                ..Line::by_default(entry.key, pattern, answer(stated.node))
            };
            (pattern.to_owned(), line)
        };
        let lines = match entry.node.is_map() {
            true => entry
                .entries(&[])
                .iter()
                .map(|pattern| line(pattern.key, pattern))
                .collect(),
            false => IndexMap::from([line("*", &entry)]),
        };
        table.insert(entry.key.to_owned(), (lines, entry.node.is_map()));
    }
    table
}

pub fn flatten(table: Table) -> Vec<Line> {
    table
        .into_values()
        .flat_map(|(lines, _)| lines.into_values())
        .collect()
}

pub fn last_for<'a>(lines: &'a [Line], tool: &str) -> Option<&'a Line> {
    lines.iter().rev().find(|line| wildcard(&line.key, tool))
}

/// Whether a key can only be about a server's tools.
pub fn is_served(key: &str) -> bool {
    key.contains(['_', '*', '?'])
        && FACTS.capabilities_of(key).is_none()
        && (key == "*" || meant_by(key).is_none_or(|meant| meant == MCP))
}

/// The capabilities of which the lines take every tool away.
pub fn hidden(lines: &[Line]) -> Capabilities {
    let tools = FACTS.tools().chain([("server_tool", MCP)]);
    let offered = tools.filter(|(tool, _)| !last_for(lines, tool).is_some_and(Line::hides));
    Capabilities::ALL - offered.map(|(_, grants)| grants).collect::<Capabilities>()
}

pub fn bypasses(source: &Arc<Source>, keys: &Node) -> Vec<Remark> {
    if keys.get("permission").is_none() {
        return Vec::new();
    }
    let lines = flatten(stated(source, keys));
    blanket_approval(&lines)
        .into_iter()
        .chain(launchers(&lines))
        .collect()
}

/// The shell is open by default, so a launcher is only a way round where these lines close it.
fn launchers(lines: &[Line]) -> Vec<Remark> {
    let is_whole = |line: &Line| line.pattern == "*" && wildcard(&line.key, "bash");
    let last_whole = lines.iter().rposition(is_whole);
    let Some(closing) = last_whole.filter(|at| lines[*at].answer != Answer::Allowed) else {
        return Vec::new();
    };
    let opening = lines[closing..].iter().filter(|line| {
        line.key == "bash" && line.answer == Answer::Allowed && is_launcher(&line.pattern)
    });
    let remark = |line: &Line| {
        let stated = format!("{}: allow", line.pattern);
        Some(Remark::bypass(
            line.quote.clone()?.span,
            &stated,
            APPROVES_COMMANDS,
        ))
    };
    opening.filter_map(remark).collect()
}

/// A star that allows, with nothing after it to hold both the shell and edits back.
fn blanket_approval(lines: &[Line]) -> Option<Remark> {
    let mut decisive = ["bash", "edit"]
        .iter()
        .filter_map(|tool| last_for(lines, tool));
    let star = decisive
        .find(|line| line.key == "*" && line.pattern == "*" && line.answer == Answer::Allowed)?;
    Some(Remark::bypass(
        star.quote.clone()?.span,
        "\"*\": allow",
        "approves every call and removes the default prompts",
    ))
}

/// The denies and asks written in `source` that decide nothing, with what each was to deny.
pub fn dead_lines(source: &Arc<Source>, lines: &[Line]) -> Vec<(Remark, Capabilities)> {
    let last: FxHashMap<(&str, &str), usize> = lines
        .iter()
        .enumerate()
        .map(|(at, line)| ((&*line.key, &*line.pattern), at))
        .collect();
    let mut dead = Vec::new();
    for (at, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.answer < Answer::Allowed)
    {
        let Some(quote) = line
            .quote
            .as_ref()
            .filter(|quote| Arc::ptr_eq(&quote.source, source))
        else {
            continue;
        };
        let remark = |subject: &str, cause: String, help: &str| {
            Remark::new(
                RemarkKind::LimitIgnored,
                quote.span.clone(),
                subject,
                cause,
                help,
            )
        };
        let reorder = "put the wildcard first; the last match wins";
        match FACTS.capabilities_of(&line.key) {
            Some(denied) if line.hides() => {
                let is_undone = last_for(&lines[at + 1..], &line.key)
                    .is_some_and(|later| later.key != line.key && later.answer != Answer::Denied);
                dead.extend(is_undone.then(|| {
                    (
                        remark(
                            &line.key,
                            format!("a later wildcard undoes `{}: deny`", line.key),
                            reorder,
                        ),
                        denied,
                    )
                }));
            }
            Some(denied) if line.pattern != "*" => {
                let ends = line.pattern.char_indices().map(|(end, _)| end);
                let covering = ends.flat_map(|end| {
                    [&*line.key, "*"].map(|key| {
                        last.get(&(key, &*format!("{}*", &line.pattern[..end])))
                            .copied()
                    })
                });
                let Some(later) = covering
                    .flatten()
                    .max()
                    .filter(|later| *later > at && lines[*later].answer > line.answer)
                else {
                    continue;
                };
                let (key, pattern, word) = (
                    &line.key,
                    &line.pattern,
                    if line.answer == Answer::Denied {
                        "deny"
                    } else {
                        "ask"
                    },
                );
                let cause = format!(
                    "`{pattern}: {word}` under `{key}` never decides, because `{}` below it matches too",
                    lines[later].pattern
                );
                dead.push((remark(&format!("{key} {pattern}"), cause, reorder), denied));
            }
            None if line.answer == Answer::Denied && !line.key.contains(['*', '?']) => {
                let cause = format!("OpenCode has no permission called `{}`", line.key);
                let help = "the keys are edit, bash, webfetch, websearch and task, in lower case";
                dead.push((
                    remark(&line.key, cause, help),
                    meant_by(&line.key).unwrap_or_default() - MCP,
                ));
            }
            _ => {}
        }
    }
    dead
}

/// `tools` that only switches some on, as though the rest were then off.
pub fn mistaken_allow_list(keys: &Node) -> Option<Remark> {
    let switches = keys
        .entry("tools")
        .filter(|tools| !tools.node.entries().is_empty() && keys.get("permission").is_none())?;
    let is_mistaken = switches
        .node
        .entries()
        .iter()
        .all(|switch| switch.node.as_bool() == Some(true))
        && (Capabilities::CHANGING - limits::meant_to_deny(switches)).is_empty();
    let cause = "`tools` is no allow list in OpenCode: what it omits stays on";
    let remark = Remark::new(
        RemarkKind::LimitIgnored,
        switches.span(),
        "tools",
        cause,
        FACTS.limit_advice,
    );
    remark
        .leaking(Capabilities::CHANGING)
        .filter(|_| is_mistaken)
}
