use super::{
    audit,
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::Options,
    error::Result,
    history::{self, Request, Window},
    snapshot::Repository,
    workspace::Demo,
};
use owo_colors::OwoColorize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Make the repository in this new folder, and leave it there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let format = context.format(audit::FORMATS)?;
    let demo = Demo::create(arguments.keep.as_deref())?;
    let mut story =
        "This is a throwaway repository of sample data: two roles, a hand-written agent, and three months\n\
                     of history without the hook. The hook is now installed.\n\n"
            .to_owned();
    for attempt in demo.attempts()? {
        let verdict = if attempt.is_refused {
            "refused".red().bold().to_string()
        } else {
            "committed".green().bold().to_string()
        };
        story += &format!(
            "{}\n$ git commit\n{}=> {verdict}\n\n",
            attempt.story.bold(),
            attempt.printed
        );
    }
    story += &format!(
        "{}\n$ persona-audit --since 90d\n",
        "What happened before the hook:".bold()
    );
    let window = Window::parse("90d", None, &jiff::ZonedDateTime::now())?;
    let request = Request {
        rev: None,
        window,
        options: &Options::default(),
        progress: &|_, _| {},
    };
    let audit = history::audit(&Repository::open(&demo.root)?, &request)?;
    if format == Format::Text && !context.has_output_file() {
        context.emit_styled(&story)?;
    } else {
        context::remark(&story);
    }
    audit::emit(context, &audit, format)?;
    context::remark(
        "\nIn your own repository: `persona-audit init`, then `persona-audit --since 30d`.\n",
    );
    Ok(Outcome::Passed)
}
