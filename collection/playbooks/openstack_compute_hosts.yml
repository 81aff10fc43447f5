---
# Waits for the hosts of the group compute to register with nova, and maps them to their cell.
#
#   ansible-playbook -i inventory settle.infra.openstack_compute_hosts -e cloud=production
#
# The first host of the group nova-conductor needs nova-manage, and the cloud in its clouds.yaml.
- name: Bring compute hosts into service
  hosts: compute
  gather_facts: false
  tasks:
    - name: Wait for the hosts, and map them
      ansible.builtin.import_role:
        name: settle.infra.nova_compute_registration
      vars:
        nova_compute_registration_cloud: "{{ cloud }}"
        nova_compute_registration_container_engine: ""

    - name: Go on with the hosts that made it
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} is registered."
