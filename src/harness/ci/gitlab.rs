//! The jobs of GitLab's pipelines.

use super::{
    conditions::Chance,
    job::{Job, Opening},
    launch::{Launcher, named_words},
    word::Word,
};
use crate::{
    document::{Fault, Node, yaml},
    harness::{format::Input, settings::Stated},
};

/// Variables that hold what a webhook sent, or what the author of a merge request wrote. Who can
/// start such a pipeline is set outside the repository.
const OUTSIDE_TEXT: [&str; 4] = [
    "TRIGGER_PAYLOAD",
    "AI_FLOW_",
    "CI_MERGE_REQUEST_DESCRIPTION",
    "CI_MERGE_REQUEST_TITLE",
];

const SOURCES: [&str; 7] = [
    "merge_request_event",
    "push",
    "web",
    "api",
    "trigger",
    "schedule",
    "pipeline",
];

/// The pipeline, and the usual folders of the files that it includes.
pub fn claims(path: &str) -> bool {
    path == ".gitlab-ci.yml" || path.starts_with(".gitlab/") || path.starts_with(".gitlab-ci/")
}

/// Each agent that a script starts, under the name of the job or template that holds the script.
pub fn jobs(input: &Input, launcher: &'static Launcher) -> Result<Vec<(String, Job)>, Fault> {
    let text = input.text();
    // A header with inputs is a document of its own.
    let header = text
        .find("\n---")
        .filter(|end| text[..*end].lines().any(|line| line.starts_with("spec:")));
    let start = header.map_or(0, |end| end + 1);
    let tree = yaml::parse(&text[start..], start)?.merged();
    let pipeline = Stated::top(input.source, &tree);
    let mut found = Vec::new();
    for job in pipeline.entries(&[]) {
        let variables = [&pipeline, &job]
            .map(|holder| named_words(holder, "variables"))
            .concat();
        let scripts = ["before_script", "script", "after_script"]
            .into_iter()
            .filter_map(|key| job.at(&[key]));
        for line in scripts.flat_map(|script| lines(&script)) {
            for launch in launcher.in_script(&line, &variables) {
                let whole = job.node.to_json().to_string();
                let is_manual = job.node.text_of("when") == Some("manual");
                let carrier = OUTSIDE_TEXT
                    .iter()
                    .find(|variable| whole.contains(*variable) && !is_manual);
                let opening = |variable: &&str| Opening {
                    trigger: if variable.starts_with("CI_") {
                        "merge_request_event"
                    } else {
                        "trigger"
                    }
                    .to_owned(),
                    chance: Chance::Maybe,
                    quote: launch.start.clone(),
                };
                let openings = Vec::from_iter(carrier.map(opening));
                found.push((
                    job.key.to_owned(),
                    Job {
                        launcher,
                        launch,
                        triggers: sources(job.node),
                        openings,
                    },
                ));
            }
        }
    }
    Ok(found)
}

/// A script is a string, or a list that anchors may have nested.
fn lines(script: &Stated) -> Vec<Word> {
    let nested = script.items(&[]).into_iter().flat_map(|item| lines(&item));
    Word::of(script).into_iter().chain(nested).collect()
}

/// The kinds of pipeline that a job's `rules` name.
fn sources(job: &Node) -> Vec<String> {
    let tests = job
        .items_at(&["rules"])
        .iter()
        .filter_map(|entry| entry.text_of("if"));
    let strings: Vec<&str> = tests.flat_map(|test| test.split(['"', '\''])).collect();
    SOURCES
        .into_iter()
        .filter(|source| strings.contains(source))
        .map(str::to_owned)
        .collect()
}
