#!/usr/bin/env bash
# tools.sh SET...: install each tool set that is missing.
# A set that cannot be had prints what to install; that is an error only with CI=true.
set -uo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
tools=${SETTLE_TOOLS:-$(dirname "$scripts")/.tools}

conda_set() {
  local prefix=$tools/$1 client
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && return
  client=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "skipped: install micromamba, mamba or conda to get $*"
    return 1
  }
  echo "installing from conda-forge: $*"
  rm -rf "$prefix"
  "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null || {
    echo "skipped: conda-forge could not supply $*"
    return 1
  }
  echo "$*" >"$prefix/.packages"
}

apt_set() {
  local missing=() package as_root=()
  for package; do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -eq 0 ] && return
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  echo "installing with apt: ${missing[*]}"
  # Run level 1 keeps the packages from starting their services; the tests start their own, on loopback.
  command -v apt-get >/dev/null && "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive RUNLEVEL=1 \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null && return
  echo "skipped: install the Debian packages ${missing[*]}"
  return 1
}

root_set() {
  local root=$tools/$1 builders=(mmdebstrap debian-archive-keyring)
  shift
  if [ "$(cat "$root/.packages" 2>/dev/null)" != "$*" ]; then
    [ "$(id -u)" -eq 0 ] || builders+=(uidmap)
    apt_set "${builders[@]}" || command -v mmdebstrap >/dev/null || return
    echo "making a private Debian 13 root, which takes some minutes: $*"
    "$scripts/make-root.sh" "$root" "$@" || {
      echo "skipped: the Debian 13 root needs ${builders[*]}, a Debian mirror, and root or user namespaces with a range in /etc/subuid"
      return 1
    }
    echo "$*" >"$root/.packages"
  fi
  "$scripts/in-root.sh" "$root" true || {
    echo "skipped: running from the Debian 13 root needs util-linux's unshare, and root or user namespaces"
    return 1
  }
}

install_set() {
  local set
  case $1 in
    ansible) conda_set ansible ansible-core=2.20 ;;
    # Each gets a Python that it supports.
    ansible-2.15) conda_set "$1" ansible-core=2.15.2 python=3.11 ;;
    ansible-2.16) conda_set "$1" ansible-core=2.16.3 python=3.11 ;;
    ansible-2.17) conda_set "$1" ansible-core=2.17.6 python=3.11 ;;
    ansible-2.19) conda_set "$1" ansible-core=2.19.3 python=3.11 ;;
    every-ansible) for set in debian-ansible ansible-2.{15,16,17,19} ansible; do install_set "$set" || return; done ;;
    kube) conda_set kube kubernetes-server=1.34 etcd=3.4 ;;
    lint) conda_set lint golangci-lint=2.12 ruff=0.16 mypy=2.3 ;;
    ansible-lint) conda_set ansible-lint ansible-lint=26.3 ansible-core=2.20 ;;
    peers) conda_set peers ansible=13 python-kubernetes openstacksdk ;;
    debian-ansible) apt_set ansible-core ;;
    xz) command -v xz >/dev/null || apt_set xz-utils ;;
    time) apt_set time ;;
    busybox) command -v busybox >/dev/null || apt_set busybox ;;
    ssh) apt_set openssh-server openssh-client sudo ;;
    pyvmomi) apt_set python3-pyvmomi ;;
    servers)
      root_set servers python3-keystone python3-nova python3-placement python3-neutron python3-cinder \
        ceph-mon ceph-mgr ceph-osd ceph-common etcd-server etcd-client curl ;;
    *) echo "unknown tool set: $1" >&2; exit 2 ;;
  esac
}

for set; do
  install_set "$set" || [ "${CI:-}" != true ] || exit 1
done
