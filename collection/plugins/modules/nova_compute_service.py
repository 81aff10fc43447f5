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
  - 'Sets the state of a host''s nova-compute service. A disable with another reason than C(reason) is someone else''s: without C(force) the module neither overwrites nor undoes it. C(disabled) then warns, and C(enabled) fails with C(disabled_by_another) in C(diagnosis.cause). The default reason is that of C(nova_compute_drain).'
  - 'A reason that starts with C(AUTO: ) is nova''s own, and nobody''s claim. C(disabled) replaces it, so that nova does not enable the host by itself. C(enabled) undoes it with a warning, and also warns of a service that is down or forced down.'
  - C(absent) deletes the service and the host's neutron agents, and then fails if placement still has the host's provider. It is refused while the service is up, or the host has servers or open migrations.
  - With the service, nova takes the host out of its aggregates and its availability zone. The result and the diff name them. If the host returns, you must add it to them again.
  - An unknown host fails, and the message names near ones. Check mode takes it for one that an earlier task starts, and predicts the change with a warning.
  - With C(absent) an unknown host succeeds, and warns if a name differs only in letter case or domain. It fails if that other service is down and its name is the given one in another letter case, or with or without a domain.
module: nova_compute_service
notes:
  - It needs nova's microversion 2.84 (Ussuri).
  - Stop nova-compute for good before C(absent). A running one makes its provider again within a minute, even if its service is forced down.
  - 'Least privileges: The role C(admin) on any project, with the default policies of nova, and for C(absent) of placement and neutron. Without the policy C(os_compute_api:os-aggregates:index), C(absent) warns that it cannot name the host''s aggregates, and goes on.'
options:
  api_timeout:
    description:
      - The seconds that one request may take. Left out, it is the cloud's setting, or else 30, and 75 for nova's list of services.
      - At least 0.1.
    type: float
  auth:
    description:
      - Credentials. They are merged over those of the cloud, so the password alone is enough when the cloud has the rest. A password or token from the environment, or from the cloud that OS_CLOUD names, goes only to the Keystone that is named there.
    suboptions:
      application_credential_id:
        description:
          - An application credential's id. It brings its own scope.
        type: str
      application_credential_name:
        description:
          - An application credential's name. It needs the user too.
        type: str
      application_credential_secret:
        description:
          - The application credential's secret.
        type: str
      auth_url:
        description:
          - Keystone's URL, with or without /v3.
        type: str
      default_domain_id:
        aliases:
          - default_domain
        description:
          - The same, by id. With neither, it is the domain whose id is default.
        type: str
      default_domain_name:
        description:
          - The name of the domain of the user and the project, when nothing else gives one.
        type: str
      domain_id:
        description:
          - The same, by id.
        type: str
      domain_name:
        description:
          - The name of the domain of the user and the project. With no other scope, the domain to scope to.
        type: str
      password:
        description:
          - The user's password.
        type: str
      project_domain_id:
        description:
          - The id of the project's domain.
        type: str
      project_domain_name:
        description:
          - The name of the project's domain.
        type: str
      project_id:
        aliases:
          - tenant_id
        description:
          - The id of the project to scope to.
        type: str
      project_name:
        aliases:
          - tenant_name
        description:
          - The name of the project to scope to.
        type: str
      system_scope:
        description:
          - Set it to all for system scope.
        type: str
      token:
        aliases:
          - auth_token
        description:
          - A token to log in with. It cannot be renewed when it expires.
        type: str
      trust_id:
        description:
          - The id of the trust to scope to.
        type: str
      user_domain_id:
        description:
          - The id of the user's domain.
        type: str
      user_domain_name:
        description:
          - The name of the user's domain.
        type: str
      user_id:
        description:
          - The user's id.
        type: str
      username:
        aliases:
          - user_name
        description:
          - The user's name.
        type: str
    type: dict
  auth_type:
    description:
      - One of password, token and v3applicationcredential; v3password and v3token mean the same as the first two. Left out, it follows from the credentials.
    type: str
  ca_cert:
    aliases:
      - cacert
    description:
      - A PEM file, or a folder of them, with the authorities to trust in place of the system's. It is read for the first https request. Left out, it is the cloud's setting, or else REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE.
    type: path
  client_cert:
    aliases:
      - cert
    description:
      - A PEM file with a client certificate.
    type: path
  client_key:
    aliases:
      - key
    description:
      - A PEM file with the client certificate's key, unless client_cert holds it too.
    type: path
  cloud:
    description:
      - The name of a cloud in clouds.yaml, or a dictionary shaped like one. The name envvars, or the one in OS_CLOUD_NAME, stands for the OS_* variables. The other connection options override its settings. Left out, it is the cloud that OS_CLOUD names, or else the OS_* variables of an openrc, or else the only cloud in clouds.yaml.
    type: raw
  extra_ca_certs:
    description:
      - PEM text with more authorities to trust, besides those of ca_cert or the system.
    type: str
  fallback_auth:
    description:
      - Credentials for a host where no clouds.yaml has the named cloud. The task then runs as if cloud were left out, with auth merged over these. They need an auth_url.
    suboptions:
      application_credential_id:
        description:
          - An application credential's id. It brings its own scope.
        type: str
      application_credential_name:
        description:
          - An application credential's name. It needs the user too.
        type: str
      application_credential_secret:
        description:
          - The application credential's secret.
        type: str
      auth_url:
        description:
          - Keystone's URL, with or without /v3.
        type: str
      default_domain_id:
        aliases:
          - default_domain
        description:
          - The same, by id. With neither, it is the domain whose id is default.
        type: str
      default_domain_name:
        description:
          - The name of the domain of the user and the project, when nothing else gives one.
        type: str
      domain_id:
        description:
          - The same, by id.
        type: str
      domain_name:
        description:
          - The name of the domain of the user and the project. With no other scope, the domain to scope to.
        type: str
      password:
        description:
          - The user's password.
        type: str
      project_domain_id:
        description:
          - The id of the project's domain.
        type: str
      project_domain_name:
        description:
          - The name of the project's domain.
        type: str
      project_id:
        aliases:
          - tenant_id
        description:
          - The id of the project to scope to.
        type: str
      project_name:
        aliases:
          - tenant_name
        description:
          - The name of the project to scope to.
        type: str
      system_scope:
        description:
          - Set it to all for system scope.
        type: str
      token:
        aliases:
          - auth_token
        description:
          - A token to log in with. It cannot be renewed when it expires.
        type: str
      trust_id:
        description:
          - The id of the trust to scope to.
        type: str
      user_domain_id:
        description:
          - The id of the user's domain.
        type: str
      user_domain_name:
        description:
          - The name of the user's domain.
        type: str
      user_id:
        description:
          - The user's id.
        type: str
      username:
        aliases:
          - user_name
        description:
          - The user's name.
        type: str
    type: dict
  force:
    default: false
    description:
      - Whether to overwrite or undo someone else's disable. Without it, enabled fails on such a host. With absent, whether to remove neutron agents that are still alive; it never removes a service that is up or has servers.
    type: bool
  host:
    description:
      - The host of the nova-compute service, as nova knows it. The name must match exactly.
    required: true
    type: str
  interface:
    aliases:
      - endpoint_type
    description:
      - 'Which endpoints are called: public, internal or admin, with or without the suffix URL. Left out, it is the cloud''s setting, or else public.'
    type: str
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  reason:
    description:
      - Why the host is disabled, in at most 255 characters. It also marks a disable as this playbook's own, so give the same one to disable, drain and enable. Left out or empty, it is "Maintenance (settle.infra)".
    type: str
  region_name:
    description:
      - The region whose endpoints are called. Left out, it is the cloud's setting. With neither, the task fails if a service other than Keystone is in several regions.
    type: str
  state:
    choices:
      - enabled
      - disabled
      - absent
    default: enabled
    description:
      - The state that the service should have.
    type: str
  validate_certs:
    aliases:
      - verify
    description:
      - Whether to verify TLS certificates. Left out, it is the cloud's setting, or else true. But ca_cert and extra_ca_certs turn verification on, whatever clouds.yaml or OS_INSECURE says.
    type: bool
short_description: Enable, disable or remove a compute host
"""

EXAMPLES = r"""
- name: Enable the host again, unless someone else has disabled it
  settle.infra.nova_compute_service:
    cloud: production
    host: compute7
    state: enabled
    reason: Kernel update

- name: Remove a host that is drained and switched off
  settle.infra.nova_compute_service:
    cloud: production
    host: compute7
    state: absent
"""

RETURN = r"""
aggregates:
  description:
    - With absent, the names of the aggregates that the host was in. nova takes it out of them, and does not put it back when it returns. Otherwise empty.
  elements: str
  returned: always
  type: list
availability_zone:
  description:
    - With absent, the availability zone that the host was in. Empty otherwise, and if it had no service.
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
removed_agents:
  description:
    - The binaries of the neutron agents that the task removed.
  elements: str
  returned: always
  type: list
service:
  contains:
    binary:
      description:
        - The service's name.
      returned: always
      type: str
    disabled_reason:
      description:
        - Why it is disabled.
      returned: always
      type: str
    forced_down:
      description:
        - Whether an operator has marked it down.
      returned: always
      type: bool
    host:
      description:
        - The host's name.
      returned: always
      type: str
    id:
      description:
        - The record's id. Empty in a down cell.
      returned: always
      type: str
    state:
      description:
        - One of up and down. Empty in a down cell.
      returned: always
      type: str
    status:
      description:
        - One of enabled and disabled, or UNKNOWN in a down cell.
      returned: always
      type: str
    updated_at:
      description:
        - When the record last changed, in UTC. Empty before the first heartbeat.
      returned: always
      type: str
    zone:
      description:
        - Its availability zone.
      returned: always
      type: str
  description:
    - nova's record as the task leaves it, or null if there is none.
  returned: always
  type: dict
"""
