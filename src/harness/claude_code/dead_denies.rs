//! Denies that are spelt so that they never match.

use super::{facts::FACTS, grants};
use crate::{
    access::{self, Access, Answer, Direction, Layer},
    document::{Quote, Replacement, emit},
    harness::{
        remark::{Remark, RemarkKind},
        vocabulary::{scope, without_scope},
    },
    model::Fix,
};

/// What the author of a deny that never matches meant by it.
fn respelt(entry: &str) -> Option<Vec<String>> {
    let (tool, scope) = (without_scope(entry), scope(entry));
    let with_tool = |tool: &str| {
        Some(vec![
            scope.map_or(tool.to_owned(), |scope| format!("{tool}({scope})")),
        ])
    };
    if let Some((spelt, _)) = FACTS.find(tool).filter(|(spelt, _)| *spelt != tool) {
        return respelt(&with_tool(spelt)?[0]).or(with_tool(spelt));
    }
    let scope = scope.filter(|scope| *scope != "*")?;
    let command = |words: &str| Some(vec![format!("Bash({words})")]);
    match tool {
        "Write" | "MultiEdit" | "NotebookEdit" => with_tool("Edit"),
        "Grep" | "Glob" => with_tool("Read"),
        "Read" | "Edit" => {
            let (before, rest) = scope.split_once('{')?;
            let (choices, after) = rest
                .split_once('}')
                .filter(|(choices, _)| choices.contains(','))?;
            Some(
                choices
                    .split(',')
                    .map(|choice| format!("{tool}({before}{choice}{after})"))
                    .collect(),
            )
        }
        "Bash" => match (
            scope.strip_prefix("command:").filter(|rest| *rest != "*"),
            scope.strip_suffix(":*"),
        ) {
            (Some(words), _) => command(words),
            (_, Some(words)) if words.contains('*') => command(&format!(
                "{}*",
                words.replace(":*", " *").trim_end_matches('*')
            )),
            (_, None) if scope.contains(":*") => command(&scope.replace(":*", " *")),
            _ => None,
        },
        "WebFetch" => {
            let host = scope.split_once("://")?.1.split('/').next()?;
            Some(vec![format!("WebFetch(domain:{host})")])
        }
        _ => tool.starts_with("mcp__").then(|| vec![tool.to_owned()]),
    }
}

/// A remark for each, unless the other denies cover what it meant.
pub fn remarks(denies: &[(&str, Quote)]) -> Vec<Remark> {
    let dead = denies
        .iter()
        .filter_map(|(entry, quote)| Some((entry, quote, respelt(entry)?)));
    let mut dead = dead.peekable();
    let Some((_, first, _)) = dead.peek() else {
        return Vec::new();
    };
    let layer =
        |entries: &[(&str, Quote)]| Layer::from_iter(grants::of_list(entries, Answer::Denied));
    let (stated, otherwise) = (layer(denies), Layer::answering(Answer::Allowed, first));
    let now = Access::new([stated.clone(), otherwise.clone()]);
    let remark = |(entry, quote, meant): (&&str, &Quote, Vec<String>)| {
        let entries: Vec<(&str, Quote)> = meant
            .iter()
            .map(|entry| (entry.as_str(), quote.clone()))
            .collect();
        let wanted = Access::new([stated.clone(), layer(&entries), otherwise.clone()]);
        let missed = access::widenings(&wanted, &now, &[])
            .into_iter()
            .find(|change| change.direction == Direction::Wider)?;
        let message = format!(
            "the deny `{entry}` never matches, so nothing denies `{}`",
            missed.example()?
        );
        let help = format!("write `{}`", meant.join("`, `"));
        // Braces do match a name that has them, so such an entry stays.
        let kept = entry.contains('{').then_some(*entry);
        let all = kept.into_iter().chain(meant.iter().map(String::as_str));
        let quoted: Vec<String> = all.map(emit::quoted).collect();
        let fix = Fix::replacing(
            &help,
            Replacement::new(quote.span.clone(), quoted.join(", ")),
        );
        let mut remark = Remark::new(
            RemarkKind::LimitIgnored,
            quote.span.clone(),
            entry,
            message,
            help,
        );
        remark.fix = Some(fix);
        Some(remark)
    };
    dead.filter_map(remark).collect()
}
