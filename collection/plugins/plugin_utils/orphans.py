# SPDX-License-Identifier: GPL-3.0-or-later
"""Collects workers that have ended, where the playbook is process 1, as in a container with no init.

A worker outlives the fork that started it, and then belongs to process 1. Until that waits for it, it stays a zombie.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from ansible import constants

from .internals import ForkedTask, before_each_fork, playbook_pid

_FOLDER = Path(constants.DEFAULT_LOCAL_TMP) / "settle-orphans"


def record(pid: int) -> None:
    """Tells the playbook's process of a new worker. It must wait for no other child, since Ansible does that."""
    if playbook_pid() == 1:
        _FOLDER.mkdir(mode=0o700, exist_ok=True)
        (_FOLDER / str(pid)).touch()


def _collect(_: ForkedTask) -> None:
    for entry in _FOLDER.glob("*"):
        pid = int(entry.name)
        # While the fork that started a worker runs, the worker is not ours to wait for.
        with suppress(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)
        try:
            os.kill(pid, 0)
        except OSError:
            entry.unlink()


if os.getpid() == 1:
    before_each_fork(_collect)
