---
argument_specs:
  enter:
    short_description: Disable a compute host, and move its servers to other hosts
    description:
      - Runs M(settle.infra.nova_compute_drain) for this host, and leaves its result in C(nova_compute_maintenance_drain).
      - It reads kolla-ansible's variables where they are set.
    options:
      <<: &common
        nova_compute_maintenance_host:
          type: str
          description: The name under which nova knows this host. Defaults to the fact C(nodename), which is gathered if need be.
        nova_compute_maintenance_reason:
          type: str
          default: ""
          description: Why the host is disabled; empty for the modules' default. Give C(enter) and C(leave) the same,
            since C(leave) takes a disable with another reason for someone else's.
        nova_compute_maintenance_run_on:
          type: str
          default: localhost
          description: The inventory host that calls OpenStack. Progress shows only from the controller.
        nova_compute_maintenance_log_file:
          type: str
          default: ""
          description: A file to append the progress to, on the host that calls OpenStack.
        nova_compute_maintenance_cloud:
          type: raw
          no_log: true
          description: The name of a cloud in clouds.yaml on the host that calls OpenStack, or a dictionary shaped like one.
            If empty, the role uses C(openstack_auth_cloud) where that host has it.
        nova_compute_maintenance_auth:
          type: dict
          no_log: true
          description: Credentials, as in the option C(auth) of M(settle.infra.nova_compute_drain). Without a cloud, defaults to
            C(openstack_auth) if that has an C(auth_url), or else to kolla's admin at C(keystone_internal_url).
        nova_compute_maintenance_region_name:
          type: str
          description: nova's region. Defaults to C(openstack_region_name).
        nova_compute_maintenance_interface:
          type: str
          description: Which endpoints to call. Defaults to C(openstack_interface).
        nova_compute_maintenance_ca_cert:
          type: str
          description: A PEM file or a folder of trusted authorities on the host that calls OpenStack. Defaults to C(openstack_cacert);
            but to the system's authorities where kolla copies certificates into its containers, and to the cloud's with only kolla's globals.yml.
        nova_compute_maintenance_extra_ca_certs:
          type: str
          description: PEM text with more authorities to trust. With C(kolla_copy_ca_into_containers), defaults to the certificates
            in the folder C(ca) of C(kolla_certificates_dir), on the controller.
      nova_compute_maintenance_max_parallel:
        type: int
        default: 1
        description: How many migrations off the host may be under way at once.
      nova_compute_maintenance_target_host:
        type: str
        default: ""
        description: The host to move every server to. If empty, the scheduler chooses.
      nova_compute_maintenance_stopped_servers:
        type: str
        default: migrate
        choices: [migrate, leave]
        description: Whether stopped servers are migrated too, or stay on the host.
      nova_compute_maintenance_leave_statuses:
        type: list
        elements: str
        default: []
        description: Servers with these statuses, such as C(SUSPENDED), may stay on the host. That never covers one that the drain has put in C(ERROR).
      nova_compute_maintenance_leave_servers:
        type: list
        elements: str
        default: []
        description: The ids or exact names of servers that may stay on the host. One list serves every host.
      nova_compute_maintenance_allow_leaked_allocations:
        type: bool
        default: false
        description: Whether any allocation in placement with no server on the host is only a warning.
      nova_compute_maintenance_cold_fallback:
        type: str
        default: never
        choices: [never, if_refused, if_failed]
        description: When to migrate a running server cold, which restarts it. C(if_refused) is for one that nova cannot move live,
          and C(if_failed) also for one whose live migrations have all failed.
      nova_compute_maintenance_max_attempts:
        type: int
        default: 1
        description: How often to try each server.
      nova_compute_maintenance_server_timeout:
        type: float
        default: 1800
        description: The seconds to wait for one server.
      nova_compute_maintenance_on_server_timeout:
        type: str
        default: leave
        choices: [leave, force_complete, abort]
        description: What to do with a live migration that is still running after that time.
      nova_compute_maintenance_drain_timeout:
        type: float
        default: 14400
        description: The seconds that the whole drain may take.
  leave:
    short_description: Wait until a compute host can take servers, and enable it
    description:
      - Runs M(settle.infra.openstack_host_wait) for this host, and then enables it, unless someone else disabled it.
        It leaves the results in C(nova_compute_maintenance_wait) and C(nova_compute_maintenance_service).
      - It reads kolla-ansible's variables where they are set.
    options:
      <<: *common
      nova_compute_maintenance_return_timeout:
        type: float
        default: 600
        description: The seconds to wait for the host.
      nova_compute_maintenance_availability_zone:
        type: str
        default: ""
        description: The zone that the host must be in. If empty, any will do.
      nova_compute_maintenance_neutron_agents:
        type: list
        elements: str
        description: The neutron agents that must send a heartbeat from the host, by binary or by type. With kolla's variables,
          defaults to the agent of C(neutron_plugin_agent), and otherwise to none. That agent is C(neutron-openvswitch-agent),
          C(neutron-linuxbridge-agent) or C(ovn-controller), and a globals.yml that names no plugin means Open vSwitch.
          With another plugin, or with C(enable_neutron) off, the role checks none.
      nova_compute_maintenance_cinder_volume:
        type: bool
        default: false
        description: Whether the host's cinder volume services must send a heartbeat.
