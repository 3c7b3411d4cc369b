//! Exceptions that excuse nothing in a snapshot. Only all of its findings can show that, so no change is asked.

use super::{
    assessment::Assessment,
    load::{Findings, findings},
};
use crate::{
    model::Accepted,
    rules::{self, Gainer, Site, Subject},
};
use jiff::civil::Date;
use rustc_hash::FxHashSet;

pub fn unused_exceptions(assessment: &Assessment, day: Date) -> Findings {
    let file = assessment.config_file();
    // The others are an organisation's.
    let is_own = |entry: &&Accepted| {
        file.text
            .get(entry.span.clone())
            .is_some_and(|text| text.contains(&entry.fingerprint))
    };
    let entries: Vec<&Accepted> = file.config.accepted.iter().filter(is_own).collect();
    if entries.is_empty() {
        return Findings::new();
    }
    let gains = standing_gains(assessment);
    let all = assessment.findings().iter().chain(&gains);
    let needed: FxHashSet<&str> = all.map(|finding| finding.fingerprint.as_str()).collect();
    let is_needed = |entry: &Accepted| {
        // Whether any other change still stands takes its history to tell.
        let is_for_change = entry
            .rule
            .as_deref()
            .is_some_and(|rule| rules::is_about_change(rule) && rule != "permission-widened");
        entry.holds_on(day) && (is_for_change || needed.contains(entry.fingerprint.as_str()))
    };
    let unused = entries.into_iter().filter(|entry| !is_needed(entry));
    let site = Site::file(&file.path, &file.text);
    unused
        .flat_map(|entry| findings(&Subject::Unused(site, entry, entry.holds_on(day))))
        .collect()
}

/// What each agent's finding would be if it had only now gained what it has.
fn standing_gains(assessment: &Assessment) -> Findings {
    let of_agent = |agent| {
        let gainer = Gainer {
            agent,
            output: None,
            gained: rules::Agent::capabilities(agent),
            examples: Vec::new(),
        };
        findings(&Subject::Gain(&gainer))
    };
    assessment
        .units
        .iter()
        .flat_map(|unit| of_agent(unit.agent()))
        .collect()
}
