use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    error::Result,
    report::{self, printable},
    workspace::{self, Adoption, Writer},
};
use owo_colors::OwoColorize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output that was edited
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Take over a wider permission too
    #[arg(long)]
    allow_widening: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let tree = context.work_tree()?;
    let writer = Writer::exclusive(&tree)?;
    let (mut out, mut failed) = (String::new(), false);
    for (index, typed) in arguments.paths.iter().enumerate() {
        let path = super::sync::path_from_root(&tree, typed)?;
        let adoptions = workspace::adopt(&tree, &writer, &path, arguments.allow_widening)?;
        if adoptions.is_empty() {
            out += &format!("{} has no hand edit to adopt.\n", printable(&path));
        }
        for adoption in adoptions {
            match adoption {
                Adoption::Done(role, taken, synced) => {
                    let taken = if taken.is_empty() {
                        "nothing that a harness reads".to_owned()
                    } else {
                        taken.join(", ")
                    };
                    out += &format!(
                        "{} into {}: {}\n",
                        "adopted".green(),
                        printable(&role),
                        printable(&taken)
                    );
                    // A later path may well be what holds the role back.
                    if synced.findings.is_empty() || index + 1 == arguments.paths.len() {
                        out += &super::sync::text(&synced, false, context.verbose);
                        failed |= !synced.held_back.is_empty();
                    }
                }
                Adoption::Refused(refusal, findings) => {
                    out += &(report::findings::text(&findings, context.verbose)
                        + &context::describe(&refusal));
                    failed = true;
                }
            }
        }
    }
    context.emit_styled(&out)?;
    Ok(Outcome::failed_if(failed))
}
