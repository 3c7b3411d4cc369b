//! Puts the audit together from what the walk found.

use super::{
    audit::{Audit, Event, Lifetime, LoweredRule, PolicyChange, Share, Summary},
    exceptions::exceptions,
    lifetimes::Life,
    months::{Calendar, turnover},
    notices::Notices,
    personas,
    remote::Remote,
    selection::Selection,
    walk::{Found, Route, walk},
    window::Window,
};
use crate::{
    check::{self, Assessment, Difference, Judge, Options, Viewer},
    error::Result,
    model::{Config, Finding, Severity},
    rules,
    snapshot::Repository,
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
    let (current, config_failure) = match viewer.config_file(&tip) {
        Ok(current) => (current, None),
        Err(why) => (viewer.config_file(&repository.at_tree(None))?, Some(why)),
    };
    current.check_version()?;
    if request.options.config.is_some() {
        current.validate()?;
    }

    let since = window.since.or(selection.first_date());
    let since = since.unwrap_or(window.until).min(window.until);
    let calendar = Calendar::new(window, since, selection.first_date());
    let just_before = window
        .since
        .and_then(|since| Timestamp::from_second(since.as_second() - 1).ok());
    let route = Route {
        commits,
        selection,
        window,
        current: &current.config,
        moments: &[&[just_before.unwrap_or(Timestamp::MIN)], &calendar.ends[..]].concat(),
    };
    let viewers = [viewer, Viewer::new(repository, request.options)?];
    let found = walk(route, viewers, request.progress);

    let end = found.end.as_ref().map(|state| &*state.assessment);
    let reviews = end.map(|end| personas::reviews(repository, end, commits, selection));
    let reviews = reviews.unwrap_or_default();
    let mut notices = Notices::default();
    notices.of_walk(route, &found);
    notices.of_configuration(&current, config_failure);
    notices.all.extend(reviews.notice);
    let mut unread = end.map(Assessment::unread).unwrap_or_default();
    unread.retain(|file| !current.config.exclude.matches(&file.path));
    notices.of_unread(&unread);

    let mut earlier_months = calendar.months(route, &found.measured[1..], &found.lifetimes.lives);
    let findings = lifetimes(route, &found, since);
    let folder = repository.root().unwrap_or(&repository.common_dir);
    Ok(Audit {
        schema: 1,
        repository: folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        rev: rev.to_owned(),
        remote: Remote::of(repository),
        branch: branch(repository, rev),
        commit: selection
            .tip_at(window.until)
            .map(|tip| commits[tip].id.to_string()),
        since,
        until: window.until,
        commits: selection
            .is_inside
            .iter()
            .filter(|is_inside| **is_inside)
            .count(),
        complete: !notices.has_gap,
        notices: notices.all,
        summary: summary(route, &found, &findings),
        unread,
        lowered_rules: lowered_rules(route, &found),
        months: earlier_months.split_off(calendar.before),
        earlier_months,
        autoruns: end.map(|end| end.autoruns()).unwrap_or_default(),
        permissions: end.map(check::permissions).unwrap_or_default(),
        other_actors: end.map(check::other_actors).unwrap_or_default(),
        personas: reviews.all,
        policy_changes: policy_changes(window, &found),
        exceptions: exceptions(window, &found, &findings),
        policy: request
            .options
            .policy
            .as_ref()
            .map(|policy| policy.digest.clone()),
        permission_changes: found.permission_changes,
        access_changes: found.access_changes,
        refused_commits: found.refused_commits,
        findings,
    })
}

/// The findings about changes that HEAD has not undone, accepted or not.
pub fn standing_gains(repository: &Repository, options: &Options) -> Result<Vec<Finding>> {
    let request = Request {
        rev: None,
        window: Window::parse("now", None, &jiff::ZonedDateTime::now())?,
        options,
        progress: &|_, _| {},
    };
    let mut open = audit(repository, &request)?.findings;
    open.retain(|it| it.fixed.is_none() && rules::is_about_change(it.finding.rule));
    Ok(open.into_iter().map(|it| it.finding).collect())
}

fn branch(repository: &Repository, rev: &str) -> Option<String> {
    let name = repository
        .output(&[
            "rev-parse",
            "--verify",
            "--abbrev-ref",
            "--end-of-options",
            rev,
        ])
        .ok()?;
    let name = String::from_utf8_lossy(&name).trim().to_owned();
    (!name.is_empty() && name != "HEAD").then_some(name)
}

/// Those that were open at some time in the window.
fn lifetimes(route: Route, found: &Found, since: Timestamp) -> Vec<Lifetime> {
    let Some(end) = &found.end else {
        return Vec::new();
    };
    let (window, selection) = (route.window, route.selection);
    let open: FxHashSet<usize> = end.alive.lives().collect();
    let judge = route.judge(end.assessment.config(), window.until);
    let event = |commit: usize| Event::from(&route.commits[commit]);
    let days = |from: Timestamp, to: Timestamp| (from.duration_until(to).as_hours() / 24).max(0);
    let lifetime = |life: &Life| {
        let finding = judge.regardless_of_exceptions(&life.finding)?;
        let origin = life.introduced.map(event);
        let introduced = life
            .introduced
            .filter(|commit| selection.is_inside[*commit])
            .map(event);
        let fixed = life.ended.map(event);
        let to = fixed.as_ref().map_or(window.until, |fixed| fixed.date);
        Some(Lifetime {
            days_open: days(introduced.as_ref().map_or(since, |event| event.date), to),
            age_days: origin.as_ref().map(|origin| days(origin.date, to)),
            landed: life.introduced.map(|commit| selection.landed[commit]),
            drift: rules::is_drift(finding.rule),
            protected: !finding.can_accept,
            gain: rules::is_about_change(finding.rule) && finding.severity == Severity::Error,
            accepted: judge
                .exception(&finding)
                .map(|accepted| accepted.reason.clone()),
            finding,
            origin,
            introduced,
            fixed,
        })
    };
    let was_open = |(index, life): &(usize, &Life)| {
        open.contains(index) || !life.is_repeat && life.left.is_some_and(|left| window.holds(left))
    };
    let lives = found.lifetimes.lives.iter().enumerate().filter(was_open);
    lives.filter_map(|(_, life)| lifetime(life)).collect()
}

/// Those of the window, with each exception that ended in it, which takes no commit.
fn policy_changes(window: &Window, found: &Found) -> Vec<PolicyChange> {
    let added = found.exceptions_added();
    let mut changes = found.policy_changes.clone();
    let exceptions = found
        .end
        .iter()
        .flat_map(|end| end.assessment.config().accepted.iter());
    for accepted in exceptions {
        let Some(day) = accepted.until else { continue };
        let (fingerprint, reason) = (&accepted.fingerprint, &accepted.reason);
        changes.push(PolicyChange {
            event: added.get(&**fingerprint).copied().cloned(),
            effective: window.end_of(day),
            kind: "exception-expired",
            about: fingerprint.clone(),
            description: format!("the exception for {fingerprint} expired on {day}: {reason}"),
        });
    }
    changes.retain(|change| window.holds(change.effective));
    changes.sort_by_key(|change| change.effective);
    changes
}

/// The errors and warnings that the audit's own figures count as less, or leave out.
fn lowered_rules(route: Route, found: &Found) -> Vec<LoweredRule> {
    let mut lowered = Vec::new();
    let unchanged = Config::default().under(route.current.policy.as_ref());
    for difference in check::differences(&unchanged, route.current) {
        let Difference::Severity(rule, Some(usual), severity) = difference else {
            continue;
        };
        if usual == Severity::Note
            || !difference.loosens()
            || Judge::of(route.current).protects(rule)
        {
            continue;
        }
        let open = found.end.iter().flat_map(|end| end.alive.lives());
        let hidden = open.filter(|life| found.lifetimes.lives[*life].finding.rule == rule);
        let is_cause =
            |change: &&PolicyChange| change.kind == "rule-lowered" && change.about == rule;
        let cause = found.policy_changes.iter().rfind(is_cause);
        lowered.push(LoweredRule {
            rule,
            usual,
            severity,
            findings: hidden.count(),
            event: cause.and_then(|change| change.event.clone()),
        });
    }
    lowered
}

fn summary(route: Route, found: &Found, findings: &[Lifetime]) -> Summary {
    let open = findings
        .iter()
        .filter(|it| it.fixed.is_none() && it.accepted.is_none());
    let count = |severity: Severity| {
        let of_state = open
            .clone()
            .filter(|it| !rules::is_about_change(it.finding.rule));
        of_state
            .filter(|it| it.finding.severity == severity)
            .count()
    };
    let inside =
        |date: Option<Timestamp>| usize::from(date.is_some_and(|date| route.window.holds(date)));
    let (mut introduced, mut fixed) = (0, 0);
    for (arrived, left) in turnover(route, &found.lifetimes.lives) {
        introduced += inside(arrived);
        fixed += inside(left);
    }
    let before: Share = found.measured[0].share;
    Summary {
        share: found.measured[found.measured.len() - 1].share,
        agents_before: before.agents,
        compliant_before: before.compliant,
        compliant_percent_before: before.compliant_percent,
        errors: count(Severity::Error),
        warnings: count(Severity::Warning),
        notes: count(Severity::Note),
        gains: open.filter(|it| it.gain).count(),
        introduced,
        fixed,
    }
}
