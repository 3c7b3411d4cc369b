//! A throwaway repository with a sample history, made with real git and this very program.

use crate::{
    error::{Error, Result},
    harness::examples,
    snapshot::git,
};
use jiff::{SignedDuration, Timestamp};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

const REVIEWER: &str = ".personas/reviewer.md";
const HELPER: &str = examples::DEMO_AGENT;
const COMPILED: &str = examples::AGENT;
const AUTHORS: [&str; 3] = ["Sample Lead", "Sample Developer", "Sample Contractor"];

pub struct Demo {
    pub root: PathBuf,
    program: PathBuf,
    /// Removes the repository when dropped.
    _scratch: Option<tempfile::TempDir>,
}

/// A change, and what `git commit` made of it.
pub struct Attempt {
    pub story: &'static str,
    pub is_refused: bool,
    pub printed: String,
}

impl Demo {
    /// In `keep`, which must be new, or else in a temporary folder.
    pub fn create(keep: Option<&Path>) -> Result<Self> {
        let failed =
            |error: std::io::Error| Error::new(format!("could not set the demo up: {error}"));
        let scratch = keep
            .is_none()
            .then(tempfile::tempdir)
            .transpose()
            .map_err(failed)?;
        let root = keep
            .map(Path::to_owned)
            .or(scratch
                .as_ref()
                .map(|scratch| scratch.path().join("sample-project")))
            .unwrap_or_default();
        std::fs::create_dir(&root).map_err(|error| Error::file("create", &root, error))?;
        let demo = Self {
            root: root.canonicalize().map_err(failed)?,
            program: std::env::current_exe().map_err(failed)?,
            _scratch: scratch,
        };
        demo.make_history()?;
        Ok(demo)
    }

    /// Keeps the user's own git set-up, such as signing or shared hooks, out of it.
    fn run(&self, mut command: Command) -> Result<(bool, String)> {
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_"))
        {
            if command.get_envs().all(|(set, _)| set != name) {
                command.env_remove(name);
            }
        }
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders = self
            .program
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(std::env::split_paths(&inherited));
        command.env(
            "PATH",
            std::env::join_paths(folders).unwrap_or(inherited.clone()),
        );
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", self.root.join(".git/none"))
            .env("XDG_CONFIG_HOME", self.root.join(".git"));
        let output = command.output().map_err(|error| {
            Error::new(format!(
                "could not run {}: {error}",
                command.get_program().display()
            ))
        })?;
        Ok((
            output.status.success(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        ))
    }

    fn must(&self, command: Command) -> Result<String> {
        match self.run(command)? {
            (true, printed) => Ok(printed),
            (false, printed) => Err(Error::new(format!("a step of the demo failed:\n{printed}"))),
        }
    }

    fn tool(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.root).args(arguments);
        self.must(command)
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        super::writer::replace(&self.root.join(path), text.as_bytes(), false)
            .map_err(|error| Error::file("write", path, error))
    }

    fn replace(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let text = std::fs::read_to_string(self.root.join(path))
            .map_err(|error| Error::file("read", path, error))?;
        self.write(path, &text.replacen(old, new, 1))
    }

    fn commit_command(&self, author: usize, days_ago: i64, subject: &str) -> Result<Command> {
        self.must(git(&self.root, ["add", "-A"]))?;
        let date = format!(
            "@{} +0000",
            (Timestamp::now() - SignedDuration::from_hours(days_ago * 24)).as_second()
        );
        let mut command = git(&self.root, ["commit", "-q", "-m", subject]);
        for who in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{who}_NAME"), AUTHORS[author])
                .env(format!("GIT_{who}_EMAIL"), "sample@example.com")
                .env(format!("GIT_{who}_DATE"), &date);
        }
        Ok(command)
    }

    fn commit(&self, author: usize, days_ago: i64, subject: &str) -> Result<()> {
        self.must(self.commit_command(author, days_ago, subject)?)
            .map(drop)
    }

    /// Commits a task report by the builder, with this many of 20 tests passing.
    fn report(&self, days_ago: i64, passed: u32) -> Result<()> {
        let status = if passed == 20 { "success" } else { "error" };
        let results = format!(
            "task: Sample task {days_ago}\nstatus: {status}\ntests: {{passed: {passed}, total: 20}}\noutput: Sample data.\n"
        );
        self.write(".git/results.yaml", &results)?;
        self.write(
            &format!("reports/task-{days_ago}.md"),
            &self.tool(&["render", "report", "builder", ".git/results.yaml"])?,
        )?;
        self.commit(1, days_ago, "Add the builder's report")
    }

    /// Three months without the hook.
    fn make_history(&self) -> Result<()> {
        self.must(git(&self.root, ["init", "-q", "-b", "main", "--template="]))?;
        self.write(
            "persona-audit.yaml",
            include_str!("../../fixtures/demo/persona-audit.yaml"),
        )?;
        self.write(REVIEWER, include_str!("../../fixtures/demo/reviewer.md"))?;
        self.write(
            ".personas/builder.md",
            include_str!("../../fixtures/demo/builder.md"),
        )?;
        self.write(HELPER, include_str!("../../fixtures/demo/docs-helper.md"))?;
        self.tool(&["sync"])?;
        self.commit(0, 100, "Add our agents")?;
        [80, 75, 70, 65]
            .into_iter()
            .try_for_each(|days_ago| self.report(days_ago, 20))?;
        self.replace(REVIEWER, "before you comment", "twice before you comment")?;
        self.commit(1, 62, "Ask for closer reviews")?;
        self.tool(&["sync"])?;
        self.commit(0, 24, "Compile the reviewer again")?;
        self.replace(HELPER, "Read, Grep", "Read, Grep, Bash")?;
        self.commit(2, 19, "Tidy up the docs agent")?;
        [(14, 9), (11, 6), (8, 7)]
            .into_iter()
            .try_for_each(|(days_ago, passed)| self.report(days_ago, passed))?;
        self.replace(HELPER, ", Bash", "")?;
        self.commit(0, 7, "Take the shell away from the docs agent")?;
        self.write(
            examples::SETTINGS,
            "{\"permissions\": {\"allow\": [\"Bash\"]}}\n",
        )?;
        self.commit(2, 3, "Fewer prompts")
    }

    /// Installs the hook, and tries three commits through it.
    pub fn attempts(&self) -> Result<Vec<Attempt>> {
        self.tool(&["hook", "install"])?;
        let attempt = |story: &'static str, subject: &str| {
            let (passed, printed) = self.run(self.commit_command(1, 0, subject)?)?;
            Ok(Attempt {
                story,
                is_refused: !passed,
                printed,
            })
        };
        self.replace(HELPER, "Read, Grep", "Read, Grep, Edit")?;
        let leak = attempt(
            "The read-only docs agent is given Edit.",
            "Let the docs agent fix typos",
        );
        self.must(git(&self.root, ["reset", "-q", "--hard"]))?;
        self.replace(
            COMPILED,
            "names that mislead",
            "names and comments that mislead",
        )?;
        let edit = attempt("A generated file is edited by hand.", "Review comments too");
        self.tool(&["adopt", COMPILED])?;
        [
            leak,
            edit,
            attempt(
                "`persona-audit adopt` has carried the edit into the role.",
                "Review comments too",
            ),
        ]
        .into_iter()
        .collect()
    }
}
