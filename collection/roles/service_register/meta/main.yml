---
galaxy_info:
  author: The Settle maintainers
  description: Register a service, its endpoints and its users in Keystone
  license: Apache-2.0
  min_ansible_version: "2.14"
  platforms:
    - name: GenericLinux
      versions: [all]
dependencies: []
