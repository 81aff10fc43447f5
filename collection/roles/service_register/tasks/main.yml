---
- name: Register in Keystone  # noqa: run-once[task]
  settle.infra.keystone_register:
    services: "{{ service_register_services }}"
    users: "{{ service_register_users }}"
    roles: "{{ service_register_roles }}"
    user_roles: "{{ service_register_user_roles }}"
    endpoint_region: "{{ service_register_endpoint_region }}"
    domain: "{{ service_register_domain }}"
    update_password: "{{ service_register_update_password }}"
    cloud: "{{ service_register_cloud }}"
    auth: "{{ service_register_auth }}"
    region_name: "{{ service_register_region_name }}"
    interface: "{{ service_register_interface }}"
    ca_cert: "{{ service_register_ca_cert }}"
  run_once: true
  register: service_register_result
  # Ansible reports only the last attempt, so one that changed something is never repeated.
  until: service_register_result is changed or service_register_result.diagnosis.cause | default('') != 'api_unavailable'
  retries: "{{ service_register_retries }}"
  delay: "{{ service_register_delay }}"
