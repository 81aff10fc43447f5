---
module: k8s
tasks:
  - name: apply a new object
    args: &applied {kind: ConfigMap, name: applied, apply: true, definition: {data: {a: "1", b: "<2>"}}}
  - name: apply it again
    args: *applied
  - name: apply without a key in check mode
    check: true
    args: &fewer {<<: *applied, definition: {data: {a: "1"}}}
  - name: apply without a key
    diff: true
    args: *fewer
    differs: [diff.before.metadata.managedFields, diff.after.metadata.managedFields]
    because: A diff leaves out managedFields.
  - name: apply on the server
    args: &served {kind: ConfigMap, name: served, apply: true, server_side_apply: {field_manager: first}, definition: {data: {a: "1"}}}
  - name: a conflict with another manager
    fails: true
    args: &rival {<<: *served, server_side_apply: {field_manager: second}, definition: {data: {a: "2"}}}
  - name: force the conflict
    args: {<<: *rival, server_side_apply: {field_manager: second, force_conflicts: true}}
  - name: apply a port for two protocols
    args: &dns
      kind: Service
      name: dns
      apply: true
      definition: {spec: {ports: [{name: tcp, port: 53, protocol: TCP}, {name: udp, port: 53, protocol: UDP}]}}
  - name: apply those ports again
    args: *dns
    differs:
      - changed
      - result.spec.ports
      - result.metadata.managedFields.0.fieldsV1.f:spec.f:ports
      - state.services/dns.spec.ports
      - state.services/dns.metadata.managedFields.0.fieldsV1.f:spec.f:ports
    because: Both ports stay, where the peer deletes one.
  - name: wait for a Deployment, named without its group
    args: &web
      kind: Deployment
      name: web
      wait: true
      wait_sleep: 1
      wait_timeout: 60
      definition:
        spec:
          selector: {matchLabels: {app: web}}
          template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: "app:1"}, {name: helper, image: "app:1"}]}}
  - name: change one of its containers
    args:
      <<: *web
      version: apps/v1
      merge_type: [strategic-merge]
      definition: {spec: {template: {spec: {containers: [{name: main, image: "app:2"}]}}}}
  - name: wait for it to go
    args: {kind: Deployment, name: web, state: absent, wait: true, wait_sleep: 1}
  - name: wait for a condition that is false
    args:
      kind: Pod
      name: unready
      wait: true
      wait_sleep: 1
      wait_condition: {type: PodScheduled, status: "False"}
      definition: {spec: {nodeSelector: {pool: none}, automountServiceAccountToken: false, containers: [{name: main, image: app}]}}
  - name: a wait that times out
    fails: true
    args: {kind: ConfigMap, name: applied, wait: true, wait_sleep: 1, wait_timeout: 1, wait_condition: {type: Ready}}
