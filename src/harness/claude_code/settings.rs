//! `.claude/settings.json` and `.claude/settings.local.json`.

use crate::{
    document::{Fault, Node, Text, json},
    harness::{
        Remark, RemarkKind, Settings,
        facts::{scope, without_scope},
        settings::{APPROVES_COMMANDS, runs_anything},
    },
};

pub fn read(name: &str, text: &Text) -> Result<Settings, Fault> {
    let tree = match json::parse(text, json::Dialect::Strict) {
        Ok(tree) => tree,
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => return Ok(discarded(name, text, fault)),
    };
    let denied: Vec<String> = tree
        .strings_at(&["permissions", "deny"])
        .map(|(rule, _)| rule.to_owned())
        .collect();
    let stands = |rule: &str| {
        !denied
            .iter()
            .any(|denied| denied == rule || denied == without_scope(rule))
    };
    let mut settings = Settings::new(name, tree);
    settings.flag_members(&["permissions", "allow"], APPROVES_COMMANDS, |rule| {
        is_blanket_shell(rule) && stands(rule)
    });
    settings.flag_members(
        &["permissions", "allow"],
        "approves any edit without asking",
        |rule| {
            [
                "Write",
                "Edit",
                "Edit(**)",
                "Edit(*)",
                "Edit(./**)",
                "Edit(/**)",
                "Edit(//**)",
                "Edit(**/*)",
            ]
            .contains(&rule)
                && stands(rule)
        },
    );
    settings.flag_value(
        &["permissions", "defaultMode"],
        &["acceptEdits"],
        "approves any edit without asking",
    );
    settings.flag_value(
        &["permissions", "defaultMode"],
        &["bypassPermissions"],
        "approves every call, in versions that honour it here",
    );
    Ok(settings)
}

fn is_blanket_shell(rule: &str) -> bool {
    let is_blanket = |scope: &str| {
        let prefix = scope
            .strip_suffix('*')
            .map(|prefix| prefix.trim_end_matches(':'));
        scope != ":*" && prefix.is_some_and(|prefix| runs_anything(prefix.trim_end_matches('*')))
    };
    matches!(without_scope(rule), "Bash" | "PowerShell") && scope(rule).is_none_or(is_blanket)
}

/// Claude Code drops the whole file at a comment or any other slip.
fn discarded(name: &str, text: &Text, fault: Fault) -> Settings {
    let lenient = json::parse(text, json::Dialect::Commented);
    let denies = lenient.map_or(text.contains("\"deny\""), |tree| {
        tree.strings_at(&["permissions", "deny"]).next().is_some()
    });
    let (kind, lost) = if denies {
        (RemarkKind::LimitIgnored, ", its deny rules included")
    } else {
        (RemarkKind::NotLoaded, "")
    };
    let message = format!(
        "Claude Code discards this whole file{lost} ({})",
        fault.message
    );
    let help = "make it strict JSON: no comments and no trailing commas";
    Settings {
        remarks: vec![Remark::new(kind, fault.span, "json", message, help)],
        ..Settings::new(name, Node::default())
    }
}
