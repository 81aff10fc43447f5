package rook

// CephNote says how each Rook module reaches Ceph.
const CephNote = "# Reaching Ceph\nThe toolbox is a ready pod with the label `app=rook-ceph-tools`, and the operator one with `app=rook-ceph-operator`. `ceph_via: local` uses the host's `CEPH_CONF`, `CEPH_ARGS` or `/etc/ceph`, and `none` never runs `ceph`. The command runs with no shell, for 30 seconds at most. While the CephCluster's status has no fsid, the module compares with the one in an OSD's Deployment. To run a command in a pod, the path to the API server must carry WebSockets, and of `proxy_headers` only `proxy_basic_auth` is sent."

// OutageNote is for the modules that wait for Ceph's answers.
const OutageNote = "# Outages during a wait for Ceph\nA wait goes on while the API server is away or busy, the toolbox is being replaced, or the monitors do not answer. Any other error ends the task at once, such as an untrusted certificate, a 403, a key that Ceph refuses or an unreadable reply. So that a time-out has a cause to report, a wait's first and last look may overrun its deadline: by 5 seconds if the API server is frozen, and by 30 each if only Ceph or pod exec is slow."

// StretchNote says which clusters count as stretched, and why that matters.
const StretchNote = "A stretch cluster has zones in `spec.mon.stretchCluster`, or a pool whose `peering_crush_bucket_count` is not 0. Ceph's ok-to-stop counts copies and not zones, so it would let both copies of one zone stop, and their PGs would become inactive."
