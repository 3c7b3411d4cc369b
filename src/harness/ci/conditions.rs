//! Whether an outsider can meet the `if` of a job or a step in GitHub Actions.

/// Whether someone who can't write to the repository can bring a thing about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Chance {
    No,
    Maybe,
    Yes,
}

/// What an outsider can do to their own issue, comment or pull request. Labelling and assigning take a role.
pub(super) const OWN_DOING: [&str; 7] = [
    "opened",
    "edited",
    "reopened",
    "created",
    "submitted",
    "synchronize",
    "ready_for_review",
];

/// The fields that say who opened an issue, a pull request or a discussion.
const THREAD_AUTHORS: [&str; 6] = [
    "issue.author_association",
    "issue.user.",
    "pull_request.author_association",
    "pull_request.user.",
    "discussion.author_association",
    "discussion.user.",
];

const MAX_DEPTH: usize = 32;

/// The chances that a condition holds, and that it fails.
#[derive(Clone, Copy)]
struct Truth(Chance, Chance);

impl Truth {
    const FREE: Self = Self(Chance::Yes, Chance::Yes);
    const UNKNOWN: Self = Self(Chance::Maybe, Chance::Maybe);

    fn known(holds: bool) -> Self {
        if holds {
            Self(Chance::Yes, Chance::No)
        } else {
            Self(Chance::No, Chance::Yes)
        }
    }

    fn and(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    fn not(self) -> Self {
        Self(self.1, self.0)
    }
}

pub(super) fn chance(condition: &str, event: &str) -> Chance {
    let mut bare = condition.to_lowercase();
    bare.retain(|letter| !letter.is_whitespace());
    truth(&bare.replace("${{", "(").replace("}}", ")"), event, 0).0
}

/// At each `operator` outside strings and brackets.
fn split<'a>(text: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth, mut in_string) = (Vec::new(), 0, 0usize, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '\'' => in_string = !in_string,
            _ if in_string => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 && at >= start && text[at..].starts_with(operator) => {
                parts.push(&text[start..at]);
                start = at + operator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

fn truth(text: &str, event: &str, depth: usize) -> Truth {
    if depth > MAX_DEPTH {
        return Truth::UNKNOWN;
    }
    let inner = |part: &str| truth(part, event, depth + 1);
    for (operator, join) in [
        ("||", Truth::or as fn(Truth, Truth) -> Truth),
        ("&&", Truth::and),
    ] {
        if let parts @ [_, _, ..] = &split(text, operator)[..] {
            return parts[1..]
                .iter()
                .map(|part| inner(part))
                .fold(inner(parts[0]), join);
        }
    }
    if let Some(negated) = text
        .strip_prefix('!')
        .or(text.strip_suffix("==false"))
        .or(text.strip_suffix("!=true"))
    {
        return inner(negated).not();
    }
    match text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
    {
        Some(bracketed) => inner(bracketed),
        None if split(text, "!=").len() > 1 => comparison(text, event).not(),
        None => comparison(text, event),
    }
}

/// Taken as a test for equality, or as `contains`.
fn comparison(text: &str, event: &str) -> Truth {
    // What a string holds is no field, even if it reads like one.
    let fields: String = text.split('\'').step_by(2).collect();
    let has = |parts: &[&str]| parts.iter().any(|part| fields.contains(part));
    let names = |value: &str| {
        text.contains(&format!("'{value}'")) || text.contains(&format!("\"{value}\""))
    };
    let is_against_list = text.contains('\'') || has(&["owner", "vars.", "secrets.", "env."]);
    let is_reply = event.ends_with("_comment") || event == "pull_request_review";
    match () {
        () if text == "false" => Truth::known(false),
        () if has(&[".outputs", "inputs."]) => Truth::UNKNOWN,
        () if has(&["github.event_name"])
            && !has(&["startswith", "endswith", "contains(github"]) =>
        {
            Truth::known(names(event))
        }
        () if has(&["github.event.action"]) && !OWN_DOING.into_iter().any(names) => {
            Truth::known(false)
        }
        // Anyone may comment on what an insider wrote.
        () if is_reply
            && has(&THREAD_AUTHORS)
            && !has(&["comment.", "review.", "actor", "sender."]) =>
        {
            Truth::FREE
        }
        () if has(&["author_association"]) => Truth::known(
            ["none", "first_timer", "first_time_contributor"]
                .into_iter()
                .any(names),
        ),
        () if has(&["head.repo.fork"]) => Truth::known(true),
        () if has(&[
            "head.repo.",
            "repository.private",
            ".label",
            ".assignee",
            ".merged",
        ]) =>
        {
            Truth::known(false)
        }
        () if has(&["actor", ".login", "user.id", "sender.id"]) && is_against_list => {
            Truth::known(false)
        }
        () => Truth::FREE,
    }
}
