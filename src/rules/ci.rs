//! Agents that run in CI, where nobody is there to ask.

use super::{
    example::Step,
    rule::Rule,
    sink::{Sink, Site},
    subject::Subject,
};
use crate::{
    access::Action,
    harness::{self, Exposure, Part, examples},
    model::Severity,
};

pub const EXPOSED_CI_AGENT: Rule = Rule {
    id: "exposed-ci-agent",
    severity: Severity::Error,
    summary: "A CI job lets an outsider's text reach an agent that has an unrestricted shell or no approvals.",
    explanation: "Whoever can open an issue or write a comment can then tell the agent what to do with the job's secrets. \
                  Conditions on who started the run, steps that check it, and the actions' own checks all count. Where it \
                  depends on something that the files do not show, such as an environment's reviewers or another step's \
                  output, it is a warning.",
    example: &[Step::Write(examples::WORKFLOW, examples::EXPOSED_JOB)],
    remedy: &[Step::Write(examples::WORKFLOW, examples::LIMITED_JOB)],
    check: |subject, sink| {
        if let Subject::Exposure(site, part, exposure) = subject {
            report(sink, *site, part, exposure);
        }
    },
};

fn report(sink: &mut Sink, site: Site, part: &Part, exposure: &Exposure) {
    let (opening, title) = (
        exposure.opening,
        harness::title(site.harness.unwrap_or_default()),
    );
    let freedom = match exposure.example.action {
        Action::Run => "run any code",
        _ => "change any file",
    };
    let (name, trigger) = (&part.name, &opening.trigger);
    let message = match exposure.is_certain {
        true => format!(
            "anyone can start the job `{name}` on `{trigger}`, and {title} may then {freedom} unasked"
        ),
        false => format!(
            "an outsider may be able to start the job `{name}` on `{trigger}`, and have {title} {freedom} unasked"
        ),
    };
    let help = "allow only the commands that it needs, or let only people who can write start it";
    // A doubt that becomes a certainty is a new offence.
    let evidence = format!(
        "{name} {} {}",
        exposure.example.action.name(),
        exposure.is_certain
    );
    let finding = sink.add(site, &exposure.quote.span, &evidence, message, help);
    finding.example = Some(exposure.example.clone());
    finding.component = Some(part.id());
    finding.related = vec![(&opening.quote).into()];
    if !exposure.is_certain {
        finding.severity = Severity::Warning;
    }
}
