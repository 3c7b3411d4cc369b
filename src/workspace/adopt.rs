//! Carries a hand edit of an output back into its role.

use super::{SyncOptions, Synced, Writer, sync};
use crate::{
    check::{OutputFile, Spec, WorkTree, read_named},
    compile::{self, Lock, Prompt},
    document::{self, MAX_COLLECTION_BYTES, Text, edit, front_matter, words::words},
    error::{Error, Result},
    harness::{Project, Reading, RemarkKind, roo_code::ModesFile},
    model::{Capabilities, Finding, Role, Severity},
    rules::{Agent, DriftState, shell_word},
    snapshot::textdiff,
};
use serde_json::{Value, json};

/// How many commits back the role is looked for as it was when the output was written.
const MAX_VERSIONS: usize = 200;

pub enum Adoption {
    /// The role's path, what was taken over, and the outputs written afterwards.
    Done(String, Vec<String>, Synced),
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
        unit.outputs
            .iter()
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
    let adoptions = edited.map(|(agent, file)| {
        let job = Job { tree, agent, file };
        let (text, notes) = match job.merged_role(writer, allow_widening) {
            Ok(merged) => merged,
            Err(refusal) => return Ok(Adoption::Refused(refusal, Vec::new())),
        };
        let mut errors = job.spec(&text).verdict(&tree.scope.config).findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        if !errors.is_empty() {
            let refusal = Error::new(format!("with this edit, {} would have an error", agent.path));
            return Ok(Adoption::Refused(
                refusal.help("mend the edit, or make the change in the role and run `persona-audit sync --force`"),
                errors,
            ));
        }
        writer.write_durably(&agent.path, &agent.text.encode_like(&text))?;
        let synced = sync(tree, writer, SyncOptions { force: true, paths: &[path.to_owned()], slug: Some(&agent.name), dry_run: false })?;
        Ok(Adoption::Done(agent.path.to_string(), notes, synced))
    });
    adoptions.collect()
}

struct Job<'a> {
    tree: &'a WorkTree,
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

/// A prompt taken apart again.
#[derive(Default)]
struct Parts {
    instructions: String,
    handoff: String,
    /// The lines of the other generated sections.
    generated: Vec<String>,
}

impl Job<'_> {
    fn spec(&self, text: &str) -> Spec {
        Spec::new(
            &self.agent.path,
            (Text::new(text.to_owned()), None),
            &self.tree.scope,
            &self.tree.scope.config,
            None,
        )
    }

    fn version(&self, text: &str) -> Option<Version> {
        let spec = self.spec(text);
        let role = spec.role()?.clone();
        let compiled = spec.compiled?;
        let output = compiled
            .outputs
            .iter()
            .find(|output| output.path == self.file.path)?;
        Some(Version {
            reading: output.read_back(&Project::default()),
            sha256: output.sha256.clone(),
            role,
            prompt: compiled.prompt,
        })
    }

    fn give_up(&self, why: &str) -> Error {
        let help = format!(
            "make the change in {}, then run `persona-audit sync --force`",
            shell_word(&self.agent.path)
        );
        Error::new(format!("{} can't be adopted: {why}", self.file.path)).help(help)
    }

    fn edited(&self) -> Result<Reading> {
        let path = self.tree.root.join(&self.file.path);
        let bytes = crate::snapshot::Store::default()
            .read(&crate::snapshot::File::on_disk(&path), MAX_COLLECTION_BYTES);
        let (mut text, fault) =
            Text::decode(&bytes.map_err(|error| self.give_up(&error.to_string()))?);
        fault.map_or(Ok(()), |fault| Err(self.give_up(&fault.message)))?;
        if let Some(name) = &self.file.entry {
            let entries =
                ModesFile::entries(&text).map_err(|fault| self.give_up(&fault.message))?;
            let span = entries
                .into_iter()
                .find(|(entry, _)| entry == name)
                .map(|(_, span)| span)
                .unwrap_or_default();
            text = Text::new(ModesFile::entry_text(&text, &span));
        }
        let reading = compile::read_back(
            self.file.harness,
            self.file.harness,
            &self.file.path,
            &text,
            &Project::default(),
        );
        // Text that the harness drops would be lost here too, so such an edit must be mended first.
        let refusal = reading
            .remarks_of(RemarkKind::NotLoaded)
            .next()
            .map(|remark| self.give_up(&remark.message));
        refusal.map_or(Ok(reading), Err)
    }

    /// The role as it was when the output was written.
    fn base(&self, writer: &Writer) -> Option<Version> {
        if self.file.state != Some(DriftState::Conflict) {
            return self.version(&self.agent.text);
        }
        let lock = Lock::parse(
            &read_named(&self.tree.root.join(Lock::path(&self.agent.name)))
                .ok()?
                .0,
        )
        .ok()?;
        let recorded = &lock
            .bundle
            .compiled_targets
            .iter()
            .find(|listed| listed.path == self.file.path)?
            .content_sha256;
        let committed = self
            .tree
            .repository
            .iter()
            .flat_map(|repository| repository.versions(&self.agent.path, MAX_VERSIONS));
        let versions = writer
            .synced_copies(&self.agent.name)
            .chain(committed.map(|bytes| Text::decode(&bytes).0))
            .filter_map(|text| self.version(&text));
        // If only the configuration or the compiler changed, no version has the recorded digest.
        let mut newest = None;
        for version in versions {
            if version.sha256 == *recorded {
                return Some(version);
            }
            newest.get_or_insert(version);
        }
        newest.filter(|newest| {
            self.agent
                .valid_role()
                .is_some_and(|role| role.digest() == newest.role.digest())
        })
    }

    /// The role's new text, and what was taken over.
    fn merged_role(&self, writer: &Writer, allow_widening: bool) -> Result<(String, Vec<String>)> {
        let now = self
            .version(&self.agent.text)
            .ok_or_else(|| self.give_up("its role is invalid, or no longer has this target"))?;
        if crate::persona::aiox::is_role_source(&self.agent.path, &self.agent.text) {
            return Err(self.give_up("its role is an AIOX file"));
        }
        let base = self
            .base(writer)
            .ok_or_else(|| self.give_up("the role as it was last compiled can't be found"))?;
        let edited = self.edited()?;
        let gained = edited.capabilities - base.reading.capabilities;
        let wider = gained - now.role.capabilities;
        if !allow_widening && (!wider.is_empty() || edited.bypasses() > base.reading.bypasses()) {
            let what = if wider.is_empty() {
                "approves calls wholesale".to_owned()
            } else {
                format!("grants {wider}")
            };
            let help = "if every harness is to get that, add `--allow-widening`; `persona-audit sync --force` drops the edit";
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
        };
        draft.take_text(&base, &now, &edited)?;
        draft.take_capabilities(&base, &now, &edited, gained)?;
        draft.take_keys(&base, &now, &edited)?;
        Ok((draft.text, draft.notes))
    }
}

/// The role's text while the edit goes into it.
struct Draft<'a> {
    job: &'a Job<'a>,
    text: String,
    notes: Vec<String>,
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

    /// `theirs`, unless the role changed the same thing another way.
    fn pick<T: PartialEq>(&self, what: &str, base: T, ours: T, theirs: T) -> Result<Option<T>> {
        match (theirs == base || theirs == ours, ours == base) {
            (true, _) => Ok(None),
            (false, true) => Ok(Some(theirs)),
            (false, false) => Err(self
                .job
                .give_up(&format!("it and the role both changed {what}"))),
        }
    }

    fn take_text(&mut self, base: &Version, now: &Version, edited: &Reading) -> Result<()> {
        let [was, is, theirs] =
            [&base.reading, &now.reading, edited].map(|reading| words(&reading.description.text));
        if self.pick("the description", was, is, theirs)?.is_some() {
            let typed = edited.description.text.trim();
            // Cursor's reader keeps quotes.
            let unquoted = document::yaml::parse(typed, 0)
                .ok()
                .filter(|_| typed.starts_with('"') && edited.harness == "cursor");
            self.set(
                &["description"],
                json!(
                    unquoted
                        .as_ref()
                        .and_then(|node| node.as_str())
                        .unwrap_or(typed)
                ),
            )?;
        }
        let [was, is, mut theirs] = [(&base.reading, base), (&now.reading, now), (edited, base)]
            .map(|(reading, version)| split(&reading.prompt_text(), &version.prompt));
        let is_among =
            |line: &String, lines: &[String]| lines.iter().any(|other| words(other) == words(line));
        if let Some(changed) = was.generated.iter().find(|line| {
            !theirs.generated.is_empty()
                && !is_among(line, &theirs.generated)
                && is_among(line, &is.generated)
        }) {
            return Err(self
                .job
                .give_up(&format!("it changes the generated line \"{changed}\"")));
        }
        let added: Vec<&str> = theirs
            .generated
            .iter()
            .filter(|line| !is_among(line, &was.generated))
            .map(String::as_str)
            .collect();
        let added = added.join("\n");
        if self
            .pick(
                "the handoff notes",
                words(&was.handoff),
                words(&is.handoff),
                words(&theirs.handoff),
            )?
            .is_some()
        {
            self.set(
                &["handoff_notes"],
                json!(std::mem::take(&mut theirs.handoff).trim()),
            )?;
        }
        let lined = |text: &str| format!("{}\n", text.trim_matches('\n').trim_end());
        let mut merged = lined(&now.role.instructions.text);
        if words(&was.instructions) != words(&theirs.instructions) {
            let merge = |ours: &str| {
                textdiff::merge(
                    &lined(&was.instructions),
                    &lined(ours),
                    &lined(&theirs.instructions),
                )
            };
            // Fluff next to the edit looks like a conflict; it reaches no output, so it may go.
            merged = merge(&merged)
                .or_else(|| merge(&is.instructions))
                .ok_or_else(|| self.job.give_up("it and the role changed the same lines"))?;
        } else if added.is_empty() {
            return Ok(());
        }
        if !added.trim().is_empty() {
            merged += &format!("\n{}\n", added.trim_matches('\n'));
        }
        let role = self.role()?;
        if role.keys.get("instructions").is_some() || !front_matter::opens(self.text.trim_start()) {
            return self.set(&["instructions"], json!(merged.trim_end()));
        }
        let gap =
            role.instructions.text.len() - role.instructions.text.trim_start_matches('\n').len();
        self.text
            .replace_range(role.instructions.span.start + gap.., &merged);
        self.notes.push("instructions".to_owned());
        Ok(())
    }

    fn take_capabilities(
        &mut self,
        base: &Version,
        now: &Version,
        edited: &Reading,
        gained: Capabilities,
    ) -> Result<()> {
        let capabilities =
            (now.role.capabilities | gained) - (base.reading.capabilities - edited.capabilities);
        if capabilities != now.role.capabilities {
            self.set(&["allowed_capabilities"], json!(capabilities))?;
            self.notes.pop();
            self.notes.push(format!(
                "allowed_capabilities (was {}; now {capabilities})",
                now.role.capabilities
            ));
        }
        let harness = self.job.file.harness;
        let [was, is, theirs] =
            [&base.reading, &now.reading, edited].map(|reading| harness.tools_to_keep(reading));
        for (index, key) in ["allowed_tools", "disallowed_tools"]
            .into_iter()
            .enumerate()
        {
            if let Some(tools) = self.pick("the tools", &was[index], &is[index], &theirs[index])? {
                self.set(&[key], json!(tools))?;
            } else if let Some(listed) = now
                .role
                .allowed_tools
                .as_ref()
                .filter(|_| index == 0 && capabilities != now.role.capabilities)
            {
                let kept = listed.iter().map(|tool| tool.name.clone()).filter(|name| {
                    (crate::harness::Tool::named(name).grants - capabilities).is_empty()
                });
                let usual = crate::harness::Tool::usual()
                    .into_iter()
                    .filter(|tool| !(tool.grants & gained).is_empty())
                    .map(|tool| tool.name);
                self.set(&[key], json!(kept.chain(usual).collect::<Vec<_>>()))?;
            }
        }
        Ok(())
    }

    /// Whatever still differs becomes a key for this harness alone.
    fn take_keys(&mut self, base: &Version, now: &Version, edited: &Reading) -> Result<()> {
        let harness = self.job.file.harness;
        let drafted = self
            .job
            .version(&self.text)
            .map_or_else(|| now.reading.clone(), |version| version.reading);
        let [was, is, drafted, theirs] = [&base.reading, &now.reading, &drafted, edited]
            .map(|reading| harness.keys_to_keep(reading));
        let keys: indexmap::IndexSet<&String> = was
            .keys()
            .chain(theirs.keys())
            .filter(|key| drafted.get(*key) != theirs.get(*key))
            .collect();
        for key in keys {
            let Some(value) = self.pick(
                &format!("`{key}`"),
                was.get(key),
                is.get(key),
                theirs.get(key),
            )?
            else {
                continue;
            };
            let value = value.cloned().unwrap_or_default();
            match harness.facts().turn_key == Some(key) {
                true => self.set(&["max_turns"], value)?,
                false => self.set(&["harness", harness.id(), key], value)?,
            }
        }
        Ok(())
    }
}

/// Cuts a prompt at the headings that the compiler added for `compiled`.
fn split(prompt: &str, compiled: &Prompt) -> Parts {
    let mut parts = Parts::default();
    let mut end = prompt.len();
    for heading in compiled
        .sections
        .iter()
        .rev()
        .filter_map(|section| section.lines().next())
    {
        let Some((start, _)) = document::lines(&prompt[..end])
            .filter(|(_, line)| line.trim_end() == heading)
            .last()
        else {
            continue;
        };
        let section = prompt[start + heading.len()..end].trim();
        match heading == Prompt::HANDOFF_HEADING {
            true => parts.handoff = section.to_owned(),
            false => drop(
                parts
                    .generated
                    .splice(..0, section.lines().map(str::to_owned)),
            ),
        }
        end = start;
    }
    Parts {
        instructions: prompt[..end].to_owned(),
        ..parts
    }
}
