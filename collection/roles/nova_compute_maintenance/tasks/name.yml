---
- name: Gather the fact that names this host
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", platform]
  when: not nova_compute_maintenance_host
