---
argument_specs:
  main:
    short_description: Wait for nova-compute services to register, and map them to their cells
    description:
      - Waits once per cell for the compute services of the hosts in the current batch, runs nova's host discovery
        once per cell, and then fails the hosts whose service is missing or is not mapped to their cell.
      - It reads kolla-ansible's variables where they are set. Each host's own values decide its cell and its names.
        The other settings of a cell are those of its first host in the batch.
      - It needs the linear strategy, which is Ansible's default.
      - Check mode lists the cells and the mappings, and runs no discovery, so it cannot tell in which cell an unmapped host
        has registered. It reports a change if a registered host of the batch is unmapped. It does not wait for a host that
        has no service, since an earlier task may start that. It warns of such a host, and reports a change.
    options:
      nova_compute_registration_timeout:
        type: float
        default: 200
        description: The seconds to wait. When a cell's database hangs, nova takes 60 seconds over each list. If this is longer,
          the hosts of the other cells go on, and those that are mapped to the hanging cell fail with C(cell_down).
          nova cannot list that cell's unmapped hosts, so they count as missing.
      nova_compute_registration_require:
        type: str
        default: registered
        choices: [registered, up, heartbeat]
        description: With C(registered), disabled and down services count. With C(up), each must send heartbeats.
          With C(heartbeat), one must also arrive during the wait.
      nova_compute_registration_fatal:
        type: bool
        default: false
        description: Whether one missing service fails every host of the batch, before any discovery.
          So does, after discovery, one that is not mapped to its cell.
      nova_compute_registration_log_file:
        type: str
        default: ""
        description: A file to append the wait's progress to, on the host that waits.
      nova_compute_registration_cell:
        type: str
        description: The name of this host's cell; empty for the unnamed one. Defaults to C(nova_cell_name).
      nova_compute_registration_conductor:
        type: str
        description: The inventory host that runs nova-manage for this host's cell. If empty, the role does nothing.
          Defaults to the first host of C(nova_cell_conductor_group), or of the group C(nova-conductor).
      nova_compute_registration_wait_on:
        type: str
        description: The inventory host that calls Keystone and nova. Defaults to the conductor.
      nova_compute_registration_compute_group:
        type: str
        description: The group of virtualised compute hosts. Defaults to C(nova_cell_compute_group), or C(compute).
      nova_compute_registration_host:
        type: str
        description: The name under which this host's virtualised service registers. Defaults to the fact C(nodename),
          which is gathered if need be.
      nova_compute_registration_ironic:
        type: bool
        description: Whether to wait for ironic compute services. Defaults to whether kolla enables the service
          C(nova-compute-ironic), or to C(enable_ironic), or to false.
      nova_compute_registration_ironic_group:
        type: str
        description: The group of ironic compute hosts. Defaults to C(nova_cell_compute_ironic_group), or C(nova-compute-ironic).
      nova_compute_registration_ironic_host:
        type: str
        description: The name of this host's ironic service, before C(-ironic). Defaults to C(nova_compute_ironic_custom_host),
          or the fact C(hostname).
      nova_compute_registration_ironic_instances:
        type: list
        elements: dict
        description: Several ironic services in place of one per host, each with an optional C(custom_host), C(conductor_group)
          and C(shard_key). Hosts in the group C(<ironic group>-N) run entry N, counted from 1. Its service is named
          C(<custom_host>-ironic), or else C(<conductor_group>-<shard_key>-ironic), where a missing part is C(default).
          Defaults to C(nova_multi_compute_ironic_config).
      nova_compute_registration_cloud:
        type: raw
        no_log: true
        description: The name of a cloud in clouds.yaml on the host that waits, or a dictionary shaped like one.
          If empty, the role uses C(openstack_auth_cloud) where that host has it.
      nova_compute_registration_auth:
        type: dict
        no_log: true
        description: Credentials, as in the option C(auth) of M(settle.infra.nova_service_wait). Without a cloud, defaults to
          C(openstack_auth) if that has an C(auth_url), or else to C(keystone_internal_url) with C(keystone_admin_user),
          C(keystone_admin_password), C(keystone_admin_project), C(default_user_domain_name) and C(default_project_domain_name).
      nova_compute_registration_region_name:
        type: str
        description: nova's region. Defaults to C(openstack_region_name).
      nova_compute_registration_interface:
        type: str
        description: Which endpoints to call. Defaults to C(openstack_interface).
      nova_compute_registration_ca_cert:
        type: str
        description: A PEM file or a folder of trusted authorities on the host that waits. Defaults to C(openstack_cacert);
          but to the system's authorities where kolla copies certificates into its containers, and to the cloud's with only kolla's globals.yml.
      nova_compute_registration_extra_ca_certs:
        type: str
        description: PEM text with more authorities to trust. With C(kolla_copy_ca_into_containers), defaults to the certificates
          in the folder C(ca) of C(kolla_certificates_dir), on the controller.
      nova_compute_registration_discover:
        type: bool
        default: true
        description: Whether to run discovery. Turn it off where nova's scheduler discovers hosts by itself.
      nova_compute_registration_container_engine:
        type: str
        description: The program that runs nova-manage in a container; empty to run it directly.
          Defaults to C(kolla_container_engine), or C(docker).
      nova_compute_registration_container:
        type: str
        default: nova_conductor
        description: The container that has nova-manage.
      nova_compute_registration_manage_command:
        type: list
        elements: str
        default: [nova-manage]
        description: The command line of nova-manage, before its subcommand.
      nova_compute_registration_become:
        type: bool
        default: true
        description: Whether to run nova-manage with C(become).
