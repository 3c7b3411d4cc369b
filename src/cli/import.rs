use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    error::Result,
    model::{Target, project_of_role},
    report::{self, count, printable},
    workspace::{self, ImportOptions, Writer},
};
use owo_colors::OwoColorize;
use std::{fmt::Write, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders; with none, every hand-written agent
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The harness of files that stand outside its folder
    #[arg(long, value_name = "HARNESS", value_parser = context::target)]
    from: Option<Target>,
    /// Say what would be imported, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace a role of the same slug, saving a copy
    #[arg(long)]
    force: bool,
}

pub fn run(
    context: &Context,
    Arguments {
        paths,
        from,
        dry_run,
        force,
    }: Arguments,
) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let tree = context.work_tree()?;
    let results = workspace::import(
        &tree,
        &Writer::exclusive(&tree)?,
        &paths,
        ImportOptions {
            dry_run,
            force,
            from,
        },
    )?;
    let (done, refused): (Vec<_>, Vec<_>) =
        results.iter().partition(|result| result.role.is_some());
    let verb = if dry_run { "would import" } else { "imported" };
    let mut out = String::new();
    for result in done.iter().chain(&refused) {
        let sources = result.sources.join(", ");
        let _ = match &result.role {
            Some(role) => writeln!(
                out,
                "{} {} -> {} ({})",
                verb.green(),
                printable(&sources),
                printable(role),
                result.capabilities
            ),
            None => writeln!(out, "{} {}", "left alone".red().bold(), printable(&sources)),
        };
        out.extend(
            result
                .notes
                .iter()
                .map(|note| format!("  {}\n", printable(note).dimmed())),
        );
        out += &report::findings::text(&result.findings, context.verbose);
    }
    let _ = match (done.len(), refused.len()) {
        (0, 0) => writeln!(
            out,
            "No hand-written agents found. Name files to import, or other places with `--agents HARNESS=GLOB`."
        ),
        (0, refused) => writeln!(out, "No role made; {refused} left alone."),
        (done, refused) => {
            let targets = tree.config_file.config.targets.as_ref().map_or(
                "all eight harnesses (set `targets` to choose)".to_owned(),
                |ids| ids.join(", "),
            );
            let is_in_project = |role: &String| !project_of_role(role).is_empty();
            let targets = match results
                .iter()
                .flat_map(|result| &result.role)
                .any(is_in_project)
            {
                true => "each project's `targets`".to_owned(),
                false => targets,
            };
            let left = if refused > 0 {
                format!(", {refused} left alone")
            } else {
                String::new()
            };
            let verb = if dry_run { "would be imported" } else { verb };
            writeln!(
                out,
                "{} {verb}{left}. Next, `persona-audit sync` compiles them for {targets}; each prompt gains a closing checkpoint.",
                count(done, "role")
            )
        }
    };
    context.emit_styled(&out)?;
    Ok(Outcome::failed_if(!refused.is_empty()))
}
