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
  - 'Has KubeVirt''s Containerized Data Importer (CDI) make and fill one disk: by an import, a clone, an upload, or a warm migration from VMware or oVirt.'
  - It compares by meaning. On an existing disk it patches labels and annotations, grows the claim, and appends checkpoints. Any other change is refused before any write, and a disk is never deleted to change it.
  - A finished claim whose DataVolume was collected counts as present. Any other claim of that name is refused, unless the task adopts it.
  - 'C(state: absent) refuses a disk that a VM, a pod or an unfinished clone needs. In check mode CDI judges a new disk by a dry run.'
  - It waits by watch, and a failure names its cause in C(diagnosis.cause).
  - The writes are C(create), C(patch), C(patch_claim), C(resize) and C(delete).
module: kubevirt_datavolume
notes:
  - 'Least privileges: C(get), C(list) and C(watch) on C(datavolumes) and C(persistentvolumeclaims), and C(create), C(patch) or C(delete) on C(datavolumes) as the task needs. C(patch) on C(persistentvolumeclaims), to grow a disk or to add C(immediate_binding) later. For a disk whose DataVolume was collected, C(patch) and C(delete) on them. For C(state: absent) without C(force), C(list) on C(pods), and on C(virtualmachines) if the cluster has KubeVirt. To see every other user, C(list) on C(virtualmachineinstances), C(list) on C(datavolumes) in all namespaces, and C(get) on C(datasources). To grow a disk or to check the size of a clone, C(get) on C(cdiconfigs), which CDI grants to every user. Without it the task assumes an overhead of 6%, and warns. To check a clone''s source, C(get) on it, on its DataVolume and on C(datasources). Without these the source is left to CDI. For a clone from another namespace, CDI asks for C(create) on C(datavolumes/source) there. To see at once that a crash loop still goes on, C(list) and C(watch) on C(pods); and that CDI refuses a clone, on C(events). In check mode, C(create) on C(datavolumes) for the dry run. Without it the task warns, and with C(get) on C(namespaces) it also warns of a missing one. For a fuller diagnosis, C(list) on C(events), C(pods) and C(resourcequotas), and C(get) on C(storageclasses) and C(volumesnapshots).'
options:
  access_modes:
    choices:
      - ReadWriteOnce
      - ReadOnlyMany
      - ReadWriteMany
      - ReadWriteOncePod
    description:
      - How the volume may be mounted. Left out, the class's StorageProfile says.
    elements: str
    type: list
  annotations:
    description:
      - Annotations to set, in the same way.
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
  checkpoints:
    description:
      - The stages of a warm import from vddk or imageio, oldest first. Those that the DataVolume lacks are appended, so give all of them or only the new ones.
    elements: dict
    suboptions:
      current:
        description:
          - The snapshot to copy.
        required: true
        type: str
      previous:
        description:
          - The snapshot, or VMware change id, that the disk already holds. Left out, the checkpoint before this one.
        type: str
    type: list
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
  content_type:
    choices:
      - kubevirt
      - archive
    description:
      - 'What the source is: a disk image, as CDI assumes, or a tar archive.'
    type: str
  context:
    description:
      - The kubeconfig context to use instead of the current one.
      - Left out, it is read from C(K8S_AUTH_CONTEXT).
    type: str
  final_checkpoint:
    description:
      - Whether the last checkpoint ends the import. Give it together with a new checkpoint. Alone it is refused once CDI has started the last one.
    type: bool
  force:
    aliases:
      - delete_in_use
    default: false
    description:
      - With state absent, delete the disk even if a VM, a pod or an unfinished clone needs it. It never lets a change replace a disk.
    type: bool
  host:
    description:
      - The API server's URL. Given with api_key, username and password, or client_cert and client_key, no kubeconfig is read.
      - Left out, it is read from C(K8S_AUTH_HOST).
    type: str
  immediate_binding:
    description:
      - Have CDI fill the disk now, even if its class waits for a first consumer.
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
      - Labels to set. A null value removes one. Others are kept. CDI copies them to the claim when it makes that.
    type: dict
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  max_import_restarts:
    default: 3
    description:
      - The wait fails when CDI's worker is down and has been restarted this many times, and at least once. The restarts of a pod that was deleted before the task do not count. An image that cannot be pulled gets the time that the kubelet takes for as many retries, 70 seconds for 3.
      - At least 0.
    type: int
  name:
    description:
      - The name of the DataVolume, and of its claim.
    required: true
    type: str
  namespace:
    description:
      - Its namespace.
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
  preallocation:
    description:
      - Whether to allocate the whole disk at once. Left out, CDI's own setting applies.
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
  size:
    description:
      - The size of the disk, such as 10Gi. CDI adds room for a file system, and the module adds as much when it grows one. A new disk needs it, unless it is a clone. A larger one grows the claim.
    type: str
  source:
    description:
      - What fills the disk. Give one. A new disk needs this or source_ref.
      - Cannot be given with C(source_ref).
    suboptions:
      blank:
        description:
          - True for an empty disk.
        type: raw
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
          checksum:
            description:
              - What the download must match, as ALGORITHM:DIGEST.
            type: str
          extraHeaders:
            description:
              - Whole header lines to send. Anyone who may read the DataVolume can read them.
            elements: str
            type: list
          insecureSkipVerify:
            description:
              - Do not verify the server's certificate.
            type: bool
          secretExtraHeaders:
            description:
              - The names of Secrets with more header lines.
            elements: str
            type: list
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            type: str
        type: dict
      imageio:
        description:
          - Import an oVirt disk. It needs url and diskId.
        suboptions:
          certConfigMap:
            description:
              - The name of a ConfigMap with the CA certificate.
            type: str
          diskId:
            description:
              - The disk's id.
            type: str
          insecureSkipVerify:
            description:
              - Do not verify the server's certificate.
            type: bool
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            type: str
        type: dict
      pvc:
        description:
          - Clone a claim, from any namespace.
        suboptions:
          name:
            description:
              - Its name.
            type: str
          namespace:
            description:
              - Its namespace. Left out, the new disk's.
            type: str
        type: dict
      registry:
        description:
          - Import a container disk, by a docker or oci-archive URL, or from an image stream.
        suboptions:
          certConfigMap:
            description:
              - The name of a ConfigMap with the CA certificate.
            type: str
          imageStream:
            description:
              - An OpenShift image stream, in place of url.
            type: str
          platform:
            description:
              - Which of an index's images to take.
            suboptions:
              architecture:
                description:
                  - Such as amd64.
                type: str
            type: dict
          pullMethod:
            choices:
              - pod
              - node
            description:
              - Whether CDI's pod pulls the image, as CDI assumes, or the node does.
            type: str
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            type: str
        type: dict
      s3:
        description:
          - Import from S3, by an http, https or s3 URL.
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
            type: str
        type: dict
      snapshot:
        description:
          - Clone a VolumeSnapshot, from any namespace.
        suboptions:
          name:
            description:
              - Its name.
            type: str
          namespace:
            description:
              - Its namespace. Left out, the new disk's.
            type: str
        type: dict
      upload:
        description:
          - True to prepare for an upload. The wait ends when CDI is ready for it.
        type: raw
      vddk:
        description:
          - Import a VMware disk. It needs url, uuid, backingFile and secretRef.
        suboptions:
          backingFile:
            description:
              - The disk's path, such as [datastore1] vm/vm.vmdk.
            type: str
          certConfigMap:
            description:
              - The name of a ConfigMap with the CA certificate.
            type: str
          extraArgs:
            description:
              - The name of a ConfigMap with arguments for the library.
            type: str
          initImageURL:
            description:
              - An image that holds the VDDK library.
            type: str
          secretRef:
            description:
              - The name of a Secret with the credentials.
            type: str
          thumbprint:
            description:
              - The thumbprint of the server's certificate.
            type: str
          url:
            description:
              - Where the data is. Its password and the values of its query are masked in all output.
            type: str
          uuid:
            description:
              - The VM's UUID.
            type: str
        type: dict
    type: dict
  source_ref:
    description:
      - The DataSource to clone.
    suboptions:
      kind:
        choices:
          - DataSource
        default: DataSource
        description:
          - Its kind.
        type: str
      name:
        description:
          - Its name.
        type: str
      namespace:
        description:
          - Its namespace. Left out, the new disk's.
        type: str
    type: dict
  spec:
    description:
      - A DataVolume's spec, as in its YAML. It is enough alone, and the other options are laid over it.
    type: dict
  state:
    choices:
      - present
      - absent
    default: present
    description:
      - 'Whether the disk should exist. One that is being deleted is not present: it is waited out and made again.'
    type: str
  storage_class_name:
    description:
      - The StorageClass. Left out, CDI takes the default one. An empty string asks for a volume with no class.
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
    choices:
      - Filesystem
      - Block
    description:
      - Left out, the class's StorageProfile says.
    type: str
  wait:
    default: true
    description:
      - Wait until the disk is usable, or with state absent gone, even if nothing was written.
    type: bool
  wait_for_creation:
    default: false
    description:
      - With state present, never make the disk, and wait until someone else has. It needs wait. A task with no source does so by itself for a disk in the dataVolumeTemplates of a VM.
    type: bool
  wait_timeout:
    default: 300
    description:
      - How many seconds to wait. CDI goes on after that, and the next run waits again.
      - At least 0.
    type: int
short_description: Manage a DataVolume, and wait until its disk is usable
"""

EXAMPLES = r"""
- name: Import a golden image, whether or not the class waits for a consumer
  settle.infra.kubevirt_datavolume:
    name: golden
    namespace: images
    size: 20Gi
    source:
      http:
        url: https://images.example.com/disk.qcow2
    immediate_binding: true
    wait_timeout: 1800

- name: Clone it into another namespace, at the size of the source
  settle.infra.kubevirt_datavolume:
    name: web-root
    namespace: vms
    source:
      pvc: {namespace: images, name: golden}

- name: Make a disk from a DataSource
  settle.infra.kubevirt_datavolume:
    name: db-root
    namespace: vms
    size: 40Gi
    source_ref: {namespace: images, name: fedora}

- name: Begin a warm migration from VMware
  settle.infra.kubevirt_datavolume:
    name: legacy-root
    namespace: vms
    size: 60Gi
    source:
      vddk:
        url: https://vcenter.example.com
        uuid: "{{ vm_uuid }}"
        backingFile: "[datastore1] legacy/legacy.vmdk"
        thumbprint: "{{ vcenter_thumbprint }}"
        secretRef: vcenter-login
    checkpoints:
      - current: snapshot-1
    wait_timeout: 7200

- name: Copy the last changes, once the VM is off
  settle.infra.kubevirt_datavolume:
    name: legacy-root
    namespace: vms
    checkpoints:
      - {previous: snapshot-1, current: snapshot-2}
    final_checkpoint: true

- name: Wait for a disk that someone else makes
  settle.infra.kubevirt_datavolume:
    name: app-root
    namespace: vms
    wait_for_creation: true

- name: Grow a disk
  settle.infra.kubevirt_datavolume:
    name: web-root
    namespace: vms
    size: 50Gi

- name: Delete a disk that nothing uses
  settle.infra.kubevirt_datavolume:
    name: web-root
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
claim:
  description:
    - Its PersistentVolumeClaim, in the same way.
  returned: always
  type: dict
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
diff:
  description:
    - What was changed or would be, under before and after, with the claim's part under claim. Empty when nothing differs.
  returned: always
  type: dict
duration:
  description:
    - Whole seconds spent waiting.
  returned: always
  type: int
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
    - 'Why the wait ended: populated, adopted, awaiting_consumer, upload_ready, paused, resized, deleted or not_waited.'
  returned: on success
  type: str
result:
  description:
    - The DataVolume as last seen, or in check mode as it would be, with secrets masked. Empty if there was none, as when CDI has collected it.
  returned: always
  type: dict
"""
