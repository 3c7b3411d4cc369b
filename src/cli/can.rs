use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    access::{Action, Request},
    check::{self, Asked},
    error::{Error, Result},
    model::Target,
    report,
    snapshot::Repository,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// run, read, write, fetch, call, delegate or start
    #[arg(value_parser = action)]
    action: Action,
    /// A command line, a path, a URL, a server's `server/tool`, an agent's name, or part of what starts
    #[arg(allow_hyphen_values = true)]
    target: String,
    /// Ask this harness only, in place of each that is in use
    #[arg(long, value_name = "HARNESS", value_parser = context::target)]
    harness: Option<Target>,
    /// `session`, `agent:NAME`, `skill:NAME`, `command:NAME`, `ci_job:NAME`, or '*' for every actor
    #[arg(long = "as", value_name = "ACTOR", default_value = "session")]
    actor: String,
    /// Ask about this commit in place of the work tree
    #[arg(long)]
    rev: Option<String>,
}

fn action(typed: &str) -> Result<Action, String> {
    Action::named(typed.trim())
        .ok_or_else(|| format!("the actions are {}", Action::NAMES.join(", ")))
}

/// The longest target that is taken; the parser for command lines has no limit of its own.
const MAX_TARGET_BYTES: usize = 64 << 10;

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let format = context.format(&[Format::Text, Format::Json])?;
    let (action, typed) = (arguments.action, arguments.target.trim());
    if typed.is_empty() || typed.len() > MAX_TARGET_BYTES {
        return Err(
            Error::new("the target is empty, or longer than the limit of 64 KiB")
                .help("write it like `can run 'git push'`"),
        );
    }
    if action == Action::Call && !typed.contains('/') {
        return Err(Error::new(format!("`{typed}` names no tool of a server"))
            .help("write it like `can call tracker/create_issue`"));
    }
    let assessment = super::check::assess(context, arguments.rev.as_deref())?;
    let root = Repository::find(context.folder())?
        .and_then(|repository| repository.root().ok().map(ToOwned::to_owned));
    let here = context
        .folder()
        .canonicalize()
        .map_err(|error| Error::file("open", context.folder(), error))?;
    let root = root.unwrap_or(here.clone());
    let below_root = |path: &std::path::Path| {
        Some(
            path.strip_prefix(&root)
                .ok()?
                .to_string_lossy()
                .replace('\\', "/"),
        )
    };
    let folder = below_root(&here).unwrap_or_default();
    // An absolute path into the repository is the same file as its relative one.
    let inside =
        below_root(typed.as_ref()).filter(|_| matches!(action, Action::Read | Action::Write));
    let from_here = inside.map(|path| "../".repeat(folder.split_terminator('/').count()) + &path);
    let request = Request::new(action, from_here.as_deref().unwrap_or(typed));
    let replies = check::answers(
        &assessment,
        &request,
        &Asked {
            harness: arguments.harness,
            actor: arguments.actor.trim(),
            folder: &folder,
        },
    )?;
    match format {
        Format::Json => context.emit(&report::answers::as_json(&request, &replies))?,
        _ => context.emit_styled(&report::answers::text(&replies))?,
    }
    Ok(Outcome::Passed)
}
