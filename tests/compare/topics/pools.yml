---
module: vmware_resource_pool
tasks:
  - name: a pool in check mode
    check: true
    args: &gold {cluster: DC0_C0, resource_pool: gold}
    differs: [resource_pool_config.name]
  - name: a pool
    args: *gold
  - name: the same pool again
    args: *gold
  - name: change every setting
    args: &tuned
      <<: *gold
      cpu_shares: custom
      cpu_allocation_shares: 1234
      cpu_limit: 2000
      cpu_reservation: 100
      cpu_expandable_reservations: false
      mem_shares: high
      mem_limit: 4096
      mem_reservation: 256
      mem_expandable_reservations: false
  - name: the same settings again
    args: *tuned
  - name: a reservation of zero
    args: {<<: *tuned, cpu_reservation: 0}
    differs: [changed, pool, resource_pool_config.cpuAllocation.reservation]
  - name: settings that are left out
    args: *gold
    differs: [changed, pool, resource_pool_config]
  - name: a number of shares without custom
    args: {cluster: DC0_C0, resource_pool: counted, cpu_allocation_shares: 7}
    differs: [pool, resource_pool_config.cpuAllocation.shares]
  - name: a number of shares beside another level
    args: {cluster: DC0_C0, resource_pool: low, cpu_shares: low, cpu_allocation_shares: 7}
  - name: a limit below the reservation
    args: {cluster: DC0_C0, resource_pool: tight, cpu_limit: 1, cpu_reservation: 2}
  - name: a pool in a pool
    args: {parent_resource_pool: shop, resource_pool: web}
  - name: a host in a cluster
    args: {esxi_hostname: DC0_C0_H0, resource_pool: x}
  - name: a missing parent
    args: {parent_resource_pool: nope, resource_pool: x}
  - name: a missing parent in check mode
    check: true
    args: {parent_resource_pool: nope, resource_pool: x}
    differs: [changed, failed, resource_pool_config.name]
  - name: a parent that several pools fit
    args: {parent_resource_pool: twin, resource_pool: anywhere}
    differs: [changed, failed, pool, resource_pool_config]
  - name: a name that only a deeper pool has
    args: {cluster: DC0_C0, resource_pool: deep}
    differs: [changed, pool]
  - name: a name with a slash
    args: {cluster: DC0_C0, resource_pool: a/b}
    differs: [changed, failed, resource_pool_config]
  - name: remove a pool
    args: {cluster: DC0_C0, resource_pool: low, state: absent}
  - name: remove a missing pool
    args: {cluster: DC0_C0, resource_pool: low, state: absent}
  - name: remove under a missing parent
    args: {parent_resource_pool: nope, resource_pool: x, state: absent}
    differs: [failed, resource_pool_config.name]
  - name: remove by a name that only a deeper pool has
    args: {cluster: DC0_C0, resource_pool: deeper, state: absent}
    differs: [changed, pool, resource_pool_config]
  - name: remove a pool that holds a pool
    args: {cluster: DC0_C0, resource_pool: outer, state: absent}
    differs: [changed, failed, pool]
  - name: remove a pool that holds a vApp by force
    args: {cluster: DC0_C0, resource_pool: held, state: absent}
    ours: {force: true}
  - name: remove a vApp in check mode
    check: true
    args: {cluster: DC0_C0, resource_pool: app, state: absent}
    differs: [changed, failed]
