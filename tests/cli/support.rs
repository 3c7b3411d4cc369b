//! A temporary repository that shares nothing with the machine's git set-up.

use serde_json::Value;
use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_persona-audit");
pub const DESCRIPTION: &str =
    "Use when reviewing a diff; reports each problem in a list, and only that.";
pub const ROLE: &str = ".personas/reviewer.md";
pub const AGENT: &str = ".claude/agents/reviewer.md";

/// A file or folder of this project.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A Markdown role; `keys` are whole lines.
pub fn role(keys: &str, body: &str) -> String {
    format!("---\ndescription: {DESCRIPTION}\n{keys}---\n\n{body}\n")
}

/// A hand-written Claude Code agent.
pub fn agent(name: &str, tools: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: Does the work of {name}.\ntools: {tools}\n---\nAct as {name} and report briefly.\n"
    )
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no {words:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}

pub struct Repo {
    pub root: PathBuf,
    /// Holds `root`, and serves as the home folder.
    pub home: std::sync::Arc<tempfile::TempDir>,
}

impl Repo {
    pub fn new() -> Self {
        Self::init(&[])
    }

    /// With further arguments for `git init`.
    pub fn init(arguments: &[&str]) -> Self {
        let repo = Self::folder();
        repo.git(&[&["init", "-q", "-b", "main"], arguments].concat())
            .exits(0);
        repo
    }

    /// An empty folder that is no repository.
    pub fn folder() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join("repo");
        fs::create_dir(&root).unwrap();
        Self {
            root,
            home: home.into(),
        }
    }

    /// Another folder under the same home, such as a clone's.
    pub fn beside(&self, name: &str) -> Self {
        Self {
            root: self.root.with_file_name(name),
            home: self.home.clone(),
        }
    }

    /// Runs in the repository, with the binary under test first on PATH.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = [Path::new(BINARY).parent().unwrap().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env("HOME", self.home.path())
            .env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap());
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("TZ", "UTC"),
            ("GIT_EDITOR", "true"),
        ]);
        for who in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{who}_NAME"), "Sample Author")
                .env(format!("GIT_{who}_EMAIL"), "author@example.com");
        }
        command
    }

    pub fn git(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command("git").args(arguments))
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(BINARY).args(arguments))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn append(&self, path: &str, line: &str) -> &Self {
        self.write(path, format!("{}{line}\n", self.read(path)))
    }

    /// Replaces the first `old`, which must be there.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "no {old:?} in:\n{text}");
        self.write(path, text.replacen(old, new, 1))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).unwrap();
        self
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// Stages everything and commits through any hooks.
    pub fn try_commit(&self) -> Ran {
        self.git(&["add", "-A"]).exits(0);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Change something"])
    }

    /// Stages everything and commits past the hooks; returns the commit's id.
    pub fn commit(&self) -> String {
        self.commit_as("Sample Author", None, "Change something")
    }

    /// `date` is RFC 3339.
    pub fn commit_as(&self, author: &str, date: Option<&str>, subject: &str) -> String {
        self.git(&["add", "-A"]).exits(0);
        let mut command = self.command("git");
        command
            .args([
                "commit",
                "-q",
                "--no-verify",
                "--allow-empty",
                "-m",
                subject,
            ])
            .env("GIT_AUTHOR_NAME", author);
        command.envs(
            date.into_iter()
                .flat_map(|date| [("GIT_AUTHOR_DATE", date), ("GIT_COMMITTER_DATE", date)]),
        );
        Ran::of(&mut command).exits(0);
        self.git(&["rev-parse", "HEAD"]).stdout.trim().to_owned()
    }

    /// The findings of `check` with these further arguments.
    #[track_caller]
    pub fn findings(&self, arguments: &[&str]) -> Vec<Value> {
        self.run(&[&["check", "--format", "json"], arguments].concat())
            .json()["findings"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// The rules of its errors and warnings, sorted and without repeats.
    #[track_caller]
    pub fn problems(&self, arguments: &[&str]) -> Vec<String> {
        let serious = self
            .findings(arguments)
            .into_iter()
            .filter(|finding| finding["severity"] != "note");
        let rules: std::collections::BTreeSet<String> = serious
            .map(|finding| finding["rule"].as_str().unwrap().to_owned())
            .collect();
        rules.into_iter().collect()
    }

    /// The same for the hook, after staging everything.
    #[track_caller]
    pub fn staged_problems(&self) -> Vec<String> {
        self.git(&["add", "-A"]).exits(0);
        self.problems(&["--staged"])
    }
}

/// The first of these programs that is on PATH. A test that needs one is skipped without it, but never in CI.
pub fn tool(names: &[&str]) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path);
    let mut places = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let found = places.find(|place| place.is_file());
    if found.is_none() {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI must have {} on PATH",
            names[0]
        );
        eprintln!("skipped: there is no {} on PATH", names[0]);
    }
    found
}
