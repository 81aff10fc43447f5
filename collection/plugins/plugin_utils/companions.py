# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds a platform's bundle in its companion collection. Galaxy's size limit leaves settle.infra room for only one."""

from __future__ import annotations

import importlib
import json
from pathlib import Path
from shlex import quote

from .bundles import Bundle
from .errors import LaunchError


def bundle_behind(pointer: Bundle) -> Bundle:
    """Follows a .companion file, which is named as the bundle is and holds COLLECTION:VERSION."""
    requirement = pointer.path.read_text().strip()
    name, _, version = requirement.partition(":")
    needs = f"settle.infra {version} takes its executable for {pointer.platform} from the collection {name} {version}"
    offline = f"Without Galaxy, give the file {name.replace('.', '-')}-{version}.tar.gz in place of the name."
    folder = _folder_of(name)
    if folder is None:
        raise LaunchError(
            f"{needs}, which is not installed. "
            f"Install it on the controller with `ansible-galaxy collection install {requirement}`. {offline}"
        )
    installed, path = _version_in(folder), folder / "bundles" / pointer.path.with_suffix(".xz").name
    if installed == version and path.is_file():
        return Bundle(path)
    found = f"version {installed}" if installed not in (None, version) else "a damaged copy or another build"
    # Installed anywhere else, the right one might stay hidden behind this one.
    command = f"ansible-galaxy collection install --force -p {quote(str(folder.parents[2]))} {requirement}"
    raise LaunchError(f"{needs}, but {folder} holds {found}. Replace it on the controller with `{command}`. {offline}")


def _folder_of(collection: str) -> Path | None:
    """Asks Ansible's own loader, which also knows the playbook's folder and Python's path."""
    try:
        return Path(importlib.import_module(f"ansible_collections.{collection}").__path__[0])
    except ImportError:
        return None


def _version_in(folder: Path) -> str | None:
    try:
        return str(json.loads((folder / "MANIFEST.json").read_bytes())["collection_info"]["version"])
    except (OSError, ValueError, KeyError):
        return None
