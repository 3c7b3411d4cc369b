//! Reads each path, side by side. Whatever goes wrong with one becomes its row.

use super::{member::Member, merge::merge, report::Fleet, saved};
use crate::{
    check::Options,
    error::{Error, Result},
    history::{self, Request, Window},
    parallel,
    snapshot::Repository,
};
use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
};

/// How to audit the paths that are repositories.
pub struct Order<'a> {
    pub rev: Option<&'a str>,
    pub window: Window,
    pub options: &'a Options,
}

pub fn gather(paths: &[PathBuf], order: &Order) -> Fleet {
    let each = parallel::map_on_all_cores(paths, |path| {
        let source = path.to_string_lossy();
        let source = source.trim_start_matches("./").trim_end_matches('/');
        let read = catch_unwind(AssertUnwindSafe(|| read(path, source, order)));
        let read = read.unwrap_or_else(|_| Err(Error::new("persona-audit itself failed on it")));
        read.unwrap_or_else(|error| {
            let help = error
                .help
                .map(|help| format!("; {help}"))
                .unwrap_or_default();
            vec![Member::broken(source, error.message + &help)]
        })
    });
    let mut members: Vec<Member> = each.into_iter().flatten().collect();
    if let Some(policy) = &order.options.policy {
        let is_under_other = |member: &&mut Member| {
            member.row.error.is_none() && member.row.policy.as_ref() != Some(&policy.digest)
        };
        for member in members.iter_mut().filter(is_under_other) {
            member.doubt("It was not audited under this policy, so its breaches are not known. Audit it again with `--policy`.");
        }
    }
    merge(members)
}

fn read(path: &Path, source: &str, order: &Order) -> Result<Vec<Member>> {
    // By way of its JSON, so that a repository and its saved audit can't come out differently.
    let bytes = match path.is_dir() {
        true => audited(path, source, order)?,
        false => fs::read(path).map_err(|error| {
            Error::file("read", source, error)
                .help("check the path, and that the clone or the shard was made")
        })?,
    };
    // Some shells save a command's output as UTF-16, with a mark that says so.
    let (json, ..) = encoding_rs::UTF_8.decode(&bytes);
    saved::members(source, &json)
}

fn audited(folder: &Path, source: &str, order: &Order) -> Result<Vec<u8>> {
    let real = folder
        .canonicalize()
        .map_err(|error| Error::file("open", source, error))?;
    // Git takes any folder for part of a repository above it, such as the checkout that a job runs in.
    let is_own = |repository: &Repository| {
        repository.root().is_ok_and(|root| root == real)
            || repository
                .git_dir
                .canonicalize()
                .is_ok_and(|git_dir| git_dir == real)
    };
    let repository = Repository::find(&real)?.filter(is_own).ok_or_else(|| {
        Error::new(format!("{source} is not the top of a git repository"))
            .help("name each clone, mirror or JSON report by itself")
    })?;
    let request = Request {
        rev: order.rev,
        window: order.window.clone(),
        options: order.options,
        progress: &|_, _| {},
    };
    serde_json::to_vec(&history::audit(&repository, &request)?)
        .map_err(|error| Error::new(error.to_string()))
}
