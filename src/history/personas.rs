//! Each persona's committed reports in order, which is all that mood and learning rest on.

use super::{
    audit::{Event, PersonaReview},
    selection::Selection,
    window::Window,
};
use crate::{
    check::Assessment,
    document::{MAX_FILE_BYTES, Text},
    error::Result,
    persona::{Report, Timeline, report},
    rules::{Agent, Cast, DocumentKind},
    snapshot::{Commit, File, Repository},
};
use rustc_hash::FxHashMap;

/// The personas of `assessment`, reviewed over all commits up to the window's end.
pub(super) fn reviews(
    repository: &Repository,
    assessment: &Assessment,
    commits: &[Commit],
    selection: &Selection,
    window: &Window,
) -> Vec<PersonaReview> {
    let (config, archetypes) = (assessment.config(), &*assessment.personas.archetypes);
    let agents: Vec<&Agent> = assessment
        .agents()
        .map(|unit| unit.agent())
        .filter(|agent| agent.persona().is_some())
        .collect();
    let cast = Cast {
        agents: &agents,
        archetypes,
        strict: false,
        core: &config.core,
    };
    let mut timelines: FxHashMap<&str, (Timeline<Event>, usize)> = FxHashMap::default();
    let is_report = |path: &str| {
        let class = assessment.view.discovery.classify(path);
        class.document == Some(DocumentKind::Report) && !config.exclude.matches(path)
    };
    // A merge repeats what its branches added.
    let is_counted = |commit: &usize| {
        assessment.personas.has_reports
            && selection.parents[*commit].len() < 2
            && selection.dates[*commit] <= window.until
    };
    let mut order: Vec<usize> = (0..commits.len()).filter(is_counted).collect();
    order.sort_by_key(|commit| selection.dates[*commit]);
    for commit in order {
        let revision = repository.at_tree(Some(commits[commit].tree));
        let parent = repository.at_tree(
            selection.parents[commit]
                .first()
                .map(|parent| commits[*parent].tree),
        );
        let read = |file: Option<File>| {
            let bytes = file.and_then(|file| revision.store().read(&file, MAX_FILE_BYTES).ok());
            report::find(
                &Text::decode(&bytes.unwrap_or_default())
                    .0
                    .with_unified_line_ends(),
            )
        };
        // A missing object is the audit's own notice to give.
        let changed = revision
            .changed_since(&parent, is_report)
            .unwrap_or_default();
        let mut earlier: Vec<Report> = changed
            .iter()
            .flat_map(|(path, _)| read(parent.file(path).ok().flatten()))
            .collect();
        let event = Event::from(&commits[commit]);
        for (path, report) in changed.iter().flat_map(|(path, file)| {
            read(file.clone())
                .into_iter()
                .map(move |report| (path, report))
        }) {
            let Some((agent, persona)) = report
                .agent
                .as_ref()
                .and_then(|name| cast.speaker(name, path))
            else {
                continue;
            };
            let (timeline, in_window) = timelines.entry(&agent.path).or_default();
            // Looking across the commit's files makes a moved report the same report.
            match earlier
                .iter()
                .position(|old| (&old.identity, &old.agent) == (&report.identity, &report.agent))
            {
                Some(old) => timeline.report_edited(&earlier.swap_remove(old), &report),
                None => {
                    timeline.report_added(&report, persona, archetypes, &event);
                    *in_window += usize::from(selection.is_inside[commit]);
                }
            }
        }
    }
    let inside: rustc_hash::FxHashSet<String> = match timelines.is_empty() {
        true => Default::default(),
        false => commits
            .iter()
            .zip(&selection.is_inside)
            .filter(|(_, is_inside)| **is_inside)
            .map(|(commit, _)| commit.id.to_string())
            .collect(),
    };
    let reviews = agents.iter().filter_map(|agent| {
        let (timeline, reports_in_window) = timelines.remove(&*agent.path).unwrap_or_default();
        let mut review = timeline.review(agent.persona()?, archetypes);
        review
            .shifts
            .retain(|shift| inside.contains(&shift.event.commit));
        let token_overhead_percent = (agent.persona_overhead(&config.core) * 10.0).round() / 10.0;
        Some(PersonaReview {
            review,
            path: agent.path.to_string(),
            reports_in_window,
            token_overhead_percent,
        })
    });
    reviews.collect()
}

/// The same over all of HEAD's history.
pub fn current_reviews(
    repository: &Repository,
    assessment: &Assessment,
) -> Result<Vec<PersonaReview>> {
    let has_history = repository.has_commits() && assessment.personas.has_reports;
    let commits = if has_history {
        repository.commits(repository.commit_id("HEAD")?)?
    } else {
        Vec::new()
    };
    let window = Window::parse("all", None, &jiff::ZonedDateTime::now())?;
    Ok(reviews(
        repository,
        assessment,
        &commits,
        &Selection::new(&commits, &[], &window),
        &window,
    ))
}
