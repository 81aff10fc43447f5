---
# ansible-playbook settle.infra.kubernetes_claims -e kubeconfig=PATH -e storage_class=NAME
- name: Give a workload its storage
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s:
      kubeconfig: "{{ kubeconfig }}"
  vars:
    claim_namespace: default
  tasks:
    - name: Make a claim and wait until it is usable
      settle.infra.kubevirt_pvc:
        name: example-data
        namespace: "{{ claim_namespace }}"
        size: 1Gi
        access_modes: [ReadWriteOnce]
        storage_class_name: "{{ storage_class }}"
        labels:
          app: example
      register: data

    - name: Show why the wait ended
      ansible.builtin.debug:
        msg: "outcome={{ data.outcome }} op={{ data.op }}"

    - name: See what a failure looks like
      when: show_failure | default(false) | bool
      block:
        - name: Ask for a class that does not exist
          settle.infra.kubevirt_pvc:
            name: example-typo
            namespace: "{{ claim_namespace }}"
            size: 1Gi
            access_modes: [ReadWriteOnce]
            storage_class_name: no-such-class
            wait_timeout: 2
      rescue:
        - name: Show the diagnosis, and that the claim was made all the same
          ansible.builtin.debug:
            msg:
              - "{{ ansible_failed_result.msg }}"
              - "cause={{ ansible_failed_result.diagnosis.cause }} op={{ ansible_failed_result.op }} changed={{ ansible_failed_result.changed }}"

        - name: Remove that claim
          settle.infra.kubevirt_pvc:
            name: example-typo
            namespace: "{{ claim_namespace }}"
            state: absent
