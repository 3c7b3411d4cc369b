//! `.roomodes` as a list of entries, of which some can be replaced while the rest keep every byte.

use crate::document::{
    Fault, MAX_FILE_BYTES, MAX_ITEMS, Node, Span, Value, conflict, emit, json, line_start, yaml,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
pub struct ModesFile {
    /// Each mode with its whole entry: in a block list, its lines from the dash on.
    pub modes: Vec<(Span, Node)>,
    /// The list itself, if it is written in brackets.
    brackets: Option<Span>,
    /// Where the `customModes` key ends.
    key_end: Option<usize>,
}

/// What Roo Code puts in place of a character before it parses the file.
fn cleaned(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\u{200b}'..='\u{200d}' => "",
        '\u{a0}' => " ",
        '\u{2018}' | '\u{2019}' => "'",
        '\u{201c}' | '\u{201d}' => "\"",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "-",
        _ => return None,
    })
}

/// Parses the text as cleaned, with spans in the text as it stands.
fn parse_cleaned(text: &str) -> Result<Node, Fault> {
    let mut clean = String::new();
    // From each of these offsets in the clean text on, this many bytes are missing.
    let mut shifts: Vec<(usize, usize)> = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(0xc2, 0xe2, text.as_bytes()) {
        let Some((letter, replacement)) = text[at..]
            .chars()
            .next()
            .and_then(|letter| Some((letter, cleaned(letter)?)))
        else {
            continue;
        };
        clean.extend([&text[copied..at], replacement]);
        copied = at + letter.len_utf8();
        shifts.push((clean.len(), copied - clean.len()));
    }
    if shifts.is_empty() {
        return yaml::parse(text, 0);
    }
    clean.push_str(&text[copied..]);
    let shift = |span: &mut Span| {
        let moved = |at: usize| {
            at + shifts[..shifts.partition_point(|(from, _)| *from <= at)]
                .last()
                .map_or(0, |(_, by)| *by)
        };
        *span = moved(span.start)..moved(span.end);
    };
    let mut parsed = yaml::parse(&clean, 0);
    match &mut parsed {
        Ok(root) => root.move_spans(&shift),
        Err(fault) => shift(&mut fault.span),
    }
    parsed
}

fn slug(mode: &Node) -> String {
    mode.get("slug")
        .and_then(Node::scalar)
        .unwrap_or_default()
        .to_owned()
}

/// `None` unless the file is `customModes:` and entries that each open with `- slug: name`.
fn cut_at_dashes(text: &str) -> Option<Vec<(String, Span)>> {
    let mut entries: Vec<(String, Span)> = Vec::new();
    let (mut has_key, mut margin, mut start) = (false, None, 0);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let (line, span) = (&text[start..end], start..(end + 1).min(text.len()));
        start = end + 1;
        let indent = line.bytes().take_while(|byte| *byte == b' ').count();
        match &line[indent..] {
            "" => {}
            // Anything outside ASCII might be a character that Roo Code deletes or makes a space.
            content
                if margin.is_some_and(|margin| {
                    indent > margin + usize::from(!content.as_bytes()[0].is_ascii())
                }) =>
            {
                entries.last_mut()?.1.end = span.end;
            }
            content if content.starts_with('#') => {}
            "customModes:" if indent == 0 && !has_key => has_key = true,
            content
                if has_key
                    && entries.len() < MAX_ITEMS
                    && *margin.get_or_insert(indent) == indent =>
            {
                let slug = content
                    .strip_prefix("- slug: ")
                    .filter(|slug| crate::model::is_slug(slug))?;
                entries.push((slug.to_owned(), span));
            }
            _ => return None,
        }
    }
    Some(entries)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}

impl ModesFile {
    /// Also takes a bare list of entries.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let strict = |root: Node| {
            if root.repeated_key().is_some() {
                root.checked()
            } else {
                Ok(root)
            }
        };
        let root = parse_cleaned(text).and_then(strict).or_else(|fault| {
            match text.len() <= MAX_FILE_BYTES {
                true => json::parse(text, json::Dialect::Strict).map_err(|_| fault),
                // The JSON parser builds its whole tree before any limit applies.
                false => Err(fault),
            }
        });
        let root = root.map_err(|fault| match conflict::markers(text).next() {
            Some(marker) => Fault::new(
                marker,
                "a merge conflict is not settled here",
                "settle the roles and any conflict in a hand-written mode, then run `persona-audit sync`; \
                 to drop a hand edit of a role's entry, run `persona-audit sync --force .roomodes`",
            ),
            None => fault,
        });
        let root = root.map_err(|fault| Fault {
            message: format!(
                "Roo Code rejects every mode in this file: {}",
                fault.message
            ),
            ..fault
        })?;
        let key_end = root.entry("customModes").map(|entry| entry.key_span.end);
        let list = match root.value {
            Value::Map(entries) => entries
                .into_iter()
                .rfind(|entry| entry.key == "customModes")
                .map(|entry| entry.node)
                .unwrap_or_default(),
            value => Node::new(value, root.span),
        };
        let brackets =
            (list.is_list() && text[list.span.start..].starts_with('[')).then(|| list.span.clone());
        let items = match list.value {
            Value::List(items) => items,
            Value::Null => Vec::new(),
            _ => {
                return Err(Fault::new(
                    list.span,
                    "Roo Code needs a list under `customModes`",
                    "make it a list of modes",
                ));
            }
        };
        let modes = items.into_iter().map(|mode| {
            let end = text[..mode.span.end].trim_end().len();
            let dash = text[..mode.span.start]
                .trim_end()
                .strip_suffix('-')
                .map_or(mode.span.start, str::len);
            (
                if brackets.is_some() {
                    mode.span.clone()
                } else {
                    line_start(text, dash)..line_end(text, end)
                },
                mode,
            )
        });
        Ok(Self {
            modes: modes.collect(),
            brackets,
            key_end,
        })
    }

    /// Each entry under its slug. A file of many generated entries is large, so one in the usual
    /// layout is cut at its dashes without being parsed.
    pub fn entries(text: &str) -> Result<Vec<(String, Span)>, Fault> {
        match cut_at_dashes(text) {
            Some(entries) => Ok(entries),
            None => Ok(Self::parse(text)?
                .modes
                .into_iter()
                .map(|(span, mode)| (slug(&mode), span))
                .collect()),
        }
    }

    /// The slugs of the entries in which two files differ. `None` if either can't be read, or
    /// they differ outside their entries too.
    pub fn differing_entries(ours: &str, theirs: &str) -> Option<BTreeSet<String>> {
        let taken_apart = |text: &str| {
            let (mut entries, mut rest, mut copied) = (BTreeSet::new(), String::new(), 0);
            for (span, mode) in Self::parse(text).ok()?.modes {
                rest.push_str(text.get(copied..span.start)?);
                copied = span.end;
                entries.insert((slug(&mode), text[span].to_owned()));
            }
            rest.push_str(&text[copied..]);
            rest.retain(|letter| !letter.is_whitespace() && letter != ',');
            Some((entries, rest))
        };
        let ((ours, our_rest), (theirs, their_rest)) = (taken_apart(ours)?, taken_apart(theirs)?);
        let differing = ours.symmetric_difference(&theirs);
        (our_rest == their_rest).then(|| differing.map(|(slug, _)| slug.clone()).collect())
    }

    /// An entry's text as `write` would give it: without the list's indentation, and with its dash.
    pub fn entry_text(text: &str, span: &Span) -> String {
        let entry = &text[span.clone()];
        if !entry.trim_start().starts_with('-') {
            return format!("- {}\n", entry.replace('\n', "\n  "));
        }
        let margin = entry.len() - entry.trim_start_matches(' ').len();
        let mut out = String::with_capacity(entry.len());
        for (_, line) in crate::document::lines(entry) {
            out.extend([
                &line[line
                    .bytes()
                    .take(margin)
                    .take_while(|byte| *byte == b' ')
                    .count()..],
                "\n",
            ]);
        }
        out
    }

    /// The file with each named entry replaced, added, or, for `None`, removed.
    pub fn edit(text: &str, changes: &BTreeMap<String, Option<String>>) -> Result<String, Fault> {
        let file = Self::parse(text)?;
        let present: rustc_hash::FxHashSet<String> =
            file.modes.iter().map(|(_, mode)| slug(mode)).collect();
        let added = changes
            .iter()
            .filter(|(slug, _)| !present.contains(*slug))
            .filter_map(|(_, entry)| entry.as_deref());
        let kept = file
            .modes
            .iter()
            .map(|(span, mode)| (span, changes.get(&slug(mode))));
        let edited = match &file.brackets {
            Some(list) if !file.modes.is_empty() || text.trim_start().starts_with('{') => {
                edit_bracketed(text, list, kept, added)?
            }
            _ => file.edit_block(text, kept, added),
        };
        let untouched = |file: Self| {
            file.modes
                .into_iter()
                .filter(|(_, mode)| !changes.contains_key(&slug(mode)))
                .map(|(_, mode)| mode.to_json())
        };
        let expected = present
            .iter()
            .filter(|slug| !changes.contains_key(*slug))
            .count()
            + changes.values().flatten().count();
        match Self::parse(&edited) {
            Ok(after)
                if after.modes.len() >= expected
                    && untouched(file).eq(untouched(after.clone())) =>
            {
                Ok(edited)
            }
            _ => Err(Fault::new(
                0..0,
                "its layout can't be edited without touching other modes",
                "write `customModes` as a plain list",
            )),
        }
    }

    fn edit_block<'a>(
        &self,
        text: &str,
        kept: impl Iterator<Item = Change<'a>>,
        added: impl Iterator<Item = &'a str>,
    ) -> String {
        let margin = self.modes.first().map_or("  ", |(span, _)| {
            &text[span.start..span.end - text[span.clone()].trim_start_matches(' ').len()]
        });
        let indented = |out: &mut String, entry: &str| {
            entry
                .split_inclusive('\n')
                .for_each(|line| out.extend([if line == "\n" { "" } else { margin }, line]));
        };
        let (mut out, mut copied) = (String::new(), 0);
        for (span, change) in kept {
            out.push_str(
                &text[copied..if change.is_some() {
                    span.start
                } else {
                    span.end
                }],
            );
            change
                .into_iter()
                .flatten()
                .for_each(|entry| indented(&mut out, entry));
            copied = span.end;
        }
        match (self.modes.is_empty(), self.key_end) {
            (false, _) => {}
            (true, None) => {
                copied = text.len();
                out = format!(
                    "{text}{}customModes:",
                    if text.is_empty() || text.ends_with('\n') {
                        ""
                    } else {
                        "\n"
                    }
                );
            }
            (true, Some(key_end)) => {
                copied = line_end(
                    text,
                    self.brackets.as_ref().map_or(key_end, |list| list.end),
                );
                let comment = text[key_end..copied]
                    .find(" #")
                    .map_or("", |at| text[key_end + at..copied].trim_end());
                out = format!("{}:{comment}", &text[..key_end]);
            }
        }
        if !out.ends_with('\n') {
            out.push('\n');
        }
        added.for_each(|entry| indented(&mut out, entry));
        out.push_str(&text[copied..]);
        // With no mode left the key would be null, which Roo Code refuses.
        let is_empty = Self::parse(&out).is_ok_and(|file| file.modes.is_empty());
        if is_empty {
            out.replacen("customModes:", "customModes: []", 1)
        } else {
            out
        }
    }
}

/// An entry, and what is to become of it if it changes.
type Change<'a> = (&'a Span, Option<&'a Option<String>>);

/// JSON, or YAML in brackets, which JSON is valid in.
fn edit_bracketed<'a>(
    text: &str,
    list: &Span,
    kept: impl Iterator<Item = Change<'a>>,
    added: impl Iterator<Item = &'a str>,
) -> Result<String, Fault> {
    let as_json = |entry: &str| {
        let mode = parse_cleaned(entry)?
            .items()
            .first()
            .map(Node::to_json)
            .unwrap_or_default();
        Ok(emit::safe_json(&format!("{mode:#}")).replace('\n', "\n    "))
    };
    let (mut entries, mut gaps, mut copied) = (Vec::<String>::new(), String::new(), list.start);
    for (span, change) in kept {
        gaps.push_str(&text[copied..span.start]);
        copied = span.end;
        match change {
            None => entries.push(text[span.clone()].to_owned()),
            Some(entry) => entries.extend(entry.as_deref().map(as_json).transpose()?),
        }
    }
    if (gaps + &text[copied..list.end]).contains('#') {
        return Err(Fault::new(
            list.clone(),
            "comments between its modes would be lost",
            "write `customModes` as a list with dashes",
        ));
    }
    entries.extend(added.map(as_json).collect::<Result<Vec<_>, Fault>>()?);
    Ok(format!(
        "{}[\n    {}\n  ]{}",
        &text[..list.start],
        entries.join(",\n    "),
        &text[list.end..]
    ))
}
