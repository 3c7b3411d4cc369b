//! The text of one role, proved by compiling it and reading each agent's output back.

use super::{original::Original, places::Places, proof, refusal::Refusal};
use crate::{
    check::Spec,
    compile::{self, Compiled},
    document::{Source, Text, emit},
    harness::{self, Harness, Keys, Projects, Reading, Tool, carried},
    model::{
        Capabilities, Capability, Excerpt, Finding, MAX_CHECKPOINT_ROUNDS, Role, Severity, Target,
    },
    rules::Agent,
};
use serde_json::{Value, json};

pub struct Draft<'a> {
    /// The agents that it serves, each of another harness. The first gives the text.
    pub members: Vec<&'a Original<'a>>,
    pub path: String,
    pub text: String,
    pub capabilities: Capabilities,
    pub notes: Vec<String>,
    /// `None` for those of the configuration.
    targets: Option<Vec<Target>>,
}

impl<'a> Draft<'a> {
    /// A refusal is about the last member: the others have been drafted before.
    pub fn new(members: Vec<&'a Original<'a>>, places: &Places) -> Result<Self, Refusal> {
        let (first, last) = (members[0], members[members.len() - 1]);
        let (slug, earlier) = (&first.slug, &members[..members.len() - 1]);
        if let Some(rival) = earlier
            .iter()
            .find(|other| other.harness.id() == last.harness.id())
        {
            let (path, name) = (&rival.agent.path, &last.reading.name);
            let clash = match rival.reading.name == *name {
                true => format!("{path} is called `{name}` too"),
                false => format!("{path} has taken the slug `{slug}`"),
            };
            return Err(format!("{clash}; rename one of the two").into());
        } else if last.instructions != first.instructions
            || ![&first.description, ""].contains(&&*last.description)
        {
            let first = &first.agent.path;
            return Err(format!(
                "it says something else than {first}, and the role `{slug}` has one text"
            )
            .into());
        }
        let mut draft = Self {
            path: places.role_path(slug)?,
            text: String::new(),
            capabilities: members.iter().map(|member| member.asked_for()).collect(),
            notes: Vec::new(),
            targets: None,
            members,
        };
        draft.choose_targets(places)?;
        let mut spec = draft.fit(places);
        if spec
            .compiled
            .as_ref()
            .is_some_and(|compiled| draft.drop_wider_targets(compiled, places))
        {
            spec = draft.fit(places);
        }
        let mut errors = spec.verdict(places.config).findings;
        errors.retain(|finding| finding.severity == Severity::Error);
        let Some(compiled) = spec.compiled.as_ref().filter(|_| errors.is_empty()) else {
            let placed = |error| placed_in_source(error, spec.agent(), last.agent, places);
            return Err(Refusal {
                reason: "its role would have an error, and `sync` compiles no such role".to_owned(),
                findings: errors.into_iter().map(placed).collect(),
            });
        };
        for member in &draft.members {
            if let Some(loss) = member.loss_in(&read_back(compiled, member)) {
                return Err(loss.into());
            }
        }
        draft.prove(compiled, places)?;
        draft.add_notes(places);
        Ok(draft)
    }

    pub fn slug(&self) -> &'a str {
        &self.members[0].slug
    }

    /// No further harness gets an agent that could do more there than one of the members.
    fn choose_targets(&mut self, places: &Places) -> Result<(), Refusal> {
        let configured = places.config.targets.clone();
        let configured = configured.unwrap_or_else(harness::targets);
        let why_own_only = if self.has_own_limits(places) {
            Some("no other would be told its limits")
        } else if self
            .members
            .iter()
            .any(|member| member.asked_for() != self.capabilities)
        {
            Some("its copies have different capabilities")
        } else {
            None
        };
        let wanted = if why_own_only.is_some() {
            &[][..]
        } else {
            &configured
        };
        let (targets, notes) = places.targets(&self.members, wanted)?;
        let lacks_some = configured.iter().any(|target| !targets.contains(target));
        self.notes = notes;
        if let Some(why) = why_own_only.filter(|_| lacks_some) {
            self.notes.push(format!(
                "`targets` keeps it to {}: {why}",
                targets.join(", ")
            ));
        }
        let is_pinned = why_own_only.is_some() || lacks_some || targets.len() != configured.len();
        self.targets = is_pinned.then_some(targets);
        Ok(())
    }

    /// Whether some member has a limit that only the keys of its own harness can state.
    fn has_own_limits(&self, places: &Places) -> bool {
        let had = self.members.iter().map(|member| member.had()).collect();
        let text = Text::new(self.role_text(had, &Keys::new()));
        let (mut role, _) = Role::parse(&self.path, &text, &harness::targets());
        role.targets = Some(
            self.members
                .iter()
                .map(|member| member.harness.id())
                .collect(),
        );
        let plain = compile::compile(&role, places.config);
        self.members.iter().any(|member| {
            let original = Projects::default().read(&member.reading.definition);
            proof::has_limit_beyond(&original, &read_back(&plain, member))
        })
    }

    /// Each harness that loads a member, with its reading of that and of what takes its place.
    fn readings(
        &self,
        compiled: &Compiled,
        places: &Places,
    ) -> Vec<(&'static dyn Harness, [Reading; 2])> {
        let projects = places.assessment.projects(places.project);
        let output_of = |harness: &dyn Harness| {
            compiled
                .outputs
                .iter()
                .find(|output| output.harness.id() == harness.id())
        };
        let is_member = |id: Target| self.members.iter().any(|member| member.harness.id() == id);
        let mut readings = Vec::new();
        for member in &self.members {
            let borrowed = member
                .borrowed()
                .iter()
                .filter(|other| other.loaded && !is_member(other.harness));
            for before in std::iter::once(member.reading).chain(borrowed) {
                let Some(reader) = harness::named(before.harness) else {
                    continue;
                };
                let Some(output) = output_of(reader).or(output_of(member.harness)) else {
                    continue;
                };
                let source = Source::new(output.path.as_str(), Text::clone(&output.text));
                let after = compile::read_source(reader, output.harness, &source, &projects);
                readings.push((reader, [projects.read(&before.definition), after]));
            }
        }
        readings
    }

    /// A harness that borrows a member's file goes on doing so, if one of its own would give it more.
    fn drop_wider_targets(&mut self, compiled: &Compiled, places: &Places) -> bool {
        let mut targets: Vec<Target> = compiled
            .outputs
            .iter()
            .map(|output| output.harness.id())
            .collect();
        for (reader, [before, after]) in self.readings(compiled, places) {
            let is_member = self
                .members
                .iter()
                .any(|member| member.harness.id() == reader.id());
            if !is_member
                && targets.contains(&reader.id())
                && let Some(rise) = proof::rise(&before, &after)
            {
                targets.retain(|target| *target != reader.id());
                let title = reader.facts().title;
                self.notes.push(format!(
                    "not compiled for {title}, which reads the agent where it is: {rise}"
                ));
            }
        }
        let has_dropped = targets.len() < compiled.outputs.len();
        if has_dropped {
            self.targets = Some(targets);
        }
        has_dropped
    }

    /// No answer may rise, and one that falls is named.
    fn prove(&mut self, compiled: &Compiled, places: &Places) -> Result<(), Refusal> {
        for (reader, [before, after]) in self.readings(compiled, places) {
            let title = reader.facts().title;
            if let Some(rise) = proof::rise(&before, &after) {
                return Err(format!("once compiled, in {title} {rise}").into());
            }
            let is_target = compiled
                .outputs
                .iter()
                .any(|output| output.harness.id() == reader.id());
            if (is_target || places.in_use.contains(&reader.id()))
                && let Some(falls) = proof::falls(&before, &after)
            {
                self.notes.push(format!("in {title}, {falls}"));
            }
        }
        Ok(())
    }

    /// Sets the text, declaring what the words or the kept keys need if the agents really had it.
    fn fit(&mut self, places: &Places) -> Spec {
        let config = places.config;
        let had: Capabilities = self.members.iter().map(|member| member.had()).collect();
        loop {
            let plain = Text::new(self.role_text(had, &Keys::new()));
            let (role, _) = Role::parse(&self.path, &plain, &harness::targets());
            let compiled = compile::compile(&role, config);
            let mut own_keys = Keys::new();
            for member in &self.members {
                let keys = member.keys_to_set(&read_back(&compiled, member));
                if !keys.is_empty() {
                    own_keys.insert(member.harness.id().to_owned(), keys.into());
                }
            }
            self.text = self.role_text(had, &own_keys);
            let spec = Spec::new(
                &self.path,
                (Text::new(self.text.clone()), None),
                config,
                None,
            );
            let needed: Capabilities = spec
                .findings
                .iter()
                .filter(|finding| {
                    ["prose-claim", "tool-exceeds-capability"].contains(&finding.rule)
                })
                .filter_map(|finding| finding.capability)
                .collect();
            if ((needed & had) - self.capabilities).is_empty() {
                return spec;
            }
            self.capabilities = self.capabilities | (needed & had);
        }
    }

    fn role_text(&self, had: Capabilities, own_keys: &Keys) -> String {
        let first = self.members[0];
        let mut out = String::from("---\n");
        let comments = self.members.iter().flat_map(|member| &member.comments);
        for comment in comments.collect::<indexmap::IndexSet<_>>() {
            out.extend(["# ", comment, "\n"]);
        }
        let title = first
            .keys
            .get("name")
            .filter(|name| name.is_string() && *name != self.slug());
        let description = match first.description.is_empty() {
            true => &first.agent.name,
            false => &first.description,
        };
        let as_yaml = |key: &str, value: &Value| {
            serde_yaml::to_string(&json!({key: value})).unwrap_or_default()
        };
        out.extend(title.map(|title| as_yaml("title", title)));
        out += &as_yaml("description", &json!(description));
        out += &format!(
            "allowed_capabilities: [{}]\n",
            self.capabilities.names().join(", ")
        );
        for (key, tools) in ["allowed_tools", "disallowed_tools"]
            .into_iter()
            .zip(self.tool_lists(had))
        {
            match tools {
                Some(tools) if tools.is_empty() => out += &format!("{key}: []\n"),
                Some(tools) => emit::yaml_entry(&mut out, 0, key, &json!(tools.join(", "))),
                None => {}
            }
        }
        let turns = first
            .harness
            .facts()
            .turn_key
            .and_then(|key| first.keys.get(key)?.as_u64());
        if let Some(turns) = turns.filter(|turns| (1..=u32::MAX.into()).contains(turns)) {
            out += &format!("max_turns: {turns}\n");
        }
        if let Some(rounds) = first
            .rounds
            .filter(|rounds| *rounds != MAX_CHECKPOINT_ROUNDS)
        {
            out += &format!("drift_checkpoint_rounds: {rounds}\n");
        }
        out += "strip_fluff: false\nstrict_prose: false\n";
        if let Some(targets) = &self.targets {
            out += &format!("targets: [{}]\n", targets.join(", "));
        }
        if !own_keys.is_empty() {
            emit::yaml_entry(&mut out, 0, "harness", &own_keys.clone().into());
        }
        format!("{out}---\n\n{}\n", first.instructions)
    }

    /// `allowed_tools` and `disallowed_tools`.
    fn tool_lists(&self, had: Capabilities) -> [Option<Vec<String>>; 2] {
        let first = self.members[0];
        let [mut allowed, mut denied] = first.harness.tools_to_keep(first.reading);
        allowed.take_if(|tools| tools.iter().any(|tool| tool == "*"));
        if let Some(tools) = &mut allowed {
            tools.retain(|tool| (Tool::named(tool).grants - had).is_empty());
        }
        // With no list, `mcp` would give the other harnesses every server where it named a few.
        let names_servers = self.capabilities.has(Capability::Mcp)
            && first.harness.facts().deniable.has(Capability::Mcp)
            && carried::lists_tools(first.reading);
        if allowed.is_none() && names_servers {
            denied
                .get_or_insert_default()
                .push(Tool::EVERY_SERVER.to_owned());
        }
        [allowed, denied]
    }

    fn add_notes(&mut self, places: &Places) {
        for member in &self.members {
            let (path, output) = (
                &member.agent.path,
                places.output_path(member.harness, self.slug()),
            );
            let it = if self.members.len() == 1 { "it" } else { path };
            if member.states_no_limit() {
                self.notes.push(format!(
                    "{it} states no limit; trim `allowed_capabilities` to what it needs"
                ));
            }
            if member.description.is_empty() {
                self.notes
                    .push(format!("{it} has no description, and gets the role's"));
            }
            self.notes
                .extend((member.harness.carrying().note)(member.reading).map(str::to_owned));
            if !member.is_at_home {
                self.notes.push(format!(
                    "{it} stays as it is; remove the agent there once the role serves"
                ));
            } else if **path != output {
                self.notes
                    .push(format!("`sync` will replace {it} with {output}"));
            }
        }
    }
}

fn read_back(compiled: &Compiled, member: &Original) -> Reading {
    let mut outputs = compiled.outputs.iter();
    let own = outputs.find(|output| output.harness.id() == member.harness.id());
    let nothing = || Reading::of_nothing(member.harness.facts(), &member.reading.source, None);
    own.map_or_else(nothing, compile::Output::read_back)
}

/// Moves a finding from the role that was never written to the agent's own file.
fn placed_in_source(
    mut finding: Finding,
    role: &Agent,
    source: &Agent,
    places: &Places,
) -> Finding {
    let mut known = places.assessment.findings().iter();
    if let Some(own) =
        known.find(|own| own.fingerprint == finding.fingerprint && own.path == *source.path)
    {
        return Finding {
            severity: finding.severity,
            can_accept: finding.can_accept,
            ..Finding::clone(own)
        };
    }
    let line = role
        .text
        .lines()
        .nth(finding.line - 1)
        .unwrap_or_default()
        .trim();
    let at = source.text.find(line).filter(|_| !line.is_empty());
    let span = at.map_or(source.region.start..source.region.start, |at| {
        at..at + line.len()
    });
    (finding.line, finding.column) = source.text.position(span.start);
    Finding {
        path: source.path.to_string(),
        excerpt: at.and_then(|_| Excerpt::of(&source.text, &span)),
        // `accept` only knows the findings that the agent has as it stands.
        can_accept: false,
        ..finding
    }
}
