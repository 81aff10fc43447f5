#!/usr/bin/env bash
# standalone.sh OUT MODULE...: build each module as an executable of its own, in the folder OUT.
set -euo pipefail

mkdir -p "$1"
out=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for module; do
  cat >"$work/main.go" <<MAIN
package main

import (
	"os"

	module "settle/modules/$module"
	"settle/pkg/ansible"
)

func main() { ansible.Main(module.Module, os.Args[1:]) }
MAIN
  go build -ldflags='-s -w' -o "$out/$module" "$work/main.go"
done
