//! The code in Markdown text, where spacing and punctuation can change the meaning.

use super::span::Span;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use std::fmt::Write;

/// Languages that formatters wrap anew inside Markdown, and whose indentation means nothing.
const FREE_FORM: &str = "js javascript jsx mjs cjs ts typescript tsx json jsonc json5 css scss less html vue \
    graphql gql md markdown mdx toml rust rs go";
/// Languages that formatters wrap anew too, but whose indentation nests statements.
const NESTED: &str = "python py python3 pyi yaml yml";

/// Where the code blocks stand.
pub fn blocks(markdown: &str) -> Vec<Span> {
    Parser::new(markdown)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))))
        .map(|(_, span)| span)
        .collect()
}

/// What [`words`](super::words::words) leaves out of code, and no formatter changes.
pub fn layout(markdown: &str) -> String {
    let mut out = String::new();
    let mut block: Option<(String, String)> = None;
    for event in Parser::new(markdown) {
        match event {
            Event::Code(code) => line(&mut out, 0, &code),
            Event::Start(Tag::CodeBlock(kind)) => block = Some((language(&kind), String::new())),
            Event::Text(text) => block.iter_mut().for_each(|(_, code)| code.push_str(&text)),
            Event::End(TagEnd::CodeBlock) => {
                let (language, code) = block.take().unwrap_or_default();
                block_layout(&mut out, &language, &code);
            }
            _ => {}
        }
    }
    out
}

fn language(kind: &CodeBlockKind) -> String {
    let CodeBlockKind::Fenced(info) = kind else {
        return String::new();
    };
    let mut names = info.split(|letter: char| !letter.is_alphanumeric());
    names.next().unwrap_or_default().to_lowercase()
}

fn line(out: &mut String, depth: usize, code: &str) {
    let pieces: Vec<&str> = code.split_whitespace().collect();
    let _ = writeln!(out, "{depth} {}", pieces.join(" "));
}

fn block_layout(out: &mut String, language: &str, code: &str) {
    let is_among = |languages: &str| languages.split_whitespace().any(|name| name == language);
    if is_among(FREE_FORM) {
        return;
    }
    let is_wrapped_anew = is_among(NESTED);
    let (mut margins, mut open_brackets) = (Vec::new(), 0_usize);
    for whole in code.lines().filter(|line| !line.trim().is_empty()) {
        if !is_wrapped_anew {
            line(out, depth(&mut margins, whole, whole.trim_start()), whole);
            continue;
        }
        // A YAML list may stand level with its key, or further in.
        let statement = whole.trim_start().trim_start_matches("- ").trim_start();
        if statement.starts_with('#') {
            continue;
        }
        // A long YAML value may move to the lines below its key.
        let is_value = language.starts_with('y')
            && !whole.trim_start().starts_with("- ")
            && !statement
                .split_whitespace()
                .next()
                .is_some_and(|key| key.ends_with(':'));
        if open_brackets == 0 && !is_value && !statement.starts_with(['[', '{']) {
            let mut names = statement.split(|letter: char| !letter.is_alphanumeric());
            if let Some(first) = names.find(|name| !name.is_empty()) {
                line(out, depth(&mut margins, whole, statement), first);
            }
        }
        open_brackets = (open_brackets + statement.matches(['(', '[', '{']).count())
            .saturating_sub(statement.matches([')', ']', '}']).count());
    }
}

/// How many lines further out enclose `content`, the end of `whole`, whatever the size of an indent.
fn depth(margins: &mut Vec<usize>, whole: &str, content: &str) -> usize {
    let margin = whole.len() - content.len();
    margins.retain(|outer| *outer < margin);
    margins.push(margin);
    margins.len()
}
