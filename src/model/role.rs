//! One agent, defined once for every harness.

#[cfg(test)]
use super::shapes;
use super::{
    capability::{Capabilities, Capability},
    digest::sha256_of_parts,
    project::project_of_role,
    schema::{capabilities, keyed},
    scopes::Scopes,
    target::Target,
};
use crate::document::{
    self, Fault, Fields, Node, Passage, Span, Text, code, conflict, front_matter, yaml,
};

pub const MAX_CHECKPOINT_ROUNDS: u32 = 8;

pub const ROLE_KEYS: [&str; 19] = [
    "slug",
    "title",
    "description",
    "instructions",
    "handoff_notes",
    "allowed_capabilities",
    "allowed_tools",
    "disallowed_tools",
    "scopes",
    "max_turns",
    "drift_checkpoint_rounds",
    "strip_fluff",
    "strict_prose",
    "targets",
    "harness",
    "persona_profile",
    "behavior",
    "core_values",
    "hard_boundaries",
];

/// A tool's name as the role spells it.
#[derive(Clone, Debug)]
pub struct ToolName {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields, extend("required" = ["description"])))]
pub struct Role {
    /// The agent's name; by default the file's stem.
    #[cfg_attr(test, schemars(pattern("^[a-z0-9][a-z0-9_-]{1,63}$")))]
    pub slug: String,
    /// A name for display.
    pub title: Option<String>,
    /// When to use the agent.
    #[cfg_attr(test, schemars(with = "String", length(min = 1)))]
    pub description: Passage,
    /// The prompt; in Markdown, the body.
    #[cfg_attr(test, schemars(with = "String", length(min = 1)))]
    pub instructions: Passage,
    /// Whom to hand work to.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub handoff_notes: Vec<Passage>,
    /// The classes of tools that the agent gets; by default `read`.
    #[cfg_attr(test, schemars(with = "shapes::CapabilityNames"))]
    #[cfg_attr(test, schemars(rename = "allowed_capabilities"))]
    pub capabilities: Capabilities,
    /// Tools by name; they may not exceed the capabilities.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub allowed_tools: Option<Vec<ToolName>>,
    /// Tools to take away.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub disallowed_tools: Vec<ToolName>,
    /// The commands, paths and agents that its capabilities are held to.
    pub scopes: Scopes,
    /// A turn limit, where the harness has one.
    #[cfg_attr(test, schemars(range(min = 1)))]
    pub max_turns: Option<u32>,
    /// How often the prompt asks to be read again; 8 by default and at most.
    #[cfg_attr(test, schemars(rename = "drift_checkpoint_rounds", range(min = 1)))]
    pub checkpoint_rounds: u32,
    /// Leaves fluff out of the outputs.
    #[cfg_attr(test, schemars(extend("default" = true)))]
    pub strip_fluff: bool,
    /// When false, its prose is judged as a hand-written agent's.
    #[cfg_attr(test, schemars(extend("default" = true)))]
    pub strict_prose: bool,
    /// The harnesses to compile for; by default the configuration's.
    #[cfg_attr(test, schemars(with = "shapes::HarnessIds"))]
    pub targets: Option<Vec<Target>>,
    /// Extra keys, a map for each harness.
    #[cfg_attr(test, schemars(with = "shapes::KeysByHarness"))]
    pub harness: Vec<(Target, Node)>,
    /// Added to the core's.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub core_values: Vec<Passage>,
    /// Added to the core's.
    #[cfg_attr(test, schemars(with = "shapes::Texts"))]
    pub hard_boundaries: Vec<Passage>,
    /// The project that it compiles into.
    #[cfg_attr(test, schemars(skip))]
    pub project: String,
    /// Every key as parsed, for positions and for the persona's keys.
    #[cfg_attr(test, schemars(skip))]
    pub keys: Node,
}

pub fn is_slug(text: &str) -> bool {
    (2..=64).contains(&text.len())
        && !text.starts_with(['-', '_'])
        && text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
}

/// The slug closest to a name such as "API Architect".
pub fn slugify(name: &str) -> String {
    let lower = name.to_lowercase();
    let words = lower
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty());
    words
        .collect::<Vec<_>>()
        .join("-")
        .trim_start_matches(['_', '-'])
        .chars()
        .take(64)
        .collect()
}

impl Role {
    /// As much of the role as is valid, and its faults. The slug is always set.
    pub fn parse(path: &str, text: &Text, targets: &[Target]) -> (Self, Vec<Fault>) {
        let (keys, body) = match read_keys(path, text) {
            Ok(parts) => parts,
            Err(fault) => {
                return (
                    Self {
                        slug: evident_slug(text)
                            .unwrap_or(document::stem(path))
                            .to_owned(),
                        ..Self::default()
                    },
                    vec![fault],
                );
            }
        };
        let mut fields = Fields::new(&keys, "a role", &ROLE_KEYS);
        explain_foreign_keys(&keys, targets, &mut fields.faults);
        let mut role = Self {
            slug: slug(&mut fields, path),
            title: fields
                .text("title")
                .map(|title| title.trim().to_owned())
                .filter(|title| !title.is_empty()),
            description: required(&mut fields, "description", None),
            instructions: required(&mut fields, "instructions", body),
            handoff_notes: passages(&mut fields, "handoff_notes"),
            capabilities: capabilities(&mut fields, "allowed_capabilities")
                .unwrap_or(Capability::Read.into()),
            allowed_tools: tools(&mut fields, "allowed_tools"),
            disallowed_tools: tools(&mut fields, "disallowed_tools").unwrap_or_default(),
            scopes: Scopes::default(),
            max_turns: fields.count("max_turns"),
            checkpoint_rounds: fields
                .count("drift_checkpoint_rounds")
                .unwrap_or(u32::MAX)
                .min(MAX_CHECKPOINT_ROUNDS),
            strip_fluff: fields.flag("strip_fluff").unwrap_or(true),
            strict_prose: fields.flag("strict_prose").unwrap_or(true),
            targets: fields.choices("targets", "target", targets),
            harness: keyed(&mut fields, "harness", "harness", targets, extra_keys),
            core_values: passages(&mut fields, "core_values"),
            hard_boundaries: passages(&mut fields, "hard_boundaries"),
            project: project_of_role(path).to_owned(),
            keys: Node::default(),
        };
        role.scopes = Scopes::parse(&mut fields, role.capabilities);
        if role.targets.as_ref().is_some_and(Vec::is_empty) && fields.faults.is_empty() {
            let span = keys.entry("targets").map_or(0..0, |entry| entry.span());
            fields.fault(
                &span,
                "`targets` is empty",
                "name a harness, or remove the key to use the configuration's",
            );
        }
        let faults = fields.faults;
        (Self { keys, ..role }, faults)
    }

    /// Where a key stands; the top of the file if it is absent.
    pub fn span_of(&self, key: &str) -> Span {
        self.keys.entry(key).map_or(0..0, |entry| entry.span())
    }

    /// Where it says which tools a harness gets.
    pub fn span_of_tools(&self, target: Target) -> Span {
        let key = [
            "scopes",
            "allowed_tools",
            "disallowed_tools",
            "allowed_capabilities",
        ]
        .into_iter()
        .find(|key| self.keys.get(key).is_some());
        self.extra_keys(target).map_or_else(
            || self.span_of(key.unwrap_or_default()),
            |keys| keys.span.clone(),
        )
    }

    pub fn extra_keys(&self, target: Target) -> Option<&Node> {
        self.harness
            .iter()
            .find(|(harness, _)| *harness == target)
            .map(|(_, keys)| keys)
    }

    /// Everything that the role says to the model.
    pub fn prose(&self) -> impl Iterator<Item = &Passage> {
        [&self.description, &self.instructions]
            .into_iter()
            .chain(&self.handoff_notes)
            .chain(&self.core_values)
            .chain(&self.hard_boundaries)
    }

    /// A digest of what the file says, whatever its layout and comments. Lock records store it,
    /// so it must never change for an unchanged file.
    pub fn digest(&self) -> String {
        let mut entries: Vec<_> = self
            .keys
            .entries()
            .iter()
            .filter(|entry| entry.key != "instructions")
            .collect();
        entries.sort_by_key(|entry| &entry.key);
        let keys: Vec<String> = entries
            .iter()
            .map(|entry| format!("{}={}", entry.key, entry.node.to_json()))
            .collect();
        sha256_of_parts(
            [self.slug.as_str(), self.instructions.text.trim()]
                .into_iter()
                .chain(keys.iter().map(String::as_str)),
        )
    }
}

/// The slug of a role that can't be parsed, so that its outputs are not taken for orphans.
fn evident_slug(text: &str) -> Option<&str> {
    let is_padding = |letter: char| letter.is_whitespace() || "\"'{,".contains(letter);
    let mut keys = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = keys.find(|(key, _)| key.trim_matches(is_padding) == "slug")?;
    let slug = value
        .trim_start_matches(is_padding)
        .split(is_padding)
        .next();
    slug.filter(|slug| is_slug(slug))
}

fn is_markdown(path: &str) -> bool {
    matches!(document::extension(path).as_str(), "md" | "markdown")
}

/// Markers in a code block are text: a role may well teach how to settle a conflict.
pub fn unsettled_conflict(path: &str, text: &str) -> Option<Fault> {
    let mut markers = conflict::markers(text).peekable();
    markers.peek()?;
    let quoted = match is_markdown(path) {
        true => code::blocks(text),
        false => Vec::new(),
    };
    markers
        .find(|marker| !quoted.iter().any(|block| block.contains(&marker.start)))
        .map(conflict::fault)
}

fn read_keys(path: &str, text: &Text) -> Result<(Node, Option<Passage>), Fault> {
    if let Some(fault) = unsettled_conflict(path, text) {
        return Err(fault);
    }
    if !is_markdown(path) {
        return Ok((document::parse_data(path, text)?, None));
    }
    let start = text.len() - text.trim_start().len();
    let split = front_matter::opens(&text[start..])
        .then(|| front_matter::split_from(text, start, front_matter::is_fence));
    let split = split.flatten().ok_or_else(|| {
        Fault::new(
            0..0,
            "a Markdown role needs front matter",
            "start the file with its keys between two lines of `---`",
        )
    })?;
    let keys = yaml::parse(&text[split.header.clone()], split.header.start)?.checked()?;
    Ok((keys, Some(Passage::verbatim(text, split.body))))
}

/// Keys that people bring from an agent file have a place in a role that spelling can't suggest.
fn explain_foreign_keys(keys: &Node, targets: &[Target], faults: &mut [Fault]) {
    let harness = targets.first().unwrap_or(&"HARNESS");
    let move_it =
        |entry| format!("move it under `harness`, as in `harness: {{{harness}: {{{entry}}}}}`");
    for (key, help) in [
        (
            "name",
            "a role's name is `slug`; `persona-audit import` converts a whole agent file"
                .to_owned(),
        ),
        ("model", move_it("model: sonnet")),
        ("color", move_it("color: blue")),
    ] {
        let at_key = |fault: &&mut Fault| {
            keys.entry(key)
                .is_some_and(|entry| entry.key_span == fault.span)
        };
        faults
            .iter_mut()
            .filter(at_key)
            .for_each(|fault| fault.help.clone_from(&help));
    }
}

fn slug(fields: &mut Fields, path: &str) -> String {
    let slug = fields.text("slug").unwrap_or(document::stem(path)).trim();
    if !is_slug(slug) {
        let span = fields.get("slug").map_or(0..0, |node| node.span.clone());
        fields.fault(
            &span,
            format!("`{slug}` is not a valid slug"),
            "set `slug` to 2 to 64 lower-case letters, digits, `-` or `_`",
        );
    }
    slug.to_owned()
}

fn required(fields: &mut Fields, key: &str, body: Option<Passage>) -> Passage {
    let faults_before = fields.faults.len();
    let keyed = Passage::of(fields.text(key).and(fields.get(key)));
    let passage = match body.filter(|body| !body.is_blank()) {
        Some(body) if !keyed.is_blank() => {
            fields.fault(
                &keyed.span,
                "the role has both a body and `instructions`",
                "move the key's text into the body",
            );
            body
        }
        body => body.unwrap_or(keyed),
    };
    if passage.is_blank() && fields.faults.len() == faults_before {
        let help = if key == "description" {
            "say when to use the agent"
        } else {
            "say what the agent is to do; in Markdown that is the body"
        };
        fields.fault(&passage.span, format!("the role has no `{key}`"), help);
    }
    passage
}

fn passages(fields: &mut Fields, key: &str) -> Vec<Passage> {
    let items = fields.sentences(key).unwrap_or_default();
    items
        .into_iter()
        .map(|item| Passage::of(Some(item)))
        .filter(|passage| !passage.is_blank())
        .collect()
}

fn tools(fields: &mut Fields, key: &str) -> Option<Vec<ToolName>> {
    // A harness may also separate names by spaces, so a name may not hide another behind one.
    let names = fields.names(key)?.into_iter().flat_map(|(names, span)| {
        let names = document::split_names(names, char::is_whitespace);
        names.into_iter().map(move |name| ToolName {
            name: name.to_owned(),
            span: span.clone(),
        })
    });
    Some(names.collect())
}

fn extra_keys(fields: &mut Fields, harness: &str) -> Option<Node> {
    let keys = fields.get(harness)?;
    if !keys.is_map() {
        fields.fault(
            &keys.span,
            format!("`harness.{harness}` must be a map of keys"),
            "write it like `{model: sonnet}`",
        );
    }
    keys.is_map().then(|| keys.clone())
}
