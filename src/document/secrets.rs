//! Credentials that stand in a text as they are, and the text without them.

use super::span::Span;
use std::borrow::Cow;

/// How issuers start their tokens, and the length of the shortest.
const PREFIXES: &[(&str, usize)] = &[
    ("ghp_", 24),
    ("gho_", 24),
    ("ghu_", 24),
    ("ghs_", 24),
    ("ghr_", 24),
    ("github_pat_", 32),
    ("glpat-", 24),
    ("sk-", 24),
    ("sk_live_", 24),
    ("rk_live_", 24),
    ("xoxb-", 24),
    ("xoxp-", 24),
    ("xapp-", 24),
    ("AKIA", 20),
    ("AIza", 39),
    ("npm_", 40),
    ("pypi-", 50),
    ("hf_", 34),
    ("sbp_", 40),
    ("lin_api_", 40),
    ("ntn_", 40),
    ("figd_", 36),
    ("tvly-", 32),
    ("pplx-", 40),
    ("ctx7sk-", 36),
    ("dop_v1_", 60),
    ("sntryu_", 40),
    ("ATATT3", 60),
];

/// How the name of a credential ends.
const NAMES: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "_pass",
    "_pat",
    "apikey",
    "_key",
    "-key",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "authorization",
];

/// Names of keys that are no secret.
const OPEN_NAMES: &[&str] = &[
    "public",
    "publishable",
    "anon",
    "project",
    "cache",
    "sort",
    "partition",
    "sha",
];

/// How the name of a file that holds a credential ends.
const KEY_FILES: &[&str] = &[
    ".json", ".pem", ".key", ".p12", ".pfx", ".txt", ".yaml", ".yml",
];

const PLACEHOLDERS: &[&str] = &[
    "your",
    "xxxx",
    "_here",
    "-here",
    "...",
    "replace",
    "placeholder",
    "changeme",
    "change-me",
    "change_me",
    "insert",
    "redacted",
    "example",
    "****",
];

/// Where each credential stands, in order.
pub fn find(text: &str) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    let mut previous = "";
    for word in words(text) {
        if found.last().is_none_or(|last| last.end <= word.start) {
            let secret = issued(text, &word)
                .or_else(|| private_key(text, &word))
                .or_else(|| in_address(text, &word))
                .or_else(|| in_webhook(text, &word))
                .or_else(|| after_user(text, &word, previous))
                .or_else(|| named(text, &word, previous));
            found.extend(secret);
        }
        previous = &text[word];
    }
    found
}

/// `text` with stars in place of its credentials.
pub fn masked(text: &str) -> Cow<'_, str> {
    starred(text, 0..text.len(), &find(text))
}

/// A part of `text`, with a star for each byte of it that one of `secrets` covers.
pub(super) fn starred<'a>(text: &'a str, part: Span, secrets: &[Span]) -> Cow<'a, str> {
    let mut shown = Cow::from(&text[part.clone()]);
    let first = secrets.partition_point(|secret| secret.end <= part.start);
    for secret in secrets[first..].iter().take_while(|it| it.start < part.end) {
        let inside =
            secret.start.max(part.start) - part.start..secret.end.min(part.end) - part.start;
        let stars = "*".repeat(inside.len());
        shown.to_mut().replace_range(inside, &stars);
    }
    shown
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

/// Where the run of characters that starts at `start` ends.
fn end_of(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> usize {
    text[start..]
        .find(|letter| !belongs(letter))
        .map_or(text.len(), |at| start + at)
}

fn words(text: &str) -> impl Iterator<Item = Span> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + text[from..].find(is_in_word)?;
        from = end_of(text, start, is_in_word);
        // In `${NAME:-value}` the dash is no part of the value.
        let is_default =
            text[..start].ends_with(':') && text[start..from].starts_with('-') && from > start + 1;
        let start = start + usize::from(is_default);
        Some(start..from)
    })
}

fn has_any(text: &str, parts: &[&str]) -> bool {
    let text = text.to_ascii_lowercase();
    parts.iter().any(|part| text.contains(part))
}

/// A token that its issuer's prefix gives away.
fn issued(text: &str, word: &Span) -> Option<Span> {
    let token = text.get(word.clone()).filter(|token| token.len() >= 20)?;
    if token.starts_with("eyJ") && text[word.end..].starts_with(".eyJ") {
        let end = end_of(text, word.end, |letter| is_in_word(letter) || letter == '.');
        return (!has_any(&text[word.start..end], PLACEHOLDERS)).then_some(word.start..end);
    }
    let has_prefix =
        |(prefix, length): &(&str, usize)| token.starts_with(prefix) && token.len() >= *length;
    let has_long_part = token.split(['_', '-']).any(|part| part.len() >= 12);
    (PREFIXES.iter().any(has_prefix) && has_long_part && !has_any(token, PLACEHOLDERS))
        .then(|| word.clone())
}

fn private_key(text: &str, word: &Span) -> Option<Span> {
    text.get(word.clone())
        .filter(|word| word.starts_with("KEY-----"))?;
    let start = word.start + "KEY-----".len();
    let end = end_of(text, start, |letter| {
        letter.is_ascii_alphanumeric() || "+/=\\\n ".contains(letter)
    });
    (text[..word.start].ends_with("PRIVATE ") && end - start >= 64).then_some(start..end)
}

/// The password in `scheme://user:password@host`, unless the host is this machine or a container on it.
fn in_address(text: &str, user: &Span) -> Option<Span> {
    if !text[..user.start].ends_with("://") {
        return None;
    }
    let colon = end_of(text, user.start, |letter| {
        is_in_word(letter) || letter == '.'
    });
    text[colon..].strip_prefix(':')?;
    let at = end_of(text, colon + 1, |letter| {
        !letter.is_whitespace() && !"@/\"'".contains(letter)
    });
    text[at..].strip_prefix('@')?;
    let host = &text[at + 1..end_of(text, at + 1, |letter| is_in_word(letter) || letter == '.')];
    let is_remote = host.contains('.') && !host.starts_with("127.") && !host.ends_with(".internal");
    (is_remote && is_password(&text[colon + 1..at])).then_some(colon + 1..at)
}

/// The end of a chat service's address that lets anyone post.
fn in_webhook(text: &str, word: &Span) -> Option<Span> {
    const STARTS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];
    STARTS
        .iter()
        .find(|start| text[word.start..].starts_with(**start))?;
    let end = end_of(text, word.start, |letter| {
        is_in_word(letter) || "./".contains(letter)
    });
    let start = word.start + text[word.start..end].rfind('/')? + 1;
    is_random(&text[start..end]).then_some(start..end)
}

/// The password in `-u user:password`.
fn after_user(text: &str, user: &Span, previous: &str) -> Option<Span> {
    if !["-u", "--user"].contains(&previous) || !text[user.end..].starts_with(':') {
        return None;
    }
    let end = end_of(text, user.end, |letter| {
        !letter.is_whitespace() && !"\"'`\\".contains(letter)
    });
    let password = &text[user.end + 1..end];
    // `docker run -u 1000:1000` has the same shape.
    (is_password(password) && password.contains(char::is_alphabetic)).then_some(user.end + 1..end)
}

/// The value in `TOKEN=value`, `"apiKey": "value"`, `--token value` or `Bearer value`.
fn named(text: &str, word: &Span, previous: &str) -> Option<Span> {
    let name = &text[word.clone()];
    let ends_in = |ending: &&str| {
        let start = name.len().checked_sub(ending.len());
        start.is_some_and(|start| name[start..].eq_ignore_ascii_case(ending))
    };
    let is_scheme =
        name == "Bearer" || previous.eq_ignore_ascii_case("authorization") && name.len() <= 6;
    if !is_scheme && (!NAMES.iter().any(ends_in) || has_any(name, OPEN_NAMES)) {
        return None;
    }
    let start = end_of(text, word.end, |letter| " \t\n\"':=,\\".contains(letter));
    let between = &text[word.end..start];
    let is_assigned = between.contains([':', '=']) && !between.contains([',', '\n']);
    if !(is_assigned || name.starts_with("--") || is_scheme && between == " ") {
        return None;
    }
    let end = end_of(text, start, |letter| {
        !letter.is_whitespace() && !"\"'`\\&,;)".contains(letter)
    });
    let is_secret = match ["password", "passwd", "_pass"].iter().any(ends_in) {
        true => is_password(&text[start..end]),
        false => is_random(&text[start..end]),
    };
    is_secret.then_some(start..end)
}

/// Not a variable, a path, an address or something that waits to be filled in.
fn is_literal(value: &str) -> bool {
    value.is_ascii()
        && !value.starts_with(['$', '%', '/', '.', '~', '-', '[', '@'])
        && !value.contains(['{', '<', '('])
        && !value.contains("://")
        && !KEY_FILES.iter().any(|ending| value.ends_with(ending))
        && !has_any(value, PLACEHOLDERS)
}

/// Whether some part of it is no word and no short number, unlike `dev-token-123` or `keys/app.json`.
fn is_random(value: &str) -> bool {
    let is_mixed = |part: &str| {
        let has = |is_kind: fn(&u8) -> bool| part.as_bytes().iter().any(is_kind);
        part.len() >= 8 && has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic)
    };
    value.len() >= 16 && is_literal(value) && value.split(['_', '-', '.', '/']).any(is_mixed)
}

fn is_password(value: &str) -> bool {
    const STAND_INS: &[&str] = &[
        "pass", "secret", "test", "postgres", "admin", "local", "dev", "1234",
    ];
    let is_words = value
        .chars()
        .all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter));
    is_random(value)
        || value.len() >= 8 && is_literal(value) && !is_words && !has_any(value, STAND_INS)
}
