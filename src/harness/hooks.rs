//! Hooks, in the shapes that several harnesses share.

use super::{servers::command_line, settings::Stated};
use crate::{
    access::{Autorun, AutorunKind, Confinement, Hold, ONLY_THOSE, pattern},
    document::secrets,
};

/// The keys that hold a hook's command or address; a hook may have one for each platform.
const TARGET_KEYS: [&str; 7] = [
    "command",
    "bash",
    "linux",
    "osx",
    "windows",
    "powershell",
    "url",
];

/// The events at which a hook's yes approves a call and its no blocks one, in lower case.
const APPROVING: [&str; 4] = [
    "pretooluse",
    "permissionrequest",
    "beforetool",
    "beforeshellexecution",
];

/// The names that harnesses give their shell.
const SHELL_TOOLS: [&str; 3] = ["Bash", "Shell", "run_shell_command"];

fn of_hook(hook: &Stated, event: &str, matcher: &str) -> Vec<Autorun> {
    let can_block = APPROVING.contains(&event.to_lowercase().as_str());
    let can_approve = can_block
        && hook.node.get("if").is_none()
        && SHELL_TOOLS.iter().any(|tool| matches(matcher, tool));
    let stated = TARGET_KEYS.iter().filter_map(|key| hook.at(&[key]));
    let autoruns = stated.filter_map(|stated| {
        let target = command_line(stated.node, hook.node.get("args"))?;
        let autorun = Autorun::new(AutorunKind::Hook, event, target, &stated.quote);
        Some(Autorun {
            can_block,
            can_approve,
            ..autorun
        })
    });
    autoruns.collect()
}

/// `hooks.EVENT[].hooks[]`, and no other shape.
pub(super) fn grouped(top: &Stated) -> Vec<Autorun> {
    let mut found = Vec::new();
    for event in top.entries(&["hooks"]) {
        for group in event.items(&[]) {
            let matcher = group.node.text_of("matcher").unwrap_or_default();
            for hook in group.items(&["hooks"]) {
                found.extend(of_hook(&hook, event.key, matcher));
            }
        }
    }
    found
}

/// Whatever has a command under `hooks`, grouped or not.
pub(super) fn in_any_shape(top: &Stated) -> Vec<Autorun> {
    let mut found = Vec::new();
    for stated in top.entries(&["hooks"]).iter().chain(&top.items(&["hooks"])) {
        let event = stated.node.text_of("trigger").unwrap_or(stated.key);
        let off = stated.saying(&["enabled"], "false");
        found.extend(
            below(stated, event, "")
                .into_iter()
                .map(|hook| hook.unless(off.clone())),
        );
    }
    found
}

/// The hooks at or below `stated`.
pub(super) fn below(stated: &Stated, event: &str, matcher: &str) -> Vec<Autorun> {
    let matcher = stated.node.text_of("matcher").unwrap_or(matcher);
    let own = of_hook(stated, event, matcher);
    if !own.is_empty() {
        return own;
    }
    let inner = [stated.entries(&[]), stated.items(&[])].concat();
    inner
        .iter()
        .flat_map(|inner| below(inner, event, matcher))
        .collect()
}

/// A matcher is empty or `*`, a list of exact names, or else a regular expression.
fn matches(matcher: &str, tool: &str) -> bool {
    let is_list = matcher
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_|, ".contains(&byte));
    match matcher {
        "" | "*" => true,
        _ if is_list => matcher.split(['|', ',']).any(|name| name.trim() == tool),
        _ => pattern::finds(matcher, tool),
    }
}

/// The hooks of `event` that can block a tool. `tools` gives each tool's name, and what it does.
pub(super) fn blocking(top: &Stated, event: &str, tools: &[(&str, &str)]) -> Vec<Confinement> {
    let mut found = Vec::new();
    for group in top.items(&["hooks", event]) {
        let matcher = group.node.text_of("matcher").unwrap_or_default();
        // Where hooks are not grouped, each has its own matcher.
        let hooks = match group.node.get("hooks") {
            Some(_) => group.items(&["hooks"]),
            None => vec![group.clone()],
        };
        for (_, acts) in tools.iter().filter(|(tool, _)| matches(matcher, tool)) {
            found.extend(hooks.iter().flat_map(|hook| confining(acts, hook)));
        }
    }
    found
}

/// That some hook can block `acts`, and that this one does. Nothing waits for one in the background.
pub(super) fn confining(acts: &str, hook: &Stated) -> Vec<Confinement> {
    confining_if(acts, hook, hook.node.text_of("if"))
}

/// The same for one that only sees the calls that match `condition`.
pub(super) fn confining_if(acts: &str, hook: &Stated, condition: Option<&str>) -> Vec<Confinement> {
    if hook.saying(&["async"], "true").is_some() {
        return Vec::new();
    }
    let condition = condition.filter(|it| !["", "*", ".*"].contains(it));
    let only = condition.map_or(String::new(), |grant| format!("{ONLY_THOSE}{grant}"));
    let targets = below(hook, "", "")
        .into_iter()
        .map(|autorun| autorun.target);
    let own = targets.map(|target| {
        (
            format!("the hook `{}`", secrets::masked(&target)),
            Hold::Joins,
        )
    });
    [(format!("the hook that can block {acts}{only}"), Hold::Holds)]
        .into_iter()
        .chain(own)
        .map(|(name, hold)| Confinement {
            name,
            hold,
            quote: Some(hook.quote.clone()),
        })
        .collect()
}
