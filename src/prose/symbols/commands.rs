//! Whether a line that prose quotes is a shell command. It may be a fragment that no shell would take.

use super::lists::{List, lists_of};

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

pub(super) fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
        && word.ends_with(char::is_lowercase)
        && !word.contains('-')
}
