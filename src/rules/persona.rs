//! How agents present themselves. None of it runs in a repository that has no persona.

use super::{
    example::{Step, role},
    rule::Rule,
    sink::{Sink, Site, shell_word},
    subject::{Cast, DocumentKind, Kind, Subject},
};
use crate::{
    model::{Severity, sha256},
    persona::{Remark, checklist, report, workflow},
    snapshot::textdiff,
};

/// The share of a prompt's other text at which persona text is too much.
const MAX_OVERHEAD_PERCENT: f64 = 15.0;

const PERSONA: Step = role!("behavior: {formality: 0.5}\n", "Review the diff.");
const AIOX_SOURCE: &str = ".aiox-core/development/agents/dev.md";
const AIOX_COPY: &str = crate::harness::examples::GENERATED_COPY;
const REPORT: &str = "reports/review.md";

macro_rules! report {
    ($status:literal, $end:literal) => {
        Step::Write(REPORT, concat!(
            "## 📊 Task Execution Report\n\n**Agent:** reviewer\n**Task:** Review\n**Started:** 09:00\n**Completed:** 09:05\n",
            "**Duration:** 5m\n**Tokens Used:** 900 total\n\n---\n\n### Status\n", $status, "\n\n### Output\nNo problems.\n", $end
        ))
    };
}

pub const STALE_COPY: Rule = Rule {
    id: "stale-copy",
    severity: Severity::Warning,
    summary: "Another generator's whole copy no longer matches the source that it names.",
    explanation: "The two are compared by content, and the generator is never run. Summaries and pointers are not whole copies.",
    example: &[
        Step::Write(
            AIOX_SOURCE,
            "# dev\n\n```yaml\nagent:\n  id: dev\n  title: Builder of features\n```\n",
        ),
        Step::Write(
            AIOX_COPY,
            "# dev\n\n```yaml\nagent:\n  id: dev\n  title: Builder\n```\n\n---\n*AIOX Agent - Synced from .aiox-core/development/agents/dev.md*\n",
        ),
    ],
    remedy: &[Step::Write(
        AIOX_SOURCE,
        "# dev\n\n```yaml\nagent:\n  id: dev\n  title: Builder\n```\n",
    )],
    check: |subject, sink| {
        let Subject::Copy(site, copy, source) = subject else {
            return;
        };
        let message = match source {
            Some(source) if copy.matches(source) => return,
            Some(_) => format!("this copy no longer matches {}", copy.source),
            None => format!("this is a copy of {}, which is gone", copy.source),
        };
        let help = format!(
            "run the generator that wrote it, or remove {}",
            shell_word(site.path)
        );
        let evidence = format!(
            "{}{}",
            site.path,
            source.map(|source| sha256(source)).unwrap_or_default()
        );
        let finding = sink.add(*site, &copy.span, &evidence, message, help);
        finding.diff = source
            .map(|source| copy.beside(source))
            .map(|(copy, source)| textdiff::diff(copy, &source).0);
    },
};

pub const PERSONA_PROFILE: Rule = Rule {
    id: "persona-profile",
    severity: Severity::Warning,
    summary: "A persona's profile lacks a field, 5 to 10 vocabulary words, three greetings or a signature.",
    explanation: "Tones and archetypes are open sets, unless the configuration says `strict_personas: true`. A part of an \
                  AIOX file that is not valid YAML is reported here too.",
    example: &[role!(
        "persona_profile: {archetype: Guardian}\n",
        "Review the diff."
    )],
    remedy: &[PERSONA],
    check: |subject, sink| match subject {
        Subject::Persona(agent, persona, cast) => {
            let remarks = match &agent.kind {
                Kind::Aiox(aiox) => aiox.remarks(cast.archetypes, cast.strict),
                _ => persona.profile_remarks(cast.archetypes, cast.strict),
            };
            add(sink, agent.site(), "", &remarks);
        }
        Subject::Vocabulary(site, remarks) => add(sink, *site, "", remarks),
        _ => {}
    },
};

pub const REPORT_STRUCTURE: Rule = Rule {
    id: "report-structure",
    severity: Severity::Warning,
    summary: "A task report departs from the fixed structure.",
    explanation: "The header's fields each have their line; then come Status, Output and, last, Metrics. An example inside a \
                  code fence is not a report.",
    example: &[PERSONA, report!("✅ Done.", "")],
    remedy: &[report!(
        "✅ Done.",
        "\n### Metrics\n- Tests: 4/4\n- Coverage: 90%\n- Linting: clean\n"
    )],
    check: |subject, sink| {
        let Subject::Report(site, report, cast) = subject else {
            return;
        };
        add(
            sink,
            authored(site, report, cast),
            &report.identity,
            &report.structure,
        );
    },
};

pub const CHECKLIST_STRUCTURE: Rule = Rule {
    id: "checklist-structure",
    severity: Severity::Warning,
    summary: "A checklist lacks one of its three sections, or has them out of order.",
    explanation: "Only a checklist that opts in, by using the standard's headings, is held to them.",
    example: &[
        PERSONA,
        Step::Write(
            "checklists/release.md",
            "## Pre-Execution Checks\n- [ ] Read\n\n## Post-Execution Review\n- [ ] Report\n",
        ),
    ],
    remedy: &[Step::Write(
        "checklists/release.md",
        "## Pre-Execution Checks\n- [ ] Read\n\n## Execution Validation\n- [ ] Test\n\n## Post-Execution Review\n- [ ] Report\n",
    )],
    check: |subject, sink| {
        let Subject::Document(site, DocumentKind::Checklist, _) = subject else {
            return;
        };
        add(sink, *site, "", &checklist::remarks(site.text));
    },
};

pub const WORKFLOW_STRUCTURE: Rule = Rule {
    id: "workflow-structure",
    severity: Severity::Warning,
    summary: "A workflow has an unknown `personality_mode`, or names an agent that does not exist.",
    explanation: "Only a workflow that opts in, with `personality_mode` or `personality_injection`, is checked.",
    example: &[
        PERSONA,
        Step::Write(
            "workflows/review.yaml",
            "workflow:\n  agents:\n    - {id: reviewer, personality_mode: loud}\n",
        ),
    ],
    remedy: &[Step::Write(
        "workflows/review.yaml",
        "workflow:\n  agents:\n    - {id: reviewer, personality_mode: named}\n",
    )],
    check: |subject, sink| {
        let Subject::Document(site, DocumentKind::Workflow, cast) = subject else {
            return;
        };
        let exists = |name: &str| {
            cast.agents
                .iter()
                .any(|agent| agent.name.eq_ignore_ascii_case(name))
                || cast.speaker(name, site.path).is_some()
        };
        add(sink, *site, "", &workflow::remarks(site.text, exists));
    },
};

pub const PERSONA_VOICE: Rule = Rule {
    id: "persona-voice",
    severity: Severity::Warning,
    summary: "A greeting, signature or report uses an avoided word, an emoji outside the palette, or a wrong signature.",
    explanation: "Words and palettes come from the persona's archetype: the four built in, or those of `archetype-vocabulary.yaml`.",
    example: &[
        role!(
            "persona_profile: {archetype: Guardian}\n",
            "Review the diff."
        ),
        report!("✅ Done 🎉", ""),
    ],
    remedy: &[report!("✅ Done.", "")],
    check: |subject, sink| match subject {
        Subject::Persona(agent, persona, cast) => add(
            sink,
            agent.site(),
            "",
            &persona.voice_remarks(cast.archetypes),
        ),
        Subject::Report(site, report, cast) => {
            let Some((_, persona)) = report
                .agent
                .as_ref()
                .and_then(|name| cast.speaker(name, site.path))
            else {
                return;
            };
            add(
                sink,
                authored(site, report, cast),
                &report.identity,
                &report.voice_remarks(persona, cast.archetypes),
            );
        }
        _ => {}
    },
};

pub const PERSONA_OVERHEAD: Rule = Rule {
    id: "persona-overhead",
    severity: Severity::Warning,
    summary: "Persona text adds 15% or more to a prompt's estimated tokens.",
    explanation: "Every request pays for it. A token is estimated as four bytes.",
    example: &[role!(
        "behavior: {mannerisms: [Open with a one-line verdict, Close with what you would look at next]}\n",
        "Review the diff."
    )],
    remedy: &[PERSONA],
    check: |subject, sink| {
        let Subject::Persona(agent, persona, cast) = subject else {
            return;
        };
        let percent = agent.persona_overhead(cast.core);
        if percent >= MAX_OVERHEAD_PERCENT {
            let span = persona
                .profile
                .as_ref()
                .map(|profile| profile.span.clone())
                .or(agent.role().map(|role| role.span_of("behavior")));
            let message = format!(
                "persona text adds {percent:.0}% to the prompt of `{}`",
                agent.name
            );
            sink.add(
                agent.site(),
                &span.unwrap_or_default(),
                "",
                message,
                "keep fewer mannerisms and vocabulary words, or leave dials at 0.5",
            );
        }
    },
};

/// A report's site, under the name of the agent that wrote it.
fn authored<'a>(site: &Site<'a>, report: &report::Report, cast: &Cast<'a>) -> Site<'a> {
    let speaker = report
        .agent
        .as_ref()
        .and_then(|name| cast.speaker(name, site.path));
    Site {
        agent: speaker.map(|(agent, _)| agent.name.as_str()),
        ..*site
    }
}

fn add(sink: &mut Sink, site: Site, within: &str, remarks: &[Remark]) {
    for remark in remarks {
        sink.add(
            site,
            &remark.span,
            &format!("{within} {}", remark.subject),
            &remark.message,
            &remark.help,
        );
    }
}
