//! One module for each harness. Each writes its format, and reads it as the harness does,
//! faults included.

mod brief;
mod claude_code;
mod codex;
mod cursor;
mod facts;
mod gemini_cli;
mod kiro;
mod limits;
mod opencode;
mod reading;
pub mod roo_code;
mod settings;
mod vscode_copilot;

pub use brief::{Brief, Keys, Tool};
pub use facts::Facts;
pub use reading::{Delegation, Reading, Remark, RemarkKind};
pub use settings::{Project, Settings};

use crate::{
    document::{Fault, Text},
    model::Target,
};

pub static HARNESSES: [&dyn Harness; 8] = [
    &claude_code::ClaudeCode,
    &codex::Codex,
    &cursor::Cursor,
    &vscode_copilot::Copilot,
    &gemini_cli::Gemini,
    &opencode::OpenCode,
    &roo_code::Roo,
    &kiro::Kiro,
];

pub fn named(id: &str) -> Option<&'static dyn Harness> {
    HARNESSES.into_iter().find(|harness| harness.id() == id)
}

pub fn targets() -> Vec<Target> {
    HARNESSES.iter().map(|harness| harness.id()).collect()
}

/// The name that people know a harness by.
pub fn title(id: &str) -> &str {
    named(id).map_or(id, |harness| harness.facts().title)
}

pub trait Harness: Sync {
    fn facts(&self) -> &'static Facts;

    fn id(&self) -> Target {
        self.facts().id
    }

    /// Whether the harness, or someone who meant it for the harness, takes `path` for an agent file.
    fn locate<'a>(&self, path: &'a str) -> Option<Place<'a>>;

    /// The agents in a file. A fault means that what the harness grants is unknown.
    fn read(&self, file: &AgentFile, project: &Project) -> Result<Vec<Reading>, Fault>;

    /// The project folder, if `path` is one of the harness's settings files.
    fn locate_settings<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.facts()
            .settings
            .iter()
            .find_map(|name| project_of(path, name))
    }

    /// `name` is the file's path from the project folder.
    fn read_settings(&self, name: &str, text: &Text) -> Result<Settings, Fault>;

    fn output_path(&self, slug: &str) -> String;

    /// The name of the role's entry, where all roles share one output file.
    fn output_entry(&self, _slug: &str) -> Option<String> {
        None
    }

    fn write(&self, brief: &Brief) -> String;

    /// The keys of a hand-written agent that a role must keep under `harness`.
    fn keys_to_keep(&self, reading: &Reading) -> Keys {
        reading.keys_except(self.facts().text_keys)
    }

    /// A role's `allowed_tools` and `disallowed_tools`, where the harness uses the same names.
    fn tools_to_keep(&self, _reading: &Reading) -> [Option<Vec<String>>; 2] {
        [None, None]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The folder that holds the harness's folder: empty, or ending in `/`.
    pub project: &'a str,
    /// The harness's folder of agents, such as `.claude/agents/`; empty where the configuration names the file.
    pub folder: &'a str,
    /// The path below that folder.
    pub name: &'a str,
}

impl<'a> Place<'a> {
    /// The place of `path` if it is below `folder`, at any depth in the repository.
    fn under(path: &'a str, folder: &'a str) -> Option<Self> {
        let starts = memchr::memrchr_iter(b'/', path.as_bytes())
            .map(|slash| slash + 1)
            .chain([0]);
        let at = starts
            .into_iter()
            .find(|&at| is_spelt(path.get(at..at + folder.len()), folder))?;
        Some(Self {
            project: &path[..at],
            folder,
            name: &path[at + folder.len()..],
        })
    }

    /// A file that is read as though it stood directly in the harness's folder.
    pub fn configured(path: &'a str) -> Self {
        Self {
            project: "",
            folder: "",
            name: crate::document::file_name(path),
        }
    }

    fn ending_in(self, extensions: &[&str]) -> Option<Self> {
        let (_, extension) = self.name.rsplit_once('.')?;
        extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
            .then_some(self)
    }

    fn is_nested(&self) -> bool {
        self.name.contains('/')
    }
}

/// macOS and Windows open `.Claude` when a harness asks for `.claude`.
fn is_spelt(part: Option<&str>, name: &str) -> bool {
    part.is_some_and(|part| part.eq_ignore_ascii_case(name))
}

fn project_of<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let (project, rest) = path.split_at_checked(path.len().checked_sub(name.len())?)?;
    (is_spelt(Some(rest), name) && (project.is_empty() || project.ends_with('/')))
        .then_some(project)
}

pub struct AgentFile<'a> {
    pub place: Place<'a>,
    pub text: &'a Text,
    pub is_link: bool,
}

impl AgentFile<'_> {
    fn stem(&self) -> &str {
        crate::document::stem(self.place.name)
    }

    /// A README or a shared snippet: kept among the agents, but never meant as one.
    pub fn is_documentation(&self) -> bool {
        (self.place.is_nested() || self.stem().eq_ignore_ascii_case("readme"))
            && crate::document::extension(self.place.name) == "md"
            && !reading::has_agent_keys(self.text)
    }
}
