---
- name: Find the host's name
  ansible.builtin.import_tasks: name.yml

- name: Bring the host back
  module_defaults:
    group/settle.infra.openstack: "{{ _nova_compute_maintenance_connection }}"
  delegate_to: "{{ nova_compute_maintenance_run_on }}"
  become: false
  block:
    - name: Wait until the host can take servers
      settle.infra.openstack_host_wait:
        hosts: ["{{ nova_compute_maintenance_host }}"]
        availability_zone: "{{ nova_compute_maintenance_availability_zone }}"
        neutron_agents: "{{ nova_compute_maintenance_neutron_agents }}"
        cinder_volume: "{{ nova_compute_maintenance_cinder_volume }}"
        wait_timeout: "{{ nova_compute_maintenance_return_timeout }}"
      register: nova_compute_maintenance_wait
      # The next task reports a failure that names one of the module's options, under the role's name for it.
      failed_when:
        - nova_compute_maintenance_wait is failed
        - nova_compute_maintenance_wait.op | default('') != 'connect' or nova_compute_maintenance_wait.msg is not search(_kolla_settings_ca_options)

    - name: Name the variable that holds the authorities
      ansible.builtin.fail:
        msg: "{{ nova_compute_maintenance_wait.msg | regex_replace(_kolla_settings_ca_options, 'nova_compute_maintenance_') }}"
      when: nova_compute_maintenance_wait.op | default('') == 'connect'

    - name: Enable the host, unless someone else disabled it
      settle.infra.nova_compute_service:
        host: "{{ nova_compute_maintenance_host }}"
        state: enabled
        reason: "{{ nova_compute_maintenance_reason }}"
      register: nova_compute_maintenance_service
      failed_when:
        - nova_compute_maintenance_service is failed
        - nova_compute_maintenance_service.diagnosis.cause | default('') != 'disabled_by_another'

    - name: Say that the host stays disabled
      ansible.builtin.debug:
        msg: >-
          {{ nova_compute_maintenance_host }} stays disabled, since someone else disabled it with the reason:
          {{ nova_compute_maintenance_service.service.disabled_reason or '(none)' }}
      when: nova_compute_maintenance_service.diagnosis.cause | default('') == 'disabled_by_another'
