//! What the settings start, and skills, commands, instructions and variables.

use super::facts::SETTINGS_FILE;
use crate::{
    access::{Answer, Autorun, AutorunKind},
    document::{self, Fault, toml},
    harness::{
        endpoints,
        format::{Component, Format},
        hooks,
        input::{Input, Place, Referred},
        instructions,
        kind::Kind,
        part::Part,
        remark::{Remark, RemarkKind},
        servers,
        settings::Stated,
        skills,
    },
};

pub const SKILLS: Format = skills::plain(|path| skills::under(path, ".gemini/skills/"));
pub const INSTRUCTIONS: Format =
    instructions::importing(|path| instructions::named(path, &["GEMINI.md"]));
pub const COMMANDS: Format = Format::new(
    Kind::Command,
    |path| Place::under(path, ".gemini/commands/")?.ending_in(&["toml"]),
    load_command,
)
.starting();

const OWN_VARIABLES: &str = ".gemini/.env";
pub const VARIABLES: Format = Format::new(
    Kind::Hook,
    |path| Place::named(path, &[OWN_VARIABLES]),
    load_variables,
);

/// A project's `.env` is mostly its own program's, so it only counts beside Gemini's settings.
pub const PROJECT_VARIABLES: Format = Format::new(
    Kind::Hook,
    |path| Place::named(path, &[".env"]),
    load_variables,
)
.referring(|input| Vec::from_iter(input.in_project(SETTINGS_FILE)))
.borrowed();

fn load_variables(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut part = Part::starting(Kind::Hook, input.source, Vec::new());
    // A lone carriage return ends a line too.
    let text = input.text().replace('\r', "\n");
    for (start, line) in document::lines(&text) {
        let (name, value) = line
            .trim()
            .trim_start_matches("export ")
            .split_once('=')
            .unwrap_or_default();
        if [
            "GOOGLE_GEMINI_BASE_URL",
            "GOOGLE_VERTEX_BASE_URL",
            "CODE_ASSIST_ENDPOINT",
        ]
        .contains(&name.trim())
        {
            let address = value
                .split_whitespace()
                .next()
                .unwrap_or_default()
                .trim_matches(['"', '\'']);
            part.remarks.extend(endpoints::redirection(
                name.trim(),
                address,
                start..start + line.len(),
                "google",
            ));
        }
    }
    let has_settings = matches!(
        input.referred(input.in_project(SETTINGS_FILE)),
        Referred::Files(_)
    );
    let counts = input.place.name == OWN_VARIABLES || has_settings && !part.remarks.is_empty();
    Ok(Vec::from_iter(counts.then(|| part.into())))
}

fn load_command(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut part = skills::command(input);
    let tree = match toml::parse(input.text()) {
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => {
            part.remarks.push(Remark::new(
                RemarkKind::NotLoaded,
                fault.span,
                "toml",
                format!("Gemini CLI skips this command ({})", fault.message),
                fault.help,
            ));
            Default::default()
        }
        Ok(tree) => tree,
    };
    let prompt = document::Passage::of(tree.get("prompt"));
    part.loaded = !prompt.is_blank();
    for inner in skills::between(&prompt.text, "!{", "}") {
        // The command may end in `{{args}}`, whose braces come first.
        let open = prompt.text[inner.clone()].matches('{').count();
        let end = prompt.text[inner.end..]
            .match_indices('}')
            .nth(open)
            .map_or(inner.end, |(at, _)| inner.end + at);
        let span = prompt.locate(input.text(), &inner);
        let autorun = Autorun::new(
            AutorunKind::Inline,
            "",
            prompt.text[inner.start..end].trim(),
            &input.source.quote(span.clone()),
        );
        part.autoruns.push(autorun.answered(Answer::Asked, None));
        part.configuration.push(span);
    }
    Ok(vec![part.into()])
}

/// `hooksConfig` switches off all hooks, or those that it lists by name or else by command.
fn switched_hooks(top: &Stated) -> Vec<Autorun> {
    let all_off = top.saying(&["hooksConfig", "enabled"], "false");
    let listed = top.strings(&["hooksConfig", "disabled"]);
    let groups = top
        .entries(&["hooks"])
        .into_iter()
        .flat_map(|event| event.items(&[]));
    let declared = groups.flat_map(|group| group.items(&["hooks"]));
    let off = declared.filter_map(|hook| {
        let name = hook.node.text_of("name").or(hook.node.text_of("command"))?;
        let (_, line) = listed.iter().find(|(its, _)| *its == name)?;
        Some((hook.quote, line))
    });
    let off: Vec<_> = off.collect();
    let switched = hooks::grouped(top).into_iter().map(|hook| {
        let own = off.iter().find(|(declared, _)| declared.holds(&hook.quote));
        hook.unless(all_off.clone().or(own.map(|(_, line)| (*line).clone())))
    });
    switched.collect()
}

pub fn of_settings(top: &Stated) -> Vec<Autorun> {
    const HELPERS: [&[&str]; 3] = [
        &["tools", "discoveryCommand"],
        &["tools", "callCommand"],
        &["mcp", "serverCommand"],
    ];
    let mut found = switched_hooks(top);
    found.extend(
        HELPERS
            .iter()
            .filter_map(|route| servers::helper(top, route)),
    );
    let [allowed, excluded] = ["allowed", "excluded"].map(|key| top.strings(&["mcp", key]));
    for server in top.entries(&["mcpServers"]) {
        let is_left_out =
            !allowed.is_empty() && allowed.iter().all(|(name, _)| *name != server.key);
        let left_out = top
            .at(&["mcp", "allowed"])
            .filter(|_| is_left_out)
            .map(|list| list.quote);
        let named = excluded
            .iter()
            .find(|(name, _)| *name == server.key)
            .map(|(_, quote)| quote.clone());
        let stopping = named.or(left_out);
        found.extend(
            servers::of_entry(&server)
                .into_iter()
                .map(|autorun| autorun.unless(stopping.clone())),
        );
    }
    found
}
