//! The table of agents by harness, before a format lays it out.

use crate::{
    check::Row,
    model::{Capabilities, Capability},
    report::count,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde::Serialize;

const TOOLS_NAMED: usize = 3;
const SHELL_CAVEAT: &str = "A shell reaches files and the network too.";

/// A role or a hand-written agent, with a row for each harness that would use it.
pub struct Agent<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub rows: Vec<&'a Row>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Holding {
    Withheld,
    Granted,
    /// Granted, though a limit was asked for.
    Unenforced,
}

impl Holding {
    pub fn of(row: &Row, capability: Capability) -> Self {
        match (
            row.capabilities.has(capability),
            row.unenforced.has(capability),
        ) {
            (false, _) => Self::Withheld,
            (true, false) => Self::Granted,
            (true, true) => Self::Unenforced,
        }
    }
}

pub fn agents(rows: &[Row]) -> Vec<Agent<'_>> {
    // A harness that borrows a file may know the agent by another name.
    let own_names: FxHashMap<&str, &str> = rows
        .iter()
        .filter(|row| !row.borrowed)
        .map(|row| (&*row.path, &*row.name))
        .collect();
    let mut agents: IndexMap<(&str, &str), Vec<&Row>> = IndexMap::new();
    for row in rows.iter().filter(|row| !row.shadowed) {
        let name = own_names
            .get(&*row.path)
            .filter(|_| row.borrowed)
            .copied()
            .unwrap_or(&row.name);
        agents
            .entry((name, row.role.as_ref().unwrap_or(&row.path)))
            .or_default()
            .push(row);
    }
    agents
        .values_mut()
        .for_each(|rows| rows.sort_by_key(|row| row.borrowed));
    agents
        .into_iter()
        .map(|((name, path), rows)| Agent { name, path, rows })
        .collect()
}

/// "12 agents: 3 with write, 1 with shell, ...", each counted if that is so in any harness.
pub fn summary(agents: &[Agent]) -> String {
    let tally = |is_counted: &dyn Fn(&Row) -> bool| {
        agents
            .iter()
            .filter(|agent| agent.rows.iter().any(|row| is_counted(row)))
            .count()
    };
    let holders = [Capability::Write, Capability::Shell, Capability::Network].map(|capability| {
        format!(
            "{} with {capability}",
            tally(&|row| row.capabilities.has(capability))
        )
    });
    let faults = [
        (
            tally(&|row| row.bypasses_approval),
            "with approval bypassed",
        ),
        (
            tally(&|row| !row.unenforced.is_empty()),
            "with a limit that is not enforced",
        ),
        (tally(&|row| !row.loaded && !row.borrowed), "not loaded"),
    ];
    let faults = faults
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, what)| format!("{number} {what}"));
    format!(
        "{}: {}",
        count(agents.len(), "agent"),
        holders
            .into_iter()
            .chain(faults)
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// Why the row is as it is, most serious first. Unless `in_full`, only a few tools that matter are named.
pub fn why(row: &Row, in_full: bool) -> String {
    let touches = |granted: Capabilities, these: Capabilities| !(granted & these).is_empty();
    let mut reasons: Vec<_> = row.reasons.iter().collect();
    reasons.sort_by_key(|it| {
        (
            !touches(it.capabilities, row.unenforced),
            !touches(it.capabilities, Capabilities::CHANGING),
        )
    });
    let (mut parts, mut tools) = (IndexSet::new(), IndexSet::new());
    for reason in reasons {
        match reason.reason.strip_prefix("tool ") {
            Some(tool)
                if in_full
                    || touches(reason.capabilities, Capabilities::CHANGING | row.unenforced) =>
            {
                tools.extend([tool])
            }
            Some(_) => {}
            None => parts.extend([reason.reason.clone()]),
        }
    }
    let named =
        Vec::from_iter(
            tools
                .iter()
                .copied()
                .take(if in_full { usize::MAX } else { TOOLS_NAMED }),
        );
    let rest = if named.len() < tools.len() {
        format!(" and {} more", tools.len() - named.len())
    } else {
        String::new()
    };
    parts.extend((!named.is_empty()).then(|| format!("lists {}{rest}", named.join(", "))));
    parts.extend(match row.unknown_tools.len() {
        0 => None,
        _ if in_full => Some(format!("unknown: {}", row.unknown_tools.join(", "))),
        number => Some(count(number, "unknown tool")),
    });
    Vec::from_iter(parts).join("; ")
}

/// What a reviewer must not miss, beside the capabilities.
pub fn flag(row: &Row) -> Option<&'static str> {
    if row.loaded {
        row.bypasses_approval.then_some("approval bypassed")
    } else {
        Some("not loaded")
    }
}

pub fn harness_label(row: &Row) -> String {
    format!(
        "{}{}",
        crate::harness::title(row.harness),
        if row.borrowed { "*" } else { "" }
    )
}

pub fn footnotes(agents: &[Agent]) -> String {
    let is_any_borrowed = agents
        .iter()
        .flat_map(|agent| &agent.rows)
        .any(|row| row.borrowed);
    format!(
        "{SHELL_CAVEAT}{}",
        if is_any_borrowed {
            " A harness marked * reads another's file."
        } else {
            ""
        }
    )
}
