---
_service_register_given_auth: >-
  {{ service_ks_register_auth | default({} if service_register_cloud else openstack_auth | default({}), true) }}

# Today's kolla passes only the password. The rest is in a clouds.yaml that only its toolbox container has.
_service_register_kolla_auth:
  auth_url: "{{ keystone_internal_url }}"
  username: "{{ keystone_admin_user | default('admin') }}"
  password: "{{ keystone_admin_password | default('') }}"
  project_name: "{{ keystone_admin_project | default('admin') }}"
  user_domain_name: "{{ default_user_domain_name | default('Default') }}"
  project_domain_name: "{{ default_project_domain_name | default('Default') }}"
