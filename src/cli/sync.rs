use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{Verdict, WorkTree},
    error::{Error, Result},
    report::{self, count, printable},
    workspace::{self, Action, SyncOptions, Synced, Writer},
};
use owo_colors::OwoColorize;
use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

/// How many paths are listed before the rest are only counted.
const LISTED: usize = 20;
const NOTES_LISTED: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Roles, outputs or folders; with none, every role
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Overwrite hand edits, and files that sync did not write; what is not committed is saved first
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let tree = context.work_tree()?;
    let paths = arguments
        .paths
        .iter()
        .map(|typed| path_from_root(&tree, typed));
    let options = SyncOptions {
        dry_run: arguments.dry_run,
        force: arguments.force,
        paths: &paths.collect::<Result<Vec<_>>>()?,
        role: None,
    };
    let synced = workspace::sync(&tree, &Writer::exclusive(&tree)?, options)?;
    context.emit_styled(&text(&synced, options.dry_run, context.verbose))?;
    Ok(Outcome::failed_if(
        !synced.held_back.is_empty() || !synced.findings.is_empty(),
    ))
}

/// Findings give paths from the root, so their advice must work in any folder.
pub fn path_from_root(tree: &WorkTree, typed: &Path) -> Result<String> {
    let from_root = tree.root.join(typed);
    let is_from_root = !typed.exists() && (from_root.exists() || !typed.starts_with(".."));
    tree.relative(if is_from_root { &from_root } else { typed })
        .ok_or_else(|| Error::new(format!("{} is outside the repository", typed.display())))
}

/// What was left out of the outputs, and what was saved from them.
fn at_stake(synced: &Synced, verbose: bool) -> String {
    let mut out = String::new();
    let listed = if verbose { usize::MAX } else { LISTED };
    for fluff in synced.stripped.iter().take(listed) {
        let words = fluff.excerpt.as_ref().map_or("", |excerpt| &excerpt.marked);
        let (label, path) = ("left out as fluff".yellow(), printable(&fluff.path));
        let _ = writeln!(out, "{label} {path}:{}: {}", fluff.line, printable(words));
    }
    if synced.stripped.len() > listed {
        let more = synced.stripped.len() - listed;
        let _ = writeln!(
            out,
            "  and {more} more; `persona-audit check --verbose` shows all"
        );
    }
    if !synced.stripped.is_empty() {
        let _ = writeln!(
            out,
            "  {} to keep such words, add `strip_fluff: false` to the role",
            "help:".bold()
        );
    }
    for (path, copy) in synced.saved.iter().take(listed) {
        out += &report::saved(path, copy);
    }
    if synced.saved.len() > listed {
        let _ = writeln!(
            out,
            "  and {} more under that folder",
            synced.saved.len() - listed
        );
    }
    out
}

pub fn text(synced: &Synced, dry_run: bool, verbose: bool) -> String {
    let mut out =
        report::findings::text(&Verdict::new(synced.findings.clone(), 0).findings, verbose);
    out.extend(synced.refusals.iter().map(context::describe));
    let shown = if verbose { usize::MAX } else { NOTES_LISTED };
    for note in synced.idle.iter().take(shown) {
        let (label, path) = ("note:".yellow(), printable(&note.path));
        let _ = writeln!(
            out,
            "{label} {path}:{}: {}",
            note.line,
            printable(&note.message)
        );
        let _ = writeln!(out, "  {} {}", "help:".bold(), printable(&note.help));
    }
    if synced.idle.len() > shown {
        let _ = writeln!(
            out,
            "  and {} more; `persona-audit check --verbose` shows all",
            synced.idle.len() - shown
        );
    }
    out += &at_stake(synced, verbose);
    let verb = |action: Action| match (action, dry_run) {
        (Action::Write, false) => "wrote",
        (Action::Remove, false) => "removed",
        (Action::Move, false) => "moved",
        (Action::Move, true) => "would move",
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
    let mut parts: Vec<String> = [Action::Write, Action::Move, Action::Remove]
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
