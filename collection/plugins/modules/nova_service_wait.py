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
  - Logs in once and polls nova's list of services, with one request per poll for any number of hosts. It changes nothing.
  - Check mode waits too, but with C(fail_on_missing) not for a host that has no record. An earlier task may start its service, so it only gives a warning, and is in C(missing).
  - It rides out refused connections, 429 and 5xx from Keystone and nova, and logs in again when its token expires. A refused login, a 403 or an untrusted certificate ends it at once.
  - 'A failed wait has one of these in C(diagnosis.cause): C(hosts_missing), C(services_down), C(cell_down), C(api_unavailable), C(unauthorized), C(forbidden) or C(request_failed). With C(api_unavailable), C(diagnosis.last_seen) and C(diagnosis.last_seen_at) give nova''s last answer, if there was one.'
module: nova_service_wait
notes:
  - A host in a cell whose database does not answer is not counted. nova names such a host only if it is already mapped, and only from microversion 2.69 (Stein).
  - When a cell's database hangs, nova takes 60 seconds over each list. A shorter C(wait_timeout) or C(api_timeout) then ends in C(api_unavailable), and not in C(cell_down).
  - 'nova calls a new record C(up) before its first heartbeat. C(require: up) also wants C(updated_at), which a heartbeat sets. Any other change to a new record sets it too, and then the record counts until nova''s C(service_down_time) has passed.'
  - 'A stopped process stays C(up) for C(service_down_time), 60 seconds by default. After a restart use C(require: heartbeat), which waits until C(updated_at) advances with no other change to the record. That takes up to nova''s C(report_interval), 10 seconds by default.'
  - 'Least privileges: The policy C(os_compute_api:os-services:list). By default that is the role C(admin) on any project; system scope is refused where nova enforces scope.'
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
  binary:
    default: nova-compute
    description:
      - 'The service to look for: nova-compute, nova-conductor or nova-scheduler. nova lists neither its API servers nor the services of other projects.'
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
  fail_on_missing:
    default: true
    description:
      - Whether hosts that are still missing at the deadline fail the task. If not, they give a warning. An API that does not answer fails it either way.
    type: bool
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
  hosts:
    description:
      - The host names to wait for, as nova knows them. Names match exactly. An empty list succeeds with no request.
    elements: str
    required: true
    type: list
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
  poll_interval:
    default: 1
    description:
      - The seconds between two requests.
      - At least 0.01.
    type: float
  region_name:
    description:
      - The region whose endpoints are called. Left out, it is the cloud's setting. With neither, the task fails if a service other than Keystone is in several regions.
    type: str
  require:
    choices:
      - registered
      - up
      - heartbeat
    default: registered
    description:
      - With registered, any record counts, even a disabled or down one. With up, the service must also be sending heartbeats; it may be disabled. With heartbeat, one must also arrive during the wait, which proves that the process runs now.
    type: str
  validate_certs:
    aliases:
      - verify
    description:
      - Whether to verify TLS certificates. Left out, it is the cloud's setting, or else true. But ca_cert and extra_ca_certs turn verification on, whatever clouds.yaml or OS_INSECURE says.
    type: bool
  wait_timeout:
    default: 200
    description:
      - The seconds to wait. With 0, nova is asked once.
      - At least 0.
    type: float
short_description: Wait until nova lists a service on each of some hosts
"""

EXAMPLES = r"""
- name: Wait for the compute hosts of this play
  settle.infra.nova_service_wait:
    cloud: production
    hosts: "{{ ansible_play_batch | map('extract', hostvars, ['ansible_facts', 'nodename']) }}"
  run_once: true
  delegate_to: localhost

- name: See which schedulers send heartbeats, without failing
  settle.infra.nova_service_wait:
    cloud: production
    hosts: [control1, control2, control3]
    binary: nova-scheduler
    require: up
    wait_timeout: 30
    fail_on_missing: false
  register: schedulers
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
missing:
  description:
    - The other given hosts. All of them, if nova never answered.
  elements: str
  returned: always
  type: list
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
near_misses:
  description:
    - For a host with no record, up to five listed names that differ from it only in letter case or domain.
  returned: always
  type: dict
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
registered:
  description:
    - The given hosts that meet the requirement, in the given order.
  elements: str
  returned: always
  type: list
services:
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
    - nova's records for the given hosts.
  elements: dict
  returned: always
  type: list
"""
