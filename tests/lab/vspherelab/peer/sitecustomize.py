"""Give Debian's pyVmomi 6.7 the VmomiJSONEncoder module. The peer's summary needs it only for a pending question."""

import json
import sys
import types
from typing import Any

import pyVmomi


class VmomiJSONEncoder(json.JSONEncoder):
    """A plain encoder that takes the newer one's argument."""

    def __init__(self, **options: Any) -> None:
        options.pop("strip_dynamic", None)
        super().__init__(**options)


module = types.ModuleType("pyVmomi.VmomiJSONEncoder")
vars(module)["VmomiJSONEncoder"] = pyVmomi.VmomiSupport.VmomiJSONEncoder = VmomiJSONEncoder
pyVmomi.VmomiJSONEncoder = sys.modules[module.__name__] = module
