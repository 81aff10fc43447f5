# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the executable on the controller itself, for a plugin that has no task and no connection."""

from __future__ import annotations

import json
import subprocess
from typing import Any

from . import bundles
from .cache import Cache, Reply, read_reply
from .errors import LaunchError
from .supply import executable_for


def run_here(program: str, arguments: dict[str, Any], cache_parent: str | None) -> dict[str, Any]:
    """Returns a program's result. It shares the cache of local tasks, and the arguments go on standard input."""
    cache, payload = Cache(cache_parent), json.dumps(arguments).encode()
    reply = _shell(cache.run(bundles.available(), program, None), payload)
    if reply.state == "missing":
        bundle, content = executable_for(reply.detail)
        _shell(cache.store(bundle, None), content)
        reply = _shell(cache.run(bundles.available(), program, None), payload)
    try:
        result: dict[str, Any] = json.loads(reply.output["stdout"])
    except ValueError as error:
        how = f"exit code {reply.output['rc']}: {reply.output['stderr'].strip()[:500] or 'no message'}"
        raise LaunchError(f"settle.infra's executable ended without a result ({how}).") from error
    return result


def _shell(script: str, stdin: bytes) -> Reply:
    ended = subprocess.run(["/bin/sh", "-c", script], input=stdin, capture_output=True, check=False)
    stdout, stderr = ended.stdout.decode(errors="replace"), ended.stderr.decode(errors="replace")
    return read_reply({"rc": ended.returncode, "stdout": stdout, "stderr": stderr})
