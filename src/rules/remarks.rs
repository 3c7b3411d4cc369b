//! What the harnesses' readers noticed, as findings.

use super::{sink::Sink, subject::Subject};
use crate::harness::{Part, RemarkKind, Settings};

/// Reports what the readers noticed in a hand-written agent, settings, another component or a role's own keys.
pub(super) fn remarks(subject: &Subject, sink: &mut Sink, kind: RemarkKind) {
    match subject {
        Subject::Agent(agent) => {
            let own = agent.reading().filter(|own| {
                own.loaded || matches!(kind, RemarkKind::NotLoaded | RemarkKind::ApprovalBypass)
            });
            own.into_iter()
                .flat_map(|own| own.remarks_of(kind))
                .for_each(|remark| sink.remark(agent.site(), remark));
        }
        Subject::Settings(site, Settings { remarks, .. })
        | Subject::Part(site, Part { remarks, .. }) => {
            remarks
                .iter()
                .filter(|remark| remark.kind == kind)
                .for_each(|remark| sink.remark(*site, remark));
        }
        Subject::Build(build)
            if matches!(kind, RemarkKind::ApprovalBypass | RemarkKind::LimitIgnored) =>
        {
            for reading in build.read_backs.iter().map(|read_back| &read_back.reading) {
                let Some(keys) = build.role.extra_keys(reading.harness) else {
                    continue;
                };
                for remark in reading.remarks_of(kind) {
                    let key = keys
                        .entries()
                        .iter()
                        .find(|entry| remark.subject.starts_with(&entry.key));
                    let span = key.map_or(keys.span.clone(), |entry| entry.span());
                    sink.remark(
                        build.agent.site().in_harness(reading.harness),
                        &remark.at(span),
                    );
                }
            }
        }
        _ => {}
    }
}
