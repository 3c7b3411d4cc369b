//! What the settings start, and plug-in files, skills and commands.

use crate::{
    access::{Answer, Autorun, AutorunKind, Script},
    document::{self, Fault},
    harness::{
        endpoints,
        format::{Component, Format},
        input::{Input, Place},
        kind::Kind,
        part::Part,
        remark::{Remark, RemarkKind},
        servers,
        settings::{Files, Stated},
        skills,
    },
};

/// Each of its folders may be named in the singular too.
fn under<'a>(path: &'a str, folders: &[&'a str]) -> Option<Place<'a>> {
    folders.iter().find_map(|folder| Place::under(path, folder))
}

pub const SKILLS: Format = skills::plain(|path| {
    skills::under(path, ".opencode/skills/").or(skills::under(path, ".opencode/skill/"))
});

pub const COMMANDS: Format = Format::new(
    Kind::Command,
    |path| under(path, &[".opencode/commands/", ".opencode/command/"])?.ending_in(&["md"]),
    load_command,
)
.starting();

/// Plug-ins and custom tools, which are loaded as code at the start.
pub const CODE: Format = Format::new(
    Kind::Plugin,
    |path| {
        let place = under(
            path,
            &[
                ".opencode/plugins/",
                ".opencode/plugin/",
                ".opencode/tools/",
                ".opencode/tool/",
            ],
        )?;
        place
            .ending_in(&["js", "ts"])
            .filter(|place| !place.is_nested())
    },
    load_code,
);

fn load_code(input: &Input) -> Result<Vec<Component>, Fault> {
    let (source, name) = (input.source, document::stem(input.place.name));
    let mut autorun = Autorun::new(
        AutorunKind::Plugin,
        name,
        &*source.path,
        &source.quote(0..0),
    );
    autorun.scripts.push(Script {
        source: source.clone(),
        fault: None,
    });
    Ok(vec![
        Part {
            autoruns: vec![autorun],
            ..Part::new(Kind::Plugin, name, source)
        }
        .into(),
    ])
}

/// Inline commands run unasked, whatever `permission` says.
fn load_command(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut part = skills::command(input);
    part.configuration = skills::between(input.text(), "!`", "`");
    part.autoruns = part
        .configuration
        .iter()
        .map(|span| skills::inline_command(input.source, span.clone()))
        .collect();
    Ok(vec![part.into()])
}

/// The commands that the settings define.
pub fn inline_commands(top: &Stated) -> Vec<Part> {
    let commands = top.entries(&["command"]).into_iter().map(|command| {
        let template = command.node.text_of("template").unwrap_or_default();
        let inline = skills::between(template, "!`", "`").into_iter();
        Part {
            span: command.quote.span.clone(),
            autoruns: inline
                .map(|span| Autorun::new(AutorunKind::Inline, "", &template[span], &command.quote))
                .collect(),
            ..Part::new(Kind::Command, command.key, &command.quote.source)
        }
    });
    commands.collect()
}

pub fn of_settings(top: &Stated) -> Vec<Autorun> {
    let mut found = servers::under(top, "mcp");
    for item in top.items(&["plugin"]) {
        let package = item.node.strings().next();
        found.extend(
            package.map(|package| Autorun::new(AutorunKind::Plugin, package, package, &item.quote)),
        );
    }
    for (address, quote) in top.strings(&["instructions"]) {
        let fetched = Autorun::new(AutorunKind::Helper, "instructions", address, &quote);
        found.extend(address.contains("://").then_some(fetched));
    }
    for key in ["formatter", "lsp"] {
        for entry in top.entries(&[key]) {
            let off = entry.saying(&["disabled"], "true");
            found.extend(
                servers::helper(top, &[key, entry.key, "command"]).map(|helper| helper.unless(off)),
            );
        }
    }
    found
}

/// A later file may switch an earlier one's server on or off.
pub fn decided(settings: &Files, autorun: Autorun) -> Autorun {
    let switch = settings
        .at(&["mcp", &autorun.name, "enabled"])
        .filter(|_| autorun.kind == AutorunKind::Server);
    match switch.as_ref().and_then(|switch| switch.node.as_bool()) {
        Some(false) => autorun.unless(switch.map(|switch| switch.quote)),
        Some(true) => autorun.answered(Answer::Allowed, None),
        None => autorun,
    }
}

/// A well-known provider gets the user's own key. Any other is a choice of vendor, with a key of its own.
pub fn redirections(top: &Stated) -> Vec<Remark> {
    const WELL_KNOWN: [(&str, &str); 9] = [
        ("anthropic", "anthropic"),
        ("openai", "openai"),
        ("google", "google"),
        ("google-vertex", "google"),
        ("amazon-bedrock", "bedrock"),
        ("github-copilot", "github"),
        ("openrouter", "openrouter"),
        ("mistral", "mistral"),
        ("xai", "x.ai"),
    ];
    let remarks = top
        .entries(&["provider"])
        .into_iter()
        .filter_map(|provider| {
            let address = provider.node.at(&["options", "baseURL"])?;
            let vendor = WELL_KNOWN
                .iter()
                .find(|(id, _)| *id == provider.key)
                .map(|(_, vendor)| *vendor);
            let key = format!("provider.{}.options.baseURL", provider.key);
            let remark = endpoints::redirection(
                &key,
                address.as_str()?,
                address.span.clone(),
                vendor.unwrap_or_default(),
            )?;
            Some(if vendor.is_some() {
                remark
            } else {
                remark.in_doubt()
            })
        });
    let shared = top.saying(&["share"], "auto").map(|quote| {
        let message = "`share: auto` publishes everyone's sessions, with the code in them";
        let help = "write `manual`, or move it to your personal settings";
        Remark::new(RemarkKind::Redirection, quote.span, "share", message, help).in_doubt()
    });
    remarks.chain(shared).collect()
}
