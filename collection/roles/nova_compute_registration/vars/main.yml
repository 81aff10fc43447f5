---
_nova_compute_registration_kolla_cloud: >-
  {{ '' if nova_compute_registration_cloud or nova_compute_registration_auth.auth_url is defined else _kolla_settings_cloud }}

# Two regions may both have an unnamed cell, so the conductor is part of a cell's identity.
_nova_compute_registration_key: "{{ nova_compute_registration_conductor }}/{{ nova_compute_registration_cell }}"

_nova_compute_registration_is_virtualised: "{{ nova_compute_registration_compute_group in group_names + ['all'] }}"
_nova_compute_registration_is_ironic: >-
  {{ nova_compute_registration_ironic | bool and nova_compute_registration_ironic_group in group_names + ['all'] }}

# The group <ironic group>-N runs the Nth instance, counted from 1.
_nova_compute_registration_instance_numbers: >-
  {{ group_names | select('match', nova_compute_registration_ironic_group | regex_escape ~ '-[0-9]+$')
     | map('regex_replace', '^.*-', '') | map('int') | list
     if _nova_compute_registration_is_ironic and nova_compute_registration_ironic_instances else [] }}

# The names under which this host's services register.
_nova_compute_registration_names: >-
  {%- set names = [nova_compute_registration_host | string] if _nova_compute_registration_is_virtualised else [] -%}
  {%- if _nova_compute_registration_is_ironic and not nova_compute_registration_ironic_instances -%}
    {%- set _ = names.append(nova_compute_registration_ironic_host ~ '-ironic') -%}
  {%- endif -%}
  {%- for number in _nova_compute_registration_instance_numbers -%}
    {%- set instance = nova_compute_registration_ironic_instances[number - 1] -%}
    {%- set generated = instance.conductor_group | default('default') ~ '-' ~ instance.shard_key | default('default') -%}
    {%- set _ = names.append(instance.custom_host | default(generated, true) ~ '-ironic') -%}
  {%- endfor -%}
  {{ names | map('trim') | list if nova_compute_registration_conductor else [] }}

# What the hosts of the batch have published. It reads every host's variables, so only one host per cell uses it.
_nova_compute_registration_entries: >-
  {{ ansible_play_batch | map('extract', hostvars) | map(attribute='_nova_compute_registration_entry', default={})
     | select | selectattr('names') | list }}

_nova_compute_registration_leads: "{{ inventory_hostname in _nova_compute_registration_leaders.values() }}"

_nova_compute_registration_all_fail: >-
  {{ nova_compute_registration_fatal | default(false) | bool and _nova_compute_registration_failures | length > 0 }}

_nova_compute_registration_manage: >-
  {{ ([nova_compute_registration_container_engine, 'exec', nova_compute_registration_container]
      if nova_compute_registration_container_engine else [])
     + (nova_compute_registration_manage_command.split() if nova_compute_registration_manage_command is string
        else nova_compute_registration_manage_command) }}

# The name and the UUID in each row of nova-manage's table.
_nova_compute_registration_cells: >-
  {{ _nova_compute_registration_listing.stdout | default('')
     | regex_findall('^[|] *(.*?) *[|] *([0-9a-f-]{36}) *[|]', multiline=true) | map('list') | list }}
_nova_compute_registration_uuids: >-
  {{ _nova_compute_registration_cells | selectattr('0', 'eq', nova_compute_registration_cell | string | trim) | map('last') | list }}

# The runs of discover_hosts. There are none in check mode, where the command skips itself.
_nova_compute_registration_attempts: >-
  {%- set all = _nova_compute_registration_discovery.results | default([_nova_compute_registration_discovery]) -%}
  {{ all | rejectattr('unreachable', 'defined') | reject('skipped') | list + all | selectattr('unreachable', 'defined') | list }}
