//! One persona's reports in order, and the review that they add up to.

use super::learning::{Learning, rounded};
use super::mood::Averages;
use super::{archetype::Archetypes, identity::Persona, mood::Mood, report::Report};
use serde::Serialize;
use std::collections::BTreeMap;

/// Feed it oldest first. `E` says where in history something happened, and serializes as a map.
#[derive(Clone, Debug)]
pub struct Timeline<E> {
    averages: Averages,
    learning: Learning,
    shifts: Vec<Shift<E>>,
    reports: usize,
    well_formed: usize,
    in_voice: usize,
    first: Option<E>,
    last: Option<E>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Shift<E> {
    pub from: Mood,
    pub to: Mood,
    #[serde(flatten)]
    pub event: E,
}

/// A persona's part of the audit.
#[derive(Clone, Debug, Serialize)]
pub struct Review<E> {
    pub agent: String,
    pub name: String,
    pub icon: Option<String>,
    pub archetype: Option<String>,
    /// Hexadecimal or a colour's name, so it is safe in CSS.
    pub color: Option<String>,
    pub reports: usize,
    pub mood: Mood,
    pub shifts: Vec<Shift<E>>,
    /// From 0 to 1, by `behavior` key.
    pub learned: BTreeMap<&'static str, f64>,
    pub suggestions: Vec<String>,
    /// The share of reports, from 0 to 1, that had no structure remark when added. `None` with no reports.
    pub structure_compliance: Option<f64>,
    /// Likewise for voice remarks.
    pub voice_consistency: Option<f64>,
    /// Where its first report was added.
    pub first_activity: Option<E>,
    /// Where its latest report was added.
    pub last_activity: Option<E>,
}

impl<E> Default for Timeline<E> {
    fn default() -> Self {
        Self {
            averages: Averages::default(),
            learning: Learning::default(),
            shifts: Vec::new(),
            reports: 0,
            well_formed: 0,
            in_voice: 0,
            first: None,
            last: None,
        }
    }
}

impl<E: Clone> Timeline<E> {
    /// A new report, judged by the persona and archetypes of its time.
    pub fn report_added(
        &mut self,
        report: &Report,
        persona: &Persona,
        archetypes: &Archetypes,
        event: &E,
    ) {
        let from = self.averages.mood();
        self.averages.add(report);
        let to = self.averages.mood();
        if from != to {
            self.shifts.push(Shift {
                from,
                to,
                event: event.clone(),
            });
        }
        self.learning.observe(report, persona, archetypes);
        self.reports += 1;
        self.well_formed += usize::from(report.structure.is_empty());
        self.in_voice += usize::from(report.voice_remarks(persona, archetypes).is_empty());
        self.first.get_or_insert_with(|| event.clone());
        self.last = Some(event.clone());
    }

    /// Two versions with one [`Report::identity`]. An edit teaches style and leaves the mood alone;
    /// an unchanged pair is ignored.
    pub fn report_edited(&mut self, before: &Report, after: &Report) {
        self.learning.observe_edit(&before.style, &after.style);
    }

    /// The review, against what the persona declares now.
    pub fn review(&self, persona: &Persona, archetypes: &Archetypes) -> Review<E> {
        let share =
            |count: usize| (self.reports > 0).then(|| rounded(count as f64 / self.reports as f64));
        Review {
            agent: persona.id.clone(),
            name: persona.name.clone(),
            icon: persona.icon.clone(),
            archetype: persona.archetype().map(str::to_owned),
            color: persona
                .behavior
                .as_ref()
                .and_then(|behavior| behavior.color.clone()),
            reports: self.reports,
            mood: self.averages.mood(),
            shifts: self.shifts.clone(),
            learned: self.learning.learned(persona),
            suggestions: self.learning.suggestions(persona, archetypes),
            structure_compliance: share(self.well_formed),
            voice_consistency: share(self.in_voice),
            first_activity: self.first.clone(),
            last_activity: self.last.clone(),
        }
    }
}
