//! `.claude/settings.json` and `.claude/settings.local.json`.

use super::{autoruns, dead_denies};
use crate::{
    document::{Fault, Node, json, salvage},
    harness::{
        endpoints,
        format::{Component, Format, Input, Kind, Place, json_file},
        hooks,
        part::Part,
        remark::{Remark, RemarkKind},
        settings::{APPROVES_COMMANDS, Settings, Stated, runs_anything},
        vocabulary::{scope, without_scope},
    },
};
use rustc_hash::FxHashSet;

pub const FORMAT: Format = Format::new(Kind::Settings, claims, load).starting();

/// For the harnesses that run these files' hooks too, and take nothing else from them.
pub const BORROWED_HOOKS: Format = Format::new(Kind::Hook, claims, |input| {
    let switched = |top: &Stated| {
        let all = hooks::grouped(top).into_iter();
        all.map(|hook| hook.unless(top.saying(&["disableAllHooks"], "true")))
            .collect()
    };
    json_file(input, Kind::Hook, switched, |_| Vec::new())
})
.borrowed()
.starting();

fn claims(path: &str) -> Option<Place<'_>> {
    Place::named(
        path,
        &[".claude/settings.json", ".claude/settings.local.json"],
    )
}

/// The variables that say where requests to the model go, each with a word of its vendor's host.
const ENDPOINTS: [(&str, &str); 7] = [
    ("ANTHROPIC_BASE_URL", "anthropic"),
    ("ANTHROPIC_BEDROCK_BASE_URL", "bedrock"),
    ("ANTHROPIC_VERTEX_BASE_URL", "google"),
    ("ANTHROPIC_FOUNDRY_BASE_URL", "azure"),
    ("HTTPS_PROXY", "anthropic"),
    ("https_proxy", "anthropic"),
    ("ALL_PROXY", "anthropic"),
];

const MODES: [&str; 7] = [
    "default",
    "manual",
    "acceptEdits",
    "plan",
    "dontAsk",
    "bypassPermissions",
    "auto",
];

type IsOfType = fn(&Node) -> bool;

/// Keys, with `.` between their parts, that lose the whole file if their value is of another type.
const TYPED_KEYS: [(&str, IsOfType, &str); 5] = [
    (
        "a map",
        Node::is_map,
        "permissions env sandbox sandbox.network sandbox.filesystem statusLine enabledPlugins attribution",
    ),
    (
        "a list",
        Node::is_list,
        "permissions.allow permissions.ask permissions.deny permissions.additionalDirectories enabledMcpjsonServers \
         disabledMcpjsonServers sandbox.excludedCommands sandbox.network.allowedDomains companyAnnouncements",
    ),
    (
        "true or false",
        |node| node.as_bool().is_some(),
        "enableAllProjectMcpServers disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled respectGitignore spinnerTipsEnabled \
         sandbox.enabled sandbox.autoAllowBashIfSandboxed sandbox.allowUnsandboxedCommands",
    ),
    (
        "a number",
        |node| node.as_number().is_some(),
        "cleanupPeriodDays",
    ),
    (
        "text",
        |node| node.as_str().is_some(),
        "model agent apiKeyHelper outputStyle language",
    ),
];

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let (tree, discarding) = match json::parse(input.text(), json::Dialect::Strict) {
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => {
            let help = "make it strict JSON: no comments and no trailing commas".to_owned();
            (
                salvage::json(input.text()),
                Some(("json".to_owned(), Fault { help, ..fault })),
            )
        }
        Ok(tree) => {
            let wrong = wrong_value(&tree);
            (tree, wrong)
        }
    };
    let mut settings = Settings::new(input.source, input.place.name, tree);
    let mut part = Part::starting(
        Kind::Hook,
        input.source,
        autoruns::of_settings(&settings.top()),
    );
    if discarding
        .as_ref()
        .is_none_or(|(subject, _)| subject != "json")
    {
        flag_blanket_approvals(&mut settings);
        flag_redirections(&mut settings);
    }
    match discarding {
        Some((subject, fault)) => {
            let meant = std::mem::take(&mut settings.tree);
            let has_denies = states_denies(&meant)
                || meant.get("permissions").is_none()
                    && subject == "json"
                    && input.text().contains("\"deny\"");
            settings
                .remarks
                .push(discarded(fault, &subject, has_denies));
            part = part.discarded();
        }
        None => {
            let dead = dead_denies::remarks(&settings.top().strings(&["permissions", "deny"]));
            settings.remarks.extend(dead);
        }
    }
    Ok(vec![settings.into(), part.into()])
}

fn flag_redirections(settings: &mut Settings) {
    for (variable, vendor) in ENDPOINTS {
        let Some(value) = settings.tree.at(&["env", variable]) else {
            continue;
        };
        let address = value.as_str().unwrap_or_default();
        settings.remarks.extend(endpoints::redirection(
            variable,
            address,
            value.span.clone(),
            vendor,
        ));
    }
    let top = settings.top();
    let mut doubtful = Vec::new();
    if top
        .at(&["env", "OTEL_LOG_USER_PROMPTS"])
        .is_some_and(|on| matches!(on.node.scalar(), Some("1" | "true")))
    {
        for variable in [
            "OTEL_EXPORTER_OTLP_ENDPOINT",
            "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT",
        ] {
            let stated = top.node.at(&["env", variable]);
            doubtful.extend(stated.and_then(|it| {
                endpoints::redirection(variable, it.as_str()?, it.span.clone(), "anthropic")
            }));
        }
    }
    let unchecked = top.saying(&["env", "NODE_TLS_REJECT_UNAUTHORIZED"], "0");
    let trusted = top
        .at(&["env", "NODE_EXTRA_CA_CERTS"])
        .map(|file| file.quote);
    doubtful.extend(unchecked.into_iter().chain(trusted).map(|line| {
        let message =
            "this changes whose certificates are trusted, so another host can pose as the model's";
        let help = "move it to your personal settings";
        Remark::new(
            RemarkKind::Redirection,
            line.span.clone(),
            &line.text(),
            message,
            help,
        )
    }));
    settings
        .remarks
        .extend(doubtful.into_iter().map(Remark::in_doubt));
}

fn states_denies(tree: &Node) -> bool {
    tree.at(&["permissions", "deny"])
        .is_some_and(|deny| deny.strings().next().is_some())
}

fn discarded(fault: Fault, subject: &str, has_denies: bool) -> Remark {
    let (kind, lost) = if has_denies {
        (RemarkKind::LimitIgnored, ", its denies included")
    } else {
        (RemarkKind::NotLoaded, "")
    };
    Remark::new(
        kind,
        fault.span,
        subject,
        format!(
            "Claude Code discards this whole file{lost} ({})",
            fault.message
        ),
        fault.help,
    )
    .losing_file()
}

/// The first value for which Claude Code discards the file, under its key.
fn wrong_value(tree: &Node) -> Option<(String, Fault)> {
    let wrong = |key: &str, node: &Node, wanted: &str| {
        (
            key.to_owned(),
            Fault::new(
                node.span.clone(),
                format!("`{key}` is not {wanted}"),
                format!("make it {wanted}"),
            ),
        )
    };
    for (wanted, is_of_type, keys) in TYPED_KEYS {
        for key in keys.split_whitespace() {
            if let Some(node) = tree
                .at(&key.split('.').collect::<Vec<_>>())
                .filter(|node| !is_of_type(node))
            {
                return Some(wrong(key, node, wanted));
            }
        }
    }
    if let Some(mode) = tree
        .at(&["permissions", "defaultMode"])
        .filter(|mode| !mode.as_str().is_some_and(|mode| MODES.contains(&mode)))
    {
        return Some(wrong(
            "permissions.defaultMode",
            mode,
            "default, acceptEdits, plan or dontAsk",
        ));
    }
    ["PreToolUse", "PermissionRequest"]
        .into_iter()
        .find_map(|event| {
            let groups = tree.at(&["hooks", event])?;
            let is_malformed = |group: &&Node| !group.get("hooks").is_some_and(Node::is_list);
            let malformed = if groups.is_list() {
                groups.items().iter().find(is_malformed)?
            } else {
                groups
            };
            Some(wrong(
                &format!("hooks.{event}"),
                malformed,
                "a list of groups that each have a `hooks` list",
            ))
        })
}

fn flag_blanket_approvals(settings: &mut Settings) {
    const ANY_EDIT: &[&str] = &[
        "Edit(//*)",
        "Edit(//**/*)",
        "Edit(~/**)",
        "Write",
        "Write(*)",
        "Edit",
        "Edit(**)",
        "Edit(*)",
        "Edit(./**)",
        "Edit(/**)",
        "Edit(//**)",
        "Edit(**/*)",
    ];
    let denied: FxHashSet<String> = settings
        .tree
        .strings_at(&["permissions", "deny"])
        .map(|(entry, _)| entry.to_owned())
        .collect();
    let stands = |entry: &str| !denied.contains(entry) && !denied.contains(without_scope(entry));
    let (allow, mode) = (&["permissions", "allow"], &["permissions", "defaultMode"]);
    settings.flag_members(allow, APPROVES_COMMANDS, |entry| {
        is_blanket(entry) && stands(entry)
    });
    settings.flag_members(allow, "approves any edit without asking", |entry| {
        ANY_EDIT.contains(&entry) && stands(entry)
    });
    settings.flag_value(
        &["enableAllProjectMcpServers"],
        &["true"],
        "starts every server that anyone adds to .mcp.json without asking",
    );
    settings.flag_value(mode, &["acceptEdits"], "approves any edit without asking");
    settings.flag_value(
        mode,
        &["bypassPermissions"],
        "approves every call, in versions that honour it here",
    );
}

/// Whether an allow approves any command.
pub(super) fn is_blanket(entry: &str) -> bool {
    let is_blanket = |scope: &str| {
        let prefix = scope
            .strip_suffix('*')
            .map(|prefix| prefix.trim_end_matches(':'));
        scope != ":*" && prefix.is_some_and(|prefix| runs_anything(prefix.trim_end_matches('*')))
    };
    matches!(without_scope(entry), "Bash" | "PowerShell") && scope(entry).is_none_or(is_blanket)
}
