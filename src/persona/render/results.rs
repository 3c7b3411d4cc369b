//! The results file of a task.

use super::input::{Input, texts};
use crate::document::{Fault, Node, Text};
use crate::persona::phrases::{bare, label, one_line};
use crate::persona::report::{Status, Tests};
use jiff::Timestamp;

const COUNT: &str = "a whole number";

/// What a report says. Only the task and the status are required.
#[derive(Clone, Debug)]
pub struct Results {
    pub(super) task: String,
    pub(super) status: Status,
    pub(super) started: Option<String>,
    pub(super) completed: Option<String>,
    pub(super) duration: Option<String>,
    pub(super) tokens: Option<String>,
    pub(super) tests: Option<Tests>,
    pub(super) coverage: Option<f64>,
    pub(super) lint: Option<String>,
    pub(super) output: String,
}

impl Results {
    /// Reads JSON if `path` says so, else YAML. An `Err` holds at least one fault. Other tools write
    /// these files, so an unknown key is a fault only when it looks like a slip.
    pub fn parse(path: &str, text: &Text) -> Result<Self, Vec<Fault>> {
        let mut input = Input::parse(
            path,
            text,
            "results",
            "{task: Fix the login, status: success}",
        )?;
        let task = input.get(
            &["task", "task.name", "task.title", "task.id"],
            "some text",
            |node| label(Some(node)),
        );
        let status = input.get(&["status"], "success, warning or error", status);
        input.require("task", "Fix the login");
        input.require("status", "success");
        let started = input.label(&[
            "timestamp.start",
            "timestamps.start",
            "started",
            "start",
            "started_at",
            "start_time",
        ]);
        let completed = input.label(&[
            "timestamp.end",
            "timestamps.end",
            "completed",
            "end",
            "completed_at",
            "end_time",
        ]);
        let duration = input.get(&["duration"], "text, or a number of seconds", duration);
        let duration = duration.or_else(|| elapsed(started.as_deref()?, completed.as_deref()?));
        let (tokens, tests) = (tokens(&mut input), tests(&mut input));
        let coverage = input.get(&["coverage"], "a percentage from 0 to 100", percentage);
        let lint = input.get(
            &["lint.status", "lint", "linting", "linting.status"],
            "text, true or false",
            lint,
        );
        let output = input.get(
            &["output", "output.content", "output.text"],
            "text or a list of text",
            output,
        );
        let faults = input.finish(false);
        let (Some(task), Some(status), true) = (task, status, faults.is_empty()) else {
            return Err(faults);
        };
        let output = output.unwrap_or_default();
        Ok(Self {
            task,
            status,
            started,
            completed,
            duration,
            tokens,
            tests,
            coverage,
            lint,
            output,
        })
    }
}

fn status(node: &Node) -> Option<Status> {
    match bare(node.scalar()?).as_str() {
        "success" | "ok" | "passed" => Some(Status::Success),
        "warning" | "warn" => Some(Status::Warning),
        "error" | "failed" | "failure" => Some(Status::Error),
        _ => None,
    }
}

fn duration(node: &Node) -> Option<String> {
    match node.as_number() {
        Some(seconds) => (seconds.is_finite() && seconds >= 0.0).then(|| format!("{seconds}s")),
        None => label(Some(node)),
    }
}

fn elapsed(start: &str, end: &str) -> Option<String> {
    let elapsed = end
        .parse::<Timestamp>()
        .ok()?
        .duration_since(start.parse().ok()?);
    (!elapsed.is_negative()).then(|| format!("{elapsed:#}"))
}

fn count(node: &Node) -> Option<u64> {
    let digits = node.scalar()?.trim().replace(',', "");
    digits.strip_suffix(".0").unwrap_or(&digits).parse().ok()
}

fn percentage(node: &Node) -> Option<f64> {
    node.scalar()?
        .trim_end_matches('%')
        .trim()
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
}

fn lint(node: &Node) -> Option<String> {
    node.as_bool()
        .map(|passed| if passed { "passed" } else { "failed" }.to_owned())
        .or_else(|| label(Some(node)))
}

fn output(node: &Node) -> Option<String> {
    let list = || {
        Some(
            texts(node)?
                .into_iter()
                .map(|item| format!("- {}\n", one_line(item)))
                .collect(),
        )
    };
    node.scalar().map(str::to_owned).or_else(list)
}

fn tokens(input: &mut Input) -> Option<String> {
    let read = input.get(&["tokens.input", "tokens.in", "input_tokens"], COUNT, count);
    let written = input.get(
        &["tokens.output", "tokens.out", "output_tokens"],
        COUNT,
        count,
    );
    let total = input.get(
        &["tokens", "tokens.total", "total_tokens", "tokens_used"],
        COUNT,
        count,
    );
    let total = total.or_else(|| read?.checked_add(written?));
    let parts = [(read, "in"), (written, "out"), (total, "total")];
    let parts: Vec<String> = parts
        .iter()
        .filter_map(|(count, what)| Some(format!("{} {what}", (*count)?)))
        .collect();
    (!parts.is_empty()).then(|| parts.join(" / "))
}

fn tests(input: &mut Input) -> Option<Tests> {
    let together = input.get(
        &["tests"],
        "like `11/12`, or a map of `passed` and `total`",
        |node| Tests::parse(node.scalar()?),
    );
    let passed = input.get(&["tests.passed"], COUNT, count);
    let failed = input.get(&["tests.failed"], COUNT, count);
    let total = input.get(&["tests.total"], COUNT, count);
    let is_partial = ["tests.passed", "tests.total"]
        .map(|name| input.is_absent(name))
        .contains(&true);
    match (
        passed.or_else(|| total?.checked_sub(failed?)),
        total.or_else(|| passed?.checked_add(failed?)),
    ) {
        (Some(passed), Some(total)) if passed <= total => return Some(Tests { passed, total }),
        (Some(_), Some(_)) => input.refuse(
            "more tests passed than there are",
            "correct `passed` or `total`",
        ),
        (Some(_), None) | (None, Some(_)) if is_partial => {
            input.refuse(
                "`tests` needs both `passed` and `total`",
                "write it like `tests: {passed: 11, total: 12}`",
            );
        }
        _ => {}
    }
    together
}
