---
# UUID stands for that of /DC0/vm/web.
module: vmware_guest_snapshot
lacks:
  vmware_guest_snapshot.name_match default first: Left out, two VMs of one name are an error.
tasks:
  - name: list no snapshots
    module: vmware_guest_snapshot_info
    args: {uuid: UUID}
  - name: revert with no snapshots
    args: {uuid: UUID, state: revert, snapshot_name: a}
  - name: take a quiesced snapshot
    args: {name: web, folder: /DC0/vm/, snapshot_name: a, description: first, quiesce: true}
  - name: take the same snapshot again
    args: {uuid: UUID, snapshot_name: a}
  - name: take a snapshot with memory
    args: {uuid: UUID, snapshot_name: 50% b/c, memory_dump: true}
  - name: rename a snapshot
    args: {uuid: UUID, snapshot_name: 50% b/c, new_snapshot_name: b, new_description: second}
  - name: give a snapshot the description that it has
    args: {uuid: UUID, snapshot_name: b, new_description: second}
    differs: [changed, renamed]
  - name: take a third snapshot
    args: {uuid: UUID, snapshot_name: 3}
  - name: list the snapshots
    module: vmware_guest_snapshot_info
    args: {name: web, folder: /DC0/vm}
  - name: revert by id
    args: {uuid: UUID, state: revert, snapshot_id: 2}
  - name: revert to a snapshot without memory
    args: {uuid: UUID, state: revert, snapshot_name: a}
  - name: revert to a snapshot that does not exist
    args: {uuid: UUID, state: revert, snapshot_name: z}
    differs: [failed]
  - name: remove a snapshot that does not exist
    args: {uuid: UUID, state: absent, snapshot_name: z}
  - name: remove a snapshot with its children
    args: {uuid: UUID, state: absent, snapshot_name: b, remove_children: true}
  - name: remove all snapshots
    args: {uuid: UUID, state: remove_all}
  - name: remove all of no snapshots
    args: {uuid: UUID, state: remove_all}
    differs: [changed]
  - name: the snapshots of a missing VM
    module: vmware_guest_snapshot_info
    args: {name: missing, folder: /DC0/vm}
  - name: remove one of two snapshots of one name
    args: {name: twins, folder: /DC0/vm, state: absent, snapshot_name: a}
    differs: [changed, failed, snapshot_results, twins.snapshots]
