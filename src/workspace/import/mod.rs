//! Turns hand-written agents into roles. The lock record that it leaves lets `sync` take their
//! files over.

mod role;

use super::Writer;
use crate::{
    check::{Assessment, Unit, WorkTree},
    document::{self},
    error::{Error, Result},
    harness::{self, RemarkKind},
    model::{Capabilities, Finding, Target, is_slug, slugify},
    rules::{Agent, DriftState},
};
use role::Job;
use std::path::{Path, PathBuf};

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
    /// The role's path; `None` if it was not imported.
    pub role: Option<String>,
    pub capabilities: Capabilities,
    /// What changes, or why it was not imported.
    pub notes: Vec<String>,
    /// The errors that the role would have, placed in the agent's own file.
    pub findings: Vec<Finding>,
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
    let mut units: Vec<Unit> = assessment
        .agents()
        .filter(|unit| paths.is_empty() && unit.agent().is_hand_written())
        .cloned()
        .collect();
    for path in paths {
        match named_units(tree, &assessment, path, options) {
            Ok(named) => units.extend(named),
            Err(error) if paths.len() == 1 && !path.exists() => return Err(error),
            Err(error) => results.push(refused(vec![path.display().to_string()], error.message)),
        }
    }
    let mut namesakes: indexmap::IndexMap<String, Vec<&Unit>> = Default::default();
    for unit in &units {
        let agent = unit.agent();
        let dropped = agent.reading().filter(|own| !own.loaded).map(|own| {
            own.remarks_of(RemarkKind::NotLoaded)
                .next()
                .map_or("it is switched off", |remark| &remark.message)
        });
        let cause = dropped
            .or_else(|| unit.fault().map(|fault| fault.message.as_str()))
            .or(agent
                .reading()
                .is_none()
                .then_some("it is no harness's agent"));
        match cause {
            Some(cause) => results.push(refused(vec![agent.path.to_string()], cause)),
            None => {
                let group = namesakes.entry(slug_of(agent)).or_default();
                if group.iter().all(|other| other.agent().path != agent.path) {
                    group.push(unit);
                }
            }
        }
    }
    for (slug, mut group) in namesakes {
        group.sort_by_key(|unit| {
            harness::targets()
                .iter()
                .position(|id| unit.agent().site().harness == Some(id))
        });
        let agents: Vec<&Agent> = group.iter().map(|unit| unit.agent()).collect();
        let sources = agents.iter().map(|agent| agent.path.to_string()).collect();
        let job = Job {
            tree,
            assessment: &assessment,
            slug: &slug,
            agents: &agents,
        };
        results.push(
            job.run(writer, options)
                .unwrap_or_else(|error| refused(sources, error.message)),
        );
    }
    Ok(results)
}

fn refused(sources: Vec<String>, cause: impl Into<String>) -> Imported {
    Imported {
        sources,
        notes: vec![cause.into()],
        ..Imported::default()
    }
}

fn named_units(
    tree: &WorkTree,
    assessment: &Assessment,
    path: &Path,
    options: ImportOptions,
) -> Result<Vec<Unit>> {
    let shown = tree.relative(path).unwrap_or_else(|| {
        std::path::absolute(path)
            .unwrap_or(path.into())
            .to_string_lossy()
            .into_owned()
    });
    let is_below = |file: &str| {
        file == shown
            || shown.is_empty()
            || file
                .strip_prefix(&shown)
                .is_some_and(|rest| rest.starts_with('/'))
    };
    let mut units: Vec<Unit> = assessment
        .units
        .iter()
        .filter(|unit| unit.agent().is_hand_written() && is_below(&unit.agent().path))
        .cloned()
        .collect();
    let outputs = || {
        assessment
            .units
            .iter()
            .flat_map(|unit| &unit.outputs)
            .flat_map(|outputs| &outputs.files)
            .filter(|file| is_below(&file.path))
    };
    for file in outputs().filter(|file| file.state == Some(DriftState::InTheWay)) {
        let read = tree.read_agents(&tree.root.join(&file.path), &file.path, file.harness)?;
        units.extend(read.into_iter().filter(|unit| {
            file.entry
                .as_ref()
                .is_none_or(|entry| *entry == unit.agent().name)
        }));
    }
    if !units.is_empty() {
        return Ok(units);
    } else if outputs().next().is_some() {
        return Err(Error::new(
            "it is generated from a role already; `persona-audit adopt` carries an edit back",
        ));
    }
    let mut files: Vec<PathBuf> = ignore::Walk::new(path)
        .flatten()
        .map(|entry| entry.into_path())
        .filter(|file| file.is_file())
        .collect();
    files.sort();
    for file in if path.is_dir() {
        files
    } else {
        vec![path.to_owned()]
    } {
        let shown = tree
            .relative(&file)
            .unwrap_or_else(|| file.to_string_lossy().into_owned());
        let guess = match document::extension(&shown).as_str() {
            "md" if shown.ends_with(".agent.md") => "vscode_copilot",
            "md" => "claude_code",
            "toml" => "codex",
            "json" => "kiro",
            _ => "",
        };
        let harness = options
            .from
            .and_then(harness::named)
            .or(tree.scope.classify(&shown).agent_of)
            .or(harness::named(guess));
        units.extend(
            harness
                .map(|harness| tree.read_agents(&file, &shown, harness))
                .transpose()?
                .into_iter()
                .flatten(),
        );
    }
    if units.is_empty() {
        Err(Error::new(format!(
            "no agent was found at {}",
            path.display()
        )))
    } else {
        Ok(units)
    }
}

/// From the name; from the file where the name is for display.
fn slug_of(agent: &Agent) -> String {
    let stem = document::stem(&agent.path)
        .trim_end_matches(".agent")
        .trim_end_matches(".chatmode");
    let is_own_file = agent.region.len() == agent.text.len();
    let candidates = [
        Some(agent.name.clone()),
        is_own_file.then(|| stem.to_owned()),
        Some(slugify(&agent.name)),
        Some(slugify(stem)),
    ];
    candidates
        .into_iter()
        .flatten()
        .find(|slug| is_slug(slug))
        .unwrap_or_else(|| slugify(&format!("agent-{}", agent.name)))
}
