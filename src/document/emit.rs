//! Writes YAML and TOML that every harness's reader takes the same way, whatever the text.

use serde_json::{Map, Value};
use std::fmt::Write;

/// Characters that some reader takes for a line end, refuses, or rewrites before parsing.
fn is_hazard(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{a0}' | '\u{200b}'..='\u{200d}' | '\u{2010}'..='\u{2015}' | '\u{2018}' | '\u{2019}')
        || matches!(letter, '\u{201c}' | '\u{201d}' | '\u{2212}')
        || is_unprintable(letter)
}

fn is_unprintable(letter: char) -> bool {
    matches!(
        letter,
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    ) || letter.is_control() && letter != '\n' && letter != '\t'
}

/// Whether text can stand unescaped in a block scalar or a TOML literal string.
fn is_printable(text: &str) -> bool {
    let has_control = text.bytes().fold(false, |any, byte| {
        any | matches!(byte, 0..=8 | 11..=31 | 0x7f)
    });
    // Outside ASCII, only these bytes can start an unprintable character.
    let mut suspects = memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes());
    !has_control && !suspects.any(|at| text[at..].starts_with(is_unprintable))
}

/// A one-line string that is valid YAML, JSON and TOML, and never holds `---`.
pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push('"');
    for (at, letter) in text.char_indices() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            ' '..=',' | '.'..='~' => out.push(letter),
            _ if is_hazard(letter) || text[at..].starts_with("---") => {
                let _ = write!(out, "\\u{:04x}", letter as u32);
            }
            _ => out.push(letter),
        }
    }
    out.push('"');
    out
}

/// JSON text with its hazards escaped, so that it is safe as YAML too.
pub fn safe_json(json: &str) -> String {
    json.chars()
        .map(|letter| {
            if is_hazard(letter) && letter != '\n' {
                format!("\\u{:04x}", letter as u32)
            } else {
                letter.into()
            }
        })
        .collect()
}

/// Whether YAML 1.1 and 1.2 both read `text`, unquoted and outside brackets, as that string.
fn is_plain(text: &str) -> bool {
    const RESERVED: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(char::is_alphabetic)
        && !text.ends_with([' ', ':'])
        && (text
            .bytes()
            .fold(true, |all, byte| all & (b' '..=b'~').contains(&byte))
            || !text.chars().any(is_hazard))
        && !memchr::memchr3_iter(b':', b'#', b'-', text.as_bytes()).any(|at| {
            text[at..].starts_with(": ")
                || text[at..].starts_with("---")
                || text[..=at].ends_with(" #")
        })
        && !RESERVED.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Unquoted where that is safe.
pub fn scalar(text: &str) -> String {
    // Dates and numbers start with a digit too, but not with this shape.
    let slug_with_digit = text.starts_with(|first: char| first.is_ascii_digit())
        && text.bytes().all(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte)
        })
        && text
            .bytes()
            .any(|byte| matches!(byte, b'g'..=b'n' | b'p'..=b'w' | b'y' | b'z'))
        && !text.contains("---");
    if is_plain(text) || slug_with_digit {
        text.to_owned()
    } else {
        quoted(text)
    }
}

fn is_bare_key(key: &str) -> bool {
    key.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        && is_plain(key)
}

pub fn key(key: &str) -> String {
    if is_bare_key(key) {
        key.to_owned()
    } else {
        quoted(key)
    }
}

/// A value on one line; `equals` stands between a map's keys and values.
fn inline(value: &Value, equals: &str) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| inline(item, equals))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Value::Object(map) => {
            let entries = map
                .iter()
                .map(|(name, value)| format!("{}{equals}{}", key(name), inline(value, equals)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// One YAML entry at `indent` spaces: maps as blocks, all else on one line.
pub fn yaml_entry(out: &mut String, indent: usize, name: &str, value: &Value) {
    let _ = write!(out, "{:indent$}{}:", "", key(name));
    let _ = match value {
        Value::Object(map) if !map.is_empty() => {
            out.push('\n');
            map.iter()
                .for_each(|(name, value)| yaml_entry(out, indent + 2, name, value));
            Ok(())
        }
        Value::String(text) => writeln!(out, " {}", scalar(text)),
        other => writeln!(out, " {}", inline(other, ": ")),
    };
}

/// One YAML entry holding long text, as a literal block where the text allows.
pub fn yaml_block(out: &mut String, indent: usize, name: &str, text: &str) {
    if !is_printable(text)
        || text.starts_with(char::is_whitespace)
        || text.ends_with(char::is_whitespace)
    {
        return yaml_entry(out, indent, name, &text.into());
    }
    // A reader may delete some characters before parsing, which could move a guessed margin.
    let header = if text.starts_with(|first: char| first.is_ascii()) {
        "|-"
    } else {
        "|2-"
    };
    let _ = writeln!(out, "{:indent$}{name}: {header}", "");
    let margin = " ".repeat(indent + 2);
    out.reserve(text.len() * 5 / 4);
    for (_, line) in super::span::lines(text) {
        out.extend([if line.is_empty() { "" } else { &margin }, line, "\n"]);
    }
}

/// TOML 1.0 entries, one on a line; text of several lines stays readable where it can.
pub fn toml_entries(out: &mut String, entries: &Map<String, Value>) {
    for (name, value) in entries {
        let _ = match value.as_str() {
            Some(text)
                if text.contains('\n')
                    && is_printable(text)
                    && memchr::memmem::find(text.as_bytes(), b"'''").is_none()
                    && !text.ends_with('\'') =>
            {
                writeln!(out, "{} = '''\n{text}'''", key(name))
            }
            _ => writeln!(out, "{} = {}", key(name), inline(value, " = ")),
        };
    }
}
