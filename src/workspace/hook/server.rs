//! The `pre-receive` hook of a repository that is pushed to.

use super::{
    install::make_executable,
    program::{self, is_executable},
    script::{self, Marked, SHEBANG},
};
use crate::{
    error::{Error, Result},
    snapshot::Repository,
    workspace::writer::replace,
};
use std::{fs, path::PathBuf};

const SCRIPT: &str = include_str!("../../../hooks/pre-receive");

pub struct ServerHook<'r> {
    repository: &'r Repository,
    pub path: PathBuf,
    /// Whether other repositories may use its folder.
    is_shared: bool,
}

impl<'r> ServerHook<'r> {
    pub fn of(repository: &'r Repository) -> Result<Self> {
        // Git runs this hook in the git folder, so a relative `core.hooksPath` starts there.
        let git_dir = repository.common_dir.to_string_lossy();
        let folder = repository.path(&[
            "-C",
            &git_dir,
            "--git-dir=.",
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "hooks",
        ])?;
        Ok(Self {
            repository,
            is_shared: !folder.starts_with(&repository.common_dir),
            path: folder.join("pre-receive"),
        })
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap_or_default()
    }

    fn without_block(&self) -> String {
        let text = self.text();
        Marked::find(&text).map_or(text.clone(), |marked| [marked.head, marked.tail].concat())
    }

    fn write(&self, text: &str) -> Result<()> {
        replace(&self.path, text.as_bytes(), true)
            .map_err(|error| Error::file("write", &self.path, error))
    }

    fn check_reach(&self, may_share: bool) -> Result<()> {
        match self.is_shared && !may_share {
            true => Err(Error::new(format!(
                "other repositories may use {} too",
                self.path.display()
            ))
            .help("add `--shared` to change it for them all")),
            false => Ok(()),
        }
    }

    /// The check goes first in a shell script that is there, which then runs as before.
    pub fn install(&self, may_share: bool) -> Result<()> {
        self.check_reach(may_share)?;
        let is_there = self.path.symlink_metadata().is_ok();
        let rest = self.without_block();
        let is_ours_alone = rest == SHEBANG;
        let can_be_joined = !self.path.is_symlink()
            && !rest.is_empty()
            && script::is_shell(&rest)
            && is_executable(&self.path);
        if is_there && !is_ours_alone && !can_be_joined {
            return Err(Error::new(format!("{} is in the way: it is no executable shell script of this repository's own", self.path.display()))
                .help("have it hand its standard input to `persona-audit check --pushed`, and fail if that fails"));
        }
        let (shebang, body) = script::split_shebang(if is_there { &rest } else { SHEBANG });
        self.write(&[shebang, &block(), body].concat())?;
        make_executable(&self.path)?;
        program::record(self.repository)
    }

    pub fn uninstall(&self, may_share: bool) -> Result<()> {
        let rest = self.without_block();
        if rest == self.text() {
            return Ok(());
        }
        self.check_reach(may_share)?;
        match rest == SHEBANG {
            true => fs::remove_file(&self.path)
                .map_err(|error| Error::file("remove", &self.path, error)),
            false => self.write(&rest),
        }
    }

    /// Whether git runs a script that starts with our lines, and those find the program.
    pub fn will_run(&self) -> bool {
        let text = self.text();
        let (_, body) = script::split_shebang(&text);
        is_executable(&self.path)
            && body.starts_with(&block())
            && program::Search::PathThenSetting.succeeds(self.repository)
    }
}

fn block() -> String {
    script::split_shebang(&script::with_unix_line_ends(SCRIPT))
        .1
        .to_owned()
}
