//! Limits stated under a key that belongs to another harness, or to none.

use super::{
    definition::Definition,
    remark::{Remark, RemarkKind},
    vocabulary::meant_by,
};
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

pub(super) fn bare_key(entry: &Entry) -> String {
    entry.key.to_ascii_lowercase().replace(['-', '_', ' '], "")
}

pub(super) fn is_allow_list(bare_key: &str) -> bool {
    matches!(
        bare_key,
        "tools" | "tool" | "allowedtools" | "allowtools" | "allowedcapabilities" | "groups"
    )
}

pub(super) fn is_deny_list(bare_key: &str) -> bool {
    matches!(
        bare_key,
        "disallowedtools"
            | "disallowtools"
            | "deniedtools"
            | "denytools"
            | "excludedtools"
            | "excludetools"
    )
}

pub(super) fn is_turn_limit(bare_key: &str) -> bool {
    matches!(bare_key, "maxturns" | "maxsteps" | "steps")
}

/// What the author meant this entry to deny.
pub(super) fn meant_to_deny(entry: &Entry) -> Capabilities {
    let node = &entry.node;
    match bare_key(entry).as_str() {
        key if is_allow_list(key) => {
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
        key if is_deny_list(key) => meant(node, true) | meant(node, false),
        "readonly" if node.scalar().is_some_and(means_yes) => Capabilities::CHANGING,
        "sandboxmode" if node.as_str() == Some("read-only") => Capability::Write.into(),
        "permissionmode" if node.as_str() == Some("plan") => Capability::Write.into(),
        "permission" | "permissions" => denied_by_permissions(node),
        _ => Capabilities::NONE,
    }
}

/// A map of tools to answers, a map with a `deny` list, or a list of `{action, resource, effect}`.
fn denied_by_permissions(node: &Node) -> Capabilities {
    let mapped = node
        .entries()
        .iter()
        .map(|entry| (entry.key.as_str(), entry.node.as_str() == Some("deny")));
    let listed = node.items().iter().filter_map(|item| {
        let is_whole = item
            .text_of("resource")
            .is_none_or(|resource| resource == "*");
        Some((
            item.text_of("action")?,
            is_whole && item.text_of("effect") == Some("deny"),
        ))
    });
    let (denied, kept): (Vec<_>, Vec<_>) =
        mapped.chain(listed).partition(|(_, is_denied)| *is_denied);
    let denied: Capabilities = denied
        .into_iter()
        .filter_map(|(tool, _)| meant_by(tool))
        .collect();
    let kept: Capabilities = kept
        .into_iter()
        .filter(|(tool, _)| *tool != "*")
        .filter_map(|(tool, _)| meant_by(tool))
        .collect();
    (denied
        | node
            .get("deny")
            .map_or(Capabilities::NONE, |list| meant(list, true)))
        - kept
}

/// Remarks on each key outside `own_keys` that states a limit which does not hold.
pub(super) fn note_foreign_keys(agent: &mut Definition, own_keys: &[&str]) {
    let (facts, keys) = (agent.facts, std::mem::take(&mut agent.keys));
    for entry in keys
        .entries()
        .iter()
        .filter(|entry| !own_keys.contains(&entry.key.as_str()))
    {
        let cause = || format!("{} ignores `{}`", facts.title, entry.key);
        let denied = meant_to_deny(entry) & facts.deniable;
        if !denied.is_empty() {
            agent.ignores(
                denied,
                entry.span(),
                &entry.key,
                &cause(),
                facts.limit_advice,
            );
        }
        let limits_turns = entry.node.as_count().is_some() && is_turn_limit(&bare_key(entry));
        if limits_turns && facts.turn_key.is_none_or(|key| keys.get(key).is_none()) {
            let (kind, help) = match facts.turn_key {
                Some(key) => (RemarkKind::LimitIgnored, format!("call the key `{key}`")),
                None => (
                    RemarkKind::Unenforced,
                    "the harness has no turn limit; remove the key".to_owned(),
                ),
            };
            let message = format!("{}, so turns are not limited", cause());
            agent
                .remarks
                .push(Remark::new(kind, entry.span(), &entry.key, message, help));
        }
    }
    agent.keys = keys;
}

/// What all the keys of a header that the harness did not see were meant to deny.
pub(super) fn meant_to_deny_in(keys: &Node) -> Capabilities {
    keys.entries().iter().map(meant_to_deny).collect()
}
