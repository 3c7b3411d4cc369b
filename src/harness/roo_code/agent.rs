//! The modes in `.roomodes`.

use super::{facts::FACTS, modes_file::ModesFile};
use crate::{
    access::Pattern,
    document::{Fault, MAX_COLLECTION_BYTES, Node, Passage, Span, salvage},
    harness::{
        definition::Definition,
        facts::{DELEGATE, WRITE},
        format::{Component, Format, Input, Kind, Place},
        limits,
        remark::{Remark, RemarkKind},
        vocabulary::meant_by,
    },
};
use rustc_hash::FxHashSet;

pub const MODES_FILE: &str = ".roomodes";
pub const FORMAT: Format = Format {
    max_bytes: MAX_COLLECTION_BYTES,
    ..Format::new(Kind::Agent, |path| Place::named(path, &[MODES_FILE]), load).salvaging(meant)
};

/// Takes a whole file, or one entry as the writer makes it.
fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    let mut slugs = FxHashSet::default();
    let modes = ModesFile::parse(input.text())?
        .modes
        .into_iter()
        .map(|(span, keys)| {
            let mut mode = read_mode(input, keys, span);
            mode.reject_utf16();
            if !slugs.insert(mode.name.clone()) {
                mode.reject(
                    mode.span.clone(),
                    "its slug is used twice",
                    "give each mode its own slug",
                );
            }
            mode.stops_project = !mode.loads;
            for remark in mode
                .remarks
                .iter_mut()
                .filter(|remark| remark.kind == RemarkKind::NotLoaded)
            {
                remark.message += "; that rejects every mode in the file";
            }
            mode.into()
        });
    Ok(modes.collect())
}

/// Each stretch of text from one `slug` to the next, read by itself.
fn meant(input: &Input) -> Vec<Definition> {
    let text = input.text();
    let is_key = |at: &usize| text[at + 4..].starts_with([':', '"']);
    let starts: Vec<usize> = text
        .match_indices("slug")
        .map(|(at, _)| at)
        .filter(is_key)
        .collect();
    let modes = starts.iter().enumerate().map(|(index, &start)| {
        let end = starts.get(index + 1).copied().unwrap_or(text.len());
        let mut keys = if text[..start].ends_with('"') {
            salvage::json(&text[start - 1..end])
        } else {
            let margin = " ".repeat(start - crate::document::line_start(text, start));
            let entry = text[start..end].replace(&format!("\n{margin}"), "\n");
            let entry = entry.trim_end().trim_end_matches('-');
            salvage::yaml(entry, 0..entry.len())
        };
        keys.move_spans(&|span| *span = start..start);
        read_mode(input, keys, start..start)
    });
    modes.filter(|mode| !mode.name.is_empty()).collect()
}

fn read_mode(input: &Input, keys: Node, span: Span) -> Definition {
    let groups = keys.get("groups").cloned();
    let prompt = Passage::of(keys.get("roleDefinition"));
    let mut mode = Definition::new(&FACTS, input.source, "", keys, prompt);
    mode.prompt
        .push(Passage::of(mode.keys.get("customInstructions")));
    if mode.description.is_blank() {
        mode.description = Passage::of(mode.keys.get("whenToUse"));
    }
    (mode.name, mode.span) = (Passage::of(mode.keys.get("slug")).text.to_string(), span);
    mode.require_text(&["slug", "name", "roleDefinition"]);
    if !mode
        .name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    {
        mode.reject(
            mode.span.clone(),
            "its slug holds more than letters, digits and `-`",
            "change the slug",
        );
    }
    if mode
        .keys
        .get("source")
        .is_some_and(|source| !matches!(source.as_str(), Some("global" | "project")))
    {
        mode.reject(
            mode.quote("source").span,
            "its `source` is neither `project` nor `global`",
            "remove the key",
        );
    }
    let is_wrong = |key: &&str| {
        mode.keys
            .get(key)
            .is_some_and(|value| value.as_str().is_none())
    };
    if let Some(key) = ["description", "whenToUse", "customInstructions"]
        .into_iter()
        .find(is_wrong)
    {
        mode.reject(
            mode.quote(key).span,
            &format!("its `{key}` is not text"),
            "make it text, or remove the key",
        );
    }
    if !groups.as_ref().is_some_and(Node::is_list) {
        mode.reject(
            mode.span.clone(),
            "it has no list of `groups`",
            FACTS.limit_advice,
        );
    }
    let mut seen = FxHashSet::default();
    for group in groups.as_ref().map_or(&[][..], Node::items) {
        let name = group
            .items()
            .first()
            .unwrap_or(group)
            .as_str()
            .unwrap_or_default();
        mode.offer.add_tool(
            name,
            FACTS.capabilities_of(name),
            &Pattern::ANY,
            &group.span,
        );
        if FACTS.capabilities_of(name).is_none() || !seen.insert(name) {
            mode.offer.extend(
                meant_by(name).unwrap_or_default() & FACTS.offerable,
                &Pattern::ANY,
            );
            mode.reject(
                group.span.clone(),
                &format!("the group `{name}` is unknown or repeated"),
                FACTS.limit_advice,
            );
        }
        if group.is_list() {
            check_options(&mut mode, name, group);
        }
    }
    mode.offer.add(
        DELEGATE,
        "switching modes is always on",
        mode.span.start..mode.span.start,
    );
    limits::note_foreign_keys(&mut mode, &["groups"]);
    mode
}

fn check_options(mode: &mut Definition, name: &str, group: &Node) {
    let [_, options] = group.items() else {
        return mode.reject(
            group.span.clone(),
            "a group with options is not a name and a map",
            "write it like `[edit, {fileRegex: '\\.md$'}]`",
        );
    };
    if let Some(regex) = options.get("fileRegex") {
        if regex
            .as_str()
            .and_then(|regex| Pattern::javascript(regex, false))
            .is_none()
        {
            mode.reject(
                regex.span.clone(),
                "its `fileRegex` is no regular expression",
                "write one, such as `\\.md$`, and not a glob",
            );
        }
    } else if let Some(stray) = options
        .entries()
        .iter()
        .find(|option| name == "edit" && option.key != "description")
    {
        let message = format!(
            "Roo Code drops `{}`, so the mode may edit any file",
            stray.key
        );
        let remark = Remark::new(
            RemarkKind::LimitIgnored,
            stray.key_span.clone(),
            &stray.key,
            message,
            "call the key `fileRegex`",
        );
        mode.remarks.push(remark.if_it_gets(WRITE));
    }
}
