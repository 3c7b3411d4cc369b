//! Finds and reads an organisation's policy.

use super::{config_file::Options, reader::read_named};
use crate::{
    error::{Error, Result},
    harness,
    model::{Names, Policy},
    rules,
    snapshot::{Repository, configured_path},
};
use std::{path::Path, sync::Arc};

/// In git's configuration, where no commit can change it.
pub const POLICY_SETTING: &str = "persona-audit.policy";

pub fn read_policy(path: &Path) -> Result<Arc<Policy>> {
    let (text, fault) = read_named(path).map_err(|error| {
        error.help("put the policy there, or name another with `--policy FILE`")
    })?;
    let (text, shown) = (text.with_unified_line_ends(), path.to_string_lossy());
    let names = Names {
        targets: harness::targets(),
        rules: rules::ids(),
    };
    let policy = fault.map_or_else(|| Policy::parse(&shown, &text, &names), Err);
    policy
        .map(Arc::new)
        .map_err(|fault| fault.into_error(&shown, &text))
}

/// `options` with the policy that git's configuration names; `None` if it names none, or they have one.
pub fn under_configured_policy(folder: &Path, options: &Options) -> Result<Option<Options>> {
    if options.policy.is_some() {
        return Ok(None);
    }
    let Some(mut path) = configured_path(folder, POLICY_SETTING)? else {
        return Ok(None);
    };
    // A relative path means what it does to a hook, from whichever folder a command is run.
    if path.is_relative()
        && let Some(repository) = Repository::find(folder)?
    {
        path = repository.root().unwrap_or(&repository.git_dir).join(path);
    }
    let explained = |error: Error| Error {
        message: format!("{error} (git's {POLICY_SETTING} names this file)"),
        ..error
    };
    Ok(Some(Options {
        policy: Some(read_policy(&path).map_err(explained)?),
        ..options.clone()
    }))
}
