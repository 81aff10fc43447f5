---
# Waits for the hosts of the group compute to register with nova, and maps them to their cell.
#
#   ansible-playbook -i inventory settle.infra.openstack_compute_hosts -e cloud=production
#
# The first host of the group nova-conductor needs nova-manage, and the cloud in its clouds.yaml.
# On a kolla deployment, nova-manage runs in its container, and the controller has the cloud:
#
#   OS_CLIENT_CONFIG_FILE=/etc/kolla/clouds.yaml ansible-playbook -i multinode \
#     -e @/etc/kolla/globals.yml -e cloud=kolla-admin-internal settle.infra.openstack_compute_hosts
- name: Bring compute hosts into service
  hosts: compute
  gather_facts: false
  tasks:
    - name: Wait for the hosts, and map them
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_registration
      vars:
        nova_compute_registration_cloud: "{{ cloud }}"
        _on_kolla: "{{ kolla_internal_vip_address is defined }}"
        nova_compute_registration_container_engine: "{{ kolla_container_engine | default('docker') if _on_kolla else '' }}"
        nova_compute_registration_wait_on: "{{ 'localhost' if _on_kolla else nova_compute_registration_conductor }}"

    - name: Go on with the hosts that made it
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} is registered."
