# SPDX-License-Identifier: GPL-3.0-or-later
"""Evaluates the commonest expressions of an inventory file without Jinja, which Ansible compiles anew for each host."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

_TERM = r"""[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*|"[^"\\\r\n{}]*"|'[^'\\\r\n{}]*'"""
_SUM = re.compile(rf"\s*(?:{_TERM})(?:\s*\+\s*(?:{_TERM}))*\s*", re.ASCII)
# Jinja reads these as constants, whatever the variables are.
_CONSTANTS = ("true", "false", "none", "True", "False", "None")


def plain_text(expression: str, variables: Mapping[str, Any]) -> str | None:
    """Evaluates a sum of texts, such as config.name + "_" + config.uuid. Anything else gives None, and needs Jinja."""
    texts = [_value(term, variables) for term in _terms(expression)]
    return "".join(texts) if texts and all(isinstance(text, str) for text in texts) else None


@cache
def _terms(expression: str) -> list[str]:
    return re.findall(_TERM, expression, re.ASCII) if _SUM.fullmatch(expression) else []


def _value(term: str, variables: Mapping[str, Any]) -> Any:
    if term[0] in "\"'":
        return term[1:-1]
    first, *members = term.split(".")
    value = None if first in _CONSTANTS else variables.get(first)
    for name in members:
        # Jinja prefers an attribute, such as a dictionary's items, to a key.
        if not isinstance(value, dict) or hasattr(value, name):
            return None
        value = value.get(name)
    return value
