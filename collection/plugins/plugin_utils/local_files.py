# SPDX-License-Identifier: GPL-3.0-or-later
"""Looks up the files that options name, for a task on a local connection. The module reports one that is missing."""

from __future__ import annotations

import base64
import os
import re
from typing import Any, NamedTuple

from ansible.errors import AnsibleError, AnsibleFileNotFound
from ansible.parsing.vault import is_encrypted_file

from .errors import LaunchError
from .internals import decrypt

_CONTENT = re.compile(r'\n|^\s*\{|: |":')
_LONGEST_PATH = 255


class Files(NamedTuple):
    """The controller's files, as a task or a lookup sees them."""

    loader: Any
    search_path: list[str]

    def playbook_folder(self) -> str:
        """Is also where a local connection runs modules."""
        return os.path.abspath(str(self.loader.get_basedir()))

    def find(self, folder: str, path: str) -> str | None:
        """Looks a file up as Ansible's own actions do, under files or templates."""
        try:
            return str(self.loader.path_dwim_relative_stack(self.search_path, folder, path))
        except AnsibleFileNotFound:
            return None

    def decrypted(self, path: str) -> bytes | None:
        """Decrypts a vaulted file. It returns None for any other, and for one that the module should report."""
        # A pipe would lose what is read of it here.
        if not os.path.isfile(path):
            return None
        try:
            with open(path, "rb") as file:
                return decrypt(self.loader, file.read()) if is_encrypted_file(file, count=64) else None
        except OSError:
            return None
        except AnsibleError as error:
            raise LaunchError(f"Cannot decrypt {path}: {str(error).rstrip('.')}.") from error


def look_up(files: Files, module: str, arguments: dict[str, Any]) -> None:
    """Replaces each path by the one under files/. A vaulted file travels in memory, and never as a clear copy."""
    if isinstance(arguments.get("kubeconfig"), (str, list)):
        arguments["kubeconfig"] = _kubeconfig(files, arguments["kubeconfig"])
    if module in ("k8s", "k8s_scale"):
        _src(files, arguments)
    elif module == "k8s_cp" and arguments.get("state") in (None, "to_pod"):
        _local_path(files, arguments)


def send(arguments: dict[str, Any], option: str, name: str, content: bytes) -> None:
    """Puts a file beside the options, where the invocation does not show it."""
    file = {"option": option, "name": name, "content": base64.b64encode(content).decode()}
    arguments.setdefault("_settle_files", []).append(file)


def is_content(text: str) -> bool:
    """Tells a file's content from its path."""
    return bool(_CONTENT.search(text))


def _kubeconfig(files: Files, value: str | list[Any]) -> Any:
    if isinstance(value, list):
        return [_kubeconfig(files, item) if isinstance(item, str) else item for item in value]
    paths = [path for path in value.split(os.pathsep) if path]
    # Content must stay whole, damaged too: in pieces it would look like paths, which messages quote.
    if is_content(value) or any(len(path) > _LONGEST_PATH for path in paths):
        return value
    found = []
    for path in paths:
        located = files.find("files", path)
        decrypted = located and files.decrypted(located)
        found.append(decrypted.decode() if decrypted else located or path)
    return found[0] if len(found) == 1 else found


def _src(files: Files, arguments: dict[str, Any]) -> None:
    src = arguments.get("src")
    # Ansible prints each path that it tries at -vvvvv, and a URL or a manifest may hold a secret.
    if not src or not isinstance(src, str) or "://" in src or is_content(src):
        return
    located = files.find("files", src)
    if located:
        arguments["src"] = located
        decrypted = files.decrypted(located)
        if decrypted is not None:
            send(arguments, "src", located, decrypted)


def _local_path(files: Files, arguments: dict[str, Any]) -> None:
    path = arguments.get("local_path")
    # A look-up would only cost a whole path the slash at its end, which asks for a folder's entries.
    if not path or not isinstance(path, str) or path.startswith(("/", "~")):
        return
    # As with kubernetes.core, a path that is there as it stands wins over files/.
    if not (os.path.exists(path) and os.path.exists(os.path.join(files.playbook_folder(), path))):
        arguments["local_path"] = files.find("files", path) or path
