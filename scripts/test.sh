#!/usr/bin/env bash
# test.sh: run every suite for `make test`, in an order that keeps two cores busy and starves no server.
# A suite that fails does not stop the others.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Each package would build these two for itself. Without the tools for the tarball, the tests that need it say so.
export SETTLE_TEST_BUNDLE=$work/bundle
scripts/stage.sh bundle go build -ldflags='-s -w' -o "$SETTLE_TEST_BUNDLE" ./cmd/bundle
if XZ_LEVEL=0 GALAXY=$SETTLE_TOOLS/ansible/bin/ansible-galaxy \
  scripts/dist.sh "$work" "$(go env GOOS)/$(go env GOARCH)" >/dev/null 2>&1; then
  SETTLE_TEST_TARBALL=$(echo "$work"/*.tar.gz)
  export SETTLE_TEST_TARBALL
fi

in_turn() {
  local suite
  for suite; do
    scripts/stage.sh "$suite" make --no-print-directory "suite-$suite" || echo "$suite" >>"$work/failed"
  done
}

# It fills every core by itself, with many more processes than a suite beside it could compete with.
in_turn conformance

# The first row mostly waits for timers, and the second mostly computes. Ceph's timers are the tightest, so Rook
# runs beside vSphere, which is one process. The launcher's bursts of 20 forks come when the first row has ended.
in_turn rook unit kube k8s others &
in_turn vsphere openstack launcher
wait

if [ -e "$work/failed" ]; then
  echo "these suites failed: $(xargs <"$work/failed")" >&2
  exit 1
fi
