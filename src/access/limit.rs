//! A ceiling on the answers to some requests, and the proof that an access keeps to it.

use super::{
    decision::Access,
    examples,
    grant::{Grant, Test, first_match},
    pattern::{self, Match, OUTSIDE, Pattern, SEARCHES},
    request::{Action, Answer, Request, SEARCH},
    search::{self, Goal, Outcome},
};
use std::fmt;

/// An entry of `must_deny` or `must_ask`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limit {
    pub action: Action,
    /// As typed, less a leading `./`; `*` for every target.
    pub target: String,
    /// `Denied` or `Asked`.
    pub highest: Answer,
    pattern: Pattern,
    except: Vec<Pattern>,
}

/// How an access goes past a limit.
#[derive(Clone, Debug)]
pub struct Excess {
    /// `None` if the search spent its budget.
    pub example: Option<Request>,
    pub answer: Answer,
}

/// All that a limit's proof reads of an access, so that actors with the same grants share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature(Vec<(Action, Pattern, Vec<Pattern>, Answer)>);

impl Limit {
    /// `typed` is an action and its targets, as in `run git push *`.
    pub fn parse(typed: &str, highest: Answer) -> Result<Self, String> {
        let mut words = typed.split_whitespace();
        let action = words
            .next()
            .and_then(Action::named)
            .filter(|action| *action != Action::Start)
            .ok_or("it must start with run, read, write, fetch, call or delegate")?;
        let target = tidy(action, &words.collect::<Vec<_>>().join(" "))?;
        let mut limit = Self {
            action,
            target,
            highest,
            pattern: Pattern::ANY,
            except: Vec::new(),
        };
        limit.pattern = limit.targets().ok_or("its pattern is malformed")?;
        limit
            .except
            .extend(limit.is_inside().then(|| OUTSIDE.clone()));
        Ok(limit)
    }

    fn targets(&self) -> Option<Pattern> {
        let regex = match self.action {
            _ if self.is_on_all() => return Some(Pattern::ANY),
            Action::Run => self.command_regex(),
            Action::Read | Action::Write => pattern::glob(&self.target)?,
            Action::Fetch => match self.host() {
                Some(host) => return Some(Pattern::host(host)),
                None if self.is_on_searches() => return Some(SEARCHES.clone()),
                None => pattern::stars(&self.target),
            },
            Action::Call => {
                return self
                    .served()
                    .map(|(server, tool)| Pattern::served(server, tool));
            }
            Action::Delegate | Action::Start => pattern::stars(&self.target),
        };
        Some(Pattern::regex(&regex))
    }

    pub fn is_on_all(&self) -> bool {
        self.target == "*"
    }

    /// Whether it is on paths from the project's folder.
    pub fn is_inside(&self) -> bool {
        matches!(self.action, Action::Read | Action::Write)
            && !self.is_on_all()
            && !self.target.starts_with(['/', '~'])
    }

    pub fn is_on_searches(&self) -> bool {
        self.action == Action::Fetch && self.target.strip_prefix(SEARCH) == Some("*")
    }

    /// The host, where it is on all of one.
    pub fn host(&self) -> Option<&str> {
        let is_host =
            self.action == Action::Fetch && !self.is_on_all() && !self.target.contains(['/', ':']);
        is_host.then_some(&self.target)
    }

    /// The server and the tool of a limit on calls.
    pub fn served(&self) -> Option<(&str, &str)> {
        (self.action == Action::Call)
            .then(|| self.target.split_once('/').unwrap_or((&self.target, "*")))
    }

    /// The words that its commands start with, where no star stands among them.
    pub fn leading_words(&self) -> Option<&str> {
        let words = self.target.trim_end_matches(['*', ' ']);
        (self.action == Action::Run && !words.is_empty() && !words.contains('*')).then_some(words)
    }

    /// The same, where every one of its commands has them as whole words.
    pub fn whole_words(&self) -> Option<&str> {
        self.leading_words()
            .filter(|words| !self.target[words.len()..].starts_with('*'))
    }

    /// The regular expression for its commands. `git push *` takes in a bare `git push`.
    pub fn command_regex(&self) -> String {
        match self.whole_words().filter(|_| self.target.ends_with('*')) {
            Some(words) => format!("{}(?: .*)?", pattern::escape(words)),
            None => pattern::stars(&self.target),
        }
    }

    /// The grant that would give all its requests the highest answer that they may have.
    pub fn grant(&self) -> Grant {
        Grant::by_default(self.action, self.pattern.clone(), self.highest)
            .except(self.except.clone())
    }

    /// Whether whatever keeps to `others` keeps to this one too.
    pub fn follows_from(&self, others: &[Self]) -> bool {
        let as_strict = others
            .iter()
            .filter(|other| other.highest <= self.highest)
            .map(Self::grant);
        let rest = Grant::by_default(self.action, Pattern::ANY, Answer::Allowed);
        others.contains(self)
            || self
                .excess(&Access::new([as_strict.chain([rest]).collect()]), None)
                .is_none()
    }

    /// The worst request that gets a higher answer than the limit allows. With `best`, the lowest
    /// answers that the harness can be made to give, only one that gets a higher answer than that too.
    pub fn excess(&self, access: &Access, best: Option<&Access>) -> Option<Excess> {
        // Where nobody knows a harness's default, no line in a repository is at fault for it.
        let grants = |access: &Access| {
            let known = |grant: &Grant| match (grant.answer, &grant.quote, best) {
                (Answer::Unknown, None, Some(_)) => Grant {
                    answer: Answer::Asked,
                    ..grant.clone()
                },
                _ => grant.clone(),
            };
            access.grants(self.action).map(known).collect::<Vec<_>>()
        };
        let mut past = Past {
            limit: self.grant(),
            access,
            grants: grants(access),
            best: best.map(grants),
            surely: None,
        };
        let first = past.find()?;
        let worse = [Answer::Allowed, Answer::Asked]
            .into_iter()
            .take_while(|answer| *answer != first.answer);
        for answer in worse.filter(|answer| *answer > self.highest) {
            past.surely = Some(answer);
            if let Some(worst) = past.find().filter(|found| found.example.is_some()) {
                return Some(worst);
            }
        }
        Some(first)
    }

    pub fn signature(&self, access: &Access) -> Signature {
        // A command that reads a file answers to the grants on reading too.
        let reads = access
            .grants(Action::Read)
            .filter(|_| self.action == Action::Run);
        let meaning = |grant: &Grant| {
            (
                grant.action,
                grant.pattern.clone(),
                grant.except.clone(),
                grant.answer,
            )
        };
        Signature(
            access
                .grants(self.action)
                .chain(reads)
                .map(meaning)
                .collect(),
        )
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.action.name(), self.target)
    }
}

/// One spelling for each way of typing the same targets.
fn tidy(action: Action, typed: &str) -> Result<String, &'static str> {
    match action {
        _ if typed.is_empty() => Err("it names no target"),
        _ if typed.bytes().all(|byte| byte == b'*') => Ok("*".to_owned()),
        Action::Run
            if typed.contains([';', '|', '&', '<', '>', '$', '`', '(', ')', '"', '\'', '\\']) =>
        {
            Err("it must be one command in plain words, with no quotes or shell operators")
        }
        Action::Read | Action::Write if typed.contains(['{', '[']) => {
            Err("its path may hold no pattern but `*`, `**` and `?`")
        }
        Action::Read | Action::Write => {
            let path = Request::new(action, typed).target;
            match () {
                () if path.starts_with("../") || path == ".." => {
                    Err("a path outside the project must start with `/` or `~`")
                }
                () if path == "." => Ok("**/*".to_owned()),
                () if typed.ends_with(['/', '\\']) => {
                    Ok(format!("{}/**", path.trim_end_matches('/')))
                }
                () => Ok(path),
            }
        }
        Action::Fetch if typed.starts_with(SEARCH) => Ok(typed.to_owned()),
        Action::Fetch => {
            let address = Request::new(action, typed).target;
            let (_, rest) = address.split_once("://").unwrap_or_default();
            match rest.split_once('/') {
                Some((host, "" | "*" | "**")) if !host.contains(':') => Ok(host.to_owned()),
                Some((_, "")) => Ok(format!("{address}*")),
                _ => Ok(address),
            }
        }
        Action::Call if typed == "*/*" => Ok("*".to_owned()),
        _ => Ok(typed.to_owned()),
    }
}

/// A request within a limit whose answer may be too high.
struct Past<'a> {
    limit: Grant,
    access: &'a Access,
    grants: Vec<Grant>,
    best: Option<Vec<Grant>>,
    /// The answer that it must have, if one is wanted.
    surely: Option<Answer>,
}

impl Past<'_> {
    fn tolerated(&self, test: &Test) -> Answer {
        let best = self.best.as_ref().map(|best| first_match(best, test).0.low);
        best.unwrap_or(Answer::Denied).max(self.limit.answer)
    }

    fn find(&self) -> Option<Excess> {
        let found = |request: Request| Excess {
            answer: self.access.decide(&request).answer(),
            example: Some(request),
        };
        // An actor that lacks the tool needs no automaton.
        let given = |pattern: &Pattern| match pattern.is_any() || *pattern == self.limit.pattern {
            true => Match::Yes,
            false => Match::Maybe,
        };
        if !self.admits(&given) {
            return None;
        }
        let action = self.limit.action;
        let own = self
            .grants
            .iter()
            .filter(|grant| grant.answer > self.limit.answer);
        let made = std::iter::once(&self.limit)
            .chain(own)
            .flat_map(examples::made_from);
        if let Some(example) = examples::usual(action)
            .chain(made)
            .find(|request| self.is_met_by(request))
        {
            return Some(found(example));
        }
        let others = self.grants.iter().chain(self.best.iter().flatten());
        let mut budget = search::BUDGET;
        match search::search(&self.limit, others, self, &mut budget) {
            Outcome::Found(example) => Some(found(example)),
            Outcome::Unknown if budget == 0 => Some(Excess {
                example: None,
                answer: Answer::Unknown,
            }),
            Outcome::Unknown | Outcome::None => None,
        }
    }
}

impl Goal for Past<'_> {
    fn admits(&self, test: &Test) -> bool {
        if self.limit.matches(test) == Match::No {
            return false;
        }
        let highest = first_match(&self.grants, test).0.high;
        highest > self.tolerated(test) && self.surely.is_none_or(|answer| highest >= answer)
    }

    fn confirms(&self, request: &Request) -> bool {
        let decision = self.access.decide(request);
        decision.bounds.high > self.tolerated(&|pattern| pattern.matches(&request.target))
            && self.surely.is_none_or(|answer| decision.answer() == answer)
    }
}
