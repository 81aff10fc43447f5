---
# Registers the image service, its endpoints and its user in Keystone.
#
#   ansible-playbook settle.infra.openstack_image_service --diff -e @image.yml
#
# image.yml sets cloud (a name in clouds.yaml), image_url and image_password.
# If glance exists with another password, the task fails. To rotate it, add update_password: when_different.
# On a kolla deployment:
#
#   OS_CLIENT_CONFIG_FILE=/etc/kolla/clouds.yaml ansible-playbook -i multinode \
#     -e @/etc/kolla/globals.yml -e cloud=kolla-admin-internal settle.infra.openstack_image_service -e @image.yml
- name: Register the image service
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Register glance
      settle.infra.keystone_register:
        cloud: "{{ cloud }}"
        services:
          - name: glance
            type: image
            description: OpenStack Image
            endpoints:
              - interface: internal
                url: "{{ image_url }}"
              - interface: public
                url: "{{ image_url }}"
        users:
          - user: glance
            password: "{{ image_password }}"
            project: service
            role: admin
      register: registration

    - name: Show the writes
      ansible.builtin.debug:
        msg: "{{ registration.ops | map(attribute='op') | zip(registration.ops | map(attribute='target')) | map('join', ': ') | list }}"
