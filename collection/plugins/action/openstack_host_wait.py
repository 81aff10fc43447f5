# SPDX-License-Identifier: GPL-3.0-or-later
# Generated from the modules' Go declarations by `make generate`. Do not edit.
"""Makes Ansible load the launcher once, before it forks, and not again for each task."""

from .launcher import ActionModule

__all__ = ["ActionModule"]
