//! Which findings of a snapshot are offences that an earlier one already had.

use super::{assessment::Assessment, comparison::Comparison, load::Findings, unit::Holder};
use crate::{model::Finding, rules};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// How alike two sentences must be for one to be the other with a slip mended or a word changed.
const SAME_SENTENCE: f64 = 0.75;
/// A reworded sentence is held against this many of those that went.
const CANDIDATES: usize = 16;
/// Only this many characters of a sentence are compared, so that a long one costs little.
const COMPARED: usize = 400;

pub struct Inheritance {
    /// For each finding, the position of the same offence among the earlier ones.
    pub inherited: Vec<Option<usize>>,
    /// The same, but a file that drifts further is still in the same episode.
    pub continued: Vec<Option<usize>>,
}

/// The earlier findings that are not yet matched.
struct Unmatched<'a> {
    old: &'a Findings,
    new: &'a Findings,
    free: Vec<usize>,
}

impl Unmatched<'_> {
    /// Matches findings with the same key, which `key` gives for a new one or an old one, and of
    /// those the first that `fits`.
    fn join(
        &mut self,
        matches: &mut [Option<usize>],
        key: &dyn Fn(&Finding, bool) -> Option<String>,
        fits: fn(&Finding, &Finding) -> bool,
    ) {
        if self.free.is_empty() {
            return;
        }
        let mut candidates: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for index in self.free.iter().rev() {
            key(&self.old[*index], false)
                .into_iter()
                .for_each(|key| candidates.entry(key).or_default().push(*index));
        }
        for (found, finding) in matches
            .iter_mut()
            .zip(self.new)
            .filter(|(found, _)| found.is_none())
        {
            let Some(alike) = key(finding, true).and_then(|key| candidates.get_mut(&key)) else {
                continue;
            };
            let fitting = (0..alike.len())
                .rev()
                .take(CANDIDATES)
                .find(|place| fits(&self.old[alike[*place]], finding));
            *found = fitting.map(|place| alike.remove(place));
        }
        let taken: FxHashSet<usize> = matches.iter().flatten().copied().collect();
        self.free.retain(|index| !taken.contains(index));
    }
}

fn is_reworded(old: &Finding, new: &Finding) -> bool {
    let [before, after] = [old, new]
        .map(|finding| &finding.evidence[..finding.evidence.floor_char_boundary(COMPARED)]);
    old.severity <= new.severity
        && strsim::normalized_damerau_levenshtein(before, after) >= SAME_SENTENCE
}

impl Inheritance {
    /// `old` are findings of the comparison's parent, and `new` of `child`.
    pub fn new(
        comparison: &Comparison,
        child: &Assessment,
        old: &Findings,
        new: &Findings,
    ) -> Self {
        let mut free: FxHashMap<*const Finding, usize> = old
            .iter()
            .enumerate()
            .map(|(index, finding)| (Arc::as_ptr(finding), index))
            .collect();
        let mut inherited: Vec<Option<usize>> = new
            .iter()
            .map(|finding| free.remove(&Arc::as_ptr(finding)))
            .collect();
        let mut unmatched = Unmatched {
            old,
            new,
            free: free.into_values().collect(),
        };
        unmatched.free.sort_unstable();

        // An agent's findings follow it to its new path and name, and from its file into its role.
        fn identity<'a>(holder: &Holder<'a>) -> (&'a str, &'a str) {
            (&holder.agent().path, &holder.agent().name)
        }
        let mut was: FxHashMap<(&str, &str), (&str, &str)> = FxHashMap::default();
        for (before, after) in comparison
            .holders
            .iter()
            .filter_map(|(before, after)| before.zip(*after))
        {
            was.entry(identity(&after)).or_insert(identity(&before));
        }
        let whose = |finding: &Finding, is_new: bool| {
            let own = (
                finding.owner.as_str(),
                finding.agent.as_deref().unwrap_or_default(),
            );
            let (owner, agent) = was.get(&own).filter(|_| is_new).copied().unwrap_or(own);
            // Prose is the same offence whichever harness reads it.
            let harness = finding
                .harness
                .filter(|_| !rules::is_about_prose(finding.rule));
            format!(
                "{owner}\0{agent}\0{}\0{}\0",
                finding.rule,
                harness.unwrap_or_default()
            )
        };
        let same_offence =
            |finding: &Finding, is_new: bool| Some(whose(finding, is_new) + &finding.evidence);
        let moved_file = |finding: &Finding, is_new: bool| {
            let has_moved = is_new || !child.snapshot().files.contains_key(finding.path.as_str());
            // Which of two namesakes is the duplicate depends on their order.
            (has_moved || finding.rule == "duplicate-name").then(|| finding.fingerprint.clone())
        };
        let same_claim = |finding: &Finding, is_new: bool| {
            rules::is_about_prose(finding.rule)
                .then(|| format!("{}{:?}", whose(finding, is_new), finding.capability))
        };
        unmatched.join(&mut inherited, &same_offence, |_, _| true);
        let same_limit = |finding: &Finding, is_new: bool| {
            Some(whose(finding, is_new) + rules::limit_and_answer(finding)?.0)
        };
        let is_no_worse = |old: &Finding, new: &Finding| {
            rules::limit_and_answer(new) <= rules::limit_and_answer(old)
        };
        unmatched.join(&mut inherited, &same_limit, is_no_worse);
        unmatched.join(&mut inherited, &moved_file, |_, _| true);
        unmatched.join(&mut inherited, &same_claim, is_reworded);
        let mut continued = inherited.clone();
        unmatched.join(
            &mut continued,
            &|finding, is_new| rules::is_drift(finding.rule).then(|| whose(finding, is_new)),
            |_, _| true,
        );
        Self {
            inherited,
            continued,
        }
    }
}
