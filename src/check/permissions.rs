//! What each agent really gets in each harness that reads its file.

use super::{assessment::Assessment, read_backs::other_readings, unit::Unit};
use crate::{
    harness::{Reading, RemarkKind},
    model::{Capabilities, Target},
    rules::Kind,
};
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub name: String,
    pub path: String,
    pub harness: Target,
    pub loaded: bool,
    pub capabilities: Capabilities,
    pub unknown_tools: Vec<String>,
    /// Granted, although the role or the file asks for a limit on them.
    pub unenforced: Capabilities,
    /// Why it has what it has, or why it does not load.
    pub reasons: Vec<Reason>,
    pub bypasses_approval: bool,
    /// The role that the file is compiled from.
    pub role: Option<String>,
    /// Whether the file is another harness's, which this one opens too.
    pub borrowed: bool,
    /// Whether the harness has an agent of this name in its own folder, and takes that instead.
    pub shadowed: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub capabilities: Capabilities,
    pub reason: String,
}

pub fn permissions(assessment: &Assessment) -> Vec<Row> {
    let mut rows = Vec::new();
    for unit in assessment.agents() {
        let agent = unit.agent();
        if let Kind::HandWritten(own, others) = &agent.kind {
            rows.push(row(
                unit,
                &agent.path,
                own,
                own.capabilities() - own.leaked(),
                false,
            ));
            rows.extend(others.iter().map(|other| {
                row(
                    unit,
                    &agent.path,
                    other,
                    own.capabilities() - own.leaked(),
                    true,
                )
            }));
        }
        for file in unit.outputs().iter().flat_map(|outputs| &outputs.files) {
            // The engine skips the readers that an output of their own shadows; here every row is wanted.
            let unread = |id: Target| file.readings.iter().all(|reading| reading.harness != id);
            let shadowed = file
                .readings
                .first()
                .map(|own| {
                    other_readings(
                        file.harness,
                        &own.source,
                        &assessment.projects(&agent.project),
                        unread,
                    )
                })
                .unwrap_or_default();
            let readings = file.readings.iter().chain(&shadowed);
            rows.extend(readings.map(|reading| {
                row(
                    unit,
                    &file.path,
                    reading,
                    agent.capabilities(),
                    reading.harness != file.harness.id(),
                )
            }));
        }
    }
    for (outputs, file) in assessment
        .orphans()
        .flat_map(|outputs| outputs.files.iter().map(move |file| (outputs, file)))
    {
        let orphan = |reading: &Reading| {
            plain_row(
                &outputs.slug,
                &file.path,
                reading,
                reading.loaded,
                reading.harness != file.harness.id(),
            )
        };
        rows.extend(file.readings.iter().map(orphan));
    }
    let place = |row: &Row| {
        (
            row.harness,
            row.name.clone(),
            row.path
                .rfind("/.")
                .map_or("", |end| &row.path[..end])
                .to_owned(),
        )
    };
    let at_home: FxHashSet<_> = rows
        .iter()
        .filter(|row| !row.borrowed && row.loaded)
        .map(place)
        .collect();
    rows.iter_mut()
        .for_each(|row| row.shadowed = row.borrowed && at_home.contains(&place(row)));
    rows.retain(|row| {
        assessment
            .config()
            .paths
            .cover_either(&row.path, row.role.as_deref())
    });
    rows.sort_by_cached_key(|row| (row.name.to_lowercase(), row.borrowed));
    rows
}

fn row(unit: &Unit, path: &str, reading: &Reading, asked: Capabilities, borrowed: bool) -> Row {
    let agent = unit.agent();
    let name = if agent.role().is_some() || reading.name.is_empty() {
        &agent.name
    } else {
        &reading.name
    };
    let mut row = plain_row(
        name,
        path,
        reading,
        reading.loaded && (borrowed || !unit.is_stopped),
        borrowed,
    );
    row.unenforced = row.capabilities - asked;
    row.role = agent.role().map(|_| agent.path.to_string());
    row
}

fn plain_row(name: &str, path: &str, reading: &Reading, loaded: bool, borrowed: bool) -> Row {
    let reason = |capabilities, reason: &str| Reason {
        capabilities,
        reason: reason.to_owned(),
    };
    let dropped = reading
        .remarks_of(RemarkKind::NotLoaded)
        .next()
        .map(|remark| remark.message.as_str());
    let reasons = match (loaded, reading.loaded) {
        (true, _) => reading
            .reasons
            .iter()
            .map(|it| reason(it.capabilities, &it.text))
            .collect(),
        (false, true) => vec![reason(
            Capabilities::NONE,
            "a fault in another file stops the harness from loading any",
        )],
        (false, false) => vec![reason(
            Capabilities::NONE,
            dropped.unwrap_or("it is switched off"),
        )],
    };
    Row {
        name: name.to_owned(),
        path: path.to_owned(),
        harness: reading.harness,
        loaded,
        capabilities: if loaded {
            reading.capabilities()
        } else {
            Capabilities::NONE
        },
        unknown_tools: reading
            .unknown_tools
            .iter()
            .map(|(name, _)| name.clone())
            .collect(),
        unenforced: Capabilities::NONE,
        reasons,
        bypasses_approval: loaded && reading.bypasses() > 0,
        role: None,
        borrowed,
        shadowed: false,
    }
}
