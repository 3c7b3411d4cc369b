//! When each commit reached the audited branch, however wrong some of their dates are.

use super::window::Window;
use crate::snapshot::{Commit, Oid};
use jiff::Timestamp;
use rustc_hash::FxHashMap;

/// All by position in the list of commits, in which parents come first.
pub struct Selection {
    pub parents: Vec<Vec<usize>>,
    /// The commit's date, but never earlier than a parent's.
    pub dates: Vec<Timestamp>,
    /// When it reached the audited branch: for a commit of another branch, the date of its merge.
    pub landed: Vec<Timestamp>,
    pub is_inside: Vec<bool>,
    /// A shallow clone left its parents out.
    pub is_cut: Vec<bool>,
    /// Whether the tip descends from it by first parents alone.
    pub is_on_main_line: Vec<bool>,
    /// The commits that had landed by the window's end, in that order, and parents first.
    pub order: Vec<usize>,
    /// Oldest first.
    main_line: Vec<usize>,
}

fn parents_by_position(commits: &[Commit]) -> Vec<Vec<usize>> {
    let ids = commits.iter().map(|commit| commit.id);
    let positions: FxHashMap<Oid, usize> = ids.zip(0..).collect();
    let parents = |commit: &Commit| {
        let known = commit.parents.iter().filter_map(|id| positions.get(id));
        known.copied().collect()
    };
    commits.iter().map(parents).collect()
}

/// For each commit, the position in `main_line` of the first that descends from it.
fn landings(parents: &[Vec<usize>], main_line: &[usize]) -> Vec<usize> {
    const NOT_YET: usize = usize::MAX;
    let mut landings = vec![NOT_YET; parents.len()];
    for (landing, &on_main_line) in main_line.iter().enumerate() {
        let mut pending = vec![on_main_line];
        while let Some(commit) = pending.pop() {
            if landings[commit] == NOT_YET {
                landings[commit] = landing;
                pending.extend(&parents[commit]);
            }
        }
    }
    landings
}

impl Selection {
    pub fn new(commits: &[Commit], shallow_boundary: &[Oid], window: &Window) -> Self {
        let now = if window.has_end {
            Timestamp::now()
        } else {
            window.until
        };
        let parents = parents_by_position(commits);
        let mut dates: Vec<Timestamp> = Vec::with_capacity(commits.len());
        for (commit, parents) in commits.iter().zip(&parents) {
            let inherited = parents.iter().map(|parent| dates[*parent]).max();
            // A date in the future says nothing, and must not drag later commits along.
            let own = Some(commit.committed).filter(|date| *date <= now);
            dates.push(own.max(inherited).unwrap_or(Timestamp::UNIX_EPOCH));
        }

        let tip = commits.len().checked_sub(1);
        let first_parent = |commit: &usize| parents[*commit].first().copied();
        let mut main_line: Vec<usize> = std::iter::successors(tip, first_parent).collect();
        // A commit from the future lands with the next one that has a believable date.
        let (mut landed, mut next) = (dates.clone(), now);
        for &commit in &main_line {
            if commits[commit].committed <= now {
                next = dates[commit];
            }
            landed[commit] = next;
        }
        main_line.reverse();
        let landings = landings(&parents, &main_line);
        let by_commit = || landings.iter().map(|landing| main_line[*landing]);
        let landed: Vec<Timestamp> = by_commit().map(|landing| landed[landing]).collect();

        let mut order: Vec<usize> = (0..commits.len())
            .filter(|commit| landed[*commit] <= window.until)
            .collect();
        order.sort_by_key(|commit| landings[*commit]);
        let is_cut =
            |commit: &Commit| commit.parents.is_empty() && shallow_boundary.contains(&commit.id);
        Self {
            is_inside: landed.iter().map(|date| window.holds(*date)).collect(),
            is_cut: commits.iter().map(is_cut).collect(),
            is_on_main_line: by_commit()
                .enumerate()
                .map(|(commit, landing)| commit == landing)
                .collect(),
            parents,
            dates,
            landed,
            order,
            main_line,
        }
    }

    /// Dates near the epoch are a broken clock's, and would add hundreds of empty months.
    pub fn first_date(&self) -> Option<Timestamp> {
        let dates = self.landed.iter().copied();
        dates.filter(|date| date.as_second() > 86_400 * 366).min()
    }

    /// The commit that was the tip at `moment`.
    pub fn tip_at(&self, moment: Timestamp) -> Option<usize> {
        let landed = self
            .main_line
            .partition_point(|commit| self.landed[*commit] <= moment);
        self.main_line[..landed].last().copied()
    }
}
