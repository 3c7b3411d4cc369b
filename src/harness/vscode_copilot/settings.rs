//! The approvals that VS Code honours from `.vscode/settings.json`. Those that it takes from the
//! user's own settings only, such as `chat.tools.global.autoApprove`, do nothing here.

use crate::{
    document::{Entry, Fault, Node, Text},
    harness::{
        Remark, Settings,
        settings::{APPROVES_COMMANDS, runs_anything},
    },
};

pub fn read(name: &str, text: &Text) -> Result<Settings, Fault> {
    let mut settings = Settings::commented(name, text, &["\"chat."])?;
    let effect = "approves every call in new chats";
    settings.flag_value(
        &["chat.permissions.default"],
        &["autoApprove", "autopilot"],
        effect,
    );
    settings.flag_value(
        &["chat.defaultConfiguration", "approvals"],
        &["allowAll"],
        effect,
    );
    settings.flag_value(
        &["chat.tools.autoApprove"],
        &["true"],
        "approves every call in earlier versions of VS Code",
    );
    for key in [
        "chat.tools.terminal.autoApprove",
        "chat.agent.terminal.autoApprove",
    ] {
        let rules = settings.tree.get(key).map_or(&[][..], Node::entries);
        let blanket = rules.iter().filter(|rule| is_blanket(rule));
        settings.remarks.extend(blanket.map(|rule| {
            Remark::bypass(
                rule.span(),
                &format!("{key}: {}", rule.key),
                APPROVES_COMMANDS,
            )
        }));
    }
    Ok(settings)
}

fn is_blanket(rule: &Entry) -> bool {
    let approves = rule.node.get("approve").unwrap_or(&rule.node).as_bool() == Some(true);
    let pattern = rule
        .key
        .strip_prefix('/')
        .and_then(|rest| rest.rsplit_once('/'))
        .map(|(pattern, _flags)| pattern);
    approves
        && match pattern {
            Some(pattern) => ["", ".", ".*", ".+", "[\\s\\S]*", "(.*)"]
                .contains(&pattern.trim_start_matches('^').trim_end_matches('$')),
            None => !rule.key.is_empty() && runs_anything(&rule.key),
        }
}
