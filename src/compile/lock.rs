//! `.personas/.lock/<slug>.json`: what `sync` last wrote for a role. It explains drift and never
//! excuses it.
//!
//! A record holds the outputs' own lines, and no digest of them. So git merges it as it merges the
//! outputs, with no driver, and the merged record is true of the merged outputs.

use super::{
    bundle::CompiledTarget,
    compiled::{Compiled, Output},
    frame,
    meaning::Meaning,
    stored_lock::{FORMAT, LockError, Stored, StoredOutput},
};
use crate::{
    document::Text,
    harness::{self, Harness},
    model::{in_role_folder, sha256},
};

/// From a project's folder.
pub const LOCK_FOLDER: &str = ".personas/.lock/";

#[derive(Clone, Debug, PartialEq)]
pub struct Lock {
    format: u64,
    prompt: String,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    target: String,
    /// From the repository's root; the file has it from the project's folder, which can then move.
    path: String,
    content: Content,
}

#[derive(Clone, Debug, PartialEq)]
enum Content {
    /// The output, but for the record's prompt.
    Frame(String),
    /// For a file with another prompt. One that `sync` did not write has no `meaning`.
    Digests {
        bytes: String,
        meaning: Option<String>,
    },
}

impl Content {
    fn digests(harness: &dyn Harness, path: &str, text: &Text) -> Self {
        Self::Digests {
            bytes: sha256(text),
            meaning: Some(Meaning::of(harness, path, text).sha256()),
        }
    }
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            format: FORMAT,
            prompt: String::new(),
            entries: Vec::new(),
        }
    }
}

impl Lock {
    pub fn path(project: &str, slug: &str) -> String {
        format!("{project}{LOCK_FOLDER}{slug}.json")
    }

    /// The project and the slug whose record would stand at `path`.
    pub fn at(path: &str) -> Option<(&str, &str)> {
        let (project, _) = in_role_folder(path)?;
        let name = path[project.len()..].strip_prefix(LOCK_FOLDER)?;
        let slug = name
            .strip_suffix(".json")
            .filter(|slug| !slug.contains('/'))?;
        Some((project, slug))
    }

    pub fn of(compiled: &Compiled) -> Self {
        let prompt = compiled.prompt.text.clone();
        let entry = |output: &Output| {
            let filled = frame::fill(output.harness, &output.frame, &prompt);
            let content = match filled.is_some_and(|filled| filled == **output.text) {
                true => Content::Frame(output.frame.clone()),
                false => Content::digests(output.harness, &output.path, &output.text),
            };
            Entry {
                target: output.harness.id().to_owned(),
                path: output.path.clone(),
                content,
            }
        };
        let entries = compiled.outputs.iter().map(entry).collect();
        Self {
            format: FORMAT,
            prompt,
            entries,
        }
    }

    pub fn parse(project: &str, text: &str) -> Result<Self, LockError> {
        let stored = Stored::parse(text)?;
        let entry = |output: StoredOutput| Entry {
            target: output.target,
            path: format!("{project}{}", output.path),
            content: match output.content_sha256 {
                Some(bytes) => Content::Digests {
                    bytes,
                    meaning: output.meaning_sha256,
                },
                None => Content::Frame(output.lines.join("\n")),
            },
        };
        let lines = stored
            .prompt
            .split_last()
            .map_or(&[][..], |(_, lines)| lines);
        Ok(Self {
            format: stored.format,
            prompt: lines.join("\n"),
            entries: stored.outputs.into_iter().map(entry).collect(),
        })
    }

    pub fn to_text(&self, project: &str) -> String {
        // Each list ends in an empty line, so that adding a last line changes no comma.
        let lines = |text: &str| text.split('\n').map(str::to_owned).collect::<Vec<_>>();
        let output = |entry: &Entry| {
            let mut output = StoredOutput {
                target: entry.target.clone(),
                path: entry
                    .path
                    .strip_prefix(project)
                    .unwrap_or(&entry.path)
                    .to_owned(),
                ..StoredOutput::default()
            };
            match entry.content.clone() {
                Content::Frame(frame) => output.lines = lines(&frame),
                Content::Digests { bytes, meaning } => {
                    (output.content_sha256, output.meaning_sha256) = (Some(bytes), meaning)
                }
            }
            output
        };
        let stored = Stored {
            format: FORMAT,
            outputs: self.entries.iter().map(output).collect(),
            prompt: lines(&format!("{}\n", self.prompt)),
        };
        serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n"
    }

    pub fn records(&self, compiled: &Compiled) -> bool {
        let is_recorded = |(entry, output): (&Entry, &Output)| {
            entry.path == output.path
                && match &entry.content {
                    Content::Frame(frame) => {
                        *frame == output.frame && self.prompt == compiled.prompt.text
                    }
                    Content::Digests { bytes, meaning } => {
                        *bytes == output.sha256() && meaning.is_some()
                    }
                }
        };
        self.entries.len() == compiled.outputs.len()
            && self.entries.iter().zip(&compiled.outputs).all(is_recorded)
    }

    /// The digests of what it says was written.
    pub fn targets(&self) -> Vec<CompiledTarget> {
        let listed = self.files().map(|(target, path)| {
            CompiledTarget::new(target, path, &self.digest_of(path).unwrap_or_default())
        });
        listed.collect()
    }

    /// Each file's harness and path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries
            .iter()
            .map(|entry| (&*entry.target, &*entry.path))
    }

    fn entry(&self, path: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.path == path)
    }

    pub fn text_of(&self, path: &str) -> Option<String> {
        self.text_with_prompt_of(self, path)
    }

    /// What the file would be with the prompt of another record.
    pub fn text_with_prompt_of(&self, other: &Self, path: &str) -> Option<String> {
        let entry = self.entry(path).filter(|_| !other.prompt.is_empty())?;
        match &entry.content {
            Content::Frame(frame) => {
                frame::fill(harness::named(&entry.target)?, frame, &other.prompt)
            }
            Content::Digests { .. } => None,
        }
    }

    pub fn digest_of(&self, path: &str) -> Option<String> {
        match &self.entry(path)?.content {
            Content::Frame(_) => self.text_of(path).map(|text| sha256(&text)),
            Content::Digests { bytes, .. } => Some(bytes.clone()),
        }
    }

    /// Whether `sync` wrote the file. `import` lists hand-written ones too, for `sync` to take over.
    pub fn wrote(&self, path: &str) -> bool {
        self.entry(path)
            .is_some_and(|entry| !matches!(entry.content, Content::Digests { meaning: None, .. }))
    }

    /// Whether `text` is the recorded file, restyled or not.
    pub fn has(&self, harness: &dyn Harness, path: &str, text: &Text) -> bool {
        let meaning_of = |text: &Text| Meaning::of(harness, path, text);
        match self.entry(path).map(|entry| &entry.content) {
            None => false,
            Some(Content::Digests {
                bytes,
                meaning: None,
            }) => *bytes == sha256(text),
            Some(Content::Digests {
                bytes,
                meaning: Some(meaning),
            }) => *bytes == sha256(text) && !text.had_bom || meaning_of(text).has_digest(meaning),
            Some(Content::Frame(_)) => self.text_of(path).is_some_and(|recorded| {
                recorded == **text && !text.had_bom
                    || meaning_of(text) == meaning_of(&Text::new(recorded))
            }),
        }
    }

    /// Says of `path` only what `earlier` did.
    pub fn keep_entry(&mut self, path: &str, earlier: Option<&Self>) {
        let kept = earlier.and_then(|earlier| {
            let mut entry = earlier.entry(path)?.clone();
            if earlier.prompt != self.prompt
                && let Some(text) = earlier.text_of(path)
            {
                entry.content =
                    Content::digests(harness::named(&entry.target)?, path, &Text::new(text));
            }
            Some(entry)
        });
        let place = self.entries.iter().position(|entry| entry.path == path);
        let end = self.entries.len();
        self.entries
            .splice(place.map_or(end..end, |place| place..place + 1), kept);
    }

    /// Lists these hand-written files as they now are, beside those that `sync` wrote.
    pub fn take_over<'a>(&mut self, files: impl Iterator<Item = (&'a str, &'a str, &'a Text)>) {
        self.entries
            .retain(|entry| !matches!(entry.content, Content::Digests { meaning: None, .. }));
        for (target, path, text) in files {
            self.entries.retain(|entry| entry.path != path);
            self.entries.push(Entry {
                target: target.to_owned(),
                path: path.to_owned(),
                content: Content::Digests {
                    bytes: sha256(text),
                    meaning: None,
                },
            });
        }
    }
}
