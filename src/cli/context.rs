//! The options that every command takes, and the way out to the user.

use crate::{
    check::{self, Options, WorkTree},
    error::{Error, Result},
    harness,
    model::{Globs, Target},
    report::printable,
};
use clap::{Args, ValueEnum};
use owo_colors::OwoColorize;
use std::{
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

#[derive(Args, Default)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    folder: Option<PathBuf>,
    /// Use this configuration in place of the repository's own
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// Lay an organisation's policy over the configuration; by default the one in git's persona-audit.policy
    #[arg(long, value_name = "FILE", global = true)]
    policy: Option<PathBuf>,
    /// Also take these files for hand-written agents (repeatable)
    #[arg(long, value_name = "HARNESS=GLOB", global = true, value_parser = agent_glob)]
    agents: Vec<(Target, Globs)>,
    /// The report's format, among those that the command has; the verdict is the same in each
    #[arg(long, global = true, ignore_case = true)]
    format: Option<Format>,
    /// Write the report to FILE
    #[arg(long, short, value_name = "FILE", global = true)]
    output: Option<PathBuf>,
    /// Show everything, with no repeats folded
    #[arg(long, short, global = true)]
    verbose: bool,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(
        long,
        value_name = "WHEN",
        global = true,
        default_value = "auto",
        ignore_case = true
    )]
    color: clap::ColorChoice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
    Sarif,
    Github,
}

/// A harness's id in any letter case.
pub fn target(typed: &str) -> Result<Target, String> {
    let id = typed.trim().to_lowercase().replace(['-', ' '], "_");
    harness::named(&id)
        .map(|harness| harness.id())
        .ok_or_else(|| format!("the harnesses are {}", harness::targets().join(", ")))
}

fn agent_glob(typed: &str) -> Result<(Target, Globs), String> {
    let (harness, glob) = typed
        .split_once('=')
        .ok_or_else(|| format!("write it like {}", harness::examples::AGENTS_OPTION))?;
    Ok((target(harness)?, Globs::new([glob.trim()])?))
}

#[derive(Clone)]
pub struct Context {
    pub options: Options,
    /// What `--policy` names.
    pub policy_path: Option<PathBuf>,
    pub verbose: bool,
    format: Option<Format>,
    output: Option<PathBuf>,
}

impl Context {
    pub fn new(global: Global) -> Result<Self> {
        match global.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        if let Some(folder) = &global.folder {
            std::env::set_current_dir(folder)
                .map_err(|error| Error::file("enter", folder, error))?;
        }
        let options = Options {
            config: global.config,
            agents: global.agents,
            paths: Default::default(),
            policy: global
                .policy
                .as_deref()
                .map(check::read_policy)
                .transpose()?,
        };
        Ok(Self {
            options,
            policy_path: global.policy,
            verbose: global.verbose,
            format: global.format,
            output: global.output,
        })
    }

    /// Takes the policy that git's configuration names, unless `--policy` names one.
    pub fn find_policy(&mut self) -> Result<()> {
        if let Some(options) = check::under_configured_policy(self.folder(), &self.options)? {
            self.options = options;
        }
        Ok(())
    }

    pub fn folder(&self) -> &'static Path {
        Path::new(".")
    }

    pub fn has_output_file(&self) -> bool {
        self.output.is_some()
    }

    pub fn work_tree(&self) -> Result<WorkTree> {
        WorkTree::open(self.folder(), &self.options)
    }

    /// The format asked for, else the one that `--output` ends in, else the first of `offered`.
    pub fn format(&self, offered: &[Format]) -> Result<Format> {
        let by_extension = self
            .output
            .as_ref()
            .and_then(|path| Format::from_str(path.extension()?.to_str()?, true).ok());
        match self.format {
            Some(format) if !offered.contains(&format) => {
                let names: Vec<String> = offered
                    .iter()
                    .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
                    .collect();
                Err(Error::new("this command does not write that format")
                    .help(format!("use one of {}", names.join(", "))))
            }
            format => Ok(format
                .or(by_extension.filter(|format| offered.contains(format)))
                .unwrap_or(offered[0])),
        }
    }

    /// Writes the command's report, byte for byte.
    pub fn emit(&self, report: &str) -> Result<()> {
        match &self.output {
            Some(path) if path.as_os_str() != "-" => {
                std::fs::write(path, report).map_err(|error| Error::file("write", path, error))
            }
            _ => print(&mut std::io::stdout().lock(), report),
        }
    }

    /// Writes a report that has styling, which only a terminal keeps.
    pub fn emit_styled(&self, report: &str) -> Result<()> {
        match self.output {
            Some(_) => self.emit(&anstream::adapter::strip_str(report).to_string()),
            None => print(&mut anstream::stdout().lock(), report),
        }
    }
}

fn print(stream: &mut impl Write, text: &str) -> Result<()> {
    match stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
    {
        // The reader has seen enough, which changes no verdict.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("could not write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes styled text beside the report, on standard error.
pub fn remark(text: &str) {
    let _ = print(&mut anstream::stderr().lock(), text);
}

pub fn describe(error: &Error) -> String {
    let lines = |text: &str| {
        text.lines()
            .map(printable)
            .collect::<Vec<_>>()
            .join("\n  | ")
    };
    let help = error
        .help
        .as_ref()
        .map(|help| format!("  {} {}\n", "help:".bold(), lines(help)))
        .unwrap_or_default();
    format!(
        "{} {}\n{help}",
        "persona-audit:".red().bold(),
        lines(&error.message)
    )
}

/// With `PERSONA_AUDIT_LOG` set, says on standard error what is read, and what is skipped and why.
pub fn start_log() {
    if std::env::var_os("PERSONA_AUDIT_LOG")
        .is_some_and(|value| !value.is_empty() && value != "0" && value != "off")
    {
        let log = tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_writer(std::io::stderr);
        log.without_time().with_level(false).init();
    }
}

pub fn complain(error: &Error) {
    remark(&describe(error));
}
