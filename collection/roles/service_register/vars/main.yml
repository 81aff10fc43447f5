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

# kolla's cloud is in its toolbox container's clouds.yaml, which the host may lack.
_service_register_kolla_cloud: >-
  {{ '' if service_register_cloud or service_register_auth.auth_url is defined else openstack_auth_cloud | default('', true) }}

# Matches just before the name of either option.
_service_register_ca_options: '\b(?=(ca_cert|extra_ca_certs)\b)'
_service_register_names_ca_option: "{{ service_register_result.msg | default('') is search(_service_register_ca_options) }}"
