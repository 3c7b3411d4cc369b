//! Running git.

use crate::error::{Error, Result};
use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    sync::atomic::{AtomicBool, Ordering},
};
use tracing::debug;

static IGNORES_REPLACEMENTS: AtomicBool = AtomicBool::new(false);

/// From now on git shows each object as it is stored, whatever `refs/replace` says.
pub fn ignore_replacements() {
    IGNORES_REPLACEMENTS.store(true, Ordering::Relaxed);
}

/// A git command that inherits the environment, since that names a commit's temporary index.
pub fn git(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .args(arguments)
        .stdin(Stdio::null());
    if IGNORES_REPLACEMENTS.load(Ordering::Relaxed) {
        command.env("GIT_NO_REPLACE_OBJECTS", "1");
    }
    command
}

pub(super) fn start(mut command: Command) -> Result<Child> {
    debug!(arguments = ?command.get_args().collect::<Vec<_>>(), "running git");
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(not_started)
}

fn not_started(error: std::io::Error) -> Error {
    Error::new(format!("could not run git: {error}"))
        .help("install git 2.31 or later and put it on PATH")
}

pub(super) fn finish(child: Child) -> Result<Output> {
    child.wait_with_output().map_err(not_started)
}

pub(super) fn succeeded(output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    debug!(
        status = output.status.code(),
        said = said.trim(),
        "git failed"
    );
    Err(Error::new(format!(
        "git: {}",
        said.trim().trim_start_matches("fatal: ")
    )))
}

pub(super) fn run(command: Command) -> Result<Vec<u8>> {
    succeeded(finish(start(command)?)?)
}

/// What git prints, and its warnings in English.
pub(super) fn run_with_warnings(mut command: Command) -> Result<(Vec<u8>, Vec<u8>)> {
    command.env("LC_ALL", "C");
    let output = finish(start(command)?)?;
    let warnings = output.stderr.clone();
    Ok((succeeded(output)?, warnings))
}

pub(super) fn os_path(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
