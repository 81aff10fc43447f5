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
  - Waits until each host's nova-compute has sent a heartbeat during the wait, the host is mapped to a cell, and placement has its provider. Options add checks of its status, its availability zone, its neutron agents and its cinder volume services. It changes nothing.
  - Check mode waits too, except for a host that nova does not know. An earlier task may start that one, so it only gives a warning, and is in C(not_ready).
  - Each poll lists each kind of record once, for any number of hosts. It rides out refused connections, 429 and 5xx, and logs in again when its token expires.
  - A failed wait says which checks each host misses. C(diagnosis.cause) is one of C(hosts_not_ready), C(cell_down), C(api_unavailable), C(unauthorized), C(forbidden) and C(request_failed).
module: openstack_host_wait
notes:
  - It needs nova's microversion 2.84 (Ussuri).
  - The heartbeat takes up to nova's C(report_interval), 10 seconds by default, even on a host that is well.
  - An agent's takes up to 30 seconds by default, and a volume service's 10. An OVN agent's takes up to half of neutron's C(agent_down_time), so give a longer C(wait_timeout) than that.
  - While another cell is down, nova lists no hypervisors. The module then asks for each host's mapping, which needs the policy C(os_compute_api:os-hosts:show), and finds its provider by name.
  - 'Least privileges: The role C(admin) on any project, with the default policies of nova and placement, and of neutron and cinder if they are checked.'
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
  availability_zone:
    description:
      - The zone that each host must be in.
    type: str
  ca_cert:
    aliases:
      - cacert
    description:
      - A PEM file, or a folder of them, with the authorities to trust in place of the system's. It is read for the first https request. Left out, it is the cloud's setting, or else REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE.
    type: path
  cinder_volume:
    default: false
    description:
      - Whether each host must have an enabled cinder-volume service, and all its enabled ones must send a heartbeat during the wait. Their names are the host's, then @ and a backend.
    type: bool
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
  enabled:
    default: false
    description:
      - Whether each host's service must be enabled. With false, its status does not matter.
    type: bool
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
  neutron_agents:
    description:
      - The agents that must be enabled on each host, and send a heartbeat during the wait. Give a binary, such as neutron-openvswitch-agent or ovn-controller, or a type, such as OVN Controller agent.
    elements: str
    type: list
  poll_interval:
    default: 2
    description:
      - The seconds between two polls.
      - At least 0.01.
    type: float
  region_name:
    description:
      - The region whose endpoints are called. Left out, it is the cloud's setting. With neither, the task fails if a service other than Keystone is in several regions.
    type: str
  validate_certs:
    aliases:
      - verify
    description:
      - Whether to verify TLS certificates. Left out, it is the cloud's setting, or else true. But ca_cert and extra_ca_certs turn verification on, whatever clouds.yaml or OS_INSECURE says.
    type: bool
  wait_timeout:
    default: 300
    description:
      - The seconds to wait.
      - At least 1.
    type: float
short_description: Wait until compute hosts can take servers
"""

EXAMPLES = r"""
- name: Wait until the rebooted host is back, with its network agent
  settle.infra.openstack_host_wait:
    cloud: production
    hosts: ["{{ ansible_facts.nodename }}"]
    neutron_agents: [neutron-openvswitch-agent]
  delegate_to: localhost

- name: Check a new rack before it gets customers
  settle.infra.openstack_host_wait:
    cloud: production
    hosts: "{{ groups.rack7 }}"
    enabled: true
    availability_zone: east
    cinder_volume: true
    wait_timeout: 60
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
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
not_ready:
  contains:
    checks:
      description:
        - 'The checks that it misses: registered, cell, heartbeat, mapped, provider, enabled, availability_zone, neutron_agents or cinder_volume.'
      elements: str
      returned: always
      type: list
    host:
      description:
        - The host's name.
      returned: always
      type: str
    reasons:
      description:
        - For each of those checks, what was found.
      elements: str
      returned: always
      type: list
  description:
    - The other given hosts. All of them, with no checks, if the cloud never answered.
  elements: dict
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
ready:
  description:
    - The given hosts that pass every check, in the given order.
  elements: str
  returned: always
  type: list
"""
