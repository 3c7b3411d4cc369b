//! Whether what a change let through is still let through in a later commit.

use crate::{
    check::{Assessment, Comparison, Gain, Gained, Holder},
    harness,
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A gain that has not been taken back.
#[derive(Clone)]
pub struct Standing {
    pub life: usize,
    gain: Arc<Gain>,
    /// The path and the name that its agent now has, if it is an agent's.
    whose: Option<Arc<(String, String)>>,
}

/// What became of each agent that a commit touched, by its earlier path and name.
pub struct Fates<'a>(FxHashMap<(&'a str, &'a str), Option<Holder<'a>>>);

impl<'a> Fates<'a> {
    pub fn new(comparison: &Comparison<'a>) -> Self {
        Self(
            comparison
                .holders
                .iter()
                .filter_map(|(before, after)| {
                    Some(((before.as_ref()?.path, before.as_ref()?.name), *after))
                })
                .collect(),
        )
    }
}

impl Standing {
    pub fn new(life: usize, gain: &Gain) -> Self {
        let whose = gain
            .finding
            .agent
            .clone()
            .map(|name| Arc::new((gain.finding.owner.clone(), name)));
        Self {
            life,
            gain: Arc::new(gain.clone()),
            whose,
        }
    }

    /// The gain in `child`, which follows the commit in which it last stood; `None` if it is gone.
    pub fn follow(&self, fates: &Fates, parent: &Assessment, child: &Assessment) -> Option<Self> {
        let holder = match self
            .whose
            .as_ref()
            .map(|whose| fates.0.get(&(&*whose.0, &*whose.1)))
        {
            Some(None) => return Some(self.clone()),
            Some(Some(after)) => Some((*after)?),
            None => None,
        };
        let stands = match &self.gain.what {
            Gained::Capability(capability) => holder.is_none_or(|holder| {
                holder
                    .unit
                    .holders()
                    .iter()
                    .any(|it| it.stated().has(*capability) && !it.is_generated())
            }),
            Gained::Answer(actor, request, answer) => {
                let name = holder.map(|holder| holder.name).or(actor.agent.as_deref());
                let project = holder.map_or(&actor.project, |holder| &holder.agent().project);
                match name {
                    None => {
                        child
                            .session(harness::named(actor.harness)?, project)
                            .decide(request)
                            .answer()
                            >= *answer
                    }
                    Some(name) => {
                        let mut readings = child
                            .holders_named(actor.harness, project, name)
                            .filter_map(|holder| holder.reading);
                        readings.any(|reading| reading.access.decide(request).answer() >= *answer)
                    }
                }
            }
            Gained::Confinement(actor, gap) if holder.is_none() => {
                gap.is_in(&child.session(harness::named(actor.harness)?, &actor.project))
            }
            Gained::Policy(difference) => difference.stands_in(child.config()),
            // A weakened core stands until it is locked and strengthened again.
            Gained::Core => {
                !child.config().core.locked
                    || parent
                        .config()
                        .core
                        .loosened_from(&child.config().core)
                        .is_empty()
            }
            Gained::Confinement(..) | Gained::Other => true,
        };
        let whose = holder
            .map(|holder| Arc::new((holder.agent().path.to_string(), holder.name.to_owned())));
        stands.then(|| Self {
            whose,
            ..self.clone()
        })
    }
}
