# SPDX-License-Identifier: GPL-3.0-or-later
"""The launcher's own failure."""


class LaunchError(Exception):
    """The module did not start, so nothing was changed. The text is for the user."""
