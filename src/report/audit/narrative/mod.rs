//! The audit as every format for people tells it: grouped, ordered, folded and put into words.
//! Its strings still hold users' text as it was written, so each format must escape them.

mod access;
mod attention;
mod exceptions;
mod findings;
mod folding;
mod ledger;
mod line;
mod overview;
mod personas;
mod stamp;
mod trend;

pub use attention::Concern;
pub use findings::Episode;
pub use folding::{Folded, Room};
pub use line::Weight;
pub use stamp::Stamp;
pub use trend::MonthRow;

use crate::history::Audit;
use exceptions::Excused;
use findings::{Refusal, RuleTally};
use ledger::{LedgerCommit, PolicyEntry};
use overview::Overview;
use personas::PersonaCard;
use serde::Serialize;

#[derive(Serialize)]
pub struct Narrative<'a> {
    pub notices: &'a [String],
    pub overview: Overview,
    pub open_errors: Folded<Concern>,
    pub standing_gains: Folded<Concern>,
    pub lowered_rules: Folded<Concern>,
    /// What to say if the three lists above are empty.
    pub all_clear: Option<String>,
    /// Newest first, like the two lists after it.
    pub ledger: Folded<LedgerCommit>,
    pub policy: Folded<PolicyEntry>,
    pub refusals: Folded<Refusal>,
    pub exceptions: Folded<Excused>,
    pub rules: Vec<RuleTally>,
    pub drift: Folded<Episode>,
    /// All but drift.
    pub episodes: Folded<Episode>,
    /// Oldest first; the earliest are folded.
    pub months: Folded<MonthRow<'a>>,
    pub personas: Folded<PersonaCard>,
}

impl<'a> Narrative<'a> {
    pub fn new(audit: &'a Audit, room: Room) -> Self {
        let (open_errors, standing_gains) = attention::concerns(audit, room);
        let (drift, episodes) = findings::episodes(audit, room);
        let lowered_rules = attention::lowered_rules(audit, room);
        let is_clear =
            open_errors.is_empty() && standing_gains.is_empty() && lowered_rules.is_empty();
        Self {
            notices: &audit.notices,
            overview: Overview::new(audit),
            open_errors,
            standing_gains,
            lowered_rules,
            all_clear: is_clear.then(|| attention::all_clear(audit)),
            ledger: ledger::commits(audit, room),
            policy: ledger::policy(audit, room),
            refusals: findings::refusals(audit, room),
            exceptions: exceptions::in_force(audit, room),
            rules: findings::tallies(audit),
            drift,
            episodes,
            months: trend::months(audit, room),
            personas: Folded::first(
                room.records,
                audit.personas.iter().map(|it| PersonaCard::new(it, room)),
            ),
        }
    }
}
