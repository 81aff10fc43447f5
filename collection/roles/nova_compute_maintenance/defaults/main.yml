---
# Each default follows kolla-ansible's variable where that is set. meta/argument_specs.yml describes them.

nova_compute_maintenance_host: "{{ ansible_facts.nodename | default('') }}"
nova_compute_maintenance_reason: ""
nova_compute_maintenance_run_on: localhost
nova_compute_maintenance_log_file: ""

nova_compute_maintenance_max_parallel: 1
nova_compute_maintenance_target_host: ""
nova_compute_maintenance_stopped_servers: migrate
nova_compute_maintenance_leave_statuses: []
nova_compute_maintenance_leave_servers: []
nova_compute_maintenance_allow_leaked_allocations: false
nova_compute_maintenance_cold_fallback: never
nova_compute_maintenance_max_attempts: 1
nova_compute_maintenance_server_timeout: 1800
nova_compute_maintenance_on_server_timeout: leave
nova_compute_maintenance_drain_timeout: 14400

nova_compute_maintenance_return_timeout: 600
nova_compute_maintenance_availability_zone: ""
nova_compute_maintenance_neutron_agents: "{{ _kolla_settings_neutron_agents }}"
nova_compute_maintenance_cinder_volume: false

nova_compute_maintenance_cloud: ""
nova_compute_maintenance_auth: "{{ {} if nova_compute_maintenance_cloud else _kolla_settings_nova_auth }}"
nova_compute_maintenance_region_name: "{{ _kolla_settings_region_name }}"
nova_compute_maintenance_interface: "{{ _kolla_settings_interface }}"
nova_compute_maintenance_ca_cert: "{{ _kolla_settings_ca_cert }}"
nova_compute_maintenance_extra_ca_certs: "{{ _kolla_settings_ca_certs }}"
