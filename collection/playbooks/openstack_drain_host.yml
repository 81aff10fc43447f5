---
# Disables one compute host and moves its servers to other hosts.
#
#   ansible-playbook settle.infra.openstack_drain_host -e cloud=production -e host=compute7
- name: Drain a compute host
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Drain the host
      settle.infra.nova_compute_drain:
        cloud: "{{ cloud }}"
        host: "{{ host }}"
      register: drain

    - name: Show where its servers went
      ansible.builtin.debug:
        msg: "{{ drain.moved | map(attribute='name') | zip(drain.moved | map(attribute='to')) | map('join', ' is on ') | list }}"
