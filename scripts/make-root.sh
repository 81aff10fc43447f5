#!/usr/bin/env bash
# make-root.sh FOLDER PACKAGE...: make a Debian 13 root with those packages, for in-root.sh.
# It uses the mirror and the proxy of this machine's apt. Where apt knows no Debian mirror, mmdebstrap chooses.
set -euo pipefail

root=$1
shift

trap 'rm -rf "$root.partial"' EXIT
mapfile -t settings < <(apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until)
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)

rm -rf "$root" "$root.partial"
mkdir -p "$root.partial"
# Unpacking an archive leaves plain files of the caller's own: no set-uid programs, devices or foreign owners.
# apt's settings stay out, since a proxy's address may hold a password. With no resolver, the servers look up no names.
mmdebstrap --quiet --mode=unshare --variant=essential --format=tar --include="$*" \
  --keyring=/usr/share/keyrings/debian-archive-keyring.gpg "${settings[@]/#/--aptopt=}" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  trixie - ${mirror:+"deb $mirror trixie main"} |
  tar --extract --directory "$root.partial" --no-same-owner --no-same-permissions \
    --exclude='./dev/*' --exclude='./etc/apt/apt.conf.d/*' --exclude=./etc/resolv.conf
mv "$root.partial" "$root"
