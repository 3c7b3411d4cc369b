//! lefthook: git's hook calls the program, which runs the jobs that its configuration gives that hook.

use super::reading::{hook_text, read, skipped_by, strings, variable};
use crate::{
    document::{self, Node},
    workspace::hook::{
        command,
        folder::Folder,
        manager::Manager,
        program::{self, Search, is_executable},
        route::Route,
        shell,
        state::State,
    },
};
use std::path::{Path, PathBuf};

/// Our script. lefthook skips a command when no staged file matches, but never a script.
const SCRIPT: &str = "persona-audit";

/// These bring in settings or code from elsewhere.
const OUTSIDE_KEYS: [&str; 4] = ["extends", "lefthook", "rc", "remotes"];

/// The keys of a hook, and of a job, that are known never to skip it.
const HOOK_KEYS: [&str; 10] = [
    "commands",
    "exclude_tags",
    "fail_on_changes",
    "fail_on_changes_diff",
    "follow",
    "jobs",
    "parallel",
    "piped",
    "scripts",
    "setup",
];
const JOB_KEYS: [&str; 11] = [
    "fail_text",
    "interactive",
    "name",
    "priority",
    "run",
    "runner",
    "script",
    "stage_fixed",
    "tags",
    "timeout",
    "use_stdin",
];

/// `stem` is `lefthook`, or `lefthook-local` for one user's additions.
fn files(root: &Path, stem: &str) -> Vec<String> {
    let mut files = Vec::new();
    for extension in ["yml", "yaml", "json", "jsonc", "toml"] {
        files.extend(["", ".", ".config/"].map(|prefix| format!("{prefix}{stem}.{extension}")));
    }
    files.retain(|file| root.join(file).is_file());
    files
}

pub fn is_configured(root: &Path) -> bool {
    !files(root, "lefthook").is_empty()
}

/// The shared file, then the local one, which overrides it key by key.
fn configuration(root: &Path) -> Result<Vec<(String, Node)>, State> {
    let mut layers = Vec::new();
    for stem in ["lefthook", "lefthook-local"] {
        match &files(root, stem)[..] {
            [] => {}
            [file] => {
                let unreadable =
                    || State::unknown(format!("{file} can't be read"), "run `lefthook validate`");
                layers.push((file.clone(), read(root, file).ok_or_else(unreadable)?));
            }
            several => {
                let why = format!("lefthook reads only one of {}", several.join(", "));
                return Err(State::unknown(why, "keep one of them"));
            }
        }
    }
    Ok(layers)
}

fn script_folder(root: &Path, name: &str) -> PathBuf {
    let layers = configuration(root).unwrap_or_default();
    let chosen = layers
        .iter()
        .rev()
        .find_map(|(_, layer)| layer.get("source_dir")?.as_str());
    // Nothing is written outside the work tree on the word of a file in it.
    let inside = chosen.and_then(|folder| crate::snapshot::join("", folder));
    root.join(inside.as_deref().unwrap_or(".lefthook"))
        .join(name)
}

pub fn user_script(root: &Path, name: &str) -> PathBuf {
    script_folder(root, name).join(SCRIPT)
}

/// Where our script would be, unless a job still names it: lefthook fails on a missing script.
pub fn unused_script(folder: &Folder, name: &str) -> Option<PathBuf> {
    for (file, layer) in configuration(&folder.root).ok()? {
        let jobs = layer
            .get(name)
            .map(|hook| jobs(&file, hook))
            .unwrap_or_default();
        if jobs.iter().any(|job| job.script == Some(SCRIPT)) {
            return None;
        }
    }
    Some(user_script(&folder.root, name)).filter(|path| folder.is_in_work_tree(path))
}

/// A command, script or job, as one file states it.
struct Job<'a> {
    file: &'a str,
    label: Option<&'a str>,
    script: Option<&'a str>,
    node: &'a Node,
}

fn jobs<'a>(file: &'a str, hook: &'a Node) -> Vec<Job<'a>> {
    let job = |label, script, node| Job {
        file,
        label,
        script,
        node,
    };
    let mut jobs = Vec::new();
    for entry in hook.get("commands").map_or(&[][..], Node::entries) {
        jobs.push(job(Some(entry.key.as_str()), None, &entry.node));
    }
    for entry in hook.get("scripts").map_or(&[][..], Node::entries) {
        jobs.push(job(
            Some(entry.key.as_str()),
            Some(entry.key.as_str()),
            &entry.node,
        ));
    }
    for node in hook.get("jobs").map_or(&[][..], Node::items) {
        let text = |key| node.get(key).and_then(Node::as_str);
        jobs.push(job(text("name").or(text("script")), text("script"), node));
    }
    jobs
}

pub fn route(folder: &Folder, name: &str) -> Result<Route, State> {
    let layers = configuration(&folder.root)?;
    let hooks: Vec<(&str, &Node)> = layers
        .iter()
        .filter_map(|(file, layer)| Some((file.as_str(), layer.get(name)?)))
        .collect();
    let all: Vec<Job> = hooks
        .iter()
        .flat_map(|(file, hook)| jobs(file, hook))
        .collect();
    let borrows_jobs = |layer: &Node| layer.get("extends").or(layer.get("remotes")).is_some();
    let has_unseen_jobs = layers.iter().any(|(_, layer)| borrows_jobs(layer))
        || all.iter().any(|job| job.node.get("group").is_some());
    let help = advice(&folder.root, name);
    let mut failure = if has_unseen_jobs {
        State::unknown(
            "lefthook owns this hook, and has jobs in groups or other files",
            help,
        )
    } else {
        State::idle("lefthook owns this hook, and does not run the check", help)
    };
    for job in &all {
        let Some(found) = route_of_job(folder, name, job) else {
            continue;
        };
        match found.and_then(|route| unfiltered(route, job, &all, &hooks)) {
            Ok(route) => return Ok(route),
            Err(state) => failure = state,
        }
    }
    Err(failure)
}

/// `None` if `job` is not meant to be the check.
fn route_of_job(folder: &Folder, name: &str, job: &Job) -> Option<Result<Route, State>> {
    let unknown = |why: &str| {
        let why = format!("{} holds the check, but {why}", job.file);
        let help = format!("in its place, {}", advice(&folder.root, name));
        Some(Err(State::unknown(why, help)))
    };
    if let Some(script) = job.script {
        let path = script_folder(&folder.root, name).join(script);
        let found = Route::in_script(folder, &path, Some(Manager::Lefthook));
        return match job.node.get("runner").and_then(Node::as_str) {
            _ if found.is_err() && script != SCRIPT => None,
            Some("sh" | "bash") => Some(found),
            // One file may only add keys to the other's job.
            None => None,
            Some(_) => unknown("its `runner` is not `sh`"),
        };
    }
    let run = job
        .node
        .get("run")?
        .as_str()
        .filter(|run| run.contains("check --staged"))?;
    let filled = run.replace("{all_files}", "FILES");
    match command::checking_line(&filled, false) {
        None => unknown("may skip it or overlook its failure"),
        Some(_) if filled == run || filled.contains("files}") => {
            unknown("lefthook skips a command when no staged file matches")
        }
        Some(line) => Some(Ok(Route {
            file: job.file.to_owned(),
            search: Search::of_command(line),
            manager: Some(Manager::Lefthook),
            labels: Vec::new(),
        })),
    }
}

/// `route` with its labels, if no key of its job or its hook can skip it.
fn unfiltered(
    mut route: Route,
    job: &Job,
    all: &[Job],
    hooks: &[(&str, &Node)],
) -> Result<Route, State> {
    let doubt = |key: &str, file: &str| {
        let why = format!("`{key}` in {file} can make lefthook skip the check");
        Err(State::unknown(
            why,
            format!("put `{key}` only on the other jobs"),
        ))
    };
    route.labels.extend(job.label.map(str::to_owned));
    for other in all {
        let is_same = std::ptr::eq(other, job);
        if !is_same && (job.label.is_none() || other.label != job.label) {
            continue;
        }
        let replaces = ["run", "runner", "script"]
            .into_iter()
            .find(|key| !is_same && other.node.get(key).is_some());
        if let Some(key) = unfamiliar_key(other.node, &JOB_KEYS).or(replaces) {
            return doubt(key, other.file);
        }
        route.labels.extend(tags(other.node.get("tags")));
    }
    for (file, hook) in hooks {
        if let Some(key) = unfamiliar_key(hook, &HOOK_KEYS) {
            return doubt(key, file);
        }
        let excluded = tags(hook.get("exclude_tags"));
        if let Some(label) = route.labels.iter().find(|label| excluded.contains(label)) {
            let why = format!("`exclude_tags` in {file} names {label}");
            return Err(State::idle(why, format!("take it out of {file}")));
        }
    }
    Ok(route)
}

fn tags(node: Option<&Node>) -> Vec<String> {
    let written = strings(node);
    let each = written.iter().flat_map(|text| text.split([',', ' ']));
    each.filter(|tag| !tag.is_empty())
        .map(str::to_owned)
        .collect()
}

fn unfamiliar_key<'a>(map: &'a Node, known: &[&str]) -> Option<&'a str> {
    let set = map
        .entries()
        .iter()
        .filter(|entry| entry.node.as_bool() != Some(false));
    set.map(|entry| entry.key.as_str())
        .find(|key| !known.contains(key))
}

/// What to add where, in the language of the file that is there.
fn advice(root: &Path, name: &str) -> String {
    let files = files(root, "lefthook");
    let file = files.first().map_or("lefthook.yml", String::as_str);
    let lines = match document::extension(file).as_str() {
        "toml" => format!("[{name}.scripts.{SCRIPT}]\nrunner = \"sh\""),
        "yml" | "yaml" => format!("{name}:\n  scripts:\n    {SCRIPT}:\n      runner: sh"),
        _ => format!(r#""{name}": {{"scripts": {{"{SCRIPT}": {{"runner": "sh"}}}}}}"#),
    };
    let first = if user_script(root, name).exists() {
        ""
    } else {
        "run `persona-audit hook install`, and "
    };
    format!(
        "{first}add this to {file}, inside its `{name}` if it has one, and with no filter:\n\n{lines}"
    )
}

pub fn obstacle(folder: &Folder, name: &str, route: &Route) -> Option<State> {
    if let switch @ ("0" | "false") = variable("LEFTHOOK").as_str() {
        let why = format!("LEFTHOOK={switch} switches lefthook off");
        return Some(State::idle(why, "unset LEFTHOOK"));
    }
    for redirect in ["LEFTHOOK_BIN", "LEFTHOOK_CONFIG"] {
        if !variable(redirect).is_empty() {
            let why = format!("{redirect} changes what this hook runs");
            return Some(State::unknown(why, format!("unset {redirect}")));
        }
    }
    for (file, layer) in configuration(&folder.root).unwrap_or_default() {
        if let Some(key) = OUTSIDE_KEYS.iter().find(|key| layer.get(key).is_some()) {
            return Some(State::unknown(
                format!("`{key}` in {file} brings in more, which may skip the check"),
                "try a commit that gives an agent a new tool, and see that it is refused",
            ));
        }
    }
    let script = hook_text(folder, name);
    if !ends_in_its_call(&script, name) {
        return Some(Manager::Lefthook.unfamiliar_script(folder, name));
    }
    if !finds_lefthook(&script, &folder.root) {
        let why = "lefthook was not found, and without it this hook lets every commit pass";
        return Some(State::unknown(why, "put lefthook on PATH"));
    }
    skipped_by("LEFTHOOK_EXCLUDE", route)
}

fn ends_in_its_call(script: &str, name: &str) -> bool {
    let is_its_own = |statement: &str| {
        statement.starts_with("call_lefthook()")
            || statement.starts_with(r#"if [ "$LEFTHOOK" = "0" ]; then"#)
    };
    let call = shell::ending(script, is_its_own).and_then(shlex::split);
    call.is_some_and(|words| words == ["call_lefthook", "run", name, "$@"])
}

/// In the first places that its script tries: PATH, where it was when it wrote that, and npm's folder.
fn finds_lefthook(script: &str, root: &Path) -> bool {
    let tried = script
        .lines()
        .filter_map(|line| line.trim().strip_prefix("elif "));
    let mut programs = tried.filter_map(|test| Some(Path::new(test.split_once(" -h ")?.0)));
    program::on_path("lefthook").is_some()
        || programs.any(|path| path.is_absolute() && is_executable(path))
        || root.join("node_modules/lefthook/bin/index.js").is_file()
}
