#!/usr/bin/env node
// @ts-check
// Starts the program that npm installed for this machine. It downloads nothing.
"use strict";

const { spawnSync } = require("node:child_process");

/** The program's own status for "could not run", which a hook never takes for a pass. */
const COULD_NOT_RUN = 2;

/**
 * @param {string} message
 * @param {string} help
 * @returns {never}
 */
function fail(message, help) {
  console.error(`persona-audit: ${message}\n  help: ${help}`);
  process.exit(COULD_NOT_RUN);
}

/** @returns {string} */
function findProgram() {
  /** @type {{name: string, version: string, optionalDependencies: Record<string, string>}} */
  const own = require("./package.json");
  const platform = `${process.platform}-${process.arch}`;
  const name = `${own.name}-${platform}`;
  if (!(name in own.optionalDependencies)) {
    fail(`this package has no program for ${platform}`, "build it from source with ./install.sh");
  }
  try {
    /** @type {{version: string, main: string}} */
    const found = require(`${name}/package.json`);
    if (found.version !== own.version) {
      fail(`${name} is ${found.version}, and ${own.name} is ${own.version}`, "install the same version of both");
    }
    return require.resolve(`${name}/${found.main}`);
  } catch {
    fail(
      `the package ${name}, which holds the program, is not installed`,
      "install again on this machine, without --omit=optional; from files, name both tarballs",
    );
  }
}

const program = findProgram();
const ran = spawnSync(program, process.argv.slice(2), { stdio: "inherit" });
if (ran.error) {
  fail(`could not start ${program}: ${ran.error.message}`, "install it again");
}
if (ran.signal) {
  process.kill(process.pid, ran.signal);
}
process.exit(ran.status ?? COULD_NOT_RUN);
