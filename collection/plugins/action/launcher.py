# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a module's executable from a cache on the host, uploading it first when it is not there."""

from __future__ import annotations

import json
import os
import re
import time
from typing import Any

from ansible.errors import AnsibleFileNotFound
from ansible.module_utils.parsing.convert_bool import boolean

from ..plugin_utils import bundles
from ..plugin_utils.cache import Cache, Reply, read_reply, stub_script
from ..plugin_utils.errors import LaunchError
from ..plugin_utils.internals import PortableAction

Result = dict[str, Any]

_CONTENT = re.compile(r'\n|^\s*\{|: |":')
_LONGEST_PATH = 255
# What sh exits with when a program is not executable, or not there.
_CANNOT_RUN = (126, 127)


class ActionModule(PortableAction):
    """The action behind every module of the collection."""

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        self._supports_async = True
        task_vars = task_vars or {}
        result: Result = super().run(tmp, task_vars)
        self._started = time.monotonic()
        self._module: str = (self._task.resolved_action or self._task.action).rpartition(".")[2]
        try:
            result.update(self._launch(task_vars))
        except LaunchError as error:
            result.update(_failure(str(error), changed=False))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def _launch(self, task_vars: dict[str, Any]) -> Result:
        if self.targets_windows():
            raise bundles.unsupported("Windows")
        self._cache = Cache(self.host_setting(task_vars, "settle_cache_dir"))
        try:
            self._use_stdin = boolean(self.host_setting(task_vars, "settle_use_stdin", True)) and self.can_use_stdin()
        except TypeError as error:
            raise LaunchError("settle_use_stdin must be true or false.") from error
        arguments = self._arguments(task_vars)
        if self._task.async_val:
            return self._launch_async(arguments, task_vars)
        reply = self._with_bundle(arguments)
        result = self.parse_result(reply.output)
        if result is None:
            how = f"exit code {reply.output['rc']}: {reply.output['stderr'].strip()[:500] or 'no message'}"
            message = f"The module ended without a result ({how}). Its writes are unknown; run the task again."
            return _failure(message, changed=not self._task.check_mode)
        return result

    def _launch_async(self, arguments: dict[str, Any], task_vars: dict[str, Any]) -> Result:
        path = self._with_bundle(None).detail
        arguments["_settle_timeout"] = self._task.async_val
        result = self.start_async(self._module, stub_script(path, self._module), arguments, task_vars)
        if result.get("rc") in _CANNOT_RUN and "ansible_job_id" not in result:
            raise LaunchError(
                "async needs Python on the host, for Ansible's own wrapper, and none could be run there. "
                "Install it or set ansible_python_interpreter, or leave async out."
            )
        return result

    def _arguments(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(self._task.args)
        if self._connection.transport == "local" and isinstance(arguments.get("kubeconfig"), (str, list)):
            arguments["kubeconfig"] = self._local_files(arguments["kubeconfig"])
        self._update_module_args(self._module, arguments, task_vars)
        arguments["_settle_environment"] = self.take_environment()
        return self.plain(arguments)

    def _local_files(self, value: str | list[Any]) -> Any:
        """Looks paths up under files/. A vaulted file travels as its text, so that no decrypted copy is written."""
        if isinstance(value, list):
            return [self._local_files(item) if isinstance(item, str) else item for item in value]
        paths = [path for path in value.split(os.pathsep) if path]
        # Content must stay whole, damaged too: in pieces it would look like paths, which messages quote.
        if _CONTENT.search(value) or any(len(path) > _LONGEST_PATH for path in paths):
            return value
        found = []
        for path in paths:
            try:
                located = self._loader.path_dwim_relative_stack(self._task.get_search_path(), "files", path)
            except AnsibleFileNotFound:
                # The module names a missing file in its own words.
                found.append(path)
            else:
                found.append(self.vaulted_text(located) or located)
        return found[0] if len(found) == 1 else found

    def _with_bundle(self, arguments: dict[str, Any] | None) -> Reply:
        """Runs the module, or with no arguments only finds its executable. A cold cache is filled first."""
        reply = self._attempt(arguments)
        if reply.state == "missing":
            self._upload(reply.detail)
            reply = self._attempt(arguments)
        if reply.state != "ready":
            raise LaunchError("The module's executable vanished from the cache after its upload; run the task again.")
        return reply

    def _attempt(self, arguments: dict[str, Any] | None) -> Reply:
        known = bundles.available()
        if arguments is None:
            return self._command(self._cache.find(known))
        if self._task.timeout:
            arguments["_settle_timeout"] = max(self._task.timeout - (time.monotonic() - self._started), 0.001)
        payload = json.dumps(arguments).encode()
        if self._use_stdin:
            return self._command(self._cache.run(known, self._module, None), payload)
        return self._command(self._cache.run(known, self._module, self.stage("args", payload)))

    def _upload(self, uname: str) -> None:
        # Imported here because a warm task, which is nearly every task, needs none of it.
        from ..plugin_utils.supply import executable_for

        bundle, content = executable_for(uname)
        if self._use_stdin:
            self._command(self._cache.store(bundle, None), content)
        else:
            self._command(self._cache.store(bundle, self.stage("bundle", content)))

    def _command(self, script: str, stdin: bytes | None = None) -> Reply:
        return read_reply(self._low_level_execute_command(script, in_data=stdin))


def _failure(message: str, changed: bool) -> Result:
    return {"failed": True, "changed": changed, "change_applied": False, "op": "launch", "ops": [], "msg": message}
