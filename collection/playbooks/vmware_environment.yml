---
# ansible-playbook settle.infra.vmware_environment -i INVENTORY -e datacenter=DC -e cluster=NAME -e datastore=NAME -e image=FILE.ova
# Each host of the group shop becomes a VM, and needs the variables stage and tier. files/shop_inventory.ini is an inventory of 30.
# It logs in with VMWARE_HOST, VMWARE_USER and VMWARE_PASSWORD, or with the connection options in the variable vcenter.
- name: Prepare the folders, the tags and the template
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.vmware: "{{ vcenter | default({}) }}"
  vars:
    members: "{{ groups['shop'] | map('extract', hostvars) }}"
    stages: "{{ members | map(attribute='stage') | list }}"
    tiers: "{{ members | map(attribute='tier') | list }}"
  tasks:
    - name: Make a folder for the template, and one for each tier of each stage
      settle.infra.vcenter_folder:
        datacenter: "{{ datacenter }}"
        folder_name: shop/{{ item }}
      loop: "{{ ['images'] + stages | zip(tiers) | map('join', '/') | unique | list }}"

    - name: Let each VM have one stage and one tier
      settle.infra.vmware_category:
        category_name: "{{ item }}"
        category_cardinality: single
      loop: [stage, tier]

    - name: Make the tags
      settle.infra.vmware_tag:
        category_name: "{{ item[0] }}"
        tag_name: "{{ item[1] }}"
      loop: "{{ ['stage'] | product(stages | unique) | list + ['tier'] | product(tiers | unique) | list }}"

    - name: Import the image
      settle.infra.vmware_deploy_ovf:
        ova: "{{ image }}"
        name: shop-image
        datacenter: "{{ datacenter }}"
        folder: shop/images
        cluster: "{{ cluster }}"
        datastore: "{{ datastore }}"
        networks: "{{ image_networks | default(omit) }}"
        power_on: false

    - name: Mark it as a template
      settle.infra.vmware_guest:
        name: shop-image
        datacenter: "{{ datacenter }}"
        folder: shop/images
        is_template: true

- name: Build the VMs
  hosts: shop
  gather_facts: false
  module_defaults:
    group/settle.infra.vmware: "{{ vcenter | default({}) }}"
  tasks:
    - name: Clone, size, tag and start each VM
      settle.infra.vmware_guest:
        name: "{{ inventory_hostname }}"
        datacenter: "{{ datacenter }}"
        folder: shop/{{ stage }}/{{ tier }}
        cluster: "{{ cluster }}"
        template: shop-image
        hardware:
          num_cpus: "{{ cpus | default(1) }}"
          memory_mb: "{{ memory_mb | default(1024) }}"
        tags:
          - {category: stage, tag: "{{ stage }}"}
          - {category: tier, tag: "{{ tier }}"}
        state: poweredon
        reconfigure: true  # A rerun then finishes a VM that is half built.
      delegate_to: localhost
