---
# Reboots the hosts of the group compute in turn, and stops at the first that does not empty or return.
#
#   ansible-playbook -i inventory settle.infra.openstack_reboot_hypervisors -e cloud=production
#
# The controller needs the cloud in its clouds.yaml. On a kolla deployment:
#
#   OS_CLIENT_CONFIG_FILE=/etc/kolla/clouds.yaml ansible-playbook -i multinode \
#     -e @/etc/kolla/globals.yml -e cloud=kolla-admin-internal settle.infra.openstack_reboot_hypervisors
#
# It takes every variable of the role nova_compute_maintenance. To let suspended servers stay on their hosts,
# add -e nova_compute_maintenance_leave_statuses=SUSPENDED. Without kolla, name your neutron agent in
# nova_compute_maintenance_neutron_agents, so that a host comes back only with its network.
- name: Reboot the hypervisors
  hosts: compute
  serial: 1
  any_errors_fatal: true
  gather_facts: false
  vars:
    nova_compute_maintenance_cloud: "{{ cloud | default('') }}"
    # --tags and --start-at-task can pass over the drain.
    _host_is_drained: "{{ nova_compute_maintenance_drain is defined and nova_compute_maintenance_drain is succeeded }}"
  tasks:
    - name: Empty the host
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_maintenance
        tasks_from: enter

    - name: Reboot the host
      ansible.builtin.reboot:
        reboot_timeout: 1800
      become: true
      when: _host_is_drained
      tags: [reboot]

    - name: Stop at a host that was not drained
      ansible.builtin.fail:
        msg: "{{ inventory_hostname }} was not drained in this run, so it is not rebooted. Run the playbook without --tags and --start-at-task."
      when: not _host_is_drained
      tags: [reboot]

    - name: Bring the host back
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_maintenance
        tasks_from: leave
