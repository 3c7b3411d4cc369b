//! The requests of one action whose answer is higher in one access than in another.
//!
//! Where an answer differs, the grant that decides it on one side is one that the other side lacks
//! or has elsewhere in its order. So each such grant is a possible cause, and only the requests that
//! it decides are looked through. Unchanged grants cost nothing, however they are written.

use super::{
    decision::Access,
    examples,
    grant::{Grant, Test, first_match},
    pattern::{Match, Pattern},
    request::{Action, Answer, Bounds, Request},
    search::{self, Goal, Outcome},
};
use crate::document::difference;
use rustc_hash::FxHashSet;

/// The other side of a merge, and the access that both sides started from if there was one.
#[derive(Clone, Copy)]
pub struct Merged<'a> {
    pub side: &'a Access,
    pub base: Option<&'a Access>,
}

impl Merged<'_> {
    /// Whether that side raised a request to `result` itself, given a way to ask for its bounds.
    pub(super) fn made(&self, result: Bounds, ask: impl Fn(&Access) -> Bounds) -> bool {
        let side = ask(self.side);
        side.high >= result.high
            && self
                .base
                .map(ask)
                .is_none_or(|base| side != base && side.may_be_above(base))
    }
}

pub struct Rise<'a> {
    /// `None` if it can't be told.
    pub example: Option<Request>,
    /// The grants that decide on the lower and on the higher side.
    pub lower: Option<&'a Grant>,
    pub higher: Option<&'a Grant>,
    /// Whether each is missing on the other side.
    pub is_lower_gone: bool,
    pub is_higher_new: bool,
    /// A grant of the lower side that `higher` took the place of.
    pub replaced: Option<&'a Grant>,
    /// What became of `lower`, if only its exceptions changed.
    pub successor: Option<&'a Grant>,
    pub weakens_guard: bool,
}

/// An access's grants for one action, with those marked that the other access lacks in that place.
struct Side<'a> {
    access: &'a Access,
    grants: Vec<&'a Grant>,
    changed: FxHashSet<*const Grant>,
}

impl<'a> Side<'a> {
    fn new(access: &'a Access, action: Action) -> Self {
        let mut grants: Vec<&Grant> = access.grants(action).collect();
        // Among neighbours with one answer, order means nothing.
        for run in grants.chunk_by_mut(|one, other| one.answer == other.answer) {
            run.sort_by_key(|grant| (grant.pattern.is_any(), grant.pattern.source()));
        }
        Self {
            access,
            grants,
            changed: FxHashSet::default(),
        }
    }

    fn is_changed(&self, grant: &Grant) -> bool {
        self.changed.contains(&std::ptr::from_ref(grant))
    }

    /// The positions of the changed grants that some request can reach.
    fn causes(&self) -> impl Iterator<Item = usize> {
        let end = self
            .grants
            .iter()
            .position(|grant| grant.is_total())
            .map_or(self.grants.len(), |total| total + 1);
        (0..end).filter(|index| self.is_changed(self.grants[*index]))
    }
}

fn mark_changes<'a>(lower: &mut Side<'a>, higher: &mut Side<'a>) {
    let [old, new] =
        [&lower.grants, &higher.grants].map(|grants| grants.iter().map(|grant| grant.meaning()));
    let address = |grant: &&Grant| std::ptr::from_ref(*grant);
    for run in difference::runs(old, new) {
        lower
            .changed
            .extend(lower.grants[run.old].iter().map(address));
        higher
            .changed
            .extend(higher.grants[run.new].iter().map(address));
    }
}

fn have_same_grants(one: &Access, other: &Access, action: Action) -> bool {
    one.grants(action)
        .map(Grant::meaning)
        .eq(other.grants(action).map(Grant::meaning))
}

/// One rise for each cause, but none that the other side of a merge made.
pub fn rises<'a>(
    action: Action,
    lower: &'a Access,
    higher: &'a Access,
    merged: &'a [Merged<'a>],
) -> Vec<Rise<'a>> {
    let is_taken_over = |merged: &Merged| {
        have_same_grants(merged.side, higher, action)
            && merged
                .base
                .is_none_or(|base| have_same_grants(base, lower, action))
    };
    if have_same_grants(lower, higher, action) || merged.iter().any(is_taken_over) {
        return Vec::new();
    }
    let (mut lower, mut higher) = (Side::new(lower, action), Side::new(higher, action));
    mark_changes(&mut lower, &mut higher);
    let sides = Sides {
        action,
        lower,
        higher,
        merged,
    };
    let removed = sides.lower.causes().map(|index| (index, false));
    let added = sides.higher.causes().map(|index| (index, true));
    let mut budget = search::BUDGET;
    let mut seen = FxHashSet::default();
    let found = removed.chain(added).filter_map(|(index, is_added)| {
        let cause = Cause::new(&sides, index, is_added)?;
        budget += search::BUDGET_PER_GRANT;
        cause.rise(&mut budget)
    });
    found
        .filter(|rise| {
            seen.insert([rise.lower, rise.higher].map(|grant| grant.map(std::ptr::from_ref)))
        })
        .collect()
}

struct Sides<'a> {
    action: Action,
    lower: Side<'a>,
    higher: Side<'a>,
    merged: &'a [Merged<'a>],
}

impl Sides<'_> {
    /// A catch-all that stays gives way to a bounded allow as a matter of course, unless it held
    /// paths or commands to a list.
    fn is_weakened(&self, guard: &Grant, by: Option<&Grant>) -> bool {
        let is_limit = guard.answer == Answer::Denied && self.action <= Action::Write;
        guard.is_guard()
            && (!guard.is_total()
                || is_limit
                || self.lower.is_changed(guard)
                || by.is_none_or(Grant::is_total))
    }
}

/// A changed grant, and the requests that it decides on its own side.
struct Cause<'s, 'a> {
    sides: &'s Sides<'a>,
    grant: &'a Grant,
    is_added: bool,
    /// The grants before it, which such a request does not match.
    earlier: &'s [&'a Grant],
    /// The other side's grants that such a request can match.
    rivals: Vec<&'a Grant>,
    /// Whether only a rise that weakens a guard is wanted.
    needs_guard: bool,
}

impl<'s, 'a> Cause<'s, 'a> {
    fn new(sides: &'s Sides<'a>, index: usize, is_added: bool) -> Option<Self> {
        let (own, other) = if is_added {
            (&sides.higher, &sides.lower)
        } else {
            (&sides.lower, &sides.higher)
        };
        let grant = own.grants[index];
        if grant.answer
            == if is_added {
                Answer::Denied
            } else {
                Answer::Allowed
            }
        {
            return None;
        }
        let earlier = &own.grants[..index];
        let passed: FxHashSet<_> = earlier.iter().map(|grant| grant.reach()).collect();
        let rivals = other
            .grants
            .iter()
            .copied()
            .filter(|rival| !passed.contains(&rival.reach()))
            .collect();
        Some(Self {
            sides,
            grant,
            is_added,
            earlier,
            rivals,
            needs_guard: false,
        })
    }

    fn rise(mut self, budget: &mut usize) -> Option<Rise<'a>> {
        // An allow that was put above a guard weakens it, whatever else it allows.
        self.needs_guard = self.is_added
            && self
                .rivals
                .iter()
                .any(|rival| self.sides.is_weakened(rival, Some(self.grant)));
        let mut outcome = self.find(budget);
        if self.needs_guard && !matches!(outcome, Outcome::Found(_)) {
            self.needs_guard = false;
            outcome = self.find(budget);
        }
        match outcome {
            Outcome::None => None,
            Outcome::Found(example) => Some(self.shown_by(example)),
            Outcome::Unknown => Some(Rise {
                example: None,
                lower: Some(self.grant).filter(|_| !self.is_added),
                higher: Some(self.grant).filter(|_| self.is_added),
                is_lower_gone: !self.is_added,
                is_higher_new: self.is_added,
                replaced: None,
                successor: None,
                weakens_guard: false,
            }),
        }
    }

    fn find(&self, budget: &mut usize) -> Outcome {
        // What holds for any target that the grant matches needs no automaton.
        let given = |pattern: &Pattern| match () {
            () if pattern.is_any() || *pattern == self.grant.pattern => Match::Yes,
            () if self.grant.except.contains(pattern) => Match::No,
            () => Match::Maybe,
        };
        if !self.admits(&given) {
            return Outcome::None;
        }
        let action = self.sides.action;
        let other = if self.is_added {
            &self.sides.lower
        } else {
            &self.sides.higher
        };
        let changed = self
            .rivals
            .iter()
            .filter(|rival| other.is_changed(rival))
            .take(MAX_SUSPECTS);
        let suspects = changed.chain(
            self.rivals
                .iter()
                .filter(|rival| self.is_suspect(rival))
                .take(MAX_SUSPECTS),
        );
        let made = std::iter::once(&self.grant)
            .chain(suspects)
            .flat_map(|grant| examples::made_from(grant));
        if let Some(example) = examples::usual(action)
            .chain(made)
            .find(|request| self.is_met_by(request))
        {
            return Outcome::Found(example);
        }
        let accesses = self
            .sides
            .merged
            .iter()
            .flat_map(|merged| std::iter::once(merged.side).chain(merged.base));
        let grants = self.earlier.iter().chain(&self.rivals).copied();
        let grants = grants.chain(accesses.flat_map(|access| access.grants(action)));
        search::search(self.grant, grants, self, budget)
    }

    /// Whether a grant of the other side is likely to decide a request that rises.
    fn is_suspect(&self, rival: &Grant) -> bool {
        let (lower, higher) = if self.is_added {
            (rival, self.grant)
        } else {
            (self.grant, rival)
        };
        Bounds::from(higher.answer).may_be_above(lower.answer.into())
    }

    fn shown_by(&self, example: Request) -> Rise<'a> {
        let Sides { lower, higher, .. } = self.sides;
        let decider = |side: &Side<'a>| {
            let grants = side.access.decide(&example).grants;
            grants
                .iter()
                .find(|grant| side.is_changed(grant))
                .or(grants.first())
                .copied()
        };
        let (was, now) = (decider(lower), decider(higher));
        let is_higher_new = now.is_some_and(|now| higher.is_changed(now));
        let is_replaced = |old: &&Grant| {
            let Some(now) = now.filter(|now| now.answer == old.answer && is_higher_new) else {
                return false;
            };
            lower.is_changed(old)
                && examples::made_from(old)
                    .take(MAX_SUSPECTS)
                    .any(|request| now.pattern.covers(&request.target))
        };
        let succeeds = |new: &&Grant| {
            was.is_some_and(|was| {
                lower.is_changed(was) && (&was.pattern, was.answer) == (&new.pattern, new.answer)
            })
        };
        Rise {
            successor: higher
                .causes()
                .map(|index| higher.grants[index])
                .find(succeeds),
            lower: was,
            higher: now,
            is_lower_gone: was.is_some_and(|was| lower.is_changed(was)),
            is_higher_new,
            replaced: lower
                .causes()
                .map(|index| lower.grants[index])
                .take(MAX_SUSPECTS)
                .find(is_replaced),
            weakens_guard: was.is_some_and(|was| self.sides.is_weakened(was, now)),
            example: Some(example),
        }
    }
}

/// How many other grants lend their examples. The search finds whatever those miss.
const MAX_SUSPECTS: usize = 16;

impl Goal for Cause<'_, '_> {
    fn admits(&self, test: &Test) -> bool {
        if self.grant.matches(test) == Match::No
            || self
                .earlier
                .iter()
                .any(|grant| grant.matches(test) == Match::Yes)
        {
            return false;
        }
        let (other, deciding) = first_match(self.rivals.iter().copied(), test);
        let own = Bounds::from(self.grant.answer);
        let (lower, higher) = if self.is_added {
            (other, own)
        } else {
            (own, other)
        };
        let is_weakened = |rival: &&Grant| {
            self.is_suspect(rival) && self.sides.is_weakened(rival, Some(self.grant))
        };
        let is_made = |merged: &Merged| {
            let ask = |access: &Access| first_match(access.grants(self.sides.action), test).0;
            let is_certain = |access: &Access| ask(access).answer() != Answer::Unknown;
            is_certain(merged.side)
                && merged.base.is_none_or(is_certain)
                && merged.made(higher, ask)
        };
        higher.may_be_above(lower)
            && (!self.needs_guard || deciding.iter().any(is_weakened))
            && !self.sides.merged.iter().any(is_made)
    }

    fn confirms(&self, request: &Request) -> bool {
        let ask = |access: &Access| access.decide(request).bounds;
        let higher = ask(self.sides.higher.access);
        higher.is_above(ask(self.sides.lower.access))
            && !self
                .sides
                .merged
                .iter()
                .any(|merged| merged.made(higher, ask))
    }
}
