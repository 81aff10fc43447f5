---
lacks:
  k8s_taint.taints.key optional: A taint with no key is refused, since no node can have one.
nodes: [tainted]
files:
  web.yml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: k8s-edits}}"
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}
  - &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, labels: {tier: front}}
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {nodeName: node0, containers: [{name: main, image: app}]}}
  - <<: *web
    metadata: {name: shop, labels: {tier: front}}
    spec:
      selector: {matchLabels: {app: shop}}
      template: {metadata: {labels: {app: shop}}, spec: {nodeName: node0, containers: [{name: main, image: app}]}}
tasks:
  - name: a JSON patch in check mode
    module: k8s_json_patch
    check: true
    args: &add {api_version: v1, kind: ConfigMap, name: settings, patch: [{op: add, path: /data/b, value: "2"}]}
  - name: a JSON patch
    module: k8s_json_patch
    diff: true
    args: *add
    differs: [diff.before.metadata.managedFields, diff.after.metadata.managedFields]
    because: A diff leaves out managedFields.
  - name: the same patch, with hidden fields
    module: k8s_json_patch
    args: {<<: *add, hidden_fields: [metadata.managedFields]}
  - name: remove a missing path
    module: k8s_json_patch
    fails: true
    args: {<<: *add, patch: [{op: remove, path: /data/missing}]}
  - name: patch a missing object
    module: k8s_json_patch
    fails: true
    args: {<<: *add, name: missing}
  - name: patch and wait
    module: k8s_json_patch
    args:
      kind: Deployment
      name: web
      patch: [{op: add, path: /metadata/labels/patched, value: "yes"}]
      wait: true
      wait_sleep: 1
      wait_timeout: 30
      wait_condition: {type: Available, status: "True", reason: MinimumReplicasAvailable}

  - name: scale in check mode
    module: k8s_scale
    check: true
    args: &two {api_version: apps/v1, kind: Deployment, name: web, replicas: 2, wait_sleep: 1, wait_timeout: 30}
  - name: scale
    module: k8s_scale
    args: {<<: *two, current_replicas: 1}
  - name: scale to what it has
    module: k8s_scale
    args: {src: "{{ dir }}/web.yml", replicas: 2}
  - name: scale from another count
    module: k8s_scale
    args: {<<: *two, replicas: 3, current_replicas: 5}
  - name: scale from another version
    module: k8s_scale
    args: {definition: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}, replicas: 3, resource_version: "1"}
  - name: scale by label
    module: k8s_scale
    args: {<<: *two, name: null, replicas: 3, label_selectors: [tier=front], continue_on_error: true}
  - name: scale what is missing
    module: k8s_scale
    fails: true
    args: {<<: *two, name: missing, wait: false}

  - name: taint in check mode
    module: k8s_taint
    check: true
    args: &taints
      name: tainted
      taints: [{key: a, value: "1", effect: NoSchedule}, {key: b, effect: PreferNoSchedule}, {key: c, effect: NoExecute}]
    differs: [result]
    because: &always The result is always the node, where the peer gives {}.
  - name: taint
    module: k8s_taint
    args: *taints
    differs: &spelling
      - result.api
      - result.metadata
      - result.status
      - result.spec.config_source
      - result.spec.external_id
      - result.spec.pod_cid
      - result.spec.provider_id
      - result.spec.unschedulable
      - result.spec.taints.0.time_added
      - result.spec.taints.1.time_added
      - result.spec.taints.1.value
      - result.spec.taints.2.time_added
      - result.spec.taints.2.value
    because: &spelt The node is as the API gives it, where the peer has snake_case keys, and nulls for what is not set.
  - name: the same taints again
    module: k8s_taint
    args: *taints
    differs: *spelling
    because: *spelt
  - name: remove a taint by its key
    module: k8s_taint
    args: {name: tainted, state: absent, taints: [{key: c}]}
    differs: [result]
    because: *always
  - name: replace the taints by one of them
    module: k8s_taint
    args: {name: tainted, replace: true, taints: [{key: a, value: "1", effect: NoSchedule}]}
    differs: [changed, result.api, result.metadata, result.spec, result.status, state.nodes/tainted.spec.taints.1]
    because: replace removes the other taints even if none is new, and the node is as the API gives it.
