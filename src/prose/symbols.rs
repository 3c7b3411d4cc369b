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
    Extension,
    FileName,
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
            "extension" => List::Extension,
            "file-name" => List::FileName,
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
        LISTS
            .get(&Key::of(text))
            .is_some_and(|lists| lists & (1 << self as u16) != 0)
    }
}

/// The shape of the text between backticks.
pub fn code_shape(code: &str) -> WordId {
    let code = code.trim();
    if code.contains(' ') {
        return if code
            .split(' ')
            .any(|word| word.starts_with('-') && List::BypassFlag.has(word))
        {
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
        return Some(if is_external_url(symbol) {
            shape::URL
        } else {
            shape::CALL
        });
    }
    if List::BypassFlag.has(symbol) {
        return Some(shape::BYPASS_FLAG);
    }
    if symbol
        .rmatch_indices('/')
        .nth(1)
        .map_or(List::Settings.has(symbol), |(at, _)| {
            List::Settings.has(&symbol[at + 1..])
        })
    {
        return Some(shape::SETTINGS);
    }
    tool_shape(symbol).or_else(|| is_path(symbol).then_some(shape::PATH))
}

fn tool_shape(symbol: &str) -> Option<WordId> {
    let qualified = symbol.trim_start_matches('#').trim_start_matches("tool:");
    let name = qualified.rsplit(['/', ':']).next()?;
    if List::PlainName.has(name)
        && !symbol.starts_with('#')
        && !List::PlainName.has(qualified.split('/').next().filter(|group| *group != name)?)
    {
        return None;
    }
    [
        (List::ShellTool, shape::SHELL_TOOL),
        (List::WriteTool, shape::WRITE_TOOL),
        (List::WebTool, shape::WEB_TOOL),
    ]
    .into_iter()
    .find_map(|(list, shape)| list.has(name).then_some(shape))
    // "create/edit" is two verbs.
    .filter(|_| {
        symbol.starts_with('#') || !List::PlainName.has(name) || qualified.starts_with("web/")
    })
}

fn is_path(symbol: &str) -> bool {
    let name = symbol.rsplit(['/', '\\']).next().unwrap_or(symbol);
    let has_extension = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| List::Extension.has(extension));
    let is_folder = name.is_empty() && symbol.len() > 2;
    let is_rooted = symbol.starts_with(['.', '~']) && symbol.contains('/');
    (has_extension && !List::Product.has(symbol))
        || is_folder
        || is_rooted
        || List::FileName.has(name)
}

/// Whether a line reads as a shell command with arguments.
pub fn is_command(line: &str) -> bool {
    let mut words = line
        .trim_start_matches(['$', '>', ' ', '\t'])
        .split_ascii_whitespace();
    let Some(program) = words.next() else {
        return false;
    };
    let is_name = program
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    if program.starts_with("./") {
        true
    } else if is_name && List::Program.has(program) {
        words
            .next()
            .is_some_and(|argument| !argument.starts_with(['=', '(', ':']))
    } else {
        is_name
            && !program.starts_with('-')
            && words.any(|word| word.starts_with("--") && word.len() > 2)
    }
}

pub fn is_program(word: &str) -> bool {
    List::Program.has(word)
}
