---
module: k8s_info
lacks:
  k8s lookup.cluster_info own choice version: The peer knows the same two values, and takes any other as left out.
  k8s lookup.cluster_info own choice api_groups: The same.
given:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {tier: gold, topic: info}}, data: {key: one}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {tier: iron, topic: info}}, data: {key: two}}
  - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: some-value}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]}}
tasks:
  - name: one object
    args: {kind: Secret, name: login}
  - name: a missing object
    args: {kind: ConfigMap, name: missing}
  - name: by label in every namespace
    args: {kind: configmaps, namespace: null, label_selectors: [topic=info, "tier in (gold, iron)"]}
  - name: by field, with hidden fields
    args: {kind: cm, field_selectors: [metadata.name=b], hidden_fields: [metadata.managedFields, data.key]}
  - name: an unknown kind
    args: {api_version: lab.test/v9, kind: Nothing}
  - name: wait for a condition
    args:
      kind: Deployment
      name: web
      wait: true
      wait_sleep: 1
      wait_timeout: 30
      wait_condition: {type: Available, status: "True", reason: MinimumReplicasAvailable}
  - name: wait for what never comes
    args: {kind: ConfigMap, name: missing, wait: true, wait_sleep: 1, wait_timeout: 1}
    differs: [failed]
    because: A wait that finds nothing fails.
  - name: a selector that the server refuses
    args: {kind: ConfigMap, field_selectors: [spec.colour=red]}
    differs: [failed]
    because: A refused selector fails, where the peer finds nothing.
  - name: connect by host and token
    args: {kind: ConfigMap, name: a, kubeconfig: null, host: "{{ host }}", api_key: "{{ api_key }}", ca_cert: "{{ ca_cert }}", validate_certs: true}
  - name: connect by a context, as a user with no rights
    fails: true
    args: {kind: ConfigMap, name: a, context: lab, impersonate_user: nobody, impersonate_groups: [guests]}
  - name: the cluster
    module: k8s_cluster_info
    args: {invalidate_cache: true}
    differs: [apis.v1.List., version.client]
    because: The client is client-go, and the cluster serves no kind List, which the Python client adds.
  - name: look up one object
    expression: lookup('COLLECTION.k8s', kubeconfig=kubeconfig, kind='ConfigMap', namespace='k8s-info', resource_name='a')
  - name: look up a missing object
    expression: lookup('COLLECTION.k8s', kubeconfig=kubeconfig, kind='ConfigMap', namespace='k8s-info', resource_name='missing')
  - name: look up by selectors
    expression: >-
      query('COLLECTION.k8s', kubeconfig=kubeconfig, api_version='v1', kind='ConfigMap',
      label_selector='topic=info', field_selector='metadata.name!=a')
  - name: look up by a definition
    expression: >-
      lookup('COLLECTION.k8s', kubeconfig=kubeconfig,
      resource_definition={'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'name': 'b', 'namespace': 'k8s-info'} })
  - name: look up by a file
    expression: lookup('COLLECTION.k8s', kubeconfig=kubeconfig, src=dir ~ '/a.yml')
  - name: look up an unknown kind
    fails: true
    expression: lookup('COLLECTION.k8s', kubeconfig=kubeconfig, kind='Nothing')
  - name: look up the version and the groups
    expression: >-
      [lookup('COLLECTION.k8s', kubeconfig=kubeconfig, cluster_info='version'),
      query('COLLECTION.k8s', kubeconfig=kubeconfig, cluster_info='api_groups')]
  - name: the hashed names of a ConfigMap and a Secret
    expression: >-
      [{'kind': 'ConfigMap', 'metadata': {'name': 'x'}, 'data': {'b': 'é<', 'a': '1'} },
      {'kind': 'Secret', 'metadata': {'name': 'x'}, 'type': 'Opaque', 'data': {'a': 'MQ=='} }]
      | map('COLLECTION.k8s_config_resource_name') | list
  - name: the hashed name of a Secret with stringData
    expression: "{'kind': 'Secret', 'metadata': {'name': 'x'}, 'stringData': {'a': '1'} } | COLLECTION.k8s_config_resource_name"
    differs: [ansible_facts.value]
    because: stringData and binaryData count for the hash.
files:
  a.yml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: k8s-info}}"
