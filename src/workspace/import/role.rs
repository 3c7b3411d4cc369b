//! Makes one role, and the record that lets `sync` take its files over.

use super::{ImportOptions, Imported, Writer};
use crate::{
    check::{Assessment, Spec, Unit, WorkTree},
    compile::{self, Bundle, CompiledTarget, Lock},
    document::{self, Text, emit, words::words},
    error::{Error, Result},
    harness::{self, Harness, Keys, Project, Reading, RemarkKind, Tool, roo_code::ModesFile},
    model::{Capabilities, Capability, Excerpt, Finding, MAX_CHECKPOINT_ROUNDS, Severity, sha256},
    rules::Agent,
};
use serde_json::{Value, json};

/// One role to be made from the agents of one name; the first gives the text.
pub struct Job<'a> {
    pub tree: &'a WorkTree,
    pub assessment: &'a Assessment,
    pub slug: &'a str,
    pub agents: &'a [&'a Agent],
}

/// What the file asked for, without what it got only because its harness can't or won't withhold it.
fn asked_for(harness: &dyn Harness, own: &Reading) -> Capabilities {
    let deniable = harness.facts().deniable;
    let mut asked = own.capabilities - own.leaked();
    if own.remarks_of(RemarkKind::NoLimit).next().is_none() {
        asked = asked & (deniable | Capability::Read | Capability::Write);
        if !deniable.has(Capability::Write) && !asked.has(Capability::Write) {
            asked = asked - Capability::Shell;
        }
    }
    asked
}

impl Job<'_> {
    fn readings(&self) -> impl Iterator<Item = (&Agent, &'static dyn Harness, &Reading)> {
        self.agents.iter().filter_map(|agent| {
            Some((
                *agent,
                harness::named(agent.reading()?.harness)?,
                agent.reading()?,
            ))
        })
    }

    pub fn run(&self, writer: &Writer, options: ImportOptions) -> Result<Imported> {
        let config = &self.tree.scope.config;
        let existing = self
            .assessment
            .units
            .iter()
            .map(Unit::agent)
            .find(|agent| agent.role().is_some() && agent.name == self.slug);
        let path = self.role_path()?;
        if let Some(taken) = existing
            .map(|role| &*role.path)
            .or(self.tree.root.join(&path).exists().then_some(&path))
            .filter(|_| !options.force)
        {
            return Err(Error::new(format!(
                "the role {taken} exists; `--force` replaces it"
            )));
        }
        let had = self
            .readings()
            .fold(Capabilities::ALL, |had, (_, _, own)| had & own.capabilities);
        let mut capabilities = self.readings().fold(had, |asked, (_, harness, own)| {
            asked & asked_for(harness, own)
        });
        let (text, spec, errors) = loop {
            let text = self.role_text(capabilities, had);
            let spec = Spec::new(
                &path,
                (Text::new(text.clone()), None),
                &self.tree.scope,
                config,
                None,
            );
            let mut errors = spec.verdict(config).findings;
            errors.retain(|finding| finding.severity == Severity::Error);
            // What the text or the kept keys need is given back, if the agent really had it.
            let needed = errors
                .iter()
                .filter(|error| ["prose-claim", "tool-exceeds-capability"].contains(&error.rule))
                .filter_map(|error| error.capability);
            match (needed.collect::<Capabilities>() & had) - capabilities {
                more if more.is_empty() => break (text, spec, errors),
                more => capabilities = capabilities | more,
            }
        };
        let sources = self
            .agents
            .iter()
            .map(|agent| agent.path.to_string())
            .collect();
        let Some(compiled) = spec.compiled.as_ref().filter(|_| errors.is_empty()) else {
            let findings = errors
                .into_iter()
                .map(|error| self.placed_in_source(error, spec.agent()))
                .collect();
            return Ok(Imported {
                sources,
                findings,
                ..Imported::default()
            });
        };
        let mut notes = self.describe(capabilities, compiled);
        let record = self.record(&mut notes);
        if !options.dry_run {
            // The role comes first: a record without one would mark the files as orphans.
            writer.write_durably(&path, text.as_bytes())?;
            if let Some(old) = existing.filter(|old| *old.path != *path) {
                writer.remove(&old.path)?;
            }
            record
                .map(|record| writer.write(&Lock::path(self.slug), record.to_text().as_bytes()))
                .transpose()?;
        }
        Ok(Imported {
            sources,
            role: Some(path),
            capabilities,
            notes,
            findings: Vec::new(),
        })
    }

    /// In the first folder from which the configuration takes Markdown roles.
    fn role_path(&self) -> Result<String> {
        let patterns = self
            .tree
            .scope
            .config
            .roles
            .iter()
            .flatten()
            .flat_map(|(globs, _)| &globs.patterns);
        let folders = patterns.map(|pattern| {
            pattern
                .split('*')
                .next()
                .unwrap_or_default()
                .trim_end_matches('/')
        });
        let mut paths = std::iter::once(".personas")
            .chain(folders)
            .map(|folder| format!("{folder}/{}.md", self.slug));
        paths
            .find(|path| self.tree.scope.classify(path).role.is_some())
            .ok_or_else(|| {
                Error::new("`roles` in the configuration covers no Markdown file of this name")
            })
    }

    fn role_text(&self, capabilities: Capabilities, had: Capabilities) -> String {
        let (first, own) = self
            .readings()
            .next()
            .map(|(agent, _, own)| (agent, own.clone()))
            .unwrap_or((self.agents[0], Reading::default()));
        let mut keys = Keys::new();
        let title = own
            .keys
            .get("name")
            .and_then(|name| name.as_str())
            .filter(|name| *name != self.slug);
        keys.extend(title.map(|title| ("title".to_owned(), json!(title))));
        let description = Some(own.description.text.trim())
            .filter(|text| !text.is_empty())
            .unwrap_or(&first.name);
        keys.insert("description".to_owned(), json!(description));
        let mut lists = format!(
            "allowed_capabilities: [{}]\n",
            capabilities.names().join(", ")
        );
        let mut extra = Keys::new();
        for (_, harness, own) in self.readings().filter(|(agent, _, _)| {
            std::ptr::eq(*agent, first) || agent.site().harness != first.site().harness
        }) {
            for (key, tools) in ["allowed_tools", "disallowed_tools"]
                .into_iter()
                .zip(harness.tools_to_keep(own))
            {
                let Some(mut tools) = tools.filter(|tools| !tools.iter().any(|tool| tool == "*"))
                else {
                    continue;
                };
                tools.retain(|tool| {
                    key == "disallowed_tools" || (Tool::named(tool).grants - had).is_empty()
                });
                emit::yaml_entry(
                    &mut lists,
                    0,
                    key,
                    &if tools.is_empty() {
                        json!([])
                    } else {
                        json!(tools.join(", "))
                    },
                );
            }
            let mut kept = harness.keys_to_keep(own);
            // A list of its own would give this copy back what its namesakes lack.
            if own.capabilities != had {
                kept.retain(|key, _| !["tools", "permission", "groups"].contains(&key.as_str()));
            }
            if let Some(turns) = harness
                .facts()
                .turn_key
                .filter(|key| kept.get(*key).is_some_and(|turns| turns.as_u64() > Some(0)))
                .and_then(|key| kept.shift_remove(key))
            {
                keys.entry("max_turns").or_insert(turns);
            }
            kept.retain(|key, value| {
                key != "name"
                    || value.as_str().map(|name| name.trim_matches('"')) != Some(self.slug)
            });
            extra
                .extend((!kept.is_empty()).then(|| (harness.id().to_owned(), Value::Object(kept))));
        }
        let mut targets = self
            .tree
            .scope
            .config
            .targets
            .clone()
            .unwrap_or_else(harness::targets);
        let known = targets.len();
        targets.extend(
            self.readings()
                .map(|(_, harness, _)| harness.id())
                .filter(|id| !targets.contains(id))
                .collect::<indexmap::IndexSet<_>>(),
        );
        if targets.len() > known {
            lists += &format!("targets: [{}]\n", targets.join(", "));
        }
        let as_yaml = |keys: Value| serde_yaml::to_string(&keys).unwrap_or_default();
        let extra = if extra.is_empty() {
            String::new()
        } else {
            as_yaml(json!({"harness": extra}))
        };
        let body = Some(own.prompt_text())
            .filter(|body| !body.trim().is_empty())
            .unwrap_or_else(|| description.to_owned());
        format!(
            "---\n{}{lists}{extra}---\n\n{}\n",
            as_yaml(Value::Object(keys)),
            body.trim_end()
        )
    }

    /// Moves a finding from the role that was never written to the same words in the agent's file.
    fn placed_in_source(&self, mut finding: Finding, role: &Agent) -> Finding {
        let source = self.agents[0];
        let line = role
            .text
            .lines()
            .nth(finding.line - 1)
            .unwrap_or_default()
            .trim();
        let marked = finding
            .excerpt
            .as_ref()
            .map_or("", |excerpt| &excerpt.marked);
        let whole = source
            .text
            .find(line)
            .filter(|_| !line.is_empty())
            .and_then(|at| Some(at + line.find(marked)?));
        let at = whole
            .or_else(|| source.text.find(marked).filter(|_| !marked.is_empty()))
            .unwrap_or(source.region.start);
        (finding.line, finding.column) = source.text.position(at);
        finding.excerpt = Excerpt::of(&source.text, &(at..at + marked.len()));
        // `accept` only knows the findings that the agent has as it stands.
        finding.can_accept &= self
            .assessment
            .findings
            .iter()
            .any(|known| known.fingerprint == finding.fingerprint);
        finding.path = source.path.to_string();
        if let Some(capability) = finding.capability.filter(|_| finding.rule == "prose-claim") {
            finding.help = format!(
                "reword the sentence, or give the agent a {capability} tool; then import it again"
            );
        }
        finding
    }

    fn describe(&self, capabilities: Capabilities, compiled: &compile::Compiled) -> Vec<String> {
        let mut notes = Vec::new();
        for (agent, harness, own) in self.readings() {
            if own.remarks_of(RemarkKind::NoLimit).next().is_some() {
                notes.push(format!(
                    "{} states no limit, so it had {}; trim `allowed_capabilities` to what it needs",
                    agent.path, own.capabilities
                ));
            }
            let now = compiled
                .outputs
                .iter()
                .find(|output| output.harness.id() == harness.id())
                .map(|output| output.read_back(&Project::default()));
            let lost = own.capabilities - now.map_or(capabilities, |now| now.capabilities);
            if !lost.is_empty() {
                notes.push(format!("in {} it loses {lost}", harness.facts().title));
            }
            if own.description.is_blank() || own.prompt_text().trim().is_empty() {
                notes.push(
                    "it lacks a description or a body, so a stand-in was written; improve it"
                        .to_owned(),
                );
            }
        }
        if !compiled.prompt.fluff.is_empty() {
            notes.push(format!(
                "fluff is left out of {} of its sentences; `strip_fluff: false` keeps it",
                compiled.prompt.fluff.len()
            ));
        }
        notes
    }

    /// Lists the files that the role replaces without loss, as they now are.
    fn record(&self, notes: &mut Vec<String>) -> Option<Lock> {
        let said = |own: &Reading| words(&own.prompt_text());
        let first = self.agents[0].reading()?;
        let stored = self
            .assessment
            .snapshot
            .get(&Lock::path(self.slug))
            .and_then(|file| {
                self.assessment
                    .snapshot
                    .store
                    .read(&file, document::MAX_FILE_BYTES)
                    .ok()
            });
        let stored = stored.and_then(|bytes| Lock::parse(&Text::decode(&bytes).0).ok());
        let (mut listed, mut meanings) = stored
            .map(|lock| (lock.bundle.compiled_targets, lock.meaning_sha256))
            .unwrap_or_default();
        for (agent, harness, own) in self.readings() {
            let is_at_home = harness
                .locate(&agent.path)
                .is_some_and(|place| place.project.is_empty())
                && harness.locate_settings(&agent.path).is_none();
            let entry = harness.output_entry(self.slug);
            if !is_at_home || entry.as_ref().is_some_and(|entry| *entry != agent.name) {
                notes.push(format!(
                    "{} stays as it is; remove it once the role serves",
                    agent.path
                ));
            } else if said(own) != said(first)
                || listed.iter().any(|other| other.target == harness.id()) && self.agents.len() > 1
            {
                notes.push(format!(
                    "{} says something else and is left alone; `adopt` takes its text, `sync --force` replaces it",
                    agent.path
                ));
            } else {
                let text = if entry.is_some() {
                    ModesFile::entry_text(&agent.text, &agent.region)
                } else {
                    agent.text.to_string()
                };
                let output = harness.output_path(self.slug);
                notes.extend(
                    (output != *agent.path)
                        .then(|| format!("`sync` will replace {} with {output}", agent.path)),
                );
                meanings.remove(&*agent.path);
                listed.retain(|other| other.path != *agent.path);
                listed.push(CompiledTarget::new(
                    harness.id(),
                    &agent.path,
                    &sha256(&text),
                ));
            }
        }
        (!listed.is_empty()).then(|| {
            Lock::new(
                String::new(),
                Bundle::new(self.slug, MAX_CHECKPOINT_ROUNDS, listed),
                meanings,
            )
        })
    }
}
