#!/usr/bin/env bash
# Checks what a user of the crates gets: features that build alone, small dependency trees, and licences.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
    echo "packaging: $*" >&2
    exit 1
}

# The name and version of each crate that a build of PACKAGE with only FEATURES compiles.
crates() {
    cargo tree --quiet --package "$1" --no-default-features --features "$2" --edges normal,build --prefix none |
        cut -d' ' -f1,2 | sort -u
}

# Fails if that build has a crate whose name starts with one of NAMES.
refuse() {
    local tree
    tree=$(crates "$1" "$2")
    if grep -E "^($3)" <<<"$tree" >&2; then
        fail "$1 with the features [$2] must not depend on the crates above"
    fi
}

HTTP='aws-lc|h2 |http |http-|hyper|reqwest|rustls|tower'
refuse agent-core "" "$HTTP"
refuse agent-tools math "$HTTP|libsqlite3|postgres|rusqlite|tokio-postgres|ab_glyph|dejavu|ttf-parser"
count=$(crates agent-core "" | wc -l)
((count <= 30)) || fail "agent-core without default features builds $count crates, and the limit is 30"
echo "agent-core without default features: $count crates"

python3 -B -m doctest tests/manifests.py
metadata=$(cargo metadata --quiet --format-version 1 --all-features)
python3 tests/manifests.py licences <<<"$metadata"

for package in agent-core agent-macros agent-tools; do
    files=$(cargo package --quiet --list --allow-dirty --package "$package")
    for licence in LICENSE-APACHE LICENSE-MIT; do
        grep -qx "$licence" <<<"$files" || fail "$package is packaged without $licence"
    done
done

for package in agent-core agent-tools; do
    features=$(python3 tests/manifests.py features "$package" <<<"$metadata")
    for feature in "" $features; do
        echo "$package [$feature]"
        cargo check --quiet --package "$package" --no-default-features --features "$feature"
    done
done
