# SPDX-License-Identifier: GPL-3.0-or-later
"""Renders the option template of k8s. The module parses the output, and nothing templates it again."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible.template import generate_ansible_template_vars
from jinja2 import TemplateNotFound, TemplateSyntaxError

from . import definitions, local_files
from .errors import LaunchError
from .internals import PortableAction, plain
from .local_files import Files

_MARKS = [f"{part}_{end}_string" for part in ("variable", "block", "comment") for end in ("start", "end")]
_SWITCHES = {"trim_blocks": True, "lstrip_blocks": False}
_KEYS = ["path", "newline_sequence", *_MARKS, *_SWITCHES]
_HEADER = "#jinja2:"
# Ansible's messages quote the template and the variables' values. These parts of them hold only names.
_HARMLESS = re.compile(
    r"'[\w.-]+' is undefined"
    r"|(?:'[\w. ]+ object'|object of type '\w+'|'None') has no attribute '[\w.-]+'"
    r"|\w+ object has no element \d+"
    r"|Mandatory variable (?:'[\w.-]+' )? ?not defined"
    r"|No (?:filter|test) named '[\w.]+'"
    r"|Could not load \"[\w.]+\""
    r"|lookup plugin (?:\([\w.]+\)|'[\w.]+') (?:was )?not found"
    r"|Unexpected end of template|Missing end of \w+ \w+|[Rr]ecursive loop detected"
    r"|could not locate file in lookup|File not found|no vault secrets"
)


def render(action: PortableAction, files: Files, arguments: dict[str, Any], task_vars: dict[str, Any]) -> None:
    """Sends the output of each template beside the options."""
    given = arguments["template"]
    # Every entry is checked before a template's lookups run.
    for path, settings in [_entry(item) for item in (given if isinstance(given, list) else [given])]:
        local_files.send(arguments, "template", path, _output(action, files, path, settings, task_vars))


def _entry(item: Any) -> tuple[str, dict[str, Any]]:
    keys = item if isinstance(item, dict) else {"path": item}
    keys = {key: value for key, value in keys.items() if value is not None}
    path = keys.pop("path", None)
    if not path or not isinstance(path, str):
        raise LaunchError("template takes a path, a dictionary that has the key path, or a list of those.")
    if local_files.is_content(path):
        raise LaunchError("template takes a template's path. Give the objects themselves in definition.")
    settings: dict[str, Any] = dict(_SWITCHES)
    for key, value in keys.items():
        settings[key] = _setting(key, value)
    return path, settings


def _setting(key: str, value: Any) -> Any:
    if key not in _KEYS:
        raise LaunchError(f"template has no key {key}. Its keys are {', '.join(_KEYS)}.")
    if key in _SWITCHES:
        try:
            return bool(boolean(value))
        except TypeError:
            raise LaunchError(f"template's {key} must be true or false.") from None
    if not value or not isinstance(value, str):
        raise LaunchError(f"template's {key} must be text. Quote it.")
    if key == "newline_sequence":
        value = value.replace("\\r", "\r").replace("\\n", "\n")
        if value not in ("\n", "\r", "\r\n"):
            raise LaunchError("template's newline_sequence must be one of \\n, \\r and \\r\\n.")
    return value


def _output(
    action: PortableAction, files: Files, path: str, settings: dict[str, Any], task_vars: dict[str, Any]
) -> bytes:
    folders = list(dict.fromkeys([*files.search_path, files.playbook_folder()]))
    located = files.find("templates", path)
    if not located:
        raise LaunchError(f"The template {path} is not on the controller, in {', '.join(folders)} or their templates/.")
    source = _with_header(_read(files, located), settings)
    folders = [
        os.path.dirname(located),
        *(os.path.join(each, below) for each in folders for below in ("templates", "")),
    ]
    variables = {**task_vars, **generate_ansible_template_vars(path, located)}
    if "ansible_managed" in task_vars:
        variables["ansible_managed"] = task_vars["ansible_managed"]
    try:
        output = action.render(source, folders, variables)
    except Exception as error:
        raise LaunchError(f"Cannot render the template {path}: {_reason(error)}.") from None
    if output is not None and not isinstance(output, str):
        # From 2.19 on, a template that is one expression gives its value.
        values = {"definition": output}
        definitions.spell(values)
        output = json.dumps(plain(values)["definition"])
    return (output or "").encode(errors="surrogateescape")


def _read(files: Files, path: str) -> str:
    try:
        with open(path, "rb") as file:
            decrypted = files.decrypted(path)
            return (file.read() if decrypted is None else decrypted).decode("utf-8-sig")
    except OSError as error:
        raise LaunchError(f"Cannot read the template {path}: {error.strerror}.") from None
    except UnicodeError:
        raise LaunchError(f"The template {path} is not UTF-8 text. Save it as UTF-8.") from None


def _with_header(source: str, settings: dict[str, Any]) -> str:
    """Puts the settings before those of the template's own header, which win.

    Only a header keeps them, on every version of Ansible, from applying to the templates within variables too.
    """
    # Ansible splits the header at commas and colons before it reads the values.
    pairs = [f"{key}:" + repr(value).replace(",", r"\x2c").replace(":", r"\x3a") for key, value in settings.items()]
    rest = "," + source.removeprefix(_HEADER) if source.startswith(_HEADER) else "\n" + source
    return _HEADER + ",".join(pairs) + rest


def _reason(error: BaseException) -> str:
    causes = list(_causes(error))
    harmless = [found for cause in causes for found in _HARMLESS.findall(str(cause))]
    for cause in causes:
        if isinstance(cause, TemplateNotFound):
            return f"it includes {cause.name}, which is not beside it or under templates/"
        if isinstance(cause, TemplateSyntaxError) and cause.lineno:
            place = f"line {cause.lineno} of {cause.name}" if cause.name else f"line {cause.lineno}"
            detail = f" ({harmless[-1]})" if harmless else ""
            return f"it, or a variable in it, has a Jinja syntax error at {place}{detail}"
    if harmless:
        return str(harmless[-1])
    return (
        f"it failed with {type(causes[-1]).__name__}. Ansible's message may quote a secret; "
        "to see it, render the file with the lookup ansible.builtin.template"
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or getattr(error, "orig_exc", None) or error.__context__
