//! A role's `behavior`: five dials, habits of speech and a look.

use super::phrases::{bare, label, phrase};
use crate::document::{Entry, Fault, Fields, Node, Passage, Value};
use crate::model::Role;

/// A setting from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dial {
    Emoji,
    Humor,
    Depth,
    Formality,
    Proactivity,
}

impl Dial {
    pub const ALL: [Self; 5] = [
        Self::Emoji,
        Self::Humor,
        Self::Depth,
        Self::Formality,
        Self::Proactivity,
    ];

    pub fn key(self) -> &'static str {
        KEYS[self as usize]
    }
}

/// The dials come first, in their order.
const KEYS: [&str; 10] = [
    "emoji_usage",
    "humor_level",
    "explanation_depth",
    "formality",
    "proactivity",
    "mannerisms",
    "response_format",
    "visual_identity",
    "core_values",
    "hard_boundaries",
];
const LOOK_KEYS: [&str; 2] = ["color", "icon"];
const ALIASES: [(&str, &str); 8] = [
    ("humor", "humor_level"),
    ("humour", "humor_level"),
    ("humourlevel", "humor_level"),
    ("colour", "color"),
    ("primarycolor", "color"),
    ("primarycolour", "color"),
    ("avatar", "icon"),
    ("emoji", "icon"),
];
const COLOR_NAMES: &str = "aqua black blue brown coral crimson cyan fuchsia gold gray green grey indigo lime magenta \
    maroon navy olive orange orchid pink plum purple red salmon silver tan teal tomato turquoise violet white yellow";

/// The valid part of a `behavior`; [`behavior_faults`] has the rest.
#[derive(Clone, Debug, Default)]
pub struct Behavior {
    /// To be added to the role's own; the directives leave them out.
    pub core_values: Vec<Passage>,
    /// Likewise.
    pub hard_boundaries: Vec<Passage>,
    pub(super) dials: [Option<f64>; 5],
    pub(super) mannerisms: Vec<Passage>,
    pub(super) response_format: Option<Passage>,
    pub(super) color: Option<String>,
    pub(super) icon: Option<String>,
}

/// What is wrong with the role's `behavior`. Any of it makes the role invalid.
pub fn behavior_faults(role: &Role) -> Vec<Fault> {
    role.keys
        .get("behavior")
        .map(|node| Behavior::parse(node).1)
        .unwrap_or_default()
}

impl Behavior {
    #[cfg(test)]
    pub fn schema() -> serde_json::Value {
        use serde_json::json;
        let mut schema = json!({"description": "How the agent writes; camelCase names work too.", "type": "object"});
        for dial in Dial::ALL {
            schema["properties"][dial.key()] =
                json!({"type": "number", "minimum": 0, "maximum": 1});
        }
        schema["properties"]["mannerisms"] = json!({
            "description": "Habits of speech.",
            "type": ["array", "string"],
            "items": {"type": "string"}
        });
        schema
    }

    pub(super) fn parse(node: &Node) -> (Self, Vec<Fault>) {
        let (node, mut faults) = respelled(node, &KEYS);
        let mut fields = Fields::new(&node, "`behavior`", &KEYS);
        let (color, icon) = fields
            .get("visual_identity")
            .map(|look| read_look(look, &mut faults))
            .unwrap_or_default();
        let behavior = Self {
            dials: Dial::ALL.map(|dial| read_dial(&mut fields, dial.key())),
            mannerisms: sentences(&mut fields, "mannerisms"),
            response_format: phrase(
                fields
                    .text("response_format")
                    .and(fields.get("response_format")),
            ),
            core_values: sentences(&mut fields, "core_values"),
            hard_boundaries: sentences(&mut fields, "hard_boundaries"),
            color,
            icon,
        };
        faults.append(&mut fields.faults);
        faults.sort_by_key(|fault| fault.span.start);
        (behavior, faults)
    }
}

/// The map with each key in its usual spelling, and a fault where two spellings meet.
fn respelled(node: &Node, known: &[&str]) -> (Node, Vec<Fault>) {
    let (mut node, mut faults, mut seen) = (node.clone(), Vec::new(), Vec::new());
    let entries: &mut [Entry] = if let Value::Map(entries) = &mut node.value {
        entries
    } else {
        &mut []
    };
    for entry in entries {
        let typed = bare(&entry.key);
        let alias = ALIASES
            .iter()
            .find(|(alias, _)| *alias == typed)
            .map(|(_, key)| *key);
        let Some(key) = known
            .iter()
            .find(|key| bare(key) == typed || Some(**key) == alias)
        else {
            continue;
        };
        if seen.contains(key) {
            let message = format!("`{key}` is set twice, under two spellings");
            faults.push(Fault::new(
                entry.key_span.clone(),
                message,
                "keep one of the two",
            ));
        }
        seen.push(key);
        entry.key = (*key).to_owned();
    }
    (node, faults)
}

fn read_dial(fields: &mut Fields, key: &str) -> Option<f64> {
    let node = fields.get(key)?;
    let value = node
        .scalar()
        .and_then(|text| text.trim().parse().ok())
        .filter(|value| (0.0..=1.0).contains(value));
    if value.is_none() {
        fields.fault(
            &node.span,
            format!("`{key}` must be a number from 0 to 1"),
            format!("write it like `{key}: 0.3`"),
        );
    }
    value
}

fn sentences(fields: &mut Fields, key: &str) -> Vec<Passage> {
    fields
        .sentences(key)
        .unwrap_or_default()
        .into_iter()
        .filter_map(|item| phrase(Some(item)))
        .collect()
}

/// The colour and the icon. A lone string is a colour.
fn read_look(node: &Node, faults: &mut Vec<Fault>) -> (Option<String>, Option<String>) {
    if node.scalar().is_some() {
        return (read_color(node, faults), None);
    }
    let (node, repeats) = respelled(node, &LOOK_KEYS);
    let mut fields = Fields::new(&node, "`visual_identity`", &LOOK_KEYS);
    let icon = label(fields.text("icon").and(fields.get("icon")));
    faults.extend(repeats.into_iter().chain(fields.faults));
    // An unquoted `#abc` is a comment, so here an empty value is a mistake too.
    (
        node.get("color")
            .and_then(|color| read_color(color, faults)),
        icon,
    )
}

/// The colour ends up in a style sheet, so only these two forms are let through.
fn read_color(node: &Node, faults: &mut Vec<Fault>) -> Option<String> {
    let color = label(Some(node))
        .map(|color| color.to_ascii_lowercase())
        .filter(|color| match color.strip_prefix('#') {
            Some(digits) => {
                matches!(digits.len(), 3 | 6)
                    && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
            }
            None => COLOR_NAMES.split(' ').any(|name| name == color),
        });
    if color.is_none() {
        let help = "write it like `color: \"#2a9d8f\"`, with the quotes, or `color: teal`";
        faults.push(Fault::new(
            node.span.clone(),
            "the colour must be `#rgb`, `#rrggbb` or a common CSS name",
            help,
        ));
    }
    color
}
