---
namespace: settle
name: infra
version: 0.3.0
readme: README.md
authors:
  - The Settle maintainers
description: Fast modules for vSphere, Kubernetes, OpenStack and Rook Ceph that report what really happened
license:
  - Apache-2.0
  - GPL-3.0-or-later
tags:
  - infrastructure
  - cloud
  - storage
  - kubernetes
  - vmware
  - openstack
# For an install from git. The tarball is built from a staging folder by scripts/dist.sh.
build_ignore:
  - .ci
  - .tools
  - bin
  - dist
  - tests
