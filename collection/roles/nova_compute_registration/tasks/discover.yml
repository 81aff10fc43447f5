---
# nova-manage prints the cells' URLs, which hold passwords. So its tasks have no_log, and the last task reports for them.

- name: Run nova-manage
  delegate_to: "{{ nova_compute_registration_conductor }}"
  become: "{{ nova_compute_registration_become }}"
  ignore_errors: true  # noqa: ignore-errors
  ignore_unreachable: true
  # If it were true, an ignored unreachable host would end the play as a success.
  any_errors_fatal: false
  no_log: true
  environment:
    # Its messages are read below.
    LANGUAGE: C
  block:
    - name: List the cells
      ansible.builtin.command:
        argv: "{{ _nova_compute_registration_manage + ['cell_v2', 'list_cells'] }}"
      register: _nova_compute_registration_listing
      check_mode: false
      changed_when: false
      failed_when: false

    # This is a loop because until keeps only the last attempt, and one that collided may have mapped hosts first.
    - name: Discover the cell's hosts
      ansible.builtin.command:
        argv: >-
          {{ _nova_compute_registration_manage
             + ['cell_v2', 'discover_hosts', '--by-service', '--verbose', '--cell_uuid', _nova_compute_registration_uuids | first] }}
      loop: [1, 2, 3, 4, 5]
      loop_control:
        loop_var: _nova_compute_registration_attempt
      register: _nova_compute_registration_discovery
      vars:
        _output: "{{ _nova_compute_registration_discovery.stdout | default('') }}"
        _collided: "{{ 'Duplicate host mapping' in _output }}"
      when:
        - _nova_compute_registration_uuids | length == 1
        - _nova_compute_registration_attempt == 1 or _collided
      # It announces each mapping before it tries to make it.
      changed_when: _output.count('Creating host mapping') > _collided | int
      failed_when: false

    - name: List the cell's mapped hosts
      ansible.builtin.command:
        argv: "{{ _nova_compute_registration_manage + ['cell_v2', 'list_hosts'] }}"
      register: _nova_compute_registration_mapping
      when:
        - _nova_compute_registration_uuids | length == 1
        - _nova_compute_registration_attempts | length == 0 or (_nova_compute_registration_attempts | last).rc | default(none) == 0
      check_mode: false
      changed_when: false
      failed_when: false

- name: Stop if discovery failed
  ansible.builtin.fail:
    msg: >-
      Cannot map the hosts of {{ 'the cell ' ~ nova_compute_registration_cell if nova_compute_registration_cell else 'the unnamed cell' }}
      on {{ nova_compute_registration_conductor }}:
      {{ _failed_command if _last.rc | default(none) != 0 else _no_single_cell }}
  vars:
    _listed_hosts: "{{ _nova_compute_registration_mapping.unreachable is defined or _nova_compute_registration_mapping is not skipped }}"
    _last: >-
      {{ _nova_compute_registration_mapping if _listed_hosts and _nova_compute_registration_uuids
         else ([_nova_compute_registration_listing] + _nova_compute_registration_attempts) | last }}
    _last_words: >-
      {{ (_last.stdout_lines | default([]) | select | list)[-3:] + (_last.stderr_lines | default([]))[-3:]
         + (_last.module_stderr | default('')).splitlines()[-1:] or [_last.msg] }}
    _failed_command: >-
      nova-manage {{ 'list_cells' if not _nova_compute_registration_uuids else 'list_hosts' if _listed_hosts else 'discover_hosts' }} failed:
      {{ _last_words | map('regex_replace', '://.*', '://...') | join(' ') }}
    _no_single_cell: >-
      nova has {{ _nova_compute_registration_uuids | length }} such cells. Its cells are named
      {{ _nova_compute_registration_cells | map('first') | list | to_json }}.
  when: _nova_compute_registration_mapping.rc | default(none) != 0
  any_errors_fatal: true

- name: Compare the mappings with the inventory
  ansible.builtin.set_fact:
    _nova_compute_registration_misplaced: "{{ {_nova_compute_registration_key: _problems} if _problems else {} }}"
  vars:
    _cell_of: >-
      {{ dict(_nova_compute_registration_mapping.stdout | default('')
              | regex_findall('[|] *([0-9a-f-]{36}) *[|] *(.*?) *[|]') | map('reverse') | map('list')) }}
    _checking: "{{ _nova_compute_registration_attempts | length == 0 }}"
    _problems: >-
      {%- set problems, cell_of, checking = {}, _cell_of, _checking -%}
      {%- set wanted = _nova_compute_registration_uuids | first -%}
      {%- set cell_names = dict(_nova_compute_registration_cells | map('reverse') | map('list')) -%}
      {%- for name in _nova_compute_registration_wait.registered if cell_of.get(name, wanted if checking else '') != wanted -%}
        {%- set found = 'nova has mapped it to the cell ' ~ cell_names.get(cell_of[name], cell_of[name]) | to_json
                        if name in cell_of else 'discovery did not find it there, so it has registered in another cell' -%}
        {%- set _ = problems.update({name: 'The inventory puts the compute service ' ~ name ~ ' in the cell '
                                           ~ cell_names[wanted] | to_json ~ ', but ' ~ found ~ '.'}) -%}
      {%- endfor -%}
      {{ problems }}
  # In check mode, this stands for the discovery that would map them.
  changed_when: _checking and _nova_compute_registration_wait.registered | reject('in', _cell_of) | list | length > 0
