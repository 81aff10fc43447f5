---
module: k8s
files:
  two.yml: |
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: one, labels: {pick: "yes"}}}
    ---
    ---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: two}, immutable: no}
  served.yml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: served}}"
  plain.j2: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: plain}
    data: {sum: "{{ 1 + 2 }}"}
  marked.j2: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: marked}
    data:
      <% for key in ['a', 'b'] %>
      [[ key ]]: "{{ stays }}"
      <% endfor %>
tasks:
  - name: a file whose documents a selector picks from
    args: {src: "{{ dir }}/two.yml", label_selectors: [pick=yes]}
    differs: [result.results.1.msg]
    because: The message is in our own words.
  - name: a file of several documents
    args: {src: "{{ dir }}/two.yml"}
  - name: a URL
    args: {src: "{{ url }}/served.yml"}
  - name: a template
    args: {template: "{{ dir }}/plain.j2"}
  - name: a list of templates, one with its own markers
    args:
      template:
        - "{{ dir }}/plain.j2"
        - path: "{{ dir }}/marked.j2"
          variable_start_string: "[["
          variable_end_string: "]]"
          block_start_string: <%
          block_end_string: "%>"
          lstrip_blocks: true
  - name: a List
    args:
      definition: {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: item-a}}, {metadata: {name: item-b}}]}
  - name: text, which wins over the options
    args: {name: loses, definition: "{apiVersion: v1, kind: ConfigMap, metadata: {name: wins}}"}
  - name: a bad document after a good one
    fails: true
    args:
      definition: [{kind: ConfigMap, metadata: {name: good}}, {kind: ConfigMap, metadata: {name: Not_A_Name}}]
    differs: [changed]
    because: A failed task is changed if it has written.
  - name: go on after a bad document
    args:
      continue_on_error: true
      definition: [{kind: ConfigMap, metadata: {name: Not_A_Name}}, {kind: ConfigMap, metadata: {name: after}}]
    differs: [result.results.0.error.msg]
    because: The message is in our own words.
  - name: validate
    fails: true
    args: {kind: ConfigMap, name: valid, validate: {fail_on_error: true, strict: true, version: "1.34"}}
    differs: [changed, failed, state.configmaps/valid]
    because: The server validates, where the peer needs a further Python package.
  - name: a custom kind
    args:
      namespace: null
      wait: true
      wait_sleep: 1
      wait_condition: {type: Established, reason: InitialNamesAccepted}
      hidden_fields: [metadata.managedFields]
      definition:
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.lab.test}
        spec:
          group: lab.test
          scope: Namespaced
          names: {plural: widgets, kind: Widget}
          versions:
            - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - name: a custom object
    args: &widget {api: lab.test/v1, kind: Widget, name: knob, definition: {spec: {sizes: [1, 2]}}}
  - name: patch a custom object
    args: {<<: *widget, definition: {spec: {sizes: [3]}}}
  - name: replace a custom object
    fails: true
    args: {<<: *widget, force: true}
    differs: [changed, failed, reason, state.widgets/knob.spec.sizes, state.widgets/knob.metadata.generation]
    because: force works on a custom object.
