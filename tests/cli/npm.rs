//! The npm packages, packed and installed by the real npm with no registry.

#![cfg(unix)]

use crate::support::{AGENT, BINARY, Ran, Repo, agent, tool};
use std::{fs, path::Path, process::Command};

const LAUNCHER: &str = "node_modules/.bin/persona-audit";

/// With no other copy of the program on PATH.
fn command(repo: &Repo, program: &str) -> Command {
    let inherited = std::env::var_os("PATH").unwrap();
    let folders =
        std::env::split_paths(&inherited).filter(|folder| !folder.join("persona-audit").exists());
    let mut command = repo.command(program);
    command.env("PATH", std::env::join_paths(folders).unwrap());
    command
}

/// The program's own package, in a project that has both installed.
fn install(repo: &Repo) -> std::path::PathBuf {
    // Compressing the real program would take longer than all the rest.
    repo.write("../program", format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"))
        .write("package.json", "{}")
        .write(".gitignore", "node_modules\n");
    let pack = Path::new(env!("CARGO_MANIFEST_DIR")).join("packaging/npm/pack.js");
    Ran::of(
        command(repo, "node")
            .arg(pack)
            .args(["../my tarballs", "../program"]),
    )
    .exits(0);
    let tarballs = fs::read_dir(repo.root.join("../my tarballs")).unwrap();
    let mut npm = command(repo, "npm");
    npm.args(["install", "--save-dev", "--offline"])
        .args(tarballs.map(|entry| entry.unwrap().path()));
    Ran::of(&mut npm).exits(0);
    let installed = fs::read_dir(repo.root.join("node_modules")).unwrap();
    let is_program =
        |path: &std::path::PathBuf| path.join("persona-audit").is_file() && !path.ends_with(".bin");
    installed
        .map(|entry| entry.unwrap().path())
        .find(is_program)
        .unwrap()
}

#[test]
fn the_launcher_hands_on_arguments_and_status_and_never_passes_without_its_program() {
    if tool(&["npm"]).is_none() {
        return;
    }
    let repo = Repo::new();
    let package = install(&repo);
    let launcher = repo.root.join(LAUNCHER);
    let launch =
        |arguments: &[&str]| Ran::of(command(&repo, launcher.to_str().unwrap()).args(arguments));

    launch(&["hook", "install"]).exits(0);
    repo.write(AGENT, agent("reviewer", "Read")).commit();
    repo.write(AGENT, agent("reviewer", "Read, Bash"));
    Ran::of(command(&repo, "git").args(["commit", "-am", "Widen it"]))
        .exits(1)
        .says("permission-widened");
    launch(&["check", "--base", "HEAD"]).exits(1);
    launch(&["check", "--rev", "no such $commit"])
        .exits(2)
        .says("`no such $commit`");

    let manifest = package.join("package.json");
    let older = fs::read_to_string(&manifest)
        .unwrap()
        .replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    fs::write(manifest, older).unwrap();
    launch(&["check"]).exits(2).says("install the same version");
    fs::remove_dir_all(package).unwrap();
    launch(&["check"]).exits(2).says("is not installed");
}
