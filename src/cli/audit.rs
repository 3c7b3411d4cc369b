use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    error::Result,
    history::{self, Audit, Request, Window},
    report,
    snapshot::Repository,
};
use std::{
    cell::Cell,
    io::IsTerminal,
    time::{Duration, Instant},
};

pub const FORMATS: &[Format] = &[Format::Text, Format::Json, Format::Markdown, Format::Html];

#[derive(clap::Args, Default, PartialEq)]
pub struct Arguments {
    /// Where the window starts: 30d (the default), 2w, 6mo, 1y, "30 days ago", a date, a timestamp, or all
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// Where it ends; a date includes its whole day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Audit the history of this commit in place of HEAD's
    #[arg(long)]
    pub rev: Option<String>,
    /// Exit with 1 if a smaller share of the agents, or of all components, is compliant at the end
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub fail_under: Option<f64>,
}

impl Arguments {
    pub fn window(&self) -> Result<Window> {
        Window::parse(
            self.since.as_deref().unwrap_or("30d"),
            self.until.as_deref(),
            &jiff::ZonedDateTime::now(),
        )
    }
}

fn percentage(typed: &str) -> Result<f64, &'static str> {
    let number = typed
        .trim()
        .trim_end_matches('%')
        .trim_end()
        .replace(',', ".")
        .parse()
        .ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("write a number from 0 to 100")
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let format = context.format(FORMATS)?;
    let window = arguments.window()?;
    let progress = Progress::new();
    let request = Request {
        rev: arguments.rev.as_deref(),
        window,
        options: &context.options,
        progress: &|done, all| progress.show(done, all),
    };
    let audit = history::audit(&Repository::open(context.folder())?, &request);
    progress.clear();
    let audit = audit?;
    emit(context, &audit, format)?;
    let shortfalls = arguments
        .fail_under
        .map(|wanted| shortfalls(&audit, wanted));
    let shortfalls = shortfalls.unwrap_or_default();
    for shortfall in &shortfalls {
        context::remark(&format!("persona-audit: {shortfall}\n"));
    }
    Ok(Outcome::failed_if(!shortfalls.is_empty()))
}

/// Each way in which the audit misses `--fail-under`.
fn shortfalls(audit: &Audit, wanted: f64) -> Vec<String> {
    let share = &audit.summary.share;
    let mut shortfalls = Vec::new();
    for (compliant, all, what) in [
        (share.compliant, share.agents, "agents"),
        (share.compliant_components, share.components, "components"),
    ] {
        if (compliant as f64) * 100.0 < wanted * all as f64 {
            shortfalls.push(format!(
                "{compliant} of {all} {what} are compliant, which is under {wanted}%"
            ));
        }
    }
    if !audit.complete {
        shortfalls.push("the audit is incomplete, so it does not meet --fail-under".to_owned());
    }
    shortfalls
}

/// Writes a finished audit in one of [`FORMATS`], to `--output` or standard output.
pub fn emit(context: &Context, audit: &Audit, format: Format) -> Result<()> {
    match format {
        Format::Json => context.emit(&report::json(audit)),
        Format::Markdown => context.emit(&report::audit::markdown(audit, context.verbose)),
        Format::Html => context.emit(&report::audit::html(audit)?),
        _ => context.emit_styled(&report::audit::text(audit, context.verbose)),
    }
}

/// A counter on a terminal, once a walk has proved long.
struct Progress {
    next: Cell<Option<Instant>>,
    is_shown: Cell<bool>,
}

impl Progress {
    fn new() -> Self {
        Self {
            next: Cell::new(
                std::io::stderr()
                    .is_terminal()
                    .then(|| Instant::now() + Duration::from_millis(500)),
            ),
            is_shown: Cell::new(false),
        }
    }

    fn show(&self, done: usize, all: usize) {
        if self.next.get().is_some_and(|next| next <= Instant::now()) {
            context::remark(&format!("\rReading commit {done} of {all}"));
            self.next
                .set(Some(Instant::now() + Duration::from_millis(100)));
            self.is_shown.set(true);
        }
    }

    fn clear(&self) {
        if self.is_shown.get() {
            context::remark(&format!("\r{:40}\r", ""));
        }
    }
}
