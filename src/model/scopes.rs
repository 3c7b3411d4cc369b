//! A role's `scopes`: the commands, paths and agents that its capabilities are held to.

use super::capability::{Capabilities, Capability};
use crate::{
    access::{Action, Request},
    document::Fields,
};

/// An empty list sets no limit.
#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = [])))]
pub struct Scopes {
    /// The only commands that it may run; `*` stands for any text, as in `git diff *`.
    pub run: Vec<String>,
    /// The only files that it may write: `README.md`, `docs/**` or `src/**/*.rs`.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub write: Vec<PathScope>,
    /// The only agents that it may hand work to.
    pub delegate: Vec<String>,
}

/// These forms mean the same in every harness's patterns, where a lone `*` does not.
#[derive(Clone, Debug)]
pub enum PathScope {
    File(String),
    /// At any depth in `folder`, which is empty or ends in `/`.
    Below {
        folder: String,
        ending: String,
    },
}

impl PathScope {
    fn parse(typed: &str) -> Option<Self> {
        let path = typed.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let is_plain = |text: &str| !text.contains(['*', '?', '[', '{']);
        let (folder, ending) = match path.split_once("**") {
            _ if path.starts_with(['/', '~']) || path.split('/').any(|part| part == "..") => {
                return None;
            }
            None if path.ends_with('/') => (path, ""),
            None => {
                return (is_plain(path) && !["", "."].contains(&path))
                    .then(|| Self::File(path.to_owned()));
            }
            Some((folder, "")) => (folder, ""),
            Some((folder, rest)) => (folder, rest.strip_prefix("/*")?),
        };
        let is_folder = folder.ends_with('/') || folder.is_empty() && !ending.is_empty();
        (is_folder && is_plain(folder) && is_plain(ending) && !ending.contains('/')).then(|| {
            Self::Below {
                folder: folder.to_owned(),
                ending: ending.to_owned(),
            }
        })
    }
}

impl Scopes {
    pub const KEYS: [&str; 3] = ["run", "write", "delegate"];

    pub(super) fn parse(role: &mut Fields, declared: Capabilities) -> Self {
        let Some(node) = role.get("scopes") else {
            return Self::default();
        };
        let fields = &mut Fields::new(node, "`scopes`", &Self::KEYS);
        let name = |typed: &str| {
            typed
                .contains(|letter| !"*? ".contains(letter))
                .then(|| typed.to_owned())
        };
        let command = |typed: &str| match typed.strip_suffix(":*") {
            Some(words) => name(&format!("{words} *")),
            None => name(typed),
        };
        let scopes = Self {
            run: list(fields, Capability::Shell, declared, command, "`git diff *`"),
            write: list(
                fields,
                Capability::Write,
                declared,
                PathScope::parse,
                "`README.md`, `docs/**` or `src/**/*.rs`, from the project's folder",
            ),
            delegate: list(fields, Capability::Delegate, declared, name, "`reviewer`"),
        };
        role.faults.append(&mut fields.faults);
        scopes
    }

    /// For each action that has a scope, a request that lies outside it.
    pub fn outsiders(&self) -> impl Iterator<Item = Request> {
        let each = [
            (self.run.len(), Action::Run, "any-program"),
            (self.write.len(), Action::Write, "any-folder/any-file"),
            (self.delegate.len(), Action::Delegate, "any-agent"),
        ];
        let scoped = each.into_iter().filter(|(patterns, ..)| *patterns > 0);
        scoped.map(|(_, action, target)| Request::new(action, target))
    }
}

fn list<T>(
    fields: &mut Fields,
    needs: Capability,
    declared: Capabilities,
    read: impl Fn(&str) -> Option<T>,
    example: &str,
) -> Vec<T> {
    let key = needs.action().name();
    let (Some(node), Some(items)) = (fields.get(key), fields.sentences(key)) else {
        return Vec::new();
    };
    if !declared.has(needs) {
        let help = format!("add {needs} to `allowed_capabilities`, or remove the scope");
        fields.fault(
            &node.span,
            format!("a scope grants nothing, and the role does not declare {needs}"),
            help,
        );
    } else if items.is_empty() {
        let help = format!("to allow none, take {needs} out of `allowed_capabilities`");
        fields.fault(&node.span, format!("`scopes.{key}` is empty"), help);
    }
    let mut patterns = Vec::new();
    for item in items {
        let typed = item.scalar().unwrap_or_default().trim();
        // A command may hold a comma; in a path or a name it can only be meant to part two.
        let parts = typed.split(|letter| letter == ',' && needs != Capability::Shell);
        for part in parts.map(str::trim) {
            match read(part) {
                Some(pattern) => patterns.push(pattern),
                None => fields.fault(
                    &item.span,
                    format!("`{part}` is no scope for `{key}`"),
                    format!("write it like {example}"),
                ),
            }
        }
    }
    patterns
}
