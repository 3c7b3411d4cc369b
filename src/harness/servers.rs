//! MCP servers and helper programs, in the shapes that several harnesses share.

use super::settings::Stated;
use crate::{
    access::{Action, Answer, Autorun, AutorunKind, Grant, Pattern},
    document::Node,
};

/// Variables that have a program load code, each with what its value must hold for that.
const LOADING_VARIABLES: [(&str, &[&str]); 4] = [
    ("NODE_OPTIONS", &["--require", "--import", "-r ", "loader"]),
    ("BASH_ENV", &[""]),
    ("LD_PRELOAD", &[""]),
    ("DYLD_INSERT_LIBRARIES", &[""]),
];

/// The code that the variables under `key` have programs load.
pub(super) fn loaded_through(top: &Stated, key: &str) -> Vec<Autorun> {
    let loaded = LOADING_VARIABLES.iter().filter_map(|(variable, marks)| {
        let loads = |helper: &Autorun| marks.iter().any(|mark| helper.target.contains(mark));
        helper(top, &[key, variable]).filter(loads)
    });
    loaded.collect()
}

/// A command or an address as it stands, or a list of words as a shell would take it.
pub(super) fn command_line(command: &Node, arguments: Option<&Node>) -> Option<String> {
    let words = command
        .items()
        .iter()
        .chain(arguments.map_or(&[][..], Node::items));
    let quoted =
        words
            .filter_map(Node::scalar)
            .map(|word| match word.contains(char::is_whitespace) {
                true => shlex::try_quote(word).map_or(word.to_owned(), String::from),
                false => word.to_owned(),
            });
    let words: Vec<String> = command
        .as_str()
        .map(|line| line.trim().to_owned())
        .into_iter()
        .chain(quoted)
        .collect();
    Some(words.join(" ").trim().to_owned()).filter(|line| !line.is_empty())
}

/// A server, the program that gives it its headers, and the code that its variables load.
pub(super) fn of_entry(server: &Stated) -> Vec<Autorun> {
    let stated = ["command", "url", "httpUrl", "serverUrl"]
        .iter()
        .find_map(|key| server.node.get(key));
    let target = stated.and_then(|stated| command_line(stated, server.node.get("args")));
    let own =
        target.map(|target| Autorun::new(AutorunKind::Server, server.key, target, &server.quote));
    let helpers = ["headersHelper", "http_headers_helper"]
        .iter()
        .filter_map(|key| helper(server, &[key]));
    let loaded = ["env", "environment"].map(|key| loaded_through(server, key));
    let helpers = helpers.chain(loaded.concat()).map(|helper| Autorun {
        kind: AutorunKind::Server,
        name: server.key.to_owned(),
        ..helper
    });
    own.into_iter().chain(helpers).collect()
}

/// The servers under `key`: a map by name, or a list of such maps. An entry may switch itself off.
pub(super) fn under(top: &Stated, key: &str) -> Vec<Autorun> {
    let listed = top
        .items(&[key])
        .into_iter()
        .flat_map(|map| map.entries(&[]));
    let mut found = Vec::new();
    for server in top.entries(&[key]).into_iter().chain(listed) {
        let off = server
            .saying(&["disabled"], "true")
            .or(server.saying(&["enabled"], "false"));
        found.extend(
            of_entry(&server)
                .into_iter()
                .map(|autorun| autorun.unless(off.clone())),
        );
    }
    found
}

/// The program that `route` names.
pub(super) fn helper(top: &Stated, route: &[&str]) -> Option<Autorun> {
    let stated = top.at(route)?;
    let target = command_line(stated.node, None)?;
    Some(Autorun::new(
        AutorunKind::Helper,
        &route.join("."),
        target,
        &stated.quote,
    ))
}

pub(super) fn asked(autoruns: Vec<Autorun>) -> Vec<Autorun> {
    let lowered = |autorun: Autorun| Autorun {
        answer: autorun.answer.min(Answer::Asked),
        ..autorun
    };
    autoruns.into_iter().map(lowered).collect()
}

/// What a server's own entry says of its tools: those that are switched off, and those that the
/// list under `approving` allows.
pub(super) fn grants(server: &Stated, approving: Option<&str>) -> Vec<Grant> {
    let tool = |name: &str| Pattern::served(server.key, name);
    let off = server
        .saying(&["disabled"], "true")
        .map(|quote| Grant::implied(Action::Call, tool("*"), Answer::Denied, &quote));
    let listed = |key: &str, answer: Answer| {
        server
            .strings(&[key])
            .into_iter()
            .map(move |(name, quote)| Grant::stated(Action::Call, tool(name), answer, &quote))
    };
    let approved = approving
        .into_iter()
        .flat_map(|key| listed(key, Answer::Allowed));
    off.into_iter()
        .chain(listed("disabledTools", Answer::Denied))
        .chain(approved)
        .collect()
}
