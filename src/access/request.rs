//! The question, and its answer.

use crate::document::secrets;
use serde::Serialize;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Run,
    Read,
    Write,
    Fetch,
    Call,
    Delegate,
    Start,
}

impl Action {
    pub const ALL: [Self; 7] = [
        Self::Run,
        Self::Read,
        Self::Write,
        Self::Fetch,
        Self::Call,
        Self::Delegate,
        Self::Start,
    ];
    pub const NAMES: [&str; 7] = ["run", "read", "write", "fetch", "call", "delegate", "start"];
    /// Those that grants decide. What starts is a list, not a matter of patterns.
    pub const GRANTED: [Self; 6] = [
        Self::Run,
        Self::Read,
        Self::Write,
        Self::Fetch,
        Self::Call,
        Self::Delegate,
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|action| action.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Request {
    pub action: Action,
    pub target: String,
}

/// How the target of a `fetch` starts if it is a web search and not an address.
pub const SEARCH: &str = "search:";

impl Request {
    /// A path is taken from the project's folder, and an address without a scheme as HTTPS.
    pub fn new(action: Action, target: &str) -> Self {
        let target = target.trim();
        let target = match action {
            Action::Read | Action::Write => normal_path(target),
            Action::Fetch if !target.starts_with(SEARCH) => normal_address(target),
            _ => target.to_owned(),
        };
        Self { action, target }
    }
}

impl Request {
    /// As it may be shown: with stars in place of credentials.
    pub fn shown(&self) -> Self {
        Self {
            action: self.action,
            target: secrets::masked(&self.target).into_owned(),
        }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.action.name(), self.target)
    }
}

/// With `.` and `..` worked out. What lies outside the project starts with `/`, `~` or `..`.
pub fn normal_path(typed: &str) -> String {
    let is_absolute = typed.starts_with(['/', '\\']);
    let mut parts: Vec<&str> = Vec::new();
    for part in typed.split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", None) if is_absolute => {}
            ("..", Some(last)) if !["..", "~"].contains(last) => parts.truncate(parts.len() - 1),
            _ => parts.push(part),
        }
    }
    match (is_absolute, parts.is_empty()) {
        (true, _) => format!("/{}", parts.join("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}

/// `scheme://host/rest`, with no user's name that could pass for the host.
fn normal_address(typed: &str) -> String {
    let is_scheme =
        |(scheme, _): &(&str, &str)| scheme.bytes().all(|byte| byte.is_ascii_alphabetic());
    let (scheme, rest) = typed
        .split_once("://")
        .filter(is_scheme)
        .unwrap_or(("https", typed));
    let (authority, path) = rest.split_at(rest.find(['/', '\\', '?', '#']).unwrap_or(rest.len()));
    let host = authority
        .rsplit('@')
        .next()
        .unwrap_or(authority)
        .trim_end_matches('.');
    let path = path.strip_prefix(['/', '\\']).unwrap_or(path);
    format!(
        "{}://{}/{path}",
        scheme.to_ascii_lowercase(),
        host.to_lowercase()
    )
}

/// The first three are in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Denied,
    Asked,
    Allowed,
    Unknown,
}

impl Answer {
    pub fn name(self) -> &'static str {
        ["denied", "asked", "allowed", "unknown"][self as usize]
    }
}

/// The lowest and the highest answer that a request may get. Neither is `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub low: Answer,
    pub high: Answer,
}

impl From<Answer> for Bounds {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Unknown => Self {
                low: Answer::Denied,
                high: Answer::Allowed,
            },
            known => Self {
                low: known,
                high: known,
            },
        }
    }
}

impl Bounds {
    pub fn answer(self) -> Answer {
        if self.low == self.high {
            self.low
        } else {
            Answer::Unknown
        }
    }

    /// Where either of the two may hold.
    pub fn or(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// Where both must hold.
    pub fn and(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.min(other.high),
        }
    }

    pub fn is_above(self, other: Self) -> bool {
        self.low > other.high
    }

    pub fn may_be_above(self, other: Self) -> bool {
        self.high > other.low
    }
}
