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
    repair: "{{ service_register_repair }}"
    outage_retries: "{{ service_register_retries }}"
    outage_delay: "{{ service_register_delay }}"
    cloud: "{{ service_register_cloud or _service_register_kolla_cloud }}"
    auth: "{{ service_register_auth }}"
    fallback_auth: "{{ _service_register_kolla_auth if _service_register_kolla_cloud and keystone_internal_url is defined else {} }}"
    region_name: "{{ service_register_region_name }}"
    interface: "{{ service_register_interface }}"
    ca_cert: "{{ service_register_ca_cert }}"
    extra_ca_certs: "{{ service_register_extra_ca_certs }}"
  run_once: true
  register: service_register_result
  # The next task reports a failure that names one of the module's options, under the role's name for it.
  failed_when: service_register_result is failed and service_register_result.msg | default('') is not search(_service_register_ca_options)

- name: Name the variable that holds the authorities  # noqa: run-once[task]
  ansible.builtin.fail:
    msg: "{{ service_register_result.msg | regex_replace(_service_register_ca_options, 'service_register_') }}"
  run_once: true
  when: service_register_result is not failed and service_register_result.msg | default('') is search(_service_register_ca_options)
