---
# Disables one compute host and moves its servers to other hosts.
#
#   ansible-playbook settle.infra.openstack_drain_host -e cloud=production -e host=compute7
#
# On a kolla deployment:
#
#   OS_CLIENT_CONFIG_FILE=/etc/kolla/clouds.yaml ansible-playbook -i multinode \
#     -e @/etc/kolla/globals.yml -e cloud=kolla-admin-internal settle.infra.openstack_drain_host -e host=compute7
#
# It takes the same variables as openstack_reboot_hypervisors, and gives the same reason, so that one enables the host again.
# A playbook that imports it finds the result in drain.
- name: Drain a compute host
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Drain the host
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_maintenance
        tasks_from: enter
      vars:
        nova_compute_maintenance_cloud: "{{ cloud }}"
        nova_compute_maintenance_host: "{{ host }}"
        # The cloud alone says where to connect, even if the inventory has kolla's variables.
        nova_compute_maintenance_region_name: ""
        nova_compute_maintenance_interface: ""
        nova_compute_maintenance_ca_cert: ""

    - name: Keep the result
      ansible.builtin.set_fact:
        drain: "{{ nova_compute_maintenance_drain }}"

    - name: Show where its servers went
      ansible.builtin.debug:
        msg: "{{ drain.moved | map(attribute='name') | zip(drain.moved | map(attribute='to')) | map('join', ' is on ') | list }}"
