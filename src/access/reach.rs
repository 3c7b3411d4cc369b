//! Whether an access lets anything of a kind through, and the ways round a denial.

use super::{
    decision::Access,
    examples,
    grant::{Grant, Test},
    pattern::Match,
    request::{Action, Answer, Request},
    search::{self, Goal, Outcome},
};

/// A request that a grant matches, and none of the denials before it.
struct Past<'a> {
    grant: &'a Grant,
    denials: &'a [&'a Grant],
}

impl Goal for Past<'_> {
    fn admits(&self, test: &Test) -> bool {
        self.grant.matches(test) != Match::No
            && self
                .denials
                .iter()
                .all(|denial| denial.matches(test) != Match::Yes)
    }

    fn confirms(&self, _: &Request) -> bool {
        true
    }
}

impl Past<'_> {
    fn exists(&self, budget: &mut usize) -> bool {
        let action = self.grant.action;
        let admits = |request: Request| self.is_met_by(&request);
        if self.denials.is_empty() && self.grant.except.is_empty()
            || examples::usual(action).any(admits)
            || [self.grant]
                .iter()
                .chain(self.denials)
                .flat_map(|grant| examples::made_from(grant))
                .any(admits)
        {
            return true;
        }
        let outcome = search::search(self.grant, self.denials.iter().copied(), self, budget);
        !matches!(outcome, Outcome::None)
    }
}

impl Access {
    /// Whether some request of this action is not denied.
    pub fn permits(&self, action: Action) -> bool {
        let mut denials = Vec::new();
        let mut budget = search::BUDGET;
        for grant in self.grants(action) {
            if grant.answer == Answer::Denied {
                denials.push(grant);
            } else if (Past {
                grant,
                denials: &denials,
            })
            .exists(&mut budget)
            {
                return true;
            }
            if grant.is_total() {
                return false;
            }
        }
        true
    }

    /// The grants from files that decide some request, and that no other overrides altogether.
    pub fn stated_grants(&self) -> Vec<&Grant> {
        let decides = |grant: &&Grant| {
            let mut requests = examples::made_from(grant).chain(examples::usual(grant.action));
            requests.any(|request| {
                self.decide(&request)
                    .grants
                    .iter()
                    .any(|it| std::ptr::eq(*it, *grant))
            })
        };
        let all = Action::GRANTED
            .into_iter()
            .flat_map(|action| self.grants(action));
        all.filter(|grant| grant.quote.is_some())
            .filter(decides)
            .collect()
    }

    /// An allowed command that does what `request` asks, where no sandbox would stop it.
    pub fn way_round(&self, request: &Request) -> Option<Request> {
        let target = shlex::try_quote(&request.target).ok()?;
        let folder = request
            .target
            .rsplit_once('/')
            .map_or(".", |(folder, _)| folder);
        let folder = shlex::try_quote(folder).ok()?;
        let direct = match request.action {
            Action::Read => vec![format!("cat {target}"), format!("grep -r . {folder}")],
            Action::Write => vec![
                format!("tee {target}"),
                format!("cp README.md {target}"),
                format!("echo text > {target}"),
            ],
            Action::Fetch => vec![format!("curl {target}"), format!("wget {target}")],
            _ => return None,
        };
        let scripts = ["python3 script.py", "node script.js", "sh script.sh"].map(str::to_owned);
        let mut commands = direct
            .into_iter()
            .chain(scripts)
            .map(|command| Request::new(Action::Run, &command));
        commands.find(|command| {
            !self.shell.is_sandboxed && self.decide(command).answer() == Answer::Allowed
        })
    }
}
