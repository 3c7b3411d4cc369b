//! An actor's access, and its answer to one request.

use super::{
    autorun::Autorun,
    command_line::{self, CommandLine},
    grant::{Grant, Layer, first_match},
    request::{Action, Answer, Bounds, Request},
};
use crate::document::Quote;

/// A function from request to answer.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// In order of precedence. A request that no grant matches is `unknown`.
    pub layers: Vec<Layer>,
    pub shell: Shell,
    pub autoruns: Vec<Autorun>,
    /// Whether it may start more than `autoruns` lists.
    pub has_unread_autoruns: bool,
    pub confinement: Vec<Confinement>,
}

/// How a harness judges a command line that is more than plain words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shell {
    pub splitting: Splitting,
    pub redirection: Redirection,
    /// Programs whose arguments are put to the grants on reading.
    pub readers: &'static [&'static str],
    /// Programs that a deny of writing to one of their arguments stops.
    pub writers: &'static [&'static str],
    /// Whether a sandbox keeps commands from doing what the other tools may not.
    pub is_sandboxed: bool,
    /// The highest answer to a line that does not parse, or whose redirection asks.
    pub when_unsure: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Splitting {
    /// Each command in the line is judged, and the lowest answer holds.
    Always,
    /// No grant sees into a line that is more than words and `&&`, `||`, `;` or `|`.
    PlainChains,
    /// Grants are tried on the line as it stands.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Redirection {
    Unchecked,
    /// The write must be allowed too.
    NeedsWrite,
    /// It lowers allowed to asked.
    Asks,
}

impl Default for Shell {
    fn default() -> Self {
        Self {
            splitting: Splitting::Always,
            redirection: Redirection::Unchecked,
            readers: &[],
            writers: &[],
            is_sandboxed: false,
            when_unsure: Answer::Asked,
        }
    }
}

/// In a confinement's name, what comes before the condition under which it holds.
pub const ONLY_THOSE: &str = " that match ";

pub const SANDBOX: &str = "the sandbox";

/// Something that holds allowed requests in, or a way out of it.
#[derive(Clone, Debug)]
pub struct Confinement {
    /// As in "the sandbox".
    pub name: String,
    pub hold: Hold,
    pub quote: Option<Quote>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    Holds,
    /// It is one of several that hold together, as hooks do. Another may take its place.
    Joins,
    /// A line switches it off.
    Lifted,
    /// It lets this through, as in "writes to /tmp".
    Lets(String),
}

/// An answer, and the grants that give it.
#[derive(Clone, Debug)]
pub struct Decision<'a> {
    pub(super) bounds: Bounds,
    pub(super) grants: Vec<&'a Grant>,
    autoruns: Vec<&'a Autorun>,
}

impl<'a> Decision<'a> {
    fn by((bounds, grants): (Bounds, Vec<&'a Grant>)) -> Self {
        Self {
            bounds,
            grants,
            autoruns: Vec::new(),
        }
    }

    fn flat(answer: Answer) -> Self {
        Self::by((answer.into(), Vec::new()))
    }

    pub fn answer(&self) -> Answer {
        self.bounds.answer()
    }

    /// The lines that decide it; none for a default.
    pub fn because(&self) -> Vec<&'a Quote> {
        let quotes = self.grants.iter().filter_map(|grant| grant.quote.as_ref());
        let mut quotes: Vec<&Quote> = quotes
            .chain(
                self.autoruns
                    .iter()
                    .flat_map(|it| it.because.iter().chain([&it.quote])),
            )
            .collect();
        quotes.dedup();
        quotes
    }

    fn is_by_guard(&self) -> bool {
        self.grants.iter().any(|grant| grant.is_guard())
    }

    /// Whether all of the shell is allowed, so that only a guard on a file still holds a command back.
    fn is_blanket(&self) -> bool {
        self.answer() == Answer::Allowed && self.grants.iter().all(|grant| grant.pattern.is_any())
    }

    /// The lower of the two, for a request that needs both.
    fn and(mut self, other: Self) -> Self {
        let bounds = self.bounds.and(other.bounds);
        if self.bounds.is_above(other.bounds) {
            self.grants.clear();
        }
        if !other.bounds.is_above(self.bounds) {
            self.grants.extend(other.grants);
        }
        Self { bounds, ..self }
    }
}

impl Access {
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self {
            layers: layers.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Of an actor that can do nothing.
    pub fn none() -> Self {
        let denials = Action::GRANTED
            .map(|action| Grant::by_default(action, Default::default(), Answer::Denied));
        Self::new([denials.into_iter().collect()])
    }

    /// The same in a mode that denies whatever would be asked.
    pub fn without_asking(self, mode: &Quote) -> Self {
        self.instead_of_asking(Answer::Denied, mode, &|_| true)
    }

    /// The same in a mode that gives `answer` in place of the questions whose grants `picks` picks.
    pub fn instead_of_asking(
        mut self,
        answer: Answer,
        mode: &Quote,
        picks: &dyn Fn(&Grant) -> bool,
    ) -> Self {
        for layer in &mut self.layers {
            *layer = layer.instead_of_asking(answer, mode, picks);
        }
        if self.shell.when_unsure == Answer::Asked {
            self.shell.when_unsure = answer;
        }
        self
    }

    /// A hook that is switched off blocks nothing.
    pub fn lift_idle_hooks(&mut self) {
        let idle: Vec<&Autorun> = self
            .autoruns
            .iter()
            .filter(|it| it.can_block && it.answer == Answer::Denied)
            .collect();
        for part in &mut self.confinement {
            let is_it =
                |hook: &&&Autorun| part.quote.as_ref().is_some_and(|it| it.holds(&hook.quote));
            if let Some(hook) = idle.iter().find(is_it) {
                (part.hold, part.quote) = (Hold::Lifted, hook.because.clone());
            }
        }
    }

    pub fn grants(&self, action: Action) -> impl Iterator<Item = &Grant> + Clone {
        self.layers.iter().flat_map(move |layer| layer.of(action))
    }

    pub fn decide(&self, request: &Request) -> Decision<'_> {
        match request.action {
            Action::Run => self.decide_line(&request.target),
            Action::Start => self.decide_start(&request.target),
            action => self.look_up(action, &request.target),
        }
    }

    /// Whether the answer to `request` is `least` or higher. To start, it must be all of an autorun's
    /// target: `npx server` is gone once only `npx server@1.2` is left.
    pub fn reaches(&self, request: &Request, least: Answer) -> bool {
        let is_it = |it: &Autorun| it.answer >= least && it.target.trim() == request.target;
        match request.action {
            Action::Start => self.has_unread_autoruns || self.autoruns.iter().any(is_it),
            _ => self.decide(request).answer() >= least,
        }
    }

    fn look_up(&self, action: Action, target: &str) -> Decision<'_> {
        Decision::by(first_match(self.grants(action), &|pattern| {
            pattern.matches(target)
        }))
    }

    fn decide_start(&self, part: &str) -> Decision<'_> {
        let matching = || {
            self.autoruns
                .iter()
                .filter(|autorun| autorun.target.contains(part))
        };
        let otherwise = if self.has_unread_autoruns {
            Answer::Unknown
        } else {
            Answer::Denied
        };
        let answer = matching()
            .map(|autorun| autorun.answer)
            .max()
            .unwrap_or(otherwise);
        let autoruns = matching()
            .filter(|autorun| autorun.answer == answer)
            .collect();
        Decision {
            autoruns,
            ..Decision::flat(answer)
        }
    }

    fn decide_line(&self, line: &str) -> Decision<'_> {
        if self.shell.splitting == Splitting::Never {
            return self.look_up(Action::Run, line);
        }
        let parsed = CommandLine::parse(line);
        if self.shell.splitting == Splitting::PlainChains
            && parsed.as_ref().is_none_or(|parsed| !parsed.is_plain)
        {
            let unseen = self.grants(Action::Run).filter(|grant| grant.is_total());
            return Decision::by(first_match(unseen, &|pattern| pattern.matches(line)));
        }
        let Some(parsed) = parsed else {
            return self
                .look_up(Action::Run, line)
                .and(Decision::flat(self.shell.when_unsure));
        };
        let commands = parsed
            .commands
            .iter()
            .map(|command| self.decide_command(command));
        let mut by_parts = commands
            .reduce(Decision::and)
            .unwrap_or(Decision::flat(Answer::Unknown));
        let is_blanket = by_parts.is_blanket();
        for path in &parsed.writes {
            let write = match self.shell.redirection {
                Redirection::Unchecked => None,
                Redirection::NeedsWrite => Some(self.decide_file(Action::Write, path))
                    .filter(|write| !is_blanket || write.is_by_guard()),
                Redirection::Asks => Some(Decision::flat(self.shell.when_unsure)),
            };
            by_parts = write.into_iter().fold(by_parts, Decision::and);
        }
        if parsed.commands.len() == 1 && parsed.writes.is_empty() {
            return by_parts;
        }
        let on_chains = self
            .grants(Action::Run)
            .filter(|grant| grant.takes_chains || grant.is_total());
        let whole = Decision::by(first_match(on_chains, &|pattern| pattern.matches(line)));
        match whole.grants.first().filter(|grant| grant.takes_chains) {
            None => by_parts,
            Some(grant) if grant.answer == Answer::Allowed && !by_parts.is_by_guard() => whole,
            Some(_) => whole.and(by_parts),
        }
    }

    fn decide_command(&self, command: &str) -> Decision<'_> {
        let mut decision = self.look_up(Action::Run, command);
        let words = command_line::words(command);
        // Quotes hide no word from a guard.
        let unquoted = self.look_up(Action::Run, &words.join(" "));
        if unquoted.is_by_guard() {
            decision = decision.and(unquoted);
        }
        let Some((program, arguments)) = words.split_first() else {
            return decision;
        };
        let is_blanket = decision.is_blanket();
        let paths = command_line::files(program, arguments);
        let files = |action: Action, programs: &[&str]| {
            let paths = if programs.contains(&program.as_str()) {
                &paths[..]
            } else {
                &[]
            };
            paths.iter().map(move |path| self.decide_file(action, path))
        };
        let reads = files(Action::Read, self.shell.readers)
            .filter(|read| read.is_by_guard() || !is_blanket && read.answer() != Answer::Allowed);
        let writes = files(Action::Write, self.shell.writers)
            .filter(|write| write.is_by_guard() && write.answer() == Answer::Denied);
        reads.chain(writes).fold(decision, Decision::and)
    }

    /// For a file that a command names. An actor with no tool for files still has its shell.
    fn decide_file(&self, action: Action, path: &str) -> Decision<'_> {
        let target = Request::new(action, path).target;
        let on_paths = self.grants(action).filter(|grant| !grant.withholds_tool);
        Decision::by(first_match(on_paths, &|pattern| pattern.matches(&target)))
    }
}
