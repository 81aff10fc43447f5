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

# kolla copies these into its containers, where openstack_cacert then names the bundle that holds them.
_service_register_kolla_ca_certs: >-
  {%- set blocks = [] -%}
  {%- if kolla_copy_ca_into_containers | default(false) | bool and kolla_certificates_dir is defined -%}
    {%- for path in query('ansible.builtin.fileglob', kolla_certificates_dir ~ '/ca/*') | sort -%}
      {%- set _ = blocks.extend(lookup('ansible.builtin.file', path, errors='warn') | default('', true)
                                | regex_findall('-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----')) -%}
    {%- endfor -%}
  {%- endif -%}
  {{ blocks | join(_service_register_newline) }}
_service_register_newline: "\n"

# Every globals.yml sets the first, and only kolla's own playbooks have the second. Outside them a cloud names its own authority.
_service_register_only_globals: "{{ kolla_internal_vip_address is defined and keystone_internal_url is undefined }}"

# kolla's cloud is in its toolbox container's clouds.yaml, which the host may lack.
_service_register_kolla_cloud: >-
  {{ '' if service_register_cloud or service_register_auth.auth_url is defined else openstack_auth_cloud | default('', true) }}

# In kolla's list of users, state is that of the item's role. It never deletes the user.
_service_register_kolla_revocations: >-
  {{ service_register_users | default([], true) | selectattr('state', 'defined') | selectattr('state', 'eq', 'absent')
     | select('in', service_ks_register_users | default([], true)) | list }}
_service_register_users: "{{ service_register_users | default([], true) | reject('in', _service_register_kolla_revocations) | list }}"
_service_register_revocations: >-
  {{ _service_register_kolla_revocations | map('dict2items') | map('rejectattr', 'key', 'eq', 'password') | map('list')
     | map('items2dict') | list }}
_service_register_users_with_nothing_to_revoke: >-
  {%- set names = [] -%}
  {%- for item in _service_register_revocations if item.enabled | default(true) | bool and not item.role | default('') -%}
    {%- set _ = names.append(item.user | default('')) -%}
  {%- endfor -%}
  {{ names }}

# Matches just before the name of an option that a message tells the user to set.
_service_register_options: '\b(?=(ca_cert|extra_ca_certs)\b|(update_password|repair): |endpoint_region to )'
_service_register_names_option: "{{ service_register_result.msg | default('') is search(_service_register_options) }}"
