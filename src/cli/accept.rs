use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    error::Result,
    model::parse_date,
    report::printable,
    rules::shell_word,
    workspace::{self, Excuse, Writer},
};
use jiff::civil::Date;

#[derive(clap::Args)]
pub struct Arguments {
    /// As printed with the finding
    #[arg(value_name = "FINGERPRINT", required_unless_present = "staged")]
    fingerprints: Vec<String>,
    /// Accept every error of the commit that was just refused, and stage the configuration
    #[arg(long, conflicts_with_all = ["fingerprints", "base"])]
    staged: bool,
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
    let excuse = &Excuse {
        reason: &arguments.reason,
        until: arguments.until,
    };
    let accepted = match arguments.staged {
        true => workspace::accept_staged(&tree, excuse)?,
        false => workspace::accept(
            &tree,
            &arguments.fingerprints,
            excuse,
            arguments.base.as_deref(),
        )?,
    };
    let lines = accepted.iter().map(|finding| {
        format!(
            "accepted {} in {}: {}\n",
            finding.rule,
            printable(&finding.path),
            printable(&finding.message)
        )
    });
    let next = match arguments.staged {
        true => "Now commit again.".to_owned(),
        false => format!(
            "Now run `git add {}`.",
            printable(&shell_word(&tree.config_file.path))
        ),
    };
    context.emit(&format!("{}{next}\n", lines.collect::<String>()))?;
    Ok(Outcome::Passed)
}
