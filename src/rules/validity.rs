//! Files that we, or their harness, can't use.

use super::{
    example::{AGENT, PLAIN_AGENT, PLAIN_ROLE, Step, role},
    remarks::remarks,
    rule::Rule,
    sink::Sink,
    subject::{Kind, Subject},
};
use crate::{
    document::MAX_FILE_BYTES,
    harness::{self, RemarkKind, Tool, examples},
    model::{Capabilities, Capability, Severity},
};

pub const INVALID_ROLE: Rule = Rule {
    id: "invalid-role",
    severity: Severity::Error,
    summary: "A role breaks its schema, holds a merge conflict, or would compile to a file that can't be loaded.",
    explanation: "An unknown key is an error, because a misspelt limit would otherwise be no limit.",
    example: &[role!("alowed_capabilities: [read]\n", "Review the diff.")],
    remedy: &[PLAIN_ROLE],
    check: invalid_role,
};

pub const INVALID_PROJECT_CONFIG: Rule = Rule {
    id: "invalid-project-config",
    severity: Severity::Error,
    summary: "A project's `persona-audit.yaml` has a fault, or would loosen the configuration above it.",
    explanation: "Below the top, the file sets `targets` and makes `rules` and `core` stricter. Anything else has no effect, \
                  and `sync` leaves the project's roles as they are until it is mended.",
    example: &[Step::Write(
        "web/persona-audit.yaml",
        "rules: {prose-claim: off}\n",
    )],
    remedy: &[Step::Write(
        "web/persona-audit.yaml",
        "rules: {implicit-all-tools: error}\n",
    )],
    check: |subject, sink| {
        if let Subject::ProjectConfig(site, fault) = subject {
            sink.add(
                *site,
                &fault.span,
                &fault.message,
                &fault.message,
                &fault.help,
            );
        }
    },
};

pub const UNREADABLE: Rule = Rule {
    id: "unreadable",
    severity: Severity::Error,
    summary: "A file can't be decoded, is past a limit, or lies behind a link or submodule that can't be followed.",
    explanation: "What can't be read may grant anything, so it is never taken for safe. For a skill, a command or \
                  instructions, which people often link in from outside the repository, it is a warning.",
    example: &[Step::Write(examples::STRICT_SETTINGS, "{\"tools\": \n")],
    remedy: &[Step::Write(examples::STRICT_SETTINGS, "{\"tools\": {}}\n")],
    check: |subject, sink| {
        let Subject::Unreadable(site, fault) = subject else {
            return;
        };
        // Any further change to such a file is unchecked too, so it is a new offence.
        let evidence = format!("{} {}", fault.message, crate::model::sha256(site.text));
        sink.add(*site, &fault.span, &evidence, &fault.message, &fault.help)
            .loses_file = true;
    },
};

pub const NOT_LOADED: Rule = Rule {
    id: "not-loaded",
    severity: Severity::Warning,
    summary: "The harness drops an agent or a whole file.",
    explanation: "Most do so silently, and some then run a default agent with every tool in its place.",
    example: &[Step::Write(
        AGENT,
        "---\nname: reviewer\ntools: Read\n---\nReview the diff.\n",
    )],
    remedy: &[PLAIN_AGENT],
    check: |subject, sink| {
        remarks(subject, sink, RemarkKind::NotLoaded);
        dropped_outputs(subject, sink, false);
    },
};

fn invalid_role(subject: &Subject, sink: &mut Sink) {
    dropped_outputs(subject, sink, true);
    match subject {
        Subject::Agent(agent) => {
            let Kind::Role(role, faults) = &agent.kind else {
                return;
            };
            for fault in faults.iter().filter(|fault| !fault.over_limit) {
                sink.add(
                    agent.site(),
                    &fault.span,
                    &fault.message,
                    &fault.message,
                    &fault.help,
                );
            }
            let scoped: Capabilities = role
                .scopes
                .outsiders()
                .filter_map(|request| Capability::of(request.action))
                .collect();
            for typed in role.allowed_tools.iter().flatten() {
                let tool = Tool::named(&typed.name);
                if tool.scope.is_some() && !(tool.grants & scoped).is_empty() {
                    let message = format!("`{}` has a pattern, and so has `scopes`", typed.name);
                    sink.add(
                        agent.site(),
                        &typed.span,
                        &message,
                        &message,
                        "move the pattern under `scopes`",
                    );
                }
            }
            for (target, keys) in &role.harness {
                let reserved =
                    harness::named(target).map_or(&[][..], |harness| harness.facts().text_keys);
                for entry in keys
                    .entries()
                    .iter()
                    .filter(|entry| reserved.contains(&entry.key.as_str()))
                {
                    let message = format!("`harness.{target}` can't set `{}`", entry.key);
                    sink.add(
                        agent.site(),
                        &entry.key_span,
                        &message,
                        &message,
                        "remove it; the role's own keys supply the text",
                    );
                }
            }
        }
        Subject::Build(build) => {
            let own_files = build
                .compiled
                .outputs
                .iter()
                .filter(|output| output.entry.is_none());
            let largest = own_files.max_by_key(|output| output.text.len());
            if let Some(output) = largest.filter(|output| output.text.len() > MAX_FILE_BYTES) {
                let (limit, excess) = (MAX_FILE_BYTES >> 20, output.text.len() - MAX_FILE_BYTES);
                let message = format!(
                    "{} would be {excess} bytes past the limit of {limit} MiB",
                    output.path
                );
                sink.add(
                    build.agent.site(),
                    &(0..0),
                    "size",
                    message,
                    "shorten the role",
                );
            }
        }
        Subject::Clash(agent, first) => {
            let span = agent.role().map_or(0..0, |role| role.span_of("slug"));
            let message = format!(
                "the slug `{}` clashes with that of {}",
                agent.name, first.path
            );
            sink.add(
                agent.site(),
                &span,
                "clash",
                message,
                "give each role its own slug; `_` counts as `-`",
            );
        }
        _ => {}
    }
}

/// Outputs that do not load: because of the role's `harness` keys, or for another cause.
fn dropped_outputs(subject: &Subject, sink: &mut Sink, has_extra_keys: bool) {
    let Subject::Build(build) = subject else {
        return;
    };
    for reading in build.read_backs.iter().map(|read_back| &read_back.reading) {
        let keys = build.role.extra_keys(reading.harness);
        for remark in reading
            .remarks_of(RemarkKind::NotLoaded)
            .filter(|_| keys.is_some() == has_extra_keys)
        {
            let span = keys.map_or(build.role.span_of("allowed_tools"), |keys| {
                keys.span.clone()
            });
            sink.remark(
                build.agent.site().in_harness(reading.harness),
                &remark.at(span),
            );
        }
    }
}
