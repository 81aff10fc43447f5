#!/usr/bin/env bash
# dist.sh OUT PLATFORM...: write one tarball into the folder OUT, with a bundle for each GOOS/GOARCH.
# dist.sh --galaxy OUT PLATFORM...: replace OUT/galaxy with the set to publish, which is settle.infra with the first
# platform, and a companion collection for each other one. It fails if a file is larger than MAX_BYTES.
# GALAXY names ansible-galaxy, and XZ_LEVEL trades size for time.
set -euo pipefail

split=false
[ "$1" != --galaxy ] || { split=true; shift; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
if $split; then
  out=$out/galaxy
  rm -rf "$out"
fi
cd "$(dirname "$0")/.."
max_bytes=${MAX_BYTES:-20000000}
version=$(sed -n 's/^version: //p' galaxy.yml)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
infra=$work/stage/infra

size() { echo $(($(wc -c <"$1"))); }

# add_bundle PLATFORM FOLDER: build into FOLDER/bundles, and set bundle to the file's name without its ending.
add_bundle() {
  local sha256 filter=
  GOOS=${1%/*} GOARCH=${1#*/} go build -ldflags='-s -w' -o "$work/bundle" ./cmd/bundle
  sha256=$(sha256sum "$work/bundle")
  bundle=${1/\//-}.${sha256%% *}.$(size "$work/bundle")
  [ "${1#*/}" != amd64 ] || filter=--x86
  mkdir -p "$2/bundles"
  xz --stdout $filter --lzma2=preset="${XZ_LEVEL:-9}" "$work/bundle" >"$2/bundles/$bundle.xz"
}

# add_companion PLATFORM: stage a collection that holds only that platform's bundle, and make settle.infra depend on it.
add_companion() {
  local name=infra_${1/\//_}
  local stage=$work/stage/$name
  add_bundle "$1" "$stage"
  mkdir "$stage/meta"
  cp LICENSE "$stage"
  { echo ---; grep '^requires_ansible:' collection/meta/runtime.yml; } >"$stage/meta/runtime.yml"
  cat >"$stage/galaxy.yml" <<EOF
---
namespace: settle
name: $name
version: $version
readme: README.md
authors: [The Settle maintainers]
description: The executable of settle.infra for $1
license: [Apache-2.0]
tags: [infrastructure]
EOF
  cat >"$stage/README.md" <<EOF
# settle.$name

This collection holds the executable with which \`settle.infra\` $version runs its modules on $1.
It has no modules of its own, and it works only with that version. Installing \`settle.infra\` from Galaxy installs it too.
EOF
  # This file's name gives the launcher the hash and the size, so it looks for the companion only to fill a cold cache.
  echo "settle.$name:$version" >"$infra/bundles/$bundle.companion"
  grep -q '^dependencies:' "$infra/galaxy.yml" || echo 'dependencies:' >>"$infra/galaxy.yml"
  echo "  settle.$name: \"==$version\"" >>"$infra/galaxy.yml"
}

# The staging folder has real folders where the checkout has links, and no Go source.
mkdir -p "$infra"
cp -R collection/. galaxy.yml README.md CHANGELOG.md LICENSE docs "$infra"
find "$infra" -name __pycache__ -prune -exec rm -rf {} +
# What is below collection/ in the checkout is at the top here, so the links into it are one step shorter.
find "$infra" -name '*.md' -exec sed -i.orig -E 's#(\]\((\.\./)*)collection/#\1#g' {} +
find "$infra" -name '*.md.orig' -delete

add_bundle "$1" "$infra"
for platform in "${@:2}"; do
  if $split; then add_companion "$platform"; else add_bundle "$platform" "$infra"; fi
done

"${GALAXY:-ansible-galaxy}" collection build --output-path "$work/built" "$work"/stage/* </dev/null >"$work/log" 2>&1 || {
  cat "$work/log" >&2
  exit 1
}
for tarball in "$work"/built/*; do
  if $split && [ "$(size "$tarball")" -gt "$max_bytes" ]; then
    echo "${tarball##*/} would be $(size "$tarball") bytes, and Galaxy takes at most $max_bytes" >&2
    exit 1
  fi
done
mkdir -p "$out"
for tarball in "$work"/built/*; do
  echo "$out/${tarball##*/}: $(size "$tarball") bytes"
  mv "$tarball" "$out"
done
