//! The workflows and composite actions of GitHub Actions.

use super::{
    conditions::{self, Chance, OWN_DOING},
    job::{Job, Opening},
    launch::{Launcher, named_words},
    word::Word,
};
use crate::{
    document::{self, Fault, Node, yaml},
    harness::{
        format::{Input, Referred},
        settings::Stated,
    },
};
use indexmap::IndexSet;

pub const WORKFLOWS: &str = ".github/workflows";

/// Events that anyone can raise, and whose runs get the repository's secrets. A fork's
/// `pull_request` gets none, so no agent starts there.
const OPEN_EVENTS: [&str; 7] = [
    "issues",
    "issue_comment",
    "pull_request_target",
    "pull_request_review",
    "pull_request_review_comment",
    "discussion",
    "discussion_comment",
];

/// The folder of the composite action at `path`.
fn action_folder(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/')?;
    (folder.starts_with(".github/") && folder != WORKFLOWS && document::stem(name) == "action")
        .then_some(folder)
}

pub fn claims(path: &str) -> bool {
    path.rsplit_once('/')
        .is_some_and(|(folder, _)| folder == WORKFLOWS)
        || action_folder(path).is_some()
}

pub fn is_called(input: &Input) -> bool {
    action_folder(&input.source.path).is_some() || input.text().contains("workflow_call")
}

/// Each agent that a step starts, under the name of its job.
pub fn jobs(input: &Input, launcher: &'static Launcher) -> Result<Vec<(String, Job)>, Fault> {
    let tree = yaml::parse(input.text(), 0)?.merged();
    let workflow = Stated::top(input.source, &tree);
    let folder = action_folder(&input.source.path);
    let mut entrances = openings(&workflow);
    entrances.extend(through_callers(input, folder.unwrap_or(&input.source.path)));
    let mut found = Vec::new();
    for job in workflow
        .entries(&["jobs"])
        .into_iter()
        .chain(workflow.at(&["runs"]))
    {
        let name = folder.map_or(job.key, document::file_name);
        for (position, step) in job.items(&["steps"]).iter().enumerate() {
            let variables = [&workflow, &job, step]
                .map(|holder| named_words(holder, "env"))
                .concat();
            let script = step.at(&["run"]).and_then(|script| Word::of(&script));
            let mut launches = script
                .map(|script| launcher.in_script(&script, &variables))
                .unwrap_or_default();
            launches.extend(launcher.in_action(step, &variables));
            for launch in launches {
                let (admitted, by) = if launch.action.is_some() {
                    (launcher.admits)(&launch)
                } else {
                    (Chance::Yes, None)
                };
                let narrowed = |opening: &Opening| Opening {
                    trigger: opening.trigger.clone(),
                    chance: opening.chance.min(admitted).min(reaches(
                        &workflow,
                        &job,
                        position,
                        &opening.trigger,
                    )),
                    quote: by.clone().unwrap_or(opening.quote.clone()),
                };
                let triggers = events(&workflow)
                    .into_iter()
                    .map(|(event, _)| event.to_owned())
                    .collect();
                let openings = entrances.iter().map(narrowed).collect();
                found.push((
                    name.to_owned(),
                    Job {
                        launcher,
                        launch,
                        triggers,
                        openings,
                    },
                ));
            }
        }
    }
    Ok(found)
}

/// `on` is a name, a list or a map.
fn events<'a>(workflow: &Stated<'a>) -> Vec<(&'a str, Stated<'a>)> {
    let listed = workflow
        .items(&["on"])
        .into_iter()
        .chain(workflow.at(&["on"]));
    let listed = listed.filter_map(|event| Some((event.node.as_str()?, event)));
    listed
        .chain(
            workflow
                .entries(&["on"])
                .into_iter()
                .map(|event| (event.key, event)),
        )
        .collect()
}

fn openings(workflow: &Stated) -> Vec<Opening> {
    let is_open = |(name, event): &(&str, Stated)| {
        let is_own_doing = |types: &Node| types.strings().any(|kind| OWN_DOING.contains(&kind));
        OPEN_EVENTS.contains(name) && event.node.get("types").is_none_or(is_own_doing)
    };
    let open = events(workflow).into_iter().filter(is_open);
    open.map(|(name, event)| Opening {
        trigger: name.to_owned(),
        chance: Chance::Yes,
        quote: event.quote,
    })
    .collect()
}

/// The openings of the jobs and steps in other workflows that use `called`.
fn through_callers(input: &Input, called: &str) -> Vec<Opening> {
    let Referred::Files(files) = input.referred(Some(WORKFLOWS.to_owned())) else {
        return Vec::new();
    };
    let address = format!("./{called}");
    let calls = |holder: &Stated| {
        holder
            .node
            .text_of("uses")
            .is_some_and(|uses| uses.trim_end_matches('/') == address)
    };
    let mut all = Vec::new();
    for (source, _) in files
        .iter()
        .filter(|(source, _)| source.text.contains(&address))
    {
        let tree = yaml::parse(&source.text, 0).unwrap_or_default().merged();
        let workflow = Stated::top(source, &tree);
        for job in workflow.entries(&["jobs"]) {
            let steps = job.items(&["steps"]);
            let positions = (0..steps.len())
                .filter(|at| calls(&steps[*at]))
                .chain(calls(&job).then_some(0));
            for position in positions {
                let narrowed = |opening: Opening| Opening {
                    chance: reaches(&workflow, &job, position, &opening.trigger),
                    ..opening
                };
                all.extend(openings(&workflow).into_iter().map(narrowed));
            }
        }
    }
    all
}

/// Whether a run that an outsider started gets as far as a step.
fn reaches(workflow: &Stated, job: &Stated, position: usize, event: &str) -> Chance {
    let passes = |holder: &Node| {
        holder
            .get("if")
            .and_then(Node::scalar)
            .map_or(Chance::Yes, |test| conditions::chance(test, event))
    };
    let passes_job = |job: &Node, earlier: &[Node]| match () {
        () if earlier.iter().any(checks_actor) => Chance::No,
        // It may wait for a reviewer, which only the repository's settings say.
        () if job.get("environment").is_some() => passes(job).min(Chance::Maybe),
        () => passes(job),
    };
    let (earlier, rest) = job.node.items_at(&["steps"]).split_at(position);
    let mut chance = passes_job(job.node, earlier).min(rest.first().map_or(Chance::Yes, passes));
    let mut needed: IndexSet<&str> = needs(job.node).collect();
    let mut next = 0;
    while let Some(name) = needed.get_index(next) {
        if let Some(other) = workflow.node.at(&["jobs", name]) {
            chance = chance.min(passes_job(other, other.items_at(&["steps"])));
            needed.extend(needs(other));
        }
        next += 1;
    }
    chance
}

/// The jobs that must have passed. One that runs always waits for none.
fn needs(job: &Node) -> impl Iterator<Item = &str> {
    let runs_always = job
        .text_of("if")
        .is_some_and(|test| test.contains("always()") && !test.contains("needs."));
    job.get("needs")
        .filter(|_| !runs_always)
        .into_iter()
        .flat_map(Node::strings)
}

/// Whether a step evidently looks at who started the run, in order to stop it.
fn checks_actor(step: &Node) -> bool {
    let lower = |node: Option<&Node>| {
        node.and_then(Node::as_str)
            .unwrap_or_default()
            .to_lowercase()
    };
    let has = |text: &str, parts: &[&str]| parts.iter().any(|part| text.contains(part));
    let code = lower(step.get("run").or(step.at(&["with", "script"])));
    let whole = step.to_json().to_string().to_lowercase();
    let names_actor = has(
        &whole,
        &[
            "author_association",
            "github.actor",
            "context.actor",
            "user.login",
            "sender.login",
        ],
    );
    has(
        &lower(step.get("uses")),
        &["permission", "member", "team", "authoriz"],
    ) || has(&code, &["collaborator", "membership", "/members/"])
        || names_actor
            && has(
                &code,
                &["exit 1", "setfailed", "allowed=", "authorized", "trusted"],
            )
}
