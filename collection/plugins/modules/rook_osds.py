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
  - Merges device sets, nodes and device filters into C(spec.storage) of a CephCluster by name, checks the result, and writes it with at most one patch. The operator does the rest. With no storage option it only waits, as after a Helm upgrade.
  - The wait ends well when the operator has finished the spec's generation, every index of every device set has an OSD, the OSD Deployments have rolled out, and no migration is pending. When a node or an OSD fails, it lets the pass finish and reports each one.
  - 'A failure that was there before the run does not end the wait: the operator gets its next retry, and the failure is shown at the time-out.'
module: rook_osds
notes:
  - C(changed) is about this task's own patch. A task that only waits is never changed, whatever is under C(created).
  - It never removes an OSD. It refuses to drop a set or a node that has any, and a change after which its OSDs would not start.
  - It refuses to write a field that Helm, Argo CD or Flux owns, unless the task has C(allow_owned_fields). A task that writes nothing still waits and reports.
  - 'Least privileges: In the cluster''s namespace: C(list) and C(watch) on cephclusters, deployments, configmaps and persistentvolumeclaims, and C(list) on pods. To change the spec, C(get) and C(patch) on cephclusters. With C(list) on events it tells a cancelled pass''s failure from a true one at once, notices a pass whose last status write was lost or that failed before its first, and says why a claim is Pending. With C(get) on pods/log it says why a disk gave no OSD. With C(list) on nodes, in the whole cluster, it checks nodes and placements before the write. It works without these, but then refuses to change the placement of a set that has OSDs, unless the task has C(allow_unchecked_nodes). To reach Ceph through a pod: C(list) on pods, and C(get) and C(create) on pods/exec, in that pod''s namespace. Without them C(health) is the operator''s last sight, and a time-out cannot name an ok-to-stop refusal.'
options:
  allow_owned_fields:
    default: false
    description:
      - Write a field of spec.storage although Helm, Argo CD, Flux or another server-side apply owns it. Unless you make the same change there, that tool's next run fails, or undoes the change and leaves its OSDs outside the spec.
    type: bool
  allow_unchecked_nodes:
    default: false
    description:
      - If the user may not list nodes, change the placement of a set that has OSDs all the same. An OSD that then fits no node stays down.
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
  device_filter:
    description:
      - A regular expression for device names, such as ^sd[b-d]$. An empty string removes it.
    type: str
  device_path_filter:
    description:
      - A regular expression for device paths. An empty string removes it.
    type: str
  device_sets:
    description:
      - 'Items of storageClassDeviceSets, in the CRD''s spelling. They are merged by name, and then field by field: a dictionary is merged, a null in it removes that key, and a list is replaced. Sets that are not named stay as they are.'
    elements: dict
    suboptions:
      config:
        description:
          - The CRD has this field and Rook does not read it, so a new value is refused, and one that the spec has gets a warning. Use encrypted, and the annotations of the templates. A null removes a key.
        type: dict
      count:
        description:
          - How many OSDs it has. A new set needs it. Lowering it removes none.
          - At least 1.
        type: int
      encrypted:
        description:
          - Its OSDs are encrypted. It cannot change while the set has OSDs, since they would not start again.
        type: bool
      name:
        description:
          - The set's name.
        required: true
        type: str
      placement:
        description:
          - Where its OSD pods run. A change restarts them.
        type: dict
      portable:
        description:
          - Its OSDs may move between nodes. It cannot change while the set has OSDs.
        type: bool
      preparePlacement:
        description:
          - Where its prepare pods run.
        type: dict
      resources:
        description:
          - Requests and limits of its OSD pods. A change restarts them.
        type: dict
      schedulerName:
        description:
          - The scheduler of its pods. A change restarts them.
        type: str
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - absent takes the set out of the spec, which is refused while it has OSDs.
        type: str
      tuneDeviceClass:
        description:
          - Tune its OSDs for slow volumes. A change restarts them.
        type: bool
      tuneFastDeviceClass:
        description:
          - Tune its OSDs for fast volumes. A change restarts them.
        type: bool
      volumeClaimTemplates:
        description:
          - 'The claims of each OSD: one, or several named data, metadata and wal. A new set needs it. None can be added or removed while the set has OSDs. A larger data volume restarts them.'
        elements: dict
        type: list
    type: list
  expect_osds:
    default: 1
    description:
      - The wait fails if the operator finishes with fewer OSDs than this in the whole cluster. Rook counts a filter that matches nothing as a success. With 0, a new node that gets no OSD is only a warning.
      - At least 0.
    type: int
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
  nodes:
    description:
      - Items of storage.nodes, in the CRD's spelling, merged as device_sets are.
    elements: dict
    suboptions:
      config:
        description:
          - Rook's OSD settings. Numbers and booleans become strings. encryptedDevice cannot change while the node has OSDs. deviceClass is refused for a node that has the label osd.rook.io/device-class.
        type: dict
      deviceFilter:
        description:
          - As device_filter, for this node.
        type: str
      devicePathFilter:
        description:
          - As device_path_filter, for this node.
        type: str
      devices:
        description:
          - All of its devices. This replaces the node's list. An empty list is refused if the node would then fall back on a selection that the task does not give.
        elements: dict
        suboptions:
          config:
            description:
              - Rook's OSD settings for this device. Under allowDeviceClassUpdate, a new deviceClass restarts its OSD and can move data.
            type: dict
          fullpath:
            description:
              - A path that stays the same across reboots.
            type: str
          name:
            description:
              - Its name, such as sdb, or a path under /dev.
              - Required, unless you give C(fullpath).
            type: str
        type: list
      name:
        description:
          - The node's hostname label, or its name. Either finds an item that has the other.
        required: true
        type: str
      resources:
        description:
          - Requests and limits of its OSD pods. Each of the two replaces the cluster's whole, and is inherited if it is left out. A change restarts them.
        type: dict
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - absent takes the node out of the spec, which is refused while it has OSDs.
        type: str
      useAllDevices:
        description:
          - As use_all_devices, for this node.
        type: bool
      volumeClaimTemplates:
        description:
          - The CRD has this field and Rook makes no claims from it, so a new value is refused, and one that the spec has gets a warning. Use device_sets. An empty list removes it.
        elements: dict
        type: list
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
  use_all_devices:
    description:
      - Make an OSD of every empty device. Rook reads only the first that is set of devices, device_filter, device_path_filter and this.
    type: bool
  use_all_nodes:
    description:
      - Look for devices on every node. Rook then ignores nodes.
    type: bool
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
  wait:
    default: true
    description:
      - Wait for the operator's outcome, even when nothing was written.
    type: bool
  wait_timeout:
    default: 1800
    description:
      - How many seconds to wait.
      - At least 0.
    type: int
short_description: Grow the storage of a Rook Ceph cluster, and wait for the operator's true outcome
"""

EXAMPLES = r"""
- name: Add a device set, and leave the others as they are
  settle.infra.rook_osds:
    device_sets:
      - name: fast
        count: 3
        portable: true
        volumeClaimTemplates:
          - metadata: {name: data}
            spec:
              storageClassName: gp3
              accessModes: [ReadWriteOnce]
              volumeMode: Block
              resources: {requests: {storage: 500Gi}}

- name: Grow that set
  settle.infra.rook_osds:
    device_sets: [{name: fast, count: 6}]

- name: Wait for what Helm has just changed
  settle.infra.rook_osds:
    expect_osds: 12
"""

RETURN = r"""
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
created:
  description:
    - Ids of the OSDs whose Deployment appeared during this run.
  elements: int
  returned: always
  type: list
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
failures:
  contains:
    message:
      description:
        - Why.
      returned: always
      type: str
    stage:
      description:
        - device_set, prepare, create, update, or reconcile for the rest of the operator's work.
      returned: always
      type: str
    target:
      description:
        - A node, a claim, a device set, an OSD such as osd.3, or the CephCluster.
      returned: always
      type: str
  description:
    - What the operator or a prepare job could not do.
  elements: dict
  returned: always
  type: list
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
osd_count:
  description:
    - How many OSDs have a Deployment, without those that are destroyed and await a disk.
  returned: always
  type: int
pending:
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
    target:
      description:
        - A node, a claim, a device set, a pod, an OSD such as osd.3, or the CephCluster.
      returned: always
      type: str
  description:
    - What was still awaited at the end.
  elements: dict
  returned: always
  type: list
provisioning:
  contains:
    message:
      description:
        - Why it failed.
      returned: always
      type: str
    osds:
      description:
        - Ids of the OSDs that it found or made. None means that no device matched.
      elements: int
      returned: always
      type: list
    status:
      description:
        - starting, orchestrating, completed or failed.
      returned: always
      type: str
    target:
      description:
        - The node or the data claim.
      returned: always
      type: str
  description:
    - The last report of each prepare job that was seen during this run.
  elements: dict
  returned: always
  type: list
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
    - OSDs that the operator leaves alone. The reason is fenced, scaled_down, awaiting_disk for one that Rook has destroyed for a replacement, node_not_in_spec, node_unavailable for one that is down on a node that the operator passes over, or not_updated for one that kept an older image, as on a cordoned node.
  elements: dict
  returned: always
  type: list
stale_status_maps:
  description:
    - Status ConfigMaps that an earlier pass left behind. They are never awaited or deleted; the operator sweeps them after a pass without errors.
  elements: str
  returned: always
  type: list
unchanged:
  description:
    - Ids of the others, unless they are under skipped_osds or failures.
  elements: int
  returned: always
  type: list
updated:
  description:
    - Ids of those whose pod template changed during this run, which restarts them. In check mode, those under will_restart.
  elements: int
  returned: always
  type: list
will_restart:
  description:
    - Ids of those that the operator has to restart for this task's change, as foreseen before the write. It may restart others for reasons of its own.
  elements: int
  returned: always
  type: list
"""
