"""Running commands, measuring them, and making repositories to run them in."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ENV = {
    **os.environ,
    "CI": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Sample Author" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "author@example.com" for who in ("AUTHOR", "COMMITTER")},
}

Command = tuple[Path, list[str]]
Files = dict[str, str]


@dataclass
class Row:
    work: str
    measured: str
    limit: str
    met: bool


def run(folder: Path, *words: str, feed: bytes | None = None) -> str:
    done = subprocess.run(words, cwd=folder, env=ENV, input=feed, capture_output=True)
    if done.returncode > 1:
        sys.exit(f"{' '.join(words[:8])} failed: {done.stderr.decode()[-500:]}")
    return done.stdout.decode()


def once(command: Command) -> float:
    folder, words = command
    start = time.perf_counter()
    status = subprocess.call(words, cwd=folder, env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if status > 1:
        sys.exit(f"{' '.join(words[:8])} exited with {status}")
    return time.perf_counter() - start


def seconds(budget: float, *commands: Command) -> list[float]:
    """Median wall times. The commands take turns until `budget` seconds are spent.

    The first round warms the caches, and counts only if there was no time for another.
    """
    rounds: list[list[float]] = []
    deadline = time.perf_counter() + budget
    while not rounds or (time.perf_counter() < deadline and len(rounds) < 102):
        rounds.append([once(command) for command in commands])
    return [statistics.median(times) for times in zip(*(rounds[1:] or rounds))]


def megabytes(command: Command) -> float:
    """Peak resident memory by GNU time, since a child of this script would start at the script's size."""
    with tempfile.NamedTemporaryFile("r") as report:
        once((command[0], ["time", "-o", report.name, "-f", "%M", *command[1]]))
        return int(report.read().split()[-1]) / 1000


def faster(work: str, ours: float, theirs: float, times: int) -> Row:
    measured = f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms: {theirs / ours:.1f} times as fast"
    return Row(work, measured, f"at least {times}", theirs / ours >= times)


def within(work: str, ours: float, theirs: float, times: int | None) -> Row:
    """With no `times`, the ratio is only reported."""
    measured = f"{ours * 1000:.1f} ms against {theirs * 1000:.1f} ms: {ours / theirs:.2f} times"
    if times is None:
        return Row(work, measured, "", True)
    return Row(work, measured, f"at most {times}", ours / theirs <= times)


def memory(work: str, command: Command, limit: int) -> Row:
    peak = megabytes(command)
    return Row(work, f"{peak:.0f} MB", f"at most {limit}", peak <= limit)


def write(folder: Path, files: Files) -> None:
    for parent in {(folder / path).parent for path in files}:
        parent.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        (folder / path).write_text(text)


def repository(folder: Path, files: Files) -> Path:
    folder.mkdir()
    run(folder, "git", "init", "-q", "-b", "main")
    run(folder, "git", "config", "gc.auto", "0")
    write(folder, files)
    return folder


def commit(folder: Path) -> Path:
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", "Sample")
    run(folder, "git", "gc", "-q")
    return folder


def stage(folder: Path, files: Files) -> Path:
    write(folder, files)
    run(folder, "git", "add", "-A")
    return folder


def add_history(folder: Path, commits: Iterable[Files], subject: str = "Sample") -> Path:
    """Adds commits to `main` without a work tree. The last is dated now, and each 50 minutes after the one before."""
    changes = list(commits)
    tip = run(folder, "git", "rev-parse", "-q", "--verify", "HEAD").strip()
    stream: list[str] = []
    for number, files in enumerate(changes):
        when = int(time.time()) - (len(changes) - 1 - number) * 3000
        stream.append(f"commit refs/heads/main\ncommitter Sample Author <author@example.com> {when} +0000\n")
        stream.append(f"data {len(subject)}\n{subject}\n")
        if tip and number == 0:
            stream.append(f"from {tip}\n")
        stream += [f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items()]
    run(folder, "git", "fast-import", "--quiet", feed="".join(stream).encode())
    return folder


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
