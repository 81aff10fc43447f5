# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes hosts and groups of the VMs that the collection's executable reads from vSphere."""

from __future__ import annotations

import difflib
import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.module_utils.common.dict_transformations import camel_dict_to_snake_dict
from ansible.module_utils.parsing.convert_bool import BOOLEANS, boolean
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible.utils.vars import combine_vars

from ..plugin_utils.controller import run_here
from ..plugin_utils.errors import LaunchError
from ..plugin_utils.expressions import plain_text
from ..plugin_utils.hosts_first import hosts_first
from ..plugin_utils.server_text import TRUSTS_NOTHING, guard_short_name, marked, released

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
  - Settings, attributes and vApp properties that hold secrets are masked, in the cache too.
  - Without I(compose), C(ansible_host) is C(guest.ipAddress) for each VM that has one.
notes:
  - It lists the VMs on which the user has the read-only role. Variables that the user may not read are left out, and
    so is a VM that is deleted meanwhile. VMs with the same trouble share one warning.
  - The collection's executable reads vSphere on the controller, and gets the password on standard input.
  - A host that has a group's name keeps its own variables. Ansible warns, since a pattern of that name is ambiguous.
  - A custom attribute is left out with a warning if it has the name of another variable, of a listed property or of
    C(guest.ipAddress). So is a variable that is nested too deeply for Ansible, such as a chain of over 100 snapshots.
  - A misspelt option is a warning. One that is close to I(filters) or I(resources) is an error, since the inventory
    would have too many VMs. A misspelt property is an error that gives the nearest name.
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
    description:
      - A PEM file of the authorities to trust, instead of the system's.
      - With it the certificate is verified, unless this file itself turns I(validate_certs) off.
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
      - An attribute whose name starts with C(ansible_) or C(settle_) becomes a variable with C(attribute_) before that
        name. To trust it, map it in I(compose).
      - Secrets are masked, except under a path that names C(config.extraConfig), C(config.vAppConfig) or
        C(config.annotation).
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
      - The property C(customValue) with the subelements C(key) and C(value) gives the attributes' values unmasked.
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
      - A VM for which one cannot be evaluated is left out with a warning. To keep it, use the C(default) filter.
        If that is so for every VM, or with I(strict), it is an error.
    type: list
    elements: str
    default: []
  hostnames:
    description:
      - Expressions for the host's name. The first that gives a value that is not empty is used.
      - If two VMs get one name, the first is the host, and a warning names both.
      - A VM that gets no name is left out with a warning. If no VM gets one, or with I(strict), it is an error.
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
        A playbook reads it through C(hostvars). Such names bring no deprecation warning.
      - The expression C(config.name) works without this too.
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
# Raise it when an earlier release's entries must not be used.
_CACHE_FORMAT = 2
# Variables of these names decide where and how a host's tasks run.
_RESERVED = ("ansible_", "settle_")


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):  # type: ignore[misc]
    """The plugin. The executable does the reading, and this names the hosts and builds the groups."""

    NAME = "settle.infra.vmware_vm_inventory"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith(_FILE_ENDINGS)

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache=cache)
        self._file: Variables = self._read_config_data(path)
        self._strict: bool = self.get_option("strict")
        self._problems: dict[str, list[str]] = {}
        self._check_option_names(path)
        reply = self._read_through_cache(path, may_use_cache=cache)
        for warning in reply["warnings"]:
            self.display.warning(f"{path}: {warning}")
        self._add_hosts(reply["vms"])
        for problem, labels in self._problems.items():
            more = f", and {len(labels) - _MOST_NAMED} more" if len(labels) > _MOST_NAMED else ""
            self.display.warning(f"{path}: {problem}: {', '.join(labels[:_MOST_NAMED])}{more}.")

    def _check_option_names(self, path: str) -> None:
        for name in self._file:
            if self.has_option(name):
                continue
            # Without one of these, the inventory would have VMs that the file means to leave out.
            if meant := difflib.get_close_matches(str(name).lower(), ("filters", "resources"), cutoff=0.8):
                raise AnsibleParserError(f"{name} is not an option of {self.NAME}. Write {meant[0]}, or remove it.")
            self.display.warning(f"{path}: {name} is not an option of {self.NAME}.")

    def _read_through_cache(self, path: str, may_use_cache: bool) -> Variables:
        """Caches what the server said and not the hosts, so that an edit of the filters or groups counts at once."""
        query: Variables = {name: self._templated(name) for name in _CONNECTION}
        query.update({name: self.get_option(name) for name in _QUERY}, with_path=self._path_start() is not None)
        if self._file.get("validate_certs") is None:
            # The executable reads the variable itself, and lets this file's ca_cert beat it.
            query["validate_certs"] = None
        if not self.get_option("cache"):
            return self._read(query)
        digest = hashlib.sha256(json.dumps([_CACHE_FORMAT, query], default=str).encode()).hexdigest()
        key = f"{self.get_cache_key(path)}_{digest[:16]}"
        # It is cached as one text, since Ansible's decoder gives a meaning to keys such as __ansible_vault.
        cached: str | None = self._cache.get(key) if may_use_cache else None
        if cached is None:
            cached = self._cache[key] = json.dumps(self._read(query))
        reply: Variables = json.loads(cached)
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
            return str(self.templar.template(value, **({} if TRUSTS_NOTHING else {"convert_data": False})))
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
                return marked(text)
        return super()._compose(expression, variables, *args, **kwargs)

    def _sanitize_group_name(self, name: str) -> str:
        safe: str = released(super()._sanitize_group_name(name))
        return safe

    def _add_hosts(self, vms: list[Variables]) -> None:
        owners: dict[str, str] = {}
        nameless = False
        for label, variables in self._filtered({vm["label"]: marked(vm["variables"]) for vm in vms}):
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

    def _filtered(self, vms: dict[str, Variables]) -> list[tuple[str, Variables]]:
        passed = []
        unjudged: dict[str, list[str]] = {}
        for label, variables in vms.items():
            renamed = self._rename_reserved(variables)
            for condition in self.get_option("filters"):
                verdict = self._verdict(condition, variables, label)
                if verdict is None:
                    unjudged.setdefault(condition, []).append(label)
                if not verdict:
                    break
            else:
                passed.append((label, variables))
                self._note_renamed(renamed, label)
        self._report_unjudged(unjudged, vms)
        return passed

    def _report_unjudged(self, unjudged: dict[str, list[str]], vms: dict[str, Variables]) -> None:
        """Takes the VMs that each filter could not be evaluated for. A filter that fits no VM at all is a mistake."""
        none_judged = sum(map(len, unjudged.values())) == len(vms)
        useless = [
            condition
            for condition in unjudged
            if none_judged or all(self._verdict(condition, vms[label], label) is None for label in vms)
        ]
        if useless:
            raise AnsibleParserError(
                f"The filter {' and '.join(map(str, useless))} cannot be evaluated for any VM. "
                "Add each property that it uses to properties, and give an attribute a default(...)."
            )
        for condition, labels in unjudged.items():
            problem = f"These VMs are left out, since the filter {condition} cannot be evaluated for them"
            self._problems[f"{problem}. To keep them, give what they lack a default(...)"] = labels

    def _verdict(self, condition: str, variables: Variables, label: str) -> bool | None:
        """Is None if the filter cannot be evaluated."""
        try:
            return bool(self._compose(condition, variables))
        except Exception as error:
            if self._strict:
                raise AnsibleParserError(f"Cannot evaluate the filter {condition} for {label}: {error}") from error
            return None

    def _rename_reserved(self, variables: Variables) -> list[str]:
        """Moves aside each attribute that would set a connection variable, also by way of snake case."""
        suspects = [name for name in variables if name.lower().startswith(("ansible", "settle"))]
        reserved = [
            name
            for name in suspects
            if any(final.startswith(_RESERVED) for final in (name, *self._host_variables({name: variables[name]})))
        ]
        for name in reserved:
            variables[marked(f"attribute_{name}")] = variables.pop(name)
        return reserved

    def _note_renamed(self, names: list[str], label: str) -> None:
        for name in names:
            if f"attribute_{name}" not in str(self.get_option("compose")):
                problem = f"The custom attribute {name} is the variable attribute_{name} of these VMs"
                self._note(f"{problem}, so that it cannot steer their tasks. To trust it, map it in compose", label)

    def _host_name(self, variables: Variables, label: str) -> str | None:
        for expression in self.get_option("hostnames"):
            try:
                name = self._compose(expression, variables)
            except Exception as error:
                if self._strict:
                    raise AnsibleParserError(f"Cannot evaluate the name {expression} for {label}: {error}") from error
                continue
            if name:
                host: str = released(marked(str(name)))
                return host
        if self._strict:
            raise AnsibleParserError(f"hostnames gives no name for {label}.")
        self._note("These VMs are left out, since hostnames gives no name for them", label)
        return None

    def _note(self, problem: str, label: str) -> None:
        self._problems.setdefault(problem, []).append(label)

    def _add_host(self, host: str, variables: Variables) -> None:
        self.inventory.add_host(host)
        entry = self.inventory.get_host(host)
        guard_short_name(entry)
        with hosts_first(self):
            if self.get_option("compose"):
                self._set_composite_vars(self.get_option("compose"), variables, host, strict=self._strict)
            elif (address := plain_text("guest.ipAddress", variables)) is not None:
                self.inventory.set_variable(host, "ansible_host", marked(address))
            self._add_host_to_composed_groups(self.get_option("groups"), variables, host, strict=self._strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, host, strict=self._strict)
        start = self._path_start()
        if start is not None and "path" in variables:
            self._add_to_folder_groups(host, start + variables["path"].split("/"))
        # From 2.19 on, set_variable deprecates names such as config.name, which playbooks read through hostvars.
        entry.vars = combine_vars(entry.vars, released(self._host_variables(variables)))

    def _add_to_folder_groups(self, host: str, folders: list[str]) -> None:
        names = ["/".join(folders[:depth]) for depth in range(1, len(folders) + 1)]
        groups = [self.inventory.add_group(self._sanitize_group_name(name)) for name in names]
        for parent, child in zip(groups, groups[1:]):
            self.inventory.add_child(parent, child)
        self.inventory.add_host(host, groups[-1])

    def _host_variables(self, variables: Variables) -> Variables:
        sanitize = self.get_option("with_sanitized_property_name")
        if sanitize:
            variables = marked(camel_dict_to_snake_dict(variables))
        given = dict(variables) if self.get_option("with_nested_properties") else {}
        if self.get_option("enable_backward_compatibility"):
            given.update(_flattened(variables))
        return {self._sanitize_group_name(name): value for name, value in given.items()} if sanitize else given


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if value and isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
