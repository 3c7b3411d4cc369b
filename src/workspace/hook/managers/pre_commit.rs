//! pre-commit and prek: git's hook names a configuration, and runs `NAME.legacy` before its hooks.

use super::reading::{hook_text, read, skipped_by, strings, variable};
use crate::{
    document::Node,
    workspace::hook::{
        command, folder::Folder, manager::Manager, program::Search, route::Route, shell,
        state::State,
    },
};

const USUAL_FILE: &str = ".pre-commit-config.yaml";

/// The arguments that git's hook gives to the manager, if it is sure to end in that call.
fn arguments(folder: &Folder, name: &str) -> Option<Vec<String>> {
    let script = hook_text(folder, name);
    shell::ending(&script, |_| false).filter(|last| last.contains("exec "))?;
    let line = script
        .lines()
        .find_map(|line| line.split_once("hook-impl "))?
        .1;
    let words = shlex::split(line.trim_end().trim_end_matches(')'))?;
    let own: Vec<String> = words.into_iter().take_while(|word| word != "--").collect();
    own.contains(&format!("--hook-type={name}")).then_some(own)
}

/// Through the configuration, if that runs the check on every commit.
pub fn route(manager: Manager, folder: &Folder, name: &str) -> Option<Route> {
    let mut files = match manager {
        Manager::Prek => vec!["prek.toml", USUAL_FILE, ".pre-commit-config.yml"],
        _ => vec![USUAL_FILE],
    };
    let arguments = arguments(folder, name)?;
    for argument in &arguments {
        match argument.split_once('=').unwrap_or((argument, "")) {
            ("--config", file) => files = vec![file],
            ("--hook-type" | "--hook-dir" | "--script-version" | "--skip-on-missing-config", _) => {
            }
            // prek's can pick hooks and projects.
            _ => return None,
        }
    }
    let file = files
        .into_iter()
        .find(|file| folder.root.join(file).exists())?;
    let config = read(&folder.root, file)?;
    let repos = config.get("repos")?.items().iter();
    let mut hooks = repos
        .filter_map(|repo| repo.get("hooks"))
        .flat_map(Node::items);
    hooks.find_map(|hook| {
        Some(Route {
            search: search(hook, &config, name)?,
            file: file.to_owned(),
            manager: Some(manager),
            labels: [strings(hook.get("id")), strings(hook.get("alias"))].concat(),
        })
    })
}

/// How `hook` finds the program, if it is the check and runs at every stage called `name`.
fn search(hook: &Node, config: &Node, name: &str) -> Option<Search> {
    let flag = |key: &str| hook.get(key).and_then(Node::as_bool);
    let has_stage = |stages: &Node| {
        let is_this = |stage: &String| stage == name || name.strip_prefix("pre-") == Some(stage);
        strings(Some(stages)).iter().any(is_this)
    };
    let is_narrowed = !hook.get("stages").is_none_or(has_stage)
        || flag("always_run") == Some(false)
        || flag("pass_filenames") == Some(true)
        || !command::leave_the_verdict_alone(&strings(hook.get("args")))
        || hook.get("env").is_some();
    if is_narrowed {
        return None;
    }
    let Some(entry) = hook.get("entry") else {
        return match hook.get("id")?.as_str()? {
            "persona-audit" => Some(Search::Nowhere),
            "persona-audit-system" => Some(Search::Path),
            _ => None,
        };
    };
    let entry = entry.as_str()?.trim();
    let stages = hook.get("stages").or(config.get("default_stages"));
    let sees_every_commit = stages.is_none_or(has_stage)
        && flag("always_run") == Some(true)
        && flag("pass_filenames") == Some(false);
    let search = match hook.get("language")?.as_str()? {
        "system" | "unsupported" => Search::of_command(entry),
        "rust" => Search::Nowhere,
        _ => return None,
    };
    (sees_every_commit && command::is_check(entry)).then_some(search)
}

pub fn obstacle(manager: Manager, folder: &Folder, name: &str, route: &Route) -> Option<State> {
    if arguments(folder, name).is_none() {
        return Some(manager.unfamiliar_script(folder, name));
    }
    let list = match manager {
        Manager::Prek if std::env::var_os("PREK_SKIP").is_some() => "PREK_SKIP",
        _ => "SKIP",
    };
    let has_selector = manager == Manager::Prek && variable(list).contains([':', '/', '.']);
    if has_selector && !route.labels.is_empty() {
        let why = format!("{list} names a project, which may hold the check");
        return Some(State::unknown(why, format!("unset {list}")));
    }
    skipped_by(list, route)
}
