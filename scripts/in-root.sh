#!/bin/sh
# in-root.sh FOLDER PROGRAM [ARGUMENT...]: run a program from a root that make-root.sh made.
# The program takes over this process, so signals reach it. Of this machine's files it sees the temporary folders.
# The mounts belong to a namespace of its own, and end with it.
set -eu

export PATH=/usr/sbin:/usr/bin:/sbin:/bin
user=--map-root-user
[ "$(id -u)" -ne 0 ] || user=

# shellcheck disable=SC2016
exec unshare $user --mount sh -euc '
  root=$1
  shift
  for folder in /dev /proc /sys /tmp ${TMPDIR:+"$TMPDIR"}; do
    [ -d "$root$folder" ] || mkdir -p "$root$folder"
    mount --no-mtab --rbind "$folder" "$root$folder"
  done
  exec chroot "$root" "$@"' in-root "$@"
