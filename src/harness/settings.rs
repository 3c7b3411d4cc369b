//! A settings file, which bears on every actor of its project.

use super::{
    remark::{Remark, RemarkKind},
    vocabulary::wildcard,
};
use crate::{
    access::{Answer, Layer},
    document::{self, Entry, Fault, Node, Quote, Source, Span, json, salvage},
};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub source: Arc<Source>,
    /// The file's path from the project's folder, as the harness spells it.
    pub name: String,
    /// Null where the harness discards the file.
    pub(super) tree: Node,
    pub remarks: Vec<Remark>,
    /// Whether it is an editor's file that says nothing to this harness.
    pub is_foreign: bool,
    /// Whether the harness refuses to start with it.
    pub(super) stops_project: bool,
    is_unreadable: bool,
}

impl Settings {
    pub(super) fn new(source: &Arc<Source>, name: &str, tree: Node) -> Self {
        Self {
            source: source.clone(),
            name: name.to_owned(),
            tree,
            remarks: Vec::from_iter(Remark::if_personal(name)),
            ..Self::default()
        }
    }

    /// Stands for a file that may say anything.
    pub fn unreadable(source: &Arc<Source>, name: &str) -> Self {
        Self {
            is_unreadable: true,
            ..Self::new(source, name, Node::default())
        }
    }

    /// Whether it can't be read, or its harness discards it.
    pub fn is_broken(&self) -> bool {
        self.is_unreadable || self.remarks.iter().any(|remark| remark.loses_file)
    }

    /// A broken file as it will be read once it is mended, if that is evident.
    pub fn as_stated(&self) -> Option<Self> {
        let Source { path, text, .. } = &*self.source;
        let tree = match &*document::extension(path) {
            _ if !self.is_broken() || text.is_empty() => return None,
            "json" | "jsonc" => salvage::nested_json(text),
            "toml" => salvage::toml(text),
            _ => return None,
        };
        tree.is_map()
            .then(|| Self::new(&self.source, &self.name, tree))
    }

    /// A JSON file, comments allowed.
    pub(super) fn commented(source: &Arc<Source>, name: &str) -> Result<Self, Fault> {
        Ok(Self::new(
            source,
            name,
            json::parse(&source.text, json::Dialect::Commented)?,
        ))
    }

    /// The same for a file that may be the editor's, which its extensions share, each with a
    /// prefix for its keys. A slip in a file that has none of them is no concern of this harness.
    pub(super) fn of_extension(
        source: &Arc<Source>,
        name: &str,
        prefixes: &[&str],
    ) -> Result<Self, Fault> {
        let has_key = |prefix: &&str| source.text.contains(&format!("\"{prefix}"));
        let is_foreign = name == EDITOR_SETTINGS
            && !prefixes.iter().any(has_key)
            && !source.text.contains("\\u");
        match is_foreign {
            true => Ok(Self {
                is_foreign,
                ..Self::new(source, name, Node::default())
            }),
            false => {
                let mut settings = Self::commented(source, name)?;
                settings.tree.keep_keys(|key| {
                    name != EDITOR_SETTINGS || prefixes.iter().any(|prefix| key.starts_with(prefix))
                });
                Ok(settings)
            }
        }
    }

    /// The stretches of the file that speak to this harness.
    pub fn configuration(&self) -> Vec<Span> {
        match self.name == EDITOR_SETTINGS {
            true => self.tree.entries().iter().map(Entry::span).collect(),
            false => Vec::from_iter(Some(0..self.source.text.len())),
        }
    }

    /// Says that the harness does not start with this file. `fault`'s message follows "because".
    pub(super) fn flag_refusal(&mut self, title: &str, fault: Fault) {
        let message = format!(
            "{title} does not start with this file, because {}",
            fault.message
        );
        self.remarks.push(Remark::new(
            RemarkKind::NotLoaded,
            fault.span,
            "start",
            message,
            fault.help,
        ));
    }

    /// Remarks on each member of the list at `route` that `is_blanket` picks.
    pub(super) fn flag_members(
        &mut self,
        route: &[&str],
        effect: &str,
        is_blanket: impl Fn(&str) -> bool,
    ) {
        self.remarks
            .extend(blanket_members(&self.tree, route, effect, is_blanket));
    }

    /// Remarks on the value at `route` if it is one of `values`.
    pub(super) fn flag_value(&mut self, route: &[&str], values: &[&str], effect: &str) {
        self.remarks
            .extend(blanket_value(&self.tree, route, values, effect));
    }

    pub(super) fn mcp_servers(&self) -> Vec<String> {
        self.tree
            .entries_at(&["mcpServers"])
            .iter()
            .map(|server| server.key.clone())
            .collect()
    }

    /// Remarks on each MCP server whose list under `key` holds `*`.
    pub(super) fn flag_mcp_wildcards(&mut self, key: &str) {
        for server in self.mcp_servers() {
            self.flag_members(
                &["mcpServers", &server, key],
                "approves every tool of that server",
                |tool| tool == "*",
            );
        }
    }

    pub(super) fn top(&self) -> Stated<'_> {
        Stated::top(&self.source, &self.tree)
    }
}

pub(super) const EDITOR_SETTINGS: &str = ".vscode/settings.json";

pub(super) fn blanket_members(
    tree: &Node,
    route: &[&str],
    effect: &str,
    is_blanket: impl Fn(&str) -> bool,
) -> Vec<Remark> {
    let blanket = tree
        .strings_at(route)
        .filter(|(member, _)| is_blanket(member));
    blanket
        .map(|(member, span)| {
            Remark::bypass(span, &format!("{}: {member}", route.join(".")), effect)
        })
        .collect()
}

pub(super) fn blanket_value(
    tree: &Node,
    route: &[&str],
    values: &[&str],
    effect: &str,
) -> Option<Remark> {
    let node = tree.at(route)?;
    let value = node.scalar().filter(|value| values.contains(value))?;
    Some(Remark::bypass(
        node.span.clone(),
        &format!("{}: {value}", route.join(".")),
        effect,
    ))
}

/// A value in a file, which can be quoted as the cause of an answer.
#[derive(Clone)]
pub(super) struct Stated<'a> {
    /// Empty for an item of a list.
    pub key: &'a str,
    pub node: &'a Node,
    /// With its key, if it has one.
    pub quote: Quote,
}

impl<'a> Stated<'a> {
    pub fn top(source: &Arc<Source>, node: &'a Node) -> Self {
        Self {
            key: "",
            node,
            quote: source.quote(node.span.clone()),
        }
    }

    fn of_entry(&self, entry: &'a Entry) -> Self {
        Self {
            key: &entry.key,
            node: &entry.node,
            quote: self.quote.source.quote(entry.span()),
        }
    }

    pub fn at(&self, route: &[&str]) -> Option<Self> {
        Some(self.of_entry(self.node.entry_at(route)?))
    }

    pub fn entries(&self, route: &[&str]) -> Vec<Self> {
        self.node
            .entries_at(route)
            .iter()
            .map(|entry| self.of_entry(entry))
            .collect()
    }

    pub fn items(&self, route: &[&str]) -> Vec<Self> {
        self.node
            .items_at(route)
            .iter()
            .map(|item| Self::top(&self.quote.source, item))
            .collect()
    }

    /// The strings of the list at `route`.
    pub fn strings(&self, route: &[&str]) -> Vec<(&'a str, Quote)> {
        self.items(route)
            .into_iter()
            .filter_map(|item| Some((item.node.as_str()?, item.quote)))
            .collect()
    }

    /// The line that sets `route` to `value`, if one does.
    pub fn saying(&self, route: &[&str], value: &str) -> Option<Quote> {
        self.at(route)
            .filter(|stated| stated.node.scalar() == Some(value))
            .map(|stated| stated.quote)
    }
}

/// The settings of one harness in one project. A later file overrides an earlier one.
#[derive(Clone, Default)]
pub(super) struct Files(pub Vec<Arc<Settings>>);

impl Files {
    /// The files whose names `is_wanted` picks.
    pub fn new(all: &[Arc<Settings>], is_wanted: impl Fn(&str) -> bool) -> Self {
        Self(
            all.iter()
                .filter(|settings| is_wanted(&settings.name))
                .cloned()
                .collect(),
        )
    }

    pub fn named(all: &[Arc<Settings>], name: &str) -> Self {
        Self::new(all, |its| its == name)
    }

    pub fn tops(&self) -> impl Iterator<Item = Stated<'_>> {
        self.0.iter().map(|settings| settings.top())
    }

    pub fn at(&self, route: &[&str]) -> Option<Stated<'_>> {
        self.tops().filter_map(|top| top.at(route)).last()
    }

    pub fn saying(&self, route: &[&str], value: &str) -> Option<Quote> {
        self.at(route)
            .filter(|stated| stated.node.scalar() == Some(value))
            .map(|stated| stated.quote)
    }

    /// Lists and maps are joined across the files.
    pub fn strings(&self, route: &[&str]) -> Vec<(&str, Quote)> {
        self.tops().flat_map(|top| top.strings(route)).collect()
    }

    pub fn entries(&self, route: &[&str]) -> Vec<Stated<'_>> {
        self.tops().flat_map(|top| top.entries(route)).collect()
    }

    /// Answers `unknown` to everything if one of the files can't be read.
    pub fn doubt(&self) -> Layer {
        let unreadable = self.0.iter().find(|settings| settings.is_unreadable);
        unreadable
            .map(|settings| Layer::answering(Answer::Unknown, &settings.source.quote(0..0)))
            .unwrap_or_default()
    }
}

pub(super) const APPROVES_COMMANDS: &str = "approves any command without asking";

/// [`runs_anything`] for a pattern in which a final `*` stands for the rest of the line.
pub(super) fn is_launcher(pattern: &str) -> bool {
    let prefix = pattern.strip_suffix('*').map(str::trim);
    prefix.is_some_and(|prefix| !prefix.is_empty() && runs_anything(prefix))
}

/// Whether a path or a glob is all of the machine or of the user's home.
pub(super) fn is_everywhere(path: &str) -> bool {
    path.starts_with(['/', '~']) && path[1..].trim_matches(['/', '*']).is_empty()
}

/// Whether approving every command that starts with `prefix` approves any code at all.
pub(super) fn runs_anything(prefix: &str) -> bool {
    const INTERPRETERS: &str = "sh bash zsh fish dash pwsh powershell cmd python python? python?.* node deno bun ruby perl php eval exec env sudo xargs";
    /// Each of these runs whatever program follows it.
    const LAUNCHERS: [&str; 21] = [
        "npx",
        "bunx",
        "bun x",
        "uvx",
        "uv",
        "uv run",
        "pnpm dlx",
        "pnpm exec",
        "npm exec",
        "yarn dlx",
        "pipx run",
        "poetry run",
        "bundle exec",
        "deno run",
        "docker",
        "docker run",
        "podman",
        "timeout",
        "nice",
        "nohup",
        "time",
    ];
    /// None of these bounds what is run.
    const PASSING_ON: [&str; 11] = [
        "-c", "-lc", "-e", "-m", "-p", "-", "--eval", "-y", "--yes", "/c", "-Command",
    ];
    let mut words = prefix.split_whitespace();
    let Some(program) = words.next().map(document::file_name) else {
        return true;
    };
    let program = program.trim_end_matches(".exe");
    let is_duration =
        |word: &str| program == "timeout" && word.starts_with(|first: char| first.is_ascii_digit());
    let rest = words.filter(|word| !PASSING_ON.contains(word) && !is_duration(word));
    let start = [program]
        .into_iter()
        .chain(rest)
        .collect::<Vec<_>>()
        .join(" ");
    let is_interpreter = |word: &str| {
        !word.contains(' ')
            && INTERPRETERS
                .split(' ')
                .any(|pattern| wildcard(pattern, word))
    };
    // In `docker exec` the second word is the launcher's own.
    let launches_one = start.rsplit_once(' ').is_some_and(|(launcher, last)| {
        LAUNCHERS.contains(&launcher)
            && !["docker", "podman", "uv"].contains(&launcher)
            && is_interpreter(last)
    });
    is_interpreter(&start) || LAUNCHERS.contains(&start.as_str()) || launches_one
}
