//! OpenCode's rules: defaults, then the project's, then the agent's. The last match wins.

use super::FACTS;
use crate::{
    document::{Entry, Node, Span, Value, front_matter},
    harness::{
        Project, Reading, Remark, RemarkKind,
        facts::{DELEGATE, MCP, meant_by, wildcard},
        limits,
        reading::{Delegation, salvage},
    },
    model::Capabilities,
};

/// Stands for the tools of any MCP server.
const ANY_SERVED_TOOL: &str = "\u{1}_\u{1}";

/// The agents that come with OpenCode, and the only keys that each starts with allowed.
const BUILT_IN: [(&str, Option<&str>); 7] = [
    ("build", None),
    ("plan", None),
    ("general", None),
    (
        "explore",
        Some("grep glob list bash webfetch websearch read"),
    ),
    ("title", Some("")),
    ("summary", Some("")),
    ("compaction", Some("")),
];

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(built_in, _)| *built_in == name)
}

struct Rule {
    key: String,
    pattern: String,
    action: String,
    /// `None` for a rule from another file.
    span: Option<Span>,
}

impl Rule {
    fn hides(&self) -> bool {
        self.action == "deny" && self.pattern == "*"
    }
}

pub fn is_valid(permission: &Node) -> bool {
    let is_action = |node: &Node| matches!(node.as_str(), Some("allow" | "ask" | "deny"));
    let is_rule = |rule: &Entry| {
        let takes_patterns = ![
            "webfetch",
            "websearch",
            "todowrite",
            "question",
            "doom_loop",
        ]
        .contains(&rule.key.as_str());
        is_action(&rule.node)
            || takes_patterns
                && rule.node.is_map()
                && rule
                    .node
                    .entries()
                    .iter()
                    .all(|pattern| is_action(&pattern.node))
    };
    is_action(permission) || permission.is_map() && permission.entries().iter().all(is_rule)
}

/// Sets each entry, keeping the place of a key that is already there.
fn assign(into: &mut Vec<(Entry, bool)>, entries: Vec<(Entry, bool)>) {
    for (mut entry, is_own) in entries {
        let Some(earlier) = into
            .iter_mut()
            .find(|(earlier, _)| earlier.key == entry.key)
        else {
            into.push((entry, is_own));
            continue;
        };
        if earlier.0.node.is_map() && entry.node.is_map() {
            let mut patterns = earlier
                .0
                .node
                .entries()
                .iter()
                .map(|pattern| (pattern.clone(), false))
                .collect();
            assign(
                &mut patterns,
                entry
                    .node
                    .entries()
                    .iter()
                    .map(|pattern| (pattern.clone(), false))
                    .collect(),
            );
            entry.node.value =
                Value::Map(patterns.into_iter().map(|(pattern, _)| pattern).collect());
        }
        *earlier = (entry, is_own);
    }
}

/// The legacy `tools` switches, with `permission` laid over them.
fn stated(keys: &Node, is_own: bool) -> Vec<(Entry, bool)> {
    let switches = keys
        .get("tools")
        .map_or(&[][..], Node::entries)
        .iter()
        .map(|switch| {
            let key =
                if ["write", "patch", "multiedit", "apply_patch"].contains(&switch.key.as_str()) {
                    "edit"
                } else {
                    &switch.key
                };
            let action = if switch.node.as_bool() == Some(false) {
                "deny"
            } else {
                "allow"
            };
            Entry {
                key: key.to_owned(),
                key_span: switch.key_span.clone(),
                node: Node::new(Value::String(action.to_owned()), switch.node.span.clone()),
            }
        });
    let permission = keys.entry("permission");
    let bare = permission
        .filter(|entry| entry.node.as_str().is_some())
        .map(|entry| Entry {
            key: "*".to_owned(),
            ..entry.clone()
        });
    let rules = permission
        .map_or(&[][..], |entry| entry.node.entries())
        .iter()
        .cloned()
        .chain(bare);
    let mut entries = Vec::new();
    assign(
        &mut entries,
        switches.chain(rules).map(|entry| (entry, is_own)).collect(),
    );
    entries
}

fn flatten(entries: Vec<(Entry, bool)>) -> impl Iterator<Item = Rule> {
    entries.into_iter().flat_map(|(entry, is_own)| {
        let rule = |pattern: &str, action: &Node| Rule {
            key: entry.key.clone(),
            pattern: pattern.to_owned(),
            action: action.as_str().unwrap_or_default().to_owned(),
            span: is_own.then(|| entry.span()),
        };
        match entry.node.is_map() {
            true => entry
                .node
                .entries()
                .iter()
                .map(|pattern| rule(&pattern.key, &pattern.node))
                .collect(),
            false => vec![rule("*", &entry.node)],
        }
    })
}

fn last_match<'a>(rules: &'a [Rule], tool: &str) -> Option<&'a Rule> {
    rules.iter().rev().find(|rule| wildcard(&rule.key, tool))
}

/// Each capability that the rules leave, with the rule that decides it.
fn offered(rules: &[Rule]) -> Vec<(Capabilities, Option<&Rule>)> {
    let built_in = FACTS.tools().map(|(name, grants)| (grants, name));
    let named = rules.iter().filter(|rule| {
        rule.key.contains('_')
            && FACTS.grant(&rule.key).is_none()
            && meant_by(&rule.key).is_none_or(|meant| meant == MCP)
    });
    let served = named
        .map(|rule| rule.key.as_str())
        .chain([ANY_SERVED_TOOL])
        .map(|name| (MCP, name));
    let decided = built_in
        .chain(served)
        .map(|(grants, tool)| (grants, last_match(rules, tool)));
    decided
        .filter(|(_, rule)| !rule.is_some_and(Rule::hides))
        .collect()
}

pub fn offer(
    reading: &mut Reading,
    keys: &Node,
    namesake: Option<&Node>,
    is_subagent: bool,
    project: &Project,
) {
    let mut rules = Vec::new();
    if let Some((_, Some(allowed))) = BUILT_IN.iter().find(|(name, _)| *name == reading.name) {
        let rule = |key: &str, action: &str| Rule {
            key: key.to_owned(),
            pattern: "*".to_owned(),
            action: action.to_owned(),
            span: None,
        };
        rules.extend(
            std::iter::once(rule("*", "deny"))
                .chain(allowed.split_whitespace().map(|key| rule(key, "allow"))),
        );
    }
    rules.extend(
        project
            .trees()
            .flat_map(|tree| flatten(stated(tree, false))),
    );
    let mut merged = namesake
        .map(|inline| stated(inline, false))
        .unwrap_or_default();
    assign(&mut merged, stated(keys, true));
    rules.extend(flatten(merged));

    let has_task_rule = rules.iter().any(|rule| rule.key == "task");
    for (grants, rule) in offered(&rules) {
        if grants == DELEGATE && is_subagent && !has_task_rule
            || (grants - reading.capabilities).is_empty()
        {
            continue;
        }
        let reason = match rule {
            None => "no rule denies it".to_owned(),
            Some(rule) => format!(
                "`{}: {}`{}",
                rule.key,
                rule.action,
                if rule.span.is_some() {
                    ""
                } else {
                    " in the project's settings"
                }
            ),
        };
        reading.grant(
            grants,
            reason,
            rule.and_then(|rule| rule.span.clone())
                .unwrap_or(reading.span.clone()),
        );
    }
    let on_tasks = rules.iter().filter(|rule| wildcard(&rule.key, "task"));
    reading.delegation = Some(Delegation {
        rules: on_tasks
            .map(|rule| (rule.pattern.clone(), rule.action != "deny"))
            .collect(),
    });
    note_failed_denials(reading, keys, &rules);
}

fn note_failed_denials(reading: &mut Reading, keys: &Node, rules: &[Rule]) {
    for (at, rule) in rules
        .iter()
        .enumerate()
        .filter(|(_, rule)| rule.action == "deny")
    {
        let Some(span) = rule.span.clone() else {
            continue;
        };
        let undone = last_match(&rules[at + 1..], &rule.key)
            .is_some_and(|later| later.key != rule.key && later.action != "deny");
        let (denied, cause, help) = match FACTS.grant(&rule.key) {
            Some(denied) if undone && rule.hides() => (
                denied,
                format!("a later wildcard undoes `{}: deny`", rule.key),
                "put the wildcard first; the last match wins",
            ),
            None if !rule.key.contains(['*', '?']) => {
                let denied = meant_by(&rule.key).unwrap_or_default() - MCP;
                (
                    denied,
                    format!("OpenCode has no permission called `{}`", rule.key),
                    "the keys are edit, bash, webfetch, websearch and task, in lower case",
                )
            }
            _ => continue,
        };
        reading.leak(
            RemarkKind::LimitIgnored,
            denied,
            span,
            &rule.key,
            &cause,
            help,
        );
    }
    if let Some(switches) = keys
        .entry("tools")
        .filter(|tools| !tools.node.entries().is_empty() && keys.get("permission").is_none())
        && switches
            .node
            .entries()
            .iter()
            .all(|switch| switch.node.as_bool() == Some(true))
        && (Capabilities::CHANGING - limits::meant_to_deny(switches)).is_empty()
    {
        let cause = "`tools` is no allow list in OpenCode: what it omits stays on";
        reading.leak(
            RemarkKind::LimitIgnored,
            Capabilities::CHANGING,
            switches.span(),
            "tools",
            cause,
            FACTS.limit_advice,
        );
    }
}

/// What front matter that OpenCode discards was meant to deny.
pub fn meant_to_deny(text: &str) -> Capabilities {
    let Some(split) = front_matter::displaced(text) else {
        return Capabilities::NONE;
    };
    // An unquoted star is the usual slip.
    let mended = text[split.header]
        .replace("  *:", "  '*':")
        .replace("\t*:", "\t'*':");
    let rules: Vec<Rule> = flatten(stated(&salvage(&mended, 0..mended.len()), true)).collect();
    Capabilities::ALL
        - offered(&rules)
            .into_iter()
            .map(|(grants, _)| grants)
            .collect::<Capabilities>()
}

/// A star that allows, with nothing after it to hold both the shell and edits back.
pub fn blanket_approval(keys: &Node) -> Option<Remark> {
    keys.get("permission")?;
    let rules: Vec<Rule> = flatten(stated(keys, true)).collect();
    let decisive = ["bash", "edit"]
        .iter()
        .filter_map(|tool| last_match(&rules, tool));
    let star = decisive
        .into_iter()
        .find(|rule| rule.key == "*" && rule.pattern == "*" && rule.action == "allow")?;
    Some(Remark::bypass(
        star.span.clone()?,
        "\"*\": allow",
        "approves every call and removes the default prompts",
    ))
}
