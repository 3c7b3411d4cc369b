//! A capability that a role declares, and that its outputs do not get.

use super::{
    example::{Step, role},
    rule::Rule,
    sink::Sink,
    subject::{Build, ReadBack, Subject},
};
use crate::{
    document::Span,
    harness::{Brief, Tool},
    model::{Capabilities, Capability, Role, Severity},
};

pub const IDLE_CAPABILITY: Rule = Rule {
    id: "idle-capability",
    severity: Severity::Note,
    summary: "A role declares a capability, and a tool list or a `harness` key keeps it from an output.",
    explanation: "`allowed_capabilities` is only the most that a role may get. One that reaches no output is no gain; the \
                  change that lets it through is.",
    example: &[role!(
        "allowed_capabilities: [read, shell]\nallowed_tools: [Read]\n",
        "Review the diff."
    )],
    remedy: &[role!("allowed_tools: [Read]\n", "Review the diff.")],
    check: |subject, sink| {
        if let Subject::Build(build) = subject {
            let (listed, idle) = (build.listed(), build.idle());
            for capability in build.role.capabilities.iter() {
                report(
                    sink,
                    build,
                    capability,
                    listed.has(capability),
                    idle.has(capability),
                );
            }
        }
    },
};

impl Build<'_> {
    /// What the role's tools add up to.
    fn listed(&self) -> Capabilities {
        Brief::new(self.role, "", "").capabilities
    }

    /// What it declares and gives to no output. What a harness can't withhold is not the role's to give.
    pub fn idle(&self) -> Capabilities {
        let listed = self.listed();
        let given =
            |back: &ReadBack| back.unconfigured & (listed | (back.unconfigured - back.plain));
        self.role.capabilities - self.read_backs.iter().map(given).collect::<Capabilities>()
    }
}

fn report(sink: &mut Sink, build: &Build, capability: Capability, is_listed: bool, is_idle: bool) {
    let Build { agent, role, .. } = build;
    let mut add = |span: Span, whom: &str, cause: &str, fix: &str| {
        let message = format!("{capability} has no effect{whom}, because {cause}");
        let help = format!("{fix}, or take {capability} out of `allowed_capabilities`");
        sink.add(
            agent.site(),
            &span,
            &format!("{capability}{whom}"),
            message,
            help,
        )
        .capability = Some(capability);
    };
    let lacks = |back: &&ReadBack| {
        back.reading.facts.offerable.has(capability) && !back.unconfigured.has(capability)
    };
    let lacking: Vec<&ReadBack> = build.read_backs.iter().filter(lacks).collect();
    let among = |backs: &[&ReadBack]| {
        let titles: Vec<&str> = backs.iter().map(|back| back.reading.facts.title).collect();
        if is_idle {
            String::new()
        } else {
            format!(" in {}", titles.join(", "))
        }
    };
    if !is_listed {
        if is_idle || !lacking.is_empty() {
            let (key, cause, fix) = in_tool_lists(role, capability);
            add(role.span_of(key), &among(&lacking), &cause, &fix);
        }
        return;
    }
    let (by_keys, others): (Vec<&ReadBack>, Vec<&ReadBack>) =
        lacking.iter().partition(|back| back.plain.has(capability));
    for reading in by_keys.iter().map(|back| &back.reading) {
        let whom = format!(" in {}", reading.facts.title);
        let cause = format!(
            "`harness.{}` takes the place of the generated keys",
            reading.harness
        );
        add(
            role.span_of_tools(reading.harness),
            &whom,
            &cause,
            "give it there",
        );
    }
    let lists_servers = |back: &&ReadBack| {
        capability == Capability::Mcp && back.reading.facts.deniable == Capabilities::ALL
    };
    let unnamed: Vec<&ReadBack> = others.into_iter().filter(lists_servers).collect();
    let span = role.span_of("allowed_capabilities");
    if !unnamed.is_empty() {
        let fix = "name each in `allowed_tools`, as `mcp__server`";
        add(
            span,
            &among(&unnamed),
            "a list of tools can't say \"every server\"",
            fix,
        );
    } else if is_idle && by_keys.is_empty() {
        add(
            span,
            "",
            "none of its targets can give it",
            "add a target that can",
        );
    }
}

/// The key that withholds a capability, how, and the way out.
fn in_tool_lists(role: &Role, capability: Capability) -> (&'static str, String, String) {
    let gives = |tool: &Tool| tool.name == "*" || tool.is_known && tool.grants.has(capability);
    let mut allowed = role.allowed_tools.iter().flatten();
    if role.allowed_tools.is_none() || allowed.any(|tool| gives(&Tool::named(&tool.name))) {
        return (
            "disallowed_tools",
            "`disallowed_tools` takes its tools away".to_owned(),
            "remove them from this line".to_owned(),
        );
    }
    let usual: Vec<String> = Tool::usual()
        .into_iter()
        .filter(gives)
        .map(|tool| tool.name.replace('*', "SERVER"))
        .collect();
    (
        "allowed_tools",
        "`allowed_tools` lists no tool for it".to_owned(),
        format!("add {} to this line", usual.join(", ")),
    )
}
