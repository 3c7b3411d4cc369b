//! One start of an agent, by an action or on a command line.

use super::{
    conditions::Chance,
    word::{EXPRESSION, Word},
};
use crate::{
    access::{self, Access, Answer, Autorun},
    document::{self, Quote, Source},
    harness::settings::{Settings, Stated},
};
use std::sync::Arc;

/// How a harness is started in CI.
pub struct Launcher {
    /// A file that starts it holds this, in lower case.
    pub sign: &'static str,
    /// Each action, with the input that holds further arguments.
    pub actions: &'static [(&'static str, &'static str)],
    /// Its programs and packages.
    pub programs: &'static [&'static str],
    /// Whether a command line sets it to work, and does not just ask for its version or log in.
    pub is_at_work: fn(&Launch) -> bool,
    /// Whether its action lets in someone who can't write, with the input that says so.
    pub admits: fn(&Launch) -> (Chance, Option<Quote>),
    /// The line that switches its approvals off.
    pub bypass: fn(&Launch) -> Option<Quote>,
    /// Whether it has a limit that `access` does not know.
    pub may_be_limited: fn(&Launch) -> bool,
    pub access: fn(&Launch, &[Arc<Settings>]) -> Access,
    pub autoruns: fn(&Launch) -> Vec<Autorun>,
}

impl Launcher {
    /// For one that has no action.
    pub const fn new(
        sign: &'static str,
        programs: &'static [&'static str],
        access: fn(&Launch, &[Arc<Settings>]) -> Access,
    ) -> Self {
        Self {
            sign,
            actions: &[],
            programs,
            is_at_work: |launch| launch.flag(&["-p", "--print", "--prompt"]).is_some(),
            admits: |_| (Chance::Yes, None),
            bypass: |_| None,
            may_be_limited: |_| false,
            access,
            autoruns: |_| Vec::new(),
        }
    }

    pub(super) fn is_named_in(&self, text: &str) -> bool {
        text.to_ascii_lowercase().contains(self.sign)
    }

    /// For a file that does not parse: whether one of its lines evidently starts the agent.
    pub(super) fn is_started_in(&self, source: &Arc<Source>) -> bool {
        let starts = |line: &str| {
            let line = line.trim_start_matches([' ', '\t', '-']);
            let value = ["uses:", "run:", "script:"]
                .iter()
                .find_map(|key| line.strip_prefix(key))
                .unwrap_or(line);
            let word = Word {
                text: value.trim().trim_matches(['"', '\'']).to_owned(),
                quote: source.quote(0..0),
            };
            self.action_in(&word.text).is_some() || !self.in_script(&word, &[]).is_empty()
        };
        source.text.lines().any(starts)
    }

    fn action_in(&self, uses: &str) -> Option<(&'static str, &'static str)> {
        let (name, _) = uses.split_once('@')?;
        self.actions
            .iter()
            .copied()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
    }

    /// The start that a step of GitHub's makes through an action.
    pub(super) fn in_action(&self, step: &Stated, variables: &[(String, Word)]) -> Option<Launch> {
        let uses = step.at(&["uses"])?;
        let (action, arguments) = self.action_in(uses.node.as_str()?)?;
        let mut launch = Launch::new(step.quote.source.quote(uses.node.span.clone()), variables);
        launch.action = Some(action);
        for (name, value) in named_words(step, "with") {
            launch
                .inputs
                .push((name.to_ascii_lowercase(), launch.filled(value)));
        }
        let arguments = launch
            .input(arguments)
            .map(Word::arguments)
            .unwrap_or_default();
        Some(launch.with_arguments(arguments))
    }

    pub(super) fn in_script(&self, script: &Word, variables: &[(String, Word)]) -> Vec<Launch> {
        if !self
            .programs
            .iter()
            .any(|program| script.text.contains(program))
        {
            return Vec::new();
        }
        let commands = access::commands_in(&script.text);
        let mut words = script.pieces(commands.concat()).into_iter();
        let mut launches = Vec::new();
        for command in &commands {
            let words: Vec<Word> = words.by_ref().take(command.len()).collect();
            let Some(first) = program_in(command) else {
                continue;
            };
            if let Some(at) = command
                .windows(3)
                .position(|words| runs_inline(&words[0], &words[1]))
            {
                let inner = self.in_script(&words[at + 2], variables).into_iter();
                launches.extend(inner.map(|launch| Launch {
                    is_wrapped: launch.is_wrapped || at != first,
                    ..launch
                }));
                continue;
            }
            let only_mentions =
                ["echo", "printf", "grep", "git"].contains(&command[first].as_str());
            let at = (first..command.len()).find(|at| self.is_program(&command[*at]));
            let Some(at) = at.filter(|_| !only_mentions) else {
                continue;
            };
            let mut launch = Launch::new(words[at].quote.clone(), variables);
            launch.is_wrapped = at != first;
            let assigned = words[..at].iter().filter_map(|word| {
                let (name, value) = word.text.split_once('=')?;
                Some((name.to_owned(), word.pieces([value.to_owned()]).pop()?))
            });
            launch.variables.extend(assigned);
            launches.push(launch.with_arguments(words[at + 1..].to_vec()));
        }
        launches.retain(self.is_at_work);
        launches
    }

    /// A path to the program, or its package in any version.
    fn is_program(&self, word: &str) -> bool {
        let unversioned = word
            .rfind('@')
            .filter(|at| *at > 0)
            .map_or(word, |at| &word[..at]);
        self.programs.contains(&unversioned) || self.programs.contains(&document::file_name(word))
    }
}

fn runs_inline(program: &str, flag: &str) -> bool {
    ["sh", "bash"].contains(&document::file_name(program)) && ["-c", "-lc", "-ec"].contains(&flag)
}

/// The position of the program that a command ends up running.
fn program_in(words: &[String]) -> Option<usize> {
    const WRAPPERS: &str =
        "sudo env exec time timeout nohup nice stdbuf xargs npx bunx npm pnpm yarn bun dlx x gh";
    let is_passed = |(at, word): &(usize, &String)| {
        word.contains('=')
            || word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
            || WRAPPERS.split(' ').any(|wrapper| wrapper == *word)
            || *at > 0 && ["-u", "timeout"].contains(&words[at - 1].as_str())
    };
    words
        .iter()
        .enumerate()
        .find(|word| !is_passed(word))
        .map(|(at, _)| at)
}

/// The scalars of the map under `key`.
pub(super) fn named_words(holder: &Stated, key: &str) -> Vec<(String, Word)> {
    let entries = holder.entries(&[key]).into_iter();
    entries
        .filter_map(|entry| Some((entry.key.to_owned(), Word::of(&entry)?)))
        .collect()
}

pub struct Launch {
    /// As the launcher spells it; `None` for a command line.
    pub action: Option<&'static str>,
    /// The action's name, or the program.
    pub start: Quote,
    /// Whether it runs through another program, such as a container, which may confine it.
    pub(super) is_wrapped: bool,
    arguments: Vec<Word>,
    inputs: Vec<(String, Word)>,
    /// A later one overrides an earlier one.
    variables: Vec<(String, Word)>,
}

impl Launch {
    fn new(start: Quote, variables: &[(String, Word)]) -> Self {
        Self {
            action: None,
            start,
            is_wrapped: false,
            arguments: Vec::new(),
            inputs: Vec::new(),
            variables: variables.to_vec(),
        }
    }

    /// The value of the variable that a word is, if the job sets it.
    fn filled(&self, word: Word) -> Word {
        let name = word
            .text
            .trim()
            .strip_prefix('$')
            .map(|name| name.trim_matches(['{', '}']));
        name.and_then(|name| self.variable(name))
            .cloned()
            .unwrap_or(word)
    }

    /// `--flag=value` becomes two words, and a variable that holds flags becomes those.
    fn with_arguments(mut self, arguments: Vec<Word>) -> Self {
        let spread = |word: Word| match self.filled(word.clone()) {
            filled if word.is_variable() && filled.text.starts_with('-') => filled.arguments(),
            filled => vec![filled],
        };
        let split = |word: Word| match word
            .text
            .split_once('=')
            .filter(|_| word.text.starts_with("--"))
        {
            Some((flag, value)) => word
                .pieces([flag, value].map(str::to_owned))
                .into_iter()
                .map(|part| self.filled(part))
                .collect(),
            None => vec![word],
        };
        self.arguments = arguments
            .into_iter()
            .flat_map(spread)
            .flat_map(split)
            .collect();
        self
    }

    /// An action's input, unless it is blank.
    pub fn input(&self, name: &str) -> Option<&Word> {
        last_named(&self.inputs, name)
    }

    pub fn variable(&self, name: &str) -> Option<&Word> {
        last_named(&self.variables, name)
    }

    pub fn first_argument(&self) -> &str {
        self.arguments.first().map_or("", |word| &word.text)
    }

    /// The argument that is one of `names`.
    pub fn flag(&self, names: &[&str]) -> Option<Quote> {
        let found = self
            .arguments
            .iter()
            .find(|word| names.contains(&word.text.as_str()));
        found.map(|word| word.quote.clone())
    }

    /// The words after each such flag, up to the next flag.
    fn after(&self, names: &[&str]) -> Vec<&[Word]> {
        let groups = self
            .arguments
            .chunk_by(|_, next| !next.text.starts_with('-'));
        groups
            .filter(|group| names.contains(&group[0].text.as_str()))
            .map(|group| &group[1..])
            .collect()
    }

    /// The word after each such flag.
    pub fn values(&self, names: &[&str]) -> Vec<&Word> {
        self.after(names)
            .into_iter()
            .filter_map(<[Word]>::first)
            .collect()
    }

    /// The last such flag's value.
    pub fn value(&self, names: &[&str]) -> Option<&Word> {
        self.values(names).pop()
    }

    /// The names in all the words after each such flag.
    pub fn list(&self, names: &[&str]) -> Vec<Word> {
        self.after(names)
            .into_iter()
            .flatten()
            .flat_map(Word::names)
            .collect()
    }

    /// An action's argument that may hold any flags. On a command line such a word is the prompt.
    fn unknown_flags(&self) -> Option<&Word> {
        let follows_flag = |at: usize| at > 0 && self.arguments[at - 1].text.starts_with('-');
        let is_unknown =
            |(at, word): &(usize, &Word)| word.text == EXPRESSION && !follows_flag(*at);
        self.action?;
        self.arguments
            .iter()
            .enumerate()
            .find(is_unknown)
            .map(|(_, word)| word)
    }

    /// With nobody to ask, what would be asked is denied. It is unknown if the job has grants that
    /// we can't see, such as `unread`.
    pub fn unattended(&self, access: Access, unread: Option<&Word>) -> Access {
        match unread.or(self.unknown_flags()) {
            Some(word) => access.instead_of_asking(Answer::Unknown, &word.quote, &|_| true),
            None => access.without_asking(&self.start),
        }
    }

    /// Whether a list of users in an input lets anyone in.
    pub fn admits_by(&self, input: &str) -> (Chance, Option<Quote>) {
        let Some(users) = self.input(input) else {
            return (Chance::No, None);
        };
        let typed = users.quote.text();
        let is_whoever_came = typed.contains("github.event.") || typed.contains("github.actor");
        let chance = match users.names() {
            names if is_whoever_came || names.iter().any(|name| name.text == "*") => Chance::Yes,
            names if names.iter().any(Word::is_variable) => Chance::Maybe,
            _ => Chance::No,
        };
        (chance, Some(users.quote.clone()))
    }
}

fn last_named<'a>(all: &'a [(String, Word)], name: &str) -> Option<&'a Word> {
    let (_, word) = all.iter().rev().find(|(its, _)| its == name)?;
    Some(word).filter(|word| !word.text.trim().is_empty())
}
