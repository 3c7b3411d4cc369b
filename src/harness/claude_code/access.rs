//! Claude Code's precedence: deny beats ask beats allow, then the mode and the defaults decide.

use super::{
    autoruns,
    facts::FACTS,
    grants, names, sandbox,
    tools::{self, Removed, Tools},
};
use crate::{
    access::{
        Access, Action, Answer, Autorun, AutorunKind, Confinement, Grant, Hold, Layer, Pattern,
        Redirection, Request, Shell,
        pattern::{INSIDE, OUTSIDE},
    },
    document::Quote,
    harness::{
        contract::{Project, Session},
        definition::Definition,
        facts::WRITE,
        hooks,
        part::Part,
        reading::Reading,
        servers,
        settings::{Files, Settings, Stated},
        vocabulary::{scope, wildcard, without_scope},
    },
};
use std::sync::{Arc, LazyLock};

/// Programs whose arguments are paths that they read.
const READERS: &[&str] = &[
    "cat", "head", "tail", "ls", "wc", "stat", "du", "diff", "file", "sort", "cd", "grep", "find",
    "sed",
];

const WRITERS: &[&str] = &["rm", "rmdir", "mkdir", "touch", "mv"];

const READ_ONLY_COMMANDS: &str = "(?:ls|cat|echo|pwd|head|tail|grep|find|wc|which|diff|stat|du|sort|cut|sed -n|file|date|whoami|uname|ps|sleep|cd|\
    docker ps|git (?:status|log|diff|show))(?: .*)?|git branch|node --version";

/// Writes that are asked despite an allow.
const PROTECTED: &str = r"(?:.*/)?(?:\.(?:claude|git|vscode|idea|husky|cargo|devcontainer)/.*|\.(?:mcp\.json|npmrc|pre-commit-config\.yaml|bashrc|bash_profile|zshrc|zprofile|profile|gitconfig))";

/// The tools that a hook can stand in front of, and what each does.
const HOOKED: &[(&str, &str)] = &[
    ("Bash", "commands"),
    ("Read", "reads"),
    ("Write", "writes"),
    ("Edit", "edits"),
    ("WebFetch", "fetches"),
    ("mcp__server__tool", "MCP calls"),
];

static DEFAULTS: LazyLock<Layer> = LazyLock::new(|| {
    let allowed = [
        Grant::by_default(
            Action::Run,
            grants::allowed_commands(READ_ONLY_COMMANDS),
            Answer::Allowed,
        )
        .except([grants::still_asked()]),
        Grant::by_default(Action::Read, INSIDE.clone(), Answer::Allowed),
        Grant::by_default(Action::Delegate, Pattern::ANY, Answer::Allowed),
    ];
    allowed
        .into_iter()
        .chain(Action::GRANTED.map(|action| Grant::by_default(action, Pattern::ANY, Answer::Asked)))
        .collect()
});

pub struct Resolved {
    files: Files,
    removed: Removed,
    /// The denies, then the asks.
    guards: Layer,
    allows: Layer,
    /// The project, and the folders that were added to it.
    folders: Vec<Pattern>,
}

impl Resolved {
    pub fn new(settings: &[Arc<Settings>]) -> Self {
        let files = Files(settings.to_vec());
        let [deny, ask, allow, added] = ["deny", "ask", "allow", "additionalDirectories"]
            .map(|key| files.strings(&["permissions", key]));
        let folders: Vec<Pattern> = added
            .iter()
            .map(|(folder, _)| Pattern::folder(folder))
            .collect();

        let mut guards = grants::of_list(&deny, Answer::Denied);
        // In settings, a wildcard in a name reaches every server's tools too.
        let every_server = deny
            .iter()
            .filter(|(entry, _)| !entry.starts_with("mcp__") && wildcard(entry, "mcp__\0__\0"));
        guards
            .extend(every_server.map(|(_, quote)| {
                Grant::stated(Action::Call, Pattern::ANY, Answer::Denied, quote)
            }));
        for (action, key) in [
            (Action::Read, "blockReadsOutsideWorkingDirectories"),
            (Action::Write, "blockWritesOutsideWorkingDirectories"),
        ] {
            let block = files.saying(&["permissions", key], "true");
            guards.extend(block.map(|quote| {
                Grant::stated(action, OUTSIDE.clone(), Answer::Denied, &quote)
                    .except(folders.clone())
            }));
        }
        for (server, quote) in files.strings(&["disabledMcpjsonServers"]) {
            guards.push(Grant::implied(
                Action::Call,
                names::served_targets(server, "*"),
                Answer::Denied,
                &quote,
            ));
        }
        guards.extend(grants::of_list(&ask, Answer::Asked));
        guards.push(Grant::by_default(
            Action::Write,
            Pattern::regex_ignoring_case(PROTECTED),
            Answer::Asked,
        ));

        let mut allows = grants::of_list(&allow, Answer::Allowed);
        allows.extend(added.iter().zip(&folders).map(|((_, quote), folder)| {
            Grant::implied(Action::Read, folder.clone(), Answer::Allowed, quote)
        }));
        allows.extend(sandbox::approved_commands(&files));
        Self {
            removed: removed_by_settings(&deny),
            guards: guards.into_iter().collect(),
            allows: allows.into_iter().collect(),
            folders: std::iter::once(INSIDE.clone()).chain(folders).collect(),
            files,
        }
    }

    fn mode(&self) -> Option<Stated<'_>> {
        self.files
            .at(&["permissions", "defaultMode"])
            .filter(|mode| matches!(mode.node.as_str(), Some("acceptEdits" | "dontAsk" | "plan")))
    }

    /// `own` denies what the actor is not offered, and `approved` is what it allows of itself.
    fn access(&self, own: Vec<Grant>, approved: Layer, mode: Option<Stated>) -> Access {
        let (mut before_allows, mut after_allows) = (Layer::default(), Layer::default());
        let mode = mode.and_then(|mode| Some((mode.node.as_str()?, mode.quote)));
        match &mode {
            Some(("plan", quote)) => {
                before_allows = [Grant::stated(
                    Action::Write,
                    Pattern::ANY,
                    Answer::Asked,
                    quote,
                )]
                .into_iter()
                .collect()
            }
            Some(("acceptEdits" | "auto", quote)) => after_allows = self.accepted_edits(quote),
            _ => {}
        }
        let layers = [
            own.into_iter().collect(),
            self.files.doubt(),
            self.guards.clone(),
            before_allows,
            self.allows.clone(),
            approved,
            after_allows,
            DEFAULTS.clone(),
        ];
        let shell = Shell {
            redirection: Redirection::NeedsWrite,
            readers: READERS,
            writers: WRITERS,
            is_sandboxed: self.files.saying(&["sandbox", "enabled"], "true").is_some(),
            ..Shell::default()
        };
        let access = Access {
            shell,
            ..Access::new(layers)
        };
        match &mode {
            Some(("dontAsk", quote)) => access.without_asking(quote),
            _ => access,
        }
    }

    fn accepted_edits(&self, mode: &Quote) -> Layer {
        let writes = self
            .folders
            .iter()
            .map(|folder| Grant::implied(Action::Write, folder.clone(), Answer::Allowed, mode));
        let commands = grants::allowed_commands("(?:mkdir|rm|touch|mv|cp|rmdir|sed) .+");
        let commands = Grant::implied(Action::Run, commands, Answer::Allowed, mode)
            .except([Pattern::regex(r".* (?:/|~|\.\.).*")]);
        writes.chain([commands]).collect()
    }

    /// The servers' tools that the list under `key` denies, and the built-in ones that it or the settings remove.
    fn withheld(&self, top: &Stated, key: &str) -> (Vec<Grant>, Removed) {
        let source = &top.quote.source;
        let mut removed = self.removed.clone();
        let mut own = Vec::new();
        for (entry, span) in tools::listed(&source.text, top.node, key).unwrap_or_default() {
            let quote = source.quote(span);
            if let Some((server, tool)) = names::served(without_scope(entry)) {
                own.push(Grant::stated(
                    Action::Call,
                    names::served_targets(server, tool),
                    Answer::Denied,
                    &quote,
                ));
                continue;
            }
            for (tool, _) in FACTS.tools().filter(|(tool, _)| names::denies(entry, tool)) {
                removed.entry(tool).or_insert(quote.clone());
            }
        }
        (own, removed)
    }

    /// The settings' answer to each autorun. An inline command runs if `access` allows it, and is never asked.
    fn started(&self, autoruns: &[Autorun], access: &Access) -> Vec<Autorun> {
        let decided = autoruns.iter().cloned().map(|autorun| {
            if autorun.kind != AutorunKind::Inline {
                return autoruns::decided(&self.files, autorun);
            }
            let decision = access.decide(&Request::new(Action::Run, &autorun.target));
            let answer = match decision.answer() {
                // Its variables are filled in before it is matched.
                Answer::Asked if autorun.target.contains('$') => Answer::Unknown,
                Answer::Asked => Answer::Denied,
                answer => answer,
            };
            let because = decision.because().first().copied().cloned();
            autoruns::decided(&self.files, autorun.answered(answer, because))
        });
        decided.collect()
    }

    fn blocking_hooks(&self, top: &Stated) -> Vec<Confinement> {
        let mut hooks = hooks::blocking(top, "PreToolUse", HOOKED);
        if let Some(off) = self.files.saying(&["disableAllHooks"], "true") {
            hooks
                .iter_mut()
                .for_each(|hook| (hook.hold, hook.quote) = (Hold::Lifted, Some(off.clone())));
        }
        hooks
    }
}

impl Project for Resolved {
    fn session(&self) -> Session {
        let mut access = self.access(
            Tools::of_session(&self.removed).denials(None),
            Layer::default(),
            self.mode(),
        );
        access.confinement = sandbox::confinement(&self.files);
        let lock = self
            .files
            .saying(&["permissions", "disableBypassPermissionsMode"], "disable");
        access.confinement.extend(lock.map(|quote| Confinement {
            name: "the ban on bypassing approvals".to_owned(),
            hold: Hold::Holds,
            quote: Some(quote),
        }));
        access
            .confinement
            .extend(self.files.tops().flat_map(|top| self.blocking_hooks(&top)));
        let agent = self
            .files
            .at(&["agent"])
            .and_then(|agent| agent.node.as_str().map(str::to_owned));
        Session {
            agent,
            ..access.into()
        }
    }

    fn agent(&self, agent: &Arc<Definition>) -> Reading {
        let top = Stated::top(&agent.source, &agent.keys);
        let (mut own, removed) = self.withheld(&top, "disallowedTools");
        let mut tools = Tools::of_agent(agent, &removed);
        own.extend(tools.denials(Some(&agent.quote("tools"))));

        let is_valid = |mode: &Stated| {
            matches!(
                mode.node.as_str(),
                Some("default" | "acceptEdits" | "auto" | "dontAsk" | "plan")
            )
        };
        let own_mode = top.at(&["permissionMode"]).filter(is_valid);
        if let Some(name @ ("acceptEdits" | "auto")) =
            own_mode.as_ref().and_then(|mode| mode.node.as_str())
        {
            let writes = tools
                .offered
                .reasons
                .iter_mut()
                .filter(|reason| !(reason.capabilities & WRITE).is_empty());
            writes.for_each(|reason| reason.text += &format!(" (edits need no approval: {name})"));
        }
        let overriding = self
            .mode()
            .filter(|mode| mode.node.as_str() == Some("acceptEdits"));
        let mut access = self.access(
            own,
            Layer::default(),
            overriding.or(own_mode).or(self.mode()),
        );
        access.confinement = self.blocking_hooks(&top);
        access.autoruns = self.started(&hooks::grouped(&top), &access);
        access.autoruns.extend(servers::under(&top, "mcpServers"));
        access.autoruns.extend(
            agent
                .preloads
                .iter()
                .flat_map(|skill| self.invoked(skill).autoruns),
        );
        Reading::new(agent, access, &tools.offered, tools.remarks)
    }

    fn invoked(&self, part: &Part) -> Access {
        let top = Stated::top(&part.source, &part.keys);
        let (mut own, removed) = self.withheld(&top, "disallowed-tools");
        own.extend(Tools::of_session(&removed).denials(None));
        let listed = tools::listed(&part.source.text, &part.keys, "allowed-tools")
            .into_iter()
            .flatten();
        let entries: Vec<(&str, Quote)> = listed
            .map(|(entry, span)| (entry, part.source.quote(span)))
            .collect();
        let approved = grants::of_list(&entries, Answer::Allowed)
            .into_iter()
            .collect();
        let access = self.access(own, approved, self.mode());
        Access {
            autoruns: self.started(&part.autoruns, &access),
            ..access
        }
    }
}

/// In settings, unlike `disallowedTools`, a wildcard in a tool's name works, and a scope counts.
fn removed_by_settings(deny: &[(&str, Quote)]) -> Removed {
    let mut removed = Removed::default();
    for (entry, quote) in deny.iter().filter(|(entry, _)| {
        scope(entry).is_none_or(|scope| scope == "*") && !entry.starts_with("mcp__")
    }) {
        let name = without_scope(entry);
        for (tool, _) in FACTS
            .tools()
            .filter(|(tool, _)| names::denies(name, tool) || wildcard(name, tool))
        {
            removed.entry(tool).or_insert(quote.clone());
        }
    }
    removed
}
