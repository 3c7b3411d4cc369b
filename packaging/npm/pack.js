#!/usr/bin/env node
// @ts-check
// Makes the npm tarballs: one for each program given, and the launcher, which depends on just those.
"use strict";

const { execSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const USAGE = `Usage: node packaging/npm/pack.js FOLDER [PLATFORM=]PROGRAM...

PLATFORM is Node's name for one, such as linux-x64, darwin-arm64 or win32-x64; by default this machine's.`;

const ROOT = path.resolve(__dirname, "../..");

/** @typedef {{system: string, processor: string, file: string}} Program */

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}

/**
 * @param {string} key
 * @returns {string}
 */
function fromCargo(key) {
  const manifest = fs.readFileSync(path.join(ROOT, "Cargo.toml"), "utf8");
  return manifest.match(new RegExp(`^${key} = "(.*)"`, "m"))?.[1] ?? fail(`Cargo.toml has no ${key}`);
}

/**
 * @param {string} argument
 * @returns {Program}
 */
function parseProgram(argument) {
  const named = argument.match(/^(\w+)-(\w+)=(.*)$/);
  const [system, processor, file] = named?.slice(1) ?? [process.platform, process.arch, argument];
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) {
    fail(`there is no program at ${file}`);
  }
  return { system, processor, file };
}

/**
 * @param {string} destination
 * @param {object} manifest
 * @param {{from: string, to: string}} executable
 */
function pack(destination, manifest, executable) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "persona-audit-"));
  try {
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const name of ["README.md", "LICENSE"]) {
      fs.copyFileSync(path.join(ROOT, name), path.join(folder, name));
    }
    fs.copyFileSync(executable.from, path.join(folder, executable.to));
    // A CI artifact loses this bit on its way.
    fs.chmodSync(path.join(folder, executable.to), 0o755);
    // Windows starts npm only through a shell, so the path goes where it needs no quoting.
    const env = { ...process.env, npm_config_pack_destination: destination };
    execSync("npm pack --offline --loglevel=error", { cwd: folder, env, stdio: "inherit" });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

const [folder, ...given] = process.argv.slice(2);
if (given.length === 0) {
  fail(USAGE);
}
const programs = given.map(parseProgram);
const destination = path.resolve(folder);
fs.mkdirSync(destination, { recursive: true });

const [name, version, description, license] = ["name", "version", "description", "license"].map(fromCargo);
/** @type {Record<string, string>} */
const optionalDependencies = {};
for (const { system, processor, file } of programs) {
  const main = system === "win32" ? `${name}.exe` : name;
  const manifest = {
    name: `${name}-${system}-${processor}`,
    version,
    description: `The ${name} program for ${system} on ${processor}`,
    license,
    os: [system],
    cpu: [processor],
    main,
    // Yarn would keep it in a zip file, from which nothing can be started.
    preferUnplugged: true,
  };
  pack(destination, manifest, { from: file, to: main });
  optionalDependencies[manifest.name] = version;
}
pack(
  destination,
  { name, version, description, license, bin: { [name]: "launcher.js" }, engines: { node: ">=18" }, optionalDependencies },
  { from: path.join(__dirname, "launcher.js"), to: "launcher.js" },
);
