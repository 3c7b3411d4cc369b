#!/usr/bin/env python3
"""Time persona-audit against its speed and memory targets.

Each ratio is of median wall times, taken in turn in one run. Peers are found on PATH and run with
the network cut off; a row whose peer is missing is skipped. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

AGENTS = 150
FIRST_RELEASE = "4d58f4d"
PEER_TARGETS = "claudecode,codexcli,cursor,copilot,geminicli,opencode,roo,kiro"
ENV = {
    **os.environ,
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Sample Author" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "author@example.com" for who in ("AUTHOR", "COMMITTER")},
}

Command = tuple[Path, list[str]]


@dataclass
class Row:
    work: str
    measured: str
    target: str
    met: bool


def run(folder: Path, *words: str, feed: bytes | None = None) -> str:
    done = subprocess.run(words, cwd=folder, env=ENV, input=feed, capture_output=True)
    if done.returncode > 1:
        sys.exit(f"{' '.join(words)} failed: {done.stderr.decode()[-500:]}")
    return done.stdout.decode()


def seconds(runs: int, *commands: Command) -> list[float]:
    """Median wall times, after one round to warm the caches."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs + 1):
        for taken, (folder, words) in zip(times, commands):
            start = time.perf_counter()
            status = subprocess.call(words, cwd=folder, env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            taken.append(time.perf_counter() - start)
            if status > 1:
                sys.exit(f"{' '.join(words)} exited with {status}")
    return [statistics.median(taken[1:]) for taken in times]


def megabytes(command: Command) -> float:
    """Peak resident memory by GNU time, since a child of this script would start at the script's size."""
    with tempfile.NamedTemporaryFile("r") as report:
        run(command[0], "time", "-o", report.name, "-f", "%M", *command[1])
        return int(report.read().split()[-1]) / 1000


def faster(work: str, ours: float, theirs: float, times: int) -> Row:
    measured = f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms: {theirs / ours:.1f} times as fast"
    return Row(work, measured, f"at least {times}", theirs / ours >= times)


def within(work: str, ours: float, theirs: float, times: int, unit: str = "ms") -> Row:
    scale = 1000 if unit == "ms" else 1
    measured = f"{ours * scale:.1f} {unit} against {theirs * scale:.1f} {unit}: {ours / theirs:.2f} times"
    return Row(work, measured, f"at most {times}", ours / theirs <= times)


def repository(folder: Path, files: dict[str, str]) -> Path:
    folder.mkdir()
    run(folder, "git", "init", "-q", "-b", "main")
    run(folder, "git", "config", "gc.auto", "0")
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def commit(folder: Path) -> None:
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", "Sample")
    run(folder, "git", "gc", "-q")


def read_agents(folder: Path) -> dict[str, str]:
    """The first agents whose description is strict YAML, which the peers need."""
    texts = {path.stem: path.read_text() for path in sorted(folder.glob("*.md"))}
    strict = [(name, text) for name, text in texts.items() if not re.search(r"^description: [^\"'\n]*: ", text, re.M)]
    return dict(strict[:AGENTS])


class Editor:
    """The language server, with one file open."""

    def __init__(self, binary: str, file: Path, folder: Path) -> None:
        self.server = subprocess.Popen([binary, "lsp"], cwd=folder, env=ENV, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.document = {"uri": file.resolve().as_uri(), "version": 0}
        self.tell("textDocument/didOpen", {"textDocument": {**self.document, "text": file.read_text()}})

    def tell(self, method: str, params: object) -> list[dict[str, object]]:
        """The diagnostics that follow."""
        assert self.server.stdin and self.server.stdout
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()
        length = int(self.server.stdout.readline().split()[1])
        return list(json.loads(self.server.stdout.read(length + 2))["params"]["diagnostics"])

    def seconds_to_answer(self, text: str, rule: str) -> float:
        start = time.perf_counter()
        found = self.tell("textDocument/didChange", {"textDocument": self.document, "contentChanges": [{"text": text}]})
        assert any(diagnostic["code"] == rule for diagnostic in found), found
        return time.perf_counter() - start


class Benchmark:
    def __init__(self, binary: Path, agents: Path, history: Path, work: Path) -> None:
        self.binary, self.agents, self.history, self.work = str(binary), read_agents(agents), history, work

    def hand_written(self, name: str, copies: int = 1) -> Path:
        files = {
            f".claude/agents/{slug}{suffix}.md": re.sub(r"^(name: .*)", rf"\1{suffix}", text, count=1, flags=re.M)
            for slug, text in self.agents.items()
            for suffix in [f"-{copy}" if copy else "" for copy in range(copies)]
        }
        return repository(self.work / name, files)

    def roles(self, name: str, copies: int = 1) -> Path:
        folder = self.hand_written(name, copies)
        # As a warning the rule still runs, and every agent becomes a role.
        (folder / "persona-audit.yaml").write_text("rules: {prose-claim: warning, prose-escalation: warning}\n")
        run(folder, self.binary, "import")
        run(folder, self.binary, "sync")
        commit(folder)
        summary = json.loads(run(folder, self.binary, "check", "--format", "json"))["summary"]
        assert (summary["agents"], summary["errors"]) == (len(self.agents) * copies, 0), summary
        return folder

    def compiled(self) -> Iterator[Row]:
        ours, many = self.roles("roles"), self.roles("many-roles", 10)
        check = [self.binary, "check"]
        small, large = seconds(7, (ours, check), (many, check))
        yield within("`check`, ten times the roles: time", large, small, 12)
        memory = megabytes((ours, check))
        yield within("`check`, ten times the roles: memory", megabytes((many, check)), memory, 12, "MB")
        yield Row("Peak memory of `check`, 150 roles", f"{memory:.0f} MB", "at most 60", memory <= 60)
        if not shutil.which("rulesync"):
            return
        peer = self.hand_written("rulesync")
        run(peer, "unshare", "-rn", "rulesync", "import", "--targets", "claudecode", "--features", "subagents")
        generate = ["unshare", "-rn", "rulesync", "generate", "--targets", self.peer_targets(peer), "--features", "subagents"]
        run(peer, *generate)
        with next(iter(sorted((ours / ".personas").glob("*.md")))).open("a") as role:
            role.write("\nKeep each answer short.\n")
        run(ours, self.binary, "sync")
        run(ours, "git", "add", "-A")
        whole, staged, theirs = seconds(7, (ours, check), (ours, [*check, "--staged"]), (peer, [*generate, "--check"]))
        yield faster("`check`, 150 roles and 8 harnesses, against `rulesync generate --check`", whole, theirs, 40)
        yield faster("`check --staged`, one role changed, against the same", staged, theirs, 80)

    def peer_targets(self, folder: Path) -> str:
        """Our eight harnesses, less any that this version of rulesync has dropped."""
        words = ["unshare", "-rn", "rulesync", "generate", "--features", "subagents", "--dry-run", "--targets"]
        known = [name for name in PEER_TARGETS.split(",") if subprocess.run([*words, name], cwd=folder, capture_output=True).returncode == 0]
        print(f"rulesync targets: {', '.join(known)}", file=sys.stderr)
        return ",".join(known)

    def linted(self) -> Iterator[Row]:
        if shutil.which("agnix"):
            folder = self.hand_written("hand-written")
            commit(folder)
            ours, theirs = seconds(21, (folder, [self.binary, "check"]), (folder, ["unshare", "-rn", "agnix", "."]))
            yield faster("`check`, 150 hand-written agents, against `agnix .`", ours, theirs, 5)

    def typed(self) -> Iterator[Row]:
        folder = self.hand_written("typed", -(-1000 // len(self.agents)))
        file = folder / ".claude/agents/edited.md"
        file.write_text("---\nname: edited\ndescription: Reviews a diff.\ntools: Read\n---\n" + "Review the diff.\n" * 200)
        commit(folder)
        editor = Editor(self.binary, file, folder)
        edited = file.read_text().replace("tools: Read", "tools: Read, Bash")
        ours = statistics.median(editor.seconds_to_answer(edited + "x" * typed, "permission-widened") for typed in range(21))
        editor.server.communicate()
        file.write_text(edited)
        run(folder, "git", "add", "-A")
        (hook,) = seconds(21, (folder, [self.binary, "check", "--staged"]))
        yield within("`lsp`, a keystroke among 1,000 components, against the hook for that edit", ours, hook, 2)

    def installed(self) -> Iterator[Row]:
        """Two builds from nothing, which take minutes."""
        source, taken = Path(__file__).resolve().parent.parent, []
        for name, rev in (("now", "HEAD"), ("first", FIRST_RELEASE)):
            clone = self.work / f"install-{name}"
            run(source, "git", "clone", "-q", ".", str(clone))
            run(clone, "git", "checkout", "-q", rev)
            run(clone, "cargo", "fetch", "--locked")
            places = {"CARGO_INSTALL_ROOT": str(clone / "installed"), "CARGO_TARGET_DIR": str(clone / "target")}
            start = time.perf_counter()
            subprocess.run(["./install.sh"], cwd=clone, env=ENV | places, capture_output=True, check=True)
            taken.append(time.perf_counter() - start)
        ours, theirs = taken
        measured = f"{ours:.0f} s against {theirs:.0f} s: {ours / theirs:.0%}"
        yield Row("`./install.sh` on a fresh clone, against the first release's", measured, "under 100%", ours < theirs)

    def idle(self) -> Iterator[Row]:
        for count in (1_000, 100_000):
            files = {f"src/{number // 1000}/{number // 50 % 20}/file{number}.txt": f"{number % 500}\n" for number in range(count)}
            files |= {f".claude/agents/{name}.md": text for name, text in list(self.agents.items())[:20]}
            folder = repository(self.work / f"idle-{count}", files)
            commit(folder)
            (folder / "src/0/0/file0.txt").write_text("changed\n")
            run(folder, "git", "add", "src/0/0/file0.txt")
            ours, theirs = seconds(101, (folder, [self.binary, "check", "--staged"]), (folder, ["git", "diff", "--cached", "--name-only"]))
            yield within(f"`check --staged`, nothing relevant staged, {count:,} files, against `git diff --cached --name-only`", ours, theirs, 2)

    def audited(self) -> Iterator[Row]:
        log = ["git", "log", "-p", "--full-history", "--", ":(glob)**/agents/**"]
        ours, theirs = seconds(7, (self.history, [self.binary, "--since", "all"]), (self.history, log))
        yield within("Audit of the whole repository, against `git log -p --full-history`", ours, theirs, 2)

    def invented_history(self, commits: int) -> Path:
        """Every commit rewrites one of the agents and one other file; every tenth changes tools."""
        folder = repository(self.work / f"history-{commits}", {})
        agents, stream = list(self.agents.items()), []
        for number in range(commits):
            changed = agents if number == 0 else [agents[number % len(agents)]]
            files = {f".claude/agents/{name}.md": f"{text}\nRevision {number}.\n" for name, text in changed}
            if number % 10 == 5:
                files = {path: re.sub(r"^tools: .*", "tools: Read, Bash", text, count=1, flags=re.M) for path, text in files.items()}
            files[f"src/{number % 40}/file{number % 400}.txt"] = f"{number}\n"
            when = int(time.time()) - (commits - number) * 3000
            stream.append(f"commit refs/heads/main\ncommitter Sample Author <author@example.com> {when} +0000\ndata 6\nSample\n")
            stream += [f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items()]
        run(folder, "git", "fast-import", "--quiet", feed="".join(stream).encode())
        run(folder, "git", "repack", "-adfq")
        return folder

    def scaled(self) -> Iterator[Row]:
        short, long = [(self.invented_history(commits), [self.binary, "--since", "all"]) for commits in (1_000, 10_000)]
        small, large = seconds(3, short, long)
        yield within("Audit, ten times the commits: time", large, small, 12)
        memory = megabytes(long)
        yield within("Audit, ten times the commits: memory", memory, megabytes(short), 12, "MB")
        yield Row("Peak memory of an audit of 10,000 commits", f"{memory:.0f} MB", "at most 200", memory <= 200)


def main() -> int:
    parts = ["compiled", "linted", "typed", "idle", "audited", "scaled"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", type=Path, help="a folder of Claude Code agents")
    parser.add_argument("repository", type=Path, help="a repository whose history is audited")
    parser.add_argument("--binary", type=Path, default=Path("target/release/persona-audit"))
    parser.add_argument("--only", choices=[*parts, "installed"], action="append", help="run this part alone (repeatable); `installed` runs only so")
    parser.add_argument("--keep", type=Path, help="build the repositories in this new folder, and leave them")
    arguments = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        work.mkdir(exist_ok=True)
        benchmark = Benchmark(arguments.binary.resolve(), arguments.agents, arguments.repository, work)
        print("| Work | Measured | Target |\n|---|---|---|")
        for name in arguments.only or parts:
            part: Callable[[], Iterator[Row]] = getattr(benchmark, name)
            for row in part():
                met &= row.met
                print(f"| {row.work} | {row.measured} | {row.target}{'' if row.met else ' (missed)'} |", flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
