//! Leaves a role's outputs as hand-written agents. The notices go first, then the role, then its
//! record, so the next run finishes whatever an interrupted one began.

use super::{
    files::{is_committed, text_at},
    writer::Writer,
};
use crate::{
    check::{Assessment, OutputFile, Outputs, WorkTree},
    compile::{LOCK_FOLDER, Lock, Meaning},
    document::{self, Text, is_at},
    error::{Error, Result},
    harness::{self, Edits, Harness, NOTICE},
    model::ROLE_FOLDER,
    persona::aiox,
    rules::{Agent, DriftState, shell_word},
    snapshot::Snapshot,
};
use std::{collections::BTreeMap, path::PathBuf};

/// A role as the user named it.
pub struct Named {
    pub typed: String,
    /// What that is as a path, from the root.
    pub path: String,
}

#[derive(Default)]
pub struct Ejected {
    /// The roles, and the records that had none, each with the number of agents that it leaves.
    pub removed: Vec<(String, usize)>,
    /// How many files lost a notice.
    pub rewritten: usize,
    pub refusals: Vec<Error>,
    /// Each role that no commit holds, and where its copy is.
    pub saved: Vec<(String, PathBuf)>,
}

/// A role, or a record whose role is gone.
struct Leaver<'a> {
    agent: Option<&'a Agent>,
    outputs: &'a Outputs,
}

/// For each file that may hold notices, its harness and, if it is shared, the entries to look at.
type Noticed<'a> = BTreeMap<&'a str, (&'static dyn Harness, Vec<&'a String>)>;

/// With no `named`, every role. `here` is the folder in which the command runs, ending in `/`.
pub fn eject(
    tree: &WorkTree,
    writer: &Writer,
    named: &[Named],
    here: &str,
    dry_run: bool,
) -> Result<Ejected> {
    let assessment = tree.assess()?;
    let snapshot = assessment.snapshot();
    let mut ejected = Ejected::default();
    let mut leavers = chosen(leavers(&assessment), named, here)?;
    leavers.retain(|leaver| {
        leaver
            .check(snapshot)
            .map_err(|refusal| ejected.refusals.push(refusal))
            .is_ok()
    });

    let mut noticed = Noticed::new();
    for file in leavers.iter().flat_map(Leaver::files) {
        noticed
            .entry(&file.path)
            .or_insert((file.harness, Vec::new()))
            .1
            .extend(&file.entry);
    }
    // Deleting the role folder leaves files that still send their readers to it.
    for agent in assessment
        .agents()
        .map(|unit| unit.agent())
        .filter(|_| named.is_empty())
    {
        let harness = agent.reading().and_then(|own| harness::named(own.harness));
        if let Some(harness) =
            harness.filter(|_| agent.text[agent.region.clone()].contains(NOTICE.trim()))
        {
            noticed
                .entry(&agent.path)
                .or_insert((harness, Vec::new()))
                .1
                .push(&agent.name);
        }
    }
    let mut rewritten = Vec::new();
    for (path, (harness, entries)) in noticed {
        let text = text_at(snapshot, path).unwrap_or_default();
        if let Some(plain) = file_without_notices(harness, path, &text, &entries)? {
            writer.resolve(path)?;
            rewritten.push((path, text.encode_like(&plain)));
        }
    }
    ejected.rewritten = rewritten.len();
    ejected.removed = leavers
        .iter()
        .map(|leaver| (leaver.path(), leaver.files().count()))
        .collect();
    if dry_run {
        return Ok(ejected);
    }

    let head = tree.repository.as_ref().map(|repository| repository.head());
    let roles = leavers
        .iter()
        .filter_map(|leaver| Some(&*leaver.agent?.path));
    let uncommitted: Vec<&str> = roles
        .filter(|role| !is_committed(snapshot, head.as_ref(), role))
        .collect();
    ejected.saved = writer.save(&uncommitted)?;
    let again = |error: Error| error.help("nothing was lost; mend the cause and run this again");
    for (path, bytes) in rewritten {
        writer.write_durably(path, &bytes).map_err(again)?;
    }
    for leaver in &leavers {
        leaver.remove(writer).map_err(again)?;
    }
    Ok(ejected)
}

fn leavers(assessment: &Assessment) -> Vec<Leaver<'_>> {
    static NONE: Outputs = Outputs::NONE;
    let roles = assessment
        .agents()
        .filter(|unit| unit.agent().role().is_some());
    let roles = roles.map(|unit| Leaver {
        agent: Some(unit.agent()),
        outputs: unit.outputs().unwrap_or(&NONE),
    });
    let orphans = assessment.orphans().map(|outputs| Leaver {
        agent: None,
        outputs,
    });
    roles.chain(orphans).collect()
}

fn chosen<'a>(all: Vec<Leaver<'a>>, named: &[Named], here: &str) -> Result<Vec<Leaver<'a>>> {
    let mut is_chosen = vec![named.is_empty(); all.len()];
    for Named { typed, path } in named {
        let those = |is_meant: &dyn Fn(&Leaver) -> bool| -> Vec<usize> {
            (0..all.len())
                .filter(|index| is_meant(&all[*index]))
                .collect()
        };
        let mut meant = those(&|leaver| leaver.outputs.slug == *typed);
        let in_project = |project: &str| {
            meant
                .iter()
                .copied()
                .find(|index| all[*index].outputs.project == project)
        };
        if let Some(nearest) = document::folders_above(here).find_map(in_project) {
            meant = vec![nearest];
        } else if meant.len() > 1 {
            let paths: Vec<String> = meant.iter().map(|index| all[*index].path()).collect();
            return Err(
                Error::new(format!("several projects have a role `{typed}`"))
                    .help(format!("name one of {}", paths.join(", "))),
            );
        } else if meant.is_empty() {
            meant = those(&|leaver| is_at(&leaver.path(), path));
        }
        if meant.is_empty() {
            return Err(Error::new(format!("there is no role `{typed}`"))
                .help("give a role's slug, its file, or a folder that holds some"));
        }
        meant.into_iter().for_each(|index| is_chosen[index] = true);
    }
    let marked = all.into_iter().zip(is_chosen);
    Ok(marked
        .filter_map(|(leaver, is_chosen)| is_chosen.then_some(leaver))
        .collect())
}

impl<'a> Leaver<'a> {
    fn record_path(&self) -> String {
        Lock::path(&self.outputs.project, &self.outputs.slug)
    }

    fn path(&self) -> String {
        self.agent
            .map_or_else(|| self.record_path(), |agent| agent.path.to_string())
    }

    fn files(&self) -> impl Iterator<Item = &'a OutputFile> + use<'a> {
        self.outputs.files.iter().filter(|file| file.text.is_some())
    }

    /// The outputs will be all that is left of a role, so they must say what it says.
    fn check(&self, snapshot: &Snapshot) -> Result<()> {
        let path = self.path();
        let refuse =
            |why: String, help: String| Err(Error::new(format!("{path} stays: {why}")).help(help));
        if let Some(finding) = self
            .outputs
            .findings
            .iter()
            .find(|finding| finding.rule == "unreadable")
        {
            return refuse(
                format!("{}: {}", finding.path, finding.message),
                finding.help.clone(),
            );
        }
        let Some(agent) = self.agent else {
            return Ok(());
        };
        let role = shell_word(&path);
        if agent.valid_role().is_none() || self.outputs.files.is_empty() {
            return refuse(
                "it can't be compiled".to_owned(),
                "mend what `persona-audit check` shows".to_owned(),
            );
        } else if aiox::is_role_source(&agent.path, &agent.text) {
            let help = "take it out of `roles` in the configuration, then run `persona-audit eject` and not `sync`";
            return refuse(
                "it is an AIOX agent too, and would be deleted".to_owned(),
                help.to_owned(),
            );
        }
        for file in &self.outputs.files {
            let output = &file.path;
            if file.is_edited() && file.state != Some(DriftState::EditedOrphan) {
                let help = format!(
                    "keep the edit with `persona-audit adopt {}`, or drop it with `persona-audit sync --force {role}`",
                    shell_word(output)
                );
                return refuse(format!("{output} was edited by hand"), help);
            } else if file.state.is_some() {
                return refuse(
                    format!("{output} is not what it compiles to"),
                    format!("run `persona-audit sync {role}` first"),
                );
            } else if !snapshot.files.contains_key(output.as_str()) {
                let help =
                    "take the outputs out of `.gitignore`, and run `persona-audit sync` first";
                return refuse(
                    format!("git ignores {output}, so no other clone would have the agent"),
                    help.to_owned(),
                );
            }
        }
        Ok(())
    }

    fn remove(&self, writer: &Writer) -> Result<()> {
        let Outputs { project, slug, .. } = self.outputs;
        if let Some(agent) = self.agent {
            writer.remove(&agent.path)?;
        }
        writer.remove(&self.record_path())?;
        writer.drop_synced_copies(project, slug);
        for folder in [LOCK_FOLDER, ROLE_FOLDER] {
            writer.remove_if_empty(&format!("{project}{folder}"));
        }
        Ok(())
    }
}

/// `None` if it has none.
fn file_without_notices(
    harness: &dyn Harness,
    path: &str,
    text: &Text,
    entries: &[&String],
) -> Result<Option<String>> {
    let Some(format) = harness.shared_format() else {
        return Ok(without_notice(harness, path, text));
    };
    let mut edits = Edits::new();
    for (name, span) in (format.entries)(text).map_err(|fault| fault.into_error(path, text))? {
        let entry = entries
            .contains(&&name)
            .then(|| Text::new((format.entry_text)(text, &span)));
        if let Some(plain) = entry.and_then(|entry| without_notice(harness, path, &entry)) {
            edits.insert(name, Some(plain));
        }
    }
    let edited = (!edits.is_empty()).then(|| (format.edit)(text, &edits));
    edited
        .transpose()
        .map_err(|fault| fault.into_error(path, text))
}

/// The same line in a prompt is one of its words, and stays.
fn without_notice(harness: &dyn Harness, path: &str, text: &Text) -> Option<String> {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let notice = lines.iter().position(|line| line.trim() == NOTICE.trim())?;
    lines.remove(notice);
    let plain = lines.concat();
    let meaning = |text: &str| Meaning::of(harness, path, &Text::new(text.to_owned()));
    (meaning(&plain) == meaning(text)).then_some(plain)
}
