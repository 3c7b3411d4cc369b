//! The ways in which a change loosens the configuration's own rules and core.

use super::gain::{Gain, Gained};
use crate::{
    check::{
        access_changes::Sides,
        comparison::Comparison,
        judge::Judge,
        loosening::{Difference, differences},
    },
    model::{Config, Core, Finding},
    rules::{CoreChange, PolicyChange, Site, Subject},
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The locked core that a change to `own` must answer to. A merge answers to none if one of its
/// parents already had its core.
pub fn governing<'c>(own: &Core, parents: &[&'c Config]) -> Option<&'c Core> {
    let cores = || parents.iter().map(|config| &config.core);
    let is_same = |core: &Core| {
        own.loosened_from(core).is_empty() && core.reason == own.reason && !own.reason.is_empty()
    };
    let is_taken_over = parents.len() > 1 && cores().any(is_same);
    cores()
        .filter(|core| core.locked && !is_taken_over)
        .max_by_key(|core| !own.loosened_from(core).is_empty())
}

pub fn weakened_core(sides: &Sides, governing: Option<&Core>) -> Vec<Gain> {
    let file = sides.child.config_file();
    let after = &file.config.core;
    let Some(before) = governing.filter(|before| !after.loosened_from(before).is_empty()) else {
        return Vec::new();
    };
    let change = CoreChange {
        site: Site::file(&file.path, &file.text),
        before,
        after,
        touched: sides.parents.first().and_then(Comparison::touched),
    };
    Gain::each(&Subject::CoreChange(&change), |_| Gained::Core).collect()
}

fn looser_than_every_parent(sides: &Sides) -> Vec<Difference> {
    let file = sides.child.config_file();
    let parents = sides.parents.iter().map(|it| it.parent.config_file());
    if parents.clone().any(|parent| Arc::ptr_eq(parent, file)) {
        return Vec::new();
    }
    let mut each = parents.map(|parent| differences(&parent.config, &file.config));
    let mut looser = each.next().unwrap_or_default();
    looser.retain(Difference::loosens);
    for other in each {
        let other: FxHashSet<String> = other.iter().map(Difference::to_string).collect();
        looser.retain(|difference| other.contains(&difference.to_string()));
    }
    looser
}

/// Each way in which the policy is looser than every parent's, with the findings that it hides.
/// `new` are the change's other findings.
pub fn loosenings(sides: &Sides, new: &[Finding]) -> Vec<Gain> {
    let looser = looser_than_every_parent(sides);
    if looser.is_empty() {
        return Vec::new();
    }
    let file = sides.child.config_file();
    let standing = sides.child.findings().iter().map(Arc::as_ref);
    let mut can_be_hidden: IndexMap<&str, &Finding> = IndexMap::new();
    for finding in new.iter().chain(standing) {
        if !Judge::of(&file.config).protects(finding.rule) {
            can_be_hidden.entry(&finding.fingerprint).or_insert(finding);
        }
    }
    let mut all = Vec::new();
    for difference in looser {
        let (hidden, span) = match &difference {
            Difference::ExceptionAdded(entry) => {
                let excused = can_be_hidden.get(&*entry.fingerprint).copied();
                (Vec::from_iter(excused), entry.span.clone())
            }
            other => {
                let keyword = other.keyword();
                let span = file.text.find(keyword).map(|at| at..at + keyword.len());
                (
                    other.hidden(can_be_hidden.values().copied()),
                    span.unwrap_or_default(),
                )
            }
        };
        let change = PolicyChange {
            site: Site::file(&file.path, &file.text),
            span,
            words: difference.to_string(),
            hidden,
        };
        let what = |_: &Finding| Gained::Policy(difference.clone());
        all.extend(Gain::each(&Subject::PolicyChange(&change), what));
    }
    all
}
