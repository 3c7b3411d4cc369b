//! Plug-ins: a manifest or a marketplace makes components of files that stand outside any harness's folder.

use super::{
    format::{Component, Contents, Format, Shelf},
    input::{Input, Plugin},
    kind::Kind,
    part::Part,
    settings::Stated,
    skills,
};
use crate::{
    access::{Answer, Autorun, AutorunKind},
    document::{self, Fault, Node, json, salvage},
};

impl Shelf {
    pub(super) const fn new(
        key: &'static str,
        usual: &'static str,
        format: &'static Format,
    ) -> Self {
        Self {
            key,
            usual,
            is_replaced: false,
            format,
        }
    }

    pub(super) const fn replaced(self) -> Self {
        Self {
            is_replaced: true,
            ..self
        }
    }

    /// Whether it takes a file of this name from a folder.
    pub fn takes(&self, name: &str) -> bool {
        match self.format.kind {
            Kind::Skill => skills::is_skill_file(name),
            Kind::Agent | Kind::Command | Kind::Instructions => {
                ["md", "mdc"].contains(&document::extension(name).as_str())
            }
            _ => false,
        }
    }
}

/// Whether a plug-in could have this file in a usual place. Only such files are listed.
pub fn may_be_in_plugin(path: &str) -> bool {
    const FILES: [&str; 6] = [
        "SKILL.md",
        "hooks.json",
        "monitors.json",
        "mcp.json",
        ".mcp.json",
        ".lsp.json",
    ];
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_among_prompts = || {
        folder
            .split('/')
            .any(|name| ["agents", "commands"].contains(&name))
    };
    let is_usual = FILES.iter().any(|file| file.eq_ignore_ascii_case(name))
        || name.ends_with(".md") && is_among_prompts()
        || name.ends_with(".mdc") && folder.ends_with("rules");
    is_usual && !path.contains("node_modules/")
}

/// Whether a path is, or lies below, a folder in which plug-ins keep their components.
pub fn is_on_shelf(path: &str) -> bool {
    path.split('/')
        .any(|name| ["agents", "commands", "skills"].contains(&name))
        && !path.contains("node_modules/")
}

fn is_marketplace(input: &Input) -> bool {
    input.place.name.ends_with("marketplace.json")
}

/// The folder of a marketplace's entry, if that is in this repository.
fn local_root(input: &Input, marketplace: &Node, entry: &Node) -> Option<String> {
    let source = entry.get("source")?;
    let is_local = source.text_of("source") == Some("local");
    let typed = source
        .as_str()
        .or(source.text_of("path").filter(|_| is_local))?;
    let base = marketplace
        .at(&["metadata", "pluginRoot"])
        .and_then(Node::as_str);
    let root = match base.filter(|_| !typed.starts_with('.')) {
        Some(base) => input.in_project(&format!("{base}/{typed}")),
        None => input.in_project(typed),
    };
    root.filter(|_| !typed.contains("://"))
        .map(|root| if root.is_empty() { root } else { root + "/" })
}

/// Each plug-in of this repository that the file describes, with its root and its keys.
fn described<'a>(input: &Input, top: &Stated<'a>) -> Vec<(String, Stated<'a>)> {
    if !is_marketplace(input) {
        return vec![(input.place.project.to_owned(), top.clone())];
    }
    let entries = top.items(&["plugins"]).into_iter();
    entries
        .filter_map(|entry| Some((local_root(input, top.node, entry.node)?, entry)))
        .collect()
}

fn name(root: &str, keys: &Node) -> String {
    let folder = document::file_name(root.trim_end_matches('/'));
    keys.text_of("name").unwrap_or(folder).to_owned()
}

/// A file that does not parse still has plug-ins, so that nothing arrives in them unseen.
pub(super) fn contents(input: &Input, shelves: &'static [Shelf]) -> Vec<Contents> {
    let tree = json::parse(input.text(), json::Dialect::Commented)
        .unwrap_or_else(|_| salvage::json(input.text()));
    let described = described(input, &Stated::top(input.source, &tree));
    let contents = described.into_iter().map(|(root, keys)| {
        let named = |shelf: &Shelf| {
            let typed = keys.node.get(shelf.key).into_iter().flat_map(Node::strings);
            typed
                .filter_map(|path| crate::snapshot::join(&root, path))
                .collect()
        };
        Contents {
            shelves: shelves.iter().map(|shelf| (shelf, named(shelf))).collect(),
            is_manifest: !is_marketplace(input),
            plugin: Plugin {
                name: name(&root, keys.node),
                root,
            },
        }
    });
    contents.collect()
}

/// A manifest or a marketplace. `inline` gives what a plug-in's own keys start.
pub(super) fn load(
    input: &Input,
    inline: fn(&Stated) -> Vec<Autorun>,
) -> Result<Vec<Component>, Fault> {
    let tree = json::parse(input.text(), json::Dialect::Commented)?;
    let top = Stated::top(input.source, &tree);
    let mut autoruns = Vec::new();
    for (root, keys) in described(input, &top) {
        // The plug-in's root is not the marketplace's, from which scripts are looked for.
        let below = root.strip_prefix(input.place.project).unwrap_or_default();
        let located = |mut autorun: Autorun| {
            autorun.target = autorun
                .target
                .replace("_ROOT}/", &format!("_ROOT}}/{below}"));
            autorun
        };
        autoruns.extend(inline(&keys).into_iter().map(located));
    }
    for entry in top
        .items(&["plugins"])
        .iter()
        .filter(|_| is_marketplace(input))
    {
        let source = entry
            .at(&["source"])
            .filter(|_| local_root(input, &tree, entry.node).is_none());
        autoruns.extend(source.and_then(|source| from_elsewhere(&name("", entry.node), &source)));
    }
    let part = Part {
        name: name(input.place.project, &tree),
        ..Part::starting(Kind::Plugin, input.source, autoruns)
    };
    Ok(vec![part.into()])
}

/// A plug-in or a marketplace by its `source`. Whether the user is asked first is not known.
fn from_elsewhere(name: &str, source: &Stated) -> Option<Autorun> {
    let first_of = |keys: &[&str]| keys.iter().find_map(|key| source.node.text_of(key));
    let address = source
        .node
        .as_str()
        .or(first_of(&["repo", "url", "package", "command"]))?;
    let folder = first_of(&["path"])
        .map(|path| format!(" {path}"))
        .unwrap_or_default();
    let version = first_of(&["sha", "version", "ref"])
        .map(|version| format!(" at {version}"))
        .unwrap_or_default();
    let autorun = Autorun::new(
        AutorunKind::Plugin,
        name,
        format!("{address}{folder}{version}"),
        &source.quote,
    );
    Some(autorun.answered(Answer::Unknown, None))
}

/// What `enabledPlugins` and `extraKnownMarketplaces` bring in from outside the repository.
pub(super) fn enabled(top: &Stated) -> Vec<Autorun> {
    let marketplaces = top.entries(&["extraKnownMarketplaces"]);
    let remote =
        |marketplace: &Stated| from_elsewhere(marketplace.key, &marketplace.at(&["source"])?);
    let mut plugins = top.entries(&["enabledPlugins"]);
    plugins.retain(|plugin| plugin.node.as_bool() == Some(true));
    let is_from = |plugin: &Stated, marketplace: &Stated| {
        plugin.key.rsplit('@').next() == Some(marketplace.key)
    };
    let mut found = Vec::new();
    for plugin in &plugins {
        let target = match marketplaces
            .iter()
            .find(|its| is_from(plugin, its))
            .map(remote)
        {
            Some(Some(marketplace)) => format!("{} from {}", plugin.key, marketplace.target),
            Some(None) => continue,
            None => plugin.key.to_owned(),
        };
        found.push(
            Autorun::new(AutorunKind::Plugin, plugin.key, target, &plugin.quote)
                .answered(Answer::Unknown, None),
        );
    }
    // A marketplace that a plug-in is taken from is named with that plug-in.
    let unused = marketplaces
        .iter()
        .filter(|its| !plugins.iter().any(|plugin| is_from(plugin, its)));
    found.extend(unused.filter_map(remote));
    found
}
