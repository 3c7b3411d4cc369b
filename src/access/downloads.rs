//! Command lines that run what they download, or install whatever is newest.

use super::command_line::words;
use crate::document::{Span, file_name};
use tree_sitter::{Node, Parser};

const DOWNLOADERS: [&str; 6] = [
    "curl",
    "wget",
    "iwr",
    "irm",
    "invoke-webrequest",
    "invoke-restmethod",
];
const SHELLS: [&str; 8] = [
    "sh",
    "bash",
    "zsh",
    "dash",
    "ksh",
    "fish",
    "pwsh",
    "powershell",
];
const INTERPRETERS: [&str; 12] = [
    "python", "python3", "node", "deno", "bun", "ruby", "perl", "php", "eval", "source", ".", "iex",
];

/// A program's name with its arguments, less the variables and wrappers before it.
fn invocation(command: &str) -> Vec<String> {
    let is_wrapper = |word: &String| {
        word.contains('=')
            || word.starts_with('-')
            || ["sudo", "env", "exec", "command", "nohup", "xargs"].contains(&file_name(word))
    };
    let mut words: Vec<String> = words(command).into_iter().skip_while(is_wrapper).collect();
    if let Some(program) = words.first_mut() {
        let name = file_name(program).to_lowercase();
        *program = name
            .trim_end_matches(".exe")
            .replace("invoke-expression", "iex");
    }
    words
}

fn interprets(program: &str) -> bool {
    SHELLS.contains(&program) || INTERPRETERS.contains(&program)
}

/// Whether it takes its program from standard input.
fn runs_its_input(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else {
        return false;
    };
    let mut own = arguments
        .iter()
        .take_while(|word| !["-", "-s", "--"].contains(&word.as_str()));
    interprets(program) && own.all(|word| word.starts_with('-'))
}

fn is_download(words: &[String]) -> bool {
    match words {
        [program, command, ..] if program == "gh" => command == "api",
        [program, ..] => DOWNLOADERS.contains(&program.as_str()),
        [] => false,
    }
}

/// Whether a word is replaced by a download, as `$(curl …)` is.
fn is_substitution(word: &str) -> bool {
    let inner = ["$(", "<(", "`", "("]
        .iter()
        .find_map(|opening| word.strip_prefix(opening));
    inner.is_some_and(|inner| is_download(&invocation(inner)))
}

/// Whether a one-line program in another language both fetches and evaluates.
fn evaluates_download(code: &str) -> bool {
    const FETCHING: [&str; 5] = [
        "urlopen",
        "requests.get",
        "fetch(",
        "downloadstring",
        "file_get_contents",
    ];
    let code = code.to_ascii_lowercase();
    // A method of that name, as in `pattern.exec`, is another thing.
    let mut names = code.split(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter));
    FETCHING.iter().any(|call| code.contains(call))
        && names.any(|name| ["eval", "exec", "iex", "invoke-expression"].contains(&name))
}

/// Where `script` first hands a download to an interpreter.
pub fn runs_download(script: &str) -> Option<Span> {
    let lower = script.to_ascii_lowercase();
    if !DOWNLOADERS
        .iter()
        .chain(&[" http", "\"http", "'http", "gh api"])
        .any(|word| lower.contains(word))
    {
        return None;
    }
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let tree = parser.parse(script, None)?;
    let mut search = Search {
        script,
        saved: Vec::new(),
    };
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        if search.is_it(node) {
            return Some(node.byte_range());
        }
        pending.extend(children(node).into_iter().rev());
    }
    None
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

struct Search<'a> {
    script: &'a str,
    /// The files that earlier commands downloaded to, and as `$NAME` the variables.
    saved: Vec<String>,
}

impl Search<'_> {
    fn words(&self, node: Node) -> Vec<String> {
        let command = node.child_by_field_name("body").unwrap_or(node);
        invocation(&self.script[command.byte_range()])
    }

    fn is_it(&mut self, node: Node) -> bool {
        match node.kind() {
            "pipeline" => {
                // A redirection takes the commands before it into one stage.
                let stages = children(node)
                    .into_iter()
                    .map(|stage| self.words(last_command(stage)));
                stages
                    .skip_while(|stage| !is_download(stage))
                    .any(|stage| runs_its_input(&stage))
            }
            "command" => self.is_command_it(&self.words(node)),
            "variable_assignment" => {
                let (name, value) = self.script[node.byte_range()]
                    .split_once('=')
                    .unwrap_or_default();
                if is_substitution(value.trim_start_matches('"')) {
                    self.saved
                        .extend([format!("${name}"), format!("${{{name}}}")]);
                }
                false
            }
            _ => false,
        }
    }

    fn is_command_it(&mut self, words: &[String]) -> bool {
        let Some((program, arguments)) = words.split_first() else {
            return false;
        };
        if is_download(words) {
            let is_output = |flag: &str| {
                flag == "--output"
                    || !flag.starts_with("--")
                        && flag.starts_with('-')
                        && flag.ends_with(['o', 'O'])
            };
            let outputs = arguments.windows(2).filter(|pair| is_output(&pair[0]));
            self.saved
                .extend(outputs.map(|pair| file_name(&pair[1]).to_owned()));
            return false;
        }
        let is_code =
            |word: &&String| !word.starts_with('-') && !["run", "<<<"].contains(&word.as_str());
        let Some(code) = arguments
            .iter()
            .find(is_code)
            .filter(|_| interprets(program) || program == "uv")
        else {
            return false;
        };
        is_substitution(code)
            || evaluates_download(code)
            || code.starts_with("https://")
            || code.starts_with("http://")
            || self.saved.iter().any(|file| file == file_name(code))
            || SHELLS.contains(&program.as_str())
                && code.contains(' ')
                && runs_download(code).is_some()
    }
}

fn last_command(mut node: Node) -> Node {
    while node.kind() != "command"
        && let Some(inner) = node.child_by_field_name("body").or(children(node).pop())
    {
        node = inner;
    }
    node
}

/// The package or image that `command` installs with no version. `npx` takes a project's own copy
/// first, so a bare name only counts where `is_never_local`.
pub fn unpinned_package(command: &str, is_never_local: bool) -> Option<String> {
    const LAUNCHERS: [&[&str]; 7] = [
        &["npx"],
        &["bunx"],
        &["pnpm", "dlx"],
        &["yarn", "dlx"],
        &["uvx"],
        &["pipx", "run"],
        &["docker", "run"],
    ];
    let words = invocation(command);
    let launcher = LAUNCHERS.iter().find(|launcher| {
        words
            .get(..launcher.len())
            .is_some_and(|start| start == **launcher)
    })?;
    let arguments = &words[launcher.len()..];
    let is_docker = launcher[0] == "docker";
    let takes_value = |flag: &String| match is_docker {
        true => {
            flag.starts_with('-')
                && !flag.contains('=')
                && !["-i", "-t", "-it", "-d", "--rm", "--init"].contains(&flag.as_str())
        }
        false => ["--python", "--with", "--registry"].contains(&flag.as_str()),
    };
    let is_package = |at: &usize| {
        !arguments[*at].starts_with('-') && (*at == 0 || !takes_value(&arguments[at - 1]))
    };
    let package = &arguments[(0..arguments.len()).find(is_package)?];
    let version = file_name(package).split_once(if is_docker {
        &[':', '@'][..]
    } else {
        &['@', '=', '#']
    });
    let is_installed = is_never_local
        || !["npx", "bunx"].contains(&launcher[0])
        || arguments.iter().any(|word| word == "-y");
    let is_unpinned = match version {
        Some((_, version)) => ["latest", "next"].contains(&version),
        None => is_installed && !package.starts_with(['.', '/', '$']) && package != "tsx",
    };
    is_unpinned.then(|| package.clone())
}
