//! An agent's file.

use super::{facts::FACTS, names, template};
use crate::{
    access::Pattern,
    document::{Fault, Node, Passage, front_matter, salvage, yaml},
    harness::{
        definition::Definition,
        facts::MCP,
        format::{Component, Format, Input, Kind, Place},
        limits,
        vocabulary::meant_by,
    },
    model::Capabilities,
};

pub const FORMAT: Format = Format::new(
    Kind::Agent,
    |path| {
        Place::under(path, ".gemini/agents/")
            .or_else(|| Place::under(path, ".gemini/agent/"))?
            .ending_in(&["md"])
    },
    load,
)
.starting();

const KEYS: &str =
    "kind name description display_name tools mcp_servers model temperature max_turns timeout_mins";
const REMOTE_KEYS: &str = "kind name description display_name agent_card_url agent_card_json auth";

fn load(input: &Input) -> Result<Vec<Component>, Fault> {
    // A leading underscore is the documented way to switch an agent off.
    if input.is_documentation() || input.place.name.starts_with('_') {
        return Ok(Vec::new());
    }
    let ((keys, body), fault) = match header(input) {
        Ok(parts) => (parts, None),
        Err(fault) if fault.over_limit => return Err(fault),
        Err(fault) => (salvage::markdown(input.text()), Some(fault)),
    };
    let listed = if keys.is_list() {
        keys.items()
    } else {
        std::slice::from_ref(&keys)
    };
    let agents = listed.iter().map(|keys| {
        let mut agent = Definition::new(
            &FACTS,
            input.source,
            input.stem(),
            keys.clone(),
            body.clone(),
        );
        agent.reject_utf16();
        if let Some(fault) = &fault {
            agent.reject(fault.span.clone(), &fault.message, fault.help.clone());
        }
        validate(&mut agent, keys, is_remote(keys));
        if is_remote(keys) {
            agent.offer.add(
                Capabilities::ALL,
                "it runs elsewhere, so its tools are unknown",
                agent.span.clone(),
            );
        } else {
            offer(&mut agent, keys);
            require_known_inputs(&mut agent);
        }
        agent.into()
    });
    Ok(agents.collect())
}

pub fn is_remote(keys: &Node) -> bool {
    keys.text_of("kind") == Some("remote") || keys.get("agent_card_url").is_some()
}

fn header(input: &Input) -> Result<(Node, Passage), Fault> {
    let text = input.text();
    let refuse = |cause: &str, help: &str| Err(Fault::new(0..0, cause, help));
    if input.place.is_nested()
        || input.place.folder == ".gemini/agent/"
        || !input.place.name.ends_with(".md")
    {
        return refuse(
            "it opens only `.md` files directly in .gemini/agents",
            "move or rename the file",
        );
    } else if input.is_link {
        return refuse("it skips symbolic links", "put the file itself here");
    } else if text.had_bom {
        return refuse(
            "the file starts with a byte-order mark",
            "save it as UTF-8 without one",
        );
    }
    let split = text
        .starts_with("---\n")
        .then(|| front_matter::split_from(text, 0, |line| line.starts_with("---")));
    let Some(split) = split.flatten() else {
        return refuse(
            "its front matter is not between two lines of exactly `---`, from line 1",
            "remove any text or spaces around them",
        );
    };
    let keys = yaml::parse(&text[split.header.clone()], split.header.start).and_then(Node::checked);
    let keys = keys.map_err(|fault| Fault {
        message: format!("of its front matter: {}", fault.message),
        ..fault
    })?;
    if split.body.start > split.header.end + 4 {
        return Err(Fault::new(
            split.header.end..split.body.start,
            "text after the closing `---` empties its prompt",
            "remove it",
        ));
    }
    Ok((keys, Passage::verbatim(text, split.body)))
}

fn validate(agent: &mut Definition, keys: &Node, is_remote: bool) {
    agent.require_text(if is_remote {
        &["name"]
    } else {
        &["name", "description"]
    });
    if !agent
        .name
        .bytes()
        .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
    {
        agent.reject(
            agent.span.clone(),
            "its `name` is not a slug",
            "use only lower-case letters, digits, `-` and `_`",
        );
    }
    for entry in keys.entries() {
        let (key, node) = (entry.key.as_str(), &entry.node);
        let wanted = match key {
            _ if !(if is_remote { REMOTE_KEYS } else { KEYS })
                .split(' ')
                .any(|known| known == key) =>
            {
                let help = format!("remove it; the keys are {}", KEYS.replace(' ', ", "));
                return agent.reject(
                    entry.key_span.clone(),
                    &format!("it does not know the key `{key}`"),
                    help,
                );
            }
            "tools" if !node.is_list() => "a list",
            "max_turns" | "timeout_mins" if node.as_count().is_none() => "a whole number above 0",
            "temperature" if node.as_number().is_none() => "a number",
            "model" | "display_name" if node.as_str().is_none() => "text",
            "mcp_servers" if !node.is_map() => "a map",
            "kind" if !matches!(node.as_str(), Some("local" | "remote")) => "local or remote",
            _ => continue,
        };
        agent.reject(
            entry.span(),
            &format!("`{key}` is not {wanted}"),
            format!("make it {wanted}"),
        );
    }
    if !is_remote && agent.prompt[0].is_blank() {
        agent.reject(
            agent.span.clone(),
            "its body is empty",
            "write the agent's instructions below the front matter",
        );
    }
}

fn require_known_inputs(agent: &mut Definition) {
    let prompt = &agent.prompt[0];
    let Some(input) = template::unknown_inputs(&prompt.text).next() else {
        return;
    };
    let typed = &prompt.text[input.clone()];
    let cause = format!("it takes `{typed}` for an input that nobody supplies");
    let help = format!(
        "write `{}`, which it leaves alone",
        template::escaped(typed)
    );
    agent.reject(prompt.locate(&agent.source.text, &input), &cause, help);
}

fn offer(agent: &mut Definition, keys: &Node) {
    let source = agent.source.clone();
    let Some(tools) = keys.get("tools").filter(|tools| !tools.is_null()) else {
        agent
            .offer
            .add(FACTS.offerable, "no `tools` list", agent.span.clone());
        return agent.remarks.push(agent.no_limit());
    };
    for (name, span) in limits::names(&source.text, tools, |letter| letter == ',') {
        match names::capabilities_of(name) {
            _ if name == "*" => agent.offer.add(FACTS.offerable, "`tools` holds `*`", span),
            Some(grants) => agent
                .offer
                .add_tool(name, Some(grants), &names::targets(name), &span),
            None => {
                // The agent does not load, and is compared by what it was meant to get.
                agent.offer.extend(
                    meant_by(name).unwrap_or_default() & FACTS.offerable,
                    &Pattern::ANY,
                );
                agent.offer.add_tool(name, None, &Pattern::ANY, &span);
                agent.reject(
                    span,
                    &format!("it does not know the tool `{name}`"),
                    FACTS.limit_advice,
                );
            }
        }
    }
    if let Some(other) = tools.items().iter().find(|item| item.as_str().is_none()) {
        agent.reject(
            other.span.clone(),
            "`tools` holds more than names",
            FACTS.limit_advice,
        );
    }
    for server in keys.entries_at(&["mcp_servers"]) {
        agent.offer.extend(MCP, &Pattern::served(&server.key, "*"));
        agent.offer.explain(
            MCP,
            "`mcp_servers` adds its tools".to_owned(),
            server.key_span.clone(),
        );
    }
}
