//! The library behind the `persona-audit` command. The command line, its files and its JSON are
//! the public interface; `docs/architecture.md` describes the layers.

#![forbid(unsafe_code)]

mod access;
mod check;
mod cli;
mod compile;
mod document;
mod error;
mod fleet;
mod harness;
mod history;
mod lsp;
mod model;
mod parallel;
mod persona;
mod prose;
mod report;
mod rules;
#[cfg(test)]
mod schemas;
mod snapshot;
mod workspace;

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
