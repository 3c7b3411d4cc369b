//! The persona rules' part of a snapshot: profiles, reports, checklists, workflows and other
//! generators' copies.

use super::{
    load::{Examined, Findings, findings},
    memo::Memo,
    pass::{Located, Pass},
    unit::Unit,
};
use crate::{
    document::{self, Text},
    model::Severity,
    persona::{Archetypes, aiox, copy, report},
    rules::{Agent, Cast, DocumentKind, Kind, Site, Subject},
    snapshot::File,
};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, sync::Arc};

#[derive(Default)]
pub struct PersonaChecks {
    aiox: Memo<Located, Option<Arc<Examined>>>,
    vocabulary: Memo<Option<Located>, (Arc<Archetypes>, Findings)>,
    /// With a hash of all else that the rules look at.
    profiles: Memo<(Located, u64), Findings>,
    /// An edit to any agent has each document checked again, but not read again.
    texts: Memo<Located, Result<Text, Findings>>,
    documents: Memo<(Located, u64), Checked>,
    copy_sources: Memo<Located, Option<String>>,
    copies: Memo<(Located, Option<File>), Findings>,
}

#[derive(Default)]
struct Checked {
    findings: Findings,
    has_reports: bool,
}

/// What the monthly review needs from a snapshot.
#[derive(Default)]
pub struct Personas {
    pub archetypes: Arc<Archetypes>,
    pub has_reports: bool,
}

impl PersonaChecks {
    pub fn read_aiox(&self, pass: &Pass) -> Vec<Unit> {
        let files = pass
            .files
            .iter()
            .filter(|(_, _, class)| class.is_aiox && class.role.is_none());
        let jobs: Vec<_> = files
            .map(|&(path, file, _)| ((path.clone(), file.clone()), ()))
            .collect();
        let read = self.aiox.all(&jobs, |(path, file), ()| {
            let (text, fault) = pass.reader.text(file);
            let Some(aiox) = aiox::read(path, &text) else {
                // Nothing shows that a file which can't be read is no agent.
                let fault = fault.filter(|_| text.is_empty())?;
                let name = document::stem(path).to_owned();
                let agent = Agent::new(name, path.clone(), text.into(), Kind::Unknown(Vec::new()));
                return Some(Examined::new(agent, Some(fault)));
            };
            Some(Examined::new(
                Agent::new(
                    aiox.persona.id.clone(),
                    path.clone(),
                    text.into(),
                    Kind::Aiox(aiox.into()),
                ),
                fault,
            ))
        });
        read.iter()
            .filter_map(|definition| Some(Unit::new(Option::clone(definition)?)))
            .collect()
    }

    pub fn check(&self, pass: &Pass, units: &[Unit]) -> (Personas, Findings) {
        let agents: Vec<&Agent> = units.iter().map(Unit::agent).collect();
        let source =
            |agent: &Agent| Some((agent.path.clone(), pass.view.snapshot.get(&agent.path)?));
        let speakers: Vec<(Located, &Agent)> = agents
            .iter()
            .filter(|agent| agent.persona().is_some())
            .filter_map(|agent| Some((source(agent)?, *agent)))
            .collect();
        if speakers.is_empty() {
            return Default::default();
        }
        let vocabulary = pass
            .files
            .iter()
            .find(|(_, _, class)| class.is_vocabulary)
            .map(|&(path, file, _)| (path.clone(), file.clone()));
        let read = self
            .vocabulary
            .all(&[(vocabulary.clone(), ())], |source, ()| {
                let Some((path, file)) = source else {
                    return Default::default();
                };
                let text = match read_text(pass, path, file) {
                    Ok(text) => text,
                    Err(findings) => return (Arc::default(), findings),
                };
                let (archetypes, remarks) = Archetypes::parse(&text);
                (
                    archetypes.into(),
                    findings(&Subject::Vocabulary(Site::file(path, &text), &remarks)),
                )
            });
        let (archetypes, mut all) = read
            .first()
            .map(|read| (**read).clone())
            .unwrap_or_default();
        let config = pass.view.config();
        let cast = Cast {
            agents: &agents,
            archetypes: &archetypes,
            strict: config.strict_personas,
            core: &config.core,
        };

        let setting = FxBuildHasher.hash_one((
            &vocabulary,
            cast.strict,
            &config.core.core_values,
            &config.core.hard_boundaries,
        ));
        let jobs: Vec<_> = speakers
            .iter()
            .map(|(source, agent)| ((source.clone(), setting), *agent))
            .collect();
        let profiles = self.profiles.all(&jobs, |_, agent| {
            agent
                .persona()
                .map(|persona| findings(&Subject::Persona(agent, persona, &cast)))
                .unwrap_or_default()
        });
        all.extend(profiles.iter().flat_map(|found| found.iter().cloned()));

        let (sources, names): (Vec<_>, Vec<_>) = (
            speakers.iter().map(|(source, _)| source).collect(),
            agents.iter().map(|agent| &agent.name).collect(),
        );
        let setting = FxBuildHasher.hash_one((setting, sources, names));
        let files = pass.jobs(|class| class.document);
        let texts = self
            .texts
            .all(&files, |(path, file), _| read_text(pass, path, file));
        let jobs = files.into_iter().zip(texts);
        let jobs: Vec<_> = jobs
            .map(|((file, kind), text)| ((file, setting), (kind, text)))
            .collect();
        let documents = self
            .documents
            .all(&jobs, |((path, _), _), (kind, text)| match &**text {
                Ok(text) => check_document(path, text, *kind, &cast),
                Err(findings) => Checked {
                    findings: findings.clone(),
                    has_reports: false,
                },
            });
        all.extend(
            documents
                .iter()
                .flat_map(|checked| checked.findings.iter().cloned()),
        );

        all.extend(self.check_copies(pass));
        (
            Personas {
                archetypes,
                has_reports: documents.iter().any(|checked| checked.has_reports),
            },
            all,
        )
    }

    fn check_copies(&self, pass: &Pass) -> Findings {
        let text = |(_, file): &Located| pass.reader.text(file).0;
        let jobs: Vec<_> = pass
            .files
            .iter()
            .filter(|(_, _, class)| class.may_be_copy)
            .map(|&(path, file, _)| ((path.clone(), file.clone()), ()))
            .collect();
        let sources = self.copy_sources.all(&jobs, |source, ()| {
            Some(copy::read(&text(source))?.source_path(&source.0))
                .filter(|path| aiox::is_source(path))
        });
        let copies = jobs
            .into_iter()
            .zip(&sources)
            .filter_map(|((copy, ()), source)| {
                Some((
                    (copy, pass.view.snapshot.get(Option::as_ref(source)?)),
                    Option::as_ref(source)?,
                ))
            });
        let checked = self.copies.all(
            &copies.collect::<Vec<_>>(),
            |(copy, original), source_path| {
                let (whole, original) = (
                    text(copy),
                    original.as_ref().map(|file| pass.reader.text(file).0),
                );
                let site = Site {
                    agent: Some(document::stem(source_path)),
                    ..Site::file(&copy.0, &whole)
                };
                copy::read(&whole)
                    .map(|read| findings(&Subject::Copy(site, &read, original.as_ref())))
                    .unwrap_or_default()
            },
        );
        checked
            .iter()
            .flat_map(|found| found.iter().cloned())
            .collect()
    }
}

/// A file that grants nothing, or a warning if none of it can be read.
fn read_text(pass: &Pass, path: &str, file: &File) -> Result<Text, Findings> {
    let (text, fault) = pass.reader.text(file);
    let Some(fault) = fault.filter(|_| text.is_empty()) else {
        return Ok(text.with_unified_line_ends());
    };
    let mut warnings = findings(&Subject::Unreadable(Site::file(path, &text), &fault));
    for warning in &mut warnings {
        Arc::make_mut(warning).severity = Severity::Warning;
    }
    Err(warnings)
}

fn check_document(path: &str, text: &Text, kind: DocumentKind, cast: &Cast) -> Checked {
    let site = Site::file(path, text);
    if kind != DocumentKind::Report {
        return Checked {
            findings: findings(&Subject::Document(site, kind, cast)),
            has_reports: false,
        };
    }
    let reports = report::find(text);
    Checked {
        findings: reports
            .iter()
            .flat_map(|report| findings(&Subject::Report(site, report, cast)))
            .collect(),
        has_reports: !reports.is_empty(),
    }
}
