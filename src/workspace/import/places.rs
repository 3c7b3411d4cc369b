//! Where a new role and its outputs can go without taking another agent's file or name.

use super::{original::Original, refusal::Refusal};
use crate::{
    check::{Assessment, Holder, Unit, WorkTree, read_named},
    compile::{self, Lock},
    document,
    harness::{self, Harness},
    model::{Config, ROLE_FOLDER, Target},
    rules::Agent,
    workspace::{Writer, files::record_of},
};
use std::sync::Arc;

pub struct Places<'a> {
    pub tree: &'a WorkTree,
    pub assessment: &'a Assessment,
    pub project: &'a str,
    /// What holds in that project.
    pub config: &'a Config,
    pub in_use: &'a [Target],
    writer: &'a Writer,
    units: Vec<&'a Unit>,
    /// The hand-written agents and outputs in the project's harness folders.
    holders: Vec<Holder<'a>>,
}

impl<'a> Places<'a> {
    pub fn new(
        tree: &'a WorkTree,
        assessment: &'a Assessment,
        writer: &'a Writer,
        project: &'a str,
        in_use: &'a [Target],
    ) -> Self {
        let is_at_home = |holder: &Holder| {
            let harness = holder.harness().and_then(harness::named);
            harness.is_some_and(|own| own.locate(holder.path).is_some())
        };
        let units: Vec<&Unit> = assessment
            .units
            .iter()
            .filter(|unit| unit.agent().project == project)
            .collect();
        let holders = units.iter().flat_map(|unit| unit.holders());
        Self {
            tree,
            assessment,
            project,
            config: assessment.config().at(project),
            in_use,
            writer,
            holders: holders.filter(is_at_home).collect(),
            units,
        }
    }

    pub fn output_path(&self, harness: &dyn Harness, slug: &str) -> String {
        format!("{}{}", self.project, harness.output_path(slug))
    }

    /// The role that has this slug, or one that clashes with it.
    pub fn role(&self, slug: &str) -> Option<&'a Agent> {
        let mut agents = self.units.iter().map(|unit| unit.agent());
        agents.find(|agent| {
            agent.role().is_some() && agent.name.replace('_', "-") == slug.replace('_', "-")
        })
    }

    /// The stored record; without one, a record of the outputs that are in order.
    pub fn record(&self, slug: &str) -> Option<Lock> {
        record_of(self.assessment.snapshot(), self.project, slug).or_else(|| {
            let is_role = |unit: &&Unit| unit.outputs().is_some() && unit.agent().name == slug;
            let unit = self.units.iter().copied().find(is_role)?;
            let compiled =
                compile::compile(unit.agent().valid_role()?, self.config).in_project(self.project);
            let mut record = Lock::of(&compiled);
            for file in unit
                .outputs()?
                .files
                .iter()
                .filter(|file| file.state.is_some())
            {
                record.keep_entry(&file.path, None);
            }
            Some(record)
        })
    }

    /// In the project's role folder; at the top, in the first folder from which the configuration takes Markdown roles.
    pub fn role_path(&self, slug: &str) -> Result<String, Refusal> {
        let configured = self.tree.config_file.config.roles.iter().flatten();
        let patterns = configured.flat_map(|(globs, _)| &globs.patterns);
        let folders = patterns.map(|pattern| pattern.split('*').next().unwrap_or_default());
        let own = format!("{}{ROLE_FOLDER}", self.project);
        let mut paths = std::iter::once(&*own)
            .chain(folders.filter(|_| self.project.is_empty()))
            .map(|folder| format!("{}/{slug}.md", folder.trim_end_matches('/')));
        let path = paths.find(|path| self.tree.discovery.classify(path).role.is_some());
        Ok(path.ok_or("`roles` in the configuration covers no Markdown file of this name")?)
    }

    /// The members' own harnesses, and each of `wanted` that has room; with a note on the others.
    pub fn targets(
        &self,
        members: &[&Original],
        wanted: &[Target],
    ) -> Result<(Vec<Target>, Vec<String>), Refusal> {
        let slug = &members[0].slug;
        let (mut own, mut others): (Vec<_>, Vec<_>) =
            harness::HARNESSES.iter().copied().partition(|harness| {
                members
                    .iter()
                    .any(|member| member.harness.id() == harness.id())
            });
        others.retain(|harness| wanted.contains(&harness.id()));
        let required = own.len();
        own.extend(others);
        let (mut targets, mut notes, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for (index, harness) in own.into_iter().enumerate() {
            let output = self.output_path(harness, slug);
            let obstacle = match self.writer.resolve(&output) {
                Err(error) => Some(error.message),
                Ok(file) if files.contains(&file) => {
                    Some(format!("a symbolic link makes {output} another output too"))
                }
                Ok(file) => {
                    files.push(file);
                    self.obstacle(harness, members)
                }
            };
            match obstacle {
                None => targets.push(harness.id()),
                Some(obstacle) if index < required => return Err(obstacle.into()),
                Some(obstacle) => notes.push(format!(
                    "not compiled for {}: {obstacle}",
                    harness.facts().title
                )),
            }
        }
        let order = harness::targets();
        targets.sort_by_key(|target| order.iter().position(|id| id == target));
        Ok((targets, notes))
    }

    /// What the role's output for `harness` would overwrite, compete with or break.
    fn obstacle(&self, harness: &dyn Harness, members: &[&Original]) -> Option<String> {
        let slug = &members[0].slug;
        let (output, entry) = (self.output_path(harness, slug), harness.output_entry(slug));
        let member = members
            .iter()
            .find(|member| member.harness.id() == harness.id());
        let name = member
            .map(|member| &member.reading.name)
            .or(entry.as_ref())
            .unwrap_or(slug);
        let stays = member.is_some_and(|member| *member.agent.path == output);
        let is_rival = |holder: &&Holder| {
            let is_member = member.is_some_and(|member| {
                *member.agent.path == *holder.path && member.agent.region == holder.agent().region
            });
            let is_replaced_role = holder.agent().role().is_some() && holder.agent().name == *slug;
            let is_namesake = holder
                .reading
                .is_some_and(|other| other.harness == harness.id() && other.name == *name);
            is_namesake && !is_member && !is_replaced_role
        };
        // A file that stays where it is wins or loses against its namesake as it did before.
        if let Some(rival) = self.holders.iter().find(is_rival).filter(|_| !stays) {
            return Some(format!("{} is called `{name}` too", rival.path));
        }
        let is_unreadable = |path: &str| {
            let mut findings = self.assessment.findings().iter();
            findings.any(|finding| finding.rule == "unreadable" && finding.path == path)
        };
        let is_taken = entry.is_none()
            && self.tree.root.join(&output).symlink_metadata().is_ok()
            && !self.record(slug).is_some_and(|lock| lock.wrote(&output));
        if !stays && (is_taken || is_unreadable(&output)) {
            return Some(format!("another file is at {output}"));
        }
        member
            .filter(|member| member.is_at_home && !stays)
            .and_then(|member| self.broken_by_move(member, &output))
    }

    fn broken_by_move(&self, member: &Original, output: &str) -> Option<String> {
        let path = &*member.agent.path;
        let is_settings = |file: &&Arc<str>| {
            member
                .harness
                .locate_settings(file)
                .is_some_and(|place| place.project == self.project)
        };
        let names_it = |settings: &&Arc<str>| {
            let read = read_named(&self.tree.root.join(&***settings));
            read.is_ok_and(|(text, _)| text.contains(document::file_name(path)))
        };
        let files = self.assessment.snapshot().files.keys();
        if let Some(settings) = files.filter(is_settings).find(names_it) {
            return Some(format!(
                "it would move to {output}, and {settings} names its file"
            ));
        }
        let changes_depth = path.matches('/').count() != output.matches('/').count();
        let has_relative_address = ["](.", "file://", "#file:."]
            .iter()
            .any(|mark| member.text.contains(mark));
        (changes_depth
            && has_relative_address
            && member.harness.carrying().follows_relative_addresses)
            .then(|| {
                format!(
                    "it would move to {output}, from where its relative addresses lead elsewhere"
                )
            })
    }
}
