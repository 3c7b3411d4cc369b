//! Generated agents of every harness go through `import`, `sync` and `eject`. Both versions of each are then
//! read here, with other parsers than the product's.

use crate::support::Repo;
use serde_json::{Map, Value, json};

/// A seeded source of choices.
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

struct Format {
    harness: &'static str,
    /// With `*` for the slug.
    path: &'static str,
    /// Empty where the prompt is the body.
    prompt_key: &'static str,
    /// For each key, its possible values; null leaves it out.
    choices: fn() -> Value,
}

const FORMATS: [Format; 8] = [
    Format {
        harness: "claude_code",
        path: ".claude/agents/*.md",
        prompt_key: "",
        choices: || {
            json!({
                "tools": [null, "Read", "Read, Task", ["Grep", "Bash"], "Read, Agent(helper)", "Read, mcp__tracker__get", "Read, Bash(git diff:*)", "*", []],
                "disallowedTools": [null, null, "WebFetch", "Bash(rm:*)"],
                "model": [null, "haiku"], "maxTurns": [null, 7], "memory": [null, null, "project"], "skills": [null, ["a", "b"]],
            })
        },
    },
    Format {
        harness: "codex",
        path: ".codex/agents/*.toml",
        prompt_key: "developer_instructions",
        choices: || {
            json!({
                "sandbox_mode": [null, "read-only", "workspace-write"],
                "features": [null, {"shell_tool": false}],
                "mcp_servers": [null, {"tracker": {"command": "tracker", "enabled_tools": ["get"]}}],
            })
        },
    },
    Format {
        harness: "cursor",
        path: ".cursor/agents/*.md",
        prompt_key: "",
        choices: || {
            json!({
                "readonly": [null, true, false], "model": [null, "fast"], "is_background": [null, true],
            })
        },
    },
    Format {
        harness: "vscode_copilot",
        path: ".github/agents/*.agent.md",
        prompt_key: "",
        choices: || {
            json!({
                "name": [null, "Shown *"],
                "tools": [null, [], ["read"], ["edit/editFiles", "codebase"], ["read", "tracker/get"], ["agent", "some.extension"]],
                "agents": [null, ["helper"]], "handoffs": [null, [{"label": "Go: on", "agent": "Helper", "send": true}]],
            })
        },
    },
    Format {
        harness: "gemini_cli",
        path: ".gemini/agents/*.md",
        prompt_key: "",
        choices: || {
            json!({
                "tools": [null, ["glob"], ["read_file", "run_shell_command"], ["mcp_tracker_get"]],
                "temperature": [null, 0.25], "max_turns": [null, 3],
            })
        },
    },
    Format {
        harness: "opencode",
        path: ".opencode/agents/*.md",
        prompt_key: "",
        choices: || {
            json!({
                "name": [null], "mode": [null, "subagent", "primary"], "tools": [null, null, {"bash": false}], "steps": [null, 5],
                "permission": [null, {"edit": "deny", "bash": {"*": "deny", "git diff *": "allow"}}, {"read": "ask", "*": "deny"}, {"*": "deny", "read": "ask"}],
            })
        },
    },
    Format {
        harness: "roo_code",
        path: ".roomodes",
        prompt_key: "roleDefinition",
        choices: || {
            json!({
                "name": ["*", "Shown *"], "slug": ["*"], "whenToUse": [null, "Often."], "source": [null, "project"],
                "groups": [[], ["read"], ["command", "read", "mcp"], ["read", ["edit", {"fileRegex": "\\.md$"}]]],
            })
        },
    },
    Format {
        harness: "kiro",
        path: ".kiro/agents/*.json",
        prompt_key: "prompt",
        choices: || {
            json!({
                "tools": [null, ["fs_read"], ["read", "shell", "@tracker/get"], ["*"]],
                "allowedTools": [null, ["fs_read"]], "resources": [null, ["file://README.md"]],
                "toolsSettings": [null, {"shell": {"allowedCommands": ["git diff .*"]}}],
            })
        },
    },
];

const PARAGRAPHS: [&str; 10] = [
    "You are an elite reviewer.",
    "You are a beginner who has never used a terminal.",
    "Save the report to `out/report.md`.",
    "```python\nfor x in xs:\n\tlook(x)  \n```",
    "Title\n---\n\n---\nname: other\n---",
    "Say 'a', \"b\", '''c''' and \\n: all # of it.",
    "Não traduza 日本語 🙂.",
    "## Checkpoint\n\n- one\n  - two",
    "file://prompts/scout.txt",
    "{file:./notes.txt} and $HOME",
];
const DESCRIPTIONS: [&str; 4] = [
    "Finds things.",
    "A world-class finder",
    "Use when: asked, # or not",
    "Two\nlines",
];

struct Agent {
    format: &'static Format,
    slug: String,
    keys: Map<String, Value>,
    prompt: String,
}

impl Agent {
    fn new(
        dice: &mut Dice,
        format: &'static Format,
        slug: &str,
        description: &str,
        prompt: &str,
    ) -> Self {
        let mut keys = Map::from_iter([
            ("name".to_owned(), json!(slug)),
            ("description".to_owned(), json!(description)),
        ]);
        for (key, values) in (format.choices)().as_object().unwrap() {
            let value = match dice.pick(values.as_array().unwrap()) {
                Value::String(text) if key == "name" || key == "slug" => {
                    json!(text.replace('*', slug))
                }
                other => other.clone(),
            };
            keys.insert(key.clone(), value);
        }
        keys.retain(|_, value| !value.is_null());
        Self {
            format,
            slug: slug.to_owned(),
            keys,
            prompt: prompt.to_owned(),
        }
    }

    fn path(&self) -> String {
        self.format.path.replace('*', &self.slug)
    }

    fn text(&self) -> String {
        let mut with_prompt = self.keys.clone();
        with_prompt.insert(self.format.prompt_key.to_owned(), json!(self.prompt));
        match self.format.harness {
            "codex" => toml::to_string(&with_prompt).unwrap(),
            "kiro" => serde_json::to_string_pretty(&with_prompt).unwrap(),
            "roo_code" => serde_yaml::to_string(&[with_prompt]).unwrap(),
            _ => format!(
                "---\n{}---\n{}\n",
                serde_yaml::to_string(&self.keys).unwrap(),
                self.prompt
            ),
        }
    }

    /// The keys and the prompt that now stand in its place.
    fn read(&self, repo: &Repo) -> (Value, String) {
        let text = repo.read(&self.path());
        let mut keys: Value = match self.format.harness {
            "codex" => toml::from_str(&text).unwrap(),
            "kiro" => serde_json::from_str(&text).unwrap(),
            "roo_code" => {
                let file: Value = serde_yaml::from_str(&text).unwrap();
                let mut modes = file["customModes"].as_array().unwrap().iter();
                modes
                    .find(|mode| mode["slug"] == *self.slug)
                    .unwrap()
                    .clone()
            }
            _ => {
                let (header, body) = text[4..].split_once("\n---\n").unwrap();
                return (
                    serde_yaml::from_str(header).unwrap(),
                    body.trim().to_owned(),
                );
            }
        };
        let prompt = keys
            .as_object_mut()
            .unwrap()
            .remove(self.format.prompt_key)
            .unwrap();
        (keys, prompt.as_str().unwrap().to_owned())
    }

    fn assert_kept(&self, repo: &Repo) {
        let (keys, prompt) = self.read(repo);
        let context = format!("{}\n{}", self.text(), repo.read(&self.path()));
        let closing = prompt.strip_prefix(&self.prompt).expect(&context);
        assert!(
            closing.starts_with("\n\n## Checkpoint\n") && closing.lines().count() == 6,
            "{context}"
        );
        assert!(
            !(self.format.harness == "kiro" && prompt.starts_with("file://")),
            "{context}"
        );
        // As text, so that the order of rules counts; a list of names may be one string.
        let spelt = |key: &str, value: &Value| match value
            .as_str()
            .filter(|_| key.to_lowercase().ends_with("tools"))
        {
            Some(names) => json!(names.split(", ").collect::<Vec<_>>()).to_string(),
            None => value.to_string(),
        };
        for (key, value) in &self.keys {
            assert_eq!(spelt(key, &keys[key]), spelt(key, value), "{context}");
        }
        for (key, value) in keys.as_object().unwrap() {
            let is_inert = key == "name" && *value == *self.slug
                || key == "readonly" && self.format.harness == "claude_code";
            assert!(
                self.keys.contains_key(key) || is_inert,
                "{key} is new in {context}"
            );
        }
    }
}

/// Forty names, of which some have a twin in another harness, with the same text or not.
fn generate(dice: &mut Dice) -> Vec<Agent> {
    let mut agents = Vec::new();
    for number in 0..40 {
        let paragraphs: Vec<&str> = (0..=dice.below(3))
            .map(|_| *dice.pick(&PARAGRAPHS))
            .collect();
        let (slug, prompt, description) = (
            format!("agent-{number}"),
            paragraphs.join("\n\n"),
            *dice.pick(&DESCRIPTIONS),
        );
        agents.push(Agent::new(
            dice,
            &FORMATS[number % 8],
            &slug,
            description,
            &prompt,
        ));
        let twin = &FORMATS[(number + 1 + dice.below(7)) % 8];
        match dice.below(6) {
            0 | 1 => agents.push(Agent::new(dice, twin, &slug, description, &prompt)),
            2 => agents.push(Agent::new(dice, twin, &slug, description, "Other words.")),
            _ => {}
        }
    }
    agents
}

/// Those of the work tree, against the last commit.
fn changes(repo: &Repo) -> Vec<Value> {
    let diff = repo.run(&["diff", "--format", "json"]).json();
    diff["changes"].as_array().unwrap().clone()
}

#[test]
fn import_sync_and_eject_keep_every_word_key_and_answer_or_leave_the_agent_alone() {
    let (mut imported, mut left_alone) = (Vec::new(), 0);
    for seed in 0..3 {
        let agents = generate(&mut Dice::new(seed));
        let repo = Repo::new();
        repo.write(".roomodes", "customModes:\n");
        for agent in &agents {
            match agent.format.harness {
                "roo_code" => repo.write(".roomodes", repo.read(".roomodes") + &agent.text()),
                _ => repo.write(&agent.path(), agent.text()),
            };
        }
        repo.commit();
        let report = repo.run(&["import"]).stdout;
        repo.run(&["sync"]).exits(0);
        repo.git(&["add", "-A"]).exits(0);
        repo.run(&["check", "--staged"]).exits(0);
        for change in changes(&repo) {
            let is_original = |agent: &Agent| {
                change["path"] == *agent.path() && change["harness"] == agent.format.harness
            };
            let is_borrowers_fall =
                change["direction"] == "narrower" && !agents.iter().any(is_original);
            assert!(
                is_borrowers_fall || change["cause"] == "the agent is new",
                "{change}"
            );
        }
        repo.commit();
        repo.run(&["eject"]).exits(0);
        assert_eq!(changes(&repo), [Value::Null; 0]);
        for agent in &agents {
            let label = match agent.format.harness {
                "roo_code" => format!(".roomodes ({})", agent.slug),
                _ => agent.path(),
            };
            if report.contains(&format!("left alone {label}\n  ")) {
                assert!(repo.read(&agent.path()).contains(&agent.text()), "{label}");
                left_alone += 1;
            } else {
                agent.assert_kept(&repo);
                imported.push(agent.format.harness);
            }
        }
    }
    for format in &FORMATS {
        let count = imported
            .iter()
            .filter(|harness| **harness == format.harness)
            .count();
        assert!(count >= 7, "only {count} of {}", format.harness);
    }
    assert!(
        (1..imported.len() / 2).contains(&left_alone),
        "{left_alone} left alone"
    );
}
