---
- name: Gather the facts that name this host
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", platform]
  when: >-
    _nova_compute_registration_is_virtualised and not nova_compute_registration_host
    or _nova_compute_registration_is_ironic and not nova_compute_registration_ironic_host

- name: Refuse an ironic group that has no instance
  ansible.builtin.fail:
    msg: >-
      This host is in the group {{ nova_compute_registration_ironic_group }}-{{ _unknown | first }}, but
      nova_multi_compute_ironic_config (nova_compute_registration_ironic_instances) has only the entries
      1 to {{ nova_compute_registration_ironic_instances | length }}.
  vars:
    _unknown: >-
      {{ _nova_compute_registration_instance_numbers
         | reject('in', range(1, nova_compute_registration_ironic_instances | length + 1) | list) | list }}
  when: _unknown | length > 0

# A role's variables are not in hostvars, so each host works out its own names.
- name: Publish the services that this host should have
  ansible.builtin.set_fact:
    _nova_compute_registration_entry:
      host: "{{ inventory_hostname }}"
      cell: "{{ _nova_compute_registration_key }}"
      names: "{{ _nova_compute_registration_names }}"

# Included, so that run_once picks one of the hosts that a condition on the role lets through.
- name: Register the batch
  ansible.builtin.include_tasks: batch.yml
