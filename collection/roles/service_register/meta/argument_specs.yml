---
argument_specs:
  main:
    short_description: Register a service, its endpoints and its users in Keystone
    description:
      - Runs M(settle.infra.keystone_register) once per batch, with the variables of kolla-ansible's role C(service-ks-register).
        The result is in C(service_register_result), on failure too. It has the module's keys, and C(attempts), the number of tries.
    options:
      service_register_services:
        type: list
        elements: dict
        description: Services, with their endpoints. Defaults to C(service_ks_register_services).
      service_register_users:
        type: list
        elements: dict
        no_log: true
        description: Users, with a project and a role. Defaults to C(service_ks_register_users).
          An item with the state C(absent) deletes its user, unless it comes from kolla's variable. It then only revokes its role,
          and fails if it names none.
      service_register_roles:
        type: list
        elements: str
        description: More roles. Defaults to C(service_ks_register_roles).
      service_register_user_roles:
        type: list
        elements: dict
        description: More grants. Defaults to C(service_ks_register_user_roles).
      service_register_domains:
        type: list
        elements: str
        default: []
        description: Domains to create.
      service_register_endpoint_region:
        type: str
        description: The endpoints' region. Defaults to C(service_ks_register_endpoint_region), or C(openstack_region_name).
      service_register_domain:
        type: str
        description: The domain of the users and projects. Defaults to C(service_ks_register_domain), or C(default).
      service_register_update_password:
        type: str
        choices: ["", on_create, when_different, always]
        description: When to set passwords. Defaults to C(always) if C(update_keystone_service_user_passwords) is true,
          to C(on_create) if it is false, and otherwise to empty. If empty, a password that does not work fails its item.
          C(when_different) sets it instead. With either, each wrong one counts once towards Keystone's lock-out.
      service_register_repair:
        type: bool
        default: true
        description: Whether to enable a given user or endpoint that is disabled, and to give a user with no default project one.
          A disabled user gets the item's password first.
      service_register_cloud:
        type: raw
        no_log: true
        description: The name of a cloud in clouds.yaml on the host that runs the task, or a dictionary shaped like one.
          If empty, the role uses C(openstack_auth_cloud) where that host has it.
      service_register_auth:
        type: dict
        no_log: true
        description: Credentials. Defaults to C(service_ks_register_auth), or C(openstack_auth). With no cloud and no C(auth_url),
          that is completed from C(keystone_internal_url), C(keystone_admin_user), C(keystone_admin_password),
          C(keystone_admin_project), C(default_user_domain_name) and C(default_project_domain_name).
      service_register_region_name:
        type: str
        description: Keystone's region. Defaults to C(service_ks_register_region_name), or C(openstack_region_name).
      service_register_interface:
        type: str
        description: Which endpoint to call. Defaults to C(service_ks_register_interface), or C(openstack_interface).
      service_register_ca_cert:
        type: str
        description: A PEM file or a folder of trusted authorities on the host that runs the task. Defaults to C(service_ks_cacert),
          or C(openstack_cacert); but to the system's authorities where kolla copies certificates into its containers,
          and to the cloud's with only kolla's globals.yml.
      service_register_extra_ca_certs:
        type: str
        description: PEM text with more authorities to trust. With C(kolla_copy_ca_into_containers), defaults to the certificates
          in the folder C(ca) of C(kolla_certificates_dir), on the controller.
      service_register_retries:
        type: int
        description: How often to try again after an outage of Keystone. No other failure is tried again.
          Each try reads Keystone anew, and C(changed), C(ops) and the diff cover all tries.
          Defaults to C(service_ks_register_retries), or 5.
      service_register_delay:
        type: int
        description: The seconds between those tries. Defaults to C(service_ks_register_delay), or 10.
