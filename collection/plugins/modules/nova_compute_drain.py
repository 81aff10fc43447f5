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
  - 'Disables the host''s nova-compute service, migrates running and paused servers live, and migrates and confirms stopped ones. Every server keeps its power state. A service that is already disabled keeps its reason, unless nova itself wrote that (C(AUTO: )).'
  - It follows each migration to its end. It adopts the migrations that are under way, so it is safe to run again after an interruption. It confirms only cold migrations off this host, and never a change of flavor.
  - It succeeds when the host has no servers, no migrations under way and no allocations in placement, apart from what the options let stay. A stale migration record, and the allocation of a failed migration or an evacuated server, only cause a warning.
  - If a server cannot move, the others still do, and the task then fails. If one goes into ERROR, the drain starts no more migrations. The host stays disabled.
  - 'A failed drain has one of these in C(diagnosis.cause): C(servers_left), C(server_broken), C(still_draining) (at C(wait_timeout)), C(no_heartbeat), C(host_enabled) (by someone else, during the drain), C(cell_down), C(api_unavailable), C(unauthorized), C(forbidden) or C(request_failed).'
  - Check mode returns what would move in C(moved), and what cannot in C(left) and in a warning. It takes account of devices, server groups and zones, but not of capacity or cells. It takes an unknown C(host) or C(target_host) for one that an earlier task starts, and warns.
module: nova_compute_drain
notes:
  - It needs nova's microversion 2.84 (Ussuri).
  - A migration that outlasts C(wait_timeout) or the task goes on in nova. So does one that outlasts C(server_timeout), unless C(on_server_timeout) ends it.
  - nova migrates no server that is suspended, rescued, shelved or in ERROR. The drain does not change their state to make them fit; C(leave_statuses) lets them stay.
  - It refuses a host of the ironic, z/VM or LXC driver, whose servers nova cannot migrate.
  - 'Least privileges: The role C(admin) on any project, with nova''s and placement''s default policies. nova refuses system scope where it enforces scope. Without the policy C(os_compute_api:os-server-groups:index:all_projects) the drain works, but cannot name a server group that is in the way.'
options:
  allow_leaked_allocations:
    default: false
    description:
      - Whether any allocation in placement with no server on the host is only a warning. That of a failed or stale migration, or of an evacuated server, always is.
    type: bool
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
  cold_fallback:
    choices:
      - never
      - if_refused
      - if_failed
    default: never
    description:
      - When a running server is migrated cold, which restarts it. if_refused is for one that nova cannot migrate live, as with a PCI device. if_failed is also for one whose last attempt failed or was aborted.
    type: str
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
  leave_servers:
    description:
      - The ids or exact names of servers that stay on the host, and do not fail the task. Those that are not on this host are passed over. A name that several servers on the host have is refused.
    elements: str
    type: list
  leave_statuses:
    choices:
      - ERROR
      - SUSPENDED
      - RESCUE
      - SHELVED
      - SHUTOFF
      - PAUSED
    description:
      - Servers with these statuses stay on the host, and do not fail the task. One that is PAUSED, in RESCUE or in ERROR may still be running there. It never covers a server that goes into ERROR while this task moves it.
    elements: str
    type: list
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  max_attempts:
    default: 1
    description:
      - How often a server's migration is tried, if it fails or is aborted and leaves the server as it was. The other servers have their turn first.
      - At least 1.
    type: int
  max_parallel:
    default: 1
    description:
      - How many migrations off the host may be under way at once, counting those that others started. nova queues live migrations beyond its max_concurrent_live_migrations.
      - At least 1.
    type: int
  on_server_timeout:
    choices:
      - leave
      - force_complete
      - abort
    default: leave
    description:
      - What happens to a live migration off the host at server_timeout, whoever started it. With leave it goes on. force_complete pauses the server or switches to post-copy, as nova is configured. abort keeps the server running on this host.
    type: str
  poll_interval:
    default: 2
    description:
      - The seconds between two looks at the migrations.
      - At least 0.01.
    type: float
  reason:
    description:
      - Why the host is disabled, in at most 255 characters. It also marks a disable as this playbook's own, so give the same one to disable, drain and enable. Left out or empty, it is "Maintenance (settle.infra)".
    type: str
  region_name:
    description:
      - The region whose endpoints are called. Left out, it is the cloud's setting. With neither, the task fails if a service other than Keystone is in several regions.
    type: str
  server_timeout:
    default: 1800
    description:
      - The seconds to wait for one migration, or for a server that is busy with something else. A migration that takes longer keeps its place among max_parallel.
      - At least 1.
    type: float
  stopped_servers:
    choices:
      - migrate
      - leave
    default: migrate
    description:
      - Whether stopped servers are migrated too, or stay on the host.
    type: str
  target_host:
    description:
      - The host to move every server to. The scheduler still checks that each fits. Left out, the scheduler chooses.
    type: str
  validate_certs:
    aliases:
      - verify
    description:
      - Whether to verify TLS certificates. Left out, it is the cloud's setting, or else true. But ca_cert and extra_ca_certs turn verification on, whatever clouds.yaml or OS_INSECURE says.
    type: bool
  wait_timeout:
    default: 14400
    description:
      - The seconds that the whole drain may take.
      - At least 1.
    type: float
short_description: Disable a compute host and move its servers to other hosts
"""

EXAMPLES = r"""
- name: Empty this hypervisor, two servers at a time
  settle.infra.nova_compute_drain:
    cloud: production
    host: "{{ ansible_facts.nodename }}"
    reason: Kernel update
    max_parallel: 2
  delegate_to: localhost

- name: Move only the running servers, all to one spare host
  settle.infra.nova_compute_drain:
    cloud: production
    host: compute7
    target_host: spare1
    stopped_servers: leave

- name: Drain unattended, and restart the servers that cannot move live
  settle.infra.nova_compute_drain:
    cloud: production
    host: compute7
    leave_statuses: [SUSPENDED, SHELVED]
    on_server_timeout: force_complete
    max_attempts: 2
    cold_fallback: if_refused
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
disabled_reason:
  description:
    - The reason that stands on the host's service. It is someone else's if they disabled it first.
  returned: always
  type: str
left:
  contains:
    cause:
      description:
        - One of stopped, allowed, leaked and unconfirmable, which are no failure, or of migration_failed, refused, unmovable, unconfirmed, migrating, busy, not_started and allocation.
      returned: always
      type: str
    id:
      description:
        - The server's id, or that of an allocation's consumer.
      returned: always
      type: str
    name:
      description:
        - The server's name. Empty for an allocation that is no server's.
      returned: always
      type: str
    project_id:
      description:
        - Its project.
      returned: always
      type: str
    reason:
      description:
        - Why, in nova's own words where it gives any.
      returned: always
      type: str
    status:
      description:
        - Its status.
      returned: always
      type: str
  description:
    - What the drain did not or could not move, and why.
  elements: dict
  returned: always
  type: list
moved:
  contains:
    id:
      description:
        - The server's id.
      returned: always
      type: str
    migration:
      description:
        - One of live and cold.
      returned: always
      type: str
    name:
      description:
        - Its name.
      returned: always
      type: str
    project_id:
      description:
        - Its project.
      returned: always
      type: str
    status:
      description:
        - Its status on the new host.
      returned: always
      type: str
    to:
      description:
        - The new host. In check mode it is empty, unless it is already chosen.
      returned: always
      type: str
  description:
    - The servers that moved while the task ran, whoever started their migration. In check mode, those that would.
  elements: dict
  returned: always
  type: list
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
"""
