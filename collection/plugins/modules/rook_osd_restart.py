# SPDX-License-Identifier: Apache-2.0
# Generated from the modules' Go declarations by `make generate`. Do not edit.

DOCUMENTATION = r"""
attributes:
  check_mode:
    description: Reports what it would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows what it changes, or would change, under --diff.
    support: full
author:
  - The Settle maintainers
description:
  - Before each batch the operator must be idle, each OSD able to return to a node, every PG clean, and the batch ok to stop, all for C(settle) seconds. It then sets C(noout) on those OSDs, deletes their pods, waits until Ceph has seen each boot again, and clears the flags that it set.
  - It halts at the first OSD that does not return. It refuses to run without Ceph, and fails before any write if a pool has no copy to spare.
  - Restarts of one cluster take turns, through a lease in the CephCluster's annotation C(settle.infra/osd-restart). The lease also records the flags, so that the next run clears those of one that was killed.
module: rook_osd_restart
notes:
  - Without C(started_before) every run restarts the selection again. Give it the time of the change that calls for the restart.
  - 'Least privileges: In the cluster''s namespace: C(get), C(list) and C(patch) on cephclusters, C(list) on deployments, and C(get), C(list) and C(delete) on pods. In the whole cluster: C(list) on nodes, to hold back an OSD that could not return to its node. C(allow_unchecked_nodes) does without it, except for a node that is given by its hostname label or has no OSD pod. Optional: C(list) on events and configmaps, to tell that a pass has ended although the operator''s last status write was lost, or has failed before its first. To reach Ceph through a pod: C(list) on pods, and C(get) and C(create) on pods/exec, in that pod''s namespace.'
options:
  all:
    default: false
    description:
      - Restart every OSD.
    type: bool
  allow_unchecked_nodes:
    default: false
    description:
      - If the user may not list nodes, restart OSDs all the same. One whose node is cordoned, tainted or not ready then cannot return.
    type: bool
  api_key:
    description:
      - A bearer token. It replaces the kubeconfig's login, and its client certificate too. For a proxy that wants both, also give client_cert.
      - Left out, it is read from C(K8S_AUTH_API_KEY).
    type: str
  ca_cert:
    aliases:
      - ssl_ca_cert
    description:
      - 'A PEM file of the authorities to trust. In a task it turns verification on, unless that task has validate_certs: false.'
      - Left out, it is read from C(K8S_AUTH_CA_CERT) or C(K8S_AUTH_SSL_CA_CERT).
    type: path
  ceph_via:
    choices:
      - auto
      - toolbox
      - operator
      - local
      - none
    default: auto
    description:
      - 'Where the ceph command runs: in the toolbox pod, in the operator''s pod, or on the host that runs the task. auto tries these in that order. The cluster that answers must have the CephCluster''s fsid.'
    type: str
  client_cert:
    aliases:
      - cert_file
    description:
      - A PEM file with the client certificate. It replaces the kubeconfig's login.
      - Left out, it is read from C(K8S_AUTH_CLIENT_CERT) or C(K8S_AUTH_CERT_FILE).
    type: path
  client_key:
    aliases:
      - key_file
    description:
      - A PEM file with the client certificate's key.
      - Left out, it is read from C(K8S_AUTH_CLIENT_KEY) or C(K8S_AUTH_KEY_FILE).
    type: path
  context:
    description:
      - The kubeconfig context to use instead of the current one.
      - Left out, it is read from C(K8S_AUTH_CONTEXT).
    type: str
  device_class:
    description:
      - Restart the OSDs of this device class.
    type: str
  device_sets:
    description:
      - Restart the OSDs of these device sets.
    elements: str
    type: list
  host:
    description:
      - The API server's URL. Given with api_key, username and password, or client_cert and client_key, no kubeconfig is read.
      - Left out, it is read from C(K8S_AUTH_HOST).
    type: str
  impersonate_groups:
    description:
      - The groups to act as.
      - Left out, it is read from C(K8S_AUTH_IMPERSONATE_GROUPS).
    elements: str
    type: list
  impersonate_user:
    description:
      - The user to act as.
      - Left out, it is read from C(K8S_AUTH_IMPERSONATE_USER).
    type: str
  kubeconfig:
    description:
      - A kubeconfig's path, several paths (a list, or joined by colons), or its content. With neither this, context, nor host and credentials, the pod's service account is used, and then $KUBECONFIG or ~/.kube/config. On a local connection a path is also looked up under files/, and may be vaulted. If the task gives this or context, the K8S_AUTH variables for the host, credentials and TLS are ignored. Without context, a missing file before the one with the current context is an error.
      - Left out, it is read from C(K8S_AUTH_KUBECONFIG).
    type: raw
  lease_duration:
    default: 60
    description:
      - For how many seconds the lease outlives a run that was killed. It is renewed four times in that period.
      - At least 4.
    type: int
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  max_parallel:
    default: 1
    description:
      - The most OSDs to restart together. A batch is smaller when Ceph allows no more. In a stretch cluster it stays on one node.
      - At least 1.
    type: int
  name:
    description:
      - The CephCluster's name. Left out, it is the only one in the namespace.
    type: str
  namespace:
    default: rook-ceph
    description:
      - The CephCluster's namespace.
    type: str
  no_proxy:
    description:
      - Hosts, domains and CIDR ranges, joined by commas, that are reached without a proxy.
      - Left out, it is read from C(K8S_AUTH_NO_PROXY).
    type: str
  nodes:
    description:
      - Restart the OSDs on these nodes, by name or hostname label.
    elements: str
    type: list
  operator_namespace:
    description:
      - The namespace of the operator's pod, if it is not the CephCluster's.
    type: str
  osd_timeout:
    default: 600
    description:
      - How many seconds to wait for a batch's turn (besides settle), and again for its OSDs to return. The wait for another restart starts afresh whenever that one moves on.
      - At least 1.
    type: int
  osds:
    description:
      - Restart these OSDs. Each is an id such as 3 or osd.3. When several of osds, nodes, device_sets and device_class are given, an OSD must match each.
    elements: str
    type: list
  password:
    description:
      - The password for HTTP basic authentication.
      - Left out, it is read from C(K8S_AUTH_PASSWORD).
    type: str
  persist_config:
    description:
      - Save a refreshed OIDC token back to the kubeconfig file.
      - Left out, it is read from C(K8S_AUTH_PERSIST_CONFIG).
    type: bool
  proxy:
    description:
      - The URL of an HTTP or SOCKS5 proxy.
      - Left out, it is read from C(K8S_AUTH_PROXY).
    type: str
  proxy_headers:
    description:
      - Headers for the proxy.
    suboptions:
      basic_auth:
        description:
          - user:password for the Authorization header.
          - Left out, it is read from C(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      proxy_basic_auth:
        description:
          - user:password for the Proxy-Authorization header.
          - Left out, it is read from C(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      user_agent:
        description:
          - The User-Agent header.
          - Left out, it is read from C(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
    type: dict
  settle:
    default: 10
    description:
      - For how many seconds Ceph's yes must hold before each batch, with no OSD stopping or starting. Its answers lag by about 5 seconds, so less than that is not safe.
      - At least 0.
    type: int
  started_before:
    description:
      - Restart only pods that started before this time, so that a rerun goes on where it stopped. It is ISO 8601, such as 2026-03-01T12:00:00Z, or seconds since 1970. With no zone it is UTC.
    type: str
  username:
    description:
      - The user for HTTP basic authentication.
      - Left out, it is read from C(K8S_AUTH_USERNAME).
    type: str
  validate_certs:
    aliases:
      - verify_ssl
    description:
      - Whether to verify the server's certificate. Left out, it is verified if the task gives ca_cert, and otherwise unless the variable or the kubeconfig says not to.
      - Left out, it is read from C(K8S_AUTH_VALIDATE_CERTS) or C(K8S_AUTH_VERIFY_SSL).
    type: bool
short_description: Restart the OSDs of a Rook Ceph cluster in turn, keeping every PG active
"""

EXAMPLES = r"""
- name: Restart every OSD that predates the change of configuration
  settle.infra.rook_osd_restart:
    all: true
    started_before: "2026-03-01T12:00:00Z"
    log_file: osd-restart.log

- name: Restart one node's SSDs, up to four at a time
  settle.infra.rook_osd_restart:
    nodes: [storage-3]
    device_class: ssd
    max_parallel: 4
"""

RETURN = r"""
blocked_by:
  contains:
    cause:
      description:
        - A stable snake_case word.
      returned: always
      type: str
    message:
      description:
        - The same for a reader.
      returned: always
      type: str
    node:
      description:
        - The node to which the OSD could not return.
      returned: when it is about a node
      type: str
    osds:
      description:
        - The OSDs that it is about.
      elements: int
      returned: when it is about OSDs
      type: list
    pools:
      description:
        - The pools in which PGs would become inactive.
      elements: str
      returned: when Ceph refuses
      type: list
  description:
    - What the run was waiting for when it failed.
  elements: dict
  returned: always
  type: list
change_applied:
  description:
    - At least one write is known to have taken effect. False in check mode.
  returned: always
  type: bool
changed:
  description:
    - A write took effect or may have, on failure too. In check mode, one would be made.
  returned: always
  type: bool
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
op:
  description:
    - On failure, the step that failed. On success, the last write, or none.
  returned: always
  type: str
ops:
  contains:
    op:
      description:
        - The write's name.
      returned: always
      type: str
    outcome:
      description:
        - One of applied, failed, unknown, or in check mode planned.
      returned: always
      type: str
    partial:
      description:
        - The write failed after a part of it had been applied.
      returned: when true
      type: bool
    seconds:
      description:
        - How long it took.
      returned: always
      type: float
    target:
      description:
        - What it changes.
      returned: always
      type: str
  description:
    - The writes, in order.
  elements: dict
  returned: always
  type: list
remaining:
  description:
    - Ids of the selected OSDs that were not restarted, or did not come back.
  elements: int
  returned: always
  type: list
restarted:
  description:
    - Ids of the OSDs that were restarted and came back, in order. In check mode, those that would be.
  elements: int
  returned: always
  type: list
skipped_osds:
  contains:
    id:
      description:
        - The OSD's id.
      returned: always
      type: int
    reason:
      description:
        - A stable snake_case word.
      returned: always
      type: str
  description:
    - Selected OSDs that were left alone. The reason is fenced, scaled_down, awaiting_disk (Rook has destroyed it for a replacement), started_since (its pod is not older than started_before), or removed (Ceph or Kubernetes no longer has it).
  elements: dict
  returned: always
  type: list
"""
