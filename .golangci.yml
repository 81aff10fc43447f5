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
          files: ["**/pkg/{ansible,clock,jsontree,lists,optional,pattern,phrase,plan,runlog,wait,web}/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: settle/pkg/ceph, desc: the runtime knows no system}
            - {pkg: settle/pkg/kube, desc: the runtime knows no system}
            - {pkg: settle/pkg/openstack, desc: the runtime knows no system}
            - {pkg: settle/pkg/rook, desc: the runtime knows no system}
            - {pkg: settle/pkg/vsphere, desc: the runtime knows no system}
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
