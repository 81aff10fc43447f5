# SPDX-License-Identifier: GPL-3.0-or-later
"""Spells the values of a definition that Ansible has made dates or bytes, as Kubernetes takes them."""

from __future__ import annotations

import base64
import datetime
from typing import Any

from .errors import LaunchError

_SPELLINGS = ("resource_definition", "definition", "inline")


def spell(arguments: dict[str, Any]) -> None:
    """Replaces the definition by a copy. Vaulted values, and keys such as 80 or true, are left to Ansible's encoder."""
    for name in _SPELLINGS:
        if name in arguments:
            arguments[name] = _spelt(arguments[name], str(arguments.get("kind")), as_base64=False)


def has_other_source(arguments: dict[str, Any]) -> bool:
    """Says whether the task gives objects by an option other than template."""
    return any(arguments.get(name) is not None for name in (*_SPELLINGS, "src"))


def _spelt(value: Any, kind: str, as_base64: bool) -> Any:
    if isinstance(value, dict):
        kind = str(value.get("kind") or kind)
        of_bytes = "data" if kind.lower() in ("secret", "secrets", "secretlist") else "binaryData"
        return {_scalar(key): _spelt(member, kind, as_base64 or key == of_bytes) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        return [_spelt(item, kind, as_base64) for item in value]
    if isinstance(value, bytes) and as_base64:
        return base64.b64encode(value).decode()
    return _scalar(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, datetime.date):
        return value.isoformat().replace("+00:00", "Z")
    try:
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, str) and not value.isascii():
            # Ansible keeps the bytes of a binary file in a text as lone surrogates, which JSON would lose.
            value.encode()
    except UnicodeError:
        raise LaunchError(
            "The definition has a value that is not UTF-8 text. "
            "Give it as base64, in a Secret's data or a ConfigMap's binaryData."
        ) from None
    return value
