//! Brings outputs and lock records into line with the roles. Records are written last and removed
//! last, so the next run finishes whatever an interrupted one began.

use super::{Writer, writer::replace};
use crate::{
    check::{Assessment, OutputFile, Outputs, Policy, WorkTree},
    compile::{self, LOCK_FOLDER, Lock},
    document::{MAX_COLLECTION_BYTES, Text},
    error::{Error, Result},
    harness::{HARNESSES, roo_code::ModesFile},
    model::{Finding, Severity},
    rules::{self, Agent, DriftState},
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default)]
pub struct SyncOptions<'a> {
    pub dry_run: bool,
    /// Overwrites hand edits and files that `sync` did not write.
    pub force: bool,
    /// Only this role, whose output at this path may be overwritten.
    pub adopted: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Write,
    Remove,
}

#[derive(Default)]
pub struct Synced {
    pub actions: Vec<(Action, String)>,
    pub roles: usize,
    /// Roles left as they were, and why.
    pub held_back: Vec<String>,
    pub findings: Vec<Finding>,
    pub refusals: Vec<Error>,
}

/// What is to be done for one role.
#[derive(Default)]
struct Plan<'a> {
    slug: &'a str,
    /// Each output with its new text, or `None` to remove it.
    changes: Vec<(&'a OutputFile, Option<String>)>,
    /// The new record, or `None` to remove it.
    record: Option<Option<String>>,
    source: Option<&'a str>,
}

pub fn sync(tree: &WorkTree, writer: &Writer, options: SyncOptions) -> Result<Synced> {
    let assessment = tree.assess()?;
    let policy = Policy::today(&tree.scope.config);
    let mut by_owner: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
    assessment
        .findings
        .iter()
        .for_each(|finding| by_owner.entry(&finding.owner).or_default().push(finding));

    let roles = assessment
        .agents()
        .filter(|unit| unit.agent().role().is_some())
        .map(|unit| (Some(unit.agent()), unit.outputs.as_deref()));
    let orphans = assessment
        .orphans
        .iter()
        .map(|outputs| (None, Some(&**outputs)));
    let mut synced = Synced::default();
    let mut ready = Vec::new();
    for (agent, outputs) in roles.chain(orphans) {
        let slug = agent
            .map(|agent| &agent.name)
            .or(outputs.map(|outputs| &outputs.slug))
            .map_or("", String::as_str);
        if options.adopted.is_some_and(|(adopted, _)| adopted != slug) {
            continue;
        }
        synced.roles += usize::from(agent.is_some());
        let owner = agent.map_or_else(|| Lock::path(slug), |agent| agent.path.to_string());
        let own = by_owner.get(owner.as_str()).into_iter().flatten();
        let obstacles: Vec<Finding> = own
            .filter_map(|finding| obstacle(finding, outputs, policy, options))
            .collect();
        match outputs {
            Some(outputs) if obstacles.is_empty() => ready.push((agent, outputs)),
            _ => synced.held_back.push(slug.to_owned()),
        }
        synced.findings.extend(obstacles);
    }
    let mut plans: Vec<Plan> = crate::parallel::map(&ready, |(agent, outputs)| {
        plan(*agent, outputs, &assessment, options)
    });
    let mut places = FxHashMap::default();
    plans.retain(|plan| {
        let refusal = check_places(plan, &ready, writer, &mut places).err();
        synced
            .held_back
            .extend(refusal.as_ref().map(|_| plan.slug.to_owned()));
        refusal
            .map(|refusal| synced.refusals.push(refusal))
            .is_none()
    });
    synced.actions = carry_out(&plans, &assessment, writer, options.dry_run)?;
    Ok(synced)
}

fn may_overwrite(path: &str, options: SyncOptions) -> bool {
    options.force || options.adopted.is_some_and(|(_, adopted)| adopted == path)
}

/// The finding as it is to be reported, if it keeps its role from being written.
fn obstacle(
    finding: &Finding,
    outputs: Option<&Outputs>,
    policy: Policy,
    options: SyncOptions,
) -> Option<Finding> {
    let file = outputs
        .into_iter()
        .flat_map(|outputs| &outputs.files)
        .find(|file| file.path == finding.path);
    let is_mended_by_writing = match file {
        // A shared file that can't be read holds other people's entries.
        Some(file) if finding.rule == "unreadable" && file.entry.is_some() => false,
        Some(file) => !file.is_edited() || may_overwrite(&file.path, options),
        None => {
            rules::is_drift(finding.rule)
                || finding.rule == "core-exceeded" && finding.harness.is_some()
        }
    };
    match finding.rule {
        _ if is_mended_by_writing => None,
        // No configuration can make these compile.
        "invalid-role" | "unreadable" => Some(finding.clone()),
        _ => policy
            .apply(finding)
            .filter(|finding| finding.severity == Severity::Error || file.is_some()),
    }
}

fn plan<'a>(
    agent: Option<&'a Agent>,
    outputs: &'a Outputs,
    assessment: &Assessment,
    options: SyncOptions,
) -> Plan<'a> {
    let compiled = agent
        .and_then(Agent::valid_role)
        .map(|role| compile::compile(role, &assessment.scope.config));
    let mut plan = Plan {
        slug: &outputs.slug,
        source: agent.map(|agent| &**agent.text),
        ..Plan::default()
    };
    let mut keeps_record = false;
    for file in &outputs.files {
        let fresh = compiled
            .iter()
            .flat_map(|compiled| &compiled.outputs)
            .find(|output| output.path == file.path);
        if file.is_edited() && !may_overwrite(&file.path, options) {
            // The edit was accepted, or its rule is off.
            keeps_record |= file.state == Some(DriftState::InTheWay) || compiled.is_none();
        } else if file.state.is_some() || fresh.is_some() && file.readings.is_empty() {
            plan.changes
                .push((file, fresh.map(|output| output.text.to_string())));
        }
    }
    let record = compiled.as_ref().map(Lock::of);
    let stored = assessment
        .snapshot
        .get(&Lock::path(plan.slug))
        .and_then(|file| {
            assessment
                .snapshot
                .store
                .read(&file, MAX_COLLECTION_BYTES)
                .ok()
        });
    let is_stored = |record: &Lock| {
        stored.as_ref().is_some_and(|bytes| {
            Lock::parse(&Text::decode(bytes).0).is_ok_and(|stored| stored == *record)
        })
    };
    if !keeps_record && !record.as_ref().is_some_and(is_stored) {
        plan.record = Some(record.map(|record| record.to_text()));
    }
    plan
}

/// Refuses a role whose files lie outside the repository, or of which links make two into one.
fn check_places(
    plan: &Plan,
    ready: &[(Option<&Agent>, &Outputs)],
    writer: &Writer,
    places: &mut FxHashMap<std::path::PathBuf, String>,
) -> Result<()> {
    if plan.changes.is_empty() && plan.record.is_none() {
        return Ok(());
    }
    writer.resolve(&Lock::path(plan.slug))?;
    let files = ready
        .iter()
        .filter(|(_, outputs)| outputs.slug == plan.slug)
        .flat_map(|(_, outputs)| &outputs.files);
    for file in files.filter(|file| {
        file.entry.is_none()
            || plan
                .changes
                .iter()
                .any(|(changed, _)| changed.path == file.path)
    }) {
        let other = places
            .entry(writer.resolve(&file.path)?)
            .or_insert_with(|| file.path.clone());
        if *other != file.path {
            let message = format!(
                "{other} and {} are one file, through a symbolic link",
                file.path
            );
            return Err(Error::new(message)
                .help("replace the link with a real folder, or drop one of the two targets"));
        }
    }
    Ok(())
}

fn carry_out(
    plans: &[Plan],
    assessment: &Assessment,
    writer: &Writer,
    dry_run: bool,
) -> Result<Vec<(Action, String)>> {
    let mut steps: Vec<(String, Option<Vec<u8>>)> = Vec::new();
    let mut shared: BTreeMap<&str, BTreeMap<String, Option<String>>> = BTreeMap::new();
    for (file, text) in plans.iter().flat_map(|plan| &plan.changes) {
        match &file.entry {
            Some(entry) => drop(
                shared
                    .entry(&file.path)
                    .or_default()
                    .insert(entry.clone(), text.clone()),
            ),
            None => steps.push((file.path.clone(), text.clone().map(String::into_bytes))),
        }
    }
    for (path, changes) in shared {
        let snapshot = &assessment.snapshot;
        let bytes = snapshot
            .get(path)
            .map(|file| snapshot.store.read(&file, MAX_COLLECTION_BYTES))
            .transpose()?;
        let (text, _) = Text::decode(&bytes.unwrap_or_default());
        let edited =
            ModesFile::edit(&text, &changes).map_err(|fault| fault.into_error(path, &text))?;
        steps.push((
            path.to_owned(),
            (edited != "customModes: []\n").then(|| text.encode_like(&edited)),
        ));
    }
    // A file goes only after its successor is there.
    steps.sort_by_key(|(_, bytes)| bytes.is_none());
    steps.extend(plans.iter().filter_map(|plan| {
        Some((
            Lock::path(plan.slug),
            plan.record.clone()?.map(String::into_bytes),
        ))
    }));
    if !dry_run {
        let outputs = HARNESSES.iter().map(|harness| harness.output_path("x"));
        outputs
            .chain([LOCK_FOLDER.to_owned()])
            .for_each(|path| writer.sweep(path.rsplit_once('/').map_or("", |(folder, _)| folder)));
        for (path, bytes) in &steps {
            match bytes {
                Some(bytes) => writer.write(path, bytes),
                None => writer.remove(path),
            }
            .map_err(|error| {
                error.help("nothing was lost; mend the cause and run `persona-audit sync` again")
            })?;
        }
        for plan in plans.iter().filter(|plan| plan.record.is_some()) {
            // Only a convenience for `adopt`, which can also find the role in git.
            let _ = writer
                .synced_copy(plan.slug)
                .zip(plan.source)
                .map(|(copy, source)| replace(&copy, source.as_bytes(), false));
        }
    }
    Ok(steps
        .into_iter()
        .map(|(path, bytes)| {
            (
                if bytes.is_some() {
                    Action::Write
                } else {
                    Action::Remove
                },
                path,
            )
        })
        .collect())
}
