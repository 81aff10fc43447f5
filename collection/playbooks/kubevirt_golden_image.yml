---
# ansible-playbook settle.infra.kubevirt_golden_image -e kubeconfig=PATH -e storage_class=NAME -e image_url=URL
# The cluster needs CDI, and the two namespaces below.
- name: Import a golden image, and clone it for three VMs
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s:
      kubeconfig: "{{ kubeconfig }}"
  vars:
    image_namespace: images
    vm_namespace: vms
    disks: [web-1, web-2, web-3]
  tasks:
    - name: Import the golden image
      settle.infra.kubevirt_datavolume:
        name: golden
        namespace: "{{ image_namespace }}"
        size: 10Gi
        storage_class_name: "{{ storage_class }}"
        source:
          http:
            url: "{{ image_url }}"
        # No VM ever uses this disk, so a class that waits for one would leave it empty.
        immediate_binding: true
        wait_timeout: 1800

    - name: Start the clones, so that they run side by side
      settle.infra.kubevirt_datavolume:
        name: "{{ item }}"
        namespace: "{{ vm_namespace }}"
        storage_class_name: "{{ storage_class }}"
        source:
          pvc:
            namespace: "{{ image_namespace }}"
            name: golden
        wait: false
      loop: "{{ disks }}"

    - name: Wait for each clone
      settle.infra.kubevirt_datavolume:
        name: "{{ item }}"
        namespace: "{{ vm_namespace }}"
        wait_timeout: 1800
      loop: "{{ disks }}"
      register: clones

    - name: Show why each wait ended
      ansible.builtin.debug:
        msg: "{{ item.item }}: {{ item.outcome }}"
      loop: "{{ clones.results }}"
      loop_control:
        label: "{{ item.item }}"
