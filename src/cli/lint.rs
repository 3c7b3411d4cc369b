use super::{
    context::{self, Context, Format},
    outcome::Outcome,
};
use crate::{
    check::{ConfigFile, Spec, Verdict, read_named},
    error::Result,
    model::{Config, Severity, Target, project_of_role},
    prose, report,
    snapshot::Repository,
};
use serde_json::json;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A role in Markdown, YAML or JSON
    spec: PathBuf,
}

fn is_below_git_folder(folder: &Path) -> bool {
    let folder = folder.canonicalize().unwrap_or(folder.to_owned());
    folder.ancestors().any(|above| above.join(".git").exists())
}

/// Checks one role, with the configuration of the repository if there is one, and prints its
/// findings beside the report.
pub fn check_spec(
    context: &Context,
    path: &Path,
    targets: Option<Vec<Target>>,
) -> Result<(Spec, Verdict)> {
    context.format(&[Format::Json])?;
    // This command works without git; but where git fails in a repository, its core must not go unseen.
    let repository = match Repository::find(context.folder()) {
        Err(_) if !is_below_git_folder(context.folder()) => None,
        found => found?,
    };
    let root = repository.and_then(|repository| repository.root().ok().map(Path::to_owned));
    let config_file = ConfigFile::of_folder(
        root.as_deref().unwrap_or(context.folder()),
        &context.options,
    )?;
    let config_file = Arc::new(config_file);
    let project = root
        .as_deref()
        .and_then(|root| project_in(root, path))
        .unwrap_or_default();
    let config_file = config_file.down_to(root.as_deref().unwrap_or(context.folder()), &project)?;
    config_file.validate()?;
    // A role that is asked about by name is never excluded.
    let config = Config {
        exclude: Default::default(),
        ..config_file.config.at(&project).clone()
    };
    let spec = Spec::in_project(
        &project,
        &path.to_string_lossy(),
        read_named(path)?,
        &config,
        targets,
    );
    let verdict = spec.verdict(&config);
    context::remark(&report::findings::text(&verdict.findings, context.verbose));
    Ok((spec, verdict))
}

/// The project of a role in the repository at `root`.
fn project_in(root: &Path, role: &Path) -> Option<String> {
    let file = role.canonicalize().ok()?;
    let inside = file
        .strip_prefix(root)
        .ok()?
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    Some(project_of_role(&inside).to_owned())
}

pub fn run(context: &Context, arguments: Arguments) -> Result<Outcome> {
    let (spec, verdict) = check_spec(context, &arguments.spec, None)?;
    let Some((role, compiled)) = spec.role().zip(spec.compiled.as_ref()) else {
        return Ok(Outcome::Failed);
    };
    const LEAKS: [&str; 3] = ["prose-claim", "prose-escalation", "tool-exceeds-capability"];
    context.emit(&report::json(&json!({
        "slug": role.slug,
        "description_score": prose::score_description(&role.description.text).value(),
        "fluff_removed_count": compiled.prompt.fluff.len(),
        "permission_separated": !verdict.findings.iter().any(|finding| finding.severity == Severity::Error && LEAKS.contains(&finding.rule)),
    })))?;
    Ok(Outcome::failed_if(verdict.has_errors()))
}
