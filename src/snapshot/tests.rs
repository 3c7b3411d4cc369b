//! Random trees of files and links, listed in each way and compared with the file system.

use super::*;
use proptest::{prelude::*, test_runner::RngSeed};
use std::{fs, os::unix::fs::symlink, path::Path, sync::Arc};

struct Agents;

impl Watch for Agents {
    fn wants(&self, path: &str) -> bool {
        self.routes(path) && path.ends_with(".md")
    }

    fn routes(&self, path: &str) -> bool {
        path.starts_with("agents")
    }
}

const PATHS: [&str; 8] = [
    "agents",
    "agents/a.md",
    "agents/x",
    "x",
    "x/a.md",
    "x/y",
    "y/a.md",
    "y/x/a.md",
];
const TARGETS: [&str; 9] = [
    "x",
    "y",
    "../x",
    "../y",
    "../y/a.md",
    "../x/a.md",
    "../x/y/../a.md",
    ".",
    "..",
];

fn run(root: &Path, arguments: &[&str]) {
    let mut command = git(
        root,
        ["-c", "user.name=Sample", "-c", "user.email=a@example.com"],
    );
    command
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    assert!(command.args(arguments).status().unwrap().success());
}

/// Puts a file or a link in the place of whatever is at `path`, or in the way of it.
fn put(root: &Path, path: &str, target: Option<&str>, text: &str) {
    let mut place = root.to_owned();
    for name in path.split('/') {
        fs::create_dir_all(&place).unwrap();
        place.push(name);
        if place.is_symlink() || place.is_file() {
            fs::remove_file(&place).unwrap();
        }
    }
    if place.is_dir() {
        fs::remove_dir_all(&place).unwrap();
    }
    match target {
        Some(target) => symlink(target, place).unwrap(),
        None => fs::write(place, text).unwrap(),
    }
}

/// Each path with its real path and its bytes, if it has any.
fn seen(snapshot: &Snapshot) -> Vec<(String, String, Option<Vec<u8>>)> {
    let describe = |(path, file): (&Arc<str>, &File)| {
        let bytes = snapshot.store.read(file, 100).ok();
        (path.to_string(), snapshot.real_path(path).to_owned(), bytes)
    };
    snapshot.files.iter().map(describe).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_work_tree_the_index_and_the_commit_agree(
        commits in prop::collection::vec(
            prop::collection::vec((0..PATHS.len(), 0..2 * TARGETS.len()), 1..6),
            3,
        )
    ) {
        let folder = tempfile::tempdir().unwrap();
        let root = &folder.path().canonicalize().unwrap();
        run(root, &["init", "-q"]);
        let mut listing = Listing::default();
        for edits in commits {
            for (path, target) in edits {
                put(root, PATHS[path], TARGETS.get(target).copied(), &format!("{path} {target}"));
            }
            run(root, &["add", "-A"]);
            let repository = Repository::open(root).unwrap();
            let on_disk = seen(&repository.work_tree(&Agents).unwrap());
            for (path, real, bytes) in on_disk.iter().filter(|(_, _, bytes)| bytes.is_some()) {
                prop_assert_eq!(root.join(path).canonicalize().unwrap(), root.join(real));
                prop_assert_eq!(&fs::read(root.join(path)).ok(), bytes);
            }
            let index = PendingIndex::start(root).unwrap().finish(&repository).unwrap();
            let staged = listing.advance(&index, &Agents).unwrap();
            prop_assert_eq!(&seen(&staged.snapshot(&index)), &on_disk);

            run(root, &["commit", "-q", "--allow-empty", "-m", "Edit"]);
            let head = Repository::open(root).unwrap().head();
            listing = listing.advance(&head, &Agents).unwrap();
            prop_assert_eq!(&seen(&listing.snapshot(&head)), &on_disk);
        }
    }
}

#[test]
fn a_merge_has_its_parents_and_their_bases() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    run(root, &["init", "-q", "-b", "main"]);
    assert!(
        Repository::open(root)
            .unwrap()
            .parents()
            .unwrap()
            .is_empty()
    );
    for steps in [
        "switch -qc main",
        "switch -qc side",
        "switch -q --orphan apart",
        "switch -q main",
    ] {
        run(root, &steps.split(' ').collect::<Vec<_>>());
        run(root, &["commit", "-q", "--allow-empty", "-m", steps]);
    }
    let repository = Repository::open(root).unwrap();
    let [main, side, apart] =
        ["main", "side", "apart"].map(|name| repository.commit_id(name).unwrap());
    fs::write(repository.git_dir.join("MERGE_HEAD"), format!("{side}\n")).unwrap();
    let parents = repository.parents().unwrap();
    assert_eq!(
        Vec::from_iter(parents.iter().map(|parent| parent.id)),
        [main, side]
    );
    assert_eq!(repository.merge_bases_of(main, side).unwrap().len(), 1);
    assert!(repository.merge_bases_of(main, apart).unwrap().is_empty());
}
