use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{self, Inventory, Row},
    error::Result,
    report::{
        self,
        permissions::{self, overview},
    },
};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show this commit in place of the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Show only these agents, or only these files and folders
    #[arg(value_name = "AGENT|PATH")]
    names: Vec<String>,
}

/// Takes the paths out of the names. A word that is both an agent and a folder is the agent.
fn take_paths(context: &Context, arguments: &mut Arguments) -> Result<Vec<PathBuf>> {
    let may_be_path = |word: &String| word.contains('/') || Path::new(word).exists();
    if !arguments.names.iter().any(may_be_path) {
        return Ok(Vec::new());
    }
    let rows = check::permissions(&super::check::assess(context, arguments.rev.as_deref())?);
    let is_agent = |word: &String| rows.iter().any(|row| word.eq_ignore_ascii_case(&row.name));
    let paths = arguments
        .names
        .extract_if(.., |word| may_be_path(word) && !is_agent(word));
    Ok(paths.map(PathBuf::from).collect())
}

pub fn run(context: &Context, mut arguments: Arguments) -> Result<Outcome> {
    let context = &super::paths::within(context, &take_paths(context, &mut arguments)?)?;
    let format = context.format(&[Format::Text, Format::Json, Format::Markdown])?;
    let assessment = super::check::assess(context, arguments.rev.as_deref())?;
    let mut rows = check::permissions(&assessment);
    rows.retain(|row| {
        arguments.names.is_empty()
            || arguments
                .names
                .iter()
                .any(|name| name.eq_ignore_ascii_case(&row.name))
    });
    let inventory = match arguments.names.is_empty() {
        true => Inventory::of(&assessment),
        false => Inventory::default(),
    };
    let verbose = context.verbose;
    let with_agents = |overview: String, table: fn(&[Row], bool) -> String| match rows.is_empty() {
        true => {
            overview
                + "No agents found. A role shows here once `persona-audit sync` has compiled it.\n"
        }
        false if overview.is_empty() => table(&rows, verbose),
        false => overview + "\n" + &table(&rows, verbose),
    };
    match format {
        Format::Json => context.emit(&permissions::json(&rows, &inventory))?,
        Format::Markdown => context.emit(&with_agents(
            overview::markdown(&inventory, verbose),
            permissions::markdown,
        ))?,
        _ => context.emit_styled(&with_agents(
            overview::text(&inventory, verbose),
            permissions::text,
        ))?,
    }
    // The table would otherwise pass for complete.
    let mut unread = check::Verdict::of(&assessment).findings;
    unread.retain(|finding| finding.rule == "unreadable");
    context::remark(&report::findings::text(&unread, context.verbose));
    Ok(Outcome::Passed)
}
