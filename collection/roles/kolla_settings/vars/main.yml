---
# Today's kolla passes only the password. The rest is in a clouds.yaml that only its toolbox container has.
_kolla_settings_admin_auth:
  auth_url: "{{ keystone_internal_url }}"
  username: "{{ keystone_admin_user | default('admin') }}"
  password: "{{ keystone_admin_password | default(openstack_auth.password | default('')) }}"
  project_name: "{{ keystone_admin_project | default('admin') }}"
  user_domain_name: "{{ default_user_domain_name | default('Default') }}"
  project_domain_name: "{{ default_project_domain_name | default('Default') }}"

# The credentials for nova, where a role is given no cloud of its own.
_kolla_settings_nova_auth: >-
  {{ openstack_auth if openstack_auth.auth_url is defined
     else openstack_auth | default({}, true) if _kolla_settings_cloud
     else _kolla_settings_admin_auth if keystone_internal_url is defined
     else {} }}

# kolla's cloud is in its toolbox container's clouds.yaml, which the host may lack.
_kolla_settings_cloud: "{{ openstack_auth_cloud | default('', true) }}"
_kolla_settings_fallback_auth: "{{ _kolla_settings_admin_auth if keystone_internal_url is defined else {} }}"

_kolla_settings_region_name: "{{ openstack_region_name | default('') }}"
_kolla_settings_interface: "{{ openstack_interface | default('internal' if keystone_internal_url is defined else '') }}"

# kolla copies these into its containers, where openstack_cacert then names the bundle that holds them.
_kolla_settings_ca_certs: >-
  {%- set blocks = [] -%}
  {%- if kolla_copy_ca_into_containers | default(false) | bool and kolla_certificates_dir is defined -%}
    {%- for path in query('ansible.builtin.fileglob', kolla_certificates_dir ~ '/ca/*') | sort -%}
      {%- set _ = blocks.extend(lookup('ansible.builtin.file', path, errors='warn') | default('', true)
                                | regex_findall('-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----')) -%}
    {%- endfor -%}
  {%- endif -%}
  {{ blocks | join(_kolla_settings_newline) }}
_kolla_settings_newline: "\n"
_kolla_settings_ca_cert: "{{ '' if _kolla_settings_ca_certs or _kolla_settings_only_globals else openstack_cacert | default('', true) }}"

# Every globals.yml sets the first, and only kolla's own playbooks have the second. Outside them a cloud names its own authority.
_kolla_settings_only_globals: "{{ kolla_internal_vip_address is defined and keystone_internal_url is undefined }}"

# The agent that kolla puts on each compute host. globals.yml leaves the default plugin commented out.
_kolla_settings_neutron_plugin: "{{ neutron_plugin_agent | default('openvswitch' if kolla_internal_vip_address is defined else '') }}"
_kolla_settings_neutron_agents: >-
  {{ {'openvswitch': ['neutron-openvswitch-agent'], 'linuxbridge': ['neutron-linuxbridge-agent'], 'ovn': ['ovn-controller']}
     .get(_kolla_settings_neutron_plugin, []) if enable_neutron | default(enable_openstack_core | default(true)) | bool else [] }}

# Matches just before the name of either option in a module's message, where a role puts its own prefix.
_kolla_settings_ca_options: '\b(?=(ca_cert|extra_ca_certs)\b)'
