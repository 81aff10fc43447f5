---
- name: Refuse an absent user of kolla's that names no role  # noqa: run-once[task]
  ansible.builtin.fail:
    msg: >-
      In service_ks_register_users, state: absent only revokes the item's role, and the item of
      {{ _service_register_users_with_nothing_to_revoke | join(', ') }} has none.
      To delete the user, move the item to service_register_users.
  run_once: true
  when: _service_register_users_with_nothing_to_revoke | length > 0

- name: Register, and leave the result in service_register_result  # noqa: run-once[task]
  run_once: true
  block:
    - name: Register in Keystone
      settle.infra.keystone_register:
        services: "{{ service_register_services }}"
        users: "{{ _service_register_users }}"
        roles: "{{ service_register_roles }}"
        user_roles: "{{ service_register_user_roles | default([], true) + _service_register_revocations }}"
        domains: "{{ service_register_domains }}"
        endpoint_region: "{{ service_register_endpoint_region }}"
        domain: "{{ service_register_domain }}"
        update_password: "{{ service_register_update_password | default(omit, true) }}"
        repair: "{{ service_register_repair }}"
        # These read a negative number as Ansible's keywords retries and delay do.
        outage_retries: "{{ [service_register_retries | int, 0] | max }}"
        outage_delay: "{{ 1 if service_register_delay | float < 0 else service_register_delay }}"
        cloud: "{{ service_register_cloud or _service_register_kolla_cloud }}"
        auth: "{{ service_register_auth }}"
        fallback_auth: "{{ _service_register_kolla_auth if _service_register_kolla_cloud and keystone_internal_url is defined else {} }}"
        region_name: "{{ service_register_region_name }}"
        interface: "{{ service_register_interface }}"
        ca_cert: "{{ service_register_ca_cert }}"
        extra_ca_certs: "{{ service_register_extra_ca_certs }}"
      register: service_register_result
      # The next task reports a failure that names one of the module's options, under the role's name for it.
      failed_when: service_register_result is failed and not _service_register_names_option

    - name: Name the variable to set
      ansible.builtin.fail:
        msg: "{{ service_register_result.msg | regex_replace(_service_register_options, 'service_register_') }}"
      when: _service_register_names_option

  always:
    # Playbooks read attempts, as they would after until. And failed_when has cleared failed for the failure above.
    - name: Complete the result
      ansible.builtin.set_fact:
        service_register_result: >-
          {{ service_register_result | combine({
               'attempts': service_register_result.tries | default(1, true),
               'failed': service_register_result is failed or _service_register_names_option}) }}
      when: service_register_result is defined
