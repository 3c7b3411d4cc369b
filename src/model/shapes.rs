//! How values are written in a file, where that differs from how they are held. A field names its
//! shape with `schemars(with = "...")`; `crate::schemas` fills in the names that they refer to.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use std::borrow::Cow;

macro_rules! shapes {
    ($($name:ident => $schema:tt)*) => {$(
        pub struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

shapes! {
    Texts => {"type": "array", "items": {"type": "string"}}
    Version => {"type": ["string", "number"]}
    Day => {"type": "string", "format": "date"}
    Fingerprint => {"type": ["string", "number"]}
    CapabilityNames => {"type": "array", "items": {"$ref": "#/$defs/capability"}}
    HarnessIds => {"type": "array", "items": {"$ref": "#/$defs/harness"}}
    RuleIds => {"type": "array", "items": {"$ref": "#/$defs/rule"}}
    KeysByHarness => {
        "type": "object",
        "propertyNames": {"$ref": "#/$defs/harness"},
        "additionalProperties": {"type": "object"}
    }
    GlobsByHarness => {
        "type": "object",
        "propertyNames": {"$ref": "#/$defs/harness"},
        "additionalProperties": {"type": "array", "items": {"type": "string"}}
    }
    SeverityByRule => {
        "type": "object",
        "propertyNames": {"$ref": "#/$defs/rule"},
        "additionalProperties": {"enum": ["error", "warning", "note", "off", false]}
    }
    RoleSources => {
        "type": ["array", "string"],
        "items": {
            "type": ["string", "object"],
            "required": ["path"],
            "additionalProperties": false,
            "properties": {
                "path": {"description": "Globs.", "type": "array", "items": {"type": "string"}},
                "allowed_capabilities": {
                    "description": "For files that state none.",
                    "type": "array",
                    "items": {"$ref": "#/$defs/capability"}
                }
            }
        }
    }
}
