---
module: k8s
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: old-a, labels: {age: old}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: old-b, labels: {age: old}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: kept, labels: {age: new}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [lab.test/hold]}}
  - {apiVersion: v1, kind: Secret, metadata: {name: first}}
  - {apiVersion: v1, kind: Secret, metadata: {name: second}}
tasks:
  - name: create in check mode
    check: true
    args: &settings
      definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1", b: "2"}}
  - name: create
    diff: true
    args: *settings
  - name: the same again
    args: *settings
  - name: patch one key and remove another
    diff: true
    args: {kind: ConfigMap, name: settings, resource_definition: {data: {a: "3", b: null}}}
    differs: [diff.before.metadata.managedFields, diff.after.metadata.managedFields]
    because: A diff leaves out managedFields.
  - name: replace
    args: {api_version: v1, kind: ConfigMap, name: settings, force: true, inline: {data: {c: "4"}}}
  - name: patch what exists
    args: {kind: ConfigMap, name: settings, state: patched, merge_type: [merge], definition: {metadata: {labels: {tier: gold}}}}
  - name: patch what is missing
    args: {kind: ConfigMap, name: missing, state: patched, definition: {data: {a: "1"}}}
  - name: hide fields
    args: {kind: ConfigMap, name: settings, hidden_fields: [metadata.managedFields, "metadata.labels[tier]"]}
  - name: write a hidden field
    args: {kind: ConfigMap, name: settings, hidden_fields: [data, metadata.managedFields], definition: {data: {c: "5"}}}
    differs: [changed]
    because: A write to a hidden field is a change.
  - name: delete with preconditions
    args:
      kind: ConfigMap
      name: settings
      state: absent
      delete_options:
        propagationPolicy: Background
        gracePeriodSeconds: 5
        preconditions: {uid: "{{ result.result.metadata.uid }}", resourceVersion: "{{ result.result.metadata.resourceVersion }}"}
  - name: delete what is missing
    args: {kind: ConfigMap, name: settings, state: absent}
  - name: delete with a precondition that fails
    fails: true
    args: {kind: ConfigMap, name: kept, state: absent, delete_options: {preconditions: {uid: other}}}
  - name: delete by label
    args: {kind: ConfigMap, state: absent, label_selectors: [age=old]}
  - name: delete by a name whose labels do not match
    args: {kind: ConfigMap, name: kept, state: absent, label_selectors: [age=old]}
    differs: [changed, result, state.configmaps/kept]
    because: An object that the selector does not match stays.
  - name: delete all of a kind
    args: {kind: Secret, state: absent, delete_all: true}
  - name: delete what a finalizer holds
    args: &held {kind: ConfigMap, name: held, state: absent}
  - name: delete it again
    args: *held
    differs: [changed]
    because: An object that is already being deleted is no change.
  - name: generate a name
    args: {kind: ConfigMap, generate_name: made-}
  - name: append a hash
    args: {kind: ConfigMap, name: x, append_hash: true, definition: {data: {a: "1"}}}
  - name: a Secret
    args: {kind: Secret, name: login, definition: {stringData: {password: first-value}}}
  - name: a Secret's diff
    diff: true
    args: {kind: Secret, name: login, hidden_fields: [metadata.managedFields], definition: {stringData: {password: second-value}}}
    differs: [diff.before.data.password, diff.after.data.password]
    because: A diff never shows a Secret's values.
  - name: a namespace
    args: {kind: Namespace, name: made-by-a-task, namespace: null}
  - name: a name that the server refuses
    fails: true
    args: {kind: ConfigMap, name: Not_A_Name}
  - name: an unknown kind
    fails: true
    args: {kind: Nothing, name: a}
