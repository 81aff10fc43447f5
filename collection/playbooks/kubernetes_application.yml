---
# ansible-playbook settle.infra.kubernetes_application -e kubeconfig=PATH -e database_password=TEXT
- name: Deploy an application, and wait until it serves
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.k8s:
      kubeconfig: "{{ kubeconfig }}"
  vars:
    app_namespace: shop
    app_image: nginx:1.27
    app_environment:
      - configMapRef:
          name: settings
      - secretRef:
          name: database
  tasks:
    - name: Make the namespace
      settle.infra.k8s:
        kind: Namespace
        name: "{{ app_namespace }}"

    - name: Store the settings and the password, which no diff or message shows
      settle.infra.k8s:
        namespace: "{{ app_namespace }}"
        definition:
          - apiVersion: v1
            kind: ConfigMap
            metadata:
              name: settings
            data:
              DATABASE: orders
          - apiVersion: v1
            kind: Secret
            metadata:
              name: database
            stringData:
              PASSWORD: "{{ database_password }}"

    - name: Run the migration to its end
      settle.infra.k8s:
        namespace: "{{ app_namespace }}"
        wait: true
        definition:
          apiVersion: batch/v1
          kind: Job
          metadata:
            name: migrate
          spec:
            template:
              spec:
                restartPolicy: Never
                containers:
                  - name: migrate
                    image: busybox:1.36
                    command: [sh, -c, 'echo "migrated $DATABASE"']
                    envFrom: "{{ app_environment }}"

    - name: Roll out the web servers and their Service
      settle.infra.k8s:
        namespace: "{{ app_namespace }}"
        wait: true
        definition:
          - apiVersion: apps/v1
            kind: Deployment
            metadata:
              name: web
            spec:
              replicas: 2
              selector:
                matchLabels:
                  app: web
              template:
                metadata:
                  labels:
                    app: web
                spec:
                  containers:
                    - name: web
                      image: "{{ app_image }}"
                      envFrom: "{{ app_environment }}"
          - apiVersion: v1
            kind: Service
            metadata:
              name: web
            spec:
              selector:
                app: web
              ports:
                - port: 80

    - name: See what a failed rollout looks like
      when: show_failure | default(false) | bool
      block:
        - name: Roll out a tag that does not exist
          settle.infra.k8s_json_patch:
            kind: Deployment
            namespace: "{{ app_namespace }}"
            name: web
            patch:
              - op: replace
                path: /spec/template/spec/containers/0/image
                value: nginx:missing
            wait: true
            wait_timeout: 10
      rescue:
        - name: Show the diagnosis, and that the Deployment was changed all the same
          ansible.builtin.debug:
            msg:
              - "{{ ansible_failed_result.msg }}"
              - "cause={{ ansible_failed_result.diagnosis.cause }} op={{ ansible_failed_result.op }} changed={{ ansible_failed_result.changed }}"

        - name: Roll back
          settle.infra.k8s:
            kind: Deployment
            namespace: "{{ app_namespace }}"
            name: web
            state: patched
            wait: true
            definition:
              spec:
                template:
                  spec:
                    containers:
                      - name: web
                        image: "{{ app_image }}"

    - name: Read the Deployment back
      settle.infra.k8s_info:
        kind: Deployment
        namespace: "{{ app_namespace }}"
        name: web
      register: web

    - name: Read the migration's log
      settle.infra.k8s_log:
        api_version: batch/v1
        kind: Job
        namespace: "{{ app_namespace }}"
        name: migrate
      register: migration

    - name: Show what runs
      ansible.builtin.debug:
        msg:
          - "ready={{ web.resources[0].status.readyReplicas }} image={{ web.resources[0].spec.template.spec.containers[0].image }}"
          - "{{ migration.log | trim }}"
