# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the executables that the controller has: shipped in the tarball, or built from a git install's source."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from .errors import LaunchError

# Not resolved: in a git install, plugins/ is a link into collection/.
ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "bundles"

# Go's name for each answer of "uname -sm".
PLATFORMS = {
    "Linux x86_64": "linux-amd64",
    "Linux aarch64": "linux-arm64",
    "Linux arm64": "linux-arm64",
    "Darwin arm64": "darwin-arm64",
    "Darwin x86_64": "darwin-amd64",
}


class Bundle:
    """One platform's executable. Its file is named PLATFORM.SHA256.SIZE.

    The name ends in .xz when it is compressed, and in .companion when the file only names the collection that has it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.platform, self.sha256, size = path.name.split(".")[:3]
        self.size = int(size)


def available() -> dict[str, Bundle]:
    """Lists the bundles by platform. Their names say all that a warm task needs, so nothing is read or hashed."""
    folder = SHIPPED if SHIPPED.is_dir() else build_folder()
    names = os.listdir(folder) if folder.is_dir() else []
    found = [Bundle(folder / name) for name in names if name.partition(".")[0] in PLATFORMS.values()]
    return {bundle.platform: bundle for bundle in found}


def installation() -> int:
    """Changes when the collection is installed again. Unlike available, it is cheap for a git install too."""
    return os.stat(ROOT).st_ctime_ns


def build_folder() -> Path:
    """Is where the builds of this source go. It changes when a source file does."""
    fingerprint = hashlib.sha256(str(ROOT).encode())
    sources = [str(ROOT / "go.sum")]
    for top in ("cmd", "modules", "pkg"):
        for folder, _, names in os.walk(ROOT / top):
            sources += [os.path.join(folder, name) for name in names if name.endswith(".go")]
    if len(sources) == 1:
        raise LaunchError("This copy of settle.infra has neither executables nor Go source; install it again.")
    for path in sorted(sources):
        status = os.stat(path)
        fingerprint.update(f"{path} {status.st_size} {status.st_mtime_ns}".encode())
    return Path.home() / ".ansible" / "settle-builds" / fingerprint.hexdigest()[:16]


def unsupported(platform: str) -> LaunchError:
    """Words the error for a host that no bundle fits."""
    offered = ", ".join(sorted(set(available() if SHIPPED.is_dir() else PLATFORMS.values())))
    return LaunchError(
        f"settle.infra has no executable for {platform} (it has: {offered}). "
        "Run the task on another host, for example with delegate_to: localhost."
    )
