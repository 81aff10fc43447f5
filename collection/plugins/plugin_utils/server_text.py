# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps Ansible from evaluating a server's text as a template, and leaves harmless text plain for AWX and jq."""

from __future__ import annotations

import re
from typing import Any

from ansible import template

# From 2.19 on, Ansible evaluates only the text that it trusts. Before, it evaluated all that was not marked unsafe.
TRUSTS_NOTHING = hasattr(template, "trust_as_template")
# A text that starts with #jinja2: can choose other marks than braces.
_MAY_BE_TEMPLATE = re.compile("[{}]|#jinja2", re.IGNORECASE)


def marked(value: Any) -> Any:
    """Marks every text, for expressions. Ansible then marks what they make of it, such as braces out of base64."""
    if TRUSTS_NOTHING:
        return value
    from ansible.utils.unsafe_proxy import wrap_var

    return wrap_var(value)


def released(value: Any) -> Any:
    """Takes the mark off each text that cannot be a template, since ansible-inventory prints it as a dictionary."""
    if TRUSTS_NOTHING:
        return value
    if isinstance(value, str):
        # str() would keep the mark.
        return value if _MAY_BE_TEMPLATE.search(value) else str.__str__(value)
    if isinstance(value, (list, tuple)):
        return [released(item) for item in value]
    if isinstance(value, dict):
        return dict(_released_member(name, member) for name, member in value.items())
    return value


def _released_member(name: Any, member: Any) -> tuple[Any, Any]:
    if isinstance(name, str) and _MAY_BE_TEMPLATE.search(name):
        # Ansible looks only at a dictionary's values to tell whether it is safe, so their marks protect the key.
        return marked(name), member
    return released(name), released(member)


def guard_short_name(host: Any) -> None:
    """Marks inventory_hostname_short, which some releases of Ansible cut from a marked name and leave unmarked."""
    if not TRUSTS_NOTHING and _MAY_BE_TEMPLATE.search(host.name):
        magic_variables = host.get_magic_vars
        host.get_magic_vars = lambda: marked(magic_variables())
