//! The audit as one page that needs nothing else. Nothing is left out: the page folds and filters by itself.

mod chart;
mod matrix;

use super::narrative::{Narrative, Room, share};
use crate::{
    error::{Error, Result},
    history::Audit,
    report::printable,
};
use minijinja::{Environment, UndefinedBehavior, Value, context, value::Serde};
use sha2::{Digest as _, Sha256};

/// Their names end in `.html`, which turns escaping on.
const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("page.html")),
    ("parts.html", include_str!("parts.html")),
    ("trend.html", include_str!("trend.html")),
    ("records.html", include_str!("records.html")),
    ("personas.html", include_str!("personas.html")),
];
const STYLE: &str = concat!(include_str!("page.css"), include_str!("auras.css"));
const SCRIPT: &str = include_str!("filter.js");

pub fn html(audit: &Audit) -> Result<String> {
    render(audit).map_err(|error| Error::new(format!("could not make the page: {error:#}")))
}

fn render(audit: &Audit) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(
        minijinja::syntax::SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    environment.add_filter("share", share);
    environment.add_filter("code_parts", code_parts);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }
    let narrative = Narrative::new(
        audit,
        Room {
            names: Room::BRIEF.names,
            ..Room::UNLIMITED
        },
    );
    let mut data = serde_json::json!({
        "narrative": narrative,
        "chart": chart::Chart::new(&narrative.months.shown.iter().map(|row| row.figures).collect::<Vec<_>>()),
        "matrix": matrix::Matrix::new(&audit.permissions),
    });
    make_printable(&mut data);
    // A browser hashes the script with line feeds, however this file was checked out.
    let script = SCRIPT.replace('\r', "");
    environment.get_template("page.html")?.render(context! {
        narrative => Value::from(Serde(&data["narrative"])),
        chart => Value::from(Serde(&data["chart"])),
        matrix => Value::from(Serde(&data["matrix"])),
        version => env!("CARGO_PKG_VERSION"),
        style => Value::from_safe_string(STYLE.to_owned()),
        script_hash => Value::from_safe_string(base64(&Sha256::digest(&script))),
        script => Value::from_safe_string(script),
    })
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
