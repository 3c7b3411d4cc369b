//! Changes of access as `diff` and the audit report them.

use super::{access_changes::AccessChange, unit::Holder};
use crate::{
    access::{Action, Answer, Changed, Direction, Request},
    model::Target,
    rules,
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct ChangeRow {
    pub harness: Target,
    pub actor: String,
    /// The folder that the harness is started in.
    pub project: String,
    /// The line that brought it about; for one that went, where it stood.
    pub path: String,
    pub line: usize,
    pub direction: Direction,
    pub action: Option<Action>,
    pub example: Option<Request>,
    pub before: Option<Answer>,
    pub after: Option<Answer>,
    /// For a change that is in no answer, what now holds or no longer does.
    pub confinement: Option<String>,
    /// What was done to the lines.
    pub cause: String,
    /// The role that the agent is compiled from.
    pub role: Option<String>,
    /// Whether the harness only opens a file that is another's.
    pub borrowed: bool,
    /// The role again, where the change is in the file that `sync` wrote from it.
    #[serde(skip)]
    pub compiled_from: Option<String>,
    /// Whether only the earlier snapshot has that role, or failing that the line.
    #[serde(skip)]
    pub is_gone: bool,
    /// How many further actors have the same change from the same line, where rows are folded.
    #[serde(skip_serializing_if = "is_zero")]
    pub inherited_by: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl From<&AccessChange<'_>> for ChangeRow {
    fn from(found: &AccessChange) -> Self {
        let AccessChange {
            actor,
            holder,
            change,
            ..
        } = found;
        let own = holder
            .and_then(|holder| Some(holder.reading?.source.quote(holder.reading?.span.clone())));
        let quote = change
            .now
            .as_ref()
            .or(change.was.as_ref())
            .filter(|_| !found.is_whole_agent)
            .or(own.as_ref());
        let (before, after, confinement) = match &change.what {
            Changed::Answer { before, after, .. } => (Some(*before), Some(*after), None),
            Changed::Confinement(gap) => (None, None, Some(gap.words(change.direction))),
        };
        let cause = match (found.is_whole_agent, change.direction) {
            (false, _) => rules::cause(change).unwrap_or_default(),
            (true, Direction::Narrower) => "the agent is gone".to_owned(),
            (true, _) if holder.is_some_and(|holder| !holder.is_readable()) => {
                "its file can't be read".to_owned()
            }
            (true, _) => "the agent is new".to_owned(),
        };
        let is_in_output = |holder: &Holder| {
            holder.is_generated() && quote.is_none_or(|quote| quote.path() == holder.path)
        };
        let compiled_from = holder
            .filter(is_in_output)
            .map(|holder| holder.agent().path.to_string());
        let is_gone = match found.is_whole_agent {
            true => change.direction == Direction::Narrower,
            false => compiled_from.is_none() && change.now.is_none() && change.was.is_some(),
        };
        Self {
            compiled_from,
            is_gone,
            harness: actor.harness,
            actor: actor.name(),
            project: actor.project.clone(),
            path: quote
                .map(|quote| quote.path())
                .or(holder.map(|holder| holder.path))
                .unwrap_or(&actor.project)
                .to_owned(),
            line: quote.map_or(1, |quote| quote.line()),
            direction: change.direction,
            action: change.action(),
            example: change.example().map(Request::shown),
            before,
            after,
            confinement,
            cause,
            role: holder
                .filter(|holder| !holder.is_definition())
                .map(|holder| holder.agent().path.to_string()),
            borrowed: found.is_borrowed,
            inherited_by: 0,
        }
    }
}

/// Wider ones first, and sessions before agents.
pub fn change_rows(changes: &[AccessChange]) -> Vec<ChangeRow> {
    let mut rows: Vec<ChangeRow> = changes.iter().map(ChangeRow::from).collect();
    rows.sort_by_key(|row| (row.direction, row.borrowed));
    rows
}

/// One row for each cause, under the first actor that it reaches.
pub fn folded(rows: Vec<ChangeRow>) -> Vec<ChangeRow> {
    let place = |row: &ChangeRow| (row.path.clone(), row.line, row.direction, row.action);
    let owned: FxHashSet<_> = rows.iter().filter(|row| !row.borrowed).map(place).collect();
    let mut causes: IndexMap<_, ChangeRow> = IndexMap::new();
    // What a harness borrows from another's file is not counted twice.
    for row in rows
        .into_iter()
        .filter(|row| !row.borrowed || !owned.contains(&place(row)))
    {
        let key = (
            row.harness,
            row.path.clone(),
            row.line,
            row.direction,
            row.action,
            row.cause.clone(),
            row.confinement.clone(),
            row.before,
            row.after,
        );
        causes
            .entry(key)
            .and_modify(|first| first.inherited_by += usize::from(first.actor != row.actor))
            .or_insert(row);
    }
    causes.into_values().collect()
}
