//! The shape of a code span, or of a run of text that is more than a word.

use super::commands::{is_capitalised, is_command};
use super::lists::{List, lists_of};
use crate::prose::{
    inflection::is_agent_name,
    urls::is_external_url,
    word::{WordId, shape},
};

/// The shape of the text between backticks.
pub fn code_shape(code: &str) -> WordId {
    let code = code.trim();
    if code.contains(' ') {
        return if code
            .split(' ')
            .any(|word| word.starts_with('-') && List::BypassFlag.has(word))
        {
            shape::BYPASS_FLAG
        } else if is_command(code) && !code.contains("; do") {
            // A loop is a way to write scripts more often than a thing to run.
            shape::COMMAND
        } else if code.contains('/') && is_path(code) && !code.contains(['=', '(', '"']) {
            shape::PATH
        } else if code.ends_with([')', ';']) || code.starts_with(['/', '*']) {
            shape::CALL
        } else if code.split(' ').all(is_capitalised) {
            shape::NAME
        } else {
            shape::CODE
        };
    }
    // In a code span, a capital marks `Edit` as the tool.
    if is_capitalised(code) && List::PlainName.has(code) {
        return listed_tool(lists_of(code)).unwrap_or(shape::CODE);
    }
    if is_agent_name(code) || List::ReadTool.has(code) {
        return shape::NAME;
    }
    let is_call = code.ends_with(')') || code.starts_with(['/', '*', '@']);
    symbol_shape(code).unwrap_or(if is_call { shape::CALL } else { shape::CODE })
}

/// The shape of a run of text without spaces, if it is more than a word.
pub fn symbol_shape(symbol: &str) -> Option<WordId> {
    if symbol.contains("://") {
        return Some(if is_external_url(symbol) {
            shape::URL
        } else {
            shape::CALL
        });
    }
    if List::BypassFlag.has(symbol) {
        return Some(shape::BYPASS_FLAG);
    }
    if is_settings_file(symbol) {
        return Some(shape::SETTINGS);
    }
    if is_address(symbol) {
        return Some(shape::URL);
    }
    tool_shape(symbol).or_else(|| is_path(symbol).then_some(shape::PATH))
}

fn is_settings_file(path: &str) -> bool {
    let folder_start = path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
    List::Settings.has(&path[folder_start..])
}

fn listed_tool(lists: u32) -> Option<WordId> {
    const SHAPES: [(List, WordId); 3] = [
        (List::ShellTool, shape::SHELL_TOOL),
        (List::WriteTool, shape::WRITE_TOOL),
        (List::WebTool, shape::WEB_TOOL),
    ];
    SHAPES
        .into_iter()
        .find_map(|(list, shape)| list.is_in(lists).then_some(shape))
}

/// Whether a harness has a tool of this name built in.
pub fn is_built_in_tool(symbol: &str) -> bool {
    let name = symbol.rsplit(['/', ':', '#']).next().unwrap_or(symbol);
    listed_tool(lists_of(name)).is_some()
}

fn tool_shape(symbol: &str) -> Option<WordId> {
    let name = match symbol.strip_prefix("mcp__") {
        Some(server_and_tool) => server_and_tool.split("__").next()?,
        None => symbol
            .trim_end_matches(['/', '*'])
            .rsplit(['/', ':', '#'])
            .next()?
            .trim_start_matches("functions."),
    };
    let lists = lists_of(name);
    let is_marked = symbol.starts_with('#') || (symbol.starts_with("web/") && name != "web");
    if List::PlainName.is_in(lists) && !is_marked {
        return None;
    }
    let is_served = symbol.contains("mcp_") || (symbol.contains("mcp/") && !is_path(symbol));
    listed_tool(lists)
        .or_else(|| tool_shape_by_parts(symbol))
        .or(is_served.then_some(shape::MCP_TOOL))
}

/// Only snake case counts: `writeFile` and `fs.write_file` are more likely functions.
fn tool_shape_by_parts(symbol: &str) -> Option<WordId> {
    const SHAPES: [(List, List, WordId); 3] = [
        (List::RunVerb, List::RunObject, shape::SHELL_TOOL),
        (List::WebVerb, List::WebObject, shape::WEB_TOOL),
        (List::WriteVerb, List::WriteObject, shape::WRITE_TOOL),
    ];
    if !symbol.contains('_')
        || symbol.contains(['.', '(', '='])
        || symbol.starts_with(char::is_uppercase)
    {
        return None;
    }
    let lists = symbol
        .split(['_', '-', '/', '#', ':'])
        .fold(0, |lists, part| lists | lists_of(part));
    let known = SHAPES
        .into_iter()
        .find(|(verb, object, _)| verb.is_in(lists) && object.is_in(lists));
    known.map(|(.., shape)| shape)
}

/// Whether it is a web address without its scheme.
fn is_address(symbol: &str) -> bool {
    let host = symbol.split('/').next().unwrap_or(symbol);
    host.rsplit_once('.').is_some_and(|(name, domain)| {
        let is_plain = |byte: u8| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || matches!(byte, b'.' | b'-')
        };
        name.starts_with(char::is_alphabetic)
            && host.bytes().all(is_plain)
            && List::Domain.has(domain)
    })
}

fn is_path(symbol: &str) -> bool {
    let name = symbol.rsplit(['/', '\\']).next().unwrap_or(symbol);
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| List::Extension.has(extension));
    let is_folder = name.is_empty() && symbol.len() > 2;
    let root = symbol
        .trim_start_matches('/')
        .split_once('/')
        .map(|(root, _)| root);
    let is_rooted =
        root.is_some_and(|root| root.starts_with(['.', '~', '$']) || List::Folder.has(root));
    let is_named = List::FileName.has(name) || name.starts_with(".env.");
    (has_extension && !List::Product.has(symbol)) || is_folder || is_rooted || is_named
}

/// The shape of a program's name. Capitals mark a harness tool, such as `Grep`, or a product.
pub fn program_shape(word: &str) -> Option<WordId> {
    let is_named_like_one = word.starts_with("cargo-")
        || word.trim_end_matches(char::is_numeric).ends_with("-cli")
        || (word.contains('-')
            && ["lint", "ctl", "fmt"]
                .iter()
                .any(|ending| word.ends_with(ending)));
    (is_named_like_one || (List::Program.has(word) && !List::ReadTool.has(word))).then(|| {
        if word.starts_with(char::is_uppercase) {
            shape::PRODUCT
        } else if List::Utility.has(word) {
            shape::UTILITY
        } else {
            shape::PROGRAM
        }
    })
}
