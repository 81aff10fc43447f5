#!/usr/bin/env bash
# dist.sh OUT PLATFORM...: write the Galaxy tarball into the folder OUT, with a bundle for each GOOS/GOARCH.
# GALAXY names ansible-galaxy, XZ_LEVEL trades size for time, and MAX_BYTES is the largest tarball allowed.
set -euo pipefail

mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
max_bytes=${MAX_BYTES:-20000000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The staging folder has real folders where the checkout has links, and no Go source.
stage=$work/stage
mkdir -p "$stage/bundles"
cp -R collection/. galaxy.yml README.md CHANGELOG.md LICENSE docs "$stage"
find "$stage" -name __pycache__ -prune -exec rm -rf {} +

for platform; do
  GOOS=${platform%/*} GOARCH=${platform#*/} go build -ldflags='-s -w' -o "$work/bundle" ./cmd/bundle
  sha256=$(sha256sum "$work/bundle")
  filter=
  [ "${platform#*/}" != amd64 ] || filter=--x86
  xz --stdout $filter --lzma2=preset="${XZ_LEVEL:-9}" "$work/bundle" \
    >"$stage/bundles/${platform/\//-}.${sha256%% *}.$(($(wc -c <"$work/bundle"))).xz"
done

"${GALAXY:-ansible-galaxy}" collection build --output-path "$work/built" "$stage" </dev/null >"$work/log" 2>&1 || {
  cat "$work/log" >&2
  exit 1
}
tarball=$(basename "$work"/built/*.tar.gz)
bytes=$(($(wc -c <"$work/built/$tarball")))
if [ "$bytes" -gt "$max_bytes" ]; then
  echo "$tarball would be $bytes bytes, and Galaxy takes at most $max_bytes" >&2
  exit 1
fi
mv "$work/built/$tarball" "$out"
echo "$out/$tarball: $bytes bytes"
