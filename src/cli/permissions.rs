use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{check, error::Result, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// Show this commit in place of the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Show only these agents
    #[arg(value_name = "AGENT")]
    names: Vec<String>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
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
    match format {
        Format::Json => context.emit(&report::permissions::json(&rows))?,
        _ if rows.is_empty() => context.emit(
            "No agents found. A role shows here once `persona-audit sync` has compiled it.\n",
        )?,
        Format::Markdown => context.emit(&report::permissions::markdown(&rows, context.verbose))?,
        _ => context.emit_styled(&report::permissions::text(&rows, context.verbose))?,
    }
    // The table would otherwise pass for complete.
    let mut unread = check::Verdict::of(&assessment).findings;
    unread.retain(|finding| finding.rule == "unreadable");
    context::remark(&report::findings::text(&unread, context.verbose));
    Ok(Outcome::Passed)
}
