# SPDX-License-Identifier: Apache-2.0
# Generated from the modules' Go declarations by `make generate`. Do not edit.

DOCUMENTATION = r"""
attributes:
  check_mode:
    description: Reports what it would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows what it changes under --diff.
    details: It changes nothing.
    support: N/A
author:
  - The Settle maintainers
description:
  - Joins what Kubernetes and Ceph know of each OSD, and gives the state of the operator's reconcile and the claims that have no OSD.
  - With C(ok_to_stop_osds) or C(ok_to_stop_node) it is a gate for reboot playbooks, and fails if Ceph cannot be reached. Otherwise an unreachable Ceph is a warning, and C(up) and C(in) are null.
module: rook_osd_info
notes:
  - 'The answer reserves nothing. Reboot one node at a time, with C(serial: 1).'
  - 'Least privileges: In the cluster''s namespace: C(list) on cephclusters, deployments, pods and persistentvolumeclaims. C(list) on nodes, for an C(ok_to_stop_node) that is a hostname label or has no OSD pod. Optional: C(list) on events and configmaps, to tell that a pass has ended although the operator''s last status write was lost, or has failed before its first. To reach Ceph through a pod: C(list) on pods, and C(get) and C(create) on pods/exec, in that pod''s namespace.'
options:
  allow_quorum_loss:
    default: false
    description:
      - In a cluster with fewer than three monitors, let the node of one stop. Ceph then has no quorum, and serves no new client, until the node is back. It changes nothing in a larger cluster.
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
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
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
  ok_to_stop_node:
    description:
      - Ask whether all OSDs and monitors of this node may stop together. It is the node's name or its hostname label. A node with neither may stop; one that does not exist is an error.
    type: str
  ok_to_stop_osds:
    description:
      - Ask whether these OSDs may stop together. Each is an id such as 3 or osd.3. The answer for an empty list is no.
      - Cannot be given with C(ok_to_stop_node).
    elements: str
    type: list
  operator_namespace:
    description:
      - The namespace of the operator's pod, if it is not the CephCluster's.
    type: str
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
      - For how many seconds a yes must hold, with no OSD stopping or starting. Ceph's answers lag by about 5 seconds. A no is returned at once.
      - At least 0.
    type: int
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
short_description: Describe the OSDs of a Rook Ceph cluster, and ask whether some may stop
"""

EXAMPLES = r"""
- name: List the OSDs that are down
  settle.infra.rook_osd_info:
  register: rook
  failed_when: rook.osds | rejectattr('up') | list | length > 0

- name: Wait until this node may reboot
  settle.infra.rook_osd_info:
    ok_to_stop_node: "{{ inventory_hostname }}"
  delegate_to: localhost
  register: gate
  until: gate.ok_to_stop and gate.pgs_clean
  retries: 60
  delay: 10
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
    - Why ok_to_stop or pgs_clean is false.
  elements: dict
  returned: always
  type: list
ceph_via:
  description:
    - The way on which Ceph answered, or none.
  returned: always
  type: str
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
claims_without_osd:
  contains:
    index:
      description:
        - Its index in the set. The data, metadata and wal claims of one OSD share it.
      returned: always
      type: int
    name:
      description:
        - The claim's name.
      returned: always
      type: str
    phase:
      description:
        - Pending, Bound or Lost.
      returned: always
      type: str
    set:
      description:
        - Its device set.
      returned: always
      type: str
  description:
    - The claims of each device set index that has no OSD.
  elements: dict
  returned: always
  type: list
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
health:
  description:
    - HEALTH_OK, HEALTH_WARN or HEALTH_ERR, or an empty string if nothing is known. When ceph_via is none in the result, it is what the operator last saw, which may be a minute old.
  returned: always
  type: str
health_checks:
  description:
    - A message for each failing check, such as OSD_DOWN.
  returned: always
  type: dict
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
ok_to_stop:
  description:
    - Every PG stays active, and the monitors keep their quorum, without what was asked about. allow_quorum_loss waives the quorum of a small cluster. False when no OSDs or node were asked about, and on any failure.
  returned: always
  type: bool
ok_to_stop_monitors:
  description:
    - The monitors of ok_to_stop_node that were asked about. Empty in a cluster with fewer than three, which has none to spare.
  elements: str
  returned: always
  type: list
ok_to_stop_osds:
  description:
    - The OSDs that were asked about.
  elements: int
  returned: always
  type: list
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
osds:
  contains:
    awaiting_disk:
      description:
        - Rook has destroyed it, and keeps its id for the disk that replaces its own.
      returned: always
      type: bool
    claim:
      description:
        - Its data claim. Empty for an OSD on a node's own device.
      returned: always
      type: str
    class:
      description:
        - Its device class, from the Deployment's label.
      returned: always
      type: str
    fenced:
      description:
        - Its Deployment, or a maintenance copy of that, has the label ceph.rook.io/do-not-reconcile.
      returned: always
      type: bool
    id:
      description:
        - The OSD's id.
      returned: always
      type: int
    in:
      description:
        - Ceph places data on it. Null when Ceph was not reached.
      returned: always
      type: bool
    node:
      description:
        - The node on which its pod runs, or to which it is pinned. Empty for a portable OSD that is not scheduled.
      returned: always
      type: str
    pod:
      description:
        - Its pod, or an empty string.
      returned: always
      type: str
    ready:
      description:
        - Its Deployment has rolled out and the pod is ready. That does not prove that it is up.
      returned: always
      type: bool
    set:
      description:
        - Its device set, or an empty string.
      returned: always
      type: str
    up:
      description:
        - Ceph sees it running. Null when Ceph was not reached.
      returned: always
      type: bool
    version:
      description:
        - Its Ceph version, from the Deployment's label.
      returned: always
      type: str
  description:
    - Each OSD that has a Deployment, by id.
  elements: dict
  returned: always
  type: list
osds_without_deployment:
  description:
    - Ids in Ceph's OSD map that have no Deployment. Empty when Ceph was not reached.
  elements: int
  returned: always
  type: list
pgs_clean:
  description:
    - Every PG was clean each time that Ceph was asked. False when no OSDs or node were asked about.
  returned: always
  type: bool
reconcile:
  contains:
    generation:
      description:
        - The spec's generation.
      returned: always
      type: int
    message:
      description:
        - What the operator is doing, or why it failed.
      returned: always
      type: str
    observed_generation:
      description:
        - The last generation that the operator finished without an error.
      returned: always
      type: int
    paused_by:
      description:
        - The label or setting that tells the operator to leave the cluster alone, or an empty string.
      returned: always
      type: str
    state:
      description:
        - ready, progressing (also between the passes of a migration), failed (the operator will retry), or not_observed (it has not taken up the latest spec).
      returned: always
      type: str
  description:
    - How far the operator has come with the spec.
  returned: always
  type: dict
"""
