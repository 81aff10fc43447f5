---
module: vsphere_copy
tasks:
  - name: a file in check mode
    check: true
    args: &file {hostname: "HOST:PORT", src: FIRST, datastore: LocalDS_0, path: up/a.iso}
    differs: [changed, reason, status, url]
  - name: a file
    args: *file
  - name: the same file again
    args: *file
    differs: [changed]
  - name: the same file by force
    args: *file
    ours: {force: true}
  - name: other content
    args: {<<: *file, src: SECOND}
  - name: an empty file with an odd name
    args: {<<: *file, src: EMPTY, path: "/up/new/a b+c&ü.iso"}
  - name: a streamed disk
    args: {<<: *file, path: up/a.vmdk, diskformat: StreamVmdk}
  - name: a missing source
    args: {<<: *file, src: /no/such.iso}
  - name: a missing datastore
    args: {<<: *file, datastore: nope}
