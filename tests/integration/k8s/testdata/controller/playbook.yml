- hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s: "{{ lab_connection }}"
  vars:
    word: plain
    nested: "{{ word }}"
    braces: !unsafe "{{ word }}"
    whole: {kind: ConfigMap, metadata: {name: whole}, data: {a: "on"}}
  roles: [shop]
