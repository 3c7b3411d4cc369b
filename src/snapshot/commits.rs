//! The commit graph.

use super::{Oid, Repository};
use crate::error::{Error, Result};
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// After `.mailmap`.
    pub author: String,
    pub authored: Timestamp,
    pub committed: Timestamp,
    pub subject: String,
}

impl Repository {
    /// Every ancestor of `tip`, parents first. No date cuts the walk short, since one commit with
    /// a wrong date would hide all those behind it.
    pub fn commits(&self, tip: Oid) -> Result<Vec<Commit>> {
        let format = "--format=%H%n%T%n%P%n%at%n%ct%n%aN%n%s";
        let flags = [
            "log",
            "-z",
            "--topo-order",
            "--reverse",
            "--no-show-signature",
            "--encoding=UTF-8",
            format,
        ];
        let printed = self.output(&[&flags[..], &[&tip.to_string(), "--"]].concat())?;
        let records = printed
            .split(|byte| *byte == 0)
            .filter(|record| !record.is_empty());
        records
            .map(|record| self.commit(&String::from_utf8_lossy(record)))
            .collect()
    }

    fn commit(&self, record: &str) -> Result<Commit> {
        let fields: Vec<&str> = record.splitn(7, '\n').collect();
        let [id, tree, parents, authored, committed, author, subject] = fields[..] else {
            return Err(Error::new(
                "git log printed a record that could not be read",
            ));
        };
        let moment = |seconds: &str| {
            seconds
                .parse()
                .ok()
                .and_then(|seconds| Timestamp::from_second(seconds).ok())
                .unwrap_or_default()
        };
        Ok(Commit {
            id: self.parse_id(id.as_bytes())?,
            tree: self.parse_id(tree.as_bytes())?,
            parents: parents
                .split_whitespace()
                .map(|parent| self.parse_id(parent.as_bytes()))
                .collect::<Result<_>>()?,
            author: author.to_owned(),
            authored: moment(authored),
            committed: moment(committed),
            subject: subject.to_owned(),
        })
    }

    /// A file as staged, then as each of the last `limit` commits that changed it left it.
    pub fn versions(&self, path: &str, limit: usize) -> impl Iterator<Item = Vec<u8>> {
        let listed = self
            .output(&[
                "rev-list",
                &format!("-{limit}"),
                "HEAD",
                "--",
                &format!(":(top,literal){path}"),
            ])
            .unwrap_or_default();
        let commits: Vec<String> = std::iter::once("")
            .chain(String::from_utf8_lossy(&listed).lines())
            .map(str::to_owned)
            .collect();
        commits.into_iter().filter_map(move |commit| {
            self.output(&["cat-file", "blob", &format!("{commit}:{path}")])
                .ok()
        })
    }

    /// The commits whose parents a shallow clone left out.
    pub fn shallow_boundary(&self) -> Vec<Oid> {
        let listed = std::fs::read(self.common_dir.join("shallow")).unwrap_or_default();
        listed
            .split(|byte| *byte == b'\n')
            .filter_map(|id| self.parse_id(id).ok())
            .collect()
    }
}
