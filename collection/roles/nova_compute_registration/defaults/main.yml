---
# Each default follows kolla-ansible's variable where that is set. meta/argument_specs.yml describes them.
# nova_compute_registration_fatal is not here, since it would hide kolla's default of the same name.

nova_compute_registration_timeout: 200
nova_compute_registration_require: registered
nova_compute_registration_log_file: ""

nova_compute_registration_cell: "{{ nova_cell_name | default('', true) }}"
nova_compute_registration_conductor: >-
  {{ (groups[nova_cell_conductor_group | default('nova-conductor')] | default([]) + ['']) | first }}
nova_compute_registration_wait_on: "{{ nova_compute_registration_conductor }}"

nova_compute_registration_compute_group: "{{ nova_cell_compute_group | default('compute') }}"
nova_compute_registration_host: "{{ ansible_facts.nodename | default('') }}"

nova_compute_registration_ironic: >-
  {{ nova_cell_services['nova-compute-ironic'].enabled | default(enable_ironic | default(false)) | bool }}
nova_compute_registration_ironic_group: "{{ nova_cell_compute_ironic_group | default('nova-compute-ironic') }}"
nova_compute_registration_ironic_host: >-
  {{ nova_compute_ironic_custom_host | default(ansible_facts.hostname | default(''), true) }}
nova_compute_registration_ironic_instances: "{{ nova_multi_compute_ironic_config | default([], true) }}"

nova_compute_registration_cloud: ""
nova_compute_registration_auth: "{{ {} if nova_compute_registration_cloud else _kolla_settings_nova_auth }}"
nova_compute_registration_region_name: "{{ _kolla_settings_region_name }}"
nova_compute_registration_interface: "{{ _kolla_settings_interface }}"
nova_compute_registration_ca_cert: "{{ _kolla_settings_ca_cert }}"
nova_compute_registration_extra_ca_certs: "{{ _kolla_settings_ca_certs }}"

nova_compute_registration_discover: true
nova_compute_registration_container_engine: "{{ kolla_container_engine | default('docker') }}"
nova_compute_registration_container: nova_conductor
nova_compute_registration_manage_command: [nova-manage]
nova_compute_registration_become: true
