//! Generates `schemas/` from the types. A field's doc comment is what an editor shows for its key.

use crate::{
    harness,
    model::{Capability, Config, Role},
    persona::Behavior,
    rules,
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};
use std::{fs, path::Path};

const REGENERATE: &str = "UPDATE_SCHEMAS=1 cargo test --lib schemas";

/// Wherever a list of words is read, one string will do.
fn allow_lone_string(schema: &mut Schema) {
    let items = schema.get("items").unwrap_or(&Value::Null);
    let holds_words = items["type"] == "string" || items["$ref"].is_string();
    let Some(types) = schema.get_mut("type").filter(|_| holds_words) else {
        return;
    };
    match types {
        Value::Array(types) => types.push("string".into()),
        array => *array = json!(["array", "string"]),
    }
}

fn schema_of<T: JsonSchema>(title: &str) -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(allow_lone_string));
    let mut schema = Value::from(settings.into_generator().into_root_schema_for::<T>());
    schema["title"] = title.into();
    schema["properties"]["$schema"] = json!({"type": "string"});
    for (name, members) in [
        ("capability", Capability::NAMES.to_vec()),
        ("harness", harness::targets()),
        ("rule", rules::ids()),
    ] {
        if schema.to_string().contains(&format!("#/$defs/{name}")) {
            schema["$defs"][name] = json!({"enum": members});
        }
    }
    schema
}

fn role() -> Value {
    let mut schema = schema_of::<Role>("persona-audit role");
    // These two are read by `persona`, a layer above the role.
    schema["properties"]["persona_profile"] = json!({
        "description": "Archetype, tone, vocabulary, greetings and signature.",
        "type": "object"
    });
    schema["properties"]["behavior"] = Behavior::schema();
    schema
}

#[test]
fn the_files_match_the_types() {
    let config = schema_of::<Config>("persona-audit configuration");
    for (name, schema) in [("config", config), ("role", role())] {
        let file = format!("schemas/{name}.schema.json");
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&file);
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, format!("{schema:#}\n")).unwrap();
        }
        let stored: Option<Value> = serde_json::from_slice(&fs::read(&path).unwrap()).ok();
        assert!(
            stored == Some(schema),
            "{file} is out of date; run `{REGENERATE}`"
        );
    }
}
