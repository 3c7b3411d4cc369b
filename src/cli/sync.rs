use super::{
    Context, Outcome,
    context::{self, Format},
};
use crate::{
    check::Verdict,
    error::Result,
    report::{self, count, printable},
    workspace::{self, Action, SyncOptions, Synced, Writer},
};
use owo_colors::OwoColorize;
use std::fmt::Write;

/// How many paths are listed before the rest are only counted.
const LISTED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Overwrite hand edits, and files that sync did not write
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, Arguments { dry_run, force }: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let tree = context.work_tree()?;
    let synced = workspace::sync(
        &tree,
        &Writer::exclusive(&tree)?,
        SyncOptions {
            dry_run,
            force,
            adopted: None,
        },
    )?;
    context.emit_styled(&text(&synced, dry_run, context.verbose))?;
    Ok(Outcome::failed_if(!synced.held_back.is_empty()))
}

pub fn text(synced: &Synced, dry_run: bool, verbose: bool) -> String {
    let mut out =
        report::findings::text(&Verdict::new(synced.findings.clone(), 0).findings, verbose);
    out.extend(synced.refusals.iter().map(context::describe));
    let verb = |action: Action| match (action, dry_run) {
        (Action::Write, false) => "wrote",
        (Action::Remove, false) => "removed",
        (Action::Write, true) => "would write",
        (Action::Remove, true) => "would remove",
    };
    let is_short = verbose || dry_run || synced.actions.len() <= LISTED;
    for (action, path) in synced
        .actions
        .iter()
        .filter(|(action, _)| is_short || *action == Action::Remove)
    {
        let _ = writeln!(out, "{} {}", verb(*action).green(), printable(path));
    }
    let total = |action: Action| {
        synced
            .actions
            .iter()
            .filter(|(done, _)| *done == action)
            .count()
    };
    let mut parts: Vec<String> = [Action::Write, Action::Remove]
        .into_iter()
        .filter(|action| total(*action) > 0)
        .map(|action| format!("{} {}", verb(action), count(total(action), "file")))
        .collect();
    if !synced.held_back.is_empty() {
        let names = synced
            .held_back
            .iter()
            .take(LISTED)
            .map(|slug| printable(slug))
            .collect::<Vec<_>>()
            .join(", ");
        parts.push(
            format!("{} left untouched ({names})", synced.held_back.len())
                .red()
                .to_string(),
        );
    }
    match (synced.roles, parts.is_empty()) {
        (0, true) => {
            out + "No roles found. Write one in .personas/, or make them from your agents with `persona-audit import`.\n"
        }
        (roles, true) => out + &format!("{}: up to date\n", count(roles, "role")),
        (roles, false) => out + &format!("{}: {}\n", count(roles, "role"), parts.join(", ")),
    }
}
