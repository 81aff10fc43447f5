# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a module's executable from a cache on the host, uploading it first when it is not there.

On the controller itself, the executable stays as a worker and runs later tasks too.
"""

from __future__ import annotations

import json
import os
import time
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.utils.display import Display

from ..plugin_utils import bundles, definitions, local_files, stretches, workers
from ..plugin_utils.cache import Cache, Reply, read_reply, stub_script
from ..plugin_utils.catalog import READ_ONLY
from ..plugin_utils.errors import LaunchError
from ..plugin_utils.internals import PortableAction, module_of, plain

Result = dict[str, Any]

# What sh exits with when a program is not executable, or not there.
_CANNOT_RUN = (126, 127)
# Ansible loads this file before it forks. From 2.19 on, a fork has no standard error of its own to ask about.
_STDERR_IS_TERMINAL = os.isatty(2)


class ActionModule(PortableAction):
    """The action behind every module of the collection."""

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Result:
        self._supports_async = True
        task_vars = task_vars or {}
        result: Result = super().run(tmp, task_vars)
        self._started = time.monotonic()
        self._module = module_of(self._task).rpartition(".")[2]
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
        self._files = local_files.Files(self._loader, self._task.get_search_path())
        self._use_stdin = self._switch(task_vars, "settle_use_stdin", True) and self.can_use_stdin()
        keep_logins = self._switch(task_vars, "settle_keep_logins", True)
        progress = self._switch(task_vars, "settle_progress", _STDERR_IS_TERMINAL)
        arguments = self._arguments(task_vars)
        if self._task.async_val:
            return self._launch_async(arguments, task_vars)
        if keep_logins and self._connection.transport == "local" and not self._connection.become:
            answer = workers.run(self._worker_task(arguments, progress))
            if answer is not None:
                return self._result({"stdout": answer.result, "stderr": answer.last_words}, "its worker died")
        output = self._with_bundle(arguments).output
        return self._result(output, f"exit code {output['rc']}")

    def _switch(self, task_vars: dict[str, Any], name: str, default: bool) -> bool:
        try:
            return bool(boolean(self.host_setting(task_vars, name, default)))
        except TypeError as error:
            raise LaunchError(f"{name} must be true or false.") from error

    def _result(self, output: dict[str, Any], ending: str) -> Result:
        result = self.parse_result(output)
        if result is None:
            how = f"{ending}: {output['stderr'].strip()[:500] or 'no message'}"
            may_write = not self._task.check_mode and self._module not in READ_ONLY
            writes = "Its writes are unknown" if may_write else "It changed nothing"
            return _failure(f"The module ended without a result ({how}). {writes}; run the task again.", may_write)
        return result

    def _worker_task(self, arguments: dict[str, Any], progress: bool) -> workers.Task:
        arguments["_settle_progress"] = progress and not self.hides_output()
        arguments["_settle_stretch"] = stretches.current()
        folder = self._files.playbook_folder()
        executable = [self._cache.choose_folder, bundles.installation()]
        return workers.Task(
            module=self._module,
            setting=json.dumps(
                [executable, _identity(folder), dict(os.environ), sorted(arguments["_settle_environment"].items())]
            ),
            working_folder=folder,
            encode_arguments=lambda: self._encode(arguments),
            find_executable=lambda: self._with_bundle(None).detail,
            show=lambda line: Display().display(line, stderr=True),
        )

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
        definitions.spell(arguments)
        self._update_module_args(self._module, arguments, task_vars)
        arguments["_settle_environment"] = self.take_environment()
        arguments = plain(arguments)
        if self._connection.transport == "local":
            local_files.look_up(self._files, self._module, arguments)
        # The module refuses a template beside another source.
        if self._module == "k8s" and arguments.get("template") and not definitions.has_other_source(arguments):
            from ..plugin_utils import templates

            templates.render(self, self._files, arguments, task_vars)
        return arguments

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
        payload = self._encode(arguments).encode()
        if self._use_stdin:
            return self._command(self._cache.run(known, self._module, None), payload)
        return self._command(self._cache.run(known, self._module, self.stage("args", payload)))

    def _encode(self, arguments: dict[str, Any]) -> str:
        if self._task.timeout:
            arguments["_settle_timeout"] = max(self._task.timeout - (time.monotonic() - self._started), 0.001)
        return json.dumps(arguments)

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


def _identity(folder: str) -> tuple[str, int, int]:
    """Tells a folder from a later one at the same path, as when a link is pointed elsewhere."""
    try:
        status = os.stat(folder)
    except OSError as error:
        raise LaunchError(f"Cannot run in the playbook's folder {folder}: {error.strerror}.") from error
    return folder, status.st_dev, status.st_ino


def _failure(message: str, changed: bool) -> Result:
    return {"failed": True, "changed": changed, "change_applied": False, "op": "launch", "ops": [], "msg": message}
