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
  - Does in one task and one login what kolla-ansible's C(service-ks-register) role does, and takes the same items. It creates a missing region, project or role, and writes only what differs.
  - When an item fails, the task fails and names it, and the items that do not depend on it still go ahead. C(ops) shows what was applied.
  - A request that meets an outage is tried for 15 seconds. After that the task fails with C(api_unavailable) in C(diagnosis.cause), unless C(outage_retries) allows another try.
  - Runs may overlap. Keystone lets two services or endpoints be alike, so the module reads again after it creates one, and removes its own if another run's wins a fixed tie-break. It never removes a duplicate that it did not make.
  - The writes are C(create_service), C(update_service), C(delete_service), C(create_region), C(create_endpoint), C(update_endpoint), C(delete_endpoint), C(delete_duplicate), C(create_domain), C(create_project), C(create_role), C(create_user), C(update_user), C(delete_user), C(grant_role), C(revoke_role) and C(set_password).
module: keystone_register
notes:
  - An absent service stays, with a warning, while another region has endpoints for it. With no region given, its endpoints must all be in one.
  - An item fails if its service, its domain or its user's project is disabled in Keystone. Without C(repair), it also fails if its user or endpoint is.
  - 'Setting a password revokes the user''s tokens, even if it is the same one. C(update_password: always) does that, and reports a change, on every run.'
  - With C(update_password) left out or C(when_different), the module logs in as each existing user. A wrong password counts once in a task towards Keystone's lock-out, and a user who is locked out looks like one with a wrong password. The token from that login has no scope, and is revoked at once.
  - 'Check mode tries passwords only with C(update_password: when_different). It takes a missing user or domain for one that an earlier task makes, and warns.'
  - 'Least privileges: Under Keystone''s default policy, the role C(admin), with project or system scope. Apart from trying passwords, a run that finds nothing to change, and check mode, only list and read services, endpoints, regions, domains, projects, users, roles and grants.'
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
  domain:
    default: default
    description:
      - The id or name of the domain that holds the users and projects. It must exist, or be in domains.
    type: str
  domains:
    description:
      - The names of domains to create. The option domain and the items of user_roles may name them.
    elements: str
    type: list
  endpoint_region:
    description:
      - The endpoints' region, which is created if need be. An absent service leaves only this region. Left out, it is the connection's region.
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
  outage_delay:
    default: 10
    description:
      - The seconds between those tries.
      - At least 0.
    type: float
  outage_retries:
    default: 0
    description:
      - How often to read Keystone again and go on, after an outage that would fail the task. Unlike with the keyword until, the result covers the writes of every try.
      - At least 0.
    type: int
  region_name:
    description:
      - The region whose endpoints are called. Left out, it is the cloud's setting. With neither, the task fails if a service other than Keystone is in several regions.
    type: str
  repair:
    default: false
    description:
      - Whether to enable a given user or endpoint that is disabled in Keystone, and to give a user with no default project the one in its item. A disabled user gets the item's password first, whatever update_password says. Without repair, a disabled user or endpoint fails its item.
    type: bool
  roles:
    description:
      - The names of more roles to create.
    elements: str
    type: list
  services:
    description:
      - Services, with their endpoints. A service is known by its name and type together. An absent one loses its endpoints in endpoint_region, and is deleted once no other region has any.
    elements: dict
    suboptions:
      description:
        description:
          - Its description. Left out, it stays as it is.
        type: str
      enabled:
        default: true
        description:
          - If false, the item is skipped. Nothing is disabled in Keystone.
        type: bool
      endpoints:
        description:
          - Its endpoints in endpoint_region. Any others stay as they are.
        elements: dict
        suboptions:
          enabled:
            default: true
            description:
              - If false, the item is skipped. Nothing is disabled in Keystone.
            type: bool
          interface:
            description:
              - One of public, internal and admin.
            required: true
            type: str
          state:
            choices:
              - present
              - absent
            default: present
            description:
              - Whether it should exist.
            type: str
          url:
            description:
              - Its URL. Required unless it is absent.
            type: str
        type: list
      name:
        description:
          - Its name, such as nova.
        required: true
        type: str
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - Whether it should exist.
        type: str
      type:
        description:
          - Its type, such as compute.
        required: true
        type: str
    type: list
  update_password:
    choices:
      - on_create
      - when_different
      - always
    description:
      - What happens to an existing user's password. Left out, the module logs in with each given password, and fails the item if Keystone refuses it; check mode does not try it. With on_create, it is neither tried nor set. With when_different, the module tries it, in check mode too, and sets it if Keystone refuses it. With always, every given password is set, on every run.
    type: str
  user_roles:
    description:
      - More roles to grant, to users that exist or are in users. A missing role or project is created.
    elements: dict
    suboptions:
      domain:
        description:
          - The id or name of the domain to grant it on. It must exist, or be in domains.
        type: str
      enabled:
        default: true
        description:
          - If false, the item is skipped. Nothing is disabled in Keystone.
        type: bool
      project:
        description:
          - The name or id of the project to grant it on. Give one of project, domain and system.
        type: str
      role:
        description:
          - The role's name or id.
        required: true
        type: str
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - Whether it should exist.
        type: str
      system:
        description:
          - Set it to all to grant it on the system.
        type: str
      user:
        description:
          - The user's name or id. With domain, a user of that domain is found too.
        required: true
        type: str
    type: list
  users:
    description:
      - Users. For each, the project, the user and the role are created, and the role is granted on the project.
    elements: dict
    suboptions:
      enabled:
        default: true
        description:
          - If false, the item is skipped. Nothing is disabled in Keystone.
        type: bool
      password:
        description:
          - The password. Required to create the user.
        type: str
      project:
        description:
          - The project to grant the role on. It is also a new user's default project.
        type: str
      role:
        description:
          - The role to grant.
        type: str
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - Whether it should exist.
        type: str
      user:
        description:
          - The user's name. When absent, only the user is removed, never the project or the role.
        required: true
        type: str
    type: list
  validate_certs:
    aliases:
      - verify
    description:
      - Whether to verify TLS certificates. Left out, it is the cloud's setting, or else true. But ca_cert and extra_ca_certs turn verification on, whatever clouds.yaml or OS_INSECURE says.
    type: bool
short_description: Register services, endpoints, users and roles in Keystone
"""

EXAMPLES = r"""
- name: Register glance
  settle.infra.keystone_register:
    cloud: production
    endpoint_region: RegionOne
    services:
      - name: glance
        type: image
        description: OpenStack Image
        endpoints:
          - {interface: internal, url: "http://192.0.2.10:9292"}
          - {interface: public, url: "https://cloud.example.org:9292"}
    users:
      - {user: glance, password: "{{ glance_keystone_password }}", project: service, role: admin}
    user_roles:
      - {user: glance, role: reader, system: all}

- name: Give heat its domain and that domain's admin, and keep the password current
  settle.infra.keystone_register:
    cloud: production
    domains: [heat_user_domain]
    domain: heat_user_domain
    users:
      - {user: heat_domain_admin, password: "{{ heat_domain_admin_password }}"}
    user_roles:
      - {user: heat_domain_admin, role: admin, domain: heat_user_domain}
    update_password: when_different

- name: Retire a service and its user
  settle.infra.keystone_register:
    cloud: production
    services:
      - {name: cinderv2, type: volumev2, state: absent}
    users:
      - {user: cinderv2, state: absent}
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
domains:
  contains:
    id:
      description:
        - Its id.
      returned: always
      type: str
    name:
      description:
        - Its name.
      returned: always
      type: str
  description:
    - Those of domains that exist after the run. In check mode, those that exist now.
  elements: dict
  returned: always
  type: list
failures:
  contains:
    item:
      description:
        - What it is about, such as user nova.
      returned: always
      type: str
    msg:
      description:
        - Why.
      returned: always
      type: str
    op:
      description:
        - The step that failed.
      returned: always
      type: str
  description:
    - What failed in the last try, in order.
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
services:
  contains:
    id:
      description:
        - Its id.
      returned: always
      type: str
    name:
      description:
        - Its name.
      returned: always
      type: str
    type:
      description:
        - Its type.
      returned: always
      type: str
  description:
    - The given services that exist after the run. In check mode, those that exist now.
  elements: dict
  returned: always
  type: list
tries:
  description:
    - The number of tries. It is above 1 only with outage_retries.
  returned: always
  type: int
users:
  contains:
    id:
      description:
        - Their id.
      returned: always
      type: str
    name:
      description:
        - Their name.
      returned: always
      type: str
  description:
    - The given users that exist after the run. In check mode, those that exist now.
  elements: dict
  returned: always
  type: list
"""
