//! `persona-audit.yaml`.

use super::{Capabilities, Core, Severity, Target, core::capabilities};
use crate::document::{Fault, Fields, Node, Span, Text, parse_data};
use globset::{GlobBuilder, GlobSet};
use jiff::civil::Date;
use std::collections::BTreeMap;

pub const CONFIG_FILE: &str = "persona-audit.yaml";

/// The ids that the registries of harnesses and rules hold.
pub struct Names {
    pub targets: Vec<Target>,
    pub rules: Vec<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// `None` means every harness.
    pub targets: Option<Vec<Target>>,
    /// `None` means `.personas/*`. An AIOX file takes its capabilities from here.
    pub roles: Option<Vec<(Globs, Option<Capabilities>)>>,
    pub agents: Vec<(Target, Globs)>,
    /// For these three, `None` means any folder of that name.
    pub reports: Option<Globs>,
    pub checklists: Option<Globs>,
    pub workflows: Option<Globs>,
    pub exclude: Globs,
    /// `None` turns a rule off.
    pub rules: BTreeMap<&'static str, Option<Severity>>,
    pub accepted: Vec<Accepted>,
    pub core: Core,
    /// Holds personas to the letter of the AIOX standard.
    pub strict_personas: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Accepted {
    pub fingerprint: String,
    pub reason: String,
    /// The last day on which it holds.
    pub until: Option<Date>,
}

impl Accepted {
    pub fn holds_on(&self, day: Date) -> bool {
        self.until.is_none_or(|last| day <= last)
    }
}

impl Config {
    pub const KEYS: [&str; 11] = [
        "targets",
        "roles",
        "agents",
        "reports",
        "checklists",
        "workflows",
        "exclude",
        "rules",
        "accepted",
        "core",
        "strict_personas",
    ];

    /// As much of the configuration as is valid, and its faults.
    pub fn parse(path: &str, text: &Text, names: &Names) -> (Self, Vec<Fault>) {
        let root = match parse_data(path, text) {
            Ok(root) => root,
            Err(fault) => return (Self::default(), vec![fault]),
        };
        let fields = &mut Fields::new(&root, "the configuration", &Self::KEYS);
        let config = Self {
            targets: fields.choices("targets", "target", &names.targets),
            roles: roles(fields),
            agents: agents(fields, names),
            reports: globs(fields, "reports"),
            checklists: globs(fields, "checklists"),
            workflows: globs(fields, "workflows"),
            exclude: globs(fields, "exclude").unwrap_or_default(),
            rules: severities(fields, names),
            accepted: list(fields, "accepted")
                .iter()
                .filter_map(|item| accepted(item, &mut fields.faults))
                .collect(),
            core: fields
                .get("core")
                .map(|core| Core::parse(core, names, &mut fields.faults))
                .unwrap_or_default(),
            strict_personas: fields.flag("strict_personas").unwrap_or(false),
        };
        (config, std::mem::take(&mut fields.faults))
    }
}

/// A list's items; a lone value is a list of one.
fn list<'a>(fields: &Fields<'a>, key: &str) -> &'a [Node] {
    fields.get(key).map_or(&[], |node| {
        if node.is_list() {
            node.items()
        } else {
            std::slice::from_ref(node)
        }
    })
}

fn compile_globs(fields: &mut Fields, patterns: &[(&str, Span)]) -> Globs {
    Globs::new(patterns.iter().map(|(pattern, _)| *pattern)).unwrap_or_else(|message| {
        let span = patterns
            .iter()
            .find(|(pattern, _)| Globs::new([*pattern]).is_err())
            .map_or(0..0, |(_, span)| span.clone());
        fields.fault(
            &span,
            message,
            "write a glob such as \"plugins/*/agents/*.md\"",
        );
        Globs::default()
    })
}

fn globs(fields: &mut Fields, key: &str) -> Option<Globs> {
    let patterns = fields.names(key)?;
    Some(compile_globs(fields, &patterns))
}

fn roles(fields: &mut Fields) -> Option<Vec<(Globs, Option<Capabilities>)>> {
    if !list(fields, "roles").iter().any(Node::is_map) {
        return Some(vec![(globs(fields, "roles")?, None)]);
    }
    let sources = list(fields, "roles").iter().map(|item| {
        if let Some(pattern) = item.scalar() {
            return (compile_globs(fields, &[(pattern, item.span.clone())]), None);
        }
        let mut source = Fields::new(
            item,
            "an entry of `roles`",
            &["path", "allowed_capabilities"],
        );
        let paths = globs(&mut source, "path").unwrap_or_else(|| {
            source.fault(
                &item.span,
                "an entry of `roles` has no `path`",
                "add `path: \"folder/*.md\"`",
            );
            Globs::default()
        });
        let allowed = capabilities(&mut source, "allowed_capabilities");
        fields.faults.append(&mut source.faults);
        (paths, allowed)
    });
    Some(sources.collect())
}

/// Runs `read` on each entry of a map whose keys are members of `known`.
pub(super) fn keyed<'a, T>(
    fields: &mut Fields<'a>,
    key: &str,
    what: &str,
    known: &[&'static str],
    mut read: impl FnMut(&mut Fields<'a>, &str) -> Option<T>,
) -> Vec<(&'static str, T)> {
    let Some(map) = fields.get(key) else {
        return Vec::new();
    };
    let typed: Vec<&str> = map
        .entries()
        .iter()
        .map(|entry| entry.key.as_str())
        .collect();
    let mut inner = Fields::new(
        map,
        &format!("`{key}`"),
        if map.is_map() { &typed } else { known },
    );
    let entries = map.entries().iter().filter_map(|entry| {
        Some((
            inner.choice(&entry.key, &entry.key_span, what, known)?,
            read(&mut inner, &entry.key)?,
        ))
    });
    let entries = entries.collect();
    fields.faults.append(&mut inner.faults);
    entries
}

fn agents(fields: &mut Fields, names: &Names) -> Vec<(Target, Globs)> {
    keyed(fields, "agents", "harness", &names.targets, globs)
}

fn severities(fields: &mut Fields, names: &Names) -> BTreeMap<&'static str, Option<Severity>> {
    let levels = keyed(fields, "rules", "rule", &names.rules, |rules, rule| {
        let span = rules.get(rule)?.span.clone();
        // Tools that follow YAML 1.1 rewrite `off` as `false`.
        let word = rules
            .text(rule)
            .map(|word| if word == "false" { "off" } else { word })?;
        let level = rules.choice(
            word,
            &span,
            "severity",
            &["error", "warning", "note", "off"],
        )?;
        Some(
            [Severity::Error, Severity::Warning, Severity::Note]
                .into_iter()
                .find(|severity| severity.name() == level),
        )
    });
    levels.into_iter().collect()
}

fn accepted(item: &Node, faults: &mut Vec<Fault>) -> Option<Accepted> {
    let mut fields = Fields::new(
        item,
        "an entry of `accepted`",
        &["fingerprint", "reason", "until"],
    );
    let [fingerprint, reason] = ["fingerprint", "reason"].map(|key| {
        let value = fields
            .text(key)
            .map(str::trim)
            .filter(|value| !value.is_empty());
        if value.is_none() {
            fields.fault(
                &item.span,
                format!("an entry of `accepted` has no `{key}`"),
                format!("add `{key}`, or remove the entry"),
            );
        }
        value
    });
    let until = fields
        .text("until")
        .map(parse_date)
        .transpose()
        .map_err(|message| {
            let span = fields.get("until").map_or(0..0, |node| node.span.clone());
            fields.fault(&span, message, "write the year first, as in 2027-06-30");
        });
    faults.append(&mut fields.faults);
    Some(Accepted {
        fingerprint: fingerprint?.to_lowercase(),
        reason: reason?.to_owned(),
        until: until.ok()?,
    })
}

/// Any spelling of a day that has one reading.
pub fn parse_date(text: &str) -> Result<Date, String> {
    let text = text.trim();
    let numbers: Vec<&str> = text.split(['-', '/', '.', ' ', 'T']).collect();
    if let [first, second, year, ..] = numbers[..]
        && let (Ok(first @ ..=31), Ok(second), 4) =
            (first.parse::<i8>(), second.parse::<i8>(), year.len())
        && let Ok(year) = year.parse()
    {
        return match (
            Date::new(year, second, first),
            Date::new(year, first, second),
        ) {
            (Ok(one), Ok(other)) if one != other => Err(format!(
                "`{text}` is ambiguous: it could be {one} or {other}"
            )),
            (one, other) => one.or(other).map_err(|_| format!("`{text}` is not a date")),
        };
    }
    let spellings = [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d %B %Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%b %d, %Y",
        "%B %d %Y",
        "%b %d %Y",
    ];
    let iso = text
        .get(..10)
        .filter(|_| text[10..].starts_with(['T', 't', ' ']))
        .unwrap_or(text)
        .parse();
    let date = iso.ok().or_else(|| {
        spellings
            .iter()
            .find_map(|spelling| Date::strptime(spelling, text).ok())
    });
    date.filter(|date| date.year() >= 1000)
        .ok_or_else(|| format!("`{text}` is not a date"))
}

/// Patterns for paths from the repository's root. `*` stops at `/`, and a folder covers its files.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    pub patterns: Vec<String>,
    set: GlobSet,
}

impl Globs {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let tidy = |pattern: &str| {
            pattern
                .replace('\\', "/")
                .trim_start_matches("./")
                .trim_matches('/')
                .to_owned()
        };
        let patterns: Vec<String> = patterns.into_iter().map(tidy).collect();
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let is_folder =
                !pattern.ends_with('*') && !crate::document::file_name(pattern).contains('*');
            for pattern in [
                Some(pattern.clone()),
                is_folder.then(|| format!("{pattern}/**")),
            ]
            .into_iter()
            .flatten()
            {
                set.add(
                    GlobBuilder::new(&pattern)
                        .literal_separator(true)
                        .build()
                        .map_err(|error| error.to_string())?,
                );
            }
        }
        Ok(Self {
            patterns,
            set: set.build().map_err(|error| error.to_string())?,
        })
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.patterns.is_empty() && self.set.is_match(path)
    }
}

#[cfg(test)]
mod tests {
    use super::parse_date;

    #[test]
    fn dates_with_one_reading_are_taken() {
        for spelling in [
            "2027-06-30",
            "2027/6/30",
            "30.06.2027",
            "06/30/2027",
            "30 June 2027",
            "Jun 30, 2027",
            "2027-06-30T00:00:00Z",
        ] {
            assert_eq!(
                parse_date(spelling).map(|date| date.to_string()).as_deref(),
                Ok("2027-06-30"),
                "{spelling}"
            );
        }
        assert!(parse_date("01/02/2027").unwrap_err().contains("ambiguous"));
        assert!(parse_date("01/02/27").is_err());
    }
}
