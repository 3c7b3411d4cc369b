//! One role as `sync` takes it, and whether it may be written.

use crate::{
    check::{Judge, OutputFile, Outputs},
    compile::{self, Compiled, Lock},
    document::is_at,
    model::{Config, Finding, Severity},
    rules::{self, Agent},
};

#[derive(Clone, Copy, Default)]
pub struct SyncOptions<'a> {
    pub dry_run: bool,
    /// Overwrites hand edits and files that `sync` did not write.
    pub force: bool,
    /// Roles, outputs or folders, from the root; with none, every role.
    pub paths: &'a [String],
    /// Only the role at this path.
    pub role: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Write,
    Remove,
    /// Removes a file whose agent is now at another path.
    Move,
}

/// A role, or a record whose role is gone.
pub(super) struct Job<'a> {
    pub(super) project: &'a str,
    /// What holds in that project.
    pub(super) config: &'a Config,
    pub(super) slug: &'a str,
    pub(super) agent: Option<&'a Agent>,
    /// `None` for a role with no usable slug.
    pub(super) outputs: Option<&'a Outputs>,
    pub(super) findings: Vec<&'a Finding>,
    /// Whether a configuration of its project has a fault, so that its targets are in doubt.
    pub(super) is_misconfigured: bool,
    /// The paths of its edited outputs that may be overwritten.
    pub(super) released: Vec<&'a str>,
}

impl<'a> Job<'a> {
    /// Its slug, after its project's folder.
    pub(super) fn name(&self) -> String {
        [self.project, self.slug].concat()
    }

    pub(super) fn record_path(&self) -> String {
        Lock::path(self.project, self.slug)
    }

    pub(super) fn compile(&self) -> Option<Compiled> {
        let role = self.agent.and_then(Agent::valid_role)?;
        Some(compile::compile(role, self.config).in_project(self.project))
    }

    pub(super) fn owner(&self) -> String {
        self.agent
            .map_or_else(|| self.record_path(), |agent| agent.path.to_string())
    }

    pub(super) fn files(&self) -> &'a [OutputFile] {
        self.outputs.map_or(&[], |outputs| &outputs.files)
    }

    pub(super) fn file_of(&self, finding: &Finding) -> Option<&'a OutputFile> {
        self.files().iter().find(|file| file.path == finding.path)
    }

    pub(super) fn has_file_at(&self, place: &str) -> bool {
        is_at(&self.owner(), place)
            || is_at(&self.record_path(), place)
            || self.files().iter().any(|file| is_at(&file.path, place))
    }

    pub(super) fn is_forced(&self, file: &OutputFile, options: SyncOptions) -> bool {
        // A shared file that can't be read holds other people's entries.
        self.is_named_with_force(file, options) && !(file.entry.is_some() && file.is_unreadable())
    }

    pub(super) fn is_named_with_force(&self, file: &OutputFile, options: SyncOptions) -> bool {
        let names_it = |place: &String| is_at(&file.path, place) || is_at(&self.owner(), place);
        options.force && (options.paths.is_empty() || options.paths.iter().any(names_it))
    }

    /// Whether it holds a hand edit that is to stay.
    pub(super) fn spares(&self, file: &OutputFile) -> bool {
        file.is_edited() && !self.released.contains(&file.path.as_str())
    }

    /// The findings that writing would not mend, as they are to be reported.
    pub(super) fn obstacles(&self, judge: Judge) -> Vec<Finding> {
        let obstacle = |finding: &&Finding| {
            let file = self.file_of(finding);
            let is_mended_by_writing = match file {
                Some(file) => !self.spares(file),
                None => {
                    rules::is_drift(finding.rule)
                        || finding.rule == "core-exceeded" && finding.harness.is_some()
                }
            };
            match finding.rule {
                _ if is_mended_by_writing => None,
                // No configuration can make these compile.
                "invalid-role" | "unreadable" => Some(Finding::clone(finding)),
                _ => judge
                    .apply(finding)
                    .filter(|finding| finding.severity == Severity::Error || file.is_some()),
            }
        };
        self.findings.iter().filter_map(obstacle).collect()
    }

    /// A hand edit holds its whole role back, unless another output was named to be overwritten:
    /// two edits could otherwise never be settled one after the other.
    pub(super) fn is_ready(&self, obstacles: &[Finding], options: SyncOptions) -> bool {
        let is_forced = |file: &OutputFile| file.is_edited() && self.is_forced(file, options);
        let may_pass_edits = options.role.is_some() || self.files().iter().any(is_forced);
        let is_edit = |finding: &Finding| rules::is_drift(finding.rule);
        self.outputs.is_some()
            && !self.is_misconfigured
            && (obstacles.is_empty() || may_pass_edits && obstacles.iter().all(is_edit))
    }
}
