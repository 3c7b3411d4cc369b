//! Makes additions to a file's text, in the style of what is there.

use crate::{
    document::{self, Node, edit, emit, front_matter, yaml},
    model::{Addition, AdditionKind},
};
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::Value;

/// `None` if the text can't be read, or has something else at the addition's place.
pub fn added(text: &str, addition: &Addition) -> Option<String> {
    if addition.kind == AdditionKind::Line {
        let joint = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        return Some(format!(
            "{text}{joint}{}\n",
            addition.value.as_str()?.trim_end()
        ));
    }
    match document::extension(&addition.path).as_str() {
        "json" | "jsonc" => in_json(text, addition),
        "toml" => in_toml(text, addition),
        "yaml" | "yml" => in_yaml(text, &yaml::parse(text, 0).ok()?, addition),
        _ => {
            let header = front_matter::split(text)?.header;
            in_yaml(
                text,
                &yaml::parse(&text[header.clone()], header.start).ok()?,
                addition,
            )
        }
    }
}

fn in_json(
    text: &str,
    Addition {
        place, kind, value, ..
    }: &Addition,
) -> Option<String> {
    let is_new = text.trim().is_empty();
    let root = CstRootNode::parse(if is_new { "{}\n" } else { text }, &Default::default()).ok()?;
    let (key, above) = place.split_last()?;
    let map = above.iter().try_fold(root.object_value()?, |map, key| {
        map.object_value_or_create(key)
    })?;
    match (kind, map.get(key)) {
        (AdditionKind::Item, _) => {
            let list = map.array_value_or_create(key)?;
            if !list
                .elements()
                .iter()
                .any(|item| item.to_serde_value().as_ref() == Some(value))
            {
                list.append(for_json(value));
            }
        }
        (AdditionKind::Map, Some(entry)) if entry.object_value().is_some() => {}
        (_, Some(entry)) => entry.set_value(for_json(value)),
        (_, None) => drop(map.append(key, for_json(value))),
    }
    Some(root.to_string())
}

fn for_json(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(for_json).collect()),
        Value::Object(map) => CstInputValue::Object(
            map.iter()
                .map(|(key, value)| (key.clone(), for_json(value)))
                .collect(),
        ),
    }
}

fn in_toml(
    text: &str,
    Addition {
        place, kind, value, ..
    }: &Addition,
) -> Option<String> {
    use toml_edit::{Array, DocumentMut, Item, Table, TableLike};
    let mut document: DocumentMut = text.parse().ok()?;
    // The strings and switches that are added are spelt in TOML as in JSON.
    let mut value: toml_edit::Value = value.to_string().parse().ok()?;
    let (key, above) = place.split_last()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in above {
        let mut absent = Table::new();
        absent.set_implicit(true);
        table = table
            .entry(name)
            .or_insert(Item::Table(absent))
            .as_table_like_mut()?;
    }
    if *kind == AdditionKind::Item {
        let list = table
            .entry(key)
            .or_insert(toml_edit::value(Array::new()))
            .as_array_mut()?;
        if list.iter().all(|item| item.as_str() != value.as_str()) {
            list.push(value);
        }
    } else {
        let item = table.entry(key).or_insert(toml_edit::value(value.clone()));
        *value.decor_mut() = item.as_value()?.decor().clone();
        *item = Item::Value(value);
    }
    Some(document.to_string())
}

fn in_yaml(
    text: &str,
    keys: &Node,
    Addition {
        place, kind, value, ..
    }: &Addition,
) -> Option<String> {
    let route: Vec<&str> = place.iter().map(String::as_str).collect();
    let (key, above) = route.split_last()?;
    Some(match (kind, keys.at(&route)) {
        (AdditionKind::Item, Some(list))
            if list.items().iter().any(|item| item.to_json() == *value) =>
        {
            text.to_owned()
        }
        (AdditionKind::Item, Some(list)) if !list.items().is_empty() => edit::add_items(
            text,
            keys.at(above)?,
            key,
            &[emit::safe_json(&value.to_string())],
        ),
        (AdditionKind::Item, Some(other)) if !other.is_list() && !other.is_null() => return None,
        (AdditionKind::Item, _) => {
            edit::set(text, keys, &route, &Value::Array(vec![value.clone()]))
        }
        (AdditionKind::Map, Some(map)) if map.is_map() => text.to_owned(),
        // On one line, so that a comment after the old value stays where it is.
        (AdditionKind::Map, Some(old)) => {
            let inline = emit::safe_json(&value.to_string()).replace("\":", "\": ");
            [
                text.get(..old.span.start)?,
                &inline,
                text.get(old.span.end..)?,
            ]
            .concat()
        }
        // `edit::set` would put it first, and the last match may win.
        (AdditionKind::Key, None) if let Some(last) = last_in_braces(text, keys.at(above)) => {
            let entry = format!(
                ", {}: {}",
                emit::quoted(key),
                emit::safe_json(&value.to_string())
            );
            [&text[..last], &entry, &text[last..]].concat()
        }
        _ => edit::set(text, keys, &route, value),
    })
}

/// Where the last entry of a map ends, if the map is written in braces.
fn last_in_braces(text: &str, map: Option<&Node>) -> Option<usize> {
    let map = map.filter(|map| text[map.span.start..].starts_with('{'))?;
    Some(map.entries().last()?.span().end)
}
