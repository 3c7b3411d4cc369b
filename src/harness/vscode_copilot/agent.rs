//! An agent's file.

use super::{
    facts::FACTS,
    names,
    programs::{self, Tools, View},
};
use crate::{
    document::{Fault, salvage},
    harness::{
        definition::Definition,
        format::{Component, Format, Input, Kind, Place},
        limits,
        respelling::Spelling,
    },
    model::{Capabilities, Capability},
};

pub const FORMAT: Format = Format::new(Kind::Agent, claims, load).starting();

fn claims(path: &str) -> Option<Place<'_>> {
    let legacy = || {
        Place::under(path, ".github/chatmodes/")
            .filter(|place| place.name.ends_with(".chatmode.md"))
    };
    Place::under(path, ".github/agents/")
        .or_else(legacy)?
        .ending_in(&["md"])
}

const SPELLING: Spelling = Spelling {
    allow_list: Some("tools"),
    deny_list: None,
    takes_string: false,
    classes: &[
        (Capability::Read, "read search"),
        (Capability::Write, "edit"),
        (Capability::Shell, "execute"),
        (Capability::Network, "web"),
        (Capability::Delegate, "agent"),
    ],
    denial: |spelling, denied| ("tools", spelling.names(Capabilities::ALL - denied).into()),
};

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    if input.is_documentation() {
        return Ok(Vec::new());
    }
    let (cli, editor) = programs::read(input)?;
    let name = [".agent", ".chatmode"]
        .iter()
        .fold(input.stem(), |name, suffix| {
            name.strip_suffix(suffix).unwrap_or(name)
        });
    let (mut views, refusal) = match cli {
        Ok(cli) => (Vec::from_iter([cli].into_iter().chain(editor)), None),
        Err(fault) => (Vec::from_iter(editor), Some(fault)),
    };
    let refusal = refusal.filter(|_| views.is_empty());
    if views.is_empty() {
        views.push(programs::meant(input.text()));
    }
    let (keys, body) = (
        std::mem::take(&mut views[0].keys),
        std::mem::take(&mut views[0].body),
    );
    let mut agent = Definition::new(&FACTS, input.source, name, keys, body);
    if let Some(fault) = refusal {
        agent.reject(
            fault.span,
            &format!("{}, and VS Code skips the file", fault.message),
            fault.help,
        );
    }
    offer(&mut agent, &views);
    limits::note_foreign_keys(&mut agent, &["tools"]);
    SPELLING.propose(&mut agent);
    Ok(vec![agent.into()])
}

/// The more that either program offers.
fn offer(agent: &mut Definition, views: &[View]) {
    let (mut is_listed, mut is_lost, mut is_unlimited) = (false, false, false);
    for view in views {
        match &view.tools {
            Tools::Listed(_) if std::mem::replace(&mut is_listed, true) => {}
            Tools::Listed(listed) => listed
                .iter()
                .for_each(|(name, span)| names::add(&mut agent.offer, name, span)),
            Tools::Star(span) => {
                agent
                    .offer
                    .add(Capabilities::ALL, "`tools` holds `*`", span.clone())
            }
            Tools::Absent => {
                agent
                    .offer
                    .add(Capabilities::ALL, "no `tools` list", agent.span.clone());
                is_unlimited = true;
            }
            Tools::Lost { .. } if std::mem::replace(&mut is_lost, true) => {}
            Tools::Lost { span, cause, help } => {
                agent.offer.add(Capabilities::ALL, *cause, span.clone());
                let meant = limits::meant_to_deny_in(&agent.keys)
                    | limits::meant_to_deny_in(&salvage::markdown(&agent.source.text).0.merged());
                agent.ignores(meant, span.clone(), "tools", cause, help);
            }
        }
    }
    if is_unlimited || is_lost {
        agent.remarks.push(agent.no_limit());
    }
}
