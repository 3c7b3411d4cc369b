//! Text that every session is given, and the files that it imports.

use super::{
    format::{Component, Format},
    input::{Input, Place, Referred},
    kind::Kind,
    part::Part,
    remark::Remark,
};
use crate::document::{self, Fault};

/// How many imports deep the harnesses go.
const IMPORT_DEPTH: usize = 4;

/// The files that no one harness owns.
pub(super) const COMMON: Format = importing(|path| named(path, &["AGENTS.md"])).shared_with(&[
    "claude_code",
    "cursor",
    "vscode_copilot",
    "opencode",
    "roo_code",
    "kiro",
]);

/// The names under which instructions stand outside any harness's folder.
pub(super) const FILE_NAMES: [&str; 5] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
];

pub(super) const fn plain(claims: fn(&str) -> Option<Place<'_>>) -> Format {
    Format::new(Kind::Instructions, claims, load)
}

/// Instructions in which `@path` brings in another file.
pub(super) const fn importing(claims: fn(&str) -> Option<Place<'_>>) -> Format {
    Format {
        depth: IMPORT_DEPTH,
        ..plain(claims).referring(imports)
    }
}

/// Below the top, a name in another letter case is a page of some manual, such as `docs/agents.md`.
pub(super) fn named<'a>(path: &'a str, names: &[&'a str]) -> Option<Place<'a>> {
    Place::named(path, names).filter(|place| place.project.is_empty() || path.ends_with(place.name))
}

/// Each `@path` outside code, as it is typed.
pub(super) fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let outside_code = text.split('`').step_by(2);
    let typed = outside_code
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.strip_prefix('@'));
    let paths = typed.map(|path| {
        path.split('#')
            .next()
            .unwrap_or(path)
            .trim_end_matches(['.', ',', ';', ':', ')', '*'])
    });
    paths.filter(|path| !path.is_empty())
}

fn imports(input: &Input) -> Vec<String> {
    mentions(input.text())
        .filter_map(|path| input.beside(path))
        .collect()
}

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut own = Part::new(
        Kind::Instructions,
        document::file_name(&input.source.path),
        input.source,
    );
    own.remarks.extend(Remark::if_personal(input.place.name));
    let imported = input.referred.iter().map(|(path, _)| path.clone());
    Ok([own.into()]
        .into_iter()
        .chain(at(input, imported))
        .collect())
}

/// The instructions at paths that a file names. A picture is no text, and hides none.
pub(super) fn at(input: &Input, paths: impl IntoIterator<Item = String>) -> Vec<Component> {
    let found = paths.into_iter().filter_map(|path| {
        let Referred::Files(files) = input.referred(Some(path.clone())) else {
            return None;
        };
        let (source, fault) = files.iter().find(|(source, _)| *source.path == path)?;
        let is_picture = ["png", "jpg", "jpeg", "gif", "webp", "pdf"]
            .contains(&document::extension(&path).as_str());
        (!is_picture).then(|| match fault {
            Some(fault) => Component::Unreadable(Kind::Instructions, source.clone(), fault.clone()),
            None => Part::new(Kind::Instructions, document::file_name(&path), source).into(),
        })
    });
    found.collect()
}
