# shellcheck shell=sh
# The hook that was here runs first, under its own name and among links to its old neighbours.
hooks=$(dirname "$0")
kept=$hooks.before-persona-audit
name=${0##*/}
name=${name%%.*}
if [ -f "$kept/$name" ] && [ -x "$kept/$name" ]; then
    for neighbour in "$hooks"/* "$hooks"/.[!.]*; do
        link=$kept/${neighbour##*/}
        case ${neighbour##*/} in pre-commit | pre-merge-commit | pre-applypatch | *.sample) continue ;; esac
        if [ -e "$neighbour" ] && [ ! -e "$link" ]; then
            ln -s "../${hooks##*/}/${neighbour##*/}" "$link"
        fi
    done
    "$kept/$name" "$@" || exit
fi
# CHECK
