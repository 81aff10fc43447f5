---
galaxy_info:
  author: The Settle maintainers
  description: Private variables that the OpenStack roles of this collection share
  license: Apache-2.0
  min_ansible_version: "2.14"
  platforms:
    - name: GenericLinux
      versions: [all]
dependencies: []
