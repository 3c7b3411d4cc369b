use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{self, Against},
    error::Result,
    report::changes,
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare the index with the parents of the coming commit
    #[arg(long, conflicts_with_all = ["rev", "base"])]
    staged: bool,
    /// Compare with the merge base with this commit, in place of HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Take this commit in place of the work tree; without --base, against its parents
    #[arg(long)]
    rev: Option<String>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let context = &super::paths::within(context, &arguments.paths)?;
    let format = context.format(&[Format::Text, Format::Json, Format::Markdown])?;
    let rev = arguments.rev.as_deref();
    let against = match &arguments.base {
        _ if arguments.staged => Against::Parents,
        Some(base) => Against::Base { base, rev },
        None => Against::Last { rev },
    };
    let rows = check::step(context.folder(), &context.options, against, |step| {
        check::change_rows(&step.changes())
    })?
    .unwrap_or_default();
    match format {
        Format::Json => context.emit(&changes::as_json(&rows))?,
        Format::Markdown => context.emit(&changes::as_markdown(rows))?,
        _ => context.emit_styled(&changes::text(rows, context.verbose))?,
    }
    Ok(Outcome::Passed)
}
