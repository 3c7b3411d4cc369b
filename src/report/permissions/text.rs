//! The permission table on a terminal.

use super::table::{Holding, agents, flag, footnotes, harness_label, summary, why};
use crate::{
    check::Row,
    model::{Capabilities, Capability},
    report::{
        columns::{Cell, columns},
        printable,
    },
};
use owo_colors::{OwoColorize, Style};

pub fn text(rows: &[Row], verbose: bool) -> String {
    let agents = agents(rows);
    let cells = agents.iter().flat_map(|agent| &agent.rows).map(|row| {
        let harness = Cell::new(format!("  {}", harness_label(row)));
        let flag = flag(row).map(str::to_uppercase);
        let style = if flag.is_some() {
            Style::new().yellow().bold()
        } else {
            Style::new().dimmed()
        };
        let remarks: Vec<String> = flag
            .into_iter()
            .chain([why(row, verbose)])
            .filter(|part| !part.is_empty())
            .collect();
        let grants = Capability::ALL.map(|capability| cell(row, capability));
        [harness]
            .into_iter()
            .chain(grants)
            .chain([Cell::new(remarks.join("; ")).styled(style)])
            .collect()
    });
    let mut lines = columns(&[], cells).into_iter();
    let mut out = String::new();
    for agent in &agents {
        out += &format!(
            "{}  {}\n",
            printable(agent.name).bold(),
            printable(agent.path).dimmed()
        );
        out.extend(
            lines
                .by_ref()
                .take(agent.rows.len())
                .map(|line| line + "\n"),
        );
    }
    let legend = format!(
        "A name means granted; - withheld; {} granted, though a limit was asked for",
        "NAME!".red().bold()
    );
    format!(
        "{out}\n{}\n{legend}\n{}\n",
        summary(&agents).bold(),
        footnotes(&agents)
    )
}

/// Each cell names its capability, so a long table reads without its heading, and `grep shell` works.
fn cell(row: &Row, capability: Capability) -> Cell {
    match Holding::of(row, capability) {
        Holding::Withheld => {
            Cell::new(format!("{:<1$}", "-", capability.name().len())).styled(Style::new().dimmed())
        }
        Holding::Granted if Capabilities::CHANGING.has(capability) => {
            Cell::new(capability).styled(Style::new().yellow())
        }
        Holding::Granted => Cell::new(capability),
        Holding::Unenforced => Cell::new(format!("{}!", capability.name().to_uppercase()))
            .styled(Style::new().red().bold()),
    }
}
