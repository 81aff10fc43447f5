---
module: k8s_drain
nodes: [mixed, guarded]
given:
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec: &mixed {nodeSelector: {kubernetes.io/hostname: mixed}, containers: &containers [{name: main, image: app}]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {<<: *mixed, volumes: [{name: scratch, emptyDir: {}}]}}
  - {apiVersion: v1, kind: Pod, metadata: {name: solo}, spec: *mixed}
  - {apiVersion: v1, kind: Pod, metadata: {name: done}, spec: {<<: *mixed, restartPolicy: Never}}
  - {apiVersion: v1, kind: Pod, metadata: {name: picked, labels: {app: picked}}, spec: *mixed}
  - {apiVersion: v1, kind: Pod, metadata: {name: held, labels: {app: held}}, spec: &guarded {nodeName: guarded, containers: *containers}}
  - {apiVersion: v1, kind: Pod, metadata: {name: slow, labels: {app: slow}, annotations: {lab.test/stop-after: never}}, spec: *guarded}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: guard}, spec: {minAvailable: 1, selector: {matchLabels: {app: held}}}}
tasks:
  - name: cordon
    args: {name: mixed, state: cordon}
    differs: &sentence [result]
    because: &words The sentence is in our own words.
  - name: uncordon
    args: {name: mixed, state: uncordon}
    differs: *sentence
    because: *words
  - name: a missing node
    fails: true
    args: {name: missing}
  - name: a drain that lacks options
    fails: true
    args: {name: mixed}
  - name: a drain in check mode
    check: true
    args: &all
      name: mixed
      delete_options: {force: true, ignore_daemonsets: true, delete_emptydir_data: true, wait_timeout: 0, wait_sleep: 1}
    differs: [changed, skipped]
    because: Check mode predicts the drain, where the peer skips the task.
  - name: drain by a selector
    args: {<<: *all, pod_selectors: [app=picked]}
    differs: *sentence
    because: *words
  - name: drain
    args: *all
    differs: *sentence
    because: *words
  - name: drain again
    args: *all
    differs: *sentence
    because: *words
  - name: a budget that never allows
    fails: true
    args: {name: guarded, label_selectors: [app=held], delete_options: {force: true, wait_timeout: 1}}
    differs: [changed]
    because: The cordon of a drain that fails is a change.
  - name: delete past the budget
    args: {name: guarded, pod_selectors: [app=held], delete_options: {force: true, disable_eviction: true, wait_timeout: 30, wait_sleep: 1}}
    differs: *sentence
    because: *words
  - name: a pod that outlasts the wait
    args: {name: guarded, delete_options: {force: true, terminate_grace_period: 500, wait_timeout: 1, wait_sleep: 1}}
    differs: [failed, result]
    because: A time-out fails.
  - name: a grace period of zero
    args: {name: guarded, delete_options: {force: true, terminate_grace_period: 0}}
    differs: [result, state.pods/slow]
    because: A grace period of 0 is sent, where the peer drops it.
