//! An AIOX file as a role, so that it compiles like any other.

use super::{definition::Definition, source::is_stub};
use crate::document::{self, Entry, Fault, Node, Passage, Span, Text, Value, yaml};
use crate::model::{Capabilities, MAX_CHECKPOINT_ROUNDS, Role, is_slug};
use crate::persona::phrases::{label, phrase};

/// Keys that only decorate, at whatever depth. The directives say what of them shapes the output.
const DECORATION: [&str; 4] = ["persona_profile", "greeting_levels", "greeting", "zodiac"];
/// Where a description may be, best first.
const DESCRIPTIONS: [&[&str]; 6] = [
    &["agent", "whenToUse"],
    &["agent", "description"],
    &["description"],
    &["agent", "title"],
    &["agent", "role"],
    &["persona", "role"],
];

/// The role and its faults. Its `capabilities` come from the configuration, never from the file.
/// Broken YAML is no fault here, since the model gets it as text; [`read`](super::read) remarks on it.
pub fn to_role(path: &str, text: &Text, capabilities: Capabilities) -> (Role, Vec<Fault>) {
    let definition = Definition::read(text);
    let agent = |key| definition.keys.at(&["agent", key]);
    let top = definition.span();
    let slug =
        phrase(agent("id")).unwrap_or(Passage::new(document::stem(path).to_owned(), top.clone()));
    let description = DESCRIPTIONS
        .iter()
        .find_map(|route| phrase(definition.keys.at(route)));

    let mut faults = Vec::from_iter(crate::model::unsettled_conflict(path, text));
    if is_stub(text) {
        faults.push(Fault::new(
            0..0,
            "the file defines no agent",
            "leave it out of `roles`",
        ));
    } else if description.is_none() {
        faults.push(Fault::new(
            top.clone(),
            "the agent has no `whenToUse`",
            "say under `agent` when to use it",
        ));
    }
    if !is_slug(&slug.text) {
        let help = "set `agent.id` to 2 to 64 lower-case letters, digits, `-` or `_`";
        faults.push(Fault::new(
            slug.span.clone(),
            format!("`{}` is not a valid slug", slug.text),
            help,
        ));
    }

    let granted = Passage::new(capabilities.names().join(", "), top);
    let keys = [
        ("slug", Some(slug.clone())),
        ("title", phrase(agent("title"))),
        ("description", description.clone()),
        ("allowed_capabilities", Some(granted)),
    ];
    let entries = keys
        .into_iter()
        .filter_map(|(key, value)| Some(entry(key, value?)))
        .chain(definition.profile());
    let role = Role {
        slug: slug.text.to_string(),
        title: label(agent("title")),
        description: description.unwrap_or_default(),
        instructions: Passage::new(operating_text(text, &definition), definition.body.clone()),
        capabilities,
        checkpoint_rounds: MAX_CHECKPOINT_ROUNDS,
        strip_fluff: true,
        keys: Node::new(Value::Map(entries.collect()), 0..0),
        ..Role::default()
    };
    (role, faults)
}

fn entry(key: &str, value: Passage) -> Entry {
    Entry {
        key: key.to_owned(),
        key_span: value.span.clone(),
        node: Node::new(Value::String(value.text.to_string()), value.span),
    }
}

/// The body, byte for byte, less the decoration in its YAML blocks.
fn operating_text(text: &str, definition: &Definition) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut from = definition.body.start;
    for cut in definition
        .blocks
        .iter()
        .flat_map(|block| decoration(text, block))
    {
        kept.push_str(&text[from..cut.start]);
        from = cut.end;
    }
    kept + &text[from..]
}

/// Goes by indentation, so that it works on YAML that does not parse.
fn decoration(text: &str, block: &Span) -> Vec<Span> {
    let mut cuts: Vec<Span> = Vec::new();
    let mut cutting_below = None;
    for (start, line) in document::lines(&text[block.clone()]) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let span = block.start + start..block.end.min(block.start + start + line.len() + 1);
        let is_inside = cutting_below
            .is_some_and(|key| indent > key || indent == key && content.starts_with("- "));
        if let Some(cut) = cuts.last_mut().filter(|_| is_inside) {
            cut.end = span.end;
        } else if !content.is_empty() && !content.starts_with('#') {
            cutting_below = yaml::line_key(content)
                .filter(|key| DECORATION.contains(key))
                .map(|_| indent);
            cuts.extend(cutting_below.map(|_| span));
        }
    }
    cuts
}
