//! Which commits belong to a window, however wrong some of their dates are.

use super::window::Window;
use crate::snapshot::{Commit, Oid};
use jiff::Timestamp;
use rustc_hash::FxHashMap;

/// All by position in the list of commits, in which parents come first.
pub struct Selection {
    pub parents: Vec<Vec<usize>>,
    /// The commit's date, but never earlier than a parent's.
    pub dates: Vec<Timestamp>,
    pub is_inside: Vec<bool>,
    /// A shallow clone left its parents out.
    pub is_cut: Vec<bool>,
    /// The first parents of the tip, oldest first.
    pub main_line: Vec<usize>,
}

impl Selection {
    pub fn new(commits: &[Commit], shallow_boundary: &[Oid], window: &Window) -> Self {
        let now = Timestamp::now();
        let positions: FxHashMap<Oid, usize> = commits
            .iter()
            .enumerate()
            .map(|(position, commit)| (commit.id, position))
            .collect();
        let parents: Vec<Vec<usize>> = commits
            .iter()
            .map(|commit| {
                commit
                    .parents
                    .iter()
                    .filter_map(|id| positions.get(id).copied())
                    .collect()
            })
            .collect();
        let mut dates: Vec<Timestamp> = Vec::with_capacity(commits.len());
        for (commit, parents) in commits.iter().zip(&parents) {
            let inherited = parents.iter().map(|parent| dates[*parent]).max();
            // A date in the future says nothing, and must not drag later commits along.
            let own = Some(commit.committed).filter(|date| *date <= now);
            dates.push(own.max(inherited).unwrap_or(Timestamp::UNIX_EPOCH));
        }
        let mut main_line: Vec<usize> =
            std::iter::successors(commits.len().checked_sub(1), |commit| {
                parents[*commit].first().copied()
            })
            .collect();
        main_line.reverse();

        // Work from an old branch belongs to the window in which it was merged, too.
        let mut merged: Vec<Option<Timestamp>> = vec![None; commits.len()];
        for &landing in &main_line {
            let mut pending = vec![landing];
            while let Some(commit) = pending.pop() {
                if merged[commit].is_none() {
                    merged[commit] = Some(dates[landing]);
                    pending.extend(&parents[commit]);
                }
            }
        }
        let inside = commits
            .iter()
            .zip(&dates)
            .zip(merged)
            .map(|((commit, date), merged)| {
                let is_from_future = commit.committed > now && !window.has_end;
                is_from_future
                    || [Some(commit.committed), Some(*date), merged]
                        .into_iter()
                        .flatten()
                        .any(|moment| window.holds(moment))
            });
        let is_cut = commits
            .iter()
            .map(|commit| commit.parents.is_empty() && shallow_boundary.contains(&commit.id))
            .collect();
        Self {
            is_inside: inside.collect(),
            is_cut,
            parents,
            dates,
            main_line,
        }
    }

    /// A commit whose parents are missing would seem to add every file, so it is only a starting point.
    pub fn is_judged(&self, commit: usize) -> bool {
        self.is_inside[commit] && !self.is_cut[commit]
    }

    /// Dates near the epoch are a broken clock's, and would add hundreds of empty months.
    pub fn first_date(&self) -> Option<Timestamp> {
        self.dates
            .iter()
            .copied()
            .filter(|date| date.as_second() > 86_400 * 366)
            .min()
    }

    /// The commit that was the tip at `moment`.
    pub fn tip_at(&self, moment: Timestamp) -> Option<usize> {
        self.main_line[..self
            .main_line
            .partition_point(|commit| self.dates[*commit] <= moment)]
            .last()
            .copied()
    }
}
