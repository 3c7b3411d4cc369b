//! Claude Code's reading of front matter: it ends at the first `---` anywhere, and broken YAML
//! gets a second try with risky values quoted.

use crate::document::{Fault, Node, Passage, Span, Text, front_matter, salvage, yaml};

pub struct Header {
    pub keys: Node,
    pub body: Passage,
    /// Why the agent does not load.
    pub fault: Option<Fault>,
    /// The dashes that ended the header early, and the keys below them.
    pub cut_short: Option<(Span, Node)>,
}

pub fn read(text: &Text) -> Result<Header, Fault> {
    let broken = |fault: Fault| {
        let (keys, body) = salvage::markdown(text);
        Ok(Header {
            keys,
            body,
            fault: Some(fault),
            cut_short: None,
        })
    };
    let start = text
        .find('\n')
        .filter(|_| front_matter::opens(text))
        .map(|end| end + 1);
    let Some(start) = start else {
        return broken(Fault::new(
            0..0,
            "line 1 is not `---`",
            "put front matter with a name and a description at the very top",
        ));
    };
    let Some(end) = text[start..].find("---").map(|at| start + at) else {
        return broken(Fault::new(
            0..3,
            "its front matter is never closed",
            "end it with a line of `---`",
        ));
    };
    let full = front_matter::split(text).filter(|split| split.header.end > end);
    match parse(&text[start..end], start) {
        Err(fault) if fault.over_limit => Err(fault),
        Err(_) if full.is_some() => broken(Fault::new(
            end..end + 3,
            "its front matter ends at this `---`",
            "remove these dashes",
        )),
        Err(fault) => broken(Fault {
            message: format!("its front matter is {}", fault.message),
            ..fault
        }),
        Ok(keys) => {
            let body =
                text.len() - text[end + 3..].trim_start_matches([' ', '\t']).len()..text.len();
            let cut_short =
                full.map(|split| (end..end + 3, salvage::yaml(text, end..split.header.end)));
            Ok(Header {
                keys: keys.merged(),
                body: Passage::verbatim(text, body),
                fault: None,
                cut_short,
            })
        }
    }
}

fn parse(source: &str, offset: usize) -> Result<Node, Fault> {
    let first = match yaml::parse(source, offset) {
        Err(fault) if !fault.over_limit => fault,
        parsed => return parsed,
    };
    let source = yaml::without_tab_indents(source);
    let is_text = |value: &str| {
        let risky = value.contains(": ")
            || value.contains(['{', '}', '[', ']', '*', '&', '!', '%', '@', '`'])
            || value.ends_with(':');
        risky
            && !value.starts_with(['"', '\''])
            && yaml::parse(&format!("key: {value}"), 0).is_err()
    };
    let repaired = yaml::parse_repaired(&source, offset, is_text)
        .unwrap_or_else(|| yaml::parse(&source, offset))?;
    // A value that was put in quotes can't run on to the next line.
    let runs_on = |node: &Node| {
        let raw = source
            .get(node.span.start - offset..node.span.end - offset)
            .unwrap_or_default();
        node.as_str().is_some()
            && raw
                .split_once('\n')
                .is_some_and(|(line, _)| is_text(line.trim()))
    };
    if repaired.entries().iter().any(|entry| runs_on(&entry.node)) {
        Err(first)
    } else {
        Ok(repaired)
    }
}
