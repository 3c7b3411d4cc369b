//! `hook` and `init`, judged by what real commits then do.

#![cfg(unix)]

use crate::support::{AGENT, BINARY, ROLE, Ran, Repo, agent, role};
use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

pub const HOOK: &str = ".git/hooks/pre-commit";
const MERGE_HOOK: &str = ".git/hooks/pre-merge-commit";
const PATCH_HOOK: &str = ".git/hooks/pre-applypatch";

pub fn with_agent() -> Repo {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read")).commit();
    repo
}

impl Repo {
    pub fn script(&self, path: &str, text: &str) -> &Self {
        fs::set_permissions(
            self.write(path, text).root.join(path),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        self
    }

    pub fn hook(&self, action: &str) -> Ran {
        self.run(&[vec!["hook"], action.split(' ').collect()].concat())
    }

    /// Commits as an editor would, with no persona-audit on PATH.
    fn commit_from_editor(&self) -> Ran {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::env::split_paths(&inherited)
            .filter(|folder| !folder.join("persona-audit").exists());
        let path = std::env::join_paths(folders).unwrap();
        Ran::of(self.command("git").env("PATH", path).args([
            "commit",
            "-qa",
            "--allow-empty",
            "-m",
            "Change",
        ]))
    }

    /// `hook status` and real commits agree that the check runs.
    #[track_caller]
    pub fn is_guarded(&self) -> &Self {
        self.hook("status").exits(0);
        self.try_commit().exits(0);
        self.write(AGENT, agent("reviewer", "Read, Bash"))
            .try_commit()
            .exits(1)
            .says("permission-widened");
        self.commit_from_editor()
            .exits(1)
            .says("permission-widened");
        self.git(&["reset", "-q", "--hard"]).exits(0);
        self
    }

    #[track_caller]
    pub fn is_unguarded(&self) -> &Self {
        self.hook("status").exits(1).says("will not run");
        self.write(AGENT, agent("reviewer", "Read, Bash"))
            .try_commit()
            .exits(0);
        self.write(AGENT, agent("reviewer", "Read")).commit();
        self
    }
}

#[test]
fn install_twice_then_uninstall() {
    let repo = with_agent();
    let configuration = repo.is_unguarded().read(".git/config");
    repo.hook("install")
        .exits(0)
        .says("wrote .git/hooks/pre-merge-commit");
    let installed = repo.is_guarded().read(HOOK);
    assert!(!repo.hook("install").exits(0).stdout.contains("wrote"));
    assert_eq!(repo.read(HOOK), installed);
    repo.hook("uninstall").exits(0);
    repo.is_unguarded()
        .hook("uninstall")
        .exits(0)
        .says("not installed");
    assert!(!repo.has(HOOK) && !repo.has(MERGE_HOOK) && !repo.has(PATCH_HOOK));
    assert_eq!(repo.read(".git/config"), configuration);
}

#[test]
fn scripts_copied_by_hand_work() {
    let repo = with_agent();
    for hook in [HOOK, MERGE_HOOK, PATCH_HOOK] {
        fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR")).join(&hook[".git/".len()..]),
            repo.root.join(hook),
        )
        .unwrap();
    }
    fs::create_dir_all(repo.home.path().join(".cargo/bin")).unwrap();
    symlink(BINARY, repo.home.path().join(".cargo/bin/persona-audit")).unwrap();
    repo.is_guarded();
}

#[test]
fn a_missing_or_broken_program_refuses_the_commit() {
    let repo = with_agent();
    repo.hook("install").exits(0);
    repo.git(&["config", "persona-audit.program", "~/program"])
        .exits(0);
    repo.commit_from_editor()
        .exits(1)
        .says("the program was not found");
    repo.script("../program", "#!/bin/sh\nexit 101\n");
    repo.commit_from_editor()
        .exits(1)
        .says("could not run (exit status 101)");
    repo.write("persona-audit.yaml", "targts: []\n")
        .try_commit()
        .exits(1)
        .says("targts")
        .says("commit refused");
}

#[test]
fn a_users_own_choice_of_program_stands() {
    let repo = with_agent();
    symlink(BINARY, repo.home.path().join("program")).unwrap();
    repo.git(&["config", "--global", "persona-audit.program", "~/program"])
        .exits(0);
    repo.hook("install").exits(0);
    assert!(
        !repo
            .is_guarded()
            .read(".git/config")
            .contains("persona-audit")
    );
}

#[test]
fn install_mends_an_old_or_disabled_script_and_keeps_added_lines() {
    let repo = with_agent();
    repo.hook("install").exits(0);
    repo.replace(HOOK, "# Refuses", "# Once refused")
        .append(HOOK, "echo added >&2");
    fs::set_permissions(repo.root.join(HOOK), fs::Permissions::from_mode(0o644)).unwrap();
    repo.hook("status").exits(1).says("not executable");
    repo.hook("install").exits(0).says("updated");
    repo.is_guarded().try_commit().exits(0).says("added");
    repo.hook("uninstall").exits(0);
    assert_eq!(repo.read(HOOK), "#!/bin/sh\necho added >&2\n");
}

/// Says its own name and what lies beside it, and fails on request.
const SELF_AWARE: &str = "echo \"$(basename \"$0\") $(cat \"$(dirname \"$0\")/neighbour\")\" >&2\n\
                          exec test ! -e fail\n";

#[track_caller]
fn keeps_running(repo: &Repo) {
    let hooks = || {
        let entries = fs::read_dir(repo.root.join(".git/hooks"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = entries
            .map(|path| (fs::read_link(&path).ok(), fs::read(&path).ok(), path))
            .collect();
        files.sort();
        files
    };
    repo.write(".git/hooks/neighbour", "beside");
    let before = hooks();
    repo.hook("install").exits(0);
    repo.hook("install").exits(0);
    assert_eq!(
        repo.is_guarded().try_commit().exits(0).stderr,
        "pre-commit beside\n"
    );
    repo.write("fail", "").try_commit().exits(1);
    repo.remove("fail").hook("uninstall").exits(0);
    assert_eq!(hooks(), before);
    assert!(!repo.is_unguarded().has(".git/hooks.before-persona-audit"));
}

#[test]
fn a_shell_hook_keeps_running_and_is_restored() {
    for shebang in [
        "#!/bin/sh\n",
        "#!/bin/sh -eu\n",
        "#!/usr/bin/env bash\n",
        "",
    ] {
        keeps_running(with_agent().script(HOOK, &format!("{shebang}{SELF_AWARE}")));
    }
}

#[test]
fn a_hook_in_another_language_keeps_running_and_is_restored() {
    let repo = with_agent();
    repo.script("../language", "#!/bin/sh\nexec sh \"$@\"\n");
    let interpreter = repo.root.with_file_name("language");
    keeps_running(repo.script(
        HOOK,
        &format!("#!/usr/bin/env {}\n{SELF_AWARE}", interpreter.display()),
    ));
}

#[test]
fn a_linked_hook_keeps_running_and_its_target_is_untouched() {
    let repo = with_agent();
    let script = format!("#!/bin/sh\n{SELF_AWARE}");
    repo.script("tools/dispatch", &script).commit();
    symlink("../../tools/dispatch", repo.root.join(HOOK)).unwrap();
    symlink("pre-commit", repo.root.join(MERGE_HOOK)).unwrap();
    keeps_running(&repo);
    assert_eq!(repo.read("tools/dispatch"), script);
    repo.hook("install").exits(0);
    assert_eq!(
        Ran::of(&mut repo.command(repo.root.join(MERGE_HOOK)))
            .exits(0)
            .stderr,
        "pre-merge-commit beside\n"
    );
}

#[test]
fn a_disabled_hook_stays_disabled() {
    let repo = with_agent();
    repo.write(HOOK, "#!/bin/sh\nexit 1\n")
        .hook("install")
        .exits(0);
    repo.is_guarded().hook("uninstall").exits(0);
    assert_eq!(repo.is_unguarded().read(HOOK), "#!/bin/sh\nexit 1\n");
}

#[test]
fn what_an_existing_hook_stages_is_checked() {
    let repo = with_agent();
    repo.write("../leak", agent("reviewer", "Read, Bash"));
    repo.script(
        HOOK,
        &format!("#!/bin/sh\ncp ../leak {AGENT}\ngit add {AGENT}\n"),
    )
    .hook("install")
    .exits(0);
    repo.try_commit().exits(1).says("permission-widened");
}

#[test]
fn a_line_whose_failure_is_lost_does_not_count() {
    let repo = with_agent();
    repo.script(HOOK, "#!/bin/sh\npersona-audit check --staged\necho done\n")
        .is_unguarded();
    repo.hook("install").exits(0);
    repo.is_guarded();
}

#[test]
fn installing_in_a_linked_worktree_covers_them_all() {
    let repo = with_agent();
    repo.git(&["worktree", "add", "-q", "../linked"]).exits(0);
    repo.beside("linked").hook("install -C .claude").exits(0);
    repo.beside("linked").is_guarded();
    repo.is_guarded();
}

#[test]
fn a_hooks_folder_in_the_work_tree_gets_scripts_fit_to_commit() {
    let repo = with_agent();
    repo.git(&["config", "--global", "core.hooksPath", ".githooks"])
        .exits(0);
    repo.hook("install -C .claude")
        .exits(0)
        .says("git add --chmod=+x .githooks/pre-commit");
    assert!(
        !repo
            .is_guarded()
            .read(".githooks/pre-commit")
            .contains(BINARY)
    );
    repo.script(".githooks/pre-commit", "#!/usr/bin/env python3\n");
    repo.hook("install").exits(1).says("check --staged || exit");
}

/// A repository whose hooks are in `.githooks`, committed as `hook install` advises.
fn with_team_hooks(settings: &[(&str, &str)]) -> Repo {
    let repo = with_agent();
    for (key, value) in [("core.hooksPath", ".githooks")].iter().chain(settings) {
        repo.git(&["config", key, value]).exits(0);
    }
    repo.install_and_commit_as_advised();
    repo
}

impl Repo {
    #[track_caller]
    fn install_and_commit_as_advised(&self) {
        let advice = self.hook("install").exits(0).stdout;
        for command in advice.lines().filter(|line| line.starts_with("  git add")) {
            Ran::of(self.command("sh").args(["-c", command])).exits(0);
        }
        self.commit_staged().exits(0);
    }

    /// A clone that takes its hooks from `.githooks`, and turns line ends into CRLF.
    fn clone_with_autocrlf(&self) -> Repo {
        let settings = ["-c", "core.autocrlf=true", "-c", "core.hooksPath=.githooks"];
        self.git(&[&["clone", "-q", ".", "../clone"], &settings[..]].concat())
            .exits(0);
        self.beside("clone")
    }
}

#[test]
fn team_hooks_run_in_a_clone_whatever_the_modes_and_line_ends() {
    let repo = with_team_hooks(&[("core.fileMode", "false")]);
    let clone = repo.clone_with_autocrlf();
    assert!(clone.read(AGENT).contains("\r\n"));
    clone.try_commit().exits(0);
    clone
        .write(AGENT, agent("reviewer", "Read, Bash"))
        .try_commit()
        .exits(1)
        .says("permission-widened");
    repo.hook("uninstall").exits(0);
    assert_eq!(
        fs::read_dir(repo.root.join(".githooks")).unwrap().count(),
        0
    );
}

#[test]
fn a_hook_that_was_committed_as_not_executable_is_staged_again() {
    let repo = with_team_hooks(&[("core.fileMode", "false")]);
    repo.git(&["add", "--chmod=-x", ".githooks/pre-commit"])
        .exits(0);
    repo.commit_staged().exits(0);
    repo.install_and_commit_as_advised();
    repo.git(&["ls-tree", "HEAD", ".githooks/pre-commit"])
        .says("100755");
}

#[test]
fn our_block_is_known_and_mended_with_crlf_line_ends() {
    let repo = with_team_hooks(&[]);
    repo.remove(".githooks/.gitattributes")
        .append(".githooks/pre-commit", "echo theirs")
        .commit();
    let clone = repo.clone_with_autocrlf();
    clone.hook("status").exits(1).says("CRLF");
    clone.hook("uninstall").exits(0);
    assert_eq!(
        clone.read(".githooks/pre-commit"),
        "#!/bin/sh\r\necho theirs\r\n"
    );
    clone.git(&["restore", ".githooks"]).exits(0);
    clone.install_and_commit_as_advised();
    assert_eq!(
        clone.is_guarded().read(".githooks/pre-commit"),
        repo.read(".githooks/pre-commit")
    );
}

#[test]
fn a_patch_is_checked_when_git_am_applies_it() {
    let repo = with_agent();
    repo.append(AGENT, "Be brief.").commit();
    repo.replace(AGENT, "tools: Read", "tools: Read, Bash")
        .commit();
    repo.write(
        "../patches",
        repo.git(&["format-patch", "--stdout", "-2"]).stdout,
    );
    repo.git(&["reset", "-q", "--hard", "HEAD~2"]).exits(0);
    repo.hook("install").exits(0);
    repo.git(&["am", "../patches"])
        .exits(1)
        .says("permission-widened");
    let committed = repo.git(&["show", &format!("HEAD:{AGENT}")]).stdout;
    assert!(committed.contains("Be brief.") && !committed.contains("Bash"));
}

#[test]
fn install_upgrades_the_hooks_of_the_first_release() {
    let repo = with_agent();
    repo.script("tools/dispatch", "#!/bin/sh\necho \"${0##*/}\" >&2\n");
    for hook in [HOOK, PATCH_HOOK] {
        symlink("../../tools/dispatch", repo.root.join(hook)).unwrap();
    }
    repo.hook("install").exits(0);
    // It left this hook where it was, and so linked to it as to any other neighbour.
    let kept = repo
        .root
        .join(".git/hooks.before-persona-audit/pre-applypatch");
    fs::rename(&kept, repo.root.join(PATCH_HOOK)).unwrap();
    repo.replace(HOOK, " pre-applypatch |", "")
        .try_commit()
        .exits(0);
    assert!(kept.is_symlink());

    repo.hook("status")
        .exits(1)
        .says("pre-applypatch: will not run");
    repo.hook("install")
        .exits(0)
        .says("updated .git/hooks/pre-commit");
    let patched = Ran::of(&mut repo.is_guarded().command(repo.root.join(PATCH_HOOK)));
    assert_eq!(patched.exits(0).stderr, "pre-applypatch\n");
}

#[test]
fn a_block_that_was_edited_or_put_out_of_reach_does_not_count() {
    for (old, new) in [
        ("check --staged", "--version"),
        ("#!/bin/sh\n", "#!/bin/sh\ntest -e lint||exit 0\n"),
    ] {
        let repo = with_agent();
        repo.hook("install").exits(0);
        repo.replace(HOOK, old, new)
            .hook("status")
            .says("can't tell");
        repo.is_unguarded().hook("install").exits(0);
        repo.is_guarded();
    }
}

#[test]
fn a_shared_folder_is_changed_only_when_asked() {
    let repo = with_agent();
    repo.write("../work.inc", "[core]\nhooksPath = ~/hooks\n");
    repo.git(&[
        "config",
        "--global",
        "includeIf.onbranch:main.path",
        "work.inc",
    ])
    .exits(0);
    repo.hook("install")
        .exits(1)
        .says("work.inc")
        .says("--shared");
    assert!(!repo.is_unguarded().has("../hooks"));
    repo.hook("install --shared").exits(0);
    repo.is_guarded()
        .hook("uninstall")
        .exits(2)
        .says("--shared");
    repo.hook("uninstall --shared").exits(0);
    repo.is_unguarded();
}

#[test]
fn other_ways_of_sharing_a_folder_are_noticed() {
    let linked = with_agent();
    fs::rename(
        linked.root.join(".git/hooks"),
        linked.root.with_file_name("hooks"),
    )
    .unwrap();
    symlink("../../hooks", linked.root.join(".git/hooks")).unwrap();
    linked.hook("install").exits(1).says("--shared");
    let dotfiles = with_agent();
    dotfiles
        .git(&["config", "--global", "core.hooksPath", "~/repo/hooks"])
        .exits(0);
    dotfiles.hook("install").exits(1).says("--shared");
}

#[test]
fn hooks_that_are_switched_off_are_reported() {
    let repo = with_agent();
    repo.hook("install").exits(0);
    repo.git(&["config", "core.hooksPath", "/dev/null"])
        .exits(0);
    repo.is_unguarded()
        .hook("install --shared")
        .exits(1)
        .says("core.hooksPath in .git/config");
}

impl Repo {
    /// Commits the index as it is.
    fn commit_staged(&self) -> Ran {
        self.git(&["commit", "-q", "-m", "Change"])
    }

    /// Runs the last `git add` that a refusal advises.
    #[track_caller]
    fn stage_as_advised(&self, refusal: Ran) -> &Self {
        let refusal = refusal.exits(1).stderr;
        assert_eq!(refusal.matches("not staged").count(), 1, "{refusal}");
        assert!(!refusal.contains("adopt"), "{refusal}");
        let mut quoted = refusal.split('`');
        let command = quoted.rfind(|text| text.starts_with("git add ")).unwrap();
        Ran::of(self.command("sh").args(["-c", command])).exits(0);
        self
    }
}

const OTHER_ROLE: &str = ".personas/planner.md";

fn with_two_roles() -> Repo {
    let repo = Repo::new();
    repo.write(ROLE, role("", "Review the diff."))
        .write(OTHER_ROLE, role("", "Plan the work."));
    repo.run(&["sync"]).exits(0);
    repo.commit();
    repo.hook("install").exits(0);
    repo
}

#[test]
fn after_adopt_the_hook_says_which_files_to_stage() {
    let repo = with_two_roles();
    repo.replace(AGENT, "Review the diff.", "Review the diff. Be brief.");
    let refusal = repo.try_commit().exits(1).says("persona-audit adopt");
    assert!(!refusal.stderr.contains("not staged"));
    repo.run(&["adopt", AGENT]).exits(0);
    repo.append(OTHER_ROLE, "Not ready yet.")
        .write("notes.txt", "");
    repo.stage_as_advised(repo.commit_staged())
        .commit_staged()
        .exits(0);
    assert_eq!(
        repo.git(&["status", "--short"]).stdout,
        format!(" M {OTHER_ROLE}\n?? notes.txt\n")
    );
}

#[test]
fn one_command_stages_what_sync_did_for_roles_that_were_changed_added_and_removed() {
    let repo = with_two_roles();
    repo.append(ROLE, "Be brief.")
        .remove(OTHER_ROLE)
        .write(".personas/scout.md", role("", "Find the file."));
    repo.try_commit().exits(1);
    repo.run(&["sync"]).exits(0);
    repo.stage_as_advised(repo.commit_staged())
        .commit_staged()
        .exits(0);
    assert_eq!(repo.git(&["status", "--short"]).stdout, "");
}

#[test]
fn outputs_outside_a_sparse_checkout_are_staged_as_advised() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = with_two_roles();
        repo.git(&["sparse-checkout", "set", index, ".personas"])
            .exits(0);
        repo.append(ROLE, "Be brief.").run(&["sync"]).exits(0);
        repo.git(&["add", "-A"]);
        let refusal = repo.commit_staged().says("git add --sparse");
        repo.stage_as_advised(refusal).commit_staged().exits(0);
        repo.run(&["check", "--rev", "HEAD"]).exits(0);
    }
}

#[test]
fn check_and_sync_say_in_one_line_that_the_hook_is_off() {
    let reminders = |repo: &Repo| {
        ["check", "sync"].map(|command| {
            let said = repo.run(&[command]).exits(0).stderr;
            assert!(said.is_empty() || said.contains("`persona-audit hook install`"));
            said.lines().count()
        })
    };
    let configured = with_agent();
    assert_eq!(reminders(&configured), [0, 0]);
    configured.write("persona-audit.yaml", "targets: [kiro]\n");
    assert_eq!(reminders(&configured), [1, 1]);

    let origin = with_two_roles();
    assert_eq!(reminders(&origin), [0, 0]);
    origin.git(&["clone", "-q", ".", "../clone"]).exits(0);
    let clone = origin.beside("clone");
    assert_eq!(reminders(&clone), [1, 1]);
    assert_eq!(clone.run(&["check", "--staged"]).stderr, "");
    let in_ci = Ran::of(clone.command(BINARY).arg("check").env("CI", "true"));
    assert_eq!(in_ci.stderr, "");
    assert_eq!(reminders(origin.set_up_husky()), [1, 1]);
}

#[test]
fn init_names_the_harnesses_found_and_the_first_commit_passes() {
    let repo = Repo::new();
    repo.write(AGENT, agent("reviewer", "Read"))
        .write("GEMINI.md", "")
        .write(".github/workflows/ci.yml", "");
    repo.run(&["init", "--agents", "codex=team/*.toml"])
        .exits(0)
        .says("git add persona-audit.yaml");
    assert!(
        repo.read("persona-audit.yaml")
            .contains("\ntargets: [claude_code, gemini_cli]\n")
    );
    assert!(
        repo.read("persona-audit.yaml")
            .contains("\n  codex: [\"team/*.toml\"]\n")
    );
    repo.is_guarded();
}

#[test]
fn init_in_an_empty_repository_leaves_a_file_that_takes_exceptions() {
    let repo = Repo::new();
    repo.run(&["init"]).exits(0).says(".personas/NAME.md");
    repo.try_commit().exits(0);
    repo.write(AGENT, agent("reviewer", "Read"))
        .try_commit()
        .exits(0);
    repo.write(AGENT, agent("reviewer", "Read, Bash"))
        .try_commit()
        .exits(1);
    let fingerprint = repo.findings(&["--staged"])[0]["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned();
    repo.run(&["accept", &fingerprint, "--reason", "Runs the linter"])
        .exits(0);
    repo.try_commit().exits(0);
}

#[test]
fn the_examples_in_a_new_configuration_are_valid() {
    let repo = Repo::new();
    repo.run(&["init"]).exits(0);
    let text = repo.read("persona-audit.yaml");
    let is_key = |line: &&str| {
        line.split_once(':')
            .is_some_and(|(key, _)| !key.trim().contains(' '))
    };
    let examples: Vec<&str> = text
        .lines()
        .filter_map(|line| line.strip_prefix("# "))
        .filter(is_key)
        .collect();
    assert!(examples.contains(&"core:"));
    repo.write("persona-audit.yaml", examples.join("\n"))
        .run(&["check"])
        .exits(0);
}

#[test]
fn init_keeps_a_configuration_and_orphans_no_output() {
    let repo = Repo::new();
    repo.write("persona-audit.yml", "targets: [kiro]\n")
        .run(&["init"])
        .exits(0)
        .says("kept persona-audit.yml");
    assert!(!repo.has("persona-audit.yaml"));
    repo.remove("persona-audit.yml")
        .write(".gitignore", ".roomodes\n")
        .write(ROLE, role("", "Review the diff."));
    repo.run(&["sync"]).exits(0);
    repo.remove(".roomodes").run(&["init"]).exits(0);
    repo.try_commit().exits(0);
}

#[test]
fn outside_a_work_tree_nothing_is_written() {
    let folder = Repo::folder();
    folder.run(&["init"]).exits(2).says("not a git repository");
    assert!(!folder.has("persona-audit.yaml"));
    Repo::init(&["--bare"])
        .hook("install")
        .exits(2)
        .says("no work tree");
}
