# SPDX-License-Identifier: GPL-3.0-or-later
"""Hands tasks to the playbook's workers, which keep their logins. docs/contributing/worker.md has the protocol.

Each fork has one place: a socket named by its number, and a lock that a launcher holds while it uses the place.
"""

from __future__ import annotations

import atexit
import fcntl
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, NamedTuple

from ansible import constants, context

from . import orphans
from .errors import LaunchError
from .internals import playbook_pid

_FOLDER = os.path.join(constants.DEFAULT_LOCAL_TMP, "settle-workers")
# macOS has room for 104 bytes, with the closing zero.
_LONGEST_SOCKET_PATH = 103
_END_REQUEST = b"end\n\n\n"
_LOGOUT_SECONDS = 1.0
# An idle worker answers at once, unless it has been stopped or is starved.
_ANSWER_SECONDS = 5.0


class Task(NamedTuple):
    """What a worker needs to run a task, and what the launcher needs to start a worker for it."""

    module: str
    # A worker takes only tasks whose setting is that of its first.
    setting: str
    working_folder: str
    # The arguments hold the time that is left, so they are encoded when they are sent.
    encode_arguments: Callable[[], str]
    find_executable: Callable[[], str]
    show: Callable[[str], None]


class Answer(NamedTuple):
    """A task's result. If the worker died with the task there is none, and there may be the runtime's last words."""

    result: str
    last_words: str


def run(task: Task) -> Answer | None:
    """Runs a task in a worker. It returns None if none took the task, which must then run as a process of its own."""
    running = _running()
    for number in running:
        answer = _use_place(number, task, may_start=False)
        if answer is not None:
            return answer
    if playbook_pid() not in (os.getppid(), os.getpid()):
        # A fork outlives a playbook that was killed, and would go on through its loop.
        raise LaunchError("The playbook has ended.")
    forks = context.CLIARGS.get("forks") or constants.DEFAULT_FORKS
    # A worker that does not fit this task may fit the next, so it is replaced only when no place is empty.
    for number in [*sorted(set(range(forks)).difference(running)), *running]:
        try:
            answer = _use_place(number, task, may_start=True)
        except _CannotStart:
            return None
        if answer is not None:
            return answer
    return None


class _CannotStart(Exception):
    """No worker can run here, as when Ansible's temporary folder cannot hold a socket."""


def _running() -> list[int]:
    try:
        return sorted(int(name) for name in os.listdir(_FOLDER) if name.isdigit())
    except OSError:
        return []


def _use_place(number: int, task: Task, may_start: bool) -> Answer | None:
    path = f"{_FOLDER}/{number}"
    with ExitStack() as stack:
        try:
            if may_start:
                os.makedirs(_FOLDER, mode=0o700, exist_ok=True)
            lock = os.open(path + ".lock", os.O_WRONLY | os.O_CREAT, 0o600)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return None
        answer = _offer(path, task)
        if answer is None and may_start:
            _end([path], patience=_ANSWER_SECONDS)
            _start(path, task)
            answer = _offer(path, task)
            if answer is None:
                raise _CannotStart
        return answer


def _offer(path: str, task: Task) -> Answer | None:
    """Returns None if the worker is gone, is silent or does not fit. It then lacks the arguments to begin with."""
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as lines:
        try:
            connection.settimeout(_ANSWER_SECONDS)
            _reach(connection.connect, path)
            connection.sendall(f"{task.module}\n{task.setting}\n".encode())
            if not _next_line(lines).startswith("taken "):
                return None
            connection.settimeout(None)
            connection.sendall(f"{task.encode_arguments()}\n".encode())
        except (ConnectionRefusedError, socket.timeout):
            # A killed worker has left its socket, and a silent one must not hold up the next task too.
            with suppress(OSError):
                os.unlink(path)
            return None
        except (FileNotFoundError, ConnectionError):
            return None
        return _follow(lines, task.show)


def _next_line(lines: BinaryIO) -> str:
    """Returns nothing once the worker has gone, also for a line that it did not finish."""
    try:
        line = lines.readline()
    except ConnectionError:
        return ""
    return line.decode(errors="replace") if line.endswith(b"\n") else ""


def _follow(lines: BinaryIO, show: Callable[[str], None]) -> Answer:
    last_words = ""
    while line := _next_line(lines):
        word, _, text = line.partition(" ")
        if word == "result":
            return Answer(text, "")
        if word == "progress":
            show(text.rstrip("\n"))
        else:
            last_words += line
    return Answer("", last_words)


def _start(path: str, task: Task) -> None:
    executable = task.find_executable()
    try:
        with suppress(FileNotFoundError):
            os.unlink(path)
        # The socket listens before the worker runs, so nobody has to wait for it to be ready.
        with socket.socket(socket.AF_UNIX) as listener:
            _reach(listener.bind, path)
            listener.listen()
            # It gets none of Ansible's pipes, since whoever reads them waits until all their writers have ended.
            worker = subprocess.Popen(
                [executable, "--worker", str(listener.fileno()), path, str(playbook_pid())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                cwd=task.working_folder,
                env={**os.environ, "PWD": task.working_folder},
                start_new_session=True,
            )
        orphans.record(worker.pid)
    except OSError as error:
        raise _CannotStart from error


def _reach(use: Callable[[str], None], path: str) -> None:
    """Binds or connects to a path of any length."""
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        use(path)
        return
    with _inside(_FOLDER):
        use(os.path.basename(path))


@contextmanager
def _inside(folder: str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def _end(paths: list[str], patience: float) -> None:
    """Tells workers to end, and waits for their logouts for at most patience seconds."""
    began = time.monotonic()
    with ExitStack() as stack:
        told = []
        for path in paths:
            with suppress(OSError):
                connection = stack.enter_context(socket.socket(socket.AF_UNIX))
                connection.settimeout(patience)
                _reach(connection.connect, path)
                connection.sendall(_END_REQUEST)
                told.append(connection)
        for connection in told:
            connection.settimeout(max(patience - (time.monotonic() - began), 0))
            with suppress(OSError):
                connection.recv(1)


def _end_all() -> None:
    # Workers notice the playbook's end by themselves, but a container ends with it and would leave them no time.
    if os.getpid() == playbook_pid():
        _end([f"{_FOLDER}/{number}" for number in _running()], patience=_LOGOUT_SECONDS)


atexit.register(_end_all)
