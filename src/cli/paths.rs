//! The `PATH...` of the commands that report.

use super::context::Context;
use crate::{
    check::relative_to,
    error::{Error, Result},
    model::Paths,
    snapshot::{Repository, join},
};
use std::path::{Path, PathBuf};

/// The same context, for a report on these paths alone.
pub fn within(context: &Context, typed: &[PathBuf]) -> Result<Context> {
    let mut narrowed = context.clone();
    if !typed.is_empty() {
        let repository = Repository::find(context.folder())?;
        let found = typed
            .iter()
            .map(|path| find(context, repository.as_ref(), path));
        narrowed.options.paths = Paths(found.collect::<Result<_>>()?);
    }
    Ok(narrowed)
}

/// From the current folder, or else from the root, as findings give them. A misspelt path would
/// pass any check, so it must be there now or in some commit.
fn find(context: &Context, repository: Option<&Repository>, typed: &Path) -> Result<String> {
    let root = match repository {
        Some(repository) => repository.root().ok().map(Path::to_owned),
        None => context.folder().canonicalize().ok(),
    };
    let shown = typed
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    let from_here = root.as_ref().and_then(|root| relative_to(root, typed));
    let candidates: Vec<String> = from_here.into_iter().chain(join("", &shown)).collect();
    if candidates.is_empty() {
        return Err(Error::new(format!("{shown} is outside the repository"))
            .help("name a file or folder in it, or add `-C DIR`"));
    }
    let is_on_disk = |path: &&String| {
        root.as_ref()
            .is_some_and(|root| root.join(path).symlink_metadata().is_ok())
    };
    let is_in_history = |path: &&String| {
        let pathspec = format!(":(top,literal){path}");
        let listed = repository
            .map(|repository| repository.output(&["rev-list", "-1", "--all", "--", &pathspec]));
        listed.is_some_and(|listed| listed.is_ok_and(|commit| !commit.is_empty()))
    };
    let found = candidates
        .iter()
        .find(is_on_disk)
        .or_else(|| candidates.iter().find(is_in_history));
    found.cloned().ok_or_else(|| {
        Error::new(format!("there is nothing at {shown}, now or in any commit"))
            .help("name a project's folder or a file; with no path, all is reported")
    })
}
