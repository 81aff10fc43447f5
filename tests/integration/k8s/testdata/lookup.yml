---
- name: Use the lookup and the filter
  hosts: localhost
  gather_facts: false
  vars:
    one: {kind: ConfigMap, metadata: {name: one, namespace: "{{ site }}"}}
  tasks:
    - name: Read
      ansible.builtin.set_fact:
        nothing: "{{ lookup('settle.infra.k8s', kind='ConfigMap', namespace=site, resource_name='none') }}"
        named: "{{ lookup('settle.infra.k8s', resource_definition=one, api_key=vaulted_token, host=host, ssl_ca_cert=ca_cert) }}"
        several: "{{ lookup('settle.infra.k8s', kind='cm', namespace=site, label_selector='tier', resource_name=absent | default(omit)) }}"
        listed: "{{ query('settle.infra.k8s', src='two.yml', kubeconfig='vaulted', field_selector='metadata.name=two') }}"
        release: "{{ lookup('settle.infra.k8s', cluster_info='version') }}"
        api_groups: "{{ query('settle.infra.k8s', cluster_info='api_groups') }}"
        ignored: "{{ lookup('settle.infra.k8s', kind='Ingress', api_version='networking.k8s.io/vX', errors='ignore') }}"
        names: "{{ hashed | map('settle.infra.k8s_config_resource_name') | list }}"
        vaulted_name: "{{ vaulted_secret | settle.infra.k8s_config_resource_name }}"

    - name: Refuse an unknown kind
      ansible.builtin.debug:
        msg: "{{ lookup('settle.infra.k8s', kind='Deployment', api_version='apps/v1beta1') }}"
      register: unknown_kind
      ignore_errors: true

    - name: Refuse an unknown option
      ansible.builtin.debug:
        msg: "{{ lookup('settle.infra.k8s', kind='Pod', label_selectors='a', api_key=wrong_token) }}"
      register: unknown_option
      ignore_errors: true

    - name: Never take an undefined name for none
      ansible.builtin.debug:
        msg: "{{ query('settle.infra.k8s', kind='ConfigMap', resource_name=absent) }}"
      register: undefined_name
      ignore_errors: true

    - name: Refuse to hash another kind
      ansible.builtin.debug:
        msg: "{{ {'kind': 'Pod'} | settle.infra.k8s_config_resource_name }}"
      register: not_hashed
      ignore_errors: true

    - name: Check
      ansible.builtin.assert:
        that:
          - nothing == []
          - named.data.text | length == 11 and (named.data.text ~ '') | b64encode == 'e3sgNiAqIDcgfX0='
          - several | map(attribute='metadata.name') | list == ['one', 'two'] and several[1].kind == 'ConfigMap'
          - listed | length == 1 and listed[0].metadata.name == 'two'
          - release.kubernetes.major == '1'
          - api_groups[0] | first == '' and api_groups[0] | select('eq', 'autoscaling') | list | length == 1
          - not ignored
          - names == module_names and vaulted_name == module_names[-1]
          - "'it has Deployment in apps/v1' in unknown_kind.msg"
          - "'label_selectors is not an option' in unknown_option.msg"
          - "\"'absent' is undefined\" in undefined_name.msg"
          - "'ConfigMap or Secret' in not_hashed.msg"
