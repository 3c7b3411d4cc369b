//! The answers of `can`.

use super::{
    columns::{Cell, columns},
    json,
    terminal::printable,
};
use crate::{
    access::{Answer, Request},
    check::Reply,
    harness,
};
use owo_colors::{OwoColorize, Style};

pub const ASSUMPTIONS: &str =
    "Answers assume a trusted folder, manual approval, and no personal settings or flags.";

pub fn as_json(request: &Request, replies: &[Reply]) -> String {
    json(&serde_json::json!({"schema": 1, "request": request.shown(), "answers": replies}))
}

/// As in "agent:reviewer in Claude Code (web/)".
pub(super) fn actor(actor: &str, harness: &str, project: &str) -> String {
    let folder = if project.is_empty() {
        String::new()
    } else {
        format!(" ({project})")
    };
    format!("{actor} in {}{folder}", harness::title(harness))
}

pub(super) fn style(answer: Answer) -> Style {
    match answer {
        Answer::Denied => Style::new().green(),
        Answer::Asked => Style::new().yellow(),
        Answer::Allowed => Style::new().red(),
        Answer::Unknown => Style::new().magenta(),
    }
}

pub fn text(replies: &[Reply]) -> String {
    let mut rows = Vec::new();
    for reply in replies {
        let mut reasons: Vec<String> = reply
            .because
            .iter()
            .map(|line| format!("{}:{}  {}", line.path, line.line, line.text))
            .collect();
        reasons.extend(reasons.is_empty().then(|| "by default".to_owned()));
        reasons.extend((!reply.loaded).then(|| "but the harness does not load it".to_owned()));
        reasons.extend(
            reply
                .way_round
                .as_ref()
                .map(|command| format!("but `{}` is allowed, and gets round it", command.target)),
        );
        let mut head = Some([
            Cell::new(reply.answer.name()).styled(style(reply.answer).bold()),
            Cell::new(actor(&reply.actor, reply.harness, &reply.project)),
        ]);
        for reason in reasons {
            let [answer, actor] = head
                .take()
                .unwrap_or_else(|| [Cell::new(""), Cell::new("")]);
            rows.push(vec![answer, actor, Cell::new(reason)]);
        }
    }
    format!(
        "{}\n{}\n",
        columns(&[], rows).join("\n"),
        printable(ASSUMPTIONS).dimmed()
    )
}
