---
# ansible-playbook -i INVENTORY settle.infra.vmware_patch_night -e @night.yml
#   servers        The hosts to patch. Each is the VM of its name, or of vm_name.
#   patch_command  Runs on each host.
#   check_command  Runs on each host after that, and must succeed.
#   hardware       Optional. The hardware option of vmware_guest.
# It logs in with VMWARE_HOST, VMWARE_USER and VMWARE_PASSWORD, or with the connection options in the variable vcenter.
- name: Patch one server at a time, and stop at the first that has to be rolled back
  hosts: "{{ servers | default('patch_night') }}"
  serial: 1
  gather_facts: false
  module_defaults:
    group/settle.infra.vmware: "{{ vcenter | default({}) | combine({'name': vm_name | default(inventory_hostname)}) }}"
  tasks:
    - name: Check the variables, since a missing one would set off a roll-back
      ansible.builtin.assert:
        that: [patch_command is defined, check_command is defined]
        quiet: true

    - name: Take a snapshot, or stop if the guest cannot be quiesced
      delegate_to: localhost
      settle.infra.vmware_guest_snapshot:
        snapshot_name: patch-night
        description: Taken before patching. The playbook removes it.
        quiesce: true
      register: snapshot

    - name: Refuse an old snapshot, since going back to it would lose all the work since
      ansible.builtin.assert:
        that: snapshot is changed
        fail_msg: "{{ inventory_hostname }} has the snapshot patch-night from an earlier night. Revert to it or remove it."
        quiet: true

    - name: Change and check the server, and roll it back if that fails
      block:
        - name: Patch the guest
          ansible.builtin.command: "{{ patch_command }}"
          changed_when: true

        - name: Change the hardware, with a clean shutdown if that needs one
          when: hardware is defined
          delegate_to: localhost
          settle.infra.vmware_guest:
            hardware: "{{ hardware }}"
            downtime: graceful
            state_change_timeout: 600

        - name: Wait for the guest to be up
          delegate_to: localhost
          settle.infra.vmware_guest_tools_wait:
            timeout: 600

        - name: Wait until it takes connections
          ansible.builtin.wait_for_connection:
            timeout: 300

        - name: Check the guest
          ansible.builtin.command: "{{ check_command }}"
          changed_when: false
      rescue:
        - name: Note what failed
          ansible.builtin.set_fact:
            patch_failure: "{{ ansible_failed_task.name }}: {{ ansible_failed_result.msg | default('') }}"

        - name: Go back to the snapshot
          delegate_to: localhost
          settle.infra.vmware_guest_snapshot:
            snapshot_name: patch-night
            state: revert

        - name: Start the VM, which the revert has left off
          delegate_to: localhost
          settle.infra.vmware_guest_powerstate:
            state: powered-on

        - name: Wait for the guest to be up again
          delegate_to: localhost
          settle.infra.vmware_guest_tools_wait:
            timeout: 600

    # A roll-back that fails ends the play before this, and so keeps the snapshot.
    - name: Remove the snapshot
      delegate_to: localhost
      settle.infra.vmware_guest_snapshot:
        snapshot_name: patch-night
        state: absent

    - name: Stop after a roll-back
      when: patch_failure is defined
      ansible.builtin.fail:
        msg: "{{ inventory_hostname }} is back as it was. What failed: {{ patch_failure }}"
