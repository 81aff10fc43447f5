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
      # Imports go module, shared part, client, runtime.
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
        clients:
          files: ["**/pkg/{ceph,kube,openstack,vsphere}/*.go", "!$test"]
          list-mode: lax
          # These read a client's settings, and so lie below it.
          allow: [settle/pkg/kube/credplugin, settle/pkg/kube/kubeconfig, settle/pkg/openstack/cloudconfig]
          deny:
            - {pkg: settle/pkg/ceph, desc: a client imports only the runtime}
            - {pkg: settle/pkg/kube, desc: a client imports only the runtime}
            - {pkg: settle/pkg/openstack, desc: a client imports only the runtime}
            - {pkg: settle/pkg/rook, desc: a client imports only the runtime}
            - {pkg: settle/pkg/vsphere, desc: a client imports only the runtime}
        shared parts:
          files: ["**/pkg/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: settle/cmd, desc: pkg knows no module}
            - {pkg: settle/modules, desc: pkg knows no module}
        modules:
          files: ["**/modules/**", "!$test"]
          list-mode: lax
          # The packages below a module. A test of the catalog holds each to its own module.
          allow:
            - settle/modules/k8s/
            - settle/modules/keystone_register/
            - settle/modules/kubevirt_datavolume/
            - settle/modules/nova_compute_drain/
            - settle/modules/rook_osd_restart/
            - settle/modules/rook_osds/
            - settle/modules/vmware_deploy_ovf/
            - settle/modules/vmware_guest/
          deny: [{pkg: settle/modules, desc: no module imports another}]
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
