use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{self, Against, Review},
    error::Result,
    history::{Forge, Remote},
    report::{self, changes},
    snapshot::Repository,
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
    if format == Format::Markdown {
        let review = check::step(context.folder(), &context.options, against, Review::of)?
            .unwrap_or_default();
        return context
            .emit(&comment(context, &review, against)?)
            .map(|()| Outcome::Passed);
    }
    let rows = check::step(context.folder(), &context.options, against, |step| {
        check::change_rows(&step.changes())
    })?
    .unwrap_or_default();
    match format {
        Format::Json => context.emit(&changes::as_json(&rows))?,
        _ => context.emit_styled(&changes::text(rows, context.verbose))?,
    }
    Ok(Outcome::Passed)
}

/// Only what is committed has an address.
fn comment(context: &Context, review: &Review, against: Against) -> Result<String> {
    let repository = Repository::open(context.folder())?;
    let (head, earlier) = match against {
        Against::Base { base, rev } => (
            rev.or(Some("HEAD")),
            repository.merge_bases(base, rev.unwrap_or("HEAD"))?,
        ),
        Against::Last { rev: Some(rev) } => (Some(rev), repository.parents_of(rev)?),
        _ => (None, Vec::new()),
    };
    let (head, earlier) = (
        head.map(|rev| repository.commit_id(rev)).transpose()?,
        earlier.first().map(|parent| parent.id),
    );
    let remote = Remote::of(&repository);
    let of_job = remote.as_ref().and_then(Remote::address_in_job);
    let forge = match &of_job {
        Some((address, kind)) => Forge::of_kind(address, kind),
        None => remote
            .as_ref()
            .and_then(|remote| Forge::at(remote.forge.as_ref()?)),
    };
    let link = |path: &str, line: usize, is_gone: bool| {
        let commit = if is_gone { earlier } else { head };
        Some(
            forge
                .as_ref()?
                .place(&commit?.to_string(), &format!("{path}:{line}")),
        )
    };
    Ok(report::comment::comment(review, &link))
}
