# SPDX-License-Identifier: GPL-3.0-or-later
"""The shell commands that keep executables on a host, as FOLDER/bundle-SHA256.

Each command prints one line, "settle:STATE:DETAIL", before anything else of its own. They are single lines of
POSIX sh, because the login shell that passes them on may be csh.
"""

from __future__ import annotations

from shlex import quote
from typing import Any

from .bundles import PLATFORMS, Bundle
from .errors import LaunchError

KEEP_DAYS = 7

# A folder that someone else made, or a link, could hold their program under our name.
_REQUIRE_OWN_FOLDER = (
    'if [ -L "$d" ] || { [ -e "$d" ] && { [ ! -d "$d" ] || [ ! -O "$d" ]; }; }; then stop foreign "$d"; fi'
)

_PROBLEMS = {
    "foreign": "The cache folder {} is a link or belongs to another user, so it was not used.",
    "unwritable": "Cannot write the module's executable to {}.",
    "noexec": "Programs cannot be run from {}; it is probably mounted noexec.",
}


class Reply:
    """What a command said: ready with the executable's path, missing with the platform, or stored."""

    def __init__(self, state: str, detail: str, output: dict[str, Any]) -> None:
        self.state, self.detail, self.output = state, detail, output


class Cache:
    """Writes the commands for one host. They run as the become user, who owns the folder."""

    def __init__(self, parent: str | None) -> None:
        if not parent:
            self.choose_folder = (
                'if [ -O "$HOME" ] && [ -w "$HOME" ]; then d=$HOME/.settle-cache; '
                "else d=${TMPDIR:-/tmp}/settle-$(id -u); fi"
            )
            return
        parent = str(parent)
        if not parent.startswith(("/", "~/")):
            raise LaunchError(f"settle_cache_dir must start with / or ~/, and is {parent}.")
        base = "$HOME" + quote(parent[1:]) if parent.startswith("~") else quote(parent)
        self.choose_folder = f"d={base}/settle-$(id -u)"

    def find(self, known: dict[str, Bundle]) -> str:
        """Reports the executable's path."""
        return self._script(False, *_locate(known))

    def run(self, known: dict[str, Bundle], module: str, args_file: str | None) -> str:
        """Runs a module on an args file, or on standard input."""
        script = self._script(args_file is None, *_locate(known), f'exec "$f" {quote(module)}')
        return script if args_file is None else f"{_consume(quote(args_file))}; {script}"

    def store(self, bundle: Bundle, source: str | None) -> str:
        """Stores an executable from a file, or from standard input, and prunes old ones."""
        redirect = "" if source is None else f" <{quote(source)}"
        stale = f"\\( -name 'bundle-*' -mtime +{KEEP_DAYS} -atime +{KEEP_DAYS} -o -name 'upload-*' -mtime +0 \\)"
        return self._script(
            source is None,
            'mkdir -p "${d%/*}"; umask 077; mkdir "$d" 2>/dev/null',
            _REQUIRE_OWN_FOLDER,
            't=$(chmod 700 "$d" && mktemp "$d/upload-XXXXXX") || stop unwritable "$d"',
            # The rename is atomic, so no fork ever runs half a file.
            f'f=$d/bundle-{bundle.sha256}; cat >"$t"{redirect} && [ $(wc -c <"$t") -eq {bundle.size} ]'
            + ' && chmod 700 "$t" && mv -f "$t" "$f" || { rm -f "$t"; stop unwritable "$d"; }',
            '[ -x "$f" ] || stop noexec "$d"',
            f'find "$d" -type f {stale} -exec rm -f {{}} + 2>/dev/null',
            "stop stored",
        )

    def _script(self, has_stdin: bool, *steps: str) -> str:
        # Input that is left unread looks like a broken connection to Ansible.
        drain = "cat >/dev/null; " if has_stdin else ""
        stop = f'stop() {{ {drain}printf "\\nsettle:%s:%s\\n" "$1" "$2"; exit 0; }}'
        return "; ".join([stop, self.choose_folder, _REQUIRE_OWN_FOLDER, *steps])


def stub_script(executable: str, module: str) -> str:
    """Is what Ansible's async wrapper runs, with the path of the args file."""
    consume = _consume('"$1"')
    return f"#!/bin/sh\n{consume}\nexec {quote(executable)} {quote(module)}\n"


def _consume(args_file: str) -> str:
    # After Ctrl-C Ansible cleans nothing up, so the file goes as soon as it is open.
    return f"exec <{args_file}; rm -f {args_file} 2>/dev/null"


def _locate(known: dict[str, Bundle]) -> list[str]:
    cases = "".join(
        f"{quote(uname)}) f=$d/bundle-{known[platform].sha256} s={known[platform].size};; "
        for uname, platform in PLATFORMS.items()
        if platform in known
    )
    return [
        f'p=$(uname -sm); case $p in {cases}*) stop missing "$p";; esac',
        '[ -O "$f" ] && [ -x "$f" ] && [ $(wc -c <"$f") -eq $s ] || stop missing "$p"',
        'printf "\\nsettle:ready:%s\\n" "$f"',
    ]


def read_reply(output: dict[str, Any]) -> Reply:
    """Finds a command's line among whatever the login scripts printed, and raises for a problem."""
    _, marker, rest = output["stdout"].partition("\nsettle:")
    said = " ".join(output["stderr"].split())[-500:]
    if not marker:
        said = said or output["stdout"].strip()[-500:]
        hint = " If sudo needs a terminal, set settle_use_stdin: false." if "tty" in said or "terminal" in said else ""
        raise LaunchError(f"Cannot run a command on the host (exit code {output['rc']}): {said}.{hint}")
    line, _, printed = rest.partition("\n")
    state, _, detail = line.rstrip("\r").partition(":")
    if state in _PROBLEMS:
        because = f" The host said: {said}." if said else ""
        raise LaunchError(f"{_PROBLEMS[state].format(detail)}{because} Set settle_cache_dir to another folder.")
    return Reply(state, detail, {**output, "stdout": printed})
