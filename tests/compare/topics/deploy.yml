---
# No task has url, since the peer then has the host pull the image, which the simulator cannot.
module: vmware_deploy_ovf
tasks:
  - name: an OVA in check mode
    check: true
    args: &app {ova: OVA, name: app, datastore: LocalDS_0, networks: {Management: VM Network}}
  - name: an OVA
    args: *app
    differs: &marked [instance.advanced_settings.settle.deployment, vm.config.extraConfig]
  - name: the same OVA again
    args: *app
    differs: *marked
  - name: an OVF, placed and left off
    args: &placed
      <<: *app
      ova: OVF
      name: placed
      folder: /DC0/vm/prod
      cluster: DC0_C0
      resource_pool: gold
      datastore: LocalDS_1
      disk_provisioning: thick
      deployment_option: large
      networks: {Management: DC0_DVPG0}
      power_on: false
    differs: *marked
  - name: power on a VM that is there
    args: {<<: *placed, power_on: true}
    differs: *marked
  - name: properties, on one host
    args: {<<: *app, name: set, esxi_hostname: DC0_C0_H0, properties: {hostname: true, tier: paid}, enable_hidden_properties: true, inject_ovf_env: true}
    differs: [instance.advanced_settings.guestinfo.ovfEnv, instance.advanced_settings.settle.deployment, vm.config.extraConfig]
  - name: the image's own name
    args: {<<: *app, name: null}
    differs: *marked
  - name: that name again, without duplicates
    args: {<<: *app, name: null, allow_duplicates: false}
    differs: *marked
  - name: a warning that is to fail
    args: {<<: *app, name: warned, properties: {nope: x}, fail_on_spec_warnings: true}
  - name: a missing datastore
    args: {<<: *app, name: lost, datastore: nope}
  - name: a missing network
    args: {<<: *app, name: lost, networks: {Management: nope}}
  - name: a missing file
    args: {<<: *app, name: lost, ova: /no/such.ova}
  - name: a damaged disk
    args: {<<: *app, name: damaged, ova: DAMAGED}
    differs: [changed, failed, instance, properties, sent.PowerOnVM_Task, upload, vm]
  - name: the name of a VM that was not deployed
    args: {<<: *app, name: taken}
    differs: [changed, instance, sent.PowerOnVM_Task, vm]
