//! What roles and the configuration are both read with.

use super::{
    capability::{Capabilities, Capability},
    finding::Severity,
    target::Target,
};
use crate::document::{Fields, Node};
use std::collections::BTreeMap;

/// The ids that the registries of harnesses and rules hold.
pub struct Names {
    pub targets: Vec<Target>,
    pub rules: Vec<&'static str>,
}

pub(super) fn capabilities(fields: &mut Fields, key: &str) -> Option<Capabilities> {
    Some(
        fields
            .choices(key, "capability", &Capability::NAMES)?
            .into_iter()
            .filter_map(Capability::named)
            .collect(),
    )
}

/// Runs `read` on each entry of a map whose keys are members of `known`.
pub(super) fn keyed<'a, T>(
    fields: &mut Fields<'a>,
    key: &str,
    what: &str,
    known: &[&'static str],
    mut read: impl FnMut(&mut Fields<'a>, &str) -> Option<T>,
) -> Vec<(&'static str, T)> {
    let Some(map) = fields.get(key) else {
        return Vec::new();
    };
    let typed: Vec<&str> = map
        .entries()
        .iter()
        .map(|entry| entry.key.as_str())
        .collect();
    let mut inner = Fields::new(
        map,
        &format!("`{key}`"),
        if map.is_map() { &typed } else { known },
    );
    let entries = map.entries().iter().filter_map(|entry| {
        Some((
            inner.choice(&entry.key, &entry.key_span, what, known)?,
            read(&mut inner, &entry.key)?,
        ))
    });
    let entries = entries.collect();
    fields.faults.append(&mut inner.faults);
    entries
}

/// A list's items; a lone value is a list of one.
pub(super) fn list<'a>(fields: &Fields<'a>, key: &str) -> &'a [Node] {
    fields.get(key).map_or(&[], |node| {
        if node.is_list() {
            node.items()
        } else {
            std::slice::from_ref(node)
        }
    })
}

pub(super) fn severities(
    fields: &mut Fields,
    names: &Names,
) -> BTreeMap<&'static str, Option<Severity>> {
    let levels = keyed(fields, "rules", "rule", &names.rules, |rules, rule| {
        let span = rules.get(rule)?.span.clone();
        // Tools that follow YAML 1.1 rewrite `off` as `false`.
        let word = rules
            .text(rule)
            .map(|word| if word == "false" { "off" } else { word })?;
        let level = rules.choice(
            word,
            &span,
            "severity",
            &["error", "warning", "note", "off"],
        )?;
        Some(
            [Severity::Error, Severity::Warning, Severity::Note]
                .into_iter()
                .find(|severity| severity.name() == level),
        )
    });
    levels.into_iter().collect()
}
