//! The text of hook scripts: our block, and what can be told of other people's.

const PRE_COMMIT: &str = include_str!("../../../hooks/pre-commit");
const PRE_MERGE_COMMIT: &str = include_str!("../../../hooks/pre-merge-commit");
const RERUN_THIS_FILE: &str = include_str!("../../../hooks/parts/rerun-this-file.sh");
const RUN_KEPT_HOOK: &str = include_str!("../../../hooks/parts/run-kept-hook.sh");

const OPENING: &str = "# >>> persona-audit >>>\n";
const CLOSING: &str = "# <<< persona-audit <<<\n";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

pub const SHEBANG: &str = "#!/bin/sh\n";

/// The check as one command, for files that a team shares: it names no path on this machine.
pub const COMMAND: &str = r#""$(command -v persona-audit || git config --path persona-audit.program || echo persona-audit)" check --staged"#;

/// What runs before the check.
#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    Nothing,
    RestOfFile,
    KeptHook,
}

/// Our lines for the hook `name`, with the marks around them.
pub fn block(name: &str, before: Before) -> String {
    let script = if name == "pre-commit" {
        PRE_COMMIT
    } else {
        PRE_MERGE_COMMIT
    };
    let check = script
        .split_once(OPENING)
        .and_then(|(_, rest)| rest.strip_suffix(CLOSING))
        .unwrap_or_default();
    let part = match before {
        Before::Nothing => "# CHECK",
        Before::RestOfFile => RERUN_THIS_FILE,
        Before::KeptHook => RUN_KEPT_HOOK,
    };
    let lines = part
        .lines()
        .filter(|line| !line.starts_with("# shellcheck"))
        .map(|line| match line.strip_suffix("# CHECK") {
            Some(indent) => check
                .lines()
                .map(|line| format!("{indent}{line}\n"))
                .collect(),
            None => format!("{line}\n"),
        });
    format!("{OPENING}{}{CLOSING}", lines.collect::<String>())
}

/// A script that holds our block.
pub struct Marked<'a> {
    pub head: &'a str,
    pub before: Before,
    pub tail: &'a str,
}

impl<'a> Marked<'a> {
    pub fn find(script: &'a str) -> Option<Self> {
        let (head, rest) = script.split_once(OPENING)?;
        let (inside, tail) = rest.split_once(CLOSING)?;
        let signs = [
            ("PERSONA_AUDIT_RERUN", Before::RestOfFile),
            (".before-persona-audit", Before::KeptHook),
        ];
        let before = signs
            .into_iter()
            .find(|(sign, _)| inside.contains(sign))
            .map_or(Before::Nothing, |sign| sign.1);
        Some(Self { head, before, tail })
    }

    /// Whether the file is ours alone, so that removing the block removes the file.
    pub fn is_whole_file(&self) -> bool {
        self.before != Before::RestOfFile && self.head == SHEBANG && self.tail.trim().is_empty()
    }
}

/// The `#!` line, if any, and the rest.
pub fn split_shebang(script: &str) -> (&str, &str) {
    script.split_at(
        script
            .find('\n')
            .filter(|_| script.starts_with("#!"))
            .map_or(0, |end| end + 1),
    )
}

/// Whether shell lines can be put at the top of `script`.
pub fn is_shell(script: &str) -> bool {
    // Some scripts only start in the shell, and hand their own text to another language.
    let changes_language = script.contains(r#""$0" "$@""#) || script.contains(r#""$0" ${1+"#);
    let mut words = split_shebang(script).0.split(['!', '/', ' ', '\t', '\n']);
    // Git gives a text file with no `#!` line to the shell.
    let names_shell = !script.starts_with("#!") || words.any(|word| SHELLS.contains(&word));
    names_shell && !changes_language && !script.contains('\0')
}

fn commands(script: &str) -> impl Iterator<Item = &str> {
    script
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'))
}

/// Whether a line after `script` would never run.
pub fn always_leaves(script: &str) -> bool {
    commands(script).any(|line| match line.split_once(' ').unwrap_or((line, "")) {
        ("exit", _) => true,
        ("exec", rest) => !rest
            .trim_start_matches(|letter: char| letter.is_ascii_digit())
            .starts_with(['<', '>']),
        _ => false,
    })
}

/// Whether, under `sh -e`, a line can follow `script` without being skipped or hiding a failure.
pub fn is_plain_list(script: &str) -> bool {
    let mut words = commands(script).flat_map(|line| line.split([' ', '\t', ';']));
    !words.any(|word| {
        ["exit", "exec", "return", "cd", "set", "!", "\\"].contains(&word) || word.contains("&&")
    })
}

/// Whether `command` runs the check and ends with its status.
pub fn is_check(command: &str) -> bool {
    command
        .split_once(" check --staged")
        .is_some_and(|(program, options)| {
            let names_us = program
                .trim_end_matches(['"', '\'', ')'])
                .ends_with("persona-audit");
            names_us && !program.starts_with("echo ") && !options.contains(['|', ';', '&'])
        })
}

/// The line of `script` that runs the check and refuses the commit when it fails. A line that
/// can't be seen to do both does not count.
pub fn checking_line(script: &str, stops_on_failure: bool) -> Option<&str> {
    let mut stops = stops_on_failure || split_shebang(script).0.contains(" -e");
    let mut lines = commands(script)
        .filter(|line| !line.starts_with([' ', '\t']))
        .peekable();
    while let Some(line) = lines.next() {
        let guarded = [" || exit", " || exit 1", " || exit $?"]
            .iter()
            .find_map(|guard| line.strip_suffix(guard));
        let decides =
            guarded.is_some() || stops || line.starts_with("exec ") || lines.peek().is_none();
        if decides && is_check(guarded.unwrap_or(line)) {
            return Some(line);
        }
        if always_leaves(line) {
            return None;
        }
        stops = stops && !line.starts_with("set +e") || line.starts_with("set -e");
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_installed_is_the_script_that_can_be_copied_by_hand() {
        assert_eq!(
            format!("{SHEBANG}{}", block("pre-commit", Before::Nothing)),
            PRE_COMMIT
        );
        assert_eq!(
            format!("{SHEBANG}{}", block("pre-merge-commit", Before::Nothing)),
            PRE_COMMIT
        );
    }

    #[test]
    fn a_line_counts_only_if_its_failure_refuses_the_commit() {
        let counts = |script: &str| {
            checking_line(
                &script.replace("CHECK", "persona-audit check --staged"),
                false,
            )
            .is_some()
        };
        for script in [
            "CHECK",
            "a\nexec CHECK\nb",
            "CHECK || exit 1\nb",
            "set -eu\nCHECK\nb",
            "exec 1>&2\nCHECK",
        ] {
            assert!(counts(script), "{script}");
        }
        for script in [
            "# CHECK",
            "CHECK\nb",
            "CHECK || true",
            "CHECK | tee log",
            "exit 0\nCHECK",
            "exec a\nCHECK",
        ] {
            assert!(!counts(script), "{script}");
        }
        assert!(is_check(COMMAND));
    }
}
