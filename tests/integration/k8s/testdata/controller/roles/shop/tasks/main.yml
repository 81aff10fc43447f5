- name: Render templates in every form
  settle.infra.k8s:
    namespace: "{{ lab_namespace }}"
    template:
      - parts/page.j2
      - empty.j2
      - {path: marks.j2, variable_start_string: "<:", variable_end_string: ",>", trim_blocks: "no", newline_sequence: '\r\n'}
      - {path: header.j2, lstrip_blocks: true}
      - whole.j2
      - vaulted.j2
  register: rendered

- name: Read a vaulted file under files/
  settle.infra.k8s: {namespace: "{{ lab_namespace }}", src: vaulted.yml}

- name: Give values that Ansible does not keep as text
  settle.infra.k8s:
    namespace: "{{ lab_namespace }}"
    definition:
      - kind: ConfigMap
        metadata: {name: typed}
        data: {day: 2024-01-02, time: 2024-01-02T03:04:05Z, 2024-01-02: day, 80: port, on: switch, text: !!binary aGk=}
        binaryData: {bytes: !!binary /w==}
      - {kind: Secret, metadata: {name: typed}, stringData: {password: "{{ password }}"}, data: {bytes: !!binary /w==}}

- name: Fail in each way
  settle.infra.k8s: {template: "{{ item.template }}", src: "{{ item.src | default(omit) }}"}
  loop:
    - {template: undefined.j2, says: "'nobody' is undefined"}
    - {template: broken.j2, says: syntax error at line 3}
    - {template: filter.j2, says: Cannot render the template filter.j2}
    - {template: include.j2, says: includes nowhere.j2}
    - {template: nowhere.j2, says: is not on the controller}
    - {template: {path: empty.j2, trim_block: true}, says: has no key trim_block}
    - {template: undefined.j2, src: vaulted.yml, says: mutually exclusive}
  register: refused
  ignore_errors: true

- name: Check the results
  ansible.builtin.assert:
    that:
      - rendered.result.results | length == 5
      - rendered.result.results[0].result.data.braces == braces
      - refused.results | selectattr('failed') | rejectattr('changed') | map(attribute='ops') | list == [[]] * 7
      - unsaid | default('', true) == ''
  vars:
    unsaid: "{% for each in refused.results if each.item.says not in each.msg %}{{ each.msg }}{% endfor %}"
