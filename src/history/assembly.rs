//! Puts the audit together from what the walk found.

use super::{
    audit::{Audit, Event, Lifetime, PolicyChange, Summary, percent},
    exceptions::exceptions,
    months, personas,
    selection::Selection,
    walk::{Found, Route, walk},
    window::Window,
};
use crate::{
    check::{self, ConfigFile, Options, Viewer},
    error::Result,
    harness::{HARNESSES, examples::AGENTS_OPTION},
    model::Severity,
    rules,
    snapshot::{Commit, Repository},
};
use jiff::Timestamp;
use rustc_hash::FxHashSet;

pub struct Request<'a> {
    pub rev: Option<&'a str>,
    pub window: Window,
    pub options: &'a Options,
    /// Told how many commits are done, of how many.
    pub progress: &'a dyn Fn(usize, usize),
}

pub fn audit(repository: &Repository, request: &Request) -> Result<Audit> {
    let (window, rev) = (&request.window, request.rev.unwrap_or("HEAD"));
    let has_history = request.rev.is_some() || repository.has_commits();
    let commits = &if has_history {
        repository.commits(repository.commit_id(rev)?)?
    } else {
        Vec::new()
    };
    let selection = &Selection::new(commits, &repository.shallow_boundary(), window);
    let viewer = Viewer::new(repository, request.options)?;
    let tip = repository.at_tree(commits.last().map(|commit| commit.tree));
    let current = viewer
        .config_file(&tip)
        .or_else(|_| viewer.config_file(&repository.at_tree(None)))?;
    current.check_version()?;
    if request.options.config.is_some() {
        current.validate()?;
    }
    let since = window
        .since
        .or(selection.first_date())
        .unwrap_or(window.until)
        .min(window.until);
    let ends = months::month_ends(window, since, selection.first_date());
    let before = window
        .since
        .and_then(|since| selection.tip_at(Timestamp::from_second(since.as_second() - 1).ok()?));
    let moments: Vec<_> = [(before, since)]
        .into_iter()
        .chain(ends.iter().map(|end| (selection.tip_at(*end), *end)))
        .collect();
    let route = Route {
        commits,
        selection,
        window,
        current: &current.config,
        moments: &moments,
    };
    let mut found = walk(
        route,
        [viewer, Viewer::new(repository, request.options)?],
        request.progress,
    );

    let misses_part =
        |commit: &usize| selection.is_inside[*commit] || selection.dates[*commit] > window.until;
    let is_cut_short = (0..commits.len())
        .filter(misses_part)
        .any(|commit| selection.is_cut[commit]);
    let findings = lifetimes(route, &found, since);
    note_expiries(window, &mut found);
    let end = found.end.as_ref().map(|state| &*state.assessment);
    let exceptions = match end {
        Some(end) => exceptions(
            route,
            &Viewer::new(repository, request.options)?,
            end.config_file(),
            &findings,
        ),
        None => Vec::new(),
    };
    let folder = repository.root().unwrap_or(&repository.common_dir);
    Ok(Audit {
        schema: 1,
        repository: folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        rev: rev.to_owned(),
        since,
        until: window.until,
        commits: selection
            .is_inside
            .iter()
            .filter(|is_inside| **is_inside)
            .count(),
        complete: !is_cut_short && found.unread.is_empty(),
        notices: notices(commits, &found, is_cut_short, &current),
        summary: summary(
            found.standings[0],
            found.standings[moments.len() - 1],
            &findings,
        ),
        months: months::months(window, &ends, &found.standings[1..], &findings),
        permissions: end.map(check::permissions).unwrap_or_default(),
        personas: end
            .map(|end| personas::reviews(repository, end, commits, selection, window))
            .unwrap_or_default(),
        permission_changes: found.permission_changes,
        access_changes: found.access_changes,
        policy_changes: found.policy_changes,
        refused_commits: found.refused_commits,
        exceptions,
        policy: request
            .options
            .policy
            .as_ref()
            .map(|policy| policy.digest.clone()),
        findings,
    })
}

fn lifetimes(route: Route, found: &Found, since: Timestamp) -> Vec<Lifetime> {
    let until = route.window.until;
    let open: FxHashSet<usize> = found
        .end
        .iter()
        .flat_map(|state| state.alive.lives())
        .collect();
    let judge = route.judge(
        found
            .end
            .as_ref()
            .map_or(route.current, |state| state.assessment.config()),
        until,
    );
    let event = |commit: usize| Event::from(&route.commits[commit]);
    let lives = found
        .lifetimes
        .lives
        .iter()
        .enumerate()
        .filter_map(|(index, life)| {
            let is_open = open.contains(&index);
            // What an old branch started with may have been mended long before the window.
            let was_open = life.introduced.is_some()
                || life.ended.is_some() && found.at_start.contains(&index);
            let finding = judge
                .regardless_of_exceptions(&life.finding)
                .filter(|_| is_open || was_open && !life.is_repeat)?;
            let (introduced, fixed) = (
                life.introduced.map(event),
                life.ended.filter(|_| !is_open).map(event),
            );
            let [from, to] = [(&introduced, since), (&fixed, until)]
                .map(|(event, edge)| event.as_ref().map_or(edge, |event| event.date));
            Some(Lifetime {
                days_open: (from.duration_until(to).as_hours() / 24).max(0),
                drift: rules::is_drift(finding.rule),
                protected: !finding.can_accept,
                accepted: judge
                    .exception(&finding)
                    .map(|accepted| accepted.reason.clone()),
                finding,
                introduced,
                fixed,
            })
        });
    lives.collect()
}

/// An exception ends with no commit.
fn note_expiries(
    window: &Window,
    Found {
        end,
        policy_changes: changes,
        ..
    }: &mut Found,
) {
    for accepted in end
        .iter()
        .flat_map(|state| state.assessment.config().accepted.iter())
    {
        let Some(day) = accepted
            .until
            .filter(|day| window.holds(window.end_of(*day)))
        else {
            continue;
        };
        let recorded = changes.iter().rfind(|change| {
            change.kind == "exception-added" && change.description.contains(&accepted.fingerprint)
        });
        let description = format!(
            "the exception for {} expired on {day}: {}",
            accepted.fingerprint, accepted.reason
        );
        let (event, effective) = (
            recorded.and_then(|change| change.event.clone()),
            window.end_of(day),
        );
        let place = changes
            .iter()
            .rposition(|change| change.effective <= effective)
            .map_or(0, |earlier| earlier + 1);
        changes.insert(
            place,
            PolicyChange {
                event,
                effective,
                kind: "exception-expired",
                description,
            },
        );
    }
}

fn notices(
    commits: &[Commit],
    found: &Found,
    is_cut_short: bool,
    current: &ConfigFile,
) -> Vec<String> {
    let mut notices = Vec::new();
    if is_cut_short {
        notices.push("This is a shallow clone, so part of the window is missing. Run `git fetch --unshallow`, or in CI check out with `fetch-depth: 0`.".to_owned());
    }
    if let Some((commit, why)) = found.unread.first() {
        let (count, id) = (found.unread.len(), commits[*commit].id.to_string());
        notices.push(format!(
            "{count} of the commits could not be read (at {}, {why}), and their changes are credited to later ones. To mend this, {}.",
            &id[..9], why.help()
        ));
    }
    if let Err(error) = current.validate() {
        notices.push(format!(
            "The configuration has a fault, and only its valid part was used: {error}."
        ));
    }
    if commits.is_empty() {
        notices.push("The repository has no commits yet.".to_owned());
    } else if !found.has_agents && found.unread.is_empty() {
        let places = HARNESSES
            .iter()
            .map(|harness| harness.output_path("*"))
            .map(|path| path.split("/*").next().unwrap_or_default().to_owned());
        notices.push(format!(
            "No agents were found in .personas, {}, or AIOX's folders. Name other places with `--agents HARNESS=GLOB`, as in `--agents '{AGENTS_OPTION}'`.",
            places.collect::<Vec<_>>().join(", ")
        ));
    }
    notices
}

fn summary(
    (agents_before, compliant_before): (usize, usize),
    (agents, compliant): (usize, usize),
    findings: &[Lifetime],
) -> Summary {
    let open = |severity: Severity, is_about_change: bool| {
        let standing = findings
            .iter()
            .filter(|lifetime| lifetime.fixed.is_none() && lifetime.accepted.is_none())
            .map(|lifetime| &lifetime.finding);
        standing
            .filter(|finding| {
                finding.severity == severity
                    && rules::is_about_change(finding.rule) == is_about_change
            })
            .count()
    };
    let counted = || {
        findings
            .iter()
            .filter(|lifetime| lifetime.finding.severity != Severity::Note)
    };
    Summary {
        agents,
        compliant,
        compliant_percent: percent(compliant, agents),
        agents_before,
        compliant_before,
        compliant_percent_before: percent(compliant_before, agents_before),
        errors: open(Severity::Error, false),
        warnings: open(Severity::Warning, false),
        notes: open(Severity::Note, false),
        gains: open(Severity::Error, true),
        introduced: counted()
            .filter(|lifetime| lifetime.introduced.is_some())
            .count(),
        fixed: counted()
            .filter(|lifetime| lifetime.fixed.is_some())
            .count(),
    }
}
