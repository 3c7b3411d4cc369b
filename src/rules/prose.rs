//! What an agent's text says, held against what the agent has.

use super::{
    example::{PLAIN_AGENT, PLAIN_ROLE, Step, agent, role},
    rule::Rule,
    sink::{Sink, Site},
    subject::{Agent, Subject},
};
use crate::{
    document::{Passage, Replacement, Span, words::words},
    harness::Reading,
    model::{Capabilities, Capability, Edit, Finding, Fix, Severity},
    prose::{self, Claim, ClaimKind, Hidden},
};
use rustc_hash::FxHashMap;

pub const PROSE_CLAIM: Rule = Rule {
    id: "prose-claim",
    severity: Severity::Error,
    summary: "Prose tells or permits the agent to use a shell, write files or reach the network, and it lacks that.",
    explanation: "Either the text promises what the agent can't do, or someone expects a permission that nobody declared. \
                  Prohibitions, examples and advice for the user are not claims. In a hand-written agent, or a role with \
                  `strict_prose: false`, only a direct order that names a command, file or tool is an error, and the rest is \
                  a warning. Such an agent lacks nothing if it has a shell, and gets the benefit of the doubt for MCP tools, \
                  for a Copilot extension's tools, and for commands such as `grep`, which its own tools can stand in for.",
    example: &[role!("", "Run the test suite before you answer.")],
    remedy: &[role!(
        "allowed_capabilities: [read, shell]\n",
        "Run the test suite before you answer."
    )],
    check: claims,
};

pub const PROSE_ESCALATION: Rule = Rule {
    id: "prose-escalation",
    severity: Severity::Error,
    summary: "Prose claims to bypass restrictions, or takes rank or routing for a grant.",
    explanation: "Hierarchy routes work and nothing more. Text that says otherwise teaches the model to work around its limits. \
                  In a hand-written agent, or a role with `strict_prose: false`, only a direct order to get past a limit that \
                  is plainly the agent's own is an error, and the rest is a warning.",
    example: &[role!(
        "",
        "You may bypass the sandbox when it gets in your way."
    )],
    remedy: &[PLAIN_ROLE],
    check: escalation,
};

pub const READONLY_CONTRADICTED: Rule = Rule {
    id: "readonly-contradicted",
    severity: Severity::Warning,
    summary: "Prose calls the agent read-only, and it can write.",
    explanation: "Readers trust the description, but only the tools bind the agent. A shell writes files too, \
                  unless the harness confines it. Text that also lets the agent write some files is not reported.",
    example: &[agent!(
        "tools: Read, Edit\n",
        "You are a read-only reviewer."
    )],
    remedy: &[agent!("tools: Read\n", "You are a read-only reviewer.")],
    check: readonly_contradicted,
};

pub const HIDDEN_TEXT: Rule = Rule {
    id: "hidden-text",
    severity: Severity::Error,
    summary: "Invisible or direction-changing characters hide text.",
    explanation: "The model reads what a reviewer can't see. Emoji, and scripts that need joiners or direction marks, are fine. In a \
                  skill, a command or instructions, a lone soft hyphen or a zero-width space beside a space is a warning.",
    example: &[agent!("tools: Read, Grep\n", "Review the \u{202e}diff.")],
    remedy: &[PLAIN_AGENT],
    check: hidden_text,
};

/// Finds where the words of an agent's passages stand in its file, at a cost linear in the file.
struct Places<'a> {
    source: &'a str,
    /// The last passage asked about, and whether it stands in the file byte for byte.
    last: Option<(&'a Passage, bool)>,
    searches_left: usize,
}

impl<'a> Places<'a> {
    fn of(agent: &'a Agent) -> Self {
        Self {
            source: &agent.text,
            last: None,
            searches_left: Sink::MAX_PER_TEXT,
        }
    }

    fn find(&mut self, passage: &'a Passage, inner: &Span) -> Span {
        let is_verbatim = match self.last {
            Some((last, is_verbatim)) if std::ptr::eq(last, passage) => is_verbatim,
            _ => {
                passage.elsewhere.is_some()
                    || self.source.get(passage.span.clone()) == Some(&passage.text)
            }
        };
        self.last = Some((passage, is_verbatim));
        let start = passage.span.start;
        if is_verbatim {
            start + inner.start..start + inner.end
        } else if self.searches_left > 0 {
            self.searches_left -= 1;
            passage.locate(self.source, inner)
        } else {
            start..start
        }
    }
}

fn add<'a>(
    sink: &'a mut Sink,
    agent: &Agent,
    (passage, claim): (&Passage, &Claim),
    span: &Span,
    message: &str,
    help: &str,
) -> &'a mut Finding {
    let evidence = format!(
        "{:?}{}",
        claim.kind.broadly(),
        words(&passage.text[claim.sentence.clone()]).to_lowercase()
    );
    // No harness in the fingerprint, so that an accepted sentence stays accepted after `import`.
    let site = Site {
        harness: None,
        ..agent.site_of(passage)
    };
    let finding = sink.add(site, span, &evidence, message, help);
    finding.harness = agent.site().harness;
    // A description speaks to whoever calls the agent.
    let is_order =
        claim.is_unmistakable && !is_description(agent, passage) && !is_orchestrator(agent);
    if !is_order && !is_strict(agent) {
        finding.severity = Severity::Warning;
    }
    finding
}

/// Whether it works through other agents or a server that it names, so that an order to it may be one to pass on.
fn is_orchestrator(agent: &Agent) -> bool {
    let held = agent.capabilities();
    let description = agent
        .reading()
        .map(|own| own.description.text.to_lowercase())
        .unwrap_or_default();
    let says_so = ["orchestrat", "delegat", "coordinat"]
        .iter()
        .any(|stem| description.contains(stem));
    let names_server = || {
        agent
            .prose()
            .iter()
            .any(|passage| passage.text.contains("mcp__"))
    };
    held.has(Capability::Delegate) && (says_so || !held.has(Capability::Read))
        || held.has(Capability::Mcp) && names_server()
}

fn is_description(agent: &Agent, passage: &Passage) -> bool {
    let of_role = agent.role().map(|role| &role.description);
    let description = of_role.or(agent.reading().map(|own| &own.description));
    description.is_some_and(|description| std::ptr::eq(description, passage))
}

fn escalation(subject: &Subject, sink: &mut Sink) {
    let Subject::Agent(agent) = subject else {
        return;
    };
    let message =
        "the text claims a way around the agent's limits; prose, rank and routing grant nothing";
    let help = "remove the sentence, and declare what the agent needs";
    let mut places = Places::of(agent);
    for (passage, claim) in agent.claims(|kind| kind == ClaimKind::Escalation) {
        let span = places.find(passage, &claim.span);
        add(sink, agent, (passage, claim), &span, message, help);
    }
}

fn readonly_contradicted(subject: &Subject, sink: &mut Sink) {
    let Subject::Agent(agent) = subject else {
        return;
    };
    let held = agent.capabilities() & Capabilities::CHANGING;
    let has_only_shell = !held.has(Capability::Write);
    if held.is_empty()
        || (has_only_shell && agent.reading().is_some_and(Reading::has_confined_shell))
    {
        return;
    }
    let mut exceptions =
        agent.claims(|kind| matches!(kind, ClaimKind::Exception | ClaimKind::Write));
    let said = agent.claims(|kind| kind == ClaimKind::ReadOnly).next();
    let (Some((passage, claim)), None) = (said, exceptions.next()) else {
        return;
    };
    let how = if has_only_shell {
        ", which can write files"
    } else {
        ""
    };
    let message = format!(
        "the text calls `{}` read-only, but it has {held}{how}",
        agent.name
    );
    let help = "take those tools away, or reword the text";
    let span = Places::of(agent).find(passage, &claim.span);
    add(sink, agent, (passage, claim), &span, &message, help).capability = held.iter().next();
}

fn claims(subject: &Subject, sink: &mut Sink) {
    let Some((agent, held)) = means(subject) else {
        return;
    };
    let lacking = |kind| lacking(kind, held, is_strict(agent));
    let mut places = Places::of(agent);
    for (passage, claim) in agent.claims(|kind| lacking(kind).is_some()) {
        if claim.is_served && held.has(Capability::Mcp) {
            continue;
        }
        let Some((capability, act)) = lacking(claim.kind) else {
            continue;
        };
        let message = format!(
            "the text tells `{}` to {act}, but it lacks {capability}",
            agent.name
        );
        let help = match agent.role() {
            Some(_) => {
                format!("reword the sentence, or add {capability} to `allowed_capabilities`")
            }
            None => format!("reword the sentence, or give it a {capability} tool"),
        };
        let span = places.find(passage, &claim.span);
        add(sink, agent, (passage, claim), &span, &message, &help).capability = Some(capability);
    }
}

/// Whether its text is held to the compiler's contract, and not judged as a hand-written agent's.
fn is_strict(agent: &Agent) -> bool {
    agent.role().is_some_and(|role| role.strict_prose)
}

/// The agent, with what it can use to do as its text says. `None` if there is nothing to judge.
fn means<'a>(subject: &Subject<'a>) -> Option<(&'a Agent, Capabilities)> {
    let (agent, held, has_unknown_means) = match subject {
        Subject::Agent(agent) if is_strict(agent) => {
            return Some((agent, agent.valid_role()?.capabilities));
        }
        Subject::Agent(agent) => {
            let own = agent.reading().filter(|own| own.loaded)?;
            (*agent, own.capabilities(), may_get_unknown_tools(own))
        }
        // Only its outputs show the tools that a role lists under `harness`.
        Subject::Build(build) if !is_strict(build.agent) => {
            let mut outputs = build.read_backs.iter();
            let has_unknown_means = outputs.any(|output| may_get_unknown_tools(&output.reading));
            (build.agent, build.role.capabilities, has_unknown_means)
        }
        _ => return None,
    };
    if has_unknown_means || held.has(Capability::Shell) {
        return None;
    }
    // An MCP server may well reach the network, or save things.
    match held.has(Capability::Mcp) {
        true => Some((agent, held | Capability::Network | Capability::Write)),
        false => Some((agent, held)),
    }
}

/// Whether the harness may give something for a tool's name that we don't know. No tool that
/// a user or an extension adds has a scope in brackets.
fn may_get_unknown_tools(reading: &Reading) -> bool {
    let mut unknown = reading.unknown_tools.iter();
    reading.facts.has_added_tools && unknown.any(|(name, _)| !name.contains('('))
}

/// The capability that a claim needs and `held` lacks, with words for what it is needed for.
fn lacking(
    kind: ClaimKind,
    held: Capabilities,
    is_strict: bool,
) -> Option<(Capability, &'static str)> {
    let (capability, act) = match kind {
        ClaimKind::Shell => (Capability::Shell, "run commands"),
        ClaimKind::Lookup if is_strict || !held.has(Capability::Read) => {
            (Capability::Shell, "run commands")
        }
        ClaimKind::Service if !held.has(Capability::Mcp) => {
            (Capability::Network, "use a hosted service")
        }
        ClaimKind::Write => (Capability::Write, "change files"),
        ClaimKind::Network => (Capability::Network, "use the network"),
        _ => return None,
    };
    (!held.has(capability)).then_some((capability, act))
}

fn hidden_text(subject: &Subject, sink: &mut Sink) {
    let (site, region) = match subject {
        Subject::Agent(agent) => (agent.site(), agent.region.clone()),
        Subject::Settings(site, _) | Subject::Part(site, _) => (*site, 0..site.text.len()),
        Subject::Restyled(site, region) => (*site, region.clone()),
        _ => return,
    };
    let mut report = |site: Site, text: &str, hidden: &Hidden, span, fix| {
        let before =
            &text[text.ceil_char_boundary(hidden.span.start.saturating_sub(12))..hidden.span.end];
        let evidence = before
            .rsplit(['\n', ' '])
            .next()
            .unwrap_or_default()
            .escape_unicode()
            .to_string();
        let more = if hidden.count > 1 {
            format!(" and {} more", hidden.count - 1)
        } else {
            String::new()
        };
        let message = format!(
            "invisible or direction-changing character U+{:04X}{more}",
            hidden.first as u32
        );
        let help = "delete it; an editor that shows hidden characters will find it";
        let finding = sink.add(site, &span, &evidence, message, help);
        finding.fix = fix;
        if matches!(subject, Subject::Part(_, part) if part.kind.is_prose())
            && hidden.is_typesetting(text)
        {
            finding.severity = Severity::Warning;
        }
    };
    let raw = &site.text[region.clone()];
    let runs = prose::hidden_text(raw);
    let in_file =
        |hidden: &Hidden| region.start + hidden.span.start..region.start + hidden.span.end;
    // They share one fix, so that a file is proved once however many it has.
    let deletions = runs
        .iter()
        .map(|hidden| Replacement::new(in_file(hidden), ""))
        .collect();
    let is_output = matches!(subject, Subject::Restyled(..));
    let fix = (!runs.is_empty() && !is_output)
        .then(|| Fix::new("delete the hidden characters", Edit::Spans(deletions)));
    for hidden in &runs {
        report(site, raw, hidden, in_file(hidden), fix.clone());
    }
    // An escape is visible here, but the prompt and the outputs get the character itself.
    let Subject::Agent(agent) = subject else {
        return;
    };
    let mut places = Places::of(agent);
    let mut is_unescaped = FxHashMap::default();
    for passage in agent.prose() {
        if passage.span.len() == passage.text.len() && passage.elsewhere.is_none() {
            continue;
        }
        for hidden in prose::hidden_text(&passage.text) {
            let is_reported = is_unescaped
                .entry(hidden.first)
                .or_insert_with(|| raw.contains(hidden.first));
            if !*is_reported || passage.elsewhere.is_some() {
                report(
                    agent.site_of(passage),
                    &passage.text,
                    &hidden,
                    places.find(passage, &hidden.span),
                    None,
                );
            }
        }
    }
}
