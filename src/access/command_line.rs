//! A command line as the commands in it, by tree-sitter's grammar for Bash.

use tree_sitter::{Node, Parser};

/// Bytes that make a line more than plain words, as a class of a regular expression.
pub const SYNTAX: &str = r#";&|<>()$`"'\\#{}"#;

#[derive(Debug, Default, PartialEq)]
pub struct CommandLine {
    /// Each command with its variables and without its redirections, substituted ones included.
    pub commands: Vec<String>,
    /// The files that it redirects output to.
    pub writes: Vec<String>,
    /// Whether it is only words and quotes, joined by `&&`, `||`, `;` or `|`.
    pub is_plain: bool,
}

impl CommandLine {
    /// `None` for a line that Bash would refuse.
    pub fn parse(line: &str) -> Option<Self> {
        // A simple request is its own only command, whatever its first word means to a shell.
        if !line.contains(|letter: char| SYNTAX.contains(letter) || letter.is_control()) {
            let words = line.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            return Some(Self {
                commands: vec![words],
                writes: Vec::new(),
                is_plain: true,
            });
        }
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()?;
        let tree = parser
            .parse(line, None)
            .filter(|tree| !tree.root_node().has_error())?;
        let mut parsed = Self {
            is_plain: true,
            ..Self::default()
        };
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            parsed.take(node, line);
            pending.extend(parts(node).into_iter().rev());
        }
        Some(parsed).filter(|parsed| !parsed.commands.is_empty())
    }

    fn take(&mut self, node: Node, line: &str) {
        const PLAIN: [&str; 11] = [
            "program",
            "list",
            "pipeline",
            "command",
            "command_name",
            "word",
            "number",
            "string",
            "string_content",
            "raw_string",
            "concatenation",
        ];
        let text = |node: Node| &line[node.byte_range()];
        self.is_plain &= PLAIN.contains(&node.kind());
        match node.kind() {
            "command" => {
                let words = parts(node)
                    .into_iter()
                    .filter(|part| !part.kind().ends_with("_redirect"));
                self.commands
                    .push(words.map(text).collect::<Vec<_>>().join(" "));
            }
            "declaration_command" | "unset_command" | "test_command" => {
                self.commands.push(text(node).to_owned())
            }
            "file_redirect" => {
                let Some(file) = node.child_by_field_name("destination") else {
                    return;
                };
                let operator = &line[node.start_byte()..file.start_byte()];
                let is_descriptor = operator.trim_end().ends_with('&') && file.kind() == "number";
                if operator.contains('>') && !is_descriptor && text(file) != "/dev/null" {
                    self.writes.push(unquoted(text(file)));
                }
            }
            _ => {}
        }
    }
}

fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

/// The words as the program gets them.
pub fn words(command: &str) -> Vec<String> {
    shlex::split(command).unwrap_or_else(|| vec![command.to_owned()])
}

pub fn unquoted(command: &str) -> String {
    words(command).join(" ")
}

/// The arguments of a program that name files.
pub fn files<'a>(program: &str, arguments: &'a [String]) -> Vec<&'a str> {
    let arguments = arguments.iter().map(String::as_str);
    let is_option = |word: &&str| word.starts_with('-');
    // A number is an option's value.
    let operands = arguments
        .clone()
        .filter(|word| !is_option(word) && word.parse::<u64>().is_err());
    match program {
        "find" => arguments.take_while(|word| !is_option(word)).collect(),
        "grep" | "sed" => operands.skip(1).collect(),
        _ => operands.collect(),
    }
}

/// The words of each command in a script. Where it is no Bash, each line is taken for one command.
pub fn commands_in(script: &str) -> Vec<Vec<String>> {
    let by_lines = || {
        script
            .replace("\\\n", " ")
            .lines()
            .map(str::to_owned)
            .collect()
    };
    let commands: Vec<String> =
        CommandLine::parse(script).map_or_else(by_lines, |parsed| parsed.commands);
    let loosely = |command: &str| command.split_whitespace().map(str::to_owned).collect();
    commands
        .iter()
        .map(|command| shlex::split(command).unwrap_or_else(|| loosely(command)))
        .collect()
}
