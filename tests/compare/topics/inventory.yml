---
# Each task's args are an inventory file.
tasks:
  - name: the defaults
  - name: paths, and snake case
    args: {with_path: true, with_sanitized_property_name: true}
  - name: a path with a start, and flat variables only
    args: {with_path: lab, with_nested_properties: false}
  - name: constructed names, variables and groups
    args:
      hostnames: [guest.hostName, name]
      filters: [not config.template, missing.key | default(1) == 1]
      compose: {ansible_host: guest.ipAddress, cpus: config.hardware.numCPU, name: "'composed'"}
      groups: {running: summary.runtime.powerState == 'poweredOn'}
      keyed_groups: [{key: owner, prefix: owner, parent_group: owners}]
  - name: a filter that cannot be evaluated for a VM
    args: {hostnames: [name], properties: [name, customValue], filters: [name != "db", owner == "ops"], keyed_groups: []}
    differs:
      # The peer lets such a VM pass.
      - inventory._meta.hostvars.golden
      - inventory.ungrouped.hosts
  - name: subproperties, references and lists
    args:
      properties: [config.name, config.uuid, datastore, runtime.host, runtime.bootTime, guest.net, config.extraConfig]
      subproperties: [{property: summary.runtime.host, subelements: [name, parent.name, summary.hardware.memorySize]}]
  - name: resources
    args:
      resources:
        - datacenter: [DC0]
          resources: [{folder: [deep, none]}, {compute_resource: [DC0_C0], resources: [{resource_pool: [gold]}]}]
  - name: a host's VMs
    args: {resources: [{host_system: [DC0_C0_H0]}]}
  - name: all properties
    args: {properties: [all, customValue], enable_backward_compatibility: false, hostnames: [name], resources: [{folder: [test]}]}
    differs:
      # The peer makes it empty for a VM with no address.
      - inventory._meta.hostvars.db.ansible_host
      # The peer gives the name of a Python class.
      - inventory._meta.hostvars.db.availableField.0.type
      # The peer's pyVmomi has these members, and the API's reference has not.
      - inventory._meta.hostvars.db.capability.canConnectUSBDevices
      - inventory._meta.hostvars.db.capability.messageBusSupported
      - inventory._meta.hostvars.db.capability.settingDisplayTopologyModesSupported
      - inventory._meta.hostvars.db.capability.toolsRebootPredictSupported
      - inventory._meta.hostvars.db.capability.vmfsNativeSnapshotSupported
      - inventory._meta.hostvars.db.config.tools.upgradeRebootPredict
      - inventory._meta.hostvars.db.guest.powerPolicy
      - inventory._meta.hostvars.db.guest.toolsUpdateStatus
      # The simulator sends these empty, and the lab hides that from pyVmomi, which would refuse it.
      - inventory._meta.hostvars.db.runtime.faultToleranceState
      - inventory._meta.hostvars.db.runtime.recordReplayState
      - inventory._meta.hostvars.db.summary.runtime.faultToleranceState
      - inventory._meta.hostvars.db.summary.runtime.recordReplayState
