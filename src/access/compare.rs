//! All that differs between two accesses: answers, autoruns and confinement.

use super::{
    change::{Change, Changed, Direction, Gap},
    decision::{Access, Confinement, Hold, ONLY_THOSE},
    grant::Grant,
    request::{Action, Answer},
    rises::{Merged, Rise, rises},
    starts::started,
};
use rustc_hash::FxHashSet;

/// What `after` lets through, or may, that `before` does not, and that no side in `merged` made.
pub fn widenings(before: &Access, after: &Access, merged: &[Merged]) -> Vec<Change> {
    let answers = Action::GRANTED.into_iter().flat_map(|action| {
        rises(action, before, after, merged)
            .into_iter()
            .map(move |rise| of_rise(action, rise, before, after))
    });
    let mut changes: Vec<Change> = Vec::new();
    for change in answers
        .chain(started(before, after, merged))
        .chain(unconfined(before, after, merged))
    {
        // A mode or a list decides through several grants, and is still one cause.
        let is_repeat = |known: &Change| {
            (known.action(), known.direction, &known.was, &known.now)
                == (change.action(), change.direction, &change.was, &change.now)
                && known.weakens_guard >= change.weakens_guard
                && change.start.is_none()
        };
        if !changes.iter().any(is_repeat) {
            changes.push(change);
        }
    }
    changes
}

/// What `before` certainly lets through and `after` does not.
pub fn narrowings(before: &Access, after: &Access, merged: &[Merged]) -> Vec<Change> {
    let certain = widenings(after, before, &[])
        .into_iter()
        .filter(|change| change.direction == Direction::Wider);
    // A merge only answers for a narrowing that every side lacks.
    let is_own = |change: &Change| {
        merged.iter().all(|merged| match &change.what {
            Changed::Answer { example, .. } => example.iter().all(|it| {
                merged
                    .side
                    .decide(it)
                    .bounds
                    .is_above(after.decide(it).bounds)
            }),
            Changed::Confinement(gap) => gap.is_in(merged.side),
        })
    };
    certain.filter(is_own).map(reversed).collect()
}

fn reversed(change: Change) -> Change {
    let what = match change.what {
        Changed::Answer {
            action,
            example,
            before,
            after,
        } => Changed::Answer {
            action,
            example,
            before: after,
            after: before,
        },
        confinement => confinement,
    };
    Change {
        direction: Direction::Narrower,
        what,
        was: change.now,
        now: change.was,
        weakens_guard: false,
        start: change.start,
    }
}

fn of_rise(action: Action, rise: Rise, before: &Access, after: &Access) -> Change {
    let quote = |grant: Option<&Grant>| grant.and_then(|grant| grant.quote.clone());
    let answer = |access: &Access, grant: Option<&Grant>| match &rise.example {
        Some(example) => access.decide(example).answer(),
        None => grant.map_or(Answer::Unknown, |grant| grant.answer),
    };
    let taken_away = quote(rise.lower.filter(|_| rise.is_lower_gone)).or(quote(rise.replaced));
    let was = taken_away.or(quote(rise.lower.filter(|_| rise.weakens_guard)));
    // Where only a default gave way, the line that decides now is all there is to show.
    let now = quote(rise.higher.filter(|_| rise.is_higher_new || was.is_none()));
    Change {
        direction: if rise.example.is_some() {
            Direction::Wider
        } else {
            Direction::Unknown
        },
        was,
        now: now.or(quote(rise.successor)),
        weakens_guard: rise.weakens_guard,
        start: None,
        what: Changed::Answer {
            action,
            before: answer(before, rise.lower),
            after: answer(after, rise.higher),
            example: rise.example,
        },
    }
}

fn joined(access: &Access) -> FxHashSet<&str> {
    let parts = access.confinement.iter();
    let joined = parts.filter(|part| part.hold == Hold::Joins);
    joined.map(|part| part.name.as_str()).collect()
}

fn unconfined<'a>(
    before: &'a Access,
    after: &'a Access,
    merged: &'a [Merged],
) -> impl Iterator<Item = Change> {
    let has_fewer = joined(after).len() < joined(before).len();
    let gone = before
        .confinement
        .iter()
        .filter(|part| part.hold == Hold::Holds || part.hold == Hold::Joins && has_fewer)
        .map(|part| {
            let lifted = after
                .confinement
                .iter()
                .find(|now| now.name == part.name && now.hold == Hold::Lifted);
            let narrowed = after.confinement.iter().find_map(|now| {
                let condition = now
                    .name
                    .strip_prefix(&part.name)?
                    .strip_prefix(ONLY_THOSE)?;
                (now.hold == Hold::Holds).then(|| format!("all but those{ONLY_THOSE}{condition}"))
            });
            (
                Gap {
                    name: part.name.clone(),
                    lets: narrowed,
                },
                part.quote.clone(),
                lifted.and_then(|now| now.quote.clone()),
            )
        });
    let opened = after
        .confinement
        .iter()
        .filter_map(|part| match &part.hold {
            Hold::Lets(what) => Some((
                Gap {
                    name: part.name.clone(),
                    lets: Some(what.clone()),
                },
                None,
                part.quote.clone(),
            )),
            _ => None,
        });
    let is_new = move |gap: &Gap| {
        let is_made = |merged: &Merged| {
            gap.is_in(merged.side) && !merged.base.is_some_and(|base| gap.is_in(base))
        };
        gap.is_in(after) && !gap.is_in(before) && !merged.iter().any(is_made)
    };
    let mut gaps: Vec<_> = gone.chain(opened).filter(|(gap, ..)| is_new(gap)).collect();
    // A sandbox that goes takes its parts with it.
    let wholes: Vec<Gap> = gaps.iter().map(|(gap, ..)| gap.clone()).collect();
    gaps.retain(|(gap, ..)| !wholes.iter().any(|whole| gap.is_part_of(whole)));
    // The hooks that are left, or that now see fewer calls, may still block all that was blocked.
    let joined = joined(before);
    let is_partly_left = move |gap: &Gap| {
        let whole = gap.name.split(ONLY_THOSE).next();
        let is_part = |part: &Confinement| {
            part.hold == Hold::Holds && part.name.split(ONLY_THOSE).next() == whole
        };
        joined.contains(gap.name.as_str()) || after.confinement.iter().any(is_part)
    };
    gaps.into_iter().map(move |(gap, was, now)| Change {
        direction: Direction::Wider,
        weakens_guard: gap.lets.is_none() && !is_partly_left(&gap),
        start: None,
        what: Changed::Confinement(gap),
        was,
        now,
    })
}
