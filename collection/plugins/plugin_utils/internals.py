# SPDX-License-Identifier: GPL-3.0-or-later
"""Everything that differs between the versions of ansible-core, or leans on its less settled private parts."""

from __future__ import annotations

import functools
import json
import multiprocessing
import os
import re
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

from ansible import template
from ansible.executor import module_common
from ansible.executor.process.worker import WorkerProcess
from ansible.module_utils.common import json as ansible_json
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import module_loader
from ansible.vars.clean import remove_internal_keys

# 2.19 brought serialization profiles, and stopped marking results as unsafe.
_HAS_PROFILES = hasattr(ansible_json, "get_module_encoder")
_PROFILE = "legacy"
_LAUNCHER = "settle.infra.launcher"

# Loaded here, before Ansible forks, so that no task pays for it.
if _HAS_PROFILES:
    _ENCODER = ansible_json.get_module_encoder(_PROFILE, ansible_json.Direction.CONTROLLER_TO_MODULE)
    ansible_json.get_module_decoder(_PROFILE, ansible_json.Direction.MODULE_TO_CONTROLLER)

_FORCED_TTY = re.compile(r"(?:^|\s)-[46AaCfGgKkMNnqsVvXxYy]*t|(?i:requesttty)[\s=]+(?i:yes|force)")


def playbook_pid() -> int | None:
    """Is the id of the process that runs the playbook, also when it has ended and one of its forks asks."""
    parent = multiprocessing.parent_process()
    return parent.pid if parent and isinstance(multiprocessing.current_process(), WorkerProcess) else os.getpid()


def module_of(task: Any) -> str:
    """Is the full name of a task's module, also for a short name or one that another collection redirects."""
    # From 2.20 on, resolved_action is a property that warns of a template.
    resolved = vars(task).get("_resolved_action") or vars(task).get("resolved_action")
    # From 2.16.8 to 2.18, it names the action plugin that the module is routed to. 2.19 sets it only in the fork.
    if resolved in (None, _LAUNCHER) and "{" not in task.action:
        resolved = _find_module(task.action, tuple(task.collections or ()))
    return str(resolved or task.action)


@functools.cache
def _find_module(name: str, collections: tuple[str, ...]) -> Any:
    found = module_loader.find_plugin_with_context(name, collection_list=list(collections), ignore_deprecated=True)
    return found.resolved_fqcn


def plain(arguments: dict[str, Any]) -> dict[str, Any]:
    """Turns arguments into plain JSON values. Without Ansible's encoder, vaulted ones would stay ciphertext."""
    if _HAS_PROFILES:
        text = json.dumps(arguments, cls=_ENCODER)
    else:
        text = json.dumps(arguments, cls=ansible_json.AnsibleJSONEncoder, vault_to_text=True)
    values: dict[str, Any] = json.loads(text)
    return values


def is_omit(value: Any, variables: dict[str, Any]) -> bool:
    """Recognises omit, which Ansible takes out of a task's arguments but not a lookup's. Before 2.19 it is a text."""
    return type(value).__name__ == "_OmitType" or isinstance(value, str) and value == variables.get("omit")


def decrypt(loader: Any, ciphertext: bytes) -> bytes:
    """Opens a vault with the passwords of the run."""
    return bytes(loader._vault.decrypt(ciphertext))


class ForkedTask(NamedTuple):
    """A task for one host, of any collection, that the playbook's process is about to start."""

    fork: BaseProcess
    module: str
    play: str
    strategy: str


def before_each_fork(observe: Callable[[ForkedTask], None]) -> None:
    """Has the playbook's process call observe for each later task. Only a callback that users enable is told that."""
    start = WorkerProcess.start

    def observe_and_start(fork: Any) -> None:
        play = fork._task.play
        observe(ForkedTask(fork, module_of(fork._task), play._uuid, play.strategy))
        start(fork)

    WorkerProcess.start = observe_and_start


class PortableAction(ActionBase):  # type: ignore[misc]
    """An ActionBase that is the same from ansible-core 2.14 on."""

    _stub: bytes | None = None

    def host_setting(self, task_vars: dict[str, Any], name: str, default: Any = None) -> Any:
        """Reads a variable of the host that runs the task, which may be a delegate."""
        variables = task_vars.get("ansible_delegated_vars", {}).get(self._task.delegate_to, task_vars)
        if name not in variables:
            return default
        return self._templar.copy_with_new_env(available_variables=variables).template(variables[name])

    def targets_windows(self) -> bool:
        """Says whether the host has no POSIX shell."""
        return bool(getattr(self._connection._shell, "_IS_WINDOWS", False))

    def hides_output(self) -> bool:
        """Says whether the task has no_log. In 2.14, only the play's context knows of Ansible's own setting."""
        return bool(self._task.no_log or self._play_context.no_log)

    def can_use_stdin(self) -> bool:
        """Says whether a command's standard input is a pipe. It can be with pipelining off."""
        connection, become = self._connection, self._connection.become
        if not connection.has_pipelining:
            return False
        if become and (become.name.endswith("su") or become.require_tty or not getattr(become, "pipelining", True)):
            return False
        if connection.transport == "local":
            # To answer a password prompt, the local connection swaps the pipe for a terminal.
            return not (become and become.expect_prompt() and not connection.get_option("pipelining"))
        if connection.transport == "ssh":
            flags = [connection.get_option(name) or "" for name in ("ssh_args", "ssh_common_args", "ssh_extra_args")]
            return not _FORCED_TTY.search(" ".join(flags))
        return True

    def take_environment(self) -> dict[str, str]:
        """Takes the environment off the task: Ansible would put it in command lines, those of its async polls too."""
        # A retry gets the same task, so what was taken stays with it.
        variables: dict[str, Any] = getattr(self._task, "_settle_environment", {})
        if self._task.environment:
            self._compute_environment_string(variables)
        self._task.environment, self._task._settle_environment = [], variables
        return {str(name): str(value) for name, value in variables.items()}

    def render(self, source: str, folders: list[str], variables: dict[str, Any]) -> Any:
        """Renders a file's text, whose includes are in folders. Before 2.19 that gives text, with jinja2_native too."""
        templar = self._templar.copy_with_new_env(searchpath=folders, available_variables=variables)
        if _HAS_PROFILES:
            return templar.template(template.trust_as_template(source), escape_backslashes=False)
        return templar.do_template(source, escape_backslashes=False, fail_on_undefined=True)

    def stage(self, name: str, content: bytes) -> str:
        """Puts a file in Ansible's temporary folder on the host, readable by the become user."""
        shell = self._connection._shell
        folder = shell.tmpdir or self._make_tmp_path()
        path: str = shell.join_path(folder, name)
        self._transfer_data(path, content)
        self._fixup_perms2([folder, path], self._get_remote_user())
        return path

    def parse_result(self, output: dict[str, Any]) -> dict[str, Any] | None:
        """Reads a module's result, or returns None when it printed none."""
        result: dict[str, Any] = self._parse_returned_data(output, *([_PROFILE] if _HAS_PROFILES else []))
        if not result.get("_ansible_parsed"):
            return None
        remove_internal_keys(result)
        if not _HAS_PROFILES:
            from ansible.utils.unsafe_proxy import wrap_var

            # Text from a server must never be evaluated as a template.
            result = wrap_var(result)
        return result

    def start_async(
        self, module: str, stub: str, arguments: dict[str, Any], task_vars: dict[str, Any]
    ) -> dict[str, Any]:
        """Hands Ansible's async wrapper a stub that runs the cached executable, so that it is not copied again."""
        self._stub = stub.encode()
        result: dict[str, Any] = self._execute_module(
            module_name=module,
            module_args=arguments,
            task_vars=task_vars,
            wrap_async=not self._connection.has_native_async,
        )
        return result

    def _configure_module(self, module_name: str, module_args: dict[str, Any], task_vars: dict[str, Any]) -> Any:
        if self._stub is None or module_name.endswith("async_wrapper"):
            return super()._configure_module(module_name=module_name, module_args=module_args, task_vars=task_vars)
        style, shebang = "non_native_want_json", "#!/bin/sh"
        if not _HAS_PROFILES:
            return style, shebang, self._stub, module_name
        built = module_common._BuiltModule(
            b_module_data=self._stub, module_style=style, shebang=shebang, serialization_profile=_PROFILE
        )
        return built, module_name
