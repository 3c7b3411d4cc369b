//! A role as Gemini CLI's file.

use super::{facts::FACTS, names::capabilities_of, template};
use crate::harness::brief::Brief;
use serde_json::json;

pub fn write(brief: &Brief) -> String {
    let served = |server: &str, tool: Option<&str>| {
        let name = if server == "*" {
            "mcp_*".to_owned()
        } else {
            format!("mcp_{server}_{}", tool.unwrap_or("*"))
        };
        capabilities_of(&name).map(|_| name)
    };
    let generated = json!({"name": brief.role.slug, "description": brief.description, "tools": brief.translated(&FACTS, served)});
    let prompt = &template::escaped(brief.prompt);
    Brief {
        prompt,
        tools: Vec::new(),
        ..*brief
    }
    .markdown(&brief.keys(&FACTS, generated))
}
