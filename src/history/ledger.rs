//! Who gave or removed which capability, and who changed the policy.

use super::audit::{Change, Event, PermissionChange, PolicyChange};
use crate::{
    check::{self, Assessment, Comparison, Difference, Holder},
    model::{Capabilities, Config, Core},
};
use jiff::Timestamp;
use rustc_hash::FxHashSet;

fn bypasses(holder: &Holder) -> bool {
    holder.reading.is_some_and(|reading| reading.bypasses() > 0)
}

/// What the step changed against every parent, so that a merge only answers for its own changes.
pub fn permission_changes<'a>(
    child: &'a Assessment,
    comparisons: &[Comparison<'a>],
    event: &Event,
    current: &Config,
) -> Vec<PermissionChange> {
    let pairs = match comparisons.first() {
        Some(first) => first.holders.clone(),
        None => child
            .units
            .iter()
            .flat_map(|unit| unit.holders())
            .map(|holder| (None, Some(holder)))
            .collect(),
    };
    let others = comparisons.get(1..).unwrap_or_default();
    let entries = pairs.into_iter().filter_map(|(before, after)| {
        let holder = after.or(before)?;
        let is_counted = (holder.reading.is_some() || holder.agent().valid_role().is_some())
            && holder.is_readable()
            && !holder.unit.is_excluded
            && !current.exclude.matches(holder.path)
            && current
                .paths
                .cover_either(holder.path, Some(&holder.agent().path));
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
            generated: holder.is_generated(),
            previous_agent: previous.map(|old| old.agent().name.clone()),
            previous_path: previous.map(|old| old.path.to_owned()),
        })
    });
    entries.collect()
}

/// For a merge, likewise only what differs from every parent.
pub fn policy_changes(
    child: &Assessment,
    comparisons: &[Comparison],
    event: &Event,
    landed: Timestamp,
) -> Vec<PolicyChange> {
    let file = child.config_file();
    let is_unchanged =
        |comparison: &Comparison| std::sync::Arc::ptr_eq(comparison.parent.config_file(), file);
    if !file.faults.is_empty() || comparisons.iter().any(is_unchanged) {
        return Vec::new();
    }
    let mut each = comparisons
        .iter()
        .map(|comparison| differences(comparison.parent.config(), &file.config));
    let mut common = each.next().unwrap_or_else(|| {
        differences(
            &Config::default().under(file.config.policy.as_ref()),
            &file.config,
        )
    });
    for other in each {
        let other: FxHashSet<_> = other.into_iter().collect();
        common.retain(|difference| other.contains(difference));
    }
    let change = |(kind, about, description)| PolicyChange {
        event: Some(event.clone()),
        effective: landed,
        kind,
        about,
        description,
    };
    common.into_iter().map(change).collect()
}

/// Each with its kind, what it is about, and in words.
fn differences(before: &Config, after: &Config) -> Vec<(&'static str, String, String)> {
    let described = check::differences(before, after)
        .into_iter()
        .map(|difference| {
            let kind = match difference {
                Difference::Severity(..) if difference.loosens() => "rule-lowered",
                Difference::Severity(..) => "rule-raised",
                Difference::ExceptionAdded(_) => "exception-added",
                Difference::ExceptionRemoved(_) => "exception-removed",
                Difference::Excluded(_) => "exclusion-added",
                Difference::GlobDropped(_) => "scope-narrowed",
            };
            (
                kind,
                difference.keyword().to_owned(),
                difference.to_string(),
            )
        });
    let of_core = core_difference(&before.core, &after.core);
    let of_core = of_core.map(|(kind, description)| (kind, String::new(), description));
    described.chain(of_core).collect()
}

fn core_difference(before: &Core, after: &Core) -> Option<(&'static str, String)> {
    let reason = if after.reason.is_empty() {
        String::new()
    } else {
        format!(" (reason: {})", after.reason)
    };
    let weakened = after.loosened_from(before);
    if !weakened.is_empty() {
        return Some((
            "core-weakened",
            format!("the core was weakened: {}{reason}", weakened.join("; ")),
        ));
    }
    let lock = if after.locked { "locked" } else { "not locked" };
    let strengthened = format!(
        "the core was strengthened: {lock}, ceiling {}{reason}",
        after.ceiling()
    );
    (!before.loosened_from(after).is_empty()).then_some(("core-strengthened", strengthened))
}
