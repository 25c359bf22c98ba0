#!/usr/bin/env bash
# Checks the sources that cargo does not see: the scripts' types, and the format of the peers.
set -euo pipefail
cd "$(dirname "$0")"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

find builds peers -name target -prune -o -name '*.rs' -exec rustfmt --edition 2024 --check {} +

python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check mypy==2.5.0
mypy=("$work/venv/bin/mypy" --strict --cache-dir "$work/cache")
"${mypy[@]}" ./*.py ../tests/manifests.py
# The peers' own libraries are not installed for this.
"${mypy[@]}" --ignore-missing-imports --allow-subclassing-any peers/python

cp ./*.mjs peers/typescript/{client.mjs,package.json} "$work"
cd "$work"
npm install --silent --ignore-scripts typescript@7.1.2 @types/node@20
node_modules/.bin/tsc --noEmit --checkJs --strict --skipLibCheck --module nodenext --target es2023 --types node ./*.mjs
