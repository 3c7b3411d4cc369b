#!/bin/sh
# Tries an installed program as a user would: it installs its hook, passes a harmless commit and refuses a leak.
set -eu

[ $# -eq 1 ] || { echo "Usage: packaging/try-program.sh PROGRAM" >&2 && exit 2; }
program=$(CDPATH='' cd -- "$(dirname -- "$1")" && pwd)/${1##*/}

scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL="$scratch/config"
git config --global user.name "Sample Author"
git config --global user.email author@example.com
mkdir -p "$scratch/a repository/.claude/agents"
cd "$scratch/a repository"

commit_with_tools() {
    printf '%s\r\n' --- "name: reviewer" "description: Reviews a diff." "tools: $1" --- "Review the diff." \
        >.claude/agents/reviewer.md
    git add -A
    git commit -q -m "Give the reviewer $1"
}

git init -q
"$program" hook install
commit_with_tools Read
if commit_with_tools "Read, Bash" >"$scratch/said" 2>&1 || ! grep -q permission-widened "$scratch/said"; then
    cat "$scratch/said" >&2
    echo "$program did not refuse the leak" >&2
    exit 1
fi
echo "$program refused the leak"
