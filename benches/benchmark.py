#!/usr/bin/env python3
"""Measure persona-audit against its peers, and its cost against the size of its input.

Prints a Markdown table, and exits 1 if a row is past its limit. Peers are found on PATH and run
with the network cut off.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path

sys.dont_write_bytecode = True
from measure import (
    ENV,
    Command,
    Editor,
    Files,
    Row,
    add_history,
    commit,
    faster,
    megabytes,
    memory,
    once,
    repository,
    run,
    seconds,
    stage,
    within,
    write,
)

FIRST_RELEASE = "4d58f4d"
CONFIG = "persona-audit.yaml"
# As warnings the rules still run, and every agent becomes a role.
LENIENT = "rules: {prose-claim: warning, prose-escalation: warning}\n"
OFFLINE = ["unshare", "-rn"]
PEER_TARGETS = ["claudecode", "codexcli", "cursor", "copilot", "geminicli", "opencode", "roo", "kiro"]
DESCRIPTION = "Use when reviewing a diff; reports each problem in a list, and only that."

Rows = Iterator[Row]


def agent(name: str, tools: str = "Read", body: str = "Review the diff.") -> str:
    return f"---\nname: {name}\ndescription: {DESCRIPTION}\ntools: {tools}\n---\n{body}\n"


def exceptions(count: int) -> str:
    return "accepted:\n" + "".join(f"  - {{fingerprint: f{number:011x}, reason: Agreed}}\n" for number in range(count))


def with_shell(text: str) -> str:
    return re.sub(r"^tools: .*", "tools: Read, Bash", text, count=1, flags=re.M)


def missing(peer: str) -> Row:
    return Row(f"Against {peer}", "not on PATH", "", False)


class Benchmark:
    """Each method that `PARTS` lists yields some rows."""

    PARTS = "rulesync agnix idle audit roles projects commits staged exceptions accept tools subject links settings marketplace typed fleet".split()

    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.binary, self.work = str(arguments.binary.resolve()), work
        self.history: Path = arguments.repository
        self.shrink: int = arguments.shrink
        texts = {path.stem: path.read_text() for path in sorted(arguments.agents.glob("*.md"))}
        # The peers need a description that is strict YAML.
        strict = [item for item in texts.items() if not re.search(r"^description: [^\"'\n]*: ", item[1], re.M)]
        self.agents = dict(strict[: self.size(150)])

    def size(self, full: int) -> int:
        return max(1, full // self.shrink)

    def seconds(self, budget: float, *commands: Command) -> list[float]:
        return seconds(budget / self.shrink, *commands)

    def ours(self, folder: Path, *words: str) -> Command:
        return folder, [self.binary, *words]

    def new(self, name: str, files: Files) -> Path:
        return repository(self.work / name, files)

    def tenfold(self, work: str, small: int, command: Callable[[int], Command]) -> Row:
        small = self.size(small)
        less, more = self.seconds(2, command(small), command(small * 10))
        return within(f"{work}: {small * 10:,} against {small:,}", more, less, 12)

    def agent_files(self, count: int) -> Files:
        """The agents, copied under new names as often as it takes."""
        agents, files = list(self.agents.items()), {}
        for number in range(count):
            copy, place = divmod(number, len(agents))
            (slug, text), suffix = agents[place], f"-{copy}" if copy else ""
            files[f".claude/agents/{slug}{suffix}.md"] = re.sub(r"^(name: .*)", rf"\1{suffix}", text, count=1, flags=re.M)
        return files

    def imported(self, name: str, count: int) -> Path:
        folder = self.new(name, self.agent_files(count) | {CONFIG: LENIENT})
        run(folder, self.binary, "import")
        run(folder, self.binary, "sync")
        summary = json.loads(run(commit(folder), self.binary, "check", "--format", "json"))["summary"]
        assert (summary["agents"], summary["errors"]) == (count, 0), summary
        return folder

    @cached_property
    def synced(self) -> Path:
        """The agents as roles, each compiled for eight harnesses."""
        return self.imported("roles", len(self.agents))

    def clone_of_synced(self, name: str) -> Path:
        run(self.work, "git", "clone", "-q", str(self.synced), name)
        return self.work / name

    def rulesync(self) -> Rows:
        if not shutil.which("rulesync"):
            yield missing("rulesync")
            return
        peer = self.new("rulesync", self.agent_files(len(self.agents)))
        generate = [*OFFLINE, "rulesync", "generate", "--features", "subagents"]

        def knows(target: str) -> bool:
            return subprocess.run([*generate, "--dry-run", "--targets", target], cwd=peer, capture_output=True).returncode == 0

        # Asked before the import, while there is nothing to generate.
        (peer / ".rulesync").mkdir()
        targets = ",".join(filter(knows, PEER_TARGETS))
        print(f"rulesync targets: {targets}", file=sys.stderr)
        run(peer, *OFFLINE, "rulesync", "import", "--targets", "claudecode", "--features", "subagents")
        generate += ["--targets", targets]
        run(peer, *generate)
        assert len(list(peer.glob(".codex/agents/*"))) == len(self.agents), "rulesync generated too little"

        edited = self.clone_of_synced("one-role-changed")
        with min(edited.glob(".personas/*.md")).open("a") as role:
            role.write("\nKeep each answer short.\n")
        run(edited, self.binary, "sync")
        hook = self.ours(stage(edited, {}), "check", "--staged")
        whole, staged, theirs = self.seconds(10, self.ours(self.synced, "check"), hook, (peer, [*generate, "--check"]))
        yield faster(f"`check`, {len(self.agents)} roles, against `rulesync generate --check`", whole, theirs, 30)
        yield faster("The hook, one role changed, against the same", staged, theirs, 30)

    def agnix(self) -> Rows:
        if not shutil.which("agnix"):
            yield missing("agnix")
            return
        folder = commit(self.new("hand-written", self.agent_files(len(self.agents))))
        ours, theirs = self.seconds(4, self.ours(folder, "check"), (folder, [*OFFLINE, "agnix", "."]))
        yield faster(f"`check`, {len(self.agents)} hand-written agents, against `agnix .`", ours, theirs, 5)

    def idle(self) -> Rows:
        for count in (self.size(1_000), self.size(100_000)):
            files = {f"src/{n // 1000}/{n // 50 % 20}/file{n}.txt": f"{n % 500}\n" for n in range(count)}
            folder = add_history(self.new(f"idle-{count}", {}), [files | self.agent_files(len(self.agents))])
            run(folder, "git", "reset", "-q", "--hard")
            stage(folder, {"src/0/0/file0.txt": "changed\n"})
            diff = (folder, ["git", "diff", "--cached"])
            hook, whole, git = self.seconds(3, self.ours(folder, "check", "--staged"), self.ours(folder, "check"), diff)
            yield within(f"The idle hook, {count:,} files, against `check`", hook, whole, 1)
            yield within(f"The idle hook, {count:,} files, against `git diff --cached`", hook, git, None)

    def audit(self) -> Rows:
        log = ["git", "log", "-p", "--full-history", "--", ":(glob)**/agents/**"]
        ours, theirs = self.seconds(5, self.ours(self.history, "--since", "all"), (self.history, log))
        yield within("An audit of a whole repository, against `git log -p`", ours, theirs, 2)

    def roles(self) -> Rows:
        count = len(self.agents)
        few, many = self.ours(self.synced, "check"), self.ours(self.imported("many-roles", count * 10), "check")
        less, more = self.seconds(3, few, many)
        yield within(f"`check`, roles: {count * 10:,} against {count}", more, less, 12)
        yield memory(f"Memory of `check`, {count} roles", few, 60)

    def monorepo(self, projects: int) -> Path:
        """Every project has a configuration, and the same 15 roles."""
        own = self.agent_files(self.size(15)) | {CONFIG: "targets: [claude_code, opencode, roo_code]\n"}
        files = {f"packages/{number}/{path}": text for number in range(projects) for path, text in own.items()}
        folder = self.new(f"projects-{projects}", files | {CONFIG: LENIENT})
        run(folder, self.binary, "import")
        run(folder, self.binary, "sync")
        assert len(list(folder.glob("packages/*/.personas/.lock/*.json"))) == projects * self.size(15)
        return commit(folder)

    def projects(self) -> Rows:
        few, many = [self.ours(self.monorepo(count), "check") for count in (10, 100)]
        less, more = self.seconds(3, few, many)
        yield within(f"`check`, projects of {self.size(15)} roles: 100 against 10", more, less, 12)
        small, large = megabytes(few), megabytes(many)
        yield Row("Memory of the same", f"{large:.0f} MB against {small:.0f} MB: {large / small:.1f} times", "at most 12", large <= 12 * small)

    def commits(self) -> Rows:
        agents = list(self.agent_files(len(self.agents)).items())

        def change(number: int) -> Files:
            """Each commit rewrites one agent and one other file; every tenth changes tools."""
            path, text = agents[number % len(agents)]
            text = with_shell(text) if number % 10 == 5 else text
            return {path: f"{text}\nRevision {number}.\n", f"src/{number % 40}/file{number % 400}.txt": f"{number}\n"}

        audits: list[Command] = []

        def audit(count: int) -> Command:
            folder = add_history(self.new(f"history-{count}", {}), [dict(agents), *map(change, range(count))])
            run(folder, "git", "repack", "-adfq")
            audits.append(self.ours(folder, "--since", "all"))
            return audits[-1]

        yield self.tenfold("An audit, commits", 500, audit)
        yield memory("Memory of the longer audit", audits[-1], 200)

    def staged(self) -> Rows:
        def hook(count: int) -> Command:
            notes = [f"notes/{number}.md" for number in range(count)]
            folder = self.new(f"staged-{count}", dict.fromkeys(notes, "One.\n") | {".claude/agents/qa.md": agent("qa")})
            return self.ours(stage(commit(folder), dict.fromkeys(notes, "Two.\n")), "check", "--staged")

        yield self.tenfold("The hook, unrelated `.md` files edited in one folder", 1_000, hook)

    def exceptions(self) -> Rows:
        def audit(count: int) -> Command:
            commits = [{".claude/agents/qa.md": agent("qa")}, *({CONFIG: exceptions(n + 1)} for n in range(count))]
            return self.ours(add_history(self.new(f"exceptions-{count}", {}), commits), "--since", "all")

        count = self.size(500)
        short, long = audit(count), audit(count * 4)
        less, more = self.seconds(2, short, long)
        yield within(f"An audit, commits that each add an exception: {count * 4:,} against {count}, 16 times the bytes", more, less, 20)
        yield memory("Memory of the longer audit", long, 200)

        def of_roles(name: str, path: str) -> Command:
            commits = [{path: LENIENT + exceptions(number + 1)} for number in range(self.size(100))]
            return self.ours(add_history(self.clone_of_synced(name), commits), "--since", "all")

        accepting, unrelated = self.seconds(2, of_roles("accepting", CONFIG), of_roles("unrelated", "notes.txt"))
        work = f"An audit of {len(self.agents)} roles over {self.size(100)} commits that add an exception, against unrelated ones"
        yield within(work, accepting, unrelated, 4)

    def accept(self) -> Rows:
        def accept(count: int) -> float:
            orders = "\n".join(f"Run `make step{number}`." for number in range(count))
            folder = commit(self.new(f"accept-{count}", {".claude/agents/qa.md": agent("qa", body=orders)}))
            findings = json.loads(run(folder, self.binary, "check", "--format", "json"))["findings"]
            fingerprints = [finding["fingerprint"] for finding in findings if finding["rule"] == "prose-claim"]
            assert len(fingerprints) == count, len(fingerprints)
            times = []
            for _ in range(3):
                (folder / CONFIG).unlink(missing_ok=True)
                times.append(once(self.ours(folder, "accept", "--reason", "Agreed", *fingerprints)))
            return min(times)

        count = self.size(100)
        yield within(f"`accept`, fingerprints: {count * 10:,} against {count}", accept(count * 10), accept(count), 12)

    def tools(self) -> Rows:
        def role(count: int) -> Command:
            tools = ", ".join(f"mcp__server__tool{number}" for number in range(count))
            keys = f"description: {DESCRIPTION}\nallowed_capabilities: [read, mcp]\nallowed_tools: [Read, {tools}]"
            folder = self.new(f"tools-{count}", {".personas/qa.md": f"---\n{keys}\n---\nReview the diff.\n"})
            run(folder, self.binary, "sync")
            return self.ours(folder, "check")

        def keys(count: int) -> Command:
            lines = "".join(f"  server_tool{number}: {('allow', 'deny')[number % 2]}\n" for number in range(count))
            text = f"---\ndescription: {DESCRIPTION}\npermission:\n{lines}---\nReview the diff.\n"
            return self.ours(self.new(f"keys-{count}", {".opencode/agents/qa.md": text}), "check")

        yield self.tenfold("`check`, a role's tools", 490, role)
        yield self.tenfold("`check`, an OpenCode agent's permission keys", 490, keys)

    def subject(self) -> Rows:
        narrow = {f".claude/agents/a{number}.md": agent(f"a{number}") for number in range(self.size(150))}
        folder = commit(self.new("subject", narrow))
        add_history(folder, [{path: with_shell(text) for path, text in narrow.items()}], "x" * 20_000_000)
        # Git itself holds the subject several times, and `time` reports the largest process.
        work = f"Memory of a JSON audit, a commit with a 20 MB subject that widens {len(narrow)} agents"
        yield memory(work, self.ours(folder, "--format", "json"), 200)

    def links(self) -> Rows:
        def check(count: int) -> Command:
            folder = self.new(f"links-{count}", {"d4/qa.md": agent("qa"), ".claude/settings.json": "{}"})
            (folder / ".claude/agents").symlink_to("../d0")
            for level in range(4):
                (folder / f"d{level}").mkdir()
                for name in range(count):
                    (folder / f"d{level}/{name}").symlink_to(f"../d{level + 1}")
            return self.ours(folder, "check")

        less, more = self.seconds(1, check(10), check(30))
        yield within("`check`, four levels of folder links to one file: 30 a level against 10", more, less, 4)

    def settings(self) -> Rows:
        def edit(number: int) -> Files:
            allowed = [f"Bash(make step{step} *)" for step in range(number + 1)]
            return {".claude/settings.json": json.dumps({"permissions": {"allow": allowed}}, indent=2)}

        agents, edits = self.size(515), self.size(50)
        folder = add_history(self.new("settings", {}), [self.agent_files(agents), *map(edit, range(edits))])
        audit = self.ours(folder, "--since", "all")
        yield memory(f"Memory of an audit of {agents} agents over {edits} edits to their settings", audit, 256)
        whole, check = self.seconds(1, audit, self.ours(folder, "check", "--rev", "HEAD"))
        yield within("The same audit, against one `check`", whole, check, edits + 1)

    def marketplace(self) -> Rows:
        def plugin(name: str) -> Files:
            """Five components: the plug-in, an agent, a skill, a command and a server."""
            skill = f"---\nname: {name}\ndescription: {DESCRIPTION}\nallowed-tools: Bash(git diff *)\n---\nReview the diff.\n"
            files = {
                ".claude-plugin/plugin.json": json.dumps({"name": name}),
                "agents/qa.md": agent("qa"),
                f"skills/{name}/SKILL.md": skill,
                "commands/review.md": f"---\ndescription: {DESCRIPTION}\n---\nReview the diff.\n",
                ".mcp.json": json.dumps({"mcpServers": {name: {"url": f"https://example.com/{name}"}}}),
            }
            return {f"plugins/{name}/{path}": text for path, text in files.items()}

        folders: list[Path] = []

        def check(components: int) -> Command:
            names = [f"p{number}" for number in range(components // 5)]
            listed = [{"name": name, "source": f"./plugins/{name}"} for name in names]
            manifest = {"name": "sample", "owner": {"name": "Sample Author"}, "plugins": listed}
            folder = self.new(f"marketplace-{components}", {".claude-plugin/marketplace.json": json.dumps(manifest)})
            for name in names:
                write(folder, plugin(name))
            folders.append(commit(folder))
            return self.ours(folder, "check")

        yield self.tenfold("`check`, a marketplace's components", 100, check)
        large = stage(folders[-1], {"plugins/p0/agents/qa.md": agent("qa", body="Review the diff twice.")})
        found = len(json.loads(run(large, self.binary, "permissions", "--format", "json")).get("components", []))
        wanted = self.size(100) * 10
        yield Row("Components found in the larger", f"{found:,}", f"at least {wanted:,}", found >= wanted)
        hook, whole = self.seconds(2, self.ours(large, "check", "--staged"), self.ours(large, "check"))
        yield within("The hook, one file of it changed, against `check`", hook, whole, 1)

    def typed(self) -> Rows:
        folder = self.new("typed", self.agent_files(self.size(1_000)))
        file = folder / ".claude/agents/edited.md"
        file.write_text("---\nname: edited\ndescription: Reviews a diff.\ntools: Read\n---\n" + "Review the diff.\n" * 200)
        commit(folder)
        editor = Editor(self.binary, file, folder)
        edited = file.read_text().replace("tools: Read", "tools: Read, Bash")
        ours = statistics.median(editor.seconds_to_answer(edited + "x" * typed, "permission-widened") for typed in range(21))
        editor.server.communicate()
        file.write_text(edited)
        run(folder, "git", "add", "-A")
        (hook,) = self.seconds(2, (folder, [self.binary, "check", "--staged"]))
        yield within(f"`lsp`, a keystroke among {self.size(1_000):,} components, against the hook for that edit", ours, hook, 2)

    def fleet(self) -> Rows:
        def settings(number: int) -> Files:
            hook = {"Stop": [{"hooks": [{"type": "command", "command": f"make step-{number % 5}"}]}]}
            allowed = [f"Bash(tool-{tool} *)" for tool in range(number)]
            return {".claude/settings.json": json.dumps({"permissions": {"allow": allowed}, "hooks": hook}, indent=1)}

        # Each audit has 150 agents and a month of 30 widenings, under a name of its own.
        source = add_history(commit(self.new("fleet", self.agent_files(self.size(150)))), map(settings, range(31)))
        saved = json.loads(run(source, self.binary, "--format", "json"))

        @cache
        def merge(count: int) -> Command:
            folder = self.work / f"fleet-{count}"
            files = {f"{number}.json": json.dumps({**saved, "repository": f"app-{number}"}, indent=2) for number in range(count)}
            write(folder, files)
            return self.ours(folder, "fleet", "--format", "json", *files)

        yield self.tenfold("`fleet`, saved audits", 100, merge)
        count = self.size(100) * 10
        yield memory(f"Peak memory of `fleet`, {count:,} saved audits", merge(count), 512)

    def installed(self) -> Rows:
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", type=Path, help="a folder of at least 150 Claude Code agents")
    parser.add_argument("repository", type=Path, help="a repository whose history is audited")
    parser.add_argument("--binary", type=Path, default=Path("target/release/persona-audit"))
    parser.add_argument("--only", choices=[*Benchmark.PARTS, "installed"], nargs="+", help="run these parts alone; `installed` runs only so")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide every size by N, to try a debug build")
    parser.add_argument("--keep", type=Path, help="build the repositories in this new folder, and leave them")
    arguments = parser.parse_args()
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        benchmark = Benchmark(arguments, work)
        print("| Work | Measured | Limit |\n|---|---|---|")
        for name in arguments.only or Benchmark.PARTS:
            part: Callable[[], Rows] = getattr(benchmark, name)
            start = time.perf_counter()
            for row in part():
                met &= row.met
                print(f"| {row.work} | {row.measured} | {row.limit}{'' if row.met else ' (missed)'} |", flush=True)
            print(f"{name}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
