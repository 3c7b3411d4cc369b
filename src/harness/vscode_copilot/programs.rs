//! The front matter as Copilot CLI reads it (strict YAML) and as VS Code does (leniently).

use crate::{
    document::{self, Fault, Node, Passage, Span, Text, Value, front_matter, salvage, yaml},
    harness::{
        format::{Input, has_agent_keys},
        limits,
    },
};

pub struct View {
    pub keys: Node,
    pub body: Passage,
    pub tools: Tools,
}

pub enum Tools {
    Absent,
    Star(Span),
    Listed(Vec<(String, Span)>),
    /// The file may state a list, but the program grants everything.
    Lost {
        span: Span,
        cause: &'static str,
        help: &'static str,
    },
}

/// Copilot CLI's view, or why it drops the file, and VS Code's view if it opens the file.
pub fn read(input: &Input) -> Result<(Result<View, Fault>, Option<View>), Fault> {
    let text = input.text();
    let split = front_matter::split(text).filter(|_| !text.was_utf16);
    let parsed = split
        .as_ref()
        .map(|split| yaml::parse(&text[split.header.clone()], split.header.start));
    if let Some(Err(fault)) = &parsed
        && fault.over_limit
    {
        return Err(fault.clone());
    }
    let is_markdown = input.place.name.ends_with(".md");
    let opened_by_editor =
        is_markdown && !input.place.is_nested() && input.place.name != "README.md";
    let strict = parsed.as_ref().and_then(|parsed| parsed.as_ref().ok());
    let editor = opened_by_editor.then(|| editor(text, split.as_ref(), strict));
    let cli = match split.zip(parsed) {
        _ if !is_markdown || input.place.folder == ".github/chatmodes/" => Err(Fault::new(
            0..0,
            "Copilot CLI opens only `.md` files in an agents folder",
            "rename the file",
        )),
        None => Err(Fault::new(
            0..0,
            "Copilot CLI finds no front matter",
            "start the file with front matter",
        )),
        Some((split, parsed)) => parsed.and_then(|keys| cli(text, keys, split.body)),
    };
    Ok((cli, editor))
}

/// What the author meant by a file that neither program loads.
pub fn meant(text: &Text) -> View {
    let (keys, body) = salvage::markdown(text);
    let tools = keys
        .get("tools")
        .map_or(Tools::Absent, |tools| Tools::Listed(listed(text, tools)));
    View { keys, body, tools }
}

fn listed(text: &str, tools: &Node) -> Vec<(String, Span)> {
    let names = limits::names(text, tools, |letter| letter == ',');
    names
        .into_iter()
        .map(|(name, span)| (name.to_owned(), span))
        .collect()
}

fn cli(text: &Text, keys: Node, body: Span) -> Result<View, Fault> {
    if let Some(entry) = keys.repeated_key() {
        return Err(Fault::new(
            entry.key_span.clone(),
            "Copilot CLI refuses a repeated key",
            "keep one of the two",
        ));
    }
    if keys.get("description").and_then(Node::as_str).is_none() {
        return Err(Fault::new(
            0..0,
            "Copilot CLI needs a `description`",
            "give it a `description`",
        ));
    }
    let body = Passage::verbatim(text, body);
    let tools = match (keys.entry("tools"), keys.entry("<<")) {
        (Some(tools), _) if !tools.node.is_list() && tools.node.as_str().is_none() => {
            return Err(Fault::new(
                tools.span(),
                "Copilot CLI needs `tools` to be a list",
                "write it like `tools: [read, search]`",
            ));
        }
        (Some(tools), _) if body.is_blank() => Tools::Lost {
            span: tools.span(),
            cause: "Copilot CLI ignores `tools` when it delegates to an agent with an empty body",
            help: "write the agent's instructions below the front matter",
        },
        (Some(tools), _) => {
            let names = listed(text, &tools.node);
            match names.iter().find(|(name, _)| name == "*") {
                Some((_, star)) => Tools::Star(star.clone()),
                None => Tools::Listed(names),
            }
        }
        (None, Some(merge)) if merge.node.get("tools").is_some() => Tools::Lost {
            span: merge.span(),
            cause: "Copilot does not see `tools` that come through `<<`",
            help: "write `tools` out at the top level",
        },
        (None, _) => Tools::Absent,
    };
    Ok(View { keys, body, tools })
}

fn editor(
    text: &document::Text,
    split: Option<&front_matter::Split>,
    strict: Option<&Node>,
) -> View {
    let unclosed = || {
        let start = text
            .find('\n')
            .filter(|_| front_matter::opens(text) && !text.was_utf16)?
            + 1;
        Some(front_matter::Split {
            header: start..text.len(),
            body: text.len()..text.len(),
        })
    };
    let Some(split) = split.cloned().or_else(unclosed) else {
        let (cause, help) = match text.was_utf16 {
            true => (
                "VS Code finds no front matter in a UTF-16 file",
                "save it as UTF-8",
            ),
            false => (
                "VS Code ignores front matter that does not start on line 1",
                "remove what stands above the first `---`",
            ),
        };
        let span = 0..text.find('\n').unwrap_or(0);
        let tools = if has_agent_keys(text) {
            Tools::Lost { span, cause, help }
        } else {
            Tools::Absent
        };
        return View {
            keys: Node::default(),
            body: Passage::verbatim(text, 0..text.len()),
            tools,
        };
    };
    let stray = strict.map_or_else(|| stray_line(text, &split.header), |_| None);
    let header = split.header.start..stray.as_ref().map_or(split.header.end, |stray| stray.start);
    let keys = first_of_each(
        strict
            .cloned()
            .unwrap_or_else(|| salvage::yaml(text, header)),
    );
    let tools = match (keys.entry("tools"), stray) {
        (Some(tools), _) if tools.node.is_map() => Tools::Lost {
            span: tools.span(),
            cause: "VS Code takes a map under `tools` for no list at all",
            help: "write it like `tools: [read, search]`",
        },
        (Some(tools), _) => {
            let names = listed(text, &tools.node).into_iter();
            // A broken flow list was salvaged as text.
            Tools::Listed(
                names
                    .map(|(name, span)| {
                        (
                            name.trim_matches(['[', ']', '"', '\'', ' ']).to_owned(),
                            span,
                        )
                    })
                    .collect(),
            )
        }
        (None, Some(span)) => Tools::Lost {
            span,
            cause: "VS Code stops reading the front matter at this unindented line",
            help: "put the description in quotes on one line, or indent it under `description: |`",
        },
        (None, None) => Tools::Absent,
    };
    View {
        keys,
        body: Passage::verbatim(text, split.body),
        tools,
    }
}

/// The first unindented line that is neither a key nor part of a list.
fn stray_line(text: &str, header: &Span) -> Option<Span> {
    let is_stray = |line: &str| {
        !line.is_empty()
            && !line.starts_with([' ', '\t', '#', '-', '[', ']'])
            && yaml::line_key(line).is_none()
    };
    let (at, line) = document::lines(&text[header.clone()]).find(|(_, line)| is_stray(line))?;
    Some(header.start + at..header.start + at + line.len())
}

fn first_of_each(mut keys: Node) -> Node {
    if let Value::Map(entries) = &mut keys.value {
        let mut seen = rustc_hash::FxHashSet::default();
        entries.retain(|entry| seen.insert(entry.key.clone()));
    }
    keys
}
