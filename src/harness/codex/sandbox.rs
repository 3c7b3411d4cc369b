//! What Codex's sandbox lets commands and patches reach, by its mode or by a profile.

use crate::{
    access::{
        Access, Action, Answer, Confinement, Grant, Hold, Pattern, Request, SANDBOX,
        pattern::{self, INSIDE, OUTSIDE, SEARCHES},
    },
    document::Quote,
    harness::settings::{Files, Stated},
};
use indexmap::IndexMap;

/// Patches here are asked although the project is writable.
const PROTECTED: &str = r"\.(?:git|codex|agents)/.*";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    ReadOnly,
    Workspace,
    Off,
}

pub struct Sandbox<'a> {
    config: &'a Files,
    /// The profile in force, then each that it extends.
    profiles: Vec<Stated<'a>>,
    pub mode: Mode,
    /// The line that sets the mode.
    quote: Option<Quote>,
}

impl<'a> Sandbox<'a> {
    pub fn new(config: &'a Files) -> Self {
        let mut profiles: Vec<Stated> = Vec::new();
        let mut named = config.at(&["default_permissions"]);
        while let Some(profile) = named
            .as_ref()
            .and_then(|name| config.at(&["permissions", name.node.as_str()?]))
        {
            if profiles.iter().any(|known| known.key == profile.key) {
                break;
            }
            named = profile.at(&["extends"]).or(named);
            profiles.push(profile);
        }
        let stated = named.or(config.at(&["sandbox_mode"]));
        let name = stated
            .as_ref()
            .and_then(|mode| mode.node.as_str())
            .unwrap_or_default();
        let mode = match name.trim_start_matches(':') {
            "read-only" => Mode::ReadOnly,
            "danger-full-access" => Mode::Off,
            _ => Mode::Workspace,
        };
        Self {
            config,
            profiles,
            mode,
            quote: stated.map(|mode| mode.quote),
        }
    }

    /// The grants on reading and writing.
    pub fn paths(&self) -> Vec<Grant> {
        let by_mode = |targets: Pattern, answer: Answer| Grant {
            quote: self.quote.clone(),
            ..Grant::by_default(Action::Write, targets, answer)
        };
        let mut grants = self.listed_paths();
        match self.mode {
            Mode::ReadOnly => grants.push(Grant {
                is_stated: true,
                ..by_mode(Pattern::ANY, Answer::Asked)
            }),
            Mode::Off => grants.push(by_mode(Pattern::ANY, Answer::Allowed)),
            Mode::Workspace => {
                grants.push(Grant::by_default(
                    Action::Write,
                    Pattern::regex(PROTECTED),
                    Answer::Asked,
                ));
                for (folder, quote) in self
                    .config
                    .strings(&["sandbox_workspace_write", "writable_roots"])
                {
                    grants.push(Grant::implied(
                        Action::Write,
                        Pattern::folder(folder),
                        Answer::Allowed,
                        &quote,
                    ));
                }
                grants.push(by_mode(INSIDE.clone(), Answer::Allowed));
                grants.push(Grant::by_default(
                    Action::Write,
                    Pattern::ANY,
                    Answer::Asked,
                ));
            }
        }
        grants
    }

    /// What the profiles say of single paths. A deny by glob wins, and then the more specific path.
    fn listed_paths(&self) -> Vec<Grant> {
        let mut listed: IndexMap<Pattern, (usize, Stated)> = IndexMap::new();
        for profile in self.profiles.iter().rev() {
            let in_project = profile.entries(&["filesystem", ":workspace_roots"]);
            for path in profile
                .entries(&["filesystem"])
                .into_iter()
                .chain(in_project)
            {
                if let Some(targets) = targets(path.key).filter(|_| path.node.as_str().is_some()) {
                    let length = match path.node.as_str() {
                        _ if path.key.starts_with(':') => 0,
                        Some("deny" | "none") if path.key.contains('*') => usize::MAX,
                        _ => path.key.trim_start_matches("./").len(),
                    };
                    listed.insert(targets, (length, path));
                }
            }
        }
        let mut grants = Vec::new();
        for (targets, (length, path)) in listed {
            let answers = match path.node.as_str() {
                Some("deny" | "none") => [Answer::Denied, Answer::Denied],
                Some("read") => [Answer::Allowed, Answer::Asked],
                Some("write") => [Answer::Allowed, Answer::Allowed],
                _ => continue,
            };
            for (action, answer) in [Action::Read, Action::Write].into_iter().zip(answers) {
                let opens_project =
                    (action, answer) == (Action::Write, Answer::Allowed) && targets == *INSIDE;
                let grant = Grant::stated(action, targets.clone(), answer, &path.quote);
                grants.push((
                    length,
                    grant.except(opens_project.then(|| Pattern::regex(PROTECTED))),
                ));
            }
        }
        grants.sort_by_key(|(length, grant)| (std::cmp::Reverse(*length), grant.answer));
        grants.into_iter().map(|(_, grant)| grant).collect()
    }

    /// The line that lets commands reach the network.
    fn open_network(&self) -> Option<Quote> {
        let switch = self
            .profiles
            .iter()
            .find_map(|profile| profile.at(&["network", "enabled"]));
        let by_profile = switch
            .filter(|switch| switch.node.as_bool() == Some(true))
            .map(|switch| switch.quote);
        match self.mode {
            Mode::Off => self.quote.clone(),
            Mode::Workspace => self
                .config
                .saying(&["sandbox_workspace_write", "network_access"], "true")
                .or(by_profile),
            Mode::ReadOnly => by_profile,
        }
    }

    /// Codex fetches through its shell. Which pages its search tool can open is not known.
    pub fn fetches(&self) -> Vec<Grant> {
        let mut grants = Vec::new();
        if let Some(quote) = self.open_network() {
            grants.push(
                Grant::implied(Action::Fetch, Pattern::ANY, Answer::Allowed, &quote)
                    .except([SEARCHES.clone()]),
            );
        }
        if let Some(quote) = self.config.saying(&["web_search"], "disabled") {
            grants.push(Grant::stated(
                Action::Fetch,
                Pattern::ANY,
                Answer::Denied,
                &quote,
            ));
        }
        grants.push(Grant::by_default(
            Action::Fetch,
            SEARCHES.clone(),
            Answer::Allowed,
        ));
        grants.push(Grant::by_default(
            Action::Fetch,
            Pattern::ANY,
            Answer::Unknown,
        ));
        grants
    }

    /// `prefixes` are the grants of the rules files, each with the commands that it names.
    pub fn confinement(
        &self,
        access: &Access,
        prefixes: &[(Grant, Vec<String>)],
    ) -> Vec<Confinement> {
        let part = |name: &str, holds: bool, quote: Option<Quote>| Confinement {
            name: name.to_owned(),
            hold: if holds { Hold::Holds } else { Hold::Lifted },
            quote,
        };
        let open = self.open_network();
        let mut parts = vec![
            part(SANDBOX, self.mode != Mode::Off, self.quote.clone()),
            part("the sandbox's block on the network", open.is_none(), open),
            part(
                "the sandbox's block on writes",
                self.mode == Mode::ReadOnly,
                self.quote.clone(),
            ),
        ];
        // An allowed command runs outside the sandbox, unless a stricter grant matches it too.
        let is_allowed = |command: &&String| {
            access.decide(&Request::new(Action::Run, command)).answer() == Answer::Allowed
        };
        let allows = prefixes
            .iter()
            .filter(|(grant, _)| grant.answer == Answer::Allowed);
        for (grant, commands) in allows.filter(|_| self.mode != Mode::Off) {
            parts.extend(
                commands
                    .iter()
                    .filter(is_allowed)
                    .map(|command| Confinement {
                        name: SANDBOX.to_owned(),
                        hold: Hold::Lets(format!("the command {command}")),
                        quote: grant.quote.clone(),
                    }),
            );
        }
        parts
    }
}

/// The paths under a profile's key: a special name, a path outside the project, or a glob in it.
fn targets(key: &str) -> Option<Pattern> {
    Some(match key {
        "." | ":workspace_roots" => INSIDE.clone(),
        ":root" | "/" => OUTSIDE.clone(),
        _ if key.starts_with(':') => return None,
        _ => {
            let root = if key.starts_with('/') { "/" } else { "" };
            let below = pattern::ignore_line(&format!("/{}", key.trim_start_matches("./")))?;
            Pattern::regex(&format!("{root}{below}"))
        }
    })
}
