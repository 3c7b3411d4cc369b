//! Finds the agents to import.

use crate::{
    check::{Assessment, OutputFile, Unit, WorkTree},
    document::is_at,
    error::{Error, Result},
    harness,
    model::Target,
    rules::DriftState,
};
use std::path::{Path, PathBuf};

/// Every hand-written agent.
pub fn all(tree: &WorkTree, assessment: &Assessment) -> Result<Vec<Unit>> {
    let hand_written = assessment
        .agents()
        .filter(|unit| unit.agent().is_hand_written());
    let mut units: Vec<Unit> = hand_written.cloned().collect();
    units.extend(in_the_way(tree, outputs(assessment))?);
    Ok(units)
}

fn outputs(assessment: &Assessment) -> impl Iterator<Item = &OutputFile> {
    let outputs = assessment.units.iter().flat_map(Unit::outputs);
    outputs.flat_map(|outputs| &outputs.files)
}

/// The hand-written agents that stand where a role's output belongs.
fn in_the_way<'a>(
    tree: &WorkTree,
    outputs: impl Iterator<Item = &'a OutputFile>,
) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for file in
        outputs.filter(|file| file.state == Some(DriftState::InTheWay) && !file.is_unreadable())
    {
        let mut read = tree.read_agents(&tree.root.join(&file.path), &file.path, file.harness)?;
        read.retain(|unit| {
            file.entry
                .as_ref()
                .is_none_or(|entry| *entry == unit.agent().name)
        });
        units.extend(read);
    }
    Ok(units)
}

/// The agents at a path that the user typed.
pub fn named(
    tree: &WorkTree,
    assessment: &Assessment,
    path: &Path,
    from: Option<Target>,
) -> Result<Vec<Unit>> {
    let shown = tree.relative(path).unwrap_or_else(|| {
        std::path::absolute(path)
            .unwrap_or(path.into())
            .to_string_lossy()
            .into_owned()
    });
    let is_below = |file: &str| is_at(file, &shown);
    let mut units: Vec<Unit> = assessment
        .units
        .iter()
        .filter(|unit| unit.agent().is_hand_written() && is_below(&unit.agent().path))
        .cloned()
        .collect();
    let outputs = || outputs(assessment).filter(|file| is_below(&file.path));
    units.extend(in_the_way(tree, outputs())?);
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
        let harness = from
            .and_then(harness::named)
            .or(tree.discovery.classify(&shown).agent_of())
            .or(harness::carried::likeliest_harness(&shown));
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
