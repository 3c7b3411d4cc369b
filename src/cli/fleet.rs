use super::{
    audit,
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    error::{Error, Result},
    fleet::{self, Order},
    report::{self, printable},
};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A clone, a bare mirror, a saved JSON audit, or another fleet's JSON
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    terms: audit::Arguments,
}

pub fn run(context: &Context, Arguments { paths, terms }: Arguments) -> Result<Outcome> {
    let format = context.format(audit::FORMATS)?;
    let order = Order {
        rev: terms.rev.as_deref(),
        window: terms.window()?,
        options: &context.options,
    };
    let fleet = fleet::gather(&paths, &order);
    match format {
        Format::Json => context.emit(&report::json(&fleet))?,
        Format::Markdown => context.emit(&report::fleet::markdown(&fleet, context.verbose))?,
        Format::Html => context.emit(&report::fleet::html(&fleet)?)?,
        _ => context.emit_styled(&report::fleet::text(&fleet, context.verbose))?,
    }
    let broken: Vec<String> = fleet
        .repositories
        .iter()
        .filter_map(|row| Some(format!("{}: {}", row.name, row.error.as_ref()?)))
        .collect();
    if !broken.is_empty() {
        let all = fleet.repositories.len();
        return Err(Error::new(format!(
            "{} of {all} could not be read:\n{}",
            broken.len(),
            broken.join("\n")
        )));
    }
    let Some(wanted) = terms.fail_under else {
        return Ok(Outcome::Passed);
    };
    let under: Vec<&str> = fleet
        .repositories
        .iter()
        .filter(|row| row.is_under(wanted))
        .map(|row| row.name.as_str())
        .collect();
    if !under.is_empty() {
        context::remark(&format!(
            "persona-audit: incomplete or under {wanted}%: {}\n",
            printable(&under.join(", "))
        ));
    }
    Ok(Outcome::failed_if(!under.is_empty()))
}
