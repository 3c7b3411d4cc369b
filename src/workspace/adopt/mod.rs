//! Carries a hand edit of an output back into its role. This file finds the version that was
//! edited; `text` and `keys` merge the edit with what the role has become since.

mod keys;
mod text;

use super::{SyncOptions, Synced, Writer, sync};
use crate::{
    check::{OutputFile, Spec, WorkTree},
    compile::{self, Lock, Prompt},
    document::{MAX_COLLECTION_BYTES, Text, edit},
    error::{Error, Result},
    harness::{Reading, RemarkKind},
    model::{Config, Finding, Role, Severity},
    rules::{Agent, DriftState, shell_word},
    snapshot::{File, Store},
    workspace::files::record_of,
};
use serde_json::Value;

/// How many commits back the role is looked for as it was when the output was written.
const MAX_VERSIONS: usize = 200;

pub enum Adoption {
    /// The role's path, what was taken over, and the outputs written afterwards.
    Done(String, Vec<String>, Box<Synced>),
    /// Nothing was written.
    Refused(Error, Vec<Finding>),
}

pub fn adopt(
    tree: &WorkTree,
    writer: &Writer,
    path: &str,
    allow_widening: bool,
) -> Result<Vec<Adoption>> {
    let assessment = tree.assess()?;
    let outputs = assessment.agents().flat_map(|unit| {
        unit.outputs()
            .into_iter()
            .flat_map(|outputs| &outputs.files)
            .map(move |file| (unit.agent(), file))
    });
    let outputs: Vec<(&Agent, &OutputFile)> =
        outputs.filter(|(_, file)| file.path == path).collect();
    if outputs.is_empty() {
        return Err(Error::new(format!("{path} is no role's output"))
            .help("`persona-audit import` makes a role from a hand-written agent"));
    }
    let edited = outputs.into_iter().filter(|(_, file)| file.is_edited());
    edited
        .map(|(agent, file)| {
            let job = Job {
                tree,
                config: assessment.config().at(&agent.project),
                record: record_of(assessment.snapshot(), &agent.project, &agent.name),
                agent,
                file,
            };
            job.run(writer, allow_widening)
        })
        .collect()
}

struct Job<'a> {
    tree: &'a WorkTree,
    /// What holds in the role's project.
    config: &'a Config,
    record: Option<Lock>,
    agent: &'a Agent,
    file: &'a OutputFile,
}

/// A version of the role, and its output as the harness reads it.
struct Version {
    role: Role,
    prompt: Prompt,
    reading: Reading,
    sha256: String,
}

impl Job<'_> {
    fn run(&self, writer: &Writer, allow_widening: bool) -> Result<Adoption> {
        let draft = match self.merged_role(writer, allow_widening) {
            Ok(draft) => draft,
            Err(refusal) => return Ok(Adoption::Refused(refusal, Vec::new())),
        };
        let role = &*self.agent.path;
        let mut errors = self.spec(&draft.text).verdict(self.config).findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        if !errors.is_empty() {
            let refusal = self.give_up(&format!("with this edit, {role} would have an error"));
            return Ok(Adoption::Refused(refusal, errors));
        }
        let saved = match draft.may_drop_words {
            true => writer.save(&[role])?,
            false => Vec::new(),
        };
        writer.write_durably(role, &self.agent.text.encode_like(&draft.text))?;
        let options = SyncOptions {
            dry_run: false,
            force: true,
            paths: std::slice::from_ref(&self.file.path),
            role: Some(role),
        };
        let mut synced = sync(self.tree, writer, options)?;
        synced.saved.extend(saved);
        Ok(Adoption::Done(
            role.to_owned(),
            draft.notes,
            Box::new(synced),
        ))
    }

    fn spec(&self, text: &str) -> Spec {
        Spec::new(
            &self.agent.path,
            (Text::new(text.to_owned()), None),
            self.config,
            None,
        )
    }

    fn version(&self, text: &str) -> Option<Version> {
        let spec = self.spec(text);
        let role = spec.role()?.clone();
        let compiled = spec.compiled?.in_project(&self.agent.project);
        let output = compiled
            .outputs
            .iter()
            .find(|output| output.path == self.file.path)?;
        Some(Version {
            reading: output.read_back(),
            sha256: output.sha256(),
            role,
            prompt: compiled.prompt,
        })
    }

    /// The command that drops this edit, and no other role's.
    fn force_command(&self) -> String {
        let path = match self.file.entry {
            Some(_) => &*self.agent.path,
            None => &self.file.path,
        };
        format!("`persona-audit sync --force {}`", shell_word(path))
    }

    fn give_up(&self, why: &str) -> Error {
        let help = format!(
            "make the change in {}, then run {}",
            self.agent.path,
            self.force_command()
        );
        Error::new(format!("{} can't be adopted: {why}", self.file.path)).help(help)
    }

    fn edited(&self) -> Result<Reading> {
        let path = self.tree.root.join(&self.file.path);
        let bytes = Store::default().read(&File::on_disk(&path), MAX_COLLECTION_BYTES);
        let (text, fault) = Text::decode(&bytes.map_err(|error| self.give_up(&error.to_string()))?);
        fault.map_or(Ok(()), |fault| Err(self.give_up(&fault.message)))?;
        let own_part = self
            .file
            .harness
            .own_part(&text, self.file.entry.as_deref());
        let own_part = own_part.map_err(|fault| self.give_up(&fault.message))?;
        let text = Text::new(own_part.unwrap_or_default());
        let reading = compile::read_back(self.file.harness, &self.file.path, &text);
        // Text that the harness drops would be lost here too, so such an edit must be mended first.
        let refusal = reading
            .remarks_of(RemarkKind::NotLoaded)
            .next()
            .map(|remark| self.give_up(&remark.message));
        refusal.map_or(Ok(reading), Err)
    }

    /// The version of the role that the record lists this output for.
    fn base(&self, writer: &Writer, lock: &Lock, now: &Version) -> Result<Option<Version>> {
        let Some(recorded) = lock.digest_of(&self.file.path) else {
            return Ok(None);
        };
        let repository = self.tree.repository.as_ref();
        let committed = repository
            .map(|it| it.versions(&self.agent.path, MAX_VERSIONS))
            .transpose()?;
        let committed = committed
            .into_iter()
            .flatten()
            .map(|bytes| bytes.map(|bytes| Text::decode(&bytes).0));
        let at_hand = std::iter::once(Text::clone(&self.agent.text))
            .chain(writer.synced_copies(&self.agent.project, &self.agent.name));
        let mut others = Vec::new();
        for text in at_hand.map(Ok).chain(committed) {
            match self.version(&text?) {
                Some(version) if version.sha256 == recorded => return Ok(Some(version)),
                version if others.len() < 2 => others.extend(version),
                _ => {}
            }
        }
        // If only the configuration changed, no version has the recorded digest.
        let newest_stored = others.into_iter().nth(1);
        Ok(newest_stored.filter(|stored| stored.role.digest() == now.role.digest()))
    }

    fn merged_role(&self, writer: &Writer, allow_widening: bool) -> Result<Draft<'_>> {
        let now = self
            .version(&self.agent.text)
            .ok_or_else(|| self.give_up("its role is invalid, or no longer has this target"))?;
        if crate::persona::aiox::is_role_source(&self.agent.path, &self.agent.text) {
            return Err(self.give_up("its role is an AIOX file"));
        } else if self.file.state == Some(DriftState::Unmerged) {
            return Err(self.give_up("it holds a merge conflict"));
        }
        let not_found = || self.give_up("the role as it was last compiled can't be found");
        let record = self
            .record
            .as_ref()
            .filter(|lock| lock.wrote(&self.file.path));
        let recorded = record
            .map(|lock| self.base(writer, lock, &now)?.ok_or_else(not_found))
            .transpose()?;
        // A file that `sync` never wrote is no edit of any version, so its text replaces the role's.
        let base = recorded.as_ref().unwrap_or(&now);
        let edited = self.edited()?;
        let gained = edited.capabilities() - base.reading.capabilities();
        let wider = gained - now.role.capabilities;
        if !allow_widening && (!wider.is_empty() || edited.bypasses() > base.reading.bypasses()) {
            let what = if wider.is_empty() {
                "approves calls wholesale".to_owned()
            } else {
                format!("grants {wider}")
            };
            let help = format!(
                "if every harness is to get that, add `--allow-widening`; {} drops the edit",
                self.force_command()
            );
            return Err(Error::new(format!(
                "the edit to {} {what}, which the role does not",
                self.file.path
            ))
            .help(help));
        }
        let mut draft = Draft {
            job: self,
            text: self.agent.text.to_string(),
            notes: Vec::new(),
            may_drop_words: recorded.is_none(),
        };
        draft.take_text(base, &now, &edited)?;
        draft.take_capabilities(base, &now, &edited, gained)?;
        draft.take_keys(base, &now, &edited)?;
        Ok(draft)
    }
}

/// The role's text while the edit goes into it.
struct Draft<'a> {
    job: &'a Job<'a>,
    text: String,
    /// What was taken over.
    notes: Vec<String>,
    /// Whether the role may lose words that the edit did not delete.
    may_drop_words: bool,
}

impl Draft<'_> {
    fn role(&self) -> Result<Role> {
        let spec = self.job.spec(&self.text);
        spec.agent()
            .role()
            .filter(|role| role.keys.is_map())
            .cloned()
            .ok_or_else(|| self.job.give_up("the role's layout can't be edited safely"))
    }

    fn set(&mut self, route: &[&str], value: Value) -> Result<()> {
        self.text = edit::set(&self.text, &self.role()?.keys, route, &value);
        self.notes.push(route.join("."));
        Ok(())
    }
}
