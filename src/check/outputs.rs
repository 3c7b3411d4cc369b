//! A role against its lock record and its files. Three digests decide: of a fresh compile, in the
//! record, and of the file. The first against the last gives the verdict; the record explains it.

use super::{
    config_file::ConfigFile,
    load::{Examined, Findings, LockFile, findings},
    read_backs::{other_readings, read_backs},
    reader::Reader,
    references,
    slot::Slot,
};
use crate::{
    compile::{self, Compiled, Lock, LockError, Meaning, Output, read_with},
    document::{Fault, Text, conflict},
    harness::{Harness, Projects, Reading},
    model::{Capabilities, sha256},
    rules::{Agent, Build, Drift, DriftState, ReadBack, Site, Subject},
};
use std::sync::Arc;

pub struct OutputFile {
    pub harness: &'static dyn Harness,
    pub path: String,
    pub entry: Option<String>,
    /// `None` if it is in order.
    pub state: Option<DriftState>,
    /// What is there; `None` if there is nothing, or it can't be read.
    pub text: Option<Arc<Text>>,
    /// The file as its harness reads it, then as the others that open its folder do.
    /// Empty if there is no file.
    pub readings: Vec<Reading>,
    /// What an edit to it grants beyond a fresh compile.
    pub widened: Capabilities,
}

pub struct Outputs {
    pub project: String,
    pub slug: String,
    pub files: Vec<OutputFile>,
    /// What the role declares, and gives to none of them.
    pub idle: Capabilities,
    pub findings: Findings,
}

impl Outputs {
    pub const NONE: Self = Self {
        project: String::new(),
        slug: String::new(),
        files: Vec::new(),
        idle: Capabilities::NONE,
        findings: Vec::new(),
    };
}

/// All that one role's outputs are checked against.
pub struct Case {
    pub project: String,
    pub slug: String,
    /// `None` for a record whose role is gone.
    pub role: Option<Arc<Examined>>,
    pub lock: Option<Arc<LockFile>>,
    pub is_lock_ignored: bool,
    pub slots: Vec<Slot>,
    pub config_file: Arc<ConfigFile>,
    pub ceiling: Capabilities,
    pub projects: Projects,
    pub reader: Reader,
}

impl Case {
    fn agent(&self) -> Option<&Agent> {
        self.role.as_ref().map(|role| &role.agent)
    }

    pub fn check(&self) -> Outputs {
        let mut outputs = Outputs {
            slug: self.slug.to_owned(),
            project: self.project.clone(),
            ..Outputs::NONE
        };
        let lock_path = Lock::path(&self.project, &self.slug);
        if let Some(LockFile {
            text,
            lock: Err(LockError::NewerFormat(format)),
        }) = self.lock.as_deref()
        {
            let fault = Fault::new(
                0..0,
                format!("this lock record has format {format}, from a newer persona-audit"),
                "upgrade persona-audit",
            );
            outputs.findings = findings(&Subject::Unreadable(
                self.site(&lock_path, text, &lock_path),
                &fault,
            ));
            return outputs;
        }
        let role = self
            .agent()
            .and_then(|agent| Some((agent, agent.valid_role()?)));
        let config = self.config_file.config.at(&self.project);
        let compiled =
            role.map(|(_, role)| compile::compile(role, config).in_project(&self.project));
        let mut read_backs = Vec::new();
        if let Some(((agent, role), compiled)) = role.zip(compiled.as_ref()) {
            read_backs =
                self::read_backs(role, compiled, &self.projects, &self.slots, &self.reader);
            let build = Build {
                agent,
                role,
                compiled,
                read_backs: &read_backs,
            };
            (outputs.findings, outputs.idle) = (findings(&Subject::Build(&build)), build.idle());
        }
        for (index, slot) in self.slots.iter().enumerate() {
            let fresh = compiled.as_ref().and_then(|compiled| {
                Some((
                    compiled,
                    compiled.outputs.get(index)?,
                    read_backs.get(index)?,
                ))
            });
            let file = self.check_slot(slot, fresh, &lock_path, &mut outputs.findings);
            outputs.files.push(file);
        }
        let is_settled = outputs.files.iter().all(|file| file.state.is_none());
        let is_recorded = match (&compiled, self.record()) {
            (Some(compiled), Some(lock)) => lock.records(compiled),
            (Some(_), None) => self.lock.is_none() && self.is_lock_ignored,
            (None, _) => self.agent().is_some(),
        };
        if is_settled && !is_recorded {
            let none = Text::default();
            let text = self.lock.as_ref().map_or(&none, |lock| &lock.text);
            let evidence = compiled.as_ref().map_or("", |compiled| &compiled.inputs);
            let site = self.site(&lock_path, text, &lock_path);
            let drift = Drift {
                state: DriftState::StaleLock,
                site,
                region: 0..text.len(),
                found: text,
                fresh: "",
                widened: Capabilities::NONE,
                evidence,
            };
            outputs.findings.extend(findings(&Subject::Drift(&drift)));
        }
        outputs
    }

    fn record(&self) -> Option<&Lock> {
        self.lock.as_ref()?.lock.as_ref().ok()
    }

    fn site<'a>(&'a self, path: &'a str, text: &'a Text, lock_path: &'a str) -> Site<'a> {
        Site {
            path,
            text,
            agent: Some(&self.slug),
            owner: self.agent().map_or(lock_path, |agent| &agent.path),
            harness: None,
            lines_above: 0,
        }
    }

    fn check_slot(
        &self,
        slot: &Slot,
        fresh: Option<(&Compiled, &Output, &ReadBack)>,
        lock_path: &str,
        all: &mut Findings,
    ) -> OutputFile {
        let Slot {
            harness,
            path,
            entry,
            ..
        } = slot.clone();
        let mut file = OutputFile {
            harness,
            path,
            entry,
            state: None,
            text: None,
            readings: Vec::new(),
            widened: Capabilities::NONE,
        };
        let found = match slot.find(&self.reader) {
            Ok(found) => found,
            Err((source, fault)) => {
                all.extend(findings(&Subject::Unreadable(
                    self.site(&slot.path, &source.text, lock_path),
                    &fault,
                )));
                file.state = Some(DriftState::InTheWay);
                return file;
            }
        };
        let none = Text::default();
        let text = found.as_ref().map_or(&none, |found| &found.source.text);
        let is_fresh = fresh.filter(|(_, output, _)| **text == **output.text);
        file.text = found
            .as_ref()
            .map(|found| is_fresh.map_or(&found.source.text, |(_, output, _)| &output.text))
            .cloned();
        let whole = slot
            .shared
            .as_ref()
            .map_or(text, |shared| &shared.source.text);
        let site = self
            .site(&slot.path, whole, lock_path)
            .in_harness(harness.id());
        let region = found.as_ref().map_or(0..0, |found| found.region.clone());
        let (inputs, fresh_text) = fresh.as_ref().map_or(("", ""), |(compiled, output, _)| {
            (&compiled.inputs, &output.text)
        });
        match fresh {
            Some((_, _, back)) if found.is_some() && is_fresh.is_some() && !text.had_bom => {
                file.readings = std::iter::once(&back.reading)
                    .chain(&back.others)
                    .cloned()
                    .collect();
            }
            _ if found.is_none() => {
                file.state = fresh
                    .filter(|_| !slot.is_ignored)
                    .map(|_| DriftState::Missing)
            }
            _ => {
                let source = &found
                    .as_ref()
                    .map(|found| found.source.clone())
                    .unwrap_or_default();
                let referred = references::read(&slot.named, &self.reader);
                let own = read_with(harness, harness, source, &referred, &self.projects);
                let expected = fresh.as_ref().map(|(_, _, back)| &back.reading);
                file.widened = expected.map_or(Capabilities::NONE, |expected| {
                    own.effective() - expected.effective()
                });
                file.state = self.state(slot, text, fresh.map(|(_, output, _)| output));
                file.readings = std::iter::once(own)
                    .chain(other_readings(harness, source, &self.projects, |_| true))
                    .collect();
                if let Some(agent) = self.agent().filter(|_| file.is_edited()) {
                    all.extend(findings(&Subject::Edited(
                        agent,
                        &file.readings[0],
                        file.widened,
                        self.ceiling,
                    )));
                }
                if file.state.is_none() {
                    all.extend(findings(&Subject::Restyled(site, region.clone())));
                }
            }
        }
        if let Some(state) = file.state {
            let edit = if matches!(state, DriftState::Stale | DriftState::Missing) {
                String::new()
            } else {
                sha256(text)
            };
            let evidence = &format!("{inputs} {edit}");
            all.extend(findings(&Subject::Drift(&Drift {
                state,
                site,
                region,
                found: text,
                fresh: fresh_text,
                widened: file.widened,
                evidence,
            })));
        }
        file
    }

    /// The state of a file whose bytes are not those of a fresh compile.
    fn state(&self, slot: &Slot, text: &Text, fresh: Option<&Output>) -> Option<DriftState> {
        let meaning = |text: &Text| Meaning::of(slot.harness, &slot.path, text);
        if fresh.is_some_and(|fresh| meaning(text) == meaning(&fresh.text)) {
            return None;
        }
        let recorded = self.record().and_then(|lock| lock.digest_of(&slot.path));
        let is_as_recorded = self
            .record()
            .is_some_and(|lock| lock.has(slot.harness, &slot.path, text));
        let quoted = fresh.map_or(0, |fresh| conflict::markers(&fresh.text).count());
        if !is_as_recorded && conflict::markers(text).count() > quoted {
            return Some(DriftState::Unmerged);
        }
        let Some(fresh) = fresh else {
            // An invalid role can't be compiled, so its record is all there is to go by.
            let is_invalid = self
                .agent()
                .is_some_and(|agent| agent.valid_role().is_none());
            return match (is_invalid, is_as_recorded) {
                (true, true) => None,
                (true, false) => Some(DriftState::HandEdited),
                (false, true) => Some(DriftState::Orphan),
                (false, false) => Some(DriftState::EditedOrphan),
            };
        };
        Some(match recorded {
            None => DriftState::InTheWay,
            Some(recorded) if recorded == fresh.sha256() => DriftState::HandEdited,
            Some(_) if is_as_recorded => DriftState::Stale,
            Some(_) => DriftState::Conflict,
        })
    }
}

impl OutputFile {
    pub fn is_unreadable(&self) -> bool {
        self.state == Some(DriftState::InTheWay) && self.text.is_none()
    }

    /// Whether it holds work that `sync` would lose.
    pub fn is_edited(&self) -> bool {
        matches!(
            self.state,
            Some(
                DriftState::HandEdited
                    | DriftState::InTheWay
                    | DriftState::Conflict
                    | DriftState::Unmerged
                    | DriftState::EditedOrphan
            )
        )
    }
}
