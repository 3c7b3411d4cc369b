//! Turns a rule's span and words into a finding.

use crate::{
    document::{Replacement, Source, Span, Text, mending, secrets},
    harness::{Remark, RemarkKind},
    model::{Edit, Excerpt, Finding, Fix, Severity, Target, sha256_of_parts},
};
use std::sync::Arc;

/// Where a finding stands, and whose it is.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub path: &'a str,
    pub text: &'a Text,
    pub agent: Option<&'a str>,
    pub owner: &'a str,
    pub harness: Option<Target>,
    /// Where `text` is one entry of the file, how many lines stand above it.
    pub lines_above: usize,
}

impl<'a> Site<'a> {
    pub fn file(path: &'a str, text: &'a Text) -> Self {
        Self {
            path,
            text,
            agent: None,
            owner: path,
            harness: None,
            lines_above: 0,
        }
    }

    pub fn of(source: &'a Source) -> Self {
        Self {
            lines_above: source.lines_above,
            ..Self::file(&source.path, &source.text)
        }
    }

    pub fn in_harness(self, harness: Target) -> Self {
        Self {
            harness: Some(harness),
            ..self
        }
    }
}

pub struct Sink<'a> {
    pub(super) rule: &'static str,
    pub(super) severity: Severity,
    pub(super) findings: &'a mut Vec<Finding>,
}

impl Sink<'_> {
    /// How many times one rule may search an agent's text for a finding's place.
    pub(super) const MAX_PER_TEXT: usize = 500;

    /// `evidence` tells this offence from others by the same agent, and must hold no position.
    pub fn add(
        &mut self,
        site: Site,
        span: &Span,
        evidence: &str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let (line, column) = site.text.position(span.start);
        let (end_line, end_column) = site.text.position(span.end.max(span.start));
        // The last two parts of a path survive the move of a project folder.
        let tail = site
            .path
            .rmatch_indices('/')
            .nth(1)
            .map_or(site.path, |(at, _)| &site.path[at + 1..]);
        let mut fingerprint = sha256_of_parts([
            self.rule,
            site.agent.unwrap_or(tail),
            site.harness.unwrap_or_default(),
            evidence,
        ]);
        fingerprint.truncate(12);
        self.findings.push_mut(Finding {
            rule: self.rule,
            severity: self.severity,
            path: site.path.to_owned(),
            line: site.lines_above + line,
            column,
            end_line: site.lines_above + end_line,
            end_column,
            example: None,
            fix: None,
            additions: Vec::new(),
            loses_file: false,
            agent: site.agent.map(str::to_owned),
            harness: site.harness,
            capability: None,
            message: secrets::masked(&message.into()).into_owned(),
            help: secrets::masked(&help.into()).into_owned(),
            component: site.agent.map(|name| format!("agent:{name}")),
            related: Vec::new(),
            fingerprint,
            diff: None,
            can_accept: true,
            excerpt: Excerpt::of(site.text, span).filter(|_| *span != (0..0)),
            evidence: evidence.to_owned(),
            owner: site.owner.to_owned(),
        })
    }

    pub fn remark(&mut self, site: Site, remark: &Remark) {
        let finding = self.add(
            site,
            &remark.span,
            &remark.subject,
            &remark.message,
            &remark.help,
        );
        finding.capability = remark.leaked.worst();
        finding.loses_file = remark.loses_file;
        if remark.is_doubtful {
            finding.severity = finding.severity.max(Severity::Warning);
        }
        let is_misread = matches!(
            remark.kind,
            RemarkKind::NotLoaded | RemarkKind::LimitIgnored
        );
        finding.fix = remark
            .fix
            .clone()
            .or_else(|| is_misread.then(|| mended_header(site.text, &remark.span))?);
    }
}

/// The fix for a fault at `span`, if that is on a line of front matter that can be mended.
fn mended_header(text: &Text, span: &Span) -> Option<Arc<Fix>> {
    let replacements = mending::front_matter(text);
    let line = |offset| text.line_at(offset).0;
    let is_cause = |change: &Replacement| {
        (line(change.span.start)..=line(change.span.end)).contains(&line(span.start))
    };
    let title = match replacements
        .iter()
        .find(|change| is_cause(change))?
        .text
        .as_str()
    {
        "" => "remove the blank lines above the front matter",
        _ => "put the text in quotes",
    };
    Some(Fix::new(title, Edit::Spans(replacements)))
}

/// A path as one word of a command that we suggest.
pub fn shell_word(path: &str) -> String {
    let path = if path.starts_with('-') {
        format!("./{path}")
    } else {
        path.to_owned()
    };
    shlex::try_quote(&path).map_or_else(|_| path.clone(), |quoted| quoted.into_owned())
}
