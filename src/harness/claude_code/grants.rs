//! Entries such as `Bash(git diff *)` and `Read(./.env)`, as grants.

use super::names;
use crate::{
    access::{
        Action, Answer, Grant, Pattern,
        pattern::{self, ADDRESSES, OUTSIDE, SEARCHES},
    },
    document::Quote,
    harness::vocabulary::{scope, without_scope},
};
use std::sync::LazyLock;

/// Programs that run the rest of the line, and that every grant looks past.
const WRAPPERS: &str = "timeout [0-9]+[smhd]? |nice (?:-n -?[0-9]+ )?|time |nohup |stdbuf -[^ ]+ |command |builtin |xargs ";
const HARMLESS_VARIABLES: &str =
    "NODE_ENV|CI|RUST_LOG|RUST_BACKTRACE|LANG|LC_ALL|TZ|TERM|NO_COLOR|FORCE_COLOR";

/// Commands that no allow with a star covers.
static STILL_ASKED: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::regex("find (?:.* )?-(?:delete|exec|execdir|ok)(?: .*)?|(?:watch|setsid|flock) .*")
});

/// `commands`, a regular expression, behind all that an allow looks past.
pub fn allowed_commands(commands: &str) -> Pattern {
    Pattern::regex(&format!(
        "(?:(?:{HARMLESS_VARIABLES})=[^ ]* |{WRAPPERS})*(?:{commands})"
    ))
}

pub fn still_asked() -> Pattern {
    STILL_ASKED.clone()
}

/// `None` for a scope that never matches.
fn commands(scope: &str) -> Option<String> {
    let prefix = |words: &str| format!("{}(?: .*)?", pattern::escape(words));
    match (scope.strip_suffix(":*"), scope.strip_suffix(" *")) {
        (Some(words), _) => {
            (!words.is_empty() && !words.contains('*')).then(|| prefix(words.trim_end()))
        }
        _ if scope.contains(":*") => None,
        (_, Some(words)) if !words.contains('*') => Some(prefix(words)),
        _ => Some(pattern::stars(scope)),
    }
}

fn run(scope: &str, answer: Answer, quote: &Quote) -> Option<Grant> {
    let commands = commands(scope)?;
    if commands == ".*" {
        return Some(Grant::stated(Action::Run, Pattern::ANY, answer, quote));
    }
    if answer == Answer::Allowed {
        let is_exact = !scope.contains('*');
        let grant = Grant::stated(Action::Run, allowed_commands(&commands), answer, quote);
        return Some(
            grant
                .except((!is_exact).then(still_asked))
                .on_chains(is_exact),
        );
    }
    let targets = Pattern::regex(&format!(
        "(?:[A-Za-z_][A-Za-z0-9_]*=[^ ]* |env |sudo |{WRAPPERS})*(?:[^ ]*/)?{commands}"
    ));
    Some(Grant::stated(Action::Run, targets, answer, quote).on_chains(true))
}

/// The paths of a scope, and whether only those inside the project count.
fn paths(scope: &str, answer: Answer) -> Option<(Pattern, bool)> {
    let scope = scope.replace('{', "\\{").replace('}', "\\}");
    let is_everything = |glob: &str| ["*", "**", "**/*"].contains(&glob);
    let anchored = |glob: &str| pattern::ignore_line(&format!("/{glob}"));
    let (regex, is_inside) = match (scope.strip_prefix("//"), scope.strip_prefix("~/")) {
        (Some(rest), _) if is_everything(rest) => (".*".to_owned(), false),
        (Some(rest), _) if rest.starts_with("**/") => (anchored(rest)?, false),
        (Some(rest), _) => (format!("/{}", anchored(rest)?), false),
        (_, Some(rest)) => (format!("~/{}", anchored(rest)?), false),
        _ => match scope.trim_start_matches("./") {
            glob if is_everything(glob.trim_start_matches('/')) => (".*".to_owned(), true),
            glob => {
                let folder = glob
                    .strip_suffix("/**")
                    .filter(|folder| !folder.contains('/') && answer != Answer::Allowed);
                (
                    pattern::ignore_line(
                        &folder.map_or(glob.to_owned(), |folder| format!("**/{folder}/**")),
                    )?,
                    true,
                )
            }
        },
    };
    Some((Pattern::regex_ignoring_case(&regex), is_inside))
}

fn on_paths(actions: &[Action], scope: &str, answer: Answer, quote: &Quote) -> Vec<Grant> {
    let Some((targets, is_inside)) = paths(scope, answer) else {
        return Vec::new();
    };
    let grant = |action: &Action| {
        Grant::stated(*action, targets.clone(), answer, quote)
            .except(is_inside.then(|| OUTSIDE.clone()))
    };
    actions.iter().map(grant).collect()
}

/// What one entry of the list for `answer` decides. An entry that never matches gives nothing.
fn of_entry(entry: &str, answer: Answer, quote: &Quote) -> Vec<Grant> {
    if entry.contains('(') != entry.trim_end().ends_with(')') {
        return Vec::new();
    }
    let whole = |action: Action, targets: &Pattern| {
        vec![Grant::stated(action, targets.clone(), answer, quote)]
    };
    let tool = names::canonical(without_scope(entry));
    match (
        tool,
        // A lone star is the whole tool, as no pattern is; only `Read(*)` stays in the project.
        scope(entry).filter(|scope| {
            !scope.is_empty() && (*scope != "*" || tool == "Read" && answer == Answer::Allowed)
        }),
        names::served(tool),
    ) {
        ("Bash", scope, _) => Vec::from_iter(run(scope.unwrap_or("*"), answer, quote)),
        ("Read", None, _) => {
            vec![Grant::stated(Action::Read, Pattern::ANY, answer, quote).withholding_tool()]
        }
        // A bare deny of Write leaves the other writing tools.
        ("Write", None, _) if answer != Answer::Denied => whole(Action::Write, &Pattern::ANY),
        ("Read", Some(scope), _) if answer == Answer::Denied => {
            on_paths(&[Action::Read, Action::Write], scope, answer, quote)
        }
        ("Read", Some(scope), _) => on_paths(&[Action::Read], scope, answer, quote),
        ("Edit", Some(scope), _) if answer == Answer::Allowed => {
            on_paths(&[Action::Read, Action::Write], scope, answer, quote)
        }
        ("Edit", Some(scope), _) => on_paths(&[Action::Write], scope, answer, quote),
        ("WebFetch", None | Some("domain:*"), _) => whole(Action::Fetch, &ADDRESSES),
        ("WebFetch", Some(scope), _) => scope
            .strip_prefix("domain:")
            .map(|host| whole(Action::Fetch, &Pattern::host(host)))
            .unwrap_or_default(),
        ("WebSearch", None, _) => whole(Action::Fetch, &SEARCHES),
        ("Agent", name, _) => whole(
            Action::Delegate,
            &Pattern::regex(&pattern::stars(name.unwrap_or("*"))),
        ),
        (_, None, Some((server, tool))) if answer != Answer::Allowed || !server.contains('*') => {
            whole(Action::Call, &names::served_targets(server, tool))
        }
        _ => Vec::new(),
    }
}

/// The grants of a list. A later `Read(!x)` or `Edit(!x)` takes `x` out of those before it.
pub fn of_list(entries: &[(&str, Quote)], answer: Answer) -> Vec<Grant> {
    let mut grants: Vec<(&str, Grant)> = Vec::new();
    for (entry, quote) in entries {
        let tool = without_scope(entry);
        match scope(entry)
            .and_then(|scope| scope.strip_prefix('!'))
            .filter(|_| ["Read", "Edit"].contains(&tool))
        {
            Some(exempt) => {
                let exempt = paths(exempt, answer).map(|(targets, _)| targets);
                grants
                    .iter_mut()
                    .filter(|(its, _)| *its == tool)
                    .for_each(|(_, grant)| grant.except.extend(exempt.clone()));
            }
            None => grants.extend(
                of_entry(entry, answer, quote)
                    .into_iter()
                    .map(|grant| (tool, grant)),
            ),
        }
    }
    grants.into_iter().map(|(_, grant)| grant).collect()
}
