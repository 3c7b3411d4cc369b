//! The autoruns of one access that another lacks, asks about, or has with other scripts.

use super::{
    autorun::{Autorun, AutorunKind},
    change::{Change, Changed, Direction, Start},
    decision::Access,
    request::{Action, Answer, Request},
    rises::Merged,
};
use rustc_hash::FxHashSet;

pub(super) fn started(before: &Access, after: &Access, merged: &[Merged]) -> Vec<Change> {
    let mut seen = FxHashSet::default();
    let mut changes = Vec::new();
    for (position, autorun) in after.autoruns.iter().enumerate() {
        let is_in = |access: &Access| {
            let mut likeliest_first = access
                .autoruns
                .get(position)
                .into_iter()
                .chain(&access.autoruns);
            likeliest_first.any(|known| known.covers(autorun))
        };
        let is_made = |merged: &Merged| is_in(merged.side) && !merged.base.is_some_and(is_in);
        let is_old =
            autorun.answer == Answer::Denied || is_in(before) || merged.iter().any(is_made);
        if !is_old
            && seen.insert((
                &autorun.target,
                autorun.scripts.first().map(|it| &it.source.path),
            ))
        {
            changes.extend(change(autorun, before, after));
        }
    }
    changes
}

fn change(autorun: &Autorun, before: &Access, after: &Access) -> Option<Change> {
    let request = Request::new(Action::Start, &autorun.target);
    let [was, is] = [before, after].map(|access| access.decide(&request).bounds);
    let namesakes = before
        .autoruns
        .iter()
        .filter(|known| known.target == autorun.target);
    let earlier =
        namesakes.max_by_key(|known| (known.answer, known.quote.path() == autorun.quote.path()));
    // A marketplace that an earlier plug-in came from.
    if autorun.kind == AutorunKind::Plugin
        && earlier.is_none()
        && was.high != Answer::Denied
        && !before.has_unread_autoruns
    {
        return None;
    }
    let edited = earlier
        .filter(|earlier| earlier.answer >= autorun.answer)
        .and_then(|earlier| autorun.script_unlike(earlier));
    let line = autorun
        .because
        .as_ref()
        .filter(|_| earlier.is_some())
        .unwrap_or(&autorun.quote);
    // A request names only part of a command line, so none tells a shortened one from what it was.
    let rises = is.is_above(was);
    Some(Change {
        direction: if rises {
            Direction::Wider
        } else {
            Direction::Unknown
        },
        what: Changed::Answer {
            action: Action::Start,
            example: rises.then_some(request),
            before: was.answer(),
            after: is.answer(),
        },
        was: earlier
            .filter(|_| edited.is_none())
            .and_then(|earlier| earlier.because.clone()),
        now: Some(
            edited
                .filter(|script| autorun.runs(script))
                .map_or(line.clone(), |script| script.source.quote(0..0)),
        ),
        weakens_guard: false,
        start: Some(Box::new(Start {
            autorun: autorun.clone(),
            is_on_both_sides: earlier.is_some_and(|earlier| earlier.answer != Answer::Denied),
            edited: edited.cloned(),
        })),
    })
}
