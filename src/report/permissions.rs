//! The table of agents by harness.

use super::{count, printable};
use crate::{check::Row, harness, model::Capability};
use owo_colors::OwoColorize;
use serde_json::json;
use std::fmt::Write;

pub fn json(rows: &[Row]) -> String {
    super::json(&json!({"schema": 1, "agents": rows}))
}

/// Why the row is as it is, most serious first.
pub fn why(row: &Row) -> String {
    let mut reasons: Vec<_> = row.reasons.iter().collect();
    reasons.sort_by_key(|reason| {
        (
            (reason.capabilities & row.unenforced).is_empty(),
            (reason.capabilities & crate::model::Capabilities::CHANGING).is_empty(),
        )
    });
    let tools: Vec<&str> = row.reasons.iter().filter_map(|reason| reason.reason.strip_prefix("tool ")).collect();
    let others = reasons.iter().map(|reason| reason.reason.clone()).filter(|reason| !reason.starts_with("tool "));
    let mut parts: indexmap::IndexSet<String> =
        row.bypasses_approval.then(|| "approves calls wholesale".to_owned()).into_iter().chain(others).collect();
    parts.extend((!tools.is_empty()).then(|| format!("lists {}", tools.join(", "))));
    parts.extend((!row.unknown_tools.is_empty()).then(|| format!("unknown: {}", row.unknown_tools.join(", "))));
    Vec::from_iter(parts).join("; ")
}

pub fn text(rows: &[Row]) -> String {
    let mut out = String::new();
    let heading = Capability::ALL
        .map(|capability| format!("{capability:<width$}", width = capability.name().len().max(4) + 2))
        .concat();
    let _ = writeln!(out, "{}", format!("{:<16}{heading}why", "").bold());
    let shown: Vec<&Row> = rows.iter().filter(|row| !row.shadowed).collect();
    let mut agents: indexmap::IndexMap<(&str, &str), Vec<&Row>> = Default::default();
    shown.iter().for_each(|row| {
        agents
            .entry((row.role.as_ref().unwrap_or(&row.path), if row.borrowed { "" } else { &row.name }))
            .or_default()
            .push(row)
    });
    // A borrowing harness may know the agent by another name; its row goes with the file's.
    for ((path, _), borrowed) in agents.clone().into_iter().filter(|((_, name), _)| name.is_empty()) {
        if let Some((_, own)) = agents.iter_mut().find(|((other, name), _)| *other == path && !name.is_empty()) {
            own.extend(borrowed);
            agents.shift_remove(&(path, ""));
        }
    }
    for ((path, _), group) in &agents {
        let _ = writeln!(out, "{}  {}", printable(&group[0].name).bold(), printable(path).dimmed());
        for row in group {
            let _ = write!(
                out,
                "  {:<14}",
                format!("{}{}", harness::title(row.harness), if row.borrowed { "*" } else { "" })
            );
            if row.loaded {
                Capability::ALL.into_iter().for_each(|capability| out.push_str(&cell(row, capability)));
            } else {
                let _ = write!(out, "{}", format!("{:<width$}", "not loaded", width = heading.len()).yellow());
            }
            let _ = writeln!(out, "{}", printable(&why(row)).dimmed());
        }
    }
    let _ = writeln!(
        out,
        "\n{}.  yes: granted   -: withheld   {}: granted, though a limit was asked for",
        count(agents.len(), "agent"),
        "YES!".red().bold()
    );
    if shown.iter().any(|row| row.borrowed) {
        out.push_str("* reads Claude Code's file.  ");
    }
    out + "A shell reaches files and the network too.\n"
}

fn cell(row: &Row, capability: Capability) -> String {
    let padded = |text: &str| format!("{text:<width$}", width = capability.name().len().max(4) + 2);
    match (row.capabilities.has(capability), row.unenforced.has(capability)) {
        (true, true) => padded("YES!").red().bold().to_string(),
        (true, false) => padded("yes"),
        (false, _) => padded("-").dimmed().to_string(),
    }
}
