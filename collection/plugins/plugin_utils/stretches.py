# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells a task which stretch it is in: a row of this collection's tasks in one play, with no other task among them.

Any other task could have switched the account behind a credential plugin, so a worker keeps that credential for
one stretch only. The playbook's process sees every task as it forks for it, whatever includes, handlers, batches
and conditions do to the order in the file.
"""

from __future__ import annotations

import multiprocessing
import os
import time
from multiprocessing.process import BaseProcess

from .internals import ForkedTask, before_each_fork

_COLLECTION = "settle.infra."
# These strategies start a task only when every host has finished the one before.
_IN_LOCKSTEP = ("linear", "debug", "ansible.builtin.linear", "ansible.builtin.debug")


class _Observer:
    """Lives in the playbook's process. Each fork inherits the state in which it was started."""

    def __init__(self) -> None:
        self.stretch = ""
        self.task_is_ours = False
        self._play = ""
        # The forks of other collections' tasks that may have been at work since the last task began.
        # Ansible loads this file for our first task, so all that run by then are such.
        self._others: list[BaseProcess] = multiprocessing.active_children()

    def note(self, task: ForkedTask) -> None:
        if self._others or task.play != self._play:
            self.stretch, self._play = _new_name(), task.play
            running = [] if task.strategy in _IN_LOCKSTEP else multiprocessing.active_children()
            self._others = [fork for fork in self._others if fork in running]
        self.task_is_ours = task.module.startswith(_COLLECTION)
        if not self.task_is_ours:
            self._others.append(task.fork)


def current() -> str:
    """Names the stretch of the task that asks. One whose action is a template may loop over other modules too."""
    return _observer.stretch if _observer.task_is_ours else _new_name()


def _new_name() -> str:
    return f"{os.getpid()}-{time.monotonic_ns()}"


_observer = _Observer()
before_each_fork(_observer.note)
