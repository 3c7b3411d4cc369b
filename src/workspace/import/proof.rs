//! How an agent's answers would differ once it is compiled.

use crate::{
    access::{self, Answer, Change, Changed},
    harness::Reading,
    model::Capability,
};

/// The first request that `after` would let through, or might, and `before` does not.
pub fn rise(before: &Reading, after: &Reading) -> Option<String> {
    let changes = access::widenings(&before.access, &after.access, &[]);
    changes.first().map(words)
}

/// A request for each action that `after` would hold back further.
pub fn falls(before: &Reading, after: &Reading) -> Option<String> {
    let mut changes = access::narrowings(&before.access, &after.access, &[]);
    changes.dedup_by_key(|change| change.action());
    let each: Vec<String> = changes.iter().map(words).collect();
    (!each.is_empty()).then(|| each.join("; "))
}

/// Whether `original` is held to less of some capability than a role's own keys can say.
pub fn has_limit_beyond(original: &Reading, plain: &Reading) -> bool {
    let is_limit = |change: &Change| match change.what {
        Changed::Answer { action, before, .. } if !change.weakens_guard => {
            let is_held = |capability| original.capabilities().has(capability);
            before != Answer::Asked && Capability::of(action).is_some_and(is_held)
        }
        _ => true,
    };
    let changes = access::widenings(&original.access, &plain.access, &[]);
    changes.iter().any(is_limit)
}

fn words(change: &Change) -> String {
    match &change.what {
        Changed::Answer {
            example: Some(example),
            before,
            after,
            ..
        } => format!(
            "`{example}` would go from {} to {}",
            before.name(),
            after.name()
        ),
        Changed::Answer { action, .. } => format!("what it may {} could widen", action.name()),
        Changed::Confinement(gap) => gap.words(change.direction),
    }
}
