"""Runs one OpenStack component from Debian's packages, which ship no programs of their own.

Usage: component.py COMPONENT [ARGUMENT...], with the configuration in the folder of this file.
"""

import gc
import json
import os
import shutil
import socketserver
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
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


def keystone(port: str) -> None:
    os.environ["OS_KEYSTONE_CONFIG_FILES"] = str(STATE / "keystone.conf")
    from keystone.server import wsgi

    serve(wsgi.initialize_public_application(), port)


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


def prepare_nova() -> None:
    """Must run before anything else of nova's is imported."""
    import nova.monkey_patch  # noqa: F401
    from oslo_utils import netutils

    # Importing nova's options works out the default of my_ip by connecting a socket to an
    # outside address, whatever the configuration says. Answer in its place.
    netutils.get_my_ipv4 = lambda: "127.0.0.1"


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


def nova_records(*hosts: str) -> None:
    configure_nova()
    from nova import context

    add_records(context.get_admin_context(), hosts)


def add_records(context: Any, hosts: Iterable[str]) -> None:
    from nova import objects

    for host in hosts:
        objects.Service(context, host=host, binary="nova-compute", topic="compute", report_count=0).create()


def api_sql(statement: str) -> None:
    with sqlite3.connect(STATE / "nova_api.db") as database:
        for row in database.execute(statement):
            print(*row, sep="\t")


COMPONENTS: dict[str, Callable[..., None]] = {
    "api-sql": api_sql,
    "keystone": keystone,
    "keystone-setup": keystone_setup,
    "placement": placement,
    "nova-api": nova_api,
    "nova-compute": nova_compute,
    "nova-manage": nova_manage,
    "nova-records": nova_records,
    "nova-setup": nova_setup,
}


def main() -> None:
    name, *arguments = sys.argv[1:]
    # The components parse the command line for themselves.
    del sys.argv[1:]
    # Collecting garbage as often as Python does by default takes a good part of their start-up.
    gc.set_threshold(100_000)
    if name.startswith("nova"):
        sys.addaudithook(stay_on_loopback)
        prepare_nova()
    COMPONENTS[name](*arguments)


if __name__ == "__main__":
    main()
