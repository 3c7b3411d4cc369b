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
    snapshot::{Commit, File, ReadError, Repository, Revision},
};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Reviews {
    pub all: Vec<PersonaReview>,
    /// Says so if some reports could not be read.
    pub notice: Option<String>,
}

/// The reports in the files that a commit changed.
#[derive(Default)]
struct Edited {
    before: Vec<Report>,
    /// Each with its path.
    after: Vec<(String, Report)>,
}

impl Edited {
    fn new(
        parent: &Revision,
        child: &Revision,
        is_report: impl Fn(&str) -> bool + Sync,
    ) -> Result<Self, ReadError> {
        let read = |file: Option<File>| {
            let Some(file) = file else {
                return Ok(Vec::new());
            };
            let (text, _) = Text::decode(&child.store().read(&file, MAX_FILE_BYTES)?);
            Ok::<_, ReadError>(report::find(&text.with_unified_line_ends()))
        };
        let mut edited = Self::default();
        for (path, file) in child.changed_since(parent, is_report)? {
            edited.before.extend(read(parent.file(&path)?)?);
            edited
                .after
                .extend(read(file)?.into_iter().map(|report| (path.clone(), report)));
        }
        Ok(edited)
    }
}

/// The personas of `assessment`, reviewed over all commits up to the window's end.
pub(super) fn reviews(
    repository: &Repository,
    assessment: &Assessment,
    commits: &[Commit],
    selection: &Selection,
) -> Reviews {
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
    let is_counted =
        |commit: &usize| assessment.personas.has_reports && selection.parents[*commit].len() < 2;
    let mut order: Vec<usize> = selection.order.iter().copied().filter(is_counted).collect();
    order.sort_by_key(|commit| selection.dates[*commit]);
    let mut unread = Vec::new();
    for commit in order {
        let parent = selection.parents[commit].first();
        let parent = repository.at_tree(parent.map(|parent| commits[*parent].tree));
        let child = repository.at_tree(Some(commits[commit].tree));
        let Edited {
            before: mut earlier,
            after,
        } = Edited::new(&parent, &child, is_report).unwrap_or_else(|why| {
            unread.push((commits[commit].id.to_string(), why));
            Edited::default()
        });
        let event = Event::from(&commits[commit]);
        for (path, report) in after {
            let Some((agent, persona)) = report
                .agent
                .as_ref()
                .and_then(|name| cast.speaker(name, &path))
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
    let notice = unread.first().map(|(id, why)| {
        format!("Moods leave out the reports of {} of the commits, which could not be read (at {}, {why}).", unread.len(), &id[..9])
    });
    Reviews {
        all: reviews.collect(),
        notice,
    }
}

/// The same over all of HEAD's history.
pub fn current_reviews(repository: &Repository, assessment: &Assessment) -> Result<Reviews> {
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
    ))
}
