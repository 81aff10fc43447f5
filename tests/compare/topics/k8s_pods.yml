---
# The lab's containers are plain processes, so the folder pod/ stands for a container's own files.
files:
  here/one.txt: "one\n"
  here/tree/a.txt: a
  here/tree/deep/b.txt: b
  pod/report.txt: "report\n"
  pod/logs/x.log: x
  pod/logs/old/y.log: "y"
given:
  - apiVersion: v1
    kind: Pod
    metadata: {name: pair}
    spec:
      containers:
        - {name: first, image: app, env: [{name: WHO, value: first}], command: [sh, -c, "echo one; echo two; echo three; exec sleep 3600"]}
        - {name: second, image: app, env: [{name: WHO, value: second}], command: [sh, -c, "echo other; exec sleep 3600"]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: restarted}
    spec:
      containers:
        - {name: main, image: app, command: [sh, -c, "if [ -e ran ]; then echo now; exec sleep 3600; fi; touch ran; echo before; exit 1"]}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app, command: [sh, -c, "echo serving; exec sleep 3600"]}]}}
tasks:
  - name: run a command
    module: k8s_exec
    args: {pod: pair, command: "sh -c 'echo $WHO; echo \"two words\" >&2'"}
  - name: run it in another container
    module: k8s_exec
    args: {pod: pair, container: second, command: printenv WHO}
  - name: a command that fails
    module: k8s_exec
    fails: true
    args: {pod: pair, command: sh -c 'echo no; exit 3'}
  - name: a command in check mode
    module: k8s_exec
    check: true
    args: {pod: pair, command: "touch {{ dir }}/pod/touched"}
    differs: [state.files/pod/touched]
    because: Check mode runs no command.
  - name: a command in a missing pod
    module: k8s_exec
    fails: true
    args: {pod: missing, command: "true"}

  - name: a container's log
    module: k8s_log
    args: {name: pair, container: first, since_seconds: "3600"}
  - name: its last lines
    module: k8s_log
    args: {name: pair, container: first, tail_lines: 2}
  - name: none of its lines
    module: k8s_log
    args: {name: pair, container: first, tail_lines: 0}
    differs: [log]
    because: tail_lines 0 gives no lines, where the peer gives all.
  - name: the logs of all containers
    module: k8s_log
    args: {name: pair, all_containers: true}
  - name: a Deployment's log
    module: k8s_log
    args: {api_version: apps/v1, kind: Deployment, name: web}
  - name: a log by label
    module: k8s_log
    args: {label_selectors: [app=web]}
  - name: the log before a restart
    module: k8s_log
    args: {name: restarted, previous: true}
  - name: the log of a missing pod
    module: k8s_log
    fails: true
    args: {name: missing}

  - name: copy a file to a pod
    module: k8s_cp
    args: &copy {pod: pair, container: first, local_path: "{{ dir }}/here/one.txt", remote_path: "{{ dir }}/pod/one.txt"}
    differs: [result]
    because: &words The sentence is in our own words.
  - name: copy a folder to a pod
    module: k8s_cp
    args: {<<: *copy, state: to_pod, local_path: "{{ dir }}/here/tree", remote_path: "{{ dir }}/pod", no_preserve: true}
    differs: [result]
    because: *words
  - name: copy content to a pod
    module: k8s_cp
    args: {<<: *copy, local_path: null, content: "some text\n", remote_path: "{{ dir }}/pod/content.txt"}
    differs: [result]
    because: *words
  - name: copy a file from a pod
    module: k8s_cp
    args: &fetch {<<: *copy, state: from_pod, remote_path: "{{ dir }}/pod/report.txt", local_path: "{{ dir }}/here/report.txt"}
    differs: [result, state.files/here/report.txt.mode]
    because: &modes The sentence is in our own words, and a private file stays private, where the peer gives the umask's mode.
  - name: copy a folder from a pod
    module: k8s_cp
    args: {<<: *fetch, remote_path: "{{ dir }}/pod/logs", local_path: "{{ dir }}/here"}
    differs:
      - result
      - state.files/here/logs.mode
      - state.files/here/logs/x.log.mode
      - state.files/here/logs/old.mode
      - state.files/here/logs/old/y.log.mode
    because: *modes
  - name: copy a missing file
    module: k8s_cp
    fails: true
    args: {<<: *fetch, remote_path: "{{ dir }}/pod/missing"}
  - name: copy with no container named
    module: k8s_cp
    fails: true
    args: {<<: *copy, container: null}
