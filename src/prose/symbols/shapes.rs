//! Tells commands, paths, URLs and tool names apart, in code spans and in running text.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::inflection::is_agent_name;
use super::lexicon::sections;
use super::urls::is_external_url;
use super::word::{Key, WordId, shape};

/// The lists of `words/symbols.txt`.
#[derive(Clone, Copy)]
enum List {
    Program,
    /// A program that is used by running it, never by writing code or settings for it.
    Utility,
    /// A program that reads or searches files and changes nothing.
    Reader,
    /// Shell syntax, or a keyword of another language, that looks like a program.
    Keyword,
    /// After an unknown name, this makes the name a program.
    Subcommand,
    /// A top-level domain that is seldom the end of a product's name.
    Domain,
    Extension,
    FileName,
    Folder,
    Product,
    ReadTool,
    ShellTool,
    WriteTool,
    WebTool,
    /// A tool whose name is an ordinary word, unless it is marked as in `#fetch`.
    PlainName,
    BypassFlag,
    Settings,
    // A tool that no list has is known by a verb and an object in its name, as in `edit_files`.
    RunVerb,
    RunObject,
    WriteVerb,
    WriteObject,
    WebVerb,
    WebObject,
}

static LISTS: LazyLock<FxHashMap<Key, u32>> = LazyLock::new(|| {
    let mut lists = FxHashMap::with_capacity_and_hasher(1024, Default::default());
    for (name, lines) in sections(include_str!("words/symbols.txt")) {
        let list = match name {
            "program" => List::Program,
            "utility" => List::Utility,
            "reader" => List::Reader,
            "keyword" => List::Keyword,
            "subcommand" => List::Subcommand,
            "domain" => List::Domain,
            "extension" => List::Extension,
            "file-name" => List::FileName,
            "folder" => List::Folder,
            "product" => List::Product,
            "read-tool" => List::ReadTool,
            "shell-tool" => List::ShellTool,
            "write-tool" => List::WriteTool,
            "web-tool" => List::WebTool,
            "plain-name" => List::PlainName,
            "bypass-flag" => List::BypassFlag,
            "settings" => List::Settings,
            "run-verb" => List::RunVerb,
            "run-object" => List::RunObject,
            "write-verb" => List::WriteVerb,
            "write-object" => List::WriteObject,
            "web-verb" => List::WebVerb,
            "web-object" => List::WebObject,
            _ => panic!("unknown section `{name}`"),
        };
        for entry in lines.flat_map(str::split_ascii_whitespace) {
            *lists.entry(Key::of(entry)).or_default() |= 1 << list as u32;
        }
    }
    lists
});

/// The lists that have `text`, as bits.
fn lists_of(text: &str) -> u32 {
    LISTS.get(&Key::of(text)).copied().unwrap_or(0)
}

impl List {
    fn is_in(self, lists: u32) -> bool {
        lists & (1 << self as u32) != 0
    }

    fn has(self, text: &str) -> bool {
        self.is_in(lists_of(text))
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

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && word.ends_with(char::is_lowercase)
        && !word.contains('-')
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

/// Whether a line reads as a shell command with arguments.
pub fn is_command(line: &str) -> bool {
    let words = line
        .trim_start_matches(['$', '>', '(', ' ', '\t'])
        .split_ascii_whitespace();
    let sets_variable = |word: &&str| word.contains('=') && word.starts_with(char::is_uppercase);
    let mut words = words.skip_while(sets_variable);
    let Some(program) = words.next() else {
        return false;
    };
    let is_name = program.starts_with(|first: char| first.is_ascii_lowercase())
        && program
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let lists = lists_of(program);
    if program.starts_with("./") || program.contains("bin/") && !program.starts_with('#') {
        true
    } else if !is_name {
        let argument = words.next().filter(|word| !word.starts_with('#'));
        let is_shell_script = program.ends_with(".sh") || program.ends_with(".ps1");
        argument
            .is_some_and(|argument| is_shell_script || (is_script(program) && is_option(argument)))
    } else if List::Program.is_in(lists) {
        words
            .next()
            .is_some_and(|argument| !argument.starts_with(['=', '(', ':']))
    } else {
        let is_subcommand =
            |word: &str| word.starts_with(char::is_lowercase) && List::Subcommand.has(word);
        !List::Keyword.is_in(lists)
            && words
                .enumerate()
                .any(|(place, word)| is_option(word) || (place == 0 && is_subcommand(word)))
    }
}

/// Whether a command, with all that it is piped into, only reads or searches files.
pub fn only_reads(command: &str) -> bool {
    let mut quote = None;
    let unquoted = command.chars().filter(|letter| {
        if matches!(letter, '"' | '\'') && quote.is_none_or(|open| open == *letter) {
            quote = quote.xor(Some(*letter));
        }
        quote.is_none()
    });
    let unquoted = unquoted.collect::<String>().replace("2>/dev/null", "");
    let acts = [" > ", ">>", "$(", "-exec", "-delete"]
        .iter()
        .any(|mark| unquoted.contains(mark));
    let mut programs = unquoted
        .split(['|', '&', ';'])
        .filter_map(|stage| stage.split_whitespace().find(|word| *word != "$"));
    !acts && programs.all(|program| List::Reader.has(program))
}

pub fn is_script(path: &str) -> bool {
    let is_in_scripts = path.contains("scripts/")
        && [".js", ".mjs", ".ts"]
            .iter()
            .any(|extension| path.ends_with(extension));
    is_in_scripts
        || [".sh", ".ps1", ".py"]
            .iter()
            .any(|extension| path.ends_with(extension))
}

fn is_option(word: &str) -> bool {
    matches!(word.as_bytes(), [b'-', b'-', b'a'..=b'z', ..] | [b'-', b'a'..=b'z' | b'A'..=b'Z'])
}

/// Whether a line of a shell block starts with a program, not with data or a setting.
pub fn may_be_command(line: &str) -> bool {
    let program = line
        .trim_start_matches(['$', ' '])
        .split(' ')
        .next()
        .unwrap_or(line);
    // A template has a placeholder where the project's own command will stand.
    let is_placeholder = line.starts_with(['{', '<', '['])
        && line
            .split(|letter: char| !letter.is_alphabetic())
            .any(|part| List::RunObject.has(part));
    let is_cmdlet = program
        .split_once('-')
        .is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun));
    is_placeholder
        || is_cmdlet
        || (program.starts_with(|first: char| first.is_ascii_lowercase())
            && !program.contains(['=', '_', '(', ':']))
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
