//! The persona rules' part of a snapshot: profiles, reports, checklists, workflows and other
//! generators' copies.

use super::{
    Focus, Unit,
    engine::{Pass, Source},
    inventory::{Definition, Findings, findings},
    memo::Memo,
};
use crate::{
    document::{self, Text},
    persona::{Archetypes, aiox, copy, report},
    rules::{Agent, Cast, DocumentKind, Kind, Site, Subject},
    snapshot::File,
};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, sync::Arc};

#[derive(Default)]
pub struct Memos {
    aiox: Memo<Source, Option<Arc<Definition>>>,
    vocabulary: Memo<Option<Source>, (Arc<Archetypes>, Findings)>,
    /// With a hash of all else that the rules look at.
    profiles: Memo<(Source, u64), Findings>,
    documents: Memo<(Source, u64), Checked>,
    copy_sources: Memo<Source, Option<String>>,
    copies: Memo<(Source, Option<File>), Findings>,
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

impl Pass<'_> {
    pub(super) fn read_aiox(&self) -> Vec<Unit> {
        let files = self.files.iter().filter(|(_, _, class)| {
            class.is_aiox && class.role.is_none() && class.agent_of.is_none()
        });
        let jobs: Vec<_> = files
            .map(|&(path, file, _)| ((path.clone(), file.clone()), ()))
            .collect();
        let read = self.engine.personas.aiox.all(&jobs, |(path, file), ()| {
            let (text, fault) = self.reader.text(path, file);
            let aiox = aiox::read(path, &text)?;
            Some(Definition::new(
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

    pub(super) fn check_personas(&mut self, units: &[Unit], focus: Option<&Focus>) -> Personas {
        let memos = &self.engine.personas;
        let agents: Vec<&Agent> = units.iter().map(Unit::agent).collect();
        let source = |agent: &Agent| Some((agent.path.clone(), self.snapshot.get(&agent.path)?));
        let speakers: Vec<(Source, &Agent)> = agents
            .iter()
            .filter(|agent| agent.persona().is_some())
            .filter_map(|agent| Some((source(agent)?, *agent)))
            .collect();
        if speakers.is_empty() {
            return Personas::default();
        }
        let vocabulary = self
            .files
            .iter()
            .find(|(_, _, class)| class.is_vocabulary)
            .map(|&(path, file, _)| (path.clone(), file.clone()));
        let read = memos
            .vocabulary
            .all(&[(vocabulary.clone(), ())], |source, ()| {
                let Some((path, file)) = source else {
                    return Default::default();
                };
                let text = self.reader.text(path, file).0.with_unified_line_ends();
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
        let config = &self.scope.config;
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
        let profiles = memos.profiles.all(&jobs, |_, agent| {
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
        let only_documents = focus.filter(|focus| {
            focus
                .paths
                .iter()
                .all(|path| self.scope.classify(path).document.is_some())
        });
        let documents = self
            .files
            .iter()
            .filter(|(path, _, _)| only_documents.is_none_or(|focus| focus.paths.contains(*path)));
        let jobs: Vec<_> = documents
            .filter_map(|&(path, file, class)| {
                Some((((path.clone(), file.clone()), setting), class.document?))
            })
            .collect();
        let documents = memos.documents.all(&jobs, |((path, file), _), kind| {
            check_document(
                path,
                &self.reader.text(path, file).0.with_unified_line_ends(),
                *kind,
                &cast,
            )
        });
        all.extend(
            documents
                .iter()
                .flat_map(|checked| checked.findings.iter().cloned()),
        );

        all.extend(self.check_copies());
        self.findings.extend(all);
        Personas {
            archetypes,
            has_reports: documents.iter().any(|checked| checked.has_reports),
        }
    }

    fn check_copies(&self) -> Findings {
        let memos = &self.engine.personas;
        let text = |(path, file): &Source| self.reader.text(path, file).0;
        let jobs: Vec<_> = self
            .files
            .iter()
            .filter(|(_, _, class)| class.may_be_copy)
            .map(|&(path, file, _)| ((path.clone(), file.clone()), ()))
            .collect();
        let sources = memos.copy_sources.all(&jobs, |source, ()| {
            Some(copy::read(&text(source))?.source_path(&source.0))
                .filter(|path| aiox::is_source(path))
        });
        let copies = jobs
            .into_iter()
            .zip(&sources)
            .filter_map(|((copy, ()), source)| {
                Some((
                    (copy, self.snapshot.get(Option::as_ref(source)?)),
                    Option::as_ref(source)?,
                ))
            });
        let checked = memos.copies.all(
            &copies.collect::<Vec<_>>(),
            |(copy, original), source_path| {
                let (whole, original) = (
                    text(copy),
                    original
                        .as_ref()
                        .map(|file| self.reader.text(source_path, file).0),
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
