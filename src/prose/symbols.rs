//! Tells commands, paths, URLs and tool names apart, in code spans and in running text.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::lexicon::sections;
use super::urls::is_external_url;
use super::word::{Key, WordId, shape};

/// The lists of `words/symbols.txt`.
#[derive(Clone, Copy)]
enum List {
    Program,
    /// A program that is used by running it, never by writing code or settings for it.
    Utility,
    Extension,
    FileName,
    Folder,
    Product,
    ShellTool,
    WriteTool,
    WebTool,
    /// A tool whose name is an ordinary word, unless it is marked as in `#fetch`.
    PlainName,
    BypassFlag,
    Settings,
}

static LISTS: LazyLock<FxHashMap<Key, u16>> = LazyLock::new(|| {
    let mut lists = FxHashMap::with_capacity_and_hasher(512, Default::default());
    for (name, lines) in sections(include_str!("words/symbols.txt")) {
        let list = match name {
            "program" => List::Program,
            "utility" => List::Utility,
            "extension" => List::Extension,
            "file-name" => List::FileName,
            "folder" => List::Folder,
            "product" => List::Product,
            "shell-tool" => List::ShellTool,
            "write-tool" => List::WriteTool,
            "web-tool" => List::WebTool,
            "plain-name" => List::PlainName,
            "bypass-flag" => List::BypassFlag,
            "settings" => List::Settings,
            _ => panic!("unknown section `{name}`"),
        };
        for entry in lines.flat_map(str::split_ascii_whitespace) {
            *lists.entry(Key::of(entry)).or_default() |= 1 << list as u16;
        }
    }
    lists
});

impl List {
    fn has(self, text: &str) -> bool {
        LISTS.get(&Key::of(text)).is_some_and(|lists| lists & (1 << self as u16) != 0)
    }
}

/// The shape of the text between backticks.
pub fn code_shape(code: &str) -> WordId {
    let code = code.trim();
    if code.contains(' ') {
        return if code.split(' ').any(|word| word.starts_with('-') && List::BypassFlag.has(word)) {
            shape::BYPASS_FLAG
        } else if is_command(code) {
            shape::COMMAND
        } else if code.contains('/') && is_path(code) && !code.contains(['=', '(', '"']) {
            shape::PATH
        } else if code.ends_with([')', ';']) || code.starts_with(['/', '*']) {
            shape::CALL
        } else {
            shape::CODE
        };
    }
    let is_call = code.ends_with(')') || code.starts_with(['/', '*', '@']);
    symbol_shape(code).unwrap_or(if is_call { shape::CALL } else { shape::CODE })
}

/// The shape of a run of text without spaces, if it is more than a word.
pub fn symbol_shape(symbol: &str) -> Option<WordId> {
    if symbol.contains("://") {
        return Some(if is_external_url(symbol) { shape::URL } else { shape::CALL });
    }
    if List::BypassFlag.has(symbol) {
        return Some(shape::BYPASS_FLAG);
    }
    if is_settings_file(symbol) {
        return Some(shape::SETTINGS);
    }
    tool_shape(symbol).or_else(|| is_path(symbol).then_some(shape::PATH))
}

fn is_settings_file(path: &str) -> bool {
    let folder_start = path.rmatch_indices('/').nth(1).map_or(0, |(at, _)| at + 1);
    List::Settings.has(&path[folder_start..])
}

fn tool_shape(symbol: &str) -> Option<WordId> {
    const SHAPES: [(List, WordId); 3] =
        [(List::ShellTool, shape::SHELL_TOOL), (List::WriteTool, shape::WRITE_TOOL), (List::WebTool, shape::WEB_TOOL)];
    let name = match symbol.strip_prefix("mcp__") {
        Some(server_and_tool) => server_and_tool.split("__").next()?,
        None => symbol.rsplit(['/', ':', '#']).next()?,
    };
    let is_marked = symbol.starts_with('#') || symbol.starts_with("web/");
    if List::PlainName.has(name) && !is_marked {
        return None;
    }
    SHAPES.into_iter().find_map(|(list, shape)| list.has(name).then_some(shape))
}

fn is_path(symbol: &str) -> bool {
    let name = symbol.rsplit(['/', '\\']).next().unwrap_or(symbol);
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| List::Extension.has(extension));
    let is_folder = name.is_empty() && symbol.len() > 2;
    let root = symbol.trim_start_matches('/').split_once('/').map(|(root, _)| root);
    let is_rooted = root.is_some_and(|root| root.starts_with(['.', '~']) || List::Folder.has(root));
    (has_extension && !List::Product.has(symbol)) || is_folder || is_rooted || List::FileName.has(name)
}

/// Whether a line reads as a shell command with arguments.
pub fn is_command(line: &str) -> bool {
    let words = line.trim_start_matches(['$', '>', ' ', '\t']).split_ascii_whitespace();
    let sets_variable = |word: &&str| word.contains('=') && word.starts_with(char::is_uppercase);
    let mut words = words.skip_while(sets_variable);
    let Some(program) = words.next() else {
        return false;
    };
    let is_name = program.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    if program.starts_with("./") {
        true
    } else if is_name && List::Program.has(program) {
        words.next().is_some_and(|argument| !argument.starts_with(['=', '(', ':']))
    } else {
        is_name && !program.starts_with('-') && words.any(is_option)
    }
}

fn is_option(word: &str) -> bool {
    matches!(word.as_bytes(), [b'-', b'-', b'a'..=b'z', ..] | [b'-', b'a'..=b'z' | b'A'..=b'Z'])
}

/// Whether a line of a shell block starts with a program, not with data or a setting.
pub fn may_be_command(line: &str) -> bool {
    let program = line.trim_start_matches(['$', ' ']).split(' ').next().unwrap_or(line);
    program.starts_with(|first: char| first.is_ascii_lowercase()) && !program.contains(['=', '_', '(', ':'])
}

/// The shape of a program's name. Capitals mark a harness tool, such as `Grep`, or a product.
pub fn program_shape(word: &str) -> Option<WordId> {
    List::Program.has(word).then(|| {
        if word.starts_with(char::is_uppercase) {
            shape::PRODUCT
        } else if List::Utility.has(word) {
            shape::UTILITY
        } else {
            shape::PROGRAM
        }
    })
}
