---
_nova_compute_maintenance_kolla_cloud: >-
  {{ '' if nova_compute_maintenance_cloud or nova_compute_maintenance_auth.auth_url is defined else _kolla_settings_cloud }}

_nova_compute_maintenance_connection:
  cloud: "{{ nova_compute_maintenance_cloud or _nova_compute_maintenance_kolla_cloud }}"
  auth: "{{ nova_compute_maintenance_auth }}"
  fallback_auth: "{{ _kolla_settings_fallback_auth if _nova_compute_maintenance_kolla_cloud else {} }}"
  region_name: "{{ nova_compute_maintenance_region_name }}"
  interface: "{{ nova_compute_maintenance_interface }}"
  ca_cert: "{{ nova_compute_maintenance_ca_cert }}"
  extra_ca_certs: "{{ nova_compute_maintenance_extra_ca_certs }}"
  log_file: "{{ nova_compute_maintenance_log_file }}"
