use super::{
    context::{self, Context, Format},
    outcome::Outcome,
    sync::path_from_root,
};
use crate::{
    error::Result,
    report::{count, printable, saved},
    workspace::{self, Named, Writer},
};
use owo_colors::OwoColorize;
use std::{fmt::Write, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Slugs, role files or folders; with none, every role
    #[arg(value_name = "ROLE")]
    roles: Vec<PathBuf>,
    /// Say what would be ejected, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, Arguments { roles, dry_run }: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let tree = context.work_tree()?;
    let mut named = Vec::new();
    for typed in &roles {
        named.push(Named {
            typed: typed.to_string_lossy().into_owned(),
            path: path_from_root(&tree, typed)?,
        });
    }
    let here = tree.relative(context.folder()).unwrap_or_default() + "/";
    let ejected = workspace::eject(&tree, &Writer::exclusive(&tree)?, &named, &here, dry_run)?;

    let (verb, rewrote) = if dry_run {
        ("would eject", "would take")
    } else {
        ("ejected", "took")
    };
    let mut out: String = ejected.refusals.iter().map(context::describe).collect();
    for (path, copy) in &ejected.saved {
        out += &saved(path, copy);
    }
    for (path, agents) in &ejected.removed {
        let _ = writeln!(
            out,
            "{} {} ({})",
            verb.green(),
            printable(path),
            count(*agents, "hand-written agent")
        );
    }
    let _ = match (ejected.removed.len(), ejected.rewritten) {
        (0, 0) => writeln!(out, "No role was ejected."),
        (roles, files) => writeln!(
            out,
            "{}: {rewrote} the notice out of {}",
            count(roles, "role"),
            count(files, "file")
        ),
    };
    context.emit_styled(&out)?;
    Ok(Outcome::failed_if(!ejected.refusals.is_empty()))
}
