---
galaxy_info:
  author: The Settle maintainers
  description: Wait for nova-compute services to register, and map them to their cells
  license: Apache-2.0
  min_ansible_version: "2.14"
  platforms:
    - name: GenericLinux
      versions: [all]
dependencies:
  - role: settle.infra.kolla_settings
