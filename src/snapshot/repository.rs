//! Asks git where the repository is, what is staged and what a revision names.

use super::{
    command::{finish, git, os_path, run, start, succeeded},
    file::path_text,
    objects::Objects,
    revision::Revision,
    tree::{Item, Kind},
};
use crate::error::{Error, Result};
use git2::{ObjectFormat, Oid};
use std::{
    io::{BufRead, BufReader, ErrorKind},
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::Arc,
};

const QUESTIONS: [&[&str]; 6] = [
    &["--show-object-format"],
    &["--is-inside-work-tree"],
    &["--git-dir"],
    &["--git-common-dir"],
    &["--git-path", "objects"],
    &["--show-cdup"],
];

fn rev_parse(folder: &Path, questions: &[&str]) -> Command {
    git(
        folder,
        ["rev-parse", "--path-format=absolute"]
            .iter()
            .chain(questions),
    )
}

/// A commit that a snapshot is held against.
pub struct Parent {
    pub id: Oid,
    pub revision: Revision,
}

pub struct Repository {
    /// Where git is run.
    folder: PathBuf,
    /// `None` in a bare repository.
    root: Option<PathBuf>,
    pub git_dir: PathBuf,
    /// The git folder that linked worktrees share.
    pub common_dir: PathBuf,
    head_tree: Option<Oid>,
    pub(super) objects: Arc<Objects>,
}

impl Repository {
    /// The repository that holds `folder`; `None` if there is none.
    pub fn find(folder: &Path) -> Result<Option<Self>> {
        // One call answers everything, since each costs as much as the rest of a quiet hook run.
        let mut command = rev_parse(folder, &QUESTIONS.concat());
        command
            .args(["-q", "--verify", "HEAD^{tree}"])
            .env("LC_ALL", "C");
        let output = finish(start(command)?)?;
        let mut lines: Vec<&[u8]> = output.stdout.split(|byte| *byte == b'\n').collect();
        let one_by_one: Vec<Vec<u8>>;
        // A line break in a folder's name makes more lines than answers.
        if let [.., head, end] = lines[..]
            && lines.len() > QUESTIONS.len() + 2
        {
            one_by_one = QUESTIONS
                .iter()
                .map(|question| run(rev_parse(folder, question)))
                .collect::<Result<_>>()?;
            let answers = one_by_one
                .iter()
                .map(|answer| answer.strip_suffix(b"\n").unwrap_or(answer));
            lines = answers.chain([head, end]).collect();
        }
        let [format, inside, git_dir, common_dir, objects, rest @ ..] = &lines[..] else {
            return match succeeded(output) {
                Err(error) if !error.message.contains("not a git repository") => Err(error),
                _ => Ok(None),
            };
        };
        let format = if *format == b"sha256" {
            ObjectFormat::Sha256
        } else {
            ObjectFormat::Sha1
        };
        let up = rest
            .first()
            .filter(|_| *inside == b"true")
            .map(|up| folder.join(os_path(up)));
        let root = up
            .map(|up| {
                up.canonicalize()
                    .map_err(|error| Error::file("open", &up, error))
            })
            .transpose()?;
        let mut repository = Self {
            folder: folder.to_owned(),
            root,
            git_dir: os_path(git_dir),
            common_dir: os_path(common_dir),
            head_tree: None,
            objects: Arc::new(Objects::new(os_path(objects), folder.to_owned(), format)),
        };
        if output.status.success() {
            repository.head_tree = rest
                .iter()
                .rfind(|line| !line.is_empty())
                .map(|id| repository.parse_id(id))
                .transpose()?;
        } else if repository
            .output(&["rev-parse", "-q", "--verify", "HEAD"])
            .is_ok()
        {
            // A damaged repository must not pass for one with no commits.
            return Err(Error::new("the commit at HEAD can't be read")
                .help("run `git fsck` to see the damage"));
        }
        Ok(Some(repository))
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Self::find(folder)?.ok_or_else(|| {
            Error::new("this is not a git repository")
                .help("run it in one, or name one with `-C DIR`")
        })
    }

    pub fn root(&self) -> Result<&Path> {
        self.root.as_deref().ok_or_else(|| {
            Error::new("this repository has no work tree")
                .help("name a commit with `--rev REV`, or use a clone")
        })
    }

    /// What a git command prints.
    pub fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(git(&self.folder, arguments))
    }

    /// Hands what a git command prints to `read` as it comes, so that it is never held whole.
    pub(super) fn stream<T>(
        &self,
        arguments: &[&str],
        read: impl FnOnce(&mut dyn BufRead) -> Result<T>,
    ) -> Result<T> {
        let mut child = start(git(&self.folder, arguments))?;
        let printed = child.stdout.take().expect("`start` asks for a pipe");
        std::thread::scope(|threads| {
            let ended = threads.spawn(|| finish(child));
            let result = read(&mut BufReader::new(printed));
            let output = ended.join().expect("waiting does not panic")?;
            // Git says nothing when it stops because `read` did.
            if result.is_ok() || !output.stderr.is_empty() {
                succeeded(output)?;
            }
            result
        })
    }

    /// The path that a git command prints.
    pub fn path(&self, arguments: &[&str]) -> Result<PathBuf> {
        let printed = self.output(arguments)?;
        Ok(os_path(printed.strip_suffix(b"\n").unwrap_or(&printed)))
    }

    pub(super) fn parse_id(&self, hex: &[u8]) -> Result<Oid> {
        let hex = String::from_utf8_lossy(hex);
        Oid::from_str_ext(hex.trim(), self.objects.format)
            .map_err(|_| Error::new(format!("git printed `{hex}` in place of an object id")))
    }

    pub fn has_commits(&self) -> bool {
        self.head_tree.is_some()
    }

    pub fn at_tree(&self, tree: Option<Oid>) -> Revision {
        Revision::of_tree(self.objects.clone(), tree)
    }

    pub fn head(&self) -> Revision {
        self.at_tree(self.head_tree)
    }

    fn peel(&self, name: &str, kind: &str) -> Result<Oid> {
        let printed = self.output(&[
            "rev-parse",
            "-q",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{{kind}}}"),
        ]);
        self.parse_id(&printed.map_err(|_| {
            Error::new(format!("`{name}` names no commit here"))
                .help("check the spelling, or fetch it; CI checkouts often hold one commit only")
        })?)
    }

    pub fn commit_id(&self, name: &str) -> Result<Oid> {
        self.peel(name, "commit")
    }

    pub fn revision(&self, name: &str) -> Result<Revision> {
        Ok(self.at_tree(Some(self.peel(name, "tree")?)))
    }

    /// Where `tip` branched from `base`; criss-cross merges have several such commits.
    pub fn merge_bases(&self, base: &str, tip: &str) -> Result<Vec<Parent>> {
        let bases = self.merge_bases_of(self.commit_id(base)?, self.commit_id(tip)?)?;
        if bases.is_empty() {
            return Err(
                Error::new(format!("`{base}` and `{tip}` share no commit here"))
                    .help("in a shallow clone, run `git fetch --unshallow` first"),
            );
        }
        Ok(bases)
    }

    /// The same for two commits; empty if their histories are unrelated.
    pub fn merge_bases_of(&self, a: Oid, b: Oid) -> Result<Vec<Parent>> {
        let arguments = ["merge-base", "--all", &a.to_string(), &b.to_string()];
        let output = finish(start(git(&self.folder, arguments))?)?;
        let has_failed = output.stderr.starts_with(b"error");
        if output.status.code() == Some(1) && !has_failed {
            return Ok(Vec::new());
        }
        self.listed(&succeeded(output)?)
    }

    pub fn parents_of(&self, name: &str) -> Result<Vec<Parent>> {
        self.listed(&self.output(&["rev-parse", &format!("{}^@", self.commit_id(name)?)])?)
    }

    /// The commits whose ids git printed.
    fn listed(&self, printed: &[u8]) -> Result<Vec<Parent>> {
        let parent = |id: &str| {
            Ok(Parent {
                id: self.parse_id(id.as_bytes())?,
                revision: self.revision(id)?,
            })
        };
        String::from_utf8_lossy(printed)
            .lines()
            .map(parent)
            .collect()
    }

    /// The parents of the commit being made, HEAD first; none for a first commit.
    pub fn parents(&self) -> Result<Vec<Parent>> {
        let head = self.has_commits().then(|| "HEAD".to_owned());
        let names = head.into_iter().chain(self.merge_heads()?);
        let parent = |name: String| {
            Ok(Parent {
                id: self.commit_id(&name)?,
                revision: self.revision(&name)?,
            })
        };
        names.map(parent).collect()
    }

    /// Whether it has others than HEAD. This costs no call to git.
    pub fn is_merging(&self) -> Result<bool> {
        Ok(!self.merge_heads()?.is_empty())
    }

    /// A clean merge has no `MERGE_HEAD` yet; git names its parents in `GITHEAD_<id>` variables.
    fn merge_heads(&self) -> Result<Vec<String>> {
        let path = self.git_dir.join("MERGE_HEAD");
        let recorded = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| Error::file("read", &path, error))?,
        };
        let named = std::env::vars_os()
            .filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
        let mut ids: Vec<String> = recorded.lines().map(str::to_owned).chain(named).collect();
        ids.sort();
        ids.dedup();
        Ok(ids)
    }
}

/// Git at work on the list of staged changes, while the caller opens the repository.
pub struct PendingIndex(Child);

impl PendingIndex {
    pub fn start(folder: &Path) -> Result<Self> {
        Self::against(folder, "HEAD")
    }

    fn against(folder: &Path, tree: &str) -> Result<Self> {
        // No pathspec: with one, a sparse index hides staged files.
        let flags = [
            "diff-index",
            "--cached",
            "-r",
            "-z",
            "--no-renames",
            "--ita-invisible-in-index",
            "--ignore-submodules=none",
        ];
        start(git(folder, flags.into_iter().chain([tree, "--"]))).map(Self)
    }

    pub fn finish(self, repository: &Repository) -> Result<Revision> {
        let mut output = finish(self.0)?;
        repository.root()?;
        if !repository.has_commits() {
            let empty = repository.parse_id(&repository.output(&[
                "hash-object",
                "-t",
                "tree",
                "--stdin",
            ])?)?;
            output = finish(Self::against(&repository.folder, &empty.to_string())?.0)?;
        }
        let listed = succeeded(output)?;
        let mut index = repository.head();
        let mut records = listed.split(|byte| *byte == 0);
        while let (Some(details), Some(path)) = (records.next(), records.next()) {
            let details: Vec<&[u8]> = details.split(|byte| *byte == b' ').collect();
            let [_, mode, _, id, [b'A' | b'D' | b'M' | b'T']] = details[..] else {
                let path = path_text(path);
                return Err(
                    Error::new(format!("{path} has an unresolved merge conflict"))
                        .help("resolve it and `git add` the file"),
                );
            };
            let id = repository.parse_id(id)?;
            if let Some(kind) = Kind::of(mode) {
                index.staged.insert(path.to_vec(), Item { kind, id });
            } else {
                index.deleted.insert(path.to_vec());
            }
        }
        Ok(index)
    }
}
