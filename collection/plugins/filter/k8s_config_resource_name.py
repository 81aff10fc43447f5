# SPDX-License-Identifier: GPL-3.0-or-later
"""Gives the name that append_hash gives. A test holds it to manifest.HashedName in the executable."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleFilterError

from ..plugin_utils import definitions
from ..plugin_utils.errors import LaunchError
from ..plugin_utils.internals import plain

DOCUMENTATION = r"""
name: k8s_config_resource_name
short_description: The name that append_hash gives a ConfigMap or a Secret
description:
  - Gives the object's name with the hash of its content, as M(settle.infra.k8s) does with C(append_hash). A pod that
    names it is then replaced when the content changes. It replaces C(kubernetes.core.k8s_config_resource_name).
notes:
  - The hash covers the kind, the name, C(data), C(binaryData), C(stringData) and a Secret's C(type). An object with
    neither C(binaryData) nor C(stringData) gets the name that kubernetes.core gives it.
  - An object with only C(metadata.generateName) gives the prefix to which the server adds its own letters.
options:
  _input:
    description: The whole ConfigMap or Secret, with its C(kind) and C(metadata.name).
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Make the settings under a name that follows their content
  settle.infra.k8s:
    definition: "{{ settings }}"
    append_hash: true

- name: Show that name
  ansible.builtin.debug:
    msg: "{{ settings | settle.infra.k8s_config_resource_name }}"
"""

RETURN = r"""
_value:
  description: The name, a dash and ten characters.
  type: str
"""

# Kubernetes swaps these, so that no hash spells a word.
_SWAPS = str.maketrans("013ae", "ghkmt")


def k8s_config_resource_name(resource: Any) -> str:
    resource = _as_sent(resource)
    if not isinstance(resource, Mapping) or resource.get("kind") not in ("ConfigMap", "Secret"):
        raise AnsibleFilterError("k8s_config_resource_name takes a dictionary whose kind is ConfigMap or Secret.")
    metadata = resource["metadata"] if isinstance(resource.get("metadata"), Mapping) else {}
    name_key = "name" if metadata.get("name") else "generateName"
    name = metadata.get(name_key)
    if not name or not isinstance(name, str):
        raise AnsibleFilterError(f"The {resource['kind']} has no text in metadata.name to add a hash to.")
    hashed = {"data": resource.get("data", ""), "kind": resource["kind"], name_key: name}
    if resource["kind"] == "Secret":
        hashed["type"] = resource.get("type", "")
    hashed.update({key: resource[key] for key in ("binaryData", "stringData") if resource.get(key)})
    members = (f'"{key}":{json.dumps(value, sort_keys=True, separators=(",", ":"))}' for key, value in hashed.items())
    digest = hashlib.sha256(("{" + ",".join(members) + "}").encode()).hexdigest()
    return f"{name}-{digest[:10].translate(_SWAPS)}"


def _as_sent(resource: Any) -> Any:
    """Gives dates, bytes and vaulted values as the module gets them."""
    arguments = {"definition": resource}
    try:
        definitions.spell(arguments)
    except LaunchError as error:
        raise AnsibleFilterError(str(error)) from None
    return plain(arguments)["definition"]


class FilterModule:
    """The plugin."""

    def filters(self) -> dict[str, Callable[[Any], str]]:
        return {"k8s_config_resource_name": k8s_config_resource_name}
