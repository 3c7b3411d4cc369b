//! Something to add to a harness's file, as data that a program can apply.

use serde::Serialize;
use serde_json::Value;

/// The file, and the maps on the way to the place, are made if they are missing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Addition {
    pub path: String,
    /// The keys that lead there from the top of the file, or of its front matter.
    pub place: Vec<String>,
    pub kind: AdditionKind,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AdditionKind {
    /// The value goes at the end of the list there, unless the list has it.
    Item,
    /// The place gets the value, and becomes the last key of its map.
    Key,
    /// The place gets the value, unless it holds a map already.
    Map,
    /// The value is text for the end of the file, and there is no place.
    Line,
}

impl Addition {
    pub fn new(kind: AdditionKind, path: &str, place: &[&str], value: impl Into<Value>) -> Self {
        Self {
            path: path.to_owned(),
            place: place.iter().map(|key| (*key).to_owned()).collect(),
            kind,
            value: value.into(),
        }
    }

    /// What a person is to do, less the file's name.
    fn step(&self) -> Option<String> {
        let value = &self.value;
        match (self.kind, self.place.split_last()) {
            (AdditionKind::Item, _) => Some(format!("`{value}` to `{}`", self.place.join("."))),
            (AdditionKind::Key, Some((key, above))) => {
                let sign = if self.path.ends_with(".toml") {
                    " ="
                } else {
                    ":"
                };
                let entry = format!("`{}{sign} {value}`", Value::from(key.as_str()));
                Some(if above.is_empty() {
                    entry
                } else {
                    format!("{entry} last under `{}`", above.join("."))
                })
            }
            (AdditionKind::Line, _) => {
                let lines: Vec<String> = value
                    .as_str()?
                    .trim()
                    .lines()
                    .map(|line| format!("`{line}`"))
                    .collect();
                Some(format!(
                    "the line{} {}",
                    if lines.len() > 1 { "s" } else { "" },
                    lines.join(", ")
                ))
            }
            _ => None,
        }
    }

    /// As in "add `"x"` to `deny` in a.json"; `None` for no additions.
    pub fn in_words(all: &[Self]) -> Option<String> {
        let in_file = |its: &[Self]| {
            let steps: Vec<String> = its.iter().filter_map(Self::step).collect();
            format!("{} in {}", steps.join(" and "), its[0].path)
        };
        let files: Vec<String> = all
            .chunk_by(|one, other| one.path == other.path)
            .map(in_file)
            .collect();
        (!files.is_empty()).then(|| format!("add {}", files.join(", and ")))
    }
}
