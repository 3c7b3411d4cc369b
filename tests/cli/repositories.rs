//! The hook gives the same verdict, through real commits and merges, in every state of a repository.

use crate::support::{ROLE, Ran, Repo, agent, role};

const HELPER: &str = ".claude/agents/helper.md";
const OUTPUT: &str = ".claude/agents/reviewer.md";

fn safe() -> String {
    agent("helper", "Read")
}

fn leak() -> String {
    agent("helper", "Read, Bash")
}

/// An error in a file that is new, where nothing can be said to have widened.
fn bypass(name: &str) -> String {
    agent(name, "Read\npermissionMode: bypassPermissions")
}

impl Repo {
    /// Adds a hand-written agent, a compiled role and two other files, and installs the hook.
    fn furnished(self) -> Self {
        self.write("persona-audit.yaml", "targets: [claude_code]\n")
            .write(ROLE, role("", "Review the diff."));
        self.write(HELPER, safe())
            .write("src/main.c", "1\n")
            .write("notes.txt", "1\n");
        self.run(&["sync"]).exits(0);
        self.commit();
        self.hooked()
    }

    fn hooked(self) -> Self {
        self.run(&["hook", "install"]).exits(0);
        self
    }

    /// Runs a git command whose words hold no spaces.
    #[track_caller]
    fn does(&self, command: &str) -> &Self {
        self.tries(command).exits(0);
        self
    }

    fn tries(&self, command: &str) -> Ran {
        self.git(&command.split(' ').collect::<Vec<_>>())
    }

    fn cloned(&self, options: &str) -> Self {
        self.does("config uploadpack.allowFilter true");
        let url = format!("file://{}", self.root.display());
        self.git(
            &[
                vec!["clone", "-q"],
                options.split(' ').collect(),
                vec![&url, "../clone"],
            ]
            .concat(),
        )
        .exits(0);
        self.beside("clone").hooked()
    }

    /// Commits a file on a new branch, past the hook, and returns to `main`.
    fn branch_with(&self, branch: &str, path: &str, text: &str) -> &Self {
        self.does(&format!("switch -qc {branch}"))
            .write(path, text)
            .commit();
        self.does("switch -q main")
    }
}

fn ready() -> Repo {
    Repo::new().furnished()
}

/// `None`, with the reason printed, where this machine's git can't make such a repository.
fn initialised_with(option: &str) -> Option<Repo> {
    let repo = Repo::folder();
    let made = repo.git(&["init", "-q", "-b", "main", option]);
    if made.status != 0 {
        eprintln!(
            "skipped: this git has no `git init {option}`: {}",
            made.stderr.lines().next().unwrap_or_default()
        );
    }
    (made.status == 0).then(|| repo.furnished())
}

#[track_caller]
fn refused(commit: Ran, rule: &str) {
    commit
        .exits(1)
        .says(&format!("error[{rule}]"))
        .says("commit refused");
}

/// A leak and a hand edit are refused, and a harmless change passes, when `commit` commits each.
#[track_caller]
fn judges_with(repo: &Repo, commit: impl Fn(&str) -> Ran) {
    repo.write(HELPER, leak());
    refused(commit(HELPER), "permission-widened");
    repo.write(HELPER, safe() + "Be brief.\n");
    commit(HELPER).exits(0);
    repo.tries(&format!("show HEAD:{HELPER}")).says("Be brief.");
    // This verdict needs files that the commit does not touch.
    repo.append(OUTPUT, "Also say hello.");
    refused(commit(OUTPUT), "hand-edited");
}

#[track_caller]
fn judges(repo: &Repo) {
    judges_with(repo, |path| {
        repo.does(&format!("add {path}")).tries("commit -qm change")
    });
}

#[test]
fn ways_of_committing() {
    judges(&ready());
    for command in ["-a", "-i PATH", "-- PATH", "--amend -a", "--amend -- PATH"] {
        let repo = ready();
        judges_with(&repo, |path| {
            repo.tries(&format!(
                "commit -qm change {}",
                command.replace("PATH", path)
            ))
        });
    }
    let repo = ready();
    judges_with(&repo, |path| {
        repo.does(&format!("add {path}"))
            .tries("commit -q --amend --no-edit")
    });
}

#[test]
fn first_commit() {
    let repo = Repo::new().hooked();
    refused(
        repo.write(HELPER, bypass("helper")).try_commit(),
        "approval-bypass",
    );
    repo.write(HELPER, safe()).try_commit().exits(0);
    let orphan = ready();
    orphan
        .does("checkout -q --orphan other")
        .write(HELPER, bypass("helper"));
    refused(orphan.try_commit(), "approval-bypass");
}

#[test]
fn from_a_subfolder() {
    let repo = ready();
    judges_with(&repo, |_| repo.tries("-C src commit -qam change"));
}

#[test]
fn a_hook_that_changes_folder_first() {
    let repo = ready();
    repo.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\ncd src && exec persona-audit check --staged\n",
    );
    judges(&repo);
}

#[test]
fn only_what_will_be_committed_counts() {
    let repo = ready();
    repo.write(HELPER, leak())
        .does("add -A")
        .write(HELPER, safe());
    refused(repo.tries("commit -qm change"), "permission-widened");
    repo.write("notes.txt", "2\n")
        .does("commit -qm change -- notes.txt");
    repo.write(HELPER, safe() + "Be brief.\n")
        .does("add -A")
        .write(HELPER, leak())
        .does("commit -qm change");
}

#[test]
fn an_index_file_of_the_users_own() {
    for is_absolute in [false, true] {
        let repo = ready();
        let index = if is_absolute {
            repo.root.with_file_name("index")
        } else {
            ".git/other-index".into()
        };
        let git = |arguments: &[&str]| {
            Ran::of(
                repo.command("git")
                    .args(arguments)
                    .env("GIT_INDEX_FILE", &index),
            )
        };
        git(&["read-tree", "HEAD"]).exits(0);
        judges_with(&repo, |path| {
            git(&["add", path]).exits(0);
            git(&["commit", "-qm", "change"])
        });
    }
}

#[test]
fn deletions_renames_and_modes() {
    let repo = ready();
    repo.does(&format!("update-index --chmod=+x {HELPER}"))
        .does("commit -qm change")
        .does("reset -q --hard");
    repo.does(&format!("mv {HELPER} .claude/agents/moved.md"))
        .write(".claude/agents/moved.md", leak());
    refused(repo.try_commit(), "permission-widened");
    repo.write(".claude/agents/moved.md", safe())
        .try_commit()
        .exits(0);
    refused(repo.remove(OUTPUT).try_commit(), "missing-output");
}

#[test]
fn intent_to_add() {
    let repo = ready();
    repo.write(".claude/agents/later.md", bypass("later"))
        .does("add -N .claude/agents/later.md");
    judges(&repo);
    refused(repo.tries("commit -qam change"), "approval-bypass");
}

#[test]
fn index_formats_and_other_settings() {
    let set_ups: [&[&str]; 8] = [
        &["update-index --index-version 4"],
        &[
            "config feature.manyFiles true",
            "config index.skipHash true",
            "update-index --force-write-index",
        ],
        &["config core.untrackedCache true", "status"],
        &["config core.splitIndex true", "update-index --split-index"],
        &["repack -adq", "multi-pack-index write"],
        &["config extensions.worktreeConfig true"],
        &[
            "config core.repositoryFormatVersion 1",
            "config extensions.partialClone origin",
        ],
        &[
            "config diff.noprefix true",
            "config diff.relative true",
            "config color.ui always",
        ],
    ];
    for commands in set_ups {
        let repo = ready();
        commands.iter().for_each(|command| _ = repo.does(command));
        judges(&repo.hooked());
    }
}

#[test]
fn sparse_checkouts() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = ready();
        repo.does(&format!("sparse-checkout set --cone {index} .claude"));
        assert!(!repo.has(ROLE));
        judges(&repo);
    }
}

#[test]
fn a_leak_staged_outside_the_sparse_cone() {
    let repo = ready();
    repo.branch_with("leak", HELPER, &leak()).branch_with(
        "clean",
        HELPER,
        &(safe() + "Be brief.\n"),
    );
    repo.does("sparse-checkout set --cone --sparse-index src")
        .does("merge -q --squash leak");
    assert!(!repo.has(HELPER));
    refused(
        repo.tries("--literal-pathspecs commit -qm change"),
        "permission-widened",
    );
    repo.does("reset -q --hard")
        .does("merge -q --squash clean")
        .does("commit -qm change");
}

#[test]
fn reftable() {
    initialised_with("--ref-format=reftable")
        .iter()
        .for_each(judges);
    initialised_with("--ref-format=reftable")
        .iter()
        .for_each(judges_merges);
}

#[test]
fn sha256() {
    let Some(repo) = initialised_with("--object-format=sha256") else {
        return;
    };
    judges(&repo.cloned("--depth=1"));
    judges_merges(&repo);
    let first = Repo::init(&["--object-format=sha256"]).hooked();
    refused(
        first.write(HELPER, bypass("helper")).try_commit(),
        "approval-bypass",
    );
}

#[test]
fn a_separate_git_folder() {
    initialised_with("--separate-git-dir=../elsewhere.git")
        .iter()
        .for_each(judges);
}

#[test]
fn linked_worktrees() {
    let repo = ready();
    let linked = repo.does("worktree add -q ../linked").beside("linked");
    judges_with(&linked, |_| linked.tries("commit -qam change"));
    let shallow = repo.cloned("--depth=1");
    judges(
        &shallow
            .does("worktree add -q ../of-shallow")
            .beside("of-shallow"),
    );
    match repo
        .tries("worktree add -q --relative-paths ../relative")
        .status
    {
        0 => judges(&repo.beside("relative")),
        _ => eprintln!("skipped: this git has no `git worktree add --relative-paths`"),
    }
}

#[test]
fn submodules() {
    let inner = ready();
    let outer = inner.beside("outer");
    inner.does("init -q -b main ../outer");
    let outer = outer.furnished();
    outer
        .does("-c protocol.file.allow=always submodule add -q ../repo vendor/inner")
        .try_commit()
        .exits(0);
    judges(&outer.beside("outer/vendor/inner").hooked());
    judges(&outer);
    // A harness would load its agents, and the commit does not hold them.
    outer
        .does("reset -q --hard")
        .does("-c protocol.file.allow=always submodule add -q ../repo .gemini/agents");
    refused(outer.tries("commit -qm change"), "unreadable");
}

#[test]
fn shallow_partial_and_borrowing_clones() {
    for options in [
        "--depth=1",
        "--filter=blob:none",
        "--filter=tree:0",
        "--reference=.",
    ] {
        let origin = ready();
        origin.write("notes.txt", "2\n").commit();
        judges(&origin.cloned(options));
    }
}

#[test]
fn a_partial_clone_fetches_what_it_lacks_or_refuses() {
    let origin = ready();
    let clone = origin.cloned("--filter=blob:none --sparse");
    clone
        .does("sparse-checkout set .claude")
        .does("config remote.origin.url ../gone")
        .append(OUTPUT, "Say hello.");
    clone
        .tries("commit -qam change")
        .exits(1)
        .says("is missing")
        .says("commit refused");
    clone
        .git(&["config", "remote.origin.url", origin.root.to_str().unwrap()])
        .exits(0);
    judges(clone.does("reset -q --hard"));
}

#[test]
fn autocrlf() {
    let clone = ready().cloned("--config=core.autocrlf=true");
    assert!(clone.read(OUTPUT).contains("\r\n"));
    judges_with(&clone, |path| {
        clone
            .write(
                path,
                clone.read(path).replace("\r\n", "\n").replace('\n', "\r\n"),
            )
            .tries("commit -qam change")
    });
}

#[test]
fn a_replaced_head() {
    let repo = ready();
    repo.branch_with("other", "notes.txt", "2\n")
        .does("replace main other")
        .does("reset -q --hard");
    judges(&repo);
}

#[test]
fn folders_that_differ_in_letter_case() {
    let repo = ready();
    repo.write(".Claude/notes.md", "1\n").commit();
    judges(repo.does("config core.ignorecase true"));
}

#[test]
fn a_repository_of_another_owner() {
    let repo = ready();
    let foreign = |program: &str, arguments: &[&str]| {
        Ran::of(
            repo.command(program)
                .args(arguments)
                .env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"),
        )
    };
    foreign(crate::support::BINARY, &["check", "--staged"])
        .exits(2)
        .says("safe.directory");
    repo.does("config --global safe.directory *");
    judges_with(&repo, |_| foreign("git", &["commit", "-qam", "change"]));
}

#[test]
fn a_bare_repository_has_nothing_staged() {
    Repo::init(&["--bare"])
        .run(&["check", "--staged"])
        .exits(2)
        .says("no work tree");
}

#[test]
fn a_conflicted_index_is_never_passed() {
    let repo = ready();
    repo.branch_with("side", "notes.txt", "2\n")
        .write("notes.txt", "3\n")
        .commit();
    repo.tries("merge -q side").exits(1);
    repo.run(&["check", "--staged"])
        .exits(2)
        .says("notes.txt has an unresolved merge conflict");
}

/// A merge is refused for an error that neither side had, and for no other.
fn judges_merges(repo: &Repo) {
    repo.branch_with("inherited", HELPER, &leak());
    repo.branch_with("second", ".claude/agents/old.md", &bypass("old"))
        .branch_with("third", "third.txt", "1\n");
    repo.branch_with(
        "shell",
        ".claude/agents/runner.md",
        &agent("runner", "Read, WebFetch"),
    );
    repo.write("notes.txt", "2\n").commit();
    repo.does("merge -q --no-edit inherited")
        .does("merge -q --no-edit second third");
    repo.append(
        "persona-audit.yaml",
        "core: {max_capabilities: [read, shell]}",
    )
    .commit();
    refused(repo.tries("merge -q --no-edit shell"), "core-exceeded");
    refused(repo.tries("commit -q --no-edit"), "core-exceeded");
    repo.write(".claude/agents/runner.md", agent("runner", "Read"))
        .does("commit -qa --no-edit");
}

#[test]
fn clean_merges() {
    judges_merges(&ready());
    let repo = ready();
    judges_merges(
        &repo
            .does("switch -qc parked")
            .does("worktree add -q ../linked main")
            .beside("linked"),
    );
}

#[test]
fn merges_of_tags_pulls_and_unrelated_histories() {
    let origin = ready();
    let clone = origin.cloned("--no-tags");
    origin.write(HELPER, leak()).commit();
    clone.write("notes.txt", "2\n").commit();
    clone.does("pull -q --no-rebase --no-edit");
    clone
        .branch_with("side", ".claude/agents/old.md", &bypass("old"))
        .does("tag -am tag v1 side");
    clone.does("merge -q --no-ff --no-edit v1");
    clone
        .does("switch -q --orphan alone")
        .write(".claude/agents/lone.md", bypass("lone"))
        .commit();
    clone
        .does("switch -q main")
        .does("merge -q --no-edit --allow-unrelated-histories alone");
}

#[test]
fn resolved_merges() {
    let repo = ready();
    repo.branch_with("side", HELPER, &leak())
        .write(HELPER, agent("helper", "Read, Grep"))
        .commit();
    repo.tries("merge -q side").exits(1);
    refused(
        repo.write(HELPER, agent("helper", "Read, Bash, WebFetch"))
            .try_commit(),
        "permission-widened",
    );
    repo.write(HELPER, agent("helper", "Read, Grep, Bash"))
        .try_commit()
        .exits(0);
    repo.does("rev-parse HEAD^2");
}

#[cfg(unix)]
mod names_and_links {
    use super::*;
    use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

    fn link(repo: &Repo, path: &str, target: &str) {
        let path = repo.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    #[test]
    fn unusual_file_names() {
        let names: [&[u8]; 7] = [
            b"a b",
            b"a\nb",
            b"a\"'b",
            b"a\\b\t",
            b"-:(glob)*",
            "révision-審査".as_bytes(),
            b"caf\xe9",
        ];
        for name in names {
            let repo = ready();
            let path = repo.root.join(OsStr::from_bytes(
                &[name, b"/.claude/agents/", name, b".md"].concat(),
            ));
            if let Err(error) = fs::create_dir_all(path.parent().unwrap()) {
                eprintln!("skipped: this file system can't hold {path:?}: {error}");
                continue;
            }
            fs::write(&path, agent("odd", "Read")).unwrap();
            repo.try_commit().exits(0);
            fs::write(&path, agent("odd", "Read, Bash")).unwrap();
            refused(repo.try_commit(), "permission-widened");
        }
    }

    #[test]
    fn unusual_names_of_the_repository_itself() {
        for name in [&b"a b'$c"[..], b"a\nb", b"caf\xe9"] {
            let home = Repo::folder();
            let repo = Repo {
                root: home.root.with_file_name(OsStr::from_bytes(name)),
                home: home.home,
            };
            if let Err(error) = fs::create_dir(&repo.root) {
                eprintln!(
                    "skipped: this file system can't hold {:?}: {error}",
                    repo.root
                );
                continue;
            }
            repo.does("init -q -b main");
            judges(&repo.furnished());
        }
    }

    #[test]
    fn an_edit_behind_a_link_is_seen() {
        let layouts = [
            (".claude", "shared", "shared/agents/helper.md"),
            (".claude/agents", "../team", "team/helper.md"),
            (HELPER, "../../team/helper.txt", "team/helper.txt"),
            ("app/.claude/agents", "../../team", "team/helper.md"),
            (
                "app/.claude/agents/helper.md",
                "../../../team/helper.md",
                "team/helper.md",
            ),
        ];
        for (path, target, real) in layouts {
            let repo = Repo::new().hooked();
            link(&repo, path, target);
            repo.write(real, safe()).try_commit().exits(0);
            refused(repo.write(real, leak()).try_commit(), "permission-widened");
            repo.write(real, safe() + "Be brief.\n")
                .try_commit()
                .exits(0);
        }
    }

    fn refuses_a_new_file_behind(path: &str, target: &str) {
        let repo = Repo::new().hooked();
        link(&repo, path, target);
        repo.write("team/helper.md", safe()).try_commit().exits(0);
        refused(
            repo.write("team/new.md", bypass("new")).try_commit(),
            "approval-bypass",
        );
    }

    #[test]
    fn a_new_file_behind_a_link_is_seen() {
        refuses_a_new_file_behind(".claude/agents", "../team");
    }

    #[test]
    fn a_new_file_behind_a_link_in_a_subfolder_is_seen() {
        refuses_a_new_file_behind("app/.claude/agents", "../../team");
    }

    #[test]
    fn a_folder_swapped_for_a_link_and_back() {
        let repo = Repo::new().hooked();
        repo.write(HELPER, safe())
            .write("team/helper.md", leak())
            .commit();
        link(repo.does("rm -qr .claude"), ".claude/agents", "../team");
        refused(repo.try_commit(), "permission-widened");
        repo.write("team/helper.md", safe()).try_commit().exits(0);
        refused(
            repo.remove(".claude/agents")
                .write(HELPER, leak())
                .try_commit(),
            "permission-widened",
        );
    }

    #[test]
    fn a_link_that_cannot_be_followed_is_refused() {
        for target in ["../../outside", "/etc", "../nowhere", "agents"] {
            let repo = Repo::new().hooked();
            link(&repo, ".claude/agents", target);
            refused(repo.try_commit(), "unreadable");
        }
    }
}
