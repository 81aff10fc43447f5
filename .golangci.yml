version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      # Imports go module, shared part, client, runtime. The lists say what each layer may take from this project.
      rules:
        runtime:
          files: ["**/pkg/ansible/*.go", "**/pkg/wait/*.go", "**/pkg/web/*.go", "**/pkg/runlog/*.go", "**/pkg/phrase/*.go", "!$test"]
          list-mode: lax
          allow: [settle/pkg/wait, settle/pkg/runlog, settle/pkg/phrase, settle/pkg/internal/pattern, settle/pkg/internal/kept]
          deny: [{pkg: settle/, desc: the runtime knows no system}]
        clients:
          files: ["**/pkg/kube/*.go", "**/pkg/vsphere/*.go", "**/pkg/openstack/*.go", "**/pkg/ceph/*.go", "!$test"]
          list-mode: lax
          allow: [settle/pkg/ansible, settle/pkg/wait, settle/pkg/web, settle/pkg/runlog, settle/pkg/phrase, settle/pkg/internal/pattern, settle/pkg/internal/kept]
          deny: [{pkg: settle/, desc: a client imports only the runtime}]
        modules and shared parts:
          files: ["**/pkg/*/*/**", "**/pkg/rook/*.go", "!$test"]
          list-mode: lax
          allow:
            - settle/pkg/ansible
            - settle/pkg/wait
            - settle/pkg/web
            - settle/pkg/runlog
            - settle/pkg/phrase
            - settle/pkg/internal/
            - settle/internal/
            - settle/pkg/ceph$
            - settle/pkg/kube$
            - settle/pkg/kube/internal/
            - settle/pkg/openstack$
            - settle/pkg/openstack/internal/
            - settle/pkg/rook$
            - settle/pkg/rook/internal/
            - settle/pkg/vsphere$
            - settle/pkg/vsphere/internal/
          deny: [{pkg: settle/, desc: only the catalog imports a module}]
        strict simulator:
          files: ["**/tests/lab/vspherelab/strict/**"]
          list-mode: lax
          allow: [settle/tests/]
          deny: [{pkg: settle/, desc: the simulator must not learn what is true from the product}]
    staticcheck:
      # Errors become the msg that an operator reads, so they may start with a name or hold two sentences.
      checks: [all, -ST1005]
    revive:
      enable-default-rules: true
      rules:
        - name: error-strings
          disabled: true
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
