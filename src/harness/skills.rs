//! Skills and commands, as far as the harnesses agree on them.

use super::{
    format::{Component, Format},
    input::{Input, Place},
    kind::Kind,
    part::Part,
};
use crate::{
    access::{Autorun, AutorunKind},
    document::{self, Fault, Source, Span, front_matter, salvage},
};
use std::sync::Arc;

/// The folder of skills that no one harness owns.
pub(super) const COMMON: Format = plain(|path| under(path, ".agents/skills/")).shared_with(&[
    "cursor",
    "vscode_copilot",
    "gemini_cli",
    "opencode",
]);

/// Skills that approve and start nothing.
pub(super) const fn plain(claims: fn(&str) -> Option<Place<'_>>) -> Format {
    Format::new(Kind::Skill, claims, |input| Ok(vec![skill(input).into()]))
}

/// The same for commands.
pub(super) const fn plain_commands(claims: fn(&str) -> Option<Place<'_>>) -> Format {
    Format::new(Kind::Command, claims, load_command)
}

fn load_command(input: &Input) -> Result<Vec<Component>, Fault> {
    Ok(vec![command(input).into()])
}

pub(super) fn is_skill_file(name: &str) -> bool {
    name.matches('/').count() <= 1 && document::file_name(name).eq_ignore_ascii_case("SKILL.md")
}

/// The place of `path` if it is `FOLDER/NAME/SKILL.md`.
pub(super) fn under<'a>(path: &'a str, folder: &'a str) -> Option<Place<'a>> {
    Place::under(path, folder).filter(|place| place.is_nested() && is_skill_file(place.name))
}

pub(super) fn skill(input: &Input) -> Part {
    let header =
        front_matter::split(input.text()).map(|split| salvage::yaml(input.text(), split.header));
    let stated = header.as_ref().and_then(|keys| keys.text_of("name"));
    let folder = input.source.path.rsplit('/').nth(1).unwrap_or_default();
    Part::new(
        Kind::Skill,
        &input.qualified(stated.unwrap_or(folder)),
        input.source,
    )
}

/// A command in a folder is called `folder:name`.
pub(super) fn command(input: &Input) -> Part {
    let name = input
        .place
        .name
        .rsplit_once('.')
        .map_or(input.place.name, |(name, _)| name);
    let name = name.trim_end_matches(".prompt").replace('/', ":");
    Part::new(Kind::Command, &input.qualified(&name), input.source)
}

/// Each stretch of `text` between an `opening` and the next `closing`.
pub(super) fn between(text: &str, opening: &str, closing: &str) -> Vec<Span> {
    let (mut found, mut from) = (Vec::new(), 0);
    let openings = memchr::memmem::Finder::new(opening);
    while let Some(start) = openings
        .find(&text.as_bytes()[from..])
        .map(|at| from + at + opening.len())
    {
        let is_mark = opening.ends_with('{')
            || text[..start - opening.len()]
                .chars()
                .next_back()
                .is_none_or(char::is_whitespace);
        let Some(end) = text[start..].find(closing).map(|at| start + at) else {
            break;
        };
        from = if is_mark { end + closing.len() } else { start };
        found.extend((is_mark && !text[start..end].trim().is_empty()).then_some(start..end));
    }
    found
}

pub(super) fn inline_command(source: &Arc<Source>, span: Span) -> Autorun {
    Autorun::new(
        AutorunKind::Inline,
        "",
        source.text[span.clone()].trim(),
        &source.quote(span),
    )
}
