use super::{
    context::{Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{Assessment, Verdict},
    error::Result,
    model::Severity,
    report::{count, printable},
    snapshot::Repository,
    workspace::{self, Initialised, Writer, hook},
};
use owo_colors::OwoColorize;

pub fn run(context: &Context) -> Result<Outcome> {
    context.format(&[Format::Text])?;
    let repository = Repository::open(context.folder())?;
    let tree = context.work_tree()?;
    let initialised = workspace::init(&tree, &tree.assess()?, &Writer::exclusive(&tree)?)?;
    let path = printable(&tree.config_file.path);
    let mut out = match &initialised {
        Initialised::Wrote { targets } if targets.is_empty() => {
            format!("{} {path}\n", "wrote".green())
        }
        Initialised::Wrote { targets } => {
            format!("{} {path} for {}\n", "wrote".green(), targets.join(", "))
        }
        Initialised::KeptExisting => {
            format!("{} {path}, which was there already\n", "kept".green())
        }
    };
    let mut changed = hook::install(&repository, hook::Options::default())?;
    out += &super::hook::installed(&changed);
    if matches!(initialised, Initialised::Wrote { .. }) {
        changed
            .to_commit
            .files
            .insert(0, tree.config_file.path.clone());
    }
    out += &next_steps(&context.work_tree()?.assess()?, &changed.to_commit);
    context.emit_styled(&out)?;
    Ok(Outcome::failed_if(!changed.status.will_run()))
}

fn next_steps(assessment: &Assessment, to_commit: &hook::ToCommit) -> String {
    let verdict = Verdict::of(assessment);
    let (agents, errors) = (verdict.agents, verdict.count(Severity::Error));
    let has_roles = assessment
        .snapshot()
        .files
        .keys()
        .any(|path| assessment.view.discovery.classify(path).role.is_some());
    let steps = [
        (
            has_roles,
            "persona-audit sync",
            "compile the roles".to_owned(),
        ),
        (
            errors > 0,
            "persona-audit check",
            format!(
                "see {}; only new ones refuse a commit",
                count(errors, "error")
            ),
        ),
        (
            agents > 0,
            "persona-audit permissions",
            format!("see what {} can really do", count(agents, "agent")),
        ),
        (
            agents > 0,
            "persona-audit --since 30d",
            "see who changed that".to_owned(),
        ),
        (
            agents > 0 && !has_roles,
            "persona-audit import",
            "keep one role for each agent, if you wish".to_owned(),
        ),
        (
            agents == 0,
            "persona-audit sync",
            "compile a role, once you have written .personas/NAME.md".to_owned(),
        ),
    ];
    let mut out = format!("\n{}\n", "Next:".bold());
    out += &super::hook::staging_lines(to_commit);
    out.extend(
        steps
            .iter()
            .filter(|step| step.0)
            .map(|(_, command, purpose)| format!("  {command:<26} # {purpose}\n")),
    );
    out
}
