//! The configuration's patterns for paths.

use globset::{GlobBuilder, GlobSet};
use std::hash::{Hash, Hasher};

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

    /// Whether some path below `folder` may match.
    pub fn may_match_below(&self, folder: &str) -> bool {
        let leads_there = |pattern: &String| {
            let start: Vec<&str> = pattern.split('/').take(folder.split('/').count()).collect();
            // Any folder at all could lead to a match of `**`, a dependency's included.
            !start.contains(&"**")
                && Self::new([start.join("/").as_str()]).is_ok_and(|start| start.matches(folder))
        };
        self.patterns.iter().any(leads_there)
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.patterns.is_empty() && self.set.is_match(path)
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.patterns == other.patterns
    }
}

impl Eq for Globs {}

impl Hash for Globs {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.patterns.hash(state);
    }
}
