//! Reads the JSON of an audit or of a fleet, keeping only what a fleet reports.

use super::{
    member::{Declared, Member, plain_name},
    report::{Breach, Expiring, Fleet, Row, Widening},
};
use crate::{
    error::{Error, Result},
    rules,
};
use indexmap::IndexMap;
use jiff::{Timestamp, civil::Date};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Map, Value};
use std::mem::take;

const MAKE_IT_AGAIN: &str = "make it again with `audit --format json` or `fleet --format json`";

/// What tells the two reports apart.
#[derive(Deserialize)]
struct Kind {
    schema: u32,
    repositories: Option<IgnoredAny>,
    commits: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct SavedAudit {
    repository: String,
    remote: Option<SavedRemote>,
    commit: Option<String>,
    since: Timestamp,
    until: Timestamp,
    complete: bool,
    notices: Vec<String>,
    summary: Map<String, Value>,
    findings: Vec<SavedFinding>,
    policy: Option<String>,
    access_changes: Option<Vec<Widening>>,
    autoruns: Option<Vec<SavedAutorun>>,
    #[serde(default)]
    exceptions: Vec<SavedException>,
    #[serde(default)]
    unread: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct SavedRemote {
    name: String,
    forge: Option<String>,
}

#[derive(Deserialize)]
struct SavedFinding {
    rule: String,
    severity: String,
    path: String,
    line: usize,
    message: String,
    help: String,
    fingerprint: String,
    fixed: Option<IgnoredAny>,
    accepted: Option<IgnoredAny>,
    #[serde(default)]
    protected: bool,
}

#[derive(Deserialize)]
struct SavedAutorun {
    #[serde(flatten)]
    declared: Declared,
    answer: String,
}

#[derive(Deserialize)]
struct SavedException {
    fingerprint: String,
    rule: Option<String>,
    path: Option<String>,
    reason: String,
    until: Option<Date>,
    expires_soon: bool,
    added: Option<Author>,
}

#[derive(Deserialize)]
struct Author {
    author: String,
}

/// `json` was read from `source`.
pub fn members(source: &str, json: &str) -> Result<Vec<Member>> {
    let kind: Kind = parse(source, json)?;
    match kind {
        Kind { schema: 2.., .. } => Err(Error::new(format!("{source} has schema {}", kind.schema))
            .help("read it with a later persona-audit")),
        Kind {
            repositories: Some(_),
            ..
        } => of_fleet(source, parse(source, json)?),
        Kind {
            commits: Some(_), ..
        } => Ok(vec![of_audit(source, parse(source, json)?)]),
        _ => Err(
            Error::new(format!("{source} is the report of another command")).help(MAKE_IT_AGAIN),
        ),
    }
}

fn parse<T: DeserializeOwned>(source: &str, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        let words = error.to_string();
        let cause = words
            .rsplit_once(" at line ")
            .map_or(&*words, |(cause, _)| cause);
        Error::new(format!(
            "{source}:{}:{}: this is no report: {cause}",
            error.line(),
            error.column()
        ))
        .help(MAKE_IT_AGAIN)
    })
}

fn of_audit(source: &str, audit: SavedAudit) -> Member {
    let is_current = audit.access_changes.is_some() && audit.autoruns.is_some();
    let changes = audit.access_changes.into_iter().flatten();
    let autoruns = audit
        .autoruns
        .into_iter()
        .flatten()
        .filter(|autorun| autorun.answer != "denied");
    let mut member = Member {
        row: Row {
            own_name: audit.remote.as_ref().map_or_else(
                || plain_name(&audit.repository),
                |remote| remote.name.clone(),
            ),
            forge: audit.remote.and_then(|remote| remote.forge),
            commit: audit.commit,
            source: source.to_owned(),
            complete: audit.complete,
            // A complete audit's other notices, such as that it found no agents, are no news in a fleet.
            notices: audit
                .notices
                .into_iter()
                .filter(|notice| !audit.complete || notice.contains("has a fault"))
                .collect(),
            since: Some(audit.since),
            until: Some(audit.until),
            policy: audit.policy,
            summary: audit.summary,
            ..Row::default()
        },
        breaches: audit.findings.into_iter().filter_map(breach).collect(),
        widenings: changes
            .filter(|change| change.direction != "narrower")
            .collect(),
        autoruns: autoruns.map(|autorun| autorun.declared).collect(),
        exceptions: audit.exceptions.into_iter().filter_map(expiring).collect(),
    };
    if !audit.unread.is_empty() {
        member.row.notices.push(format!(
            "Files not read: {}; its audit names them.",
            audit.unread.len()
        ));
    }
    if !is_current {
        member
            .doubt("An earlier version made this audit, which lists no widenings and no autoruns.");
    }
    member
}

fn breach(finding: SavedFinding) -> Option<Breach> {
    let is_open =
        finding.severity == "error" && finding.fixed.is_none() && finding.accepted.is_none();
    (is_open && (finding.protected || rules::guards_core(&finding.rule))).then(|| Breach {
        repository: String::new(),
        rule: finding.rule,
        path: finding.path,
        line: finding.line,
        message: finding.message,
        help: finding.help,
        fingerprint: finding.fingerprint,
    })
}

fn expiring(exception: SavedException) -> Option<Expiring> {
    Some(Expiring {
        repository: String::new(),
        until: exception.until.filter(|_| exception.expires_soon)?,
        fingerprint: exception.fingerprint,
        rule: exception.rule,
        path: exception.path,
        reason: exception.reason,
        author: exception.added.map(|event| event.author),
    })
}

/// A fleet's rows by name, while its lists are handed back to them.
struct Owners<'a> {
    source: &'a str,
    members: IndexMap<String, Member>,
}

impl Owners<'_> {
    fn named(&mut self, name: String) -> Result<&mut Member> {
        let unlisted = || {
            Error::new(format!(
                "{} names `{name}`, which is not under its `repositories`",
                self.source
            ))
            .help(MAKE_IT_AGAIN)
        };
        self.members.get_mut(&name).ok_or_else(unlisted)
    }
}

fn of_fleet(source: &str, fleet: Fleet) -> Result<Vec<Member>> {
    let mut owners = Owners {
        source,
        members: IndexMap::new(),
    };
    for mut row in fleet.repositories {
        let name = take(&mut row.name);
        (row.breaches, row.widenings) = (0, 0);
        if row.own_name.is_empty() {
            row.own_name = name.clone();
        }
        if owners
            .members
            .insert(
                name.clone(),
                Member {
                    row,
                    ..Member::default()
                },
            )
            .is_some()
        {
            return Err(
                Error::new(format!("{source} has two rows for `{name}`")).help(MAKE_IT_AGAIN)
            );
        }
    }
    for mut breach in fleet.breaches {
        owners
            .named(take(&mut breach.repository))?
            .breaches
            .push(breach);
    }
    for mut widening in fleet.access_changes {
        owners
            .named(take(&mut widening.repository))?
            .widenings
            .push(widening);
    }
    for mut exception in fleet.exceptions {
        owners
            .named(take(&mut exception.repository))?
            .exceptions
            .push(exception);
    }
    for autorun in fleet.autoruns {
        for place in autorun.places {
            let declared = Declared {
                kind: autorun.kind.clone(),
                target: autorun.target.clone(),
                path: place.path,
                line: place.line,
            };
            owners.named(place.repository)?.autoruns.insert(declared);
        }
    }
    Ok(owners.members.into_values().collect())
}
