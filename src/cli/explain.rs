use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    document::closest,
    error::{Error, Result},
    harness, report, rules,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule's id, such as prose-claim, or a harness's, such as cursor
    rule: Option<String>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    if let Some(harness) = arguments
        .rule
        .as_ref()
        .and_then(|typed| harness::named(super::context::target(typed).ok()?))
    {
        context.format(&[Format::Text])?;
        return context
            .emit_styled(&report::rules::harness(harness.facts()))
            .map(|()| Outcome::Passed);
    }
    let named = arguments.rule.as_ref().map(|typed| {
        rules::named(&typed.trim().to_lowercase().replace('_', "-")).ok_or_else(|| {
            let help = closest(typed, &rules::ids())
                .map_or("`persona-audit explain` lists them".to_owned(), |id| {
                    format!("did you mean `{id}`?")
                });
            Error::new(format!("there is no rule `{typed}`")).help(help)
        })
    });
    let named = named.transpose()?;
    let chosen = named.as_ref().map_or(rules::RULES, std::slice::from_ref);
    match context.format(&[Format::Text, Format::Json, Format::Markdown])? {
        Format::Json => context.emit(&report::rules::json(chosen))?,
        Format::Markdown => context.emit(&report::rules::markdown(chosen))?,
        _ => context.emit_styled(&named.map_or_else(report::rules::list, report::rules::text))?,
    }
    Ok(Outcome::Passed)
}
