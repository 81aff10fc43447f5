"""Prints what ansible-core's own validator makes of each [option, value] pair on standard input."""

import json
import sys

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

SPEC = {
    "Str": {"type": "str"},
    "Path": {"type": "path"},
    "Int": {"type": "int"},
    "Float": {"type": "float"},
    "Bool": {"type": "bool"},
    "Strings": {"type": "list", "elements": "str"},
    "Ints": {"type": "list", "elements": "int"},
    "Dict": {"type": "dict"},
    "Raw": {"type": "raw"},
    "Choice": {"type": "str", "choices": ["present", "absent", "1"]},
    "Nested": {"type": "dict", "options": {"Size": {"type": "int", "default": 3, "aliases": ["bytes"]}}},
}


def verdict(option, value):
    try:
        result = ArgumentSpecValidator(SPEC).validate({option: value})
    except (TypeError, AttributeError):
        # It crashes on some scalars that are given for suboptions.
        return {"refused": True}
    if result.error_messages:
        return {"refused": True}
    accepted = result.validated_parameters[option]
    if option == "Nested" and accepted:
        accepted.pop("bytes", None)
    if option == "Int" and isinstance(accepted, bool):
        accepted = int(accepted)
    return {"value": accepted}


json.dump([verdict(*pair) for pair in json.load(sys.stdin)], sys.stdout)
