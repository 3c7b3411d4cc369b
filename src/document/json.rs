//! JSON with spans.

use super::{
    fault::Fault,
    limits::Budget,
    node::{Entry, Node, Value},
};
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, errors::ParseErrorKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Strict,
    CommentsOnly,
    /// With comments and trailing commas.
    Commented,
    /// Also with missing commas and loose quoting, as no harness takes it.
    Loose,
}

/// An empty document is null.
pub fn parse(source: &str, dialect: Dialect) -> Result<Node, Fault> {
    let options = ParseOptions {
        allow_comments: dialect != Dialect::Strict,
        allow_trailing_commas: matches!(dialect, Dialect::Commented | Dialect::Loose),
        allow_loose_object_property_names: dialect == Dialect::Loose,
        allow_missing_commas: dialect == Dialect::Loose,
        allow_single_quoted_strings: dialect == Dialect::Loose,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &options).map_err(
        |error| {
            let span = error.range().start..error.range().end;
            match error.kind() {
                ParseErrorKind::NestingDepthExceeded => Fault::too_deep(span),
                kind => Fault::syntax(
                    source,
                    span.start,
                    span,
                    format!("invalid JSON: {kind}"),
                    "correct the syntax at this place",
                ),
            }
        },
    )?;
    parsed.value.map_or(Ok(Node::default()), |root| {
        convert(root, 0, &mut Budget::default())
    })
}

fn convert(value: ast::Value, depth: usize, budget: &mut Budget) -> Result<Node, Fault> {
    let span = value.start()..value.end();
    budget.spend(1, depth, &span)?;
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::NumberLit(number) => Value::Number(number.value.to_owned()),
        ast::Value::StringLit(text) => Value::String(text.value.into_owned()),
        ast::Value::Array(array) => Value::List(
            array
                .elements
                .into_iter()
                .map(|item| convert(item, depth + 1, budget))
                .collect::<Result<_, _>>()?,
        ),
        ast::Value::Object(object) => {
            let entries = object.properties.into_iter().map(|property| {
                let key_span = property.name.start()..property.name.end();
                Ok(Entry {
                    key: property.name.into_string(),
                    key_span,
                    node: convert(property.value, depth + 1, budget)?,
                })
            });
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    budget.close(Node::new(value, span))
}
