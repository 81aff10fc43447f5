---
module: vcenter_folder
tasks:
  - name: a folder in check mode
    check: true
    args: {folder_name: shop}
    differs: [result.path]
  - name: a folder
    args: {folder_name: shop}
  - name: the same folder again
    args: {folder_name: shop}
  - name: a folder in a folder
    args: {parent_folder: shop, folder_name: staging}
  - name: that folder again
    args: {parent_folder: shop, folder_name: staging}
    differs: [result.path]
  - name: a folder under a path
    args: {parent_folder: shop/staging, folder_name: front}
  - name: a name that only a deeper folder has
    args: {folder_name: staging}
    differs: [changed, folder, result.path]
  - name: a folder of hosts
    args: {folder_name: racks, folder_type: host}
  - name: a folder of datastores
    args: {folder_name: fast, folder_type: datastore}
  - name: a folder of networks
    args: {folder_name: dmz, folder_type: network}
  - name: a missing parent
    args: {parent_folder: nope, folder_name: x}
  - name: a missing datacenter
    args: {datacenter: nope, folder_name: x}
  - name: the name of a VM
    args: {folder_name: taken}
    differs: [failed]
  - name: remove a folder in check mode
    check: true
    args: {folder_name: racks, folder_type: host, state: absent}
  - name: remove a folder
    args: {folder_name: racks, folder_type: host, state: absent}
  - name: remove a missing folder
    args: {folder_name: racks, folder_type: host, state: absent}
  - name: remove under a missing parent
    args: {parent_folder: nope, folder_name: x, state: absent}
    differs: [failed]
  - name: remove by a name that only a deeper folder has
    args: {folder_name: front, state: absent}
    differs: [changed, folder]
  - name: remove a folder of folders
    args: {folder_name: shop, state: absent}
  - name: remove a folder that holds a VM
    args: {folder_name: held, state: absent}
    differs: [changed, failed, folder]
  - name: remove such a folder by force
    args: {folder_name: forced, state: absent}
    ours: {force: true}
