# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes hosts and groups of the VMs that the collection's executable reads from vSphere."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from ansible import template
from ansible.errors import AnsibleError, AnsibleParserError
from ansible.module_utils.common.dict_transformations import camel_dict_to_snake_dict
from ansible.module_utils.parsing.convert_bool import BOOLEANS, boolean
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

from ..plugin_utils.controller import run_here
from ..plugin_utils.errors import LaunchError
from ..plugin_utils.expressions import plain_text
from ..plugin_utils.hosts_first import hosts_first

DOCUMENTATION = r"""
name: vmware_vm_inventory
short_description: Hosts from vSphere's virtual machines
description:
  - Makes a host of each VM and template of a vCenter or a standalone ESXi host. It replaces
    C(community.vmware.vmware_vm_inventory), and needs neither pyVmomi nor the Automation SDK.
  - The file's name must end in C(vmware.yml), C(vmware.yaml), C(vmware_vm_inventory.yml) or
    C(vmware_vm_inventory.yaml).
  - A VM that is disconnected, inaccessible, orphaned, half made or unreadable is left out, and a warning names it.
  - Text from the server is never evaluated as a template.
  - Without I(compose), C(ansible_host) is C(guest.ipAddress) for each VM that has one.
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - It lists the VMs on which the user has the read-only role.
extends_documentation_fragment:
  - constructed
  - inventory_cache
options:
  plugin:
    description: This plugin's name, C(settle.infra.vmware_vm_inventory).
    required: true
  hostname:
    description: The name or address of the vCenter or ESXi server. It may be vaulted or a template.
    required: true
    env: [{name: VMWARE_HOST}, {name: VMWARE_SERVER}]
  username:
    description: The user to log in as. It may be vaulted or a template.
    required: true
    env: [{name: VMWARE_USER}, {name: VMWARE_USERNAME}]
  password:
    description: The user's password. It may be vaulted or a template.
    required: true
    env: [{name: VMWARE_PASSWORD}]
  port:
    description: The server's HTTPS port. It may be a template.
    default: 443
    env: [{name: VMWARE_PORT}]
  validate_certs:
    description: Whether to verify the server's TLS certificate. It is a boolean, and may be a template.
    default: true
    env: [{name: VMWARE_VALIDATE_CERTS}]
  ca_cert:
    description: A PEM file of the authorities to trust, instead of the system's.
  proxy_host:
    description: An HTTP proxy to connect through.
    env: [{name: VMWARE_PROXY_HOST}]
  proxy_port:
    description: The proxy's port. Left out, it is 80. It may be a template.
    env: [{name: VMWARE_PROXY_PORT}]
  properties:
    description:
      - The properties of a VM that become host variables, and that the expressions of other options can use.
        C(runtime.connectionState) is always among them.
      - C(customValue) makes a variable of each custom attribute. C(all) reads every property, which is slow.
    type: list
    elements: str
    default:
      - name
      - config.cpuHotAddEnabled
      - config.cpuHotRemoveEnabled
      - config.instanceUuid
      - config.hardware.numCPU
      - config.template
      - config.name
      - config.uuid
      - guest.hostName
      - guest.ipAddress
      - guest.guestId
      - guest.guestState
      - runtime.maxMemoryUsage
      - customValue
      - summary.runtime.powerState
      - config.guestId
  subproperties:
    description:
      - More variables, from paths below a property. They may lead through references, as C(parent.name) does below
        C(summary.runtime.host), and through lists, which gives a list.
    type: list
    elements: dict
    default: []
    suboptions:
      property:
        description: A property of the VM.
        type: str
        required: true
      subelements:
        description: The paths below it.
        type: list
        elements: str
  resources:
    description:
      - Where to look for VMs. Each entry has one key with a list of names, and may have its own C(resources),
        which are looked for within those. The VMs of all entries are listed.
      - The keys are C(datacenter), C(folder), C(compute_resource), C(cluster_compute_resource), C(host_system),
        C(resource_pool) and C(virtual_app).
      - A name that matches nothing is a warning, or with I(strict) an error.
    type: list
    elements: dict
    default: []
  filters:
    description:
      - Expressions that must all be true for a VM to become a host.
      - One that cannot be evaluated for a VM lets it pass with a warning, or with I(strict) is an error.
    type: list
    elements: str
    default: []
  hostnames:
    description:
      - Expressions for the host's name. The first that gives a value that is not empty is used.
      - If two VMs get one name, the first is the host, and a warning names both.
    type: list
    elements: str
    default: ['config.name + "_" + config.uuid']
  keyed_groups:
    description: Groups that are named after the values of expressions, as in C(ansible.builtin.constructed).
    type: list
    default:
      - {key: config.guestId, separator: ""}
      - {key: summary.runtime.powerState, separator: ""}
  with_tags:
    description: Add the variables C(tags), C(categories) and C(tag_category). It needs vCenter.
    type: bool
    default: false
  with_path:
    description:
      - Add the variable C(path), such as C(Datacenters/DC1/vm/prod), and nested groups for the folders in it.
      - A text in place of C(true) becomes one more group above those, and starts their names.
    type: raw
    default: false
  with_nested_properties:
    description: Give the properties as nested dictionaries, such as C(config) with the key C(name).
    type: bool
    default: true
  enable_backward_compatibility:
    description:
      - Give each property under its whole path too, such as a variable named C(config.name).
        ansible-core deprecates such names from 2.19 on.
    type: bool
    default: true
  with_sanitized_property_name:
    description:
      - Give the variables' names in snake case, with underscores for dots. Expressions still use the API's names.
    type: bool
    default: false
  settle_cache_dir:
    description: Where the controller keeps the collection's executable, as the variable of this name says for tasks.
    vars: [{name: settle_cache_dir}]
"""

EXAMPLES = r"""
# prod.vmware.yml: the running VMs of one cluster, grouped by tag and by host
plugin: settle.infra.vmware_vm_inventory
hostname: vcenter.example.com
username: inventory@vsphere.local
password: "{{ lookup('env', 'VCENTER_PASSWORD') }}"
resources:
  - datacenter: [DC1]
    resources:
      - compute_resource: [Prod]
properties: [name, guest.ipAddress, runtime.powerState]
subproperties:
  - {property: runtime.host, subelements: [name]}
filters:
  - runtime.powerState == "poweredOn"
hostnames: [name]
with_tags: true
keyed_groups:
  - {key: tags, prefix: tag}
  - {key: runtime.host.name, prefix: esxi}
enable_backward_compatibility: false
"""

Variables = dict[str, Any]

_FILE_ENDINGS = ("vmware.yml", "vmware.yaml", "vmware_vm_inventory.yml", "vmware_vm_inventory.yaml")
_CONNECTION = ("hostname", "username", "port", "validate_certs", "ca_cert", "proxy_host", "proxy_port")
_QUERY = ("properties", "subproperties", "resources", "with_tags", "strict")
_MOST_NAMED = 10
# From 2.19 on, Ansible evaluates only the text that it trusts. Before, it evaluated all that was not marked unsafe.
_TRUSTS_NOTHING = hasattr(template, "trust_as_template")


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):  # type: ignore[misc]
    """The plugin. The executable does the reading, and this names the hosts and builds the groups."""

    NAME = "settle.infra.vmware_vm_inventory"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith(_FILE_ENDINGS)

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache=cache)
        self._file: Variables = self._read_config_data(path)
        self._strict: bool = self.get_option("strict")
        self._has_odd_name = False
        self._problems: dict[str, list[str]] = {}
        for name in self._file:
            if not self.has_option(name):
                self.display.warning(f"{path}: {name} is not an option of {self.NAME}.")
        reply = self._read_through_cache(path, may_use_cache=cache)
        for warning in reply["warnings"]:
            self.display.warning(f"{path}: {warning}")
        self._add_hosts(reply["vms"])
        for problem, labels in self._problems.items():
            more = f", and {len(labels) - _MOST_NAMED} more" if len(labels) > _MOST_NAMED else ""
            self.display.warning(f"{path}: {problem}: {', '.join(labels[:_MOST_NAMED])}{more}.")

    def _read_through_cache(self, path: str, may_use_cache: bool) -> Variables:
        """Caches what the server said and not the hosts, so that an edit of the filters or groups counts at once."""
        query: Variables = {name: self._templated(name) for name in _CONNECTION}
        query.update({name: self.get_option(name) for name in _QUERY}, with_path=self._path_start() is not None)
        if not self.get_option("cache"):
            return self._read(query)
        digest = hashlib.sha256(json.dumps(query, default=str).encode()).hexdigest()
        key = f"{self.get_cache_key(path)}_{digest[:16]}"
        reply: Variables | None = self._cache.get(key) if may_use_cache else None
        if reply is None:
            reply = self._cache[key] = self._read(query)
        return reply

    def _read(self, query: Variables) -> Variables:
        arguments = {**query, "password": self._templated("password")}
        try:
            result = run_here("vmware_vm_inventory", arguments, self._templated("settle_cache_dir"))
        except LaunchError as error:
            raise AnsibleParserError(str(error)) from error
        if result["failed"]:
            raise AnsibleParserError(result["msg"])
        return {"vms": result["vms"], "warnings": result.get("warnings", [])}

    def _templated(self, name: str) -> str | None:
        """Evaluates an option that the file gives as plain text. One from the vault or the environment is literal."""
        value = self._file.get(name)
        if not isinstance(value, str):
            value = self.get_option(name)
            return None if value is None else str(value)
        self.templar.available_variables = self._vars
        try:
            return str(self.templar.template(value, **({} if _TRUSTS_NOTHING else {"convert_data": False})))
        except AnsibleError as error:
            # Ansible's message, and the error that it would chain, quote the text.
            reason = type(error).__name__ if name == "password" else str(error)
        raise AnsibleParserError(f"Cannot evaluate the template in {name} ({reason}). Tag plain text with !unsafe.")

    def _path_start(self) -> list[str] | None:
        """Is what comes before the folders in the names of their groups, or None without with_path."""
        value = self.get_option("with_path")
        if value and str(value).lower() not in BOOLEANS:
            return [str(value)]
        return [] if boolean(value, strict=False) else None

    def _compose(self, expression: Any, variables: Variables, *args: Any, **kwargs: Any) -> Any:
        if isinstance(expression, str) and not self.get_option("use_extra_vars"):
            text = plain_text(expression, variables)
            if text is not None:
                # Ansible evaluates a keyed group's parent_group with the variables that the key has left behind.
                self.templar.available_variables = variables
                return _as_data(text)
        return super()._compose(expression, variables, *args, **kwargs)

    def _add_hosts(self, vms: list[Variables]) -> None:
        owners: dict[str, str] = {}
        nameless = False
        for vm in vms:
            label, variables = vm["label"], _as_data(vm["variables"])
            if not all(self._passes(condition, variables, label) for condition in self.get_option("filters")):
                continue
            host = self._host_name(variables, label)
            if host is None:
                nameless = True
            elif host in owners:
                self.display.warning(
                    f"The VMs {owners[host]} and {label} both get the host name {host}, so the second is left out."
                )
            else:
                owners[host] = label
                self._add_host(host, variables)
        if nameless and not owners:
            raise AnsibleParserError("hostnames gives no name for any VM. Is all that it uses listed in properties?")

    def _passes(self, condition: str, variables: Variables, label: str) -> bool:
        try:
            return bool(self._compose(condition, variables))
        except Exception as error:
            if self._strict:
                raise AnsibleParserError(f"Cannot evaluate the filter {condition} for {label}: {error}") from error
        self._note(f"The filter {condition} cannot be evaluated for these VMs, so it lets them pass", label)
        return True

    def _host_name(self, variables: Variables, label: str) -> str | None:
        for expression in self.get_option("hostnames"):
            try:
                name = self._compose(expression, variables)
            except Exception as error:
                if self._strict:
                    raise AnsibleParserError(f"Cannot evaluate the name {expression} for {label}: {error}") from error
                continue
            if name:
                host: str = _as_data(str(name))
                return host
        if self._strict:
            raise AnsibleParserError(f"hostnames gives no name for {label}.")
        self._note("These VMs are left out, since hostnames gives no name for them", label)
        return None

    def _note(self, problem: str, label: str) -> None:
        self._problems.setdefault(problem, []).append(label)

    def _add_host(self, host: str, variables: Variables) -> None:
        self.inventory.add_host(host)
        with hosts_first(self):
            if self.get_option("compose"):
                self._set_composite_vars(self.get_option("compose"), variables, host, strict=self._strict)
            elif (address := plain_text("guest.ipAddress", variables)) is not None:
                self.inventory.set_variable(host, "ansible_host", _as_data(address))
            self._add_host_to_composed_groups(self.get_option("groups"), variables, host, strict=self._strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, host, strict=self._strict)
        start = self._path_start()
        if start is not None and "path" in variables:
            self._add_to_folder_groups(host, start + variables["path"].split("/"))
        self._set_variables(self.inventory.get_host(host), variables)

    def _add_to_folder_groups(self, host: str, folders: list[str]) -> None:
        names = ["/".join(folders[:depth]) for depth in range(1, len(folders) + 1)]
        groups = [self.inventory.add_group(self._sanitize_group_name(name)) for name in names]
        for parent, child in zip(groups, groups[1:]):
            self.inventory.add_child(parent, child)
        self.inventory.add_host(host, groups[-1])

    def _set_variables(self, host: Any, variables: Variables) -> None:
        sanitize = self.get_option("with_sanitized_property_name")
        if sanitize:
            variables = _as_data(camel_dict_to_snake_dict(variables))
        given = dict(variables) if self.get_option("with_nested_properties") else {}
        if self.get_option("enable_backward_compatibility"):
            given.update(_flattened(variables))
        for name, value in given.items():
            if sanitize:
                name = self._sanitize_group_name(name)
            is_odd = not (name.isidentifier() and name.isascii())
            if is_odd and self._has_odd_name:
                # Ansible has said once that it deprecates such names. A notice for each fills the screen, and is slow.
                host.vars[name] = value
            else:
                host.set_variable(name, value)
                self._has_odd_name |= is_odd


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if value and isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _as_data(value: Any) -> Any:
    """Keeps Ansible from evaluating a server's text as a template."""
    if _TRUSTS_NOTHING:
        return value
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(value)
