//! Limits stated under a key that belongs to another harness, or to none.

use super::{Facts, Reading, Remark, RemarkKind, facts::meant_by};
use crate::{
    document::{Entry, Node, Span, split_names},
    model::{Capabilities, Capability},
};

/// The names in a list or a separated string, each with its place in `source`.
pub(super) fn names<'a>(
    source: &str,
    node: &'a Node,
    is_separator: fn(char) -> bool,
) -> Vec<(&'a str, Span)> {
    let items = if node.is_list() {
        node.items()
    } else {
        std::slice::from_ref(node)
    };
    let found = items.iter().flat_map(|item| {
        let raw = source.get(item.span.clone()).unwrap_or_default();
        let mut from = 0;
        split_names(item.as_str().unwrap_or_default(), is_separator)
            .into_iter()
            .map(move |name| {
                // Escapes can hide a name; then it gets the place of the whole value.
                let Some(at) = raw[from..].find(name) else {
                    from = raw.len();
                    return (name, item.span.clone());
                };
                from += at + name.len();
                (
                    name,
                    item.span.start + from - name.len()..item.span.start + from,
                )
            })
    });
    found.collect()
}

pub(super) fn comma_or_space(letter: char) -> bool {
    letter == ',' || letter.is_whitespace()
}

/// What the tools in a list, a string or a map of switches were meant to grant.
fn meant(node: &Node, switched: bool) -> Capabilities {
    let listed = names("", node, comma_or_space)
        .into_iter()
        .map(|(name, _)| name.trim_matches(['[', ']', '"', '\'']));
    let mapped = node
        .entries()
        .iter()
        .filter(|entry| entry.node.as_bool() == Some(switched))
        .map(|entry| entry.key.as_str());
    listed.chain(mapped).filter_map(meant_by).collect()
}

/// Whether a value was meant as "yes", however the harness takes it.
pub(super) fn means_yes(value: &str) -> bool {
    let word = value
        .split('#')
        .next()
        .unwrap_or_default()
        .trim()
        .trim_matches(['"', '\'', ',', ';']);
    ["true", "yes", "on", "1"]
        .iter()
        .any(|yes| word.eq_ignore_ascii_case(yes))
}

fn bare_key(entry: &Entry) -> String {
    entry.key.to_ascii_lowercase().replace(['-', '_', ' '], "")
}

/// What the author meant this entry to deny.
pub(super) fn meant_to_deny(entry: &Entry) -> Capabilities {
    let node = &entry.node;
    match bare_key(entry).as_str() {
        "tools" | "tool" | "allowedtools" | "allowtools" | "allowedcapabilities" | "groups" => {
            let switched_off = if node.is_map() {
                meant(node, false)
            } else {
                Capabilities::NONE
            };
            // Any list of tools is taken to allow reading.
            if switched_off.is_empty() {
                Capabilities::ALL - meant(node, true) - Capability::Read
            } else {
                switched_off
            }
        }
        "disallowedtools" | "disallowtools" | "deniedtools" | "denytools" | "excludedtools"
        | "excludetools" => meant(node, true),
        "readonly" if node.scalar().is_some_and(means_yes) => Capabilities::CHANGING,
        "sandboxmode" if node.as_str() == Some("read-only") => Capability::Write.into(),
        "permissionmode" if node.as_str() == Some("plan") => Capability::Write.into(),
        "permission" | "permissions" => {
            let denied = node
                .entries()
                .iter()
                .filter(|rule| rule.node.as_str() == Some("deny"));
            let allowed = node
                .entries()
                .iter()
                .filter(|rule| rule.node.as_str() != Some("deny") && rule.key != "*");
            let classes = |rules: &mut dyn Iterator<Item = &Entry>| {
                rules
                    .filter_map(|rule| meant_by(&rule.key))
                    .collect::<Capabilities>()
            };
            (classes(&mut { denied })
                | node
                    .get("deny")
                    .map_or(Capabilities::NONE, |list| meant(list, true)))
                - classes(&mut { allowed })
        }
        _ => Capabilities::NONE,
    }
}

/// Remarks on each key outside `own_keys` that states a limit which does not hold.
pub(super) fn note_foreign_keys(reading: &mut Reading, facts: &Facts, own_keys: &[&str]) {
    let keys = std::mem::take(&mut reading.keys);
    for entry in keys
        .entries()
        .iter()
        .filter(|entry| !own_keys.contains(&entry.key.as_str()))
    {
        let cause = || format!("{} ignores `{}`", facts.title, entry.key);
        let denied = meant_to_deny(entry) & facts.deniable;
        if !(denied & reading.capabilities).is_empty() {
            reading.leak(
                RemarkKind::LimitIgnored,
                denied,
                entry.span(),
                &entry.key,
                &cause(),
                facts.limit_advice,
            );
        }
        let limits_turns = ["maxturns", "maxsteps", "steps"].contains(&bare_key(entry).as_str())
            && entry.node.as_count().is_some();
        if limits_turns && facts.turn_key.is_none_or(|key| keys.get(key).is_none()) {
            let (kind, help) = match facts.turn_key {
                Some(key) => (RemarkKind::LimitIgnored, format!("call the key `{key}`")),
                None => (
                    RemarkKind::Unenforced,
                    "the harness has no turn limit; remove the key".to_owned(),
                ),
            };
            reading.remarks.push(Remark::new(
                kind,
                entry.span(),
                &entry.key,
                format!("{}, so turns are not limited", cause()),
                help,
            ));
        }
    }
    reading.keys = keys;
}

/// What all the keys of a header that the harness did not see were meant to deny.
pub(super) fn meant_to_deny_in(keys: &Node) -> Capabilities {
    keys.entries().iter().map(meant_to_deny).collect()
}

/// Grants a shell if `hooks` holds a command at any depth, since it runs whatever the tools are.
pub(super) fn grant_hooks(reading: &mut Reading) {
    fn runs_command(node: &Node) -> bool {
        let commands = ["command", "bash", "powershell"]
            .iter()
            .any(|key| node.get(key).and_then(Node::as_str).is_some());
        commands
            || node
                .items()
                .iter()
                .chain(node.entries().iter().map(|entry| &entry.node))
                .any(runs_command)
    }
    if let Some(span) = reading
        .keys
        .entry("hooks")
        .filter(|hooks| runs_command(&hooks.node))
        .map(|hooks| hooks.key_span.clone())
    {
        reading.grant(Capability::Shell.into(), "`hooks` run commands", span);
    }
}
