---
- name: Find the host's name
  ansible.builtin.import_tasks: name.yml

- name: Drain the host
  settle.infra.nova_compute_drain:
    host: "{{ nova_compute_maintenance_host }}"
    reason: "{{ nova_compute_maintenance_reason }}"
    max_parallel: "{{ nova_compute_maintenance_max_parallel }}"
    target_host: "{{ nova_compute_maintenance_target_host }}"
    stopped_servers: "{{ nova_compute_maintenance_stopped_servers }}"
    leave_statuses: "{{ nova_compute_maintenance_leave_statuses }}"
    leave_servers: "{{ nova_compute_maintenance_leave_servers }}"
    allow_leaked_allocations: "{{ nova_compute_maintenance_allow_leaked_allocations }}"
    cold_fallback: "{{ nova_compute_maintenance_cold_fallback }}"
    max_attempts: "{{ nova_compute_maintenance_max_attempts }}"
    server_timeout: "{{ nova_compute_maintenance_server_timeout }}"
    on_server_timeout: "{{ nova_compute_maintenance_on_server_timeout }}"
    wait_timeout: "{{ nova_compute_maintenance_drain_timeout }}"
  module_defaults:
    group/settle.infra.openstack: "{{ _nova_compute_maintenance_connection }}"
  delegate_to: "{{ nova_compute_maintenance_run_on }}"
  become: false
  register: nova_compute_maintenance_drain
  # The next task reports a failure that names one of the module's options, under the role's name for it.
  failed_when:
    - nova_compute_maintenance_drain is failed
    - nova_compute_maintenance_drain.op | default('') != 'connect' or nova_compute_maintenance_drain.msg is not search(_kolla_settings_ca_options)

- name: Name the variable that holds the authorities
  ansible.builtin.fail:
    msg: "{{ nova_compute_maintenance_drain.msg | regex_replace(_kolla_settings_ca_options, 'nova_compute_maintenance_') }}"
  when: nova_compute_maintenance_drain.op | default('') == 'connect'
