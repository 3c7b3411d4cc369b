//! A persona's monthly review in words.

use super::{
    folding::{Folded, Room},
    stamp::{Stamp, day},
};
use crate::{
    history::PersonaReview,
    report::{clipped, count, terminal::share},
};
use serde::Serialize;

#[derive(Serialize)]
pub struct PersonaCard {
    pub agent: String,
    pub name: String,
    pub icon: Option<String>,
    pub archetype: Option<String>,
    pub color: Option<String>,
    pub mood: &'static str,
    pub structure: String,
    pub voice: String,
    pub overhead: String,
    pub activity: String,
    /// Whether it wrote no report in the window.
    pub is_idle: bool,
    /// Oldest first; the earliest are folded.
    pub shifts: Folded<MoodShift>,
    pub suggestions: Folded<String>,
}

#[derive(Serialize)]
pub struct MoodShift {
    pub from: &'static str,
    pub to: &'static str,
    pub stamp: Stamp,
}

impl PersonaCard {
    pub fn new(persona: &PersonaReview, room: Room) -> Self {
        let review = &persona.review;
        let whole_percent =
            |fraction: Option<f64>| share(fraction.map(|fraction| (fraction * 100.0).round()));
        let latest_shifts = review.shifts.iter().rev().map(|shift| MoodShift {
            from: shift.from.name(),
            to: shift.to.name(),
            stamp: Stamp::from(&shift.event),
        });
        let mut shifts = Folded::first(room.rows, latest_shifts);
        shifts.shown.reverse();
        Self {
            agent: clipped(&review.agent, 80),
            name: clipped(&review.name, 80),
            icon: review.icon.clone(),
            archetype: review
                .archetype
                .as_ref()
                .map(|archetype| clipped(archetype, 40)),
            color: review.color.clone(),
            mood: review.mood.name(),
            structure: whole_percent(review.structure_compliance),
            voice: whole_percent(review.voice_consistency),
            overhead: format!("{:.1}%", persona.token_overhead_percent),
            activity: activity(persona),
            is_idle: persona.reports_in_window == 0,
            shifts,
            suggestions: Folded::first(
                room.rows,
                review.suggestions.iter().map(|text| clipped(text, 300)),
            ),
        }
    }

    pub fn has_news(&self) -> bool {
        !self.shifts.is_empty() || !self.suggestions.is_empty()
    }
}

fn activity(persona: &PersonaReview) -> String {
    let Some(latest) = &persona.review.last_activity else {
        return "no reports".to_owned();
    };
    let (recent, all) = (persona.reports_in_window, persona.review.reports);
    let ever = if recent == all {
        String::new()
    } else {
        format!(" ({all} in all)")
    };
    format!(
        "{}{ever}, last on {}",
        count(recent, "report"),
        day(latest.date)
    )
}
