//! OpenCode's reading of front matter.

use crate::document::{Fault, Node, Passage, Text, front_matter, yaml};

pub enum Header {
    Read(Node, Passage),
    /// The agent loads with every tool, and the whole file is its prompt.
    FailsOpen(Fault),
    Skipped(Fault),
}

pub fn runs_script(text: &str) -> bool {
    let language = text
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("---"))
        .unwrap_or_default()
        .trim();
    ["js", "javascript"]
        .iter()
        .any(|script| language.eq_ignore_ascii_case(script))
}

pub fn read(text: &Text) -> Result<Header, Fault> {
    let first_line = 0..text.find('\n').unwrap_or(text.len());
    if text.was_utf16 {
        return Ok(Header::FailsOpen(Fault::new(
            0..0,
            "the file is UTF-16",
            "save it as UTF-8",
        )));
    }
    if !text.starts_with("---") || text.starts_with("----") || runs_script(text) {
        return Ok(Header::FailsOpen(Fault::new(
            first_line,
            "line 1 is not `---`",
            "remove what stands above the first `---`",
        )));
    }
    let unclosed = front_matter::Split {
        header: first_line.end..text.len(),
        body: text.len()..text.len(),
    };
    let split =
        front_matter::split_from(text, 0, |line| line.starts_with("---")).unwrap_or(unclosed);
    let (source, offset) = (&text[split.header.clone()], split.header.start);
    let body = Passage::verbatim(text, split.body);
    let fault = match yaml::parse(source, offset).and_then(Node::checked) {
        Ok(keys) => return Ok(Header::Read(keys, body)),
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => fault,
    };
    // The second try quotes values with a colon. If that changes nothing, a cached empty result is used.
    let has_colon = |value: &str| value.contains(':') && !value.starts_with(['"', '\'']);
    Ok(
        match yaml::parse_repaired(source, offset, has_colon).map(|keys| keys?.checked()) {
            Some(_) if text.had_bom => Header::FailsOpen(Fault {
                help: "save it without a byte-order mark, and quote the value".to_owned(),
                ..fault
            }),
            None => Header::FailsOpen(fault),
            Some(Ok(keys)) => Header::Read(keys, body),
            Some(Err(fault)) => Header::Skipped(fault),
        },
    )
}
