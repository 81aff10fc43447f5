---
galaxy_info:
  author: The Settle maintainers
  description: Drain a compute host for maintenance, and bring it back
  license: Apache-2.0
  min_ansible_version: "2.14"
  platforms:
    - name: GenericLinux
      versions: [all]
dependencies:
  - role: settle.infra.kolla_settings
