# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads Kubernetes objects through the collection's executable, which checks the options. k8s.yml documents them."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ..plugin_utils import definitions, local_files
from ..plugin_utils.controller import run_here
from ..plugin_utils.errors import LaunchError
from ..plugin_utils.internals import is_omit, plain
from ..plugin_utils.server_text import marked


class LookupModule(LookupBase):  # type: ignore[misc]
    """The plugin."""

    def run(self, terms: list[Any], variables: dict[str, Any] | None = None, **options: Any) -> list[Any]:
        if terms:
            raise AnsibleLookupError("The lookup settle.infra.k8s takes only named options, such as kind='Pod'.")
        try:
            result = self._read(options, variables or {})
        except LaunchError as error:
            raise AnsibleLookupError(str(error)) from None
        for warning in result.get("warnings", []):
            Display().warning(warning)
        if result["failed"]:
            raise AnsibleLookupError(result["msg"])
        values: list[Any] = marked(result["values"])
        return values

    def _read(self, options: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
        arguments = {name: value for name, value in options.items() if not is_omit(value, variables)}
        definitions.spell(arguments)
        arguments = plain(arguments)
        folders = [os.getcwd(), *variables.get("ansible_search_path", [])]
        local_files.look_up(local_files.Files(self._loader, folders), "k8s", arguments)
        return run_here("k8s_lookup", arguments, self._templar.template(variables.get("settle_cache_dir")))
