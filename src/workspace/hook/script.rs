//! Our block in a hook script, and where it can go.

use std::borrow::Cow;

/// Each of git's hooks gets the same lines.
const WHOLE_SCRIPT: &str = include_str!("../../../hooks/pre-commit");
const RERUN_THIS_FILE: &str = include_str!("../../../hooks/parts/rerun-this-file.sh");
const RUN_KEPT_HOOK: &str = include_str!("../../../hooks/parts/run-kept-hook.sh");

const OPENING: &str = "# >>> persona-audit >>>\n";
const CLOSING: &str = "# <<< persona-audit <<<\n";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

pub const SHEBANG: &str = "#!/bin/sh\n";

/// What runs before the check.
#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    Nothing,
    RestOfFile,
    KeptHook,
}

/// Our lines, with the marks around them.
pub fn block(before: Before) -> String {
    let check = WHOLE_SCRIPT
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
    inside: &'a str,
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
        Some(Self {
            head,
            inside,
            before,
            tail,
        })
    }

    /// Whether its commands are those that this version writes.
    pub fn is_intact(&self) -> bool {
        commands(self.inside).eq(commands(&block(self.before)))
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

/// `script` as it was before an editor or `core.autocrlf` gave it CRLF line ends.
pub fn with_unix_line_ends(script: &str) -> Cow<'_, str> {
    let first_line = script.split_inclusive('\n').next().unwrap_or_default();
    if first_line.ends_with("\r\n") {
        script.replace("\r\n", "\n").into()
    } else {
        script.into()
    }
}

pub fn without_line(text: &str, unwanted: &str) -> String {
    let lines = text.split_inclusive('\n');
    lines.filter(|line| line.trim_end() != unwanted).collect()
}

pub fn names_shell(script: &str) -> bool {
    let mut words = split_shebang(script).0.split(['!', '/', ' ', '\t', '\n']);
    // Git gives a text file with no `#!` line to the shell.
    !script.starts_with("#!") || words.any(|word| SHELLS.contains(&word))
}

/// Whether shell lines can be put at the top of `script`.
pub fn is_shell(script: &str) -> bool {
    // Some scripts only start in the shell, and hand their own text to another language.
    let changes_language = script.contains(r#""$0" "$@""#) || script.contains(r#""$0" ${1+"#);
    names_shell(script) && !changes_language && !script.contains('\0')
}

fn commands(script: &str) -> impl Iterator<Item = &str> {
    script
        .lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'))
}
