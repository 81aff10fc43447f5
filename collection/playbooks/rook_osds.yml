---
# ansible-playbook settle.infra.rook_osds -e kubeconfig=PATH -e storage_class=NAME -e restart_before=TIME -e reboot_node=NAME
# This adds OSDs to the cluster, and restarts those whose pods are older than restart_before.
- name: Grow a Rook Ceph cluster, and restart its older OSDs
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s:
      kubeconfig: "{{ kubeconfig }}"
      namespace: "{{ rook_namespace | default('rook-ceph') }}"
  tasks:
    - name: Add a device set, and wait for its OSDs
      settle.infra.rook_osds:
        device_sets:
          - name: example
            count: 3
            volumeClaimTemplates:
              - metadata:
                  name: data
                spec:
                  storageClassName: "{{ storage_class }}"
                  accessModes: [ReadWriteOnce]
                  volumeMode: Block
                  resources:
                    requests:
                      storage: 10Gi
      register: storage

    - name: Show what the operator did
      ansible.builtin.debug:
        msg: "created={{ storage.created }} updated={{ storage.updated }} unchanged={{ storage.unchanged }}"

    - name: See what a refusal looks like
      when: show_failure | default(false) | bool
      block:
        - name: Try to drop the set
          settle.infra.rook_osds:
            device_sets:
              - name: example
                state: absent
      rescue:
        - name: Show why nothing was written
          ansible.builtin.debug:
            msg: "{{ ansible_failed_result.msg }}"

    - name: Restart the older OSDs, one at a time
      settle.infra.rook_osd_restart:
        all: true
        started_before: "{{ restart_before }}"
      register: restart

    - name: Show which were restarted
      ansible.builtin.debug:
        msg: "restarted={{ restart.restarted }} skipped={{ restart.skipped_osds | map(attribute='id') | list }}"

    - name: Wait until a node could reboot
      settle.infra.rook_osd_info:
        ok_to_stop_node: "{{ reboot_node }}"
        # A cluster with fewer than three monitors has no quorum while the node of one is down.
        allow_quorum_loss: "{{ allow_quorum_loss | default(false) }}"
      register: gate
      until: gate.ok_to_stop and gate.pgs_clean
      retries: 60
      delay: 5

    - name: Show Ceph's answer
      ansible.builtin.debug:
        msg: "OSDs {{ gate.ok_to_stop_osds }} on {{ reboot_node }} are ok to stop"
