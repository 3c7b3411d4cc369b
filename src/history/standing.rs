//! Whether what a change let through is still let through in a later commit.

use crate::{
    access::Access,
    check::{Actor, Assessment, Comparison, Gain, Gained, Holder},
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A gain that has not been taken back.
#[derive(Clone)]
pub struct Standing {
    pub life: usize,
    pub gain: Arc<Gain>,
    /// The path and the name that its agent now has, if it is an agent's.
    whose: Option<Arc<(String, String)>>,
}

/// What became of the actors of one parent in a commit.
pub struct Fates<'a> {
    parent: &'a Assessment,
    child: &'a Assessment,
    /// Each agent that the commit touched, by its earlier path and name.
    agents: FxHashMap<(&'a str, &'a str), Option<Holder<'a>>>,
    /// The other actors that were asked about; `None` for one that is gone.
    sessions: FxHashMap<Actor, Option<Access>>,
}

impl<'a> Fates<'a> {
    pub fn new(comparison: &Comparison<'a>, child: &'a Assessment) -> Self {
        let fate = |(before, after): &(Option<Holder<'a>>, Option<Holder<'a>>)| {
            before.map(|before| ((before.path, before.name), *after))
        };
        Self {
            parent: comparison.parent,
            child,
            agents: comparison.holders.iter().filter_map(fate).collect(),
            sessions: FxHashMap::default(),
        }
    }

    /// Whether the actor's access passes `test`. `holder` is the agent, where the commit touched it.
    fn has(
        &mut self,
        actor: &Actor,
        holder: Option<Holder>,
        test: impl Fn(&Access) -> bool,
    ) -> bool {
        let child = self.child;
        let project = holder.map_or(&actor.project, |holder| &holder.agent().project);
        if let Some(name) = holder.map(|holder| holder.name).or(actor.agent()) {
            let namesakes = child.holders_named(actor.harness, project, name);
            // A harness may know the agent only from another's folder.
            let borrowed = holder.iter().flat_map(|holder| holder.borrowed);
            let mut readings = namesakes
                .filter_map(|holder| holder.reading)
                .chain(borrowed);
            return readings
                .any(|reading| reading.harness == actor.harness && test(&reading.access));
        }
        let session = self.sessions.entry(actor.clone()).or_insert_with(|| {
            child
                .access_of(actor)
                .filter(|_| child.snapshot().has_folder(project))
        });
        session.as_ref().is_some_and(test)
    }
}

impl Standing {
    pub fn new(life: usize, gain: &Gain) -> Self {
        let name = gain.finding.agent.clone();
        Self {
            life,
            gain: Arc::new(gain.clone()),
            whose: name.map(|name| Arc::new((gain.finding.owner.clone(), name))),
        }
    }

    /// Tells a gain from the others that stand beside it.
    pub fn offence(&self) -> (&str, &str) {
        let (fingerprint, owner) = Self::offence_of(&self.gain);
        (
            fingerprint,
            self.whose.as_ref().map_or(owner, |whose| &whose.0),
        )
    }

    pub fn offence_of(gain: &Gain) -> (&str, &str) {
        (&gain.finding.fingerprint, &gain.finding.owner)
    }

    /// The gain in the commit after the one in which it last stood; `None` if it is gone.
    pub fn follow(&self, fates: &mut Fates) -> Option<Self> {
        let holder = match &self.whose {
            None => None,
            Some(whose) => match fates.agents.get(&(&*whose.0, &*whose.1)) {
                None => return Some(self.clone()),
                Some(after) => Some((*after)?),
            },
        };
        let whose =
            |holder: Holder| Arc::new((holder.agent().path.to_string(), holder.name.to_owned()));
        self.stands(fates, holder).then(|| Self {
            whose: holder.map(whose),
            ..self.clone()
        })
    }

    fn stands(&self, fates: &mut Fates, holder: Option<Holder>) -> bool {
        let config = fates.child.config();
        match &self.gain.what {
            Gained::Capability(capability) => holder.is_none_or(|holder| {
                let states_it = |it: &Holder| it.stated().has(*capability) && !it.is_generated();
                holder.unit.holders().iter().any(states_it)
            }),
            Gained::Answer(actor, request, answer) => {
                fates.has(actor, holder, |access| access.reaches(request, *answer))
            }
            Gained::Confinement(actor, gap) => fates.has(actor, holder, |access| gap.is_in(access)),
            Gained::Policy(difference) => difference.stands_in(config),
            // A weakened core stands until it is locked and strengthened again.
            Gained::Core => {
                !config.core.locked
                    || fates
                        .parent
                        .config()
                        .core
                        .loosened_from(&config.core)
                        .is_empty()
            }
            Gained::Other => {
                holder.is_some()
                    || fates
                        .child
                        .snapshot()
                        .files
                        .contains_key(&*self.gain.finding.path)
            }
        }
    }
}
