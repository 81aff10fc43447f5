---
# Each default follows kolla-ansible's variable where that is set. meta/argument_specs.yml describes them.

service_register_services: "{{ service_ks_register_services | default([], true) }}"
service_register_users: "{{ service_ks_register_users | default([], true) }}"
service_register_roles: "{{ service_ks_register_roles | default([], true) }}"
service_register_user_roles: "{{ service_ks_register_user_roles | default([], true) }}"
service_register_domains: []
service_register_endpoint_region: "{{ service_ks_register_endpoint_region | default(openstack_region_name | default('')) }}"
service_register_domain: "{{ service_ks_register_domain | default('default') }}"
service_register_update_password: >-
  {{ '' if update_keystone_service_user_passwords is undefined
     else 'always' if update_keystone_service_user_passwords | bool else 'on_create' }}
service_register_repair: true

service_register_cloud: ""
service_register_auth: >-
  {{ _service_register_given_auth
     if service_register_cloud or _service_register_given_auth.auth_url is defined or keystone_internal_url is undefined
        or openstack_auth_cloud | default('')
     else _service_register_kolla_auth | combine(_service_register_given_auth) }}
service_register_region_name: "{{ service_ks_register_region_name | default(openstack_region_name | default('')) }}"
service_register_interface: >-
  {{ service_ks_register_interface | default(openstack_interface | default('internal' if keystone_internal_url is defined else '')) }}
service_register_ca_cert: >-
  {{ '' if _service_register_kolla_ca_certs
     else service_ks_cacert | default('' if _service_register_only_globals else openstack_cacert | default(''), true) }}
service_register_extra_ca_certs: "{{ _service_register_kolla_ca_certs }}"

service_register_retries: "{{ service_ks_register_retries | default(5) }}"
service_register_delay: "{{ service_ks_register_delay | default(10) }}"
