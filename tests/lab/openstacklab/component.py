"""Runs one OpenStack component from Debian's packages, which ship no programs of their own.

Usage: component.py COMPONENT [ARGUMENT...], with the configuration in the folder of this file.
"""

import fcntl
import gc
import json
import os
import shutil
import socketserver
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest import mock
from wsgiref import simple_server

STATE = Path(__file__).parent
NOVA_CONFIG = ["--config-file", str(STATE / "nova.conf")]

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True
    request_queue_size = 256


def serve(application: Application, port: str) -> None:
    # SQLite takes one writer. Threads only keep an idle connection from blocking the others.
    turn = threading.Lock()

    def in_turn(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        with turn:
            return application(environ, start_response)

    simple_server.make_server("127.0.0.1", int(port), in_turn, Server).serve_forever()


def with_controls(application: Application, controls: dict[str, Callable[..., None]]) -> Application:
    """Adds POST /lab/NAME, by which a test calls a function in the server's own process."""

    def route(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if not environ["PATH_INFO"].startswith("/lab/"):
            return application(environ, start_response)
        arguments = json.loads(environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
        controls[environ["PATH_INFO"].removeprefix("/lab/")](**arguments)
        start_response("204 No Content", [])
        return []

    return route


def with_reports(application: Application, report: Callable[..., None]) -> Application:
    """Adds the controls by which an agent reports once, or goes on reporting.

    One that goes on reports just before a request, since a thread of its own would find SQLite locked.
    """
    running: dict[str, tuple[dict[str, str], float]] = {}

    def keep_reporting(on: bool, **agent: str) -> None:
        running.pop(json.dumps(agent), None)
        if on:
            running[json.dumps(agent)] = (agent, 0)

    def report_first(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        for key, (agent, due) in running.items():
            if time.monotonic() >= due:
                report(alive=True, **agent)
                running[key] = (agent, time.monotonic() + 1)
        return application(environ, start_response)

    return with_controls(report_first, {"report": report, "keep-reporting": keep_reporting})


def keystone(port: str) -> None:
    os.environ["OS_KEYSTONE_CONFIG_FILES"] = str(STATE / "keystone.conf")
    from keystone.server import wsgi

    application = wsgi.initialize_public_application()

    def in_turn_with_twins(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        # A twin is another process on the same database, and even a login writes to it.
        with (STATE / "keystone.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            reply: Iterable[bytes] = application(environ, start_response)
            return reply

    serve(in_turn_with_twins, port)


def keystone_setup(url: str) -> None:
    from keystone.cmd import bootstrap, cli

    # In any other journal mode, Keystone's own nested sessions find the database locked.
    sqlite3.connect(STATE / "keystone.db").execute("pragma journal_mode=wal")
    cli.main(["keystone-manage", "db_sync"], str(STATE / "keystone.conf"))
    first = bootstrap.Bootstrapper()
    first.admin_username = first.project_name = first.admin_role_name = "admin"
    first.admin_password = os.environ["LAB_PASSWORD"]
    first.service_name, first.region_id = "keystone", "RegionOne"
    first.public_url = first.internal_url = first.admin_url = url
    first.bootstrap()


def placement(port: str) -> None:
    os.environ["OS_PLACEMENT_CONFIG_DIR"] = str(STATE)
    from placement import wsgi

    serve(wsgi.init_application(), port)


def stay_on_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook, in case another release finds another reason to call out."""
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
        if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "::1", "localhost"):
            raise PermissionError(f"the lab stays on loopback, and {address[0]} is not on it")


def answer_for_own_address() -> None:
    """Must run before the options of nova, neutron or cinder are imported.

    That works out the default of my_ip by connecting a socket to an outside address, whatever the configuration says.
    """
    from oslo_utils import netutils

    netutils.get_my_ipv4 = lambda: "127.0.0.1"
    netutils.get_my_ipv6 = lambda: "::1"


def pool_connections() -> None:
    """oslo.db opens SQLite anew for each transaction, and reading the schema again is a third of a request's work."""
    import sqlalchemy

    create_engine = sqlalchemy.create_engine

    def create_pooled_engine(url: Any, **settings: Any) -> Any:
        # A test takes a named cell down by moving its file, which an open connection would not notice.
        if settings.get("poolclass") is sqlalchemy.NullPool and not Path(url.database).match("cell-?*.db"):
            settings.update(poolclass=sqlalchemy.QueuePool, pool_size=0, pool_use_lifo=True)
        return create_engine(url, **settings)

    sqlalchemy.create_engine = create_pooled_engine


def nova_manage(*arguments: str) -> None:
    from nova.cmd import manage

    sys.argv = ["nova-manage", *NOVA_CONFIG, *arguments]
    sys.exit(manage.main())


def configure_nova() -> None:
    from nova import config, objects
    from oslo_log import log

    config.parse_args(["nova", *NOVA_CONFIG])
    log.setup(config.CONF, "nova")
    objects.register_all()


def nova_setup(cells: str) -> None:
    from nova.cmd import manage

    configure_nova()
    from nova import context, objects

    manage.ApiDbCommands().sync()
    manage.DbCommands().sync(local_cell=True)
    commands = manage.CellV2Commands()
    commands.map_cell0(f"sqlite:///{shutil.copy(STATE / 'empty.db', STATE / 'cell0.db')}")
    for cell in json.loads(cells):
        database = shutil.copy(STATE / "empty.db", STATE / f"cell-{cell['Name']}.db")
        transport = f"fake://nova:{os.environ['LAB_PASSWORD']}@127.0.0.1/cell-{cell['Name']}"
        commands.create_cell(cell["Name"] or None, f"sqlite:///{database}", transport)
        admin = context.get_admin_context()
        mapping = next(found for found in objects.CellMappingList.get_all(admin) if found.transport_url == transport)
        with context.target_cell(admin, mapping) as in_cell:
            add_records(in_cell, cell["Hosts"] or [])
        if cell["Mapped"]:
            commands.discover_hosts(mapping.uuid, by_service=True)


def nova_api() -> None:
    from nova.cmd import api_os_compute

    sys.argv = ["nova-api", *NOVA_CONFIG]
    api_os_compute.main()


def nova_compute(host: str) -> None:
    """With no conductor to call, the compute manager writes to its cell's database itself."""
    configure_nova()
    from nova import config, service

    config.CONF.set_override("host", host)
    service.serve(service.Service.create(host=host, binary="nova-compute", topic="compute"))
    service.wait()


def nova_cloud() -> None:
    configure_nova()
    import cloud
    from nova import service

    cloud.start_control_plane()
    api = service.WSGIService("osapi_compute")
    api.server.app = with_controls(api.server.app, cloud.CONTROLS)
    api.start()
    api.wait()


def nova_records(*hosts: str) -> None:
    configure_nova()
    from nova import context

    add_records(context.get_admin_context(), hosts)


def add_records(context: Any, hosts: Iterable[str]) -> None:
    from nova import objects

    for host in hosts:
        objects.Service(context, host=host, binary="nova-compute", topic="compute", report_count=0).create()


def heartbeat_time(alive: bool) -> datetime:
    return datetime.now(UTC).replace(tzinfo=None) - timedelta(days=0 if alive else 1)


def neutron(port: str) -> None:
    from neutron.common import config
    from neutron.db.migration.models import head
    from neutron_lib import context
    from neutron_lib.db import api as database
    from neutron_lib.plugins import directory
    from oslo_utils import timeutils

    config.register_common_config_options()
    config.init(["--config-file", str(STATE / "neutron.conf")], default_config_files=[])
    config.setup_logging()
    # neutron's migrations do not run on SQLite.
    head.get_metadata().create_all(database.CONTEXT_WRITER.get_engine())

    def report(alive: bool, **state: str) -> None:
        """What neutron does with an agent's report."""
        with mock.patch.object(timeutils, "utcnow", return_value=heartbeat_time(alive)):
            directory.get_plugin().create_or_update_agent(context.get_admin_context(), {"topic": "N/A", **state})

    serve(with_reports(config.load_paste_app("neutron"), report), port)


def cinder(port: str) -> None:
    from cinder import context, objects, rpc
    from cinder.common import config
    from cinder.db import migration
    from oslo_service import wsgi

    objects.register_all()
    config.CONF(["--config-file", str(STATE / "cinder.conf")], project="cinder", default_config_files=[])
    migration.db_sync()
    rpc.init(config.CONF)

    def report(host: str, alive: bool) -> None:
        """What cinder-volume does when it starts, and at each heartbeat."""
        admin = context.get_admin_context()
        if not objects.ServiceList.get_all(admin, {"host": host}):
            objects.Service(admin, host=host, binary="cinder-volume", topic="cinder-volume", report_count=0).create()
        record = objects.Service.get_by_args(admin, host, "cinder-volume")
        record.report_count += 1
        record.updated_at = heartbeat_time(alive)
        record.save()

    serve(with_reports(wsgi.Loader(config.CONF).load_app("osapi_volume"), report), port)


def api_sql(statement: str) -> None:
    with sqlite3.connect(STATE / "nova_api.db") as database:
        for row in database.execute(statement):
            print(*row, sep="\t")


COMPONENTS: dict[str, Callable[..., None]] = {
    "api-sql": api_sql,
    "cinder": cinder,
    "keystone": keystone,
    "keystone-setup": keystone_setup,
    "placement": placement,
    "neutron": neutron,
    "nova-api": nova_api,
    "nova-cloud": nova_cloud,
    "nova-compute": nova_compute,
    "nova-manage": nova_manage,
    "nova-records": nova_records,
    "nova-setup": nova_setup,
}
BUSY_SERVERS = ("cinder", "keystone", "neutron", "nova-api", "nova-cloud", "placement")


def main() -> None:
    name, *arguments = sys.argv[1:]
    # The components parse the command line for themselves.
    del sys.argv[1:]
    # Collecting garbage as often as Python does by default takes a good part of their start-up.
    gc.set_threshold(100_000)
    sys.addaudithook(stay_on_loopback)
    if name.startswith("nova"):
        # Before anything else of nova's, or of the libraries that it patches.
        import nova.monkey_patch  # noqa: F401
    if name.startswith(("nova", "neutron", "cinder")):
        answer_for_own_address()
    if os.environ["LAB_THRIFTY"] == "true" and name in BUSY_SERVERS:
        pool_connections()
    COMPONENTS[name](*arguments)


if __name__ == "__main__":
    main()
