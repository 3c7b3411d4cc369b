//! Turns hand-written agents into roles, or leaves them alone and says why. `sources` finds them,
//! `original` holds each against its compiled file, `draft` writes the role's text, and `places`
//! keeps its outputs off other agents. The lock record that it leaves lets `sync` take the files over.

mod draft;
mod original;
mod places;
mod proof;
mod refusal;
mod sources;
mod unread;

use super::Writer;
use crate::{
    check::{Unit, WorkTree},
    compile::{LOCK_FOLDER, Lock},
    error::{Error, Result},
    harness,
    model::{Capabilities, Finding, Target},
    rules::Agent,
};
use draft::Draft;
use indexmap::IndexMap;
use original::Original;
use places::Places;
use refusal::Refusal;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

#[derive(Clone, Copy)]
pub struct ImportOptions {
    pub dry_run: bool,
    /// Replaces a role of the same slug.
    pub force: bool,
    /// The harness of files that stand outside any harness's folder.
    pub from: Option<Target>,
}

#[derive(Default)]
pub struct Imported {
    pub sources: Vec<String>,
    /// The role's path; `None` if the agent was left alone.
    pub role: Option<String>,
    pub capabilities: Capabilities,
    /// What changes, or why it was left alone.
    pub notes: Vec<String>,
    /// The errors that the role would have, placed in the agent's own file.
    pub findings: Vec<Finding>,
}

impl Refusal {
    fn of(self, source: String) -> Imported {
        Imported {
            sources: vec![source],
            notes: vec![self.reason],
            findings: self.findings,
            ..Imported::default()
        }
    }
}

/// An agent's path, and its name too where the file holds several.
fn label(agent: &Agent) -> String {
    match agent.region.len() == agent.text.len() {
        true => agent.path.to_string(),
        false => format!("{} ({})", agent.path, agent.name),
    }
}

/// With no `paths`, every hand-written agent.
pub fn import(
    tree: &WorkTree,
    writer: &Writer,
    paths: &[PathBuf],
    options: ImportOptions,
) -> Result<Vec<Imported>> {
    let assessment = tree.assess()?;
    let mut results = Vec::new();
    let mut units: Vec<Unit> = match paths {
        [] => sources::all(tree, &assessment)?,
        _ => Vec::new(),
    };
    for path in paths {
        match sources::named(tree, &assessment, path, options.from) {
            Ok(named) => units.extend(named),
            Err(error) if paths.len() == 1 && !path.exists() => return Err(error),
            Err(error) => results.push(Refusal::from(error.message).of(path.display().to_string())),
        }
    }
    let mut seen = BTreeSet::new();
    units.retain(|unit| seen.insert(label(unit.agent())));

    // A harness may take `_` for `-`, so slugs that differ only in that would clash.
    let mut namesakes: IndexMap<(&str, String), Vec<Original>> = IndexMap::new();
    for unit in &units {
        match Original::new(unit, tree, assessment.config()) {
            Ok(original) => namesakes
                .entry((original.project, original.slug.replace('_', "-")))
                .or_default()
                .push(original),
            Err(refusal) => results.push(refusal.of(label(unit.agent()))),
        }
    }
    let mut groups: Vec<Vec<Original>> = namesakes.into_values().collect();
    for group in &mut groups {
        let targets = harness::targets();
        group.sort_by_key(|original| {
            (
                !original.is_at_home,
                targets.iter().position(|id| *id == original.harness.id()),
            )
        });
    }
    let projects: BTreeSet<&str> = groups.iter().map(|group| group[0].project).collect();
    let in_use: Vec<Target> = assessment
        .harnesses_in_use()
        .iter()
        .map(|harness| harness.id())
        .collect();
    let mut places = BTreeMap::new();
    for project in projects {
        let own = Places::new(tree, &assessment, writer, project, &in_use);
        if !options.dry_run {
            let roles = own.role_path("x").ok();
            writer.sweep_beside(roles.into_iter().chain([format!("{project}{LOCK_FOLDER}")]));
        }
        places.insert(project, own);
    }
    let drafts = crate::parallel::map(&groups, |group| draft_for(group, &places[group[0].project]));
    for (draft, left_alone) in drafts {
        results.extend(left_alone);
        if let Some(draft) = draft {
            let own = &places[draft.members[0].project];
            results.push(write(draft, own, writer, options)?);
        }
    }
    Ok(results)
}

/// One role for as many of the agents of one name as it can serve; the first of them gives the text.
fn draft_for<'a>(group: &'a [Original<'a>], places: &Places) -> (Option<Draft<'a>>, Vec<Imported>) {
    let (mut best, mut left_alone): (Option<Draft>, _) = (None, Vec::new());
    for original in group {
        let mut members = best
            .as_ref()
            .map_or(Vec::new(), |draft| draft.members.clone());
        members.push(original);
        match Draft::new(members, places) {
            Ok(draft) => best = Some(draft),
            Err(refusal) => left_alone.push(refusal.of(label(original.agent))),
        }
    }
    (best, left_alone)
}

fn write(
    draft: Draft,
    places: &Places,
    writer: &Writer,
    options: ImportOptions,
) -> Result<Imported> {
    let sources: Vec<String> = draft
        .members
        .iter()
        .map(|member| label(member.agent))
        .collect();
    let existing = places.role(draft.slug());
    let is_path_taken = places.tree.root.join(&draft.path).exists();
    // An interrupted run may have left this very role.
    let is_written =
        existing.is_some_and(|role| *role.path == *draft.path && **role.text == *draft.text);
    let mut replaced = Vec::from_iter(existing.map(|role| &*role.path));
    replaced.extend(is_path_taken.then_some(&*draft.path));
    replaced.dedup();
    replaced.retain(|_| !is_written);
    if let Some(role) = replaced.first().filter(|_| !options.force) {
        let reason = format!("the role {role} exists; `--force` replaces it");
        return Ok(Refusal::from(reason).of(sources.join(", ")));
    }
    let mut notes = draft.notes.clone();
    if !options.dry_run {
        let again =
            |error: Error| error.help("nothing was lost; mend the cause and run this again");
        for (path, copy) in writer.save(&replaced)? {
            notes.push(format!("saved {path} as {}", copy.display()));
        }
        // A role without its record is finished by the next run. A record beside the role that it
        // replaces would let `sync` write that one over the agent.
        writer
            .write_durably(&draft.path, draft.text.as_bytes())
            .map_err(again)?;
        for old in replaced.iter().filter(|old| **old != draft.path) {
            writer.remove(old)?;
        }
        if let Some(record) = record(&draft, places) {
            writer
                .write(
                    &Lock::path(places.project, draft.slug()),
                    record.to_text(places.project).as_bytes(),
                )
                .map_err(again)?;
        }
    }
    Ok(Imported {
        sources,
        capabilities: draft.capabilities,
        role: Some(draft.path),
        notes,
        findings: Vec::new(),
    })
}

/// Lists the files that the role replaces, as they now are, beside those that `sync` wrote before.
fn record(draft: &Draft, places: &Places) -> Option<Lock> {
    draft.members.iter().find(|member| member.is_at_home)?;
    let mut record = places.record(draft.slug()).unwrap_or_default();
    let at_home = draft.members.iter().filter(|member| member.is_at_home);
    record
        .take_over(at_home.map(|member| (member.harness.id(), &*member.agent.path, &member.text)));
    Some(record)
}
