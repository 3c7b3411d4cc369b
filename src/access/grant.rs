//! One entry that decides requests, and lists of them in which the first match wins.

use super::{
    pattern::{Match, Pattern},
    request::{Action, Answer, Bounds},
};
use crate::document::Quote;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Grant {
    pub action: Action,
    pub pattern: Pattern,
    /// Targets that it leaves to the grants after it.
    pub except: Vec<Pattern>,
    pub answer: Answer,
    /// Where it is written, or the line that it follows from. `None` for a harness's default.
    pub quote: Option<Quote>,
    /// Whether someone wrote this very answer down, so that a deny or an ask is a guard.
    pub is_stated: bool,
    /// Whether it is also tried on a whole chain of commands.
    pub takes_chains: bool,
    /// Whether it only says that a tool is not offered, which no command notices.
    pub withholds_tool: bool,
}

impl Grant {
    /// What a harness does when no file says otherwise.
    pub fn by_default(action: Action, pattern: Pattern, answer: Answer) -> Self {
        Self {
            action,
            pattern,
            except: Vec::new(),
            answer,
            quote: None,
            is_stated: false,
            takes_chains: false,
            withholds_tool: false,
        }
    }

    /// What follows from a line, such as a mode or a list that leaves a tool out.
    pub fn implied(action: Action, pattern: Pattern, answer: Answer, by: &Quote) -> Self {
        Self {
            quote: Some(by.clone()),
            ..Self::by_default(action, pattern, answer)
        }
    }

    pub fn stated(action: Action, pattern: Pattern, answer: Answer, at: &Quote) -> Self {
        Self {
            is_stated: true,
            ..Self::implied(action, pattern, answer, at)
        }
    }

    pub fn except(mut self, patterns: impl IntoIterator<Item = Pattern>) -> Self {
        self.except.extend(patterns);
        self
    }

    /// For syntax that the harness may or may not match as it reads.
    pub fn in_doubt(self, words: &str) -> Self {
        self.except([Pattern::unknown(words)])
    }

    pub fn on_chains(self, takes_chains: bool) -> Self {
        Self {
            takes_chains,
            ..self
        }
    }

    pub fn withholding_tool(self) -> Self {
        Self {
            withholds_tool: self.answer == Answer::Denied,
            ..self
        }
    }

    /// Whether it decides every request that reaches it.
    pub fn is_total(&self) -> bool {
        self.pattern.is_any() && self.except.is_empty()
    }

    pub(super) fn is_guard(&self) -> bool {
        self.is_stated && self.answer < Answer::Allowed
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        std::iter::once(&self.pattern).chain(&self.except)
    }

    /// The requests that it matches.
    pub(super) fn reach(&self) -> (&Pattern, &[Pattern]) {
        (&self.pattern, &self.except)
    }

    /// All that bears on an answer, and nothing of where it stands.
    pub(super) fn meaning(&self) -> (&Pattern, &[Pattern], Answer, bool) {
        (&self.pattern, &self.except, self.answer, self.takes_chains)
    }

    pub(super) fn matches(&self, test: &Test) -> Match {
        match test(&self.pattern) {
            Match::No => Match::No,
            matched => self
                .except
                .iter()
                .map(|pattern| !test(pattern))
                .fold(matched, Match::min),
        }
    }
}

/// Says whether a pattern matches some target.
pub(super) type Test<'a> = dyn Fn(&Pattern) -> Match + 'a;

/// The answer of the first grant that matches, with every grant that may be that one.
pub(super) fn first_match<'a>(
    grants: impl IntoIterator<Item = &'a Grant>,
    test: &Test,
) -> (Bounds, Vec<&'a Grant>) {
    let mut deciding = Vec::new();
    let mut is_decided = false;
    for grant in grants {
        let matched = grant.matches(test);
        deciding.extend((matched != Match::No).then_some(grant));
        if matched == Match::Yes {
            is_decided = true;
            break;
        }
    }
    let bounds = deciding
        .iter()
        .map(|grant| Bounds::from(grant.answer))
        .reduce(Bounds::or);
    (
        bounds
            .filter(|_| is_decided)
            .unwrap_or(Answer::Unknown.into()),
        deciding,
    )
}

/// Grants in order of precedence. Actors that inherit them share one layer.
#[derive(Clone, Debug, Default)]
pub struct Layer(Arc<[Vec<Grant>; Action::GRANTED.len()]>);

impl FromIterator<Grant> for Layer {
    fn from_iter<I: IntoIterator<Item = Grant>>(grants: I) -> Self {
        let mut by_action: [Vec<Grant>; Action::GRANTED.len()] = Default::default();
        for grant in grants {
            by_action[grant.action as usize].push(grant);
        }
        Self(by_action.into())
    }
}

impl Layer {
    /// The same answer to every request.
    pub fn answering(answer: Answer, by: &Quote) -> Self {
        Action::GRANTED
            .map(|action| Grant::implied(action, Pattern::ANY, answer, by))
            .into_iter()
            .collect()
    }

    pub fn of(&self, action: Action) -> &[Grant] {
        self.0.get(action as usize).map_or(&[], Vec::as_slice)
    }

    /// With `answer`, because of `mode`, for each grant that would ask and that `picks` picks.
    pub(super) fn instead_of_asking(
        &self,
        answer: Answer,
        mode: &Quote,
        picks: &dyn Fn(&Grant) -> bool,
    ) -> Self {
        let settled = |grant: &Grant| match grant.answer == Answer::Asked && picks(grant) {
            true => Grant {
                answer,
                quote: Some(mode.clone()),
                is_stated: false,
                ..grant.clone()
            },
            false => grant.clone(),
        };
        self.0.iter().flatten().map(settled).collect()
    }
}
