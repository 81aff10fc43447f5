#!/usr/bin/env bash
# Lints the roles, playbooks and module examples as an installed collection, so that settle.infra's own names resolve.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
collection=$work/ansible_collections/settle/infra
mkdir -p "$collection"
cp -R "$root/collection/." "$root/.ansible-lint" "$collection"
cd "$collection"
PATH=${SETTLE_TOOLS:-$root/.tools}/ansible-lint/bin:$PATH ANSIBLE_COLLECTIONS_PATH=$work ANSIBLE_HOME=$work/home \
  ansible-lint --offline --nocolor </dev/null
