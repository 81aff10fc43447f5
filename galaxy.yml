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
# For an install from git. The tarballs are built from staging folders by scripts/dist.sh.
build_ignore:
  - .ci
  - .tools
  - bin
  - dist
  - tests
