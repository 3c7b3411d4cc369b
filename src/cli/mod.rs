//! One file for each command. Only this layer prints or decides the exit status.

mod accept;
mod adopt;
mod audit;
mod can;
mod check;
mod compile;
mod context;
mod demo;
mod diff;
mod eject;
mod explain;
mod fleet;
mod hook;
mod import;
mod init;
mod lint;
mod lsp;
mod outcome;
mod paths;
mod permissions;
mod pushed;
mod render;
mod sync;
mod verify;

use crate::error::{Error, Result};
use clap::{CommandFactory, Parser, Subcommand};
use context::{Context, Global};
use outcome::Outcome;
use std::{path::PathBuf, process::ExitCode};

/// Says what each AI agent in a repository can really do, refuses commits that leak permissions
/// or let copies drift, and reports who changed what.
#[derive(Parser)]
#[command(
    name = "persona-audit",
    version,
    after_help = "Exit status: 0 passed, 1 errors found, 2 could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    audit: audit::Arguments,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    /// Report on history (the default command)
    Audit {
        #[command(flatten)]
        arguments: audit::Arguments,
        /// Report only on these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Report on many repositories at once
    Fleet(fleet::Arguments),
    /// Check the work tree, the index or a commit
    Check(check::Arguments),
    /// Say whether an actor may do something, and which lines decide it
    Can(can::Arguments),
    /// Show every change of access, each with an example
    Diff(diff::Arguments),
    /// Show what each session may do, what starts by itself, and what each agent really gets
    Permissions(permissions::Arguments),
    /// Compile roles, and write their outputs and lock records
    Sync(sync::Arguments),
    /// Write a configuration for the harnesses found, and install the hook
    Init,
    /// Install, remove or inspect the git hook
    Hook(hook::Arguments),
    /// Turn hand-written agents into roles
    Import(import::Arguments),
    /// Carry a hand edit of an output back into its role
    Adopt(adopt::Arguments),
    /// Turn roles back into hand-written agents
    Eject(eject::Arguments),
    /// Record an exception for a finding
    Accept(accept::Arguments),
    /// Print a role's lint report as JSON
    Lint(lint::Arguments),
    /// Print a role's bundle as JSON
    Compile(compile::Arguments),
    /// Run the four checks on a bundle
    Verify(verify::Arguments),
    /// Print a persona's prompt, greeting, report or checklist
    Render(render::Arguments),
    /// Serve findings and fixes to an editor, on standard input and output
    Lsp(lsp::Arguments),
    /// Explain a rule or a harness, or list the rules
    Explain(explain::Arguments),
    /// Take a guided run in a throwaway repository
    Demo(demo::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    context::start_log();
    // A panic has already printed its message; to a hook it must look like any failure to run.
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| dispatch(cli))) {
        Ok(Ok(Outcome::Passed)) => ExitCode::SUCCESS,
        Ok(Ok(Outcome::Failed)) => ExitCode::from(1),
        Ok(Err(error)) => {
            context::complain(&error);
            ExitCode::from(2)
        }
        Err(_) => ExitCode::from(2),
    }
}

fn dispatch(cli: Cli) -> Result<Outcome> {
    let context = &mut Context::new(cli.global)?;
    match &cli.command {
        // The hook looks once it has something to judge, and a bad policy must not keep it from being managed.
        Some(Command::Check(check::Arguments { staged: true, .. }) | Command::Hook(_)) => {}
        // It looks in the folder that the editor names.
        Some(Command::Lsp(_)) => {}
        _ => context.find_policy()?,
    }
    let Some(command) = cli.command else {
        return audit::run(context, cli.audit);
    };
    if cli.audit != audit::Arguments::default() {
        return Err(Error::new("a command's own options come after its name")
            .help("see `persona-audit --help`"));
    }
    match command {
        Command::Audit { arguments, paths } => {
            audit::run(&paths::within(context, &paths)?, arguments)
        }
        Command::Fleet(arguments) => fleet::run(context, arguments),
        Command::Check(arguments) => check::run(context, arguments),
        Command::Can(arguments) => can::run(context, arguments),
        Command::Diff(arguments) => diff::run(context, arguments),
        Command::Permissions(arguments) => permissions::run(context, arguments),
        Command::Sync(arguments) => {
            sync::run(context, arguments).inspect(|_| hook::Reminder::start(context).print())
        }
        Command::Init => init::run(context),
        Command::Hook(arguments) => hook::run(context, arguments),
        Command::Import(arguments) => import::run(context, arguments),
        Command::Adopt(arguments) => adopt::run(context, arguments),
        Command::Eject(arguments) => eject::run(context, arguments),
        Command::Accept(arguments) => accept::run(context, arguments),
        Command::Lint(arguments) => lint::run(context, arguments),
        Command::Compile(arguments) => compile::run(context, arguments),
        Command::Verify(arguments) => verify::run(context, arguments),
        Command::Render(arguments) => render::run(context, arguments),
        Command::Lsp(_) => lsp::run(context),
        Command::Explain(arguments) => explain::run(context, arguments),
        Command::Demo(arguments) => demo::run(context, arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "persona-audit", &mut script);
            context
                .emit(&String::from_utf8_lossy(&script))
                .map(|()| Outcome::Passed)
        }
    }
}
