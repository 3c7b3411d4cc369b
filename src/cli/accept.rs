use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    error::Result,
    model::parse_date,
    report::printable,
    rules::shell_word,
    workspace::{self, Writer},
};
use jiff::civil::Date;

#[derive(clap::Args)]
pub struct Arguments {
    /// As printed with the finding
    #[arg(value_name = "FINGERPRINT", required = true)]
    fingerprints: Vec<String>,
    /// Why it is acceptable
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The last day on which the exception holds
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    until: Option<Date>,
    /// Also look among the findings that are new since this commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let _turn = Writer::exclusive(&context.work_tree()?)?;
    let tree = context.work_tree()?;
    let accepted = workspace::accept(
        &tree,
        &arguments.fingerprints,
        &arguments.reason,
        arguments.until,
        arguments.base.as_deref(),
    )?;
    let lines = accepted.iter().map(|finding| {
        format!(
            "accepted {} in {}: {}\n",
            finding.rule,
            printable(&finding.path),
            printable(&finding.message)
        )
    });
    context.emit(&format!(
        "{}Now run `git add {}`.\n",
        lines.collect::<String>(),
        printable(&shell_word(&tree.config_file.path))
    ))?;
    Ok(Outcome::Passed)
}
