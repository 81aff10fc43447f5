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
  - Creates, changes or deletes one claim, and can have KubeVirt's Containerized Data Importer (CDI) fill it. It is a drop-in for C(community.kubevirt.kubevirt_pvc).
  - It compares by meaning, writes only on a difference, and keeps other people's fields. A change that Kubernetes cannot make is refused before any write.
  - A claim with C(cdi_source) is filled before the task ends. A plain claim whose class waits for a first consumer returns at once. A failed wait names its cause.
  - 'C(state: absent) first waits until no pod uses the claim, and refuses one that a VM or an unfinished clone needs, or that a DataVolume controls.'
module: kubevirt_pvc
notes:
  - 'Least privileges: C(get), C(list) and C(watch) on C(persistentvolumeclaims), and C(create), C(patch), C(update) (for C(force)) or C(delete) as the task needs. For C(state: absent) without C(delete_in_use), C(list) on C(pods), and C(watch) to wait for them. With C(get) on C(datavolumes), the claim of one that is being deleted may go too. For that state also C(list) on C(virtualmachines), if the cluster has KubeVirt. To see every other user, C(list) on C(virtualmachineinstances), C(list) on C(datavolumes) in all namespaces, and C(get) on C(datasources). For a clone into another volume mode, C(get) on C(cdiconfigs), which CDI grants to every user. Without it the task assumes an overhead of 6%, and warns. To recognise a class that waits for a consumer, C(get) on C(storageclasses), or C(list) and C(watch) on C(events). For a clone, C(get), C(list) and C(watch) on its source, and C(list) and C(watch) on C(events). To see at once that a crash loop still goes on, C(list) and C(watch) on C(pods). In check mode, C(create) for the dry run of a new claim. Without it the task warns, and with C(get) on C(namespaces) it also warns of a missing one. For a fuller diagnosis, C(get) on C(storageclasses) and C(volumesnapshots), C(list) on C(events), C(pods) and C(resourcequotas), and C(get) and C(list) on C(persistentvolumes).'
options:
  access_modes:
    choices:
      - ReadWriteOnce
      - ReadOnlyMany
      - ReadWriteMany
      - ReadWriteOncePod
    description:
      - How the volume may be mounted. Needed for a new claim, unless it has the label cdi.kubevirt.io/applyStorageProfile.
    elements: str
    type: list
  annotations:
    description:
      - Annotations to set. A null value removes one. Others are kept.
    type: dict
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
  cdi_source:
    description:
      - What the Containerized Data Importer fills a new claim with. Give one source. It is never added to or changed on an existing claim, since that can overwrite its data.
    suboptions:
      blank:
        description:
          - True for an empty disk image.
        type: raw
      content_type:
        choices:
          - kubevirt
          - archive
        description:
          - 'What the source is: a disk image, as CDI assumes, or a tar archive.'
        type: str
      gcs:
        description:
          - Import from Google Cloud Storage, by a gs, http or https URL.
        suboptions:
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            required: true
            type: str
        type: dict
      http:
        description:
          - Import from an http or https URL.
        suboptions:
          certConfigMap:
            description:
              - The name of a ConfigMap with the CA certificate.
            type: str
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            required: true
            type: str
        type: dict
      pvc:
        description:
          - Clone a claim. With wait, nothing is written until it exists and is filled. Without wait, a source that is not ready is refused. One in another namespace needs a clone token in annotations, which CDI issues only to a DataVolume.
        suboptions:
          name:
            description:
              - Its name.
            required: true
            type: str
          namespace:
            description:
              - Its namespace. Left out, the new claim's.
            type: str
        type: dict
      registry:
        description:
          - Import a container disk, from a docker:// URL.
        suboptions:
          certConfigMap:
            description:
              - The name of a ConfigMap with the CA certificate.
            type: str
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            required: true
            type: str
        type: dict
      s3:
        description:
          - Import from S3, by an http or https URL.
        suboptions:
          certConfigMap:
            description:
              - The name of a ConfigMap with the CA certificate.
            type: str
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            required: true
            type: str
        type: dict
      upload:
        description:
          - True to prepare for an upload. The wait ends when CDI is ready for it.
        type: raw
    type: dict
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
  delete_in_use:
    default: false
    description:
      - With state absent, delete the claim even if a VM, a pod or an unfinished clone needs it, or a DataVolume controls it. It then stays until its pods are gone.
    type: bool
  force:
    default: false
    description:
      - Replace an existing claim instead of patching it, which removes the labels and annotations that are not given. Controllers' annotations, finalizers, owners and the bound volume are kept, and the claim is never deleted.
    type: bool
  host:
    description:
      - The API server's URL. Given with api_key, username and password, or client_cert and client_key, no kubeconfig is read.
      - Left out, it is read from C(K8S_AUTH_HOST).
    type: str
  immediate_binding:
    description:
      - Have CDI fill the claim now, even if its class waits for a first consumer. Left out, it does so for a task that gives a source and waits. Give false for node-local storage, where the volume must be on the node of its first pod; the disk is then empty until a pod uses it.
    type: bool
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
  labels:
    description:
      - Labels to set. A null value removes one. Others are kept.
    type: dict
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  max_import_restarts:
    default: 3
    description:
      - The wait fails when CDI's worker is down and has been restarted this many times, and at least once. The restarts of a pod that was deleted before the task do not count.
      - At least 0.
    type: int
  merge_type:
    choices:
      - json
      - merge
      - strategic-merge
    default:
      - strategic-merge
      - merge
    description:
      - The patch formats to try, in order, until the server supports one. All give the same claim.
    elements: str
    type: list
  name:
    description:
      - The claim's name.
    required: true
    type: str
  namespace:
    description:
      - The claim's namespace.
    required: true
    type: str
  no_proxy:
    description:
      - Hosts, domains and CIDR ranges, joined by commas, that are reached without a proxy.
      - Left out, it is read from C(K8S_AUTH_NO_PROXY).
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
  resource_definition:
    aliases:
      - definition
      - inline
    description:
      - Any other part of the claim, as in its YAML. The options win where both say something.
    type: dict
  selector:
    description:
      - Limits the volumes to bind to, by matchLabels and matchExpressions.
    type: dict
  size:
    aliases:
      - storage
    description:
      - The storage to request, such as 10Gi. Needed for a new claim. A bound claim can grow if its class allows it.
    type: str
  size_match:
    choices:
      - exact
      - at_least
    default: exact
    description:
      - With at_least, a claim that asks for or holds size or more is left as it is, so the task that made it can run again after it has grown. A claim with the label cdi.kubevirt.io/applyStorageProfile is always compared so, since CDI enlarges it.
    type: str
  state:
    choices:
      - present
      - absent
    default: present
    description:
      - 'Whether the claim should exist. A claim that is being deleted is not present: it is waited out and made again.'
    type: str
  storage_class_name:
    description:
      - The StorageClass. Left out, it is the cluster's default. An empty string asks for a volume with no class.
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
  volume_mode:
    description:
      - Filesystem or Block. Left out, a new claim gets Filesystem.
    type: str
  volume_name:
    description:
      - The PersistentVolume to bind to.
    type: str
  wait:
    default: true
    description:
      - Wait until the claim is usable, or with state absent gone, even if nothing was written.
    type: bool
  wait_timeout:
    default: 300
    description:
      - How many seconds to wait.
      - At least 0.
    type: int
short_description: Manage a PersistentVolumeClaim, and wait until it is usable
"""

EXAMPLES = r"""
- name: Make a claim and wait until it is bound
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    size: 10Gi
    access_modes: [ReadWriteOnce]

- name: Import a disk image, whether or not the class waits for a consumer
  settle.infra.kubevirt_pvc:
    name: root-disk
    namespace: vms
    size: 20Gi
    access_modes: [ReadWriteOnce]
    cdi_source:
      http:
        url: https://images.example.com/disk.qcow2
    wait_timeout: 1800

- name: Grow a claim
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    size: 20Gi

- name: Delete a claim once no pod uses it, and wait until it is gone
  settle.infra.kubevirt_pvc:
    name: data
    namespace: vms
    state: absent
"""

RETURN = r"""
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
diff:
  description:
    - What was changed or would be, under before and after. Empty when nothing differs.
  returned: always
  type: dict
duration:
  description:
    - Whole seconds spent waiting.
  returned: always
  type: int
method:
  description:
    - 'The write that the task makes when one is needed: create, patch, replace or delete.'
  returned: once the claim has been read
  type: str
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
outcome:
  description:
    - 'Why the wait ended: bound, awaiting_consumer, populated, upload_ready, resized, awaiting_pod_restart, deleted or not_waited.'
  returned: on success
  type: str
result:
  description:
    - The claim as last seen, or in check mode as it would be, with secrets masked. Empty if there was none.
  returned: always
  type: dict
"""
