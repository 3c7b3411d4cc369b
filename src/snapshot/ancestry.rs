//! Where a commit stands to those that a repository already has.

use super::{Oid, repository::Repository};
use crate::error::Result;

impl Repository {
    /// Where the history of `tip` meets that of the branches, the tags and `also`; `tip` itself if it is in theirs.
    pub fn branching_points(&self, tip: Oid, also: Option<Oid>) -> Result<Vec<Oid>> {
        let (start, also) = (tip.to_string(), also.map(|id| id.to_string()));
        let mut arguments = vec![
            "rev-list",
            "--boundary",
            &start,
            "--not",
            "--branches",
            "--tags",
        ];
        arguments.extend(also.as_deref());
        arguments.push("--");
        let listed = self.output(&arguments)?;
        if listed.is_empty() {
            return Ok(vec![tip]);
        }
        let boundary = listed
            .split(|byte| *byte == b'\n')
            .filter_map(|line| line.strip_prefix(b"-"));
        boundary.map(|id| self.parse_id(id)).collect()
    }

    /// Those of `commits` that are no ancestor of another, each once and in their order.
    pub fn latest_of(&self, commits: Vec<Oid>) -> Result<Vec<Oid>> {
        if commits.len() < 2 {
            return Ok(commits);
        }
        let ids: Vec<String> = commits.iter().map(Oid::to_string).collect();
        let mut arguments = vec!["merge-base", "--independent"];
        arguments.extend(ids.iter().map(String::as_str));
        let kept = String::from_utf8_lossy(&self.output(&arguments)?).into_owned();
        let latest: indexmap::IndexSet<Oid> = commits
            .into_iter()
            .filter(|id| kept.contains(&id.to_string()))
            .collect();
        Ok(latest.into_iter().collect())
    }
}
