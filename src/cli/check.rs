use super::{Context, Outcome, context::Format};
use crate::{
    check::{self, Assessment, Engine, Verdict, Viewer},
    error::Result,
    model::Severity,
    report::{self, count},
    snapshot::{ReadError, Repository},
};
use owo_colors::OwoColorize;

#[derive(clap::Args)]
pub struct Arguments {
    /// Judge the index, and report only what no parent of the coming commit has
    #[arg(long, conflicts_with_all = ["rev", "base"])]
    staged: bool,
    /// Judge this commit in place of the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Report only what is new since the merge base with this commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

impl Arguments {
    pub const STAGED: Self = Self {
        staged: true,
        rev: None,
        base: None,
    };
}

/// The work tree, or the commit that `rev` names.
pub fn assess(context: &Context, rev: Option<&str>) -> Result<Assessment> {
    let Some(rev) = rev else {
        return context.work_tree()?.assess();
    };
    let (snapshot, scope) =
        Viewer::new(&context.options)?.view(&Repository::open(context.folder())?.revision(rev)?)?;
    scope.validate()?;
    let engine = Engine::default();
    let assessment = engine.assess(snapshot, &scope, None, None);
    engine
        .take_missing()
        .map_or(Ok(assessment), |id| Err(ReadError::Missing(id).into()))
}

fn since_base(context: &Context, base: &str, rev: Option<&str>) -> Result<Verdict> {
    let repository = Repository::open(context.folder())?;
    let mut viewer = Viewer::new(&context.options)?;
    let bases = repository
        .merge_bases(base, rev.unwrap_or("HEAD"))?
        .iter()
        .map(|base| viewer.view(base))
        .collect::<Result<_, _>>()?;
    let child = match rev {
        Some(rev) => viewer.view(&repository.revision(rev)?)?,
        None => context.work_tree()?.view()?,
    };
    check::changes_to(child, bases)
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let format = context.format(&[
        Format::Text,
        Format::Json,
        Format::Markdown,
        Format::Sarif,
        Format::Github,
    ])?;
    let verdict = match &arguments.base {
        _ if arguments.staged => check::staged(context.folder(), &context.options)?,
        Some(base) => since_base(context, base, arguments.rev.as_deref())?,
        None => Verdict::of(&check::lasting(assess(context, arguments.rev.as_deref())?)),
    };
    match format {
        Format::Json => context.emit(&report::findings::json(&verdict))?,
        Format::Markdown => context.emit(&report::verdict::markdown(&verdict, context.verbose))?,
        Format::Sarif => context.emit(&report::verdict::sarif(&verdict))?,
        Format::Github => context.emit(&report::verdict::github(&verdict))?,
        _ => context.emit_styled(&text(&verdict, arguments.staged, context.verbose))?,
    }
    Ok(Outcome::failed_if(verdict.has_errors()))
}

fn text(verdict: &Verdict, is_hook: bool, verbose: bool) -> String {
    // Advice would bury the reason for a refusal.
    let shown = if is_hook && verdict.has_errors() && !verbose {
        verdict.findings.len() - verdict.count(Severity::Note)
    } else {
        verdict.findings.len()
    };
    let findings = report::findings::text(&verdict.findings[..shown], verbose);
    match verdict.count(Severity::Error) {
        0 if is_hook => findings,
        errors if is_hook => {
            format!(
                "{findings}{} {}\n",
                "persona-audit: commit refused:".red().bold(),
                count(errors, "new error")
            )
        }
        _ if verdict.agents == 0 && verdict.findings.is_empty() => {
            "No agents found. `--agents HARNESS=GLOB` names other places to look.\n".to_owned()
        }
        _ => format!("{findings}{}\n", report::findings::summary(verdict)),
    }
}
