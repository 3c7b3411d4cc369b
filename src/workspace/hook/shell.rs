//! What can be told of other people's shell scripts without running them.

use tree_sitter::{Node, Parser};

/// Commands that can end the script, or change what a later line means or where it runs.
const DIVERTING: [&str; 20] = [
    ".", "alias", "builtin", "cd", "chdir", "command", "enable", "eval", "exec", "exit", "hash",
    "kill", "logout", "popd", "pushd", "return", "set", "source", "time", "trap",
];

/// The starts of the variables that steer git or a hook manager.
const STEERING: [&str; 7] = [
    "GIT_",
    "HUSKY",
    "LEFTHOOK",
    "PERSONA_AUDIT",
    "PRE_COMMIT",
    "PREK_",
    "SKIP",
];

/// One top-level command of a script, with all that is nested in it.
pub struct Statement<'a> {
    pub text: &'a str,
    /// It either fails the script or leaves the next statement to run as written.
    pub goes_on: bool,
}

/// `None` if `script` is not valid shell.
pub fn statements(script: &str) -> Option<Vec<Statement<'_>>> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let tree = parser.parse(script, None)?;
    let root = tree.root_node();
    if root.has_error() {
        return None;
    }
    let mut statements = Vec::new();
    for node in root.named_children(&mut root.walk()) {
        if node.kind() == "comment" {
            continue;
        }
        let ampersand = node.next_sibling().filter(|next| next.kind() == "&");
        statements.push(Statement {
            text: &script[node.start_byte()..ampersand.unwrap_or(node).end_byte()],
            goes_on: goes_on(node, script),
        });
    }
    Some(statements)
}

fn goes_on(statement: Node, script: &str) -> bool {
    let mut pending = vec![statement];
    while let Some(node) = pending.pop() {
        let text = &script[node.byte_range()];
        let is_harmless = match node.kind() {
            // These run in a process of their own.
            "subshell" | "command_substitution" => continue,
            "command" => is_harmless_command(node, script),
            "variable_assignment" => !STEERING.iter().any(|start| text.starts_with(start)),
            "unset_command" => !text.contains("GIT_"),
            "function_definition" => !text.contains("persona-audit"),
            _ => true,
        };
        if !is_harmless {
            return false;
        }
        pending.extend(node.named_children(&mut node.walk()));
    }
    true
}

fn is_harmless_command(command: Node, script: &str) -> bool {
    let start = command.child_by_field_name("name").unwrap_or(command);
    let Some(words) = shlex::split(&script[start.start_byte()..command.end_byte()]) else {
        return false;
    };
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let follows_failure = command.prev_sibling().is_some_and(|it| it.kind() == "||");
    match words[..] {
        ["exit"] | ["exit", "$?"] => follows_failure,
        ["exit", status] => status.parse::<u8>().is_ok_and(|status| status != 0),
        // With only redirections, it replaces nothing.
        [] | ["exec"] | ["command", "-v", ..] => true,
        ["set", ref options @ ..] => options.iter().all(|option| is_strict_option(option)),
        // A variable could name any command, but a path names a program.
        [name, ..] => {
            name.contains('/') || !DIVERTING.contains(&name) && !name.contains(['$', '`'])
        }
    }
}

fn is_strict_option(option: &str) -> bool {
    match option.strip_prefix('-') {
        Some(letters) => letters.chars().all(|letter| "Eeouvx".contains(letter)),
        None => ["errexit", "nounset", "pipefail", "xtrace"].contains(&option),
    }
}

pub fn always_goes_on(script: &str) -> bool {
    statements(script).is_some_and(|all| all.iter().all(|statement| statement.goes_on))
}

/// Whether, under `sh -e`, a line can follow `script` without being skipped or hiding a failure.
pub fn can_be_followed(script: &str) -> bool {
    // `-e` overlooks these failures, which count only as the script's last status.
    let fails_quietly = |last: &Statement| last.text.contains("&&") || last.text.contains("! ");
    always_goes_on(script)
        && statements(script).is_some_and(|all| !all.last().is_some_and(fails_quietly))
        && !script.trim_end().ends_with('\\')
}

/// The last statement, which gives the script its status, if nothing before it can end the script.
pub fn ending(script: &str, is_known: impl Fn(&str) -> bool) -> Option<&str> {
    let all = statements(script)?;
    let (last, before) = all.split_last()?;
    let is_reached = before.iter().all(|it| it.goes_on || is_known(it.text));
    is_reached.then_some(last.text)
}
