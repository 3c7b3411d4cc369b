#!/bin/sh
# Builds and installs persona-audit, then shows it at work.
set -eu

usage() {
    cat <<'TEXT'
Usage: ./install.sh [REPO]

Builds persona-audit and installs it with cargo. Then:
  with no REPO   runs a demo in a throwaway repository
  with REPO      installs the git hook there and prints its audit of the last 30 days

The program goes to bin/ under CARGO_INSTALL_ROOT, else cargo's install.root
setting, else CARGO_HOME, else ~/.cargo.
TEXT
}

say() { printf 'install.sh: %s\n' "$*" >&2; }

fail() {
    say "$@"
    exit 2
}

has() { command -v "$1" >/dev/null 2>&1; }

# Whether the first MAJOR.MINOR in the text $1 is at least that in $2.
is_at_least() {
    found=${1#"${1%%[0-9]*}"}
    found_minor=${found#*.}
    wanted_minor=${2#*.}
    case $found in [0-9]*.[0-9]*) ;; *) return 1 ;; esac
    [ "${found%%.*}" -gt "${2%%.*}" ] ||
        { [ "${found%%.*}" -eq "${2%%.*}" ] && [ "${found_minor%%[!0-9]*}" -ge "${wanted_minor%%[!0-9]*}" ]; }
}

# Names everything that is missing at once, before minutes are spent on a build.
check_tools() {
    is_ready=true
    lacks() {
        say "$@"
        is_ready=false
    }

    wanted_rust=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' "$source_folder/Cargo.toml")
    if ! has cargo || ! rust=$("${RUSTC:-rustc}" --version 2>/dev/null); then
        lacks "Rust $wanted_rust or later is needed, and none was found. Install it from https://rustup.rs"
    elif ! is_at_least "$rust" "$wanted_rust"; then
        lacks "Rust $wanted_rust or later is needed, and this is $rust. Run: rustup update stable"
    fi

    if ! git=$(git --version 2>/dev/null); then
        lacks "git 2.31 or later is needed, and none was found."
    elif ! is_at_least "$git" 2.31; then
        lacks "git 2.31 or later is needed, and this is $git."
    fi

    compiler=${CC:-cc}
    case $(uname -s) in
    MINGW* | MSYS* | CYGWIN*) ;; # There cargo finds Visual Studio's compiler without PATH.
    *) "${compiler%% *}" --version >/dev/null 2>&1 ||
        lacks "A C compiler is needed, and '$compiler' does not run." \
            "Debian, Ubuntu: apt install build-essential. Fedora: dnf install gcc. macOS: xcode-select --install" ;;
    esac

    $is_ready || exit 2
}

# Cargo's own configuration can name the folder too, so cargo's report is believed first.
installed_program() {
    reported=$(sed -n -e 's/^ *Installing \(.*[/\\]persona-audit\(\.exe\)\{0,1\}\)$/\1/p' \
        -e 's/^ *Replacing \(.*[/\\]persona-audit\(\.exe\)\{0,1\}\)$/\1/p' "$scratch/log" | tail -n 1)
    path=${reported:-${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}/bin/persona-audit}
    [ -x "$path" ] || fail "cargo finished, but there is no program at $path"
    printf '%s/%s\n' "$(CDPATH='' cd -- "$(dirname -- "$path")" && pwd)" "${path##*[/\\]}"
}

build() {
    say "building; the first time takes a few minutes"
    {
        cargo install --locked --force --color never --path "$source_folder" 2>&1 && : >"$scratch/built"
    } | tee "$scratch/log" >&2
    [ -e "$scratch/built" ] || fail "the build failed; cargo's messages are above"
}

advise_on_path() {
    found=$(command -v persona-audit) || found=
    if [ -z "$found" ] || ! cmp -s "$found" "$program"; then
        say "${found:+$found comes first on PATH. }To run it by name, add this to your shell's profile:"
        # shellcheck disable=SC2016 # $PATH is for the profile to expand.
        printf '  export PATH="%s:$PATH"\n' "${program%/*}" >&2
    fi
}

case ${1-} in
-h | --help) usage && exit ;;
-*) usage >&2 && exit 2 ;;
esac
[ $# -le 1 ] || { usage >&2 && exit 2; }

source_folder=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# Where rustup puts cargo, for a shell that was opened before that.
has cargo || rust_folder=${CARGO_HOME:-$HOME/.cargo}/bin
users_path=$PATH
PATH=$PATH${rust_folder:+:$rust_folder}
check_tools
if [ $# -eq 1 ] && ! { [ -n "$1" ] && [ "$(git -C "$1" rev-parse --is-inside-work-tree)" = true ]; }; then
    fail "'$1' is not the work tree of a git repository"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
build
program=$(installed_program)
say "installed $program"

status=0
PATH=${program%/*}:$users_path
if [ $# -eq 0 ]; then
    "$program" demo || status=$?
else
    "$program" -C "$1" --since 30d || status=$?
    echo
    # Last, so that advice on a hook that will not run stays in sight.
    "$program" -C "$1" hook install || status=$?
fi
PATH=$users_path
advise_on_path
exit "$status"
