---
# No host fails before the last task, so a leader whose own service is missing still does its cell's work.

- name: Choose a leader for each cell  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _nova_compute_registration_leaders: >-
      {{ _nova_compute_registration_entries | reverse | list | items2dict(key_name='cell', value_name='host') }}
  run_once: true

- name: Say why there is nothing to wait for  # noqa: run-once[task]
  ansible.builtin.debug:
    msg: >-
      {{ 'No host of this batch is in the group ' ~ nova_compute_registration_compute_group ~ ' or runs an ironic compute service.'
         if nova_compute_registration_conductor else 'There is no conductor; set nova_compute_registration_conductor.' }}
  run_once: true
  when: _nova_compute_registration_leaders | length == 0

- name: Wait for the cell's compute services
  settle.infra.nova_service_wait:
    hosts: >-
      {{ _nova_compute_registration_entries | selectattr('cell', 'eq', _nova_compute_registration_key)
         | map(attribute='names') | flatten }}
    require: "{{ nova_compute_registration_require }}"
    wait_timeout: "{{ nova_compute_registration_timeout }}"
    cloud: "{{ nova_compute_registration_cloud or _nova_compute_registration_kolla_cloud }}"
    auth: "{{ nova_compute_registration_auth }}"
    fallback_auth: "{{ _kolla_settings_fallback_auth if _nova_compute_registration_kolla_cloud else {} }}"
    region_name: "{{ nova_compute_registration_region_name }}"
    interface: "{{ nova_compute_registration_interface }}"
    ca_cert: "{{ nova_compute_registration_ca_cert }}"
    extra_ca_certs: "{{ nova_compute_registration_extra_ca_certs }}"
    log_file: "{{ nova_compute_registration_log_file }}"
  delegate_to: "{{ nova_compute_registration_wait_on or inventory_hostname }}"
  register: _nova_compute_registration_wait
  failed_when: false
  ignore_unreachable: true
  # If the play set it, an ignored unreachable host would end the play as a success.
  any_errors_fatal: false
  when: _nova_compute_registration_leads

# Only in check mode does the wait succeed while services are missing.
- name: Predict the mapping of the services that an earlier task would start
  ansible.builtin.debug:
    msg: "Discovery would map {{ _nova_compute_registration_wait.missing | join(', ') }}, once registered."
  changed_when: true
  when:
    - _nova_compute_registration_wait.msg is undefined
    - _nova_compute_registration_wait.missing | default([]) | length > 0
    - nova_compute_registration_discover | bool

- name: Share the failed waits with the batch  # noqa: run-once[task]
  ansible.builtin.set_fact:
    # A wait that could not start has no list of missing names: none of its cell's hosts is known to be there.
    _nova_compute_registration_failures: >-
      {%- set failures = {} -%}
      {%- for cell, leader in _nova_compute_registration_leaders.items() -%}
        {%- set wait = hostvars[leader]._nova_compute_registration_wait -%}
        {%- if wait.msg is defined -%}
          {%- set answered = wait.diagnosis.cause | default('') in ['hosts_missing', 'cell_down'] -%}
          {%- set _ = failures.update({cell: {
                'msg': wait.msg | regex_replace(_kolla_settings_ca_options, 'nova_compute_registration_'),
                'missing': wait.missing | default([]),
                'unregistered': wait.diagnosis.unregistered if answered else []}}) -%}
        {%- endif -%}
      {%- endfor -%}
      {{ failures }}
    # A host that skips a later use of the role must not be found with this one's entry.
    _nova_compute_registration_entry: {}
    _nova_compute_registration_misplaced: {}
  run_once: true

- name: Map the cell's registered hosts
  ansible.builtin.include_tasks: discover.yml
  when:
    - _nova_compute_registration_leads
    - _nova_compute_registration_wait.registered | default([]) | length > 0
    - nova_compute_registration_discover | bool
    - not _nova_compute_registration_all_fail

- name: Share the unmapped services with the batch  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _nova_compute_registration_unmapped: >-
      {{ _nova_compute_registration_leaders.values() | map('extract', hostvars, '_nova_compute_registration_misplaced') | list | combine }}
  run_once: true

- name: Fail the hosts whose compute service is missing or unmapped
  ansible.builtin.fail:
    msg: "{{ _own | join(' ') if _own else 'nova_compute_registration_fatal is set, and another host failed: ' ~ _all | join(' ') }}"
  vars:
    _failure: "{{ _nova_compute_registration_failures[_nova_compute_registration_key] | default({}) }}"
    _unmapped: "{{ _nova_compute_registration_unmapped[_nova_compute_registration_key] | default({}) }}"
    _own: >-
      {%- set names = _nova_compute_registration_names -%}
      {%- set messages = names | select('in', _unmapped) | map('extract', _unmapped) | list -%}
      {%- if _failure and names | select('in', _failure.missing or names) | list -%}
        {%- set unregistered = names | select('in', _failure.unregistered) | join(', ') -%}
        {%- set _ = messages.append(('No compute service was found for ' ~ unregistered ~ ': ' if unregistered else '') ~ _failure.msg) -%}
      {%- endif -%}
      {{ messages }}
    _all: >-
      {{ _nova_compute_registration_failures.values() | map(attribute='msg') | list
         + (_nova_compute_registration_unmapped.values() | list | combine).values() | list }}
  when: _own | length > 0 or nova_compute_registration_fatal | default(false) | bool and _all | length > 0
