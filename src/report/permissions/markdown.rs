//! The permission table in Markdown.

use super::table::{Agent, Holding, agents, flag, footnotes, harness_label, summary, why};
use crate::{
    check::Row,
    model::{Capabilities, Capability},
    report::{
        clipped, count,
        markdown::{code, first_that_fits, table, text},
    },
};

pub fn markdown(rows: &[Row], verbose: bool) -> String {
    let mut agents = agents(rows);
    // If the table has to be cut, it loses the harmless end.
    agents.sort_by_key(|agent| agent.rows.iter().map(|row| harmlessness(row)).min());
    let lengths = std::iter::successors(Some(agents.len()), |length| {
        (*length > 0).then_some(length * 9 / 10)
    });
    first_that_fits(
        lengths
            .take(if verbose { 1 } else { usize::MAX })
            .map(|length| draft(&agents, length, verbose)),
    )
}

fn harmlessness(row: &Row) -> (bool, bool, bool) {
    (
        !row.bypasses_approval,
        (row.unenforced & Capabilities::CHANGING).is_empty(),
        (row.capabilities & Capabilities::CHANGING).is_empty(),
    )
}

fn draft(agents: &[Agent], length: usize, verbose: bool) -> String {
    let rows = agents[..length].iter().flat_map(|agent| {
        agent.rows.iter().enumerate().map(move |(index, row)| {
            let name = if index == 0 {
                format!(
                    "{}<br>{}",
                    text(&clipped(agent.name, 160)),
                    code(agent.path)
                )
            } else {
                String::new()
            };
            let [read, write, shell, network, delegate, mcp] =
                Capability::ALL.map(|capability| cell(row, capability));
            let flag = flag(row)
                .map(|flag| format!("**{flag}** "))
                .unwrap_or_default();
            [
                name,
                text(&harness_label(row)),
                read,
                write,
                shell,
                network,
                delegate,
                mcp,
                flag + &text(&why(row, verbose)),
            ]
        })
    });
    let table = table(
        [
            "Agent", "Harness", "read", "write", "shell", "network", "delegate", "mcp", "Why",
        ],
        rows,
    );
    let rest = match agents.len() - length {
        0 => String::new(),
        hidden => format!(
            "And {}; `--verbose` shows all.\n\n",
            count(hidden, "more agent")
        ),
    };
    format!(
        "## Agent permissions\n\n**{}**\n\n{table}{rest}yes: granted. -: withheld. **YES!**: granted, though a limit was asked for. {}\n",
        summary(agents),
        footnotes(agents)
    )
}

fn cell(row: &Row, capability: Capability) -> String {
    let word = match Holding::of(row, capability) {
        Holding::Withheld => "-",
        Holding::Granted => "yes",
        Holding::Unenforced => "**YES!**",
    };
    word.to_owned()
}
