# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps a host apart from a group of the same name, such as a VM named web and the group of the tag web."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .server_text import released


class _HostsFirst:
    """An inventory that takes a name for a host's. Ansible's own takes it for a group's, if there is one."""

    def __init__(self, inventory: Any) -> None:
        self._inventory = inventory

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inventory, name)

    def set_variable(self, host: str, name: str, value: Any) -> None:
        self._inventory.get_host(host).set_variable(name, released(value))

    def add_child(self, group: str, host: str) -> None:
        self._inventory.add_host(host, group)


@contextmanager
def hosts_first(plugin: Any) -> Iterator[None]:
    """Within it, the variables and the children that an inventory plugin adds are those of hosts."""
    inventory = plugin.inventory
    plugin.inventory = _HostsFirst(inventory)
    try:
        yield
    finally:
        plugin.inventory = inventory
