use super::{
    context::{self, Context},
    lint::check_spec,
    outcome::Outcome,
};
use crate::{error::Result, model::Target, report, workspace};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A role in Markdown, YAML or JSON
    spec: PathBuf,
    /// Compile for these harnesses in place of the role's own targets
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = context::target)]
    targets: Option<Vec<Target>>,
    /// Write the outputs under DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite files under DIR that are not this tool's own
    #[arg(long, requires = "out")]
    force: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let (spec, verdict) = check_spec(context, &arguments.spec, arguments.targets)?;
    let Some(compiled) = spec.compiled.filter(|_| !verdict.has_errors()) else {
        return Ok(Outcome::Failed);
    };
    if let Some(folder) = &arguments.out {
        workspace::export(&compiled, folder, arguments.force)?;
    }
    context.emit(&report::json(&compiled.bundle()))?;
    Ok(Outcome::Passed)
}
