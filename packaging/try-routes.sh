#!/bin/sh
# Installs this checkout by each route, outside the checkout, and tries the program.
set -eu

usage() {
    cat >&2 <<'TEXT'
Usage: packaging/try-routes.sh [npm] [wheel] [crate] [git]

With no route, all four. PROFILE names cargo's profile; the default is release.
The npm route needs Node, and the wheel needs maturin and Python.
TEXT
    exit 2
}

cd "$(dirname "$0")/.."
profile=${PROFILE:-release}
# The routes share their compiled dependencies.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Each leaves the program in $root/bin.
install_npm() {
    cargo install --locked --profile "$profile" --root "$root/built" --path .
    node packaging/npm/pack.js "$root/tarballs" "$root/built/bin/persona-audit"
    rm -r "$root/built"
    npm install --global --offline --prefix "$root" "$root"/tarballs/*.tgz
}

install_wheel() {
    maturin build --profile "$profile" --out "$root/wheels"
    python3 -m venv "$root"
    "$root/bin/pip" install --no-index "$root"/wheels/*.whl
}

install_crate() {
    cargo package --locked --no-verify --target-dir "$root/packaged"
    tar -xzf "$root"/packaged/package/*.crate -C "$root"
    cargo install --locked --profile "$profile" --root "$root" --path "$root"/persona-audit-*/
}

install_git() {
    cargo install --locked --profile "$profile" --root "$root" --git "file://$PWD" --rev "$(git rev-parse HEAD)"
}

[ $# -gt 0 ] || set -- npm wheel crate git
for route; do
    root=$scratch/$route
    mkdir "$root"
    case $route in
    npm) install_npm ;;
    wheel) install_wheel ;;
    crate) install_crate ;;
    git) install_git ;;
    *) usage ;;
    esac
    # First on PATH, or the hook might start a program that was installed earlier.
    PATH=$root/bin:$PATH packaging/try-program.sh "$root/bin/persona-audit"
done
