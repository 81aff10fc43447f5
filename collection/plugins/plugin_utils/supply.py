# SPDX-License-Identifier: GPL-3.0-or-later
"""Produces a platform's executable for upload, by unpacking it or by building it."""

from __future__ import annotations

import fcntl
import hashlib
import lzma
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ansible import constants

from . import bundles, companions
from .bundles import Bundle
from .errors import LaunchError

KEEP_BUILDS_SECONDS = 7 * 24 * 3600


def executable_for(uname: str) -> tuple[Bundle, bytes]:
    """Returns the bundle for an answer of "uname -sm", and its verified content."""
    platform = bundles.PLATFORMS.get(uname)
    if platform is None or bundles.SHIPPED.is_dir() and platform not in bundles.available():
        raise bundles.unsupported(uname)
    try:
        bundle = bundles.available().get(platform) or _build(platform)
        if bundle.path.suffix == ".companion":
            bundle = companions.bundle_behind(bundle)
        content = _unpack(bundle) if bundle.path.suffix == ".xz" else bundle.path.read_bytes()
    except (OSError, lzma.LZMAError) as error:
        raise LaunchError(f"Cannot prepare settle.infra's executable for {platform}: {error}.") from error
    if hashlib.sha256(content).hexdigest() != bundle.sha256:
        raise LaunchError(f"{bundle.path} is damaged; install its collection again.")
    return bundle, content


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _unpack(bundle: Bundle) -> bytes:
    """Decompresses once for all forks, into the folder that Ansible removes when the playbook ends."""
    folder = Path(constants.DEFAULT_LOCAL_TMP) / "settle"
    folder.mkdir(exist_ok=True)
    unpacked = folder / bundle.sha256
    with _locked(folder):
        if not unpacked.exists() or unpacked.stat().st_size != bundle.size:
            unpacked.write_bytes(lzma.decompress(bundle.path.read_bytes()))
    return unpacked.read_bytes()


def _build(platform: str) -> Bundle:
    go = shutil.which("go")
    if go is None:
        raise LaunchError(
            "settle.infra was installed from git, so it must be compiled once, and Go is not on the controller's PATH. "
            "Install Go, or install the collection from its tarball."
        )
    folder = bundles.build_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        # Another fork may have built it while this one waited.
        return bundles.available().get(platform) or _compile(go, platform, folder)


def _compile(go: str, platform: str, folder: Path) -> Bundle:
    system, architecture = platform.split("-")
    output = folder / "building"
    build = subprocess.run(
        [go, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", str(output), "./cmd/bundle"],
        cwd=bundles.ROOT,
        env={**os.environ, "GOOS": system, "GOARCH": architecture, "CGO_ENABLED": "0", "GOWORK": "off"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if build.returncode != 0:
        raise LaunchError(f"Compiling settle.infra for {platform} failed: {build.stderr.strip()[-1000:]}")
    for other in folder.parent.iterdir():
        if time.time() - other.stat().st_mtime > KEEP_BUILDS_SECONDS:
            shutil.rmtree(other, ignore_errors=True)
    content = output.read_bytes()
    return Bundle(output.rename(folder / f"{platform}.{hashlib.sha256(content).hexdigest()}.{len(content)}"))
