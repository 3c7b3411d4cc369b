//! Who gave or removed which capability, and who changed the policy.

use super::{Change, Event, PermissionChange, PolicyChange};
use crate::{
    check::{Holder, Step},
    model::{Capabilities, Config, Severity},
    rules,
};

fn bypasses(holder: &Holder) -> bool {
    holder.reading.is_some_and(|reading| reading.bypasses() > 0)
}

/// What the step changed against every parent, so that a merge only answers for its own changes.
pub fn permission_changes(step: &Step, event: &Event, current: &Config) -> Vec<PermissionChange> {
    let pairs = match step.comparisons.first() {
        Some(first) => first.holders.clone(),
        None => step
            .child
            .units
            .iter()
            .flat_map(|unit| unit.holders())
            .map(|holder| (None, Some(holder)))
            .collect(),
    };
    let others = step.comparisons.get(1..).unwrap_or_default();
    let entries = pairs.into_iter().filter_map(|(before, after)| {
        let holder = after.or(before)?;
        let is_counted = (holder.reading.is_some() || holder.agent().valid_role().is_some())
            && !holder.unit.is_excluded
            && !current.exclude.matches(holder.path);
        // An unreadable file's capabilities are unknown, which is not the same as lost.
        let earlier: Vec<Holder> = match after.filter(|_| is_counted) {
            Some(after) => others
                .iter()
                .map(|other| other.earlier(&after))
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .chain([before])
                .flatten()
                .collect(),
            None => {
                let is_removed = |(old, new): &(Option<Holder>, Option<Holder>)| {
                    new.is_none()
                        && old.is_some_and(|old| {
                            (old.path, &old.agent().name) == (holder.path, &holder.agent().name)
                        })
                };
                (is_counted
                    && others
                        .iter()
                        .all(|other| other.holders.iter().any(is_removed)))
                .then(|| vec![holder])?
            }
        };
        let capabilities = after.map_or(Capabilities::NONE, |after| after.capabilities());
        let gained = capabilities
            - earlier
                .iter()
                .map(Holder::capabilities)
                .collect::<Capabilities>();
        let lost = earlier
            .iter()
            .map(Holder::capabilities)
            .reduce(|all, each| all & each)
            .unwrap_or_default()
            - capabilities;
        let is_renamed =
            |old: &Holder| (old.path, &old.agent().name) != (holder.path, &holder.agent().name);
        let previous = earlier.last().filter(|_| earlier.iter().all(is_renamed));
        let bypasses_approval =
            after.is_some_and(|after| bypasses(&after)) && !earlier.iter().any(bypasses);
        let change = match after {
            None => Change::Removed,
            Some(_) if earlier.is_empty() => Change::Added,
            Some(_) if previous.is_some() => Change::Renamed,
            Some(_) if (gained | lost).is_empty() && !bypasses_approval => return None,
            Some(_) => Change::Changed,
        };
        Some(PermissionChange {
            event: event.clone(),
            agent: holder.agent().name.clone(),
            harness: holder.harness(),
            path: holder.path.to_owned(),
            change,
            gained,
            lost,
            capabilities,
            bypasses_approval,
            generated: holder.is_generated,
            previous_agent: previous.map(|old| old.agent().name.clone()),
            previous_path: previous.map(|old| old.path.to_owned()),
        })
    });
    entries.collect()
}

/// The same rule for merges: only what differs from every parent.
pub fn policy_changes(step: &Step, event: &Event) -> Vec<PolicyChange> {
    let scope = &step.child.scope;
    if !scope.faults.is_empty()
        || step
            .comparisons
            .iter()
            .any(|comparison| std::sync::Arc::ptr_eq(&comparison.parent.scope, scope))
    {
        return Vec::new();
    }
    let mut each = step
        .comparisons
        .iter()
        .map(|comparison| differences(&comparison.parent.scope.config, &scope.config));
    let mut common = each
        .next()
        .unwrap_or_else(|| differences(&Config::default(), &scope.config));
    each.for_each(|other| common.retain(|difference| other.contains(difference)));
    common
        .into_iter()
        .map(|(kind, description)| PolicyChange {
            event: Some(event.clone()),
            effective: event.date,
            kind,
            description,
        })
        .collect()
}

fn differences(before: &Config, after: &Config) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    for rule in rules::RULES {
        let [was, is] = [before, after].map(|config| {
            config
                .rules
                .get(rule.id)
                .copied()
                .unwrap_or(Some(rule.severity))
        });
        let name = |level: Option<Severity>| level.map_or("off", Severity::name);
        if was != is {
            let is_lower = is.is_none() || was.is_some() && is > was;
            found.push((
                if is_lower {
                    "rule-lowered"
                } else {
                    "rule-raised"
                },
                format!("{} went from {} to {}", rule.id, name(was), name(is)),
            ));
        }
    }
    for added in after
        .accepted
        .iter()
        .filter(|entry| !before.accepted.contains(entry))
    {
        let until = added
            .until
            .map(|day| format!(" until {day}"))
            .unwrap_or_default();
        found.push((
            "exception-added",
            format!("accepted {}{until}: {}", added.fingerprint, added.reason),
        ));
    }
    for removed in before.accepted.iter().filter(|entry| {
        after
            .accepted
            .iter()
            .all(|kept| kept.fingerprint != entry.fingerprint)
    }) {
        found.push((
            "exception-removed",
            format!(
                "no longer accepts {}: {}",
                removed.fingerprint, removed.reason
            ),
        ));
    }
    let excluded = after
        .exclude
        .patterns
        .iter()
        .filter(|pattern| !before.exclude.patterns.contains(pattern));
    found.extend(excluded.map(|pattern| ("exclusion-added", format!("excluded {pattern}"))));
    let [was, is] = [before, after].map(|config| {
        config
            .agents
            .iter()
            .flat_map(|(_, globs)| &globs.patterns)
            .collect::<Vec<_>>()
    });
    found.extend(
        was.iter()
            .filter(|pattern| !is.contains(pattern))
            .map(|pattern| {
                (
                    "scope-narrowed",
                    format!("no longer looks for agents in {pattern}"),
                )
            }),
    );
    let reason = if after.core.reason.is_empty() {
        String::new()
    } else {
        format!(" (reason: {})", after.core.reason)
    };
    let weakened = after.core.loosened_from(&before.core);
    if !weakened.is_empty() {
        found.push((
            "core-weakened",
            format!("the core was weakened: {}{reason}", weakened.join("; ")),
        ));
    } else if !before.core.loosened_from(&after.core).is_empty() {
        let lock = if after.core.locked {
            "locked"
        } else {
            "not locked"
        };
        found.push((
            "core-strengthened",
            format!(
                "the core was strengthened: {lock}, ceiling {}{reason}",
                after.core.ceiling()
            ),
        ));
    }
    found
}
