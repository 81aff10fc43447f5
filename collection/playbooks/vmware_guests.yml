---
# ansible-playbook settle.infra.vmware_guests -e datacenter=DC -e cluster=NAME -e folder=PATH -e template=NAME
# It logs in with VMWARE_HOST, VMWARE_USER and VMWARE_PASSWORD, or with the connection options in the variable vcenter.
- name: Deploy two servers from a template
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.vmware: "{{ vcenter | default({}) | combine({'datacenter': datacenter, 'folder': folder}) }}"
  tasks:
    - name: Clone the web server, set up its guest, and wait for its address
      settle.infra.vmware_guest:
        name: example-web
        template: "{{ template }}"
        cluster: "{{ cluster }}"
        state: poweredon
        reconfigure: true  # A rerun then finishes a VM that is half built.
        hardware:
          num_cpus: 2
          memory_mb: 2048
        networks:
          - name: "{{ network | default('VM Network') }}"
            ip: 192.0.2.10
            netmask: 255.255.255.0
            gateway: 192.0.2.1
        customization:
          domain: example.com
        wait_for_customization: true
        wait_for_ip_address: true
      register: web

    - name: Show what was written
      ansible.builtin.debug:
        msg: "{{ web.instance.hw_name }} is at {{ web.instance.ipv4 }}, after the writes {{ web.ops | map(attribute='op') | list }}"

    - name: Deploy the database server, and try once more if that fails half way
      block:
        - name: Clone the database server
          settle.infra.vmware_guest: &database
            name: example-db
            template: "{{ template }}"
            cluster: "{{ cluster }}"
            annotation: Made by the example playbook
            state: poweredon
            reconfigure: true
      rescue:
        - name: Show which step failed, and whether the VM was touched
          ansible.builtin.debug:
            msg: "op={{ ansible_failed_result.op }} changed={{ ansible_failed_result.changed }}"

        - name: Finish the same VM
          settle.infra.vmware_guest: *database

    - name: Read the database server
      settle.infra.vmware_guest_info:
        name: example-db
        schema: vsphere
        properties: [runtime.powerState]
      register: db

    - name: Show its power state
      ansible.builtin.debug:
        var: db.instance
