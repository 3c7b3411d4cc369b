//! The lists of `words/symbols.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::prose::{sections::sections, word::Key};

#[derive(Clone, Copy)]
pub(super) enum List {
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
    for (name, lines) in sections(include_str!("../words/symbols.txt")) {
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
pub(super) fn lists_of(text: &str) -> u32 {
    LISTS.get(&Key::of(text)).copied().unwrap_or(0)
}

impl List {
    pub(super) fn is_in(self, lists: u32) -> bool {
        lists & (1 << self as u32) != 0
    }

    pub(super) fn has(self, text: &str) -> bool {
        self.is_in(lists_of(text))
    }
}
