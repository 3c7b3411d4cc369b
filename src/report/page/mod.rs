//! What every HTML report shares: one file that needs nothing else, with its frame, style, folding and filter.
//!
//! A report's template extends `frame.html` and imports from `parts.html`. `lists.js` says which
//! attributes make a table fold and filter.

use super::terminal::{printable, share};
use crate::{
    error::{Error, Result},
    history::Forge,
};
use minijinja::{Environment, UndefinedBehavior, Value, context, value::Serde};
use sha2::{Digest as _, Sha256};

/// A name and a source. A name that ends in `.html` turns escaping on.
pub type Template = (&'static str, &'static str);

const SHARED: [Template; 2] = [
    ("frame.html", include_str!("frame.html")),
    ("parts.html", include_str!("parts.html")),
];
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("lists.js");

/// Renders the first of `templates`, in which each key of `data` is a variable. `style` follows the shared one.
pub fn render(templates: &[Template], style: &str, mut data: serde_json::Value) -> Result<String> {
    make_printable(&mut data);
    let rendered = environment(templates, style).and_then(|environment| {
        environment
            .get_template(templates[0].0)?
            .render(Value::from(Serde(&data)))
    });
    rendered.map_err(|error| Error::new(format!("could not make the page: {error:#}")))
}

fn environment(
    templates: &[Template],
    style: &str,
) -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(
        minijinja::syntax::SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    environment.add_filter("code_parts", code_parts);
    environment.add_filter("share", share);
    environment.add_function("commit_address", |forge: &str, commit: &str| {
        Forge::at(forge).map(|forge| forge.commit(commit))
    });
    environment.add_function("place_address", |forge: &str, commit: &str, place: &str| {
        Forge::at(forge).map(|forge| forge.place(commit, place))
    });
    // A browser hashes the script with line feeds, however this file was checked out.
    let script = SCRIPT.replace('\r', "");
    environment.add_global(
        "frame",
        context! {
            version => env!("CARGO_PKG_VERSION"),
            style => Value::from_safe_string(format!("{STYLE}{style}")),
            script_hash => Value::from_safe_string(base64(&Sha256::digest(&script))),
            script => Value::from_safe_string(script),
        },
    );
    for (name, source) in SHARED.iter().chain(templates) {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}

/// Escaping stops mark-up, but not characters that hide or reorder the text around them.
fn make_printable(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = printable(text).into_owned(),
        serde_json::Value::Array(items) => items.iter_mut().for_each(make_printable),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}

/// Prose and `code` by turns; all prose if the backticks do not pair up.
fn code_parts(text: &str) -> Vec<String> {
    let parts: Vec<String> = text.split('`').map(str::to_owned).collect();
    if parts.len() % 2 == 1 {
        parts
    } else {
        vec![text.to_owned()]
    }
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let quartets = bytes.chunks(3).flat_map(|chunk| {
        let bits = (0..3).fold(0, |bits, index| {
            bits << 8 | usize::from(*chunk.get(index).unwrap_or(&0))
        });
        (0..4).map(move |index| {
            if index > chunk.len() {
                '='
            } else {
                char::from(DIGITS[bits >> (18 - 6 * index) & 63])
            }
        })
    });
    quartets.collect()
}
