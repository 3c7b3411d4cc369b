//! A role as Roo Code's file.

use super::facts::FACTS;
use crate::{
    document::{Node, emit},
    harness::{
        brief::{Brief, NOTICE},
        carrying::Carrying,
        definition::Keys,
        reading::Reading,
    },
    model::PathScope,
};
use serde_json::{Value, json};

pub fn write(brief: &Brief) -> String {
    let role = brief.role;
    let groups = brief.translated(&FACTS, |_, _| Some("mcp".to_owned()));
    let groups: Vec<Value> = groups
        .iter()
        .map(|name| group(name, &role.scopes.write))
        .collect();
    let generated = json!({"name": role.title.as_ref().unwrap_or(&role.slug), "description": brief.description, "groups": groups});
    let mut out = format!(
        "- slug: {}\n  {}",
        emit::scalar(&role.slug.replace('_', "-")),
        NOTICE
    );
    let mut keys = brief.keys(&FACTS, generated);
    let groups = keys.shift_remove("groups");
    keys.iter()
        .for_each(|(key, value)| emit::yaml_entry(&mut out, 2, key, value));
    emit::yaml_block(&mut out, 2, "roleDefinition", brief.prompt);
    groups
        .iter()
        .for_each(|groups| emit::yaml_entry(&mut out, 2, "groups", groups));
    out
}

fn group(name: &str, writable: &[PathScope]) -> Value {
    if name != "edit" || writable.is_empty() {
        return json!(name);
    }
    let escape = regex_syntax::escape;
    let regex = |scope: &PathScope| match scope {
        PathScope::File(path) => escape(path),
        PathScope::Below { folder, ending } => format!("{}.*{}", escape(folder), escape(ending)),
    };
    let each: Vec<String> = writable.iter().map(regex).collect();
    json!([name, {"fileRegex": format!("^(?:{})$", each.join("|"))}])
}

pub fn keys_to_keep(reading: &Reading) -> Keys {
    let mut keys = reading.keys_except(FACTS.text_keys);
    // Plain groups follow from the capabilities; those with options do not.
    if reading
        .keys
        .get("groups")
        .is_some_and(|groups| !groups.items().iter().any(Node::is_list))
    {
        keys.shift_remove("groups");
    }
    keys
}

pub static CARRYING: Carrying = Carrying {
    note: |reading| {
        reading.keys.get("customInstructions")?;
        Some("its `customInstructions` will follow its `roleDefinition`, in that key")
    },
    routes_by_description: false,
    ..Carrying::USUAL
};
