//! Brings outputs and lock records into line with the roles. This file decides which roles may be
//! written; `plan` says what changes for each, and `steps` writes it.

mod job;
mod merge;
mod plan;
mod steps;

use super::{Writer, files::committed_text};
use crate::{
    check::{Assessment, Judge, Spec, WorkTree},
    error::{Error, Result},
    model::Finding,
    rules::Agent,
    snapshot::Revision,
};
use job::Job;
pub use job::{Action, SyncOptions};
use merge::Merge;
use plan::Plan;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;

#[derive(Default)]
pub struct Synced {
    pub actions: Vec<(Action, String)>,
    /// The new bytes of each of those files; `None` for one that goes.
    pub contents: Vec<(String, Option<Vec<u8>>)>,
    pub roles: usize,
    /// Roles left as they were.
    pub held_back: Vec<String>,
    /// Why, and the hand edits that were spared.
    pub findings: Vec<Finding>,
    pub refusals: Vec<Error>,
    /// The fluff that an earlier `sync` did not yet leave out.
    pub stripped: Vec<Finding>,
    /// The capabilities that have no effect, in the roles that have changed.
    pub idle: Vec<Finding>,
    /// Each overwritten file that could not have been made again, and where its copy is.
    pub saved: Vec<(String, PathBuf)>,
}

pub fn sync(tree: &WorkTree, writer: &Writer, options: SyncOptions) -> Result<Synced> {
    let assessment = tree.assess()?;
    let judge = Judge::today(assessment.config());
    let mut jobs = chosen(jobs(&assessment), options)?;
    let mut synced = Synced {
        roles: jobs.iter().filter(|job| job.agent.is_some()).count(),
        ..Synced::default()
    };
    let merge = Merge::new(tree, assessment.snapshot(), &jobs);
    for job in &mut jobs {
        let edited = job.files().iter().filter(|file| file.is_edited());
        let released =
            edited.filter(|file| job.is_forced(file, options) || merge.made(job, file, options));
        job.released = released.map(|file| file.path.as_str()).collect();
    }
    merge.keep_shared_conflicts(&mut jobs, |job| {
        job.is_ready(&job.obstacles(judge), options) && merge.unsettled(job).is_none()
    });

    let mut ready = Vec::new();
    for job in &jobs {
        let obstacles = job.obstacles(judge);
        let unsettled = merge.unsettled(job);
        if job.is_ready(&obstacles, options) && unsettled.is_none() {
            ready.push(job);
        } else {
            synced.held_back.push(job.name());
        }
        synced.findings.extend(obstacles);
        synced.refusals.extend(unsettled);
    }
    let file = assessment.config_file();
    let above = jobs.iter().flat_map(|job| file.projects_above(job.project));
    let configs: FxHashSet<&str> = above.map(|config| config.path.as_str()).collect();
    let faults = assessment
        .findings()
        .iter()
        .filter(|finding| configs.contains(&*finding.path));
    synced
        .findings
        .extend(faults.map(|finding| Finding::clone(finding)));
    let mut plans = Vec::new();
    let mut places = FxHashMap::default();
    for plan in crate::parallel::map(&ready, |job| Plan::new(job, &assessment)) {
        match plan.check_places(writer, &mut places) {
            Ok(()) => plans.push(plan),
            Err(refusal) => {
                synced.held_back.push(plan.job.name());
                synced.refusals.push(refusal);
            }
        }
    }
    let head = tree.repository.as_ref().map(|repository| repository.head());
    for plan in &mut plans {
        let stripped = newly_stripped(plan, writer, head.as_ref());
        synced
            .idle
            .extend(idle(plan, head.as_ref()).filter_map(|note| judge.apply(note)));
        plan.has_new_fluff = !stripped.is_empty();
        synced
            .stripped
            .extend(stripped.iter().filter_map(|fluff| judge.apply(fluff)));
    }
    let steps = steps::of(&plans, assessment.snapshot())?;
    if !options.dry_run {
        synced.saved = steps::save_work(&plans, assessment.snapshot(), head.as_ref(), writer)?;
        steps::carry_out(&steps, &plans, writer)?;
    }
    for step in steps {
        synced.actions.push((step.action, step.path.clone()));
        synced.contents.push((step.path, step.bytes));
    }
    Ok(synced)
}

fn jobs(assessment: &Assessment) -> Vec<Job<'_>> {
    let mut by_owner: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
    for finding in assessment.findings() {
        by_owner.entry(&finding.owner).or_default().push(finding);
    }
    let roles = assessment
        .agents()
        .filter(|unit| unit.agent().role().is_some())
        .map(|unit| {
            (
                &unit.agent().project,
                &unit.agent().name,
                Some(unit.agent()),
                unit.outputs(),
            )
        });
    let orphans = assessment
        .orphans()
        .map(|outputs| (&outputs.project, &outputs.slug, None, Some(outputs)));
    let mut jobs = Vec::new();
    for (project, slug, agent, outputs) in roles.chain(orphans) {
        let mut configs = assessment.config_file().projects_above(project);
        let mut job = Job {
            project,
            config: assessment.config().at(project),
            is_misconfigured: configs.any(|config| !config.faults.is_empty()),
            slug,
            agent,
            outputs,
            findings: Vec::new(),
            released: Vec::new(),
        };
        job.findings = by_owner.remove(job.owner().as_str()).unwrap_or_default();
        jobs.push(job);
    }
    jobs
}

fn chosen<'a>(mut jobs: Vec<Job<'a>>, options: SyncOptions) -> Result<Vec<Job<'a>>> {
    let is_unknown = |path: &&String| !jobs.iter().any(|job| job.has_file_at(path));
    if let Some(path) = options.paths.iter().find(is_unknown) {
        let shown = if path.is_empty() { "." } else { path };
        return Err(Error::new(format!("there is no role or output at {shown}"))
            .help("name a role, one of its outputs, or a folder that holds some"));
    }
    jobs.retain(|job| {
        let is_named = options.paths.iter().any(|path| job.has_file_at(path));
        (is_named || options.paths.is_empty())
            && options.role.is_none_or(|role| role == job.owner())
    });
    Ok(jobs)
}

/// Declaring such a capability may change no output, so the last commit tells whether it is news.
fn idle<'a>(
    plan: &Plan<'a>,
    head: Option<&Revision>,
) -> impl Iterator<Item = &'a Finding> + use<'a> {
    let mut notes = plan.job.findings.clone();
    notes.retain(|finding| finding.rule == "idle-capability");
    let is_committed = |agent: &Agent| {
        let committed = head.and_then(|head| committed_text(head, &agent.path));
        committed.is_some_and(|text| *text.with_unified_line_ends() == **agent.text)
    };
    if !notes.is_empty() && plan.record.is_none() && plan.job.agent.is_some_and(is_committed) {
        notes.clear();
    }
    notes.into_iter()
}

/// The role's fluff, less what the version that was last compiled had too.
fn newly_stripped<'a>(
    plan: &Plan<'a>,
    writer: &Writer,
    head: Option<&Revision>,
) -> Vec<&'a Finding> {
    let mut fluff = plan.job.findings.clone();
    fluff.retain(|finding| finding.rule == "fluff");
    let (Some(agent), Some(stored), false) = (plan.job.agent, &plan.stored, fluff.is_empty())
    else {
        return fluff;
    };
    let Job {
        project,
        slug,
        config,
        ..
    } = plan.job;
    // Fluff changes no output, and outside a repository nothing tells whether it was shown before.
    if plan.record.is_none() && head.is_none() {
        return Vec::new();
    }
    let committed = head.and_then(|head| committed_text(head, &agent.path));
    for text in writer.synced_copies(project, slug).chain(committed) {
        if plan.record.is_none() && *text == **agent.text {
            return Vec::new();
        }
        let earlier = Spec::new(&agent.path, (text, None), config, None);
        if earlier
            .compiled
            .is_some_and(|compiled| stored.records(&compiled.in_project(project)))
        {
            let known = || earlier.findings.iter().filter(|old| old.rule == "fluff");
            fluff.retain(|new| known().all(|old| old.evidence != new.evidence));
        }
    }
    fluff
}
