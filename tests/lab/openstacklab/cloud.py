"""nova's API, conductor, scheduler and compute managers in one process, where the in-memory bus joins them.

Servers boot and migrate on the fake driver. glance and neutron are nova's own test fixtures.
component.py imports this once it has prepared and configured nova.
"""

import sys
import time
import types
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from unittest import mock

import fixtures
import nova.tests
from nova import context, objects, service
from nova.compute import manager
from nova.virt import fake, node
from oslo_utils import timeutils

# What the next live migration of each server does: "hold" stays half way until it is replaced, and "fail" rolls back.
SCRIPTS: dict[str, str] = {}
COMPUTES: dict[str, Any] = {}
# The hosts whose check of an incoming live migration raises, as it does while neutron or cinder restarts.
BROKEN_PRE_CHECKS: set[str] = set()


class ScriptedDriver(fake.FakeDriver):
    def init_host(self, host: str) -> None:
        super().init_host(host)
        # As in real clouds, a hypervisor's name is not its service's. An alias shares no part of it.
        self._set_nodes([host[::-1] if host.endswith("alias") else host + ".example.org"])
        self.service_host = host

    def check_can_live_migrate_destination(self, *arguments: Any, **keywords: Any) -> Any:
        if self.service_host in BROKEN_PRE_CHECKS:
            raise ConnectionError("Unable to establish connection to the network service")
        return super().check_can_live_migrate_destination(*arguments, **keywords)

    def live_migration(
        self,
        request: Any,
        instance: Any,
        target: str,
        finish: Callable[..., None],
        roll_back: Callable[..., None],
        block_migration: bool = False,
        migrate_data: Any = None,
    ) -> None:
        if instance.uuid in SCRIPTS:
            migration = migrate_data.migration
            migration.memory_total, migration.memory_processed, migration.memory_remaining = 1000, 450, 550
            migration.save()
        while SCRIPTS.get(instance.uuid) == "hold":
            time.sleep(0.1)
        step = SCRIPTS.pop(instance.uuid, "")
        if step == "fail":
            roll_back(request, instance, target, migrate_data)
        elif step == "abort":
            roll_back(request, instance, target, migrate_data, migration_status="cancelled")
        else:
            finish(request, instance, target, block_migration, migrate_data)

    def live_migration_force_complete(self, instance: Any) -> None:
        script(instance.uuid, "finish")

    def live_migration_abort(self, instance: Any) -> None:
        script(instance.uuid, "abort")


class FixtureOwner(fixtures.Fixture):
    """What nova's fixtures expect of a test case."""

    def stub_out(self, name: str, replacement: Any) -> None:
        self.useFixture(fixtures.MonkeyPatch(name, replacement))

    def flags(self, **_settings: Any) -> None:
        """nova.conf has the settings."""


def replace_other_projects() -> None:
    # The package of fixtures imports test libraries that Debian does not install, and these two modules need none.
    package = sys.modules["nova.tests.fixtures"] = types.ModuleType("nova.tests.fixtures")
    package.__path__ = [nova.tests.__path__[0] + "/fixtures"]
    sys.modules["wsgi_intercept"] = mock.Mock()
    from nova.tests.fixtures import glance, neutron

    owner = FixtureOwner()
    owner.setUp()
    owner.useFixture(glance.GlanceFixture(owner))
    owner.useFixture(neutron.NeutronFixture(owner))


def start_service(host: str, topic: str) -> Any:
    started = service.Service.create(host=host, binary="nova-" + topic, topic=topic, periodic_enable=False)
    started.start()
    return started


def start_compute(host: str) -> None:
    COMPUTES[host] = start_service(host, "compute")


def stop_compute(host: str) -> None:
    stopped = COMPUTES.pop(host, None)
    if stopped:
        stopped.tg.stop()
        stopped.stop()


def age_heartbeat(host: str) -> None:
    """Spares a test the wait for service_down_time."""
    record = objects.Service.get_by_compute_host(context.get_admin_context(), host)
    record.last_seen_up = timeutils.parse_isotime("2020-01-01T00:00:00Z")
    record.save()


def discover() -> None:
    admin = context.get_admin_context()
    # The other cell may be down.
    own = next(cell for cell in objects.CellMappingList.get_all(admin) if not cell.name)
    objects.host_mapping.discover_hosts(admin, cell_uuid=own.uuid)


def script(server: str, step: str) -> None:
    SCRIPTS[server] = step


def break_pre_check(host: str, broken: bool) -> None:
    if broken:
        BROKEN_PRE_CHECKS.add(host)
    else:
        BROKEN_PRE_CHECKS.discard(host)


def add_migration(uuid: str, server: str, kind: str, status: str, source: str, target: str, age: float) -> None:
    """Writes the record that a migration leaves behind, and moves nothing."""
    admin = context.get_admin_context()
    source_node, target_node = (objects.ComputeNodeList.get_all_by_host(admin, host)[0] for host in (source, target))
    instance = objects.Instance.get_by_uuid(admin, server)
    made = timeutils.utcnow() - timedelta(seconds=age)
    objects.Migration(
        admin,
        uuid=uuid,
        instance_uuid=server,
        migration_type=kind,
        status=status,
        source_compute=source,
        source_node=source_node.hypervisor_hostname,
        dest_compute=target,
        dest_node=target_node.hypervisor_hostname,
        dest_compute_id=target_node.id,
        old_instance_type_id=instance.instance_type_id,
        new_instance_type_id=instance.instance_type_id,
        created_at=made,
        updated_at=made,
    ).create()


CONTROLS: dict[str, Callable[..., None]] = {
    "start-compute": start_compute,
    "stop-compute": stop_compute,
    "age-heartbeat": age_heartbeat,
    "discover": discover,
    "script": script,
    "break-pre-check": break_pre_check,
    "add-migration": add_migration,
}


def start_control_plane() -> None:
    replace_other_projects()
    fake.ScriptedDriver = ScriptedDriver
    # A process has one file for its node's id. The fake driver gives each node its own.
    node.read_local_node_uuid = lambda: None
    manager.ComputeManager._ensure_existing_node_identity = lambda *_: None
    start_service("controller", "conductor")
    start_service("controller", "scheduler")
