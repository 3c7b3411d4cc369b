//! The figures of each month. They rest on all of the history before its end, so no window changes them.

use super::{
    audit::{Effect, Event, Month, Move},
    compliance::Compliance,
    lifetimes::Life,
    walk::Route,
    window::Window,
};
use crate::{check::Judge, model::Severity};
use jiff::{Timestamp, civil::Date};
use rustc_hash::FxHashSet;

/// With the window's first month, they make a year.
const MONTHS_BEFORE: usize = 11;

pub struct Calendar {
    /// The last moment of the month before the first, and then of each month. The very last is the window's end.
    pub ends: Vec<Timestamp>,
    /// How many of the months lie before the window.
    pub before: usize,
}

impl Calendar {
    pub fn new(window: &Window, since: Timestamp, first_commit: Option<Timestamp>) -> Self {
        // A window of many years starts with the repository, not with years of empty rows.
        let is_long = since.duration_until(window.until).as_hours() > 24 * 800;
        let start = first_commit.filter(|_| is_long).unwrap_or(since);
        let first_day = window.day(start.clamp(since, window.until));

        let previous_end = |day: &Date| day.first_of_month().yesterday().ok();
        let oldest = window.day(first_commit.unwrap_or(window.until));
        let earlier = std::iter::successors(previous_end(&first_day), previous_end);
        let before = earlier
            .clone()
            .take(MONTHS_BEFORE)
            .take_while(|end| *end >= oldest)
            .count();
        let mut ends: Vec<Timestamp> = earlier
            .take(before + 1)
            .map(|day| window.end_of(day))
            .collect();
        ends.resize(before + 1, Timestamp::MIN);
        ends.reverse();

        let next = |day: &Date| day.last_of_month().tomorrow().ok();
        let days = std::iter::successors(Some(first_day), next);
        let inside = days.take_while(|day| *day <= window.day(window.until));
        ends.extend(inside.map(|day| window.end_of(day.last_of_month()).min(window.until)));
        Self { ends, before }
    }

    /// The position of a moment's month.
    fn month_of(&self, moment: Timestamp) -> Option<usize> {
        self.ends
            .partition_point(|end| *end < moment)
            .checked_sub(1)
    }

    /// `measured` go with `ends`.
    pub fn months(&self, route: Route, measured: &[Compliance], lives: &[Life]) -> Vec<Month> {
        let mut months = Vec::new();
        for (end, [before, after]) in self.ends[1..].iter().zip(measured.array_windows()) {
            months.push(Month {
                month: route.window.day(*end).strftime("%Y-%m").to_string(),
                share: after.share,
                introduced: 0,
                fixed: 0,
                moves: moves(route, before, after, lives),
            });
        }
        for (arrived, left) in turnover(route, lives) {
            if let Some(month) = arrived.and_then(|date| self.month_of(date)) {
                months[month].introduced += 1;
            }
            if let Some(month) = left.and_then(|date| self.month_of(date)) {
                months[month].fixed += 1;
            }
        }
        months
    }
}

/// When each finding but a note reached the audited branch, and when it left it.
pub fn turnover(
    route: Route,
    lives: &[Life],
) -> impl Iterator<Item = (Option<Timestamp>, Option<Timestamp>)> {
    let judge = Judge::of(route.current);
    let is_counted = move |life: &&Life| {
        !life.is_repeat
            && judge
                .severity(&life.first)
                .is_some_and(|severity| severity != Severity::Note)
    };
    let dates = move |life: &Life| {
        (
            life.introduced.map(|commit| route.selection.landed[commit]),
            life.left,
        )
    };
    lives.iter().filter(is_counted).map(dates)
}

/// What began or ceased to count against compliance between two months' ends.
fn moves(route: Route, before: &Compliance, after: &Compliance, lives: &[Life]) -> Vec<Move> {
    let set = |lives: &[usize]| lives.iter().copied().collect::<FxHashSet<usize>>();
    let (was_fault, was_excused) = (set(&before.faults), set(&before.excused));
    let (is_fault, is_excused) = (set(&after.faults), set(&after.excused));
    let mut moves = Vec::new();
    let mut add = |life: usize, effect: Effect, commit: Option<usize>| {
        let finding = &lives[life].first;
        moves.push(Move {
            effect,
            rule: finding.rule,
            path: finding.path.clone(),
            agent: finding.agent.clone(),
            fingerprint: finding.fingerprint.clone(),
            event: commit.map(|commit| Event::from(&route.commits[commit])),
        });
    };
    let landed_between = |commit: &usize| {
        let landed = route.selection.landed[*commit];
        before.moment < landed && landed <= after.moment
    };
    for &life in after.faults.iter().filter(|life| !was_fault.contains(life)) {
        match lives[life].introduced.filter(landed_between) {
            None if was_excused.contains(&life) => add(life, Effect::ExceptionEnded, None),
            commit => add(life, Effect::Introduced, commit),
        }
    }
    for &life in before.faults.iter().filter(|life| !is_fault.contains(life)) {
        match lives[life].ended.filter(landed_between) {
            None if is_excused.contains(&life) => add(life, Effect::Accepted, None),
            commit => add(life, Effect::Fixed, commit),
        }
    }
    moves
}
