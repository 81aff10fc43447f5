---
# Generated from the modules' Go declarations by `make generate`. Do not edit.
action_groups: {}
plugin_routing:
  modules: {}
requires_ansible: '>=2.14.0'
