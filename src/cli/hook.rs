use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::POLICY_SETTING,
    error::{Error, Result},
    report::printable,
    snapshot::Repository,
    workspace::hook::{self, Changed, Options, ServerHook, State, Status, ToCommit},
};
use owo_colors::OwoColorize;
use std::fmt::Write;
use std::{
    io,
    thread::{self, JoinHandle},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// Manage the pre-receive hook of a repository that is pushed to
    #[arg(long, global = true)]
    server: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check each commit, merge and applied patch; hooks that are there keep running
    Install(Reach),
    /// Remove the check, and restore the hooks that were there
    Uninstall(Reach),
    /// Say whether the check will really run; exit 1 if not, or if that can't be told
    Status,
}

#[derive(clap::Args)]
struct Reach {
    /// Also change a hooks folder that other repositories use
    #[arg(long)]
    shared: bool,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let repository = &Repository::open(context.folder())?;
    if let (Action::Install(_), Some(policy)) = (&arguments.action, &context.policy_path) {
        let path =
            std::path::absolute(policy).map_err(|error| Error::file("find", policy, error))?;
        repository.set_path_setting(POLICY_SETTING, &path)?;
    }
    let (text, is_done) = match arguments.action {
        action if arguments.server => on_server(&ServerHook::of(repository)?, &action)?,
        Action::Install(Reach { shared }) => {
            let changed = hook::install(repository, Options { shared })?;
            (
                installed(&changed) + &commit_advice(&changed),
                changed.status.will_run(),
            )
        }
        Action::Uninstall(Reach { shared }) => {
            let changed = hook::uninstall(repository, Options { shared })?;
            (uninstalled(&changed), !changed.status.may_run())
        }
        Action::Status => {
            let status = hook::status(repository)?;
            (states(&status), status.will_run())
        }
    };
    context.emit_styled(&text)?;
    Ok(Outcome::failed_if(!is_done))
}

/// What to print, and whether the hook is as it was asked to be.
fn on_server(hook: &ServerHook, action: &Action) -> Result<(String, bool)> {
    match action {
        Action::Install(Reach { shared }) => hook.install(*shared)?,
        Action::Uninstall(Reach { shared }) => hook.uninstall(*shared)?,
        Action::Status => {}
    }
    let (will_run, is_wanted) = (hook.will_run(), !matches!(action, Action::Uninstall(_)));
    let mut text = match will_run {
        true => format!(
            "pre-receive: {} ({})\n",
            "will run".green().bold(),
            printable(&hook.path.to_string_lossy())
        ),
        false => format!("pre-receive: {}\n", "will not run".red().bold()),
    };
    if is_wanted && !will_run {
        text += &format!(
            "  {} run `persona-audit hook install --server`\n",
            "help:".bold()
        );
    }
    Ok((text, will_run == is_wanted))
}

/// Says on standard error that the hook is off, where someone would want to know.
pub struct Reminder(io::Result<JoinHandle<Option<String>>>);

impl Reminder {
    /// Finding out takes several calls to git, so it is done beside the command's own work.
    pub fn start(context: &Context) -> Self {
        let context = context.clone();
        Self(thread::Builder::new().spawn(move || hook::reminder(&context.work_tree().ok()?)))
    }

    pub fn print(self) {
        if let Ok(Ok(Some(reminder))) = self.0.map(JoinHandle::join) {
            let label = "persona-audit:".yellow().bold().to_string();
            context::remark(&format!("{label} {}\n", printable(&reminder)));
        }
    }
}

pub fn installed(changed: &Changed) -> String {
    actions(changed) + &states(&changed.status)
}

fn uninstalled(changed: &Changed) -> String {
    let mut out = actions(changed);
    for (name, state) in &changed.status.hooks {
        let (verdict, detail) = match state {
            State::Runs { through } => ("still runs", through),
            State::Unknown { why, .. } => ("may still run", why),
            State::Idle { .. } => continue,
        };
        let (verdict, detail) = (verdict.red(), printable(detail));
        let _ = writeln!(
            out,
            "{name}: {} ({detail}); remove it there",
            verdict.bold()
        );
    }
    if out.is_empty() {
        "The hook is not installed.\n".to_owned()
    } else {
        out
    }
}

fn actions(changed: &Changed) -> String {
    changed
        .actions
        .iter()
        .map(|(verb, rest)| format!("{} {}\n", verb.green(), printable(rest)))
        .collect()
}

fn commit_advice(changed: &Changed) -> String {
    match staging_lines(&changed.to_commit) {
        lines if lines.is_empty() => lines,
        lines => format!("To share the check with the team, commit these:\n{lines}"),
    }
}

pub fn staging_lines(to_commit: &ToCommit) -> String {
    let line = |command: &String| format!("  {}\n", printable(command));
    to_commit.commands().iter().map(line).collect()
}

fn states(status: &Status) -> String {
    // Advice can hold lines to paste, which keep their indentation.
    let lines = |text: &str| {
        text.lines()
            .map(|line| format!("{}\n", printable(line)))
            .collect::<String>()
    };
    let mut out = String::new();
    for (name, state) in &status.hooks {
        let _ = match state {
            State::Runs { through } => writeln!(
                out,
                "{name}: {} ({})",
                "will run".green().bold(),
                printable(through)
            ),
            State::Idle { why, help } | State::Unknown { why, help } => {
                let verdict = match state {
                    State::Idle { .. } => "will not run:",
                    _ => "can't tell, so assume that it will not run:",
                };
                let verdict = verdict.red().bold().to_string();
                let gap = if help.contains('\n') { "\n" } else { "" };
                write!(
                    out,
                    "{name}: {verdict} {}\n  {} {}{gap}",
                    printable(why),
                    "help:".bold(),
                    lines(help)
                )
            }
        };
    }
    out.extend(
        status
            .cautions
            .iter()
            .map(|caution| format!("{} {}", "note:".bold(), lines(caution))),
    );
    out
}
