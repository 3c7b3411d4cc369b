//! The check as one line of somebody's script or configuration.

use super::shell;

/// For files that a team shares: it names no path on this machine.
pub const COMMAND: &str = r#""$(command -v persona-audit || git config --path persona-audit.program || echo persona-audit)" check --staged"#;

/// Whether `command` is the check and nothing else.
pub fn is_check(command: &str) -> bool {
    let command = command.strip_prefix("exec ").unwrap_or(command);
    let command = command.replacen(COMMAND, "persona-audit check --staged", 1);
    if command.contains(['|', ';', '&', '\n', '`']) {
        return false;
    }
    match shlex::split(&command).as_deref() {
        Some([program, check, staged, options @ ..]) => {
            let name = program.rsplit('/').next().unwrap_or_default();
            name.trim_end_matches(".exe") == "persona-audit"
                && [check, staged] == ["check", "--staged"]
                && leave_the_verdict_alone(options)
        }
        _ => false,
    }
}

/// Others, such as `--help` and `-C`, would judge something else or nothing.
pub fn leave_the_verdict_alone(options: &[String]) -> bool {
    const KNOWN: [&str; 8] = [
        "--agents",
        "--color",
        "--config",
        "--format",
        "--output",
        "--verbose",
        "-o",
        "-v",
    ];
    let mut flags = options.iter().filter(|word| word.starts_with('-'));
    flags.all(|flag| KNOWN.contains(&flag.split('=').next().unwrap_or_default()))
}

/// The command of `script` that runs the check and refuses the commit when it fails. One that
/// can't be seen to do both does not count.
pub fn checking_line(script: &str, mut stops_on_failure: bool) -> Option<&str> {
    let statements = shell::statements(script)?;
    for (index, statement) in statements.iter().enumerate() {
        let guarded = [" || exit", " || exit 1", " || exit $?"]
            .iter()
            .find_map(|guard| statement.text.strip_suffix(guard));
        let is_last = index + 1 == statements.len() || statement.text.starts_with("exec ");
        let command = guarded.unwrap_or(statement.text);
        if is_check(command) && (guarded.is_some() || stops_on_failure || is_last) {
            return Some(command);
        }
        if !statement.goes_on {
            return None;
        }
        stops_on_failure |= statement.text.starts_with("set -e");
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(script: &str) -> bool {
        ["persona-audit check --staged", COMMAND]
            .iter()
            .any(|check| checking_line(&script.replace("CHECK", check), false).is_some())
    }

    #[test]
    fn a_line_counts_if_it_is_reached_and_its_failure_refuses_the_commit() {
        for script in [
            "CHECK",
            "CHECK --format=json # why",
            "a\nexec CHECK\nb",
            "CHECK || exit 1\nb",
            "set -euo pipefail\nCHECK\nb",
            "exec 1>&2\nCHECK",
            "a || exit\nif b; then exit 3; fi\n(cd web && c)\nCHECK",
        ] {
            assert!(counts(script), "{script}");
        }
    }

    /// Over every arrangement of these lines, with the real shell as the judge.
    #[cfg(unix)]
    #[test]
    fn a_script_that_counts_never_passes_a_failed_check() {
        let lines = [
            ":",
            "set -e",
            "set +e",
            "false || exit",
            "false||exit 0",
            "true && exit",
            "exec true",
            "trap 'exit 0' EXIT",
            "leave() { exit 0; }; leave",
            "(exit 0)",
            "way=exit; $way 0",
        ];
        let mut counted = 0;
        for check in [
            "CHECK",
            "CHECK || exit",
            "CHECK\ntrue",
            "CHECK &",
            "CHECK; true",
        ] {
            for (first, second) in lines.iter().flat_map(|it| lines.map(|other| (it, other))) {
                let script = format!("{first}\n{second}\n{check}");
                if counts(&script) {
                    let mut shell = std::process::Command::new("sh");
                    shell.args(["-c", &script.replace("CHECK", "false")]);
                    assert!(!shell.status().unwrap().success(), "{script}");
                    counted += 1;
                }
            }
        }
        assert!(counted > 0);
    }

    #[test]
    fn no_other_line_counts() {
        for script in [
            "# CHECK",
            "echo CHECK",
            "CHECK\nb",
            "CHECK &",
            "CHECK --help",
            "! CHECK",
            "CHECK || true",
            "CHECK | tee log",
            "a || CHECK",
            "a \\\nCHECK",
            "exit 0\nCHECK",
            "a||exit 0\nCHECK",
            "a && exit\nCHECK",
            "exec a\nCHECK",
            ". ./other\nCHECK",
            "trap 'exit 0' EXIT\nCHECK",
            "export GIT_INDEX_FILE=other\nCHECK",
            "set -e\nset +e\nCHECK\nb",
            "if a; then\nCHECK || exit\nfi",
            "f() {\nCHECK || exit\n}",
            "cat <<END\nCHECK || exit\nEND\n",
        ] {
            assert!(!counts(script), "{script}");
        }
    }
}
