use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{self, Against, Assessment, Verdict},
    error::Result,
    model::Severity,
    report::{self, count},
    workspace::{self, Writer, hook},
};
use owo_colors::OwoColorize;
use std::{collections::HashSet, env, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Judge the index, and report only what no parent of the coming commit has
    #[arg(long, conflicts_with_all = ["rev", "base"])]
    pub staged: bool,
    /// As the pre-receive hook: judge each ref on standard input against what it replaces
    #[arg(long, conflicts_with_all = ["staged", "rev", "base", "fix"])]
    pushed: bool,
    /// Judge this commit in place of the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Report only what is new since the merge base with this commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// With --base, also list the findings that were there before; they never change the exit status
    #[arg(long, requires = "base")]
    standing: bool,
    /// Apply the fixes that take access away or keep it the same, then report what is left
    #[arg(long, conflicts_with_all = ["staged", "rev", "base"])]
    fix: bool,
    /// With --fix, print the patch in place of the report, and write nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
}

impl Arguments {
    /// `pre-commit run --from-ref A --to-ref B` starts the hook with nothing staged, and names the
    /// range in the environment. A real commit, for which git names the index, is never a range.
    fn or_range_of_manager(self) -> Self {
        let is_committing = env::var_os("GIT_INDEX_FILE").is_some();
        let end = |name| env::var(name).ok().filter(|value| !value.is_empty());
        match (end("PRE_COMMIT_FROM_REF"), end("PRE_COMMIT_TO_REF")) {
            (base @ Some(_), rev @ Some(_)) if self.staged && !is_committing => Self {
                staged: false,
                rev,
                base,
                ..self
            },
            _ => self,
        }
    }
}

/// The work tree, or the commit that `rev` names.
pub fn assess(context: &Context, rev: Option<&str>) -> Result<Assessment> {
    let Some(rev) = rev else {
        return context.work_tree()?.assess();
    };
    check::assess_revision(context.folder(), rev, &context.options)
}

/// Adds to the findings of a change those that it did not bring.
fn with_standing(mut new: Verdict, whole: Verdict) -> Verdict {
    let listed: HashSet<String> = new
        .findings
        .iter()
        .map(|it| it.fingerprint.clone())
        .collect();
    let standing = whole
        .findings
        .into_iter()
        .filter(|it| !listed.contains(&it.fingerprint));
    new.findings.extend(standing);
    new.findings = Verdict::new(new.findings, new.agents).findings;
    new
}

/// A code host knows a file only by its place in the tree, never by a path through a link.
fn name_real_paths(verdict: &mut Verdict) {
    for finding in &mut verdict.findings {
        finding.path = verdict.snapshot.real_path(&finding.path).to_owned();
    }
}

/// Says what it fixes beside the report, so that the report keeps its format.
fn fix(context: &Context, dry_run: bool) -> Result<()> {
    // Only findings at the paths are fixed, but the proof must see a rise anywhere.
    let mut everywhere = context.clone();
    let paths = std::mem::take(&mut everywhere.options.paths);
    let tree = everywhere.work_tree()?;
    let writer = Writer::exclusive(&tree)?;
    let fixed = workspace::fix(tree, &writer, dry_run, &paths)?;
    if dry_run {
        context.emit_styled(&report::fixes::patch(&fixed.files))?;
    }
    context::remark(&report::fixes::text(&fixed, dry_run));
    Ok(())
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let context = &super::paths::within(context, &arguments.paths)?;
    let format = context.format(&[
        Format::Text,
        Format::Json,
        Format::Markdown,
        Format::Sarif,
        Format::Github,
    ])?;
    if arguments.dry_run {
        context.format(&[Format::Text])?;
    }
    if arguments.fix {
        fix(context, arguments.dry_run)?;
    }
    if arguments.pushed {
        return super::pushed::run(context, format);
    }
    let is_hook = arguments.staged;
    let arguments = arguments.or_range_of_manager();
    let rev = arguments.rev.as_deref();
    let reminder = (!is_hook).then(|| super::hook::Reminder::start(context));
    let whole = || assess(context, rev).map(|it| Verdict::of(&check::lasting(it)));
    let new = |against| check::what_is_new(context.folder(), &context.options, against);
    let mut verdict = match &arguments.base {
        _ if arguments.staged => new(Against::Parents)?,
        Some(base) => new(Against::Base { base, rev })?,
        None => whole()?,
    };
    let outcome = Outcome::failed_if(verdict.has_errors());
    if arguments.dry_run {
        return Ok(outcome);
    }
    if arguments.standing {
        verdict = with_standing(verdict, whole()?);
    }
    if arguments.staged && hook::refuses_for_drift(&verdict) {
        // A work tree that can't be read has mended nothing, and the refusal stands as it is.
        let _ = context
            .work_tree()
            .and_then(|tree| hook::advise_staging(&mut verdict, &tree));
    }
    if matches!(format, Format::Sarif | Format::Github) {
        name_real_paths(&mut verdict);
    }
    match format {
        Format::Json => context.emit(&report::findings::json(&verdict))?,
        Format::Markdown => context.emit(&report::verdict::markdown(&verdict, context.verbose))?,
        Format::Sarif => {
            context.emit(&report::verdict::sarif(&verdict))?;
            if let Some(notice) = report::verdict::sarif_cut(&verdict) {
                context::remark(&format!("persona-audit: {notice}\n"));
            }
        }
        Format::Github => context.emit(&report::verdict::github(&verdict))?,
        _ => context.emit_styled(&text(&verdict, arguments.staged, context.verbose))?,
    }
    if let Some(reminder) = reminder {
        reminder.print();
    }
    Ok(outcome)
}

/// Whether there are errors, and an exception is a way out of each.
fn is_for_a_person_to_decide(verdict: &Verdict) -> bool {
    let mut errors = verdict
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error);
    verdict.has_errors() && errors.all(report::findings::may_be_meant)
}

fn text(verdict: &Verdict, is_hook: bool, verbose: bool) -> String {
    // Advice would bury the reason for a refusal.
    let shown = if is_hook && verdict.has_errors() && !verbose {
        verdict.findings.len() - verdict.count(Severity::Note)
    } else {
        verdict.findings.len()
    };
    let mut shown = verdict.findings[..shown].to_vec();
    // One command at the end then stands for them all; a fingerprint lets one be accepted alone.
    if is_hook && is_for_a_person_to_decide(verdict) {
        for error in shown.iter_mut().filter(|it| it.severity == Severity::Error) {
            error.can_accept = false;
            error.help += &format!(" [{}]", error.fingerprint);
        }
    }
    let findings = report::findings::text(&shown, verbose);
    match verdict.count(Severity::Error) {
        0 if is_hook => findings,
        errors if is_hook => {
            let mut out = format!(
                "{findings}{} {}\n",
                "persona-audit: commit refused:".red().bold(),
                count(errors, "new error")
            );
            if is_for_a_person_to_decide(verdict) {
                let (help, otherwise) = (
                    "help:".bold(),
                    "or, if a person decides that this is meant:".dimmed(),
                );
                out += &format!(
                    "  {help} mend each as its help says\n  {otherwise} persona-audit accept --staged --reason \"...\"\n"
                );
                // Git gives such a commit an index of its own, and drops that when it is refused.
                if env::var("GIT_INDEX_FILE").is_ok_and(|index| index.ends_with(".lock")) {
                    out += "  before that, `git add` the files: a refused `git commit -a` stages nothing\n";
                }
            }
            out
        }
        _ if verdict.agents + verdict.others == 0 && verdict.findings.is_empty() => {
            "No agents found. `--agents HARNESS=GLOB` names other places to look.\n".to_owned()
        }
        _ => format!("{findings}{}\n", report::findings::summary(verdict)),
    }
}
