---
# Reboots the hosts of the group compute in turn, and stops at the first that does not empty or return.
#
#   ansible-playbook -i inventory settle.infra.openstack_reboot_hypervisors -e cloud=production
#
# The controller needs the cloud in its clouds.yaml. Without cloud, the role reads kolla's variables.
- name: Reboot the hypervisors
  hosts: compute
  serial: 1
  any_errors_fatal: true
  gather_facts: false
  vars:
    nova_compute_maintenance_cloud: "{{ cloud | default('') }}"
    nova_compute_maintenance_reason: Rolling reboot
  tasks:
    - name: Empty the host
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_maintenance
        tasks_from: enter

    - name: Reboot the host
      ansible.builtin.reboot:
        reboot_timeout: 1800
      become: true
      tags: [reboot]

    - name: Bring the host back
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_maintenance
        tasks_from: leave
