//! TOML with spans.

use super::{
    fault::Fault,
    limits::Budget,
    node::{Entry, Node, Value},
    span::Span,
};
use toml::de::{DeTable, DeValue};

pub fn parse(source: &str) -> Result<Node, Fault> {
    let table = DeTable::parse(source).map_err(|error| {
        let span = error.span().unwrap_or_default();
        match error.message() {
            message if message.contains("recurs") => Fault::too_deep(span),
            message => Fault::syntax(
                source,
                span.start,
                span,
                format!("invalid TOML: {message}"),
                "correct the syntax at this place",
            ),
        }
    })?;
    convert(
        DeValue::Table(table.into_inner()),
        0..source.len(),
        0,
        &mut Budget::default(),
    )
}

fn convert(value: DeValue, span: Span, depth: usize, budget: &mut Budget) -> Result<Node, Fault> {
    budget.spend(1, depth, &span)?;
    let mut child = |value: toml::Spanned<DeValue>| {
        let span = value.span();
        convert(value.into_inner(), span, depth + 1, budget)
    };
    let value = match value {
        DeValue::String(text) => Value::String(text.into_owned()),
        DeValue::Integer(number) => Value::Number(number.to_string()),
        DeValue::Float(number) => Value::Number(number.to_string()),
        DeValue::Boolean(flag) => Value::Bool(flag),
        DeValue::Datetime(moment) => Value::String(moment.to_string()),
        DeValue::Array(items) => {
            Value::List(items.into_iter().map(child).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| {
                Ok(Entry {
                    key_span: key.span(),
                    key: key.into_inner().into_owned(),
                    node: child(value)?,
                })
            });
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    budget.close(Node::new(value, span))
}
