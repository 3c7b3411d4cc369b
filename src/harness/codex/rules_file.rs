//! `.codex/rules/*.rules`: calls of `prefix_rule`, in Starlark.

use crate::{
    access::{Action, Answer, Grant, Pattern, pattern},
    document::{self, Fault, Node, toml},
    harness::{
        format::{Component, Format, Input, Kind, Place},
        remark::{Remark, RemarkKind},
        settings::{Files, Settings, Stated, runs_anything},
    },
};

pub const FORMAT: Format = Format::new(
    Kind::Settings,
    |path| {
        Place::under(path, ".codex/rules/")
            .filter(|place| !place.is_nested())?
            .ending_in(&["rules"])
    },
    load,
);

const CALL: &str = "prefix_rule(";

/// A call's arguments are an inline table of TOML but for the brackets. A key of the same length
/// takes the place of the name, so that every span stays true.
fn as_toml(text: &str) -> String {
    let mut toml = text.to_owned();
    let starts: Vec<usize> = document::lines(text)
        .filter(|(_, line)| line.starts_with(CALL))
        .map(|(start, _)| start)
        .collect();
    for (number, &start) in starts.iter().enumerate() {
        toml.replace_range(start..start + CALL.len(), &format!("{number:010}={{"));
        let call = &text[start..starts.get(number + 1).copied().unwrap_or(text.len())];
        let closing = document::lines(call)
            .filter(|(_, line)| !line.trim_start().starts_with('#'))
            .filter_map(|(at, line)| {
                let ends_line = |end: &usize| {
                    line[end + 1..]
                        .trim_start()
                        .chars()
                        .next()
                        .is_none_or(|next| next == '#')
                };
                Some(
                    start
                        + at
                        + line
                            .match_indices(')')
                            .map(|(end, _)| end)
                            .find(ends_line)?,
                )
            });
        if let Some(end) = closing.last() {
            toml.replace_range(end..end + 1, "}");
        }
    }
    toml
}

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let unread = |span| {
        let help = "write each as `prefix_rule(pattern = [...], decision = \"...\")` from the start of a line, with plain strings";
        Fault::new(
            span,
            "this is more Starlark than plain calls of `prefix_rule`",
            help,
        )
    };
    let tree = toml::parse(&as_toml(input.text())).map_err(|fault| {
        if fault.over_limit {
            fault
        } else {
            unread(fault.span)
        }
    })?;
    if let Some(other) = tree.entries().iter().find(|call| !call.node.is_map()) {
        return Err(unread(other.span()));
    }
    let mut settings = Settings::new(input.source, input.place.name, tree);
    if let Some(bad) = settings
        .tree
        .entries()
        .iter()
        .find(|call| answer(&call.node).is_none() || words(&call.node).is_none())
    {
        let message = "Codex refuses this call, and with it every rules file of the project";
        let help = "give it a `pattern` list, and a `decision` of allow, prompt or forbidden";
        settings.remarks.push(
            Remark::new(
                RemarkKind::LimitIgnored,
                bad.span(),
                "prefix_rule",
                message,
                help,
            )
            .losing_file(),
        );
    }
    settings.remarks.extend(bypasses(&settings.tree));
    Ok(vec![settings.into()])
}

/// An allowed command leaves the sandbox, so one that runs any other takes them all with it.
fn bypasses(tree: &Node) -> Vec<Remark> {
    let calls = tree.entries().iter();
    let allows = calls.filter(|call| answer(&call.node) == Some(Answer::Allowed));
    let found = allows.filter_map(|call| {
        let mut named = commands(&words(&call.node)?).into_iter();
        let launcher = named.find(|command| runs_anything(command))?;
        let effect = "runs any command outside the sandbox without asking";
        Some(Remark::bypass(
            call.span(),
            &format!("prefix_rule: {launcher}"),
            effect,
        ))
    });
    found.collect()
}

fn answer(call: &Node) -> Option<Answer> {
    match call.get("decision").map_or(Some("allow"), Node::as_str)? {
        "allow" => Some(Answer::Allowed),
        "prompt" => Some(Answer::Asked),
        "forbidden" => Some(Answer::Denied),
        _ => None,
    }
}

/// The alternatives for each leading word.
fn words(call: &Node) -> Option<Vec<Vec<&str>>> {
    let words: Vec<Vec<&str>> = call
        .items_at(&["pattern"])
        .iter()
        .map(|word| word.strings().collect())
        .collect();
    (!words.is_empty() && words.iter().all(|choices| !choices.is_empty())).then_some(words)
}

/// Each way to choose among the alternatives. Past a few dozen, the rest stand as one word.
fn commands(words: &[Vec<&str>]) -> Vec<String> {
    const MOST: usize = 64;
    let mut commands = vec![String::new()];
    for choices in words {
        let all = choices.join("|");
        let choices = if commands.len() * choices.len() > MOST {
            &[all.as_str()][..]
        } else {
            choices
        };
        let longer = |command: &String| {
            Vec::from_iter(
                choices
                    .iter()
                    .map(|word| format!("{command} {word}").trim_start().to_owned()),
            )
        };
        commands = commands.iter().flat_map(longer).collect();
    }
    commands
}

/// Each call as a grant, the strictest first, with each command that it names.
pub fn grants(files: &Files) -> Vec<(Grant, Vec<String>)> {
    let grant = |call: &Stated| {
        let words = words(call.node)?;
        let choice = |choices: &Vec<&str>| {
            format!(
                "(?:{})",
                choices
                    .iter()
                    .map(|word| pattern::escape(word))
                    .collect::<Vec<_>>()
                    .join("|")
            )
        };
        let targets = Pattern::regex(&format!(
            "{}(?: .*)?",
            words.iter().map(choice).collect::<Vec<_>>().join(" ")
        ));
        Some((
            Grant::stated(Action::Run, targets, answer(call.node)?, &call.quote),
            commands(&words),
        ))
    };
    // One bad call discards them all.
    let mut grants: Vec<(Grant, Vec<String>)> = files
        .entries(&[])
        .iter()
        .map(grant)
        .collect::<Option<_>>()
        .unwrap_or_default();
    grants.sort_by_key(|(grant, _)| grant.answer);
    grants
}
