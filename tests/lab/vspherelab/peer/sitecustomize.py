"""Give Debian's pyVmomi 6.7 the VmomiJSONEncoder module, which the peer needs for schema vsphere.

It gives what pyVmomi 8 documents for its own. The values and the type names are pyVmomi's.
"""

import base64
import datetime
import json
import sys
import types
from typing import Any

import pyVmomi
from pyVmomi import Iso8601, VmomiSupport

DYNAMIC = ("dynamicType", "dynamicProperty")


class VmomiJSONEncoder(json.JSONEncoder):
    """Write API objects. A managed object is a reference, unless it is the first object of all."""

    def __init__(self, **options: Any) -> None:
        self.omitted = DYNAMIC if options.pop("strip_dynamic", False) else ()
        self.objects = 0
        super().__init__(**options)

    def default(self, value: Any) -> Any:
        """Turn one value into what JSON can hold."""
        self.objects += 1
        kind = type(value).__name__
        if isinstance(value, VmomiSupport.DataObject):
            return {"_vimtype": kind, **self.members(value)}
        if isinstance(value, VmomiSupport.ManagedObject):
            reference = f"{kind}:{value._moId}"
            if self.objects > 1:
                return reference
            return {"_vimtype": kind, "_vimid": value._moId, "_vimref": reference, **self.members(value)}
        if isinstance(value, datetime.datetime):
            return Iso8601.ISO8601Format(value)
        if isinstance(value, bytes):
            return base64.b64encode(value).decode()
        return super().default(value)

    def members(self, value: Any) -> dict[str, Any]:
        """Read each property that the value's type declares."""
        names = [field.name for field in value._GetPropertyList() if field.name not in self.omitted]
        return {name: getattr(value, name) for name in names}


module = types.ModuleType("pyVmomi.VmomiJSONEncoder")
vars(module)["VmomiJSONEncoder"] = pyVmomi.VmomiSupport.VmomiJSONEncoder = VmomiJSONEncoder
pyVmomi.VmomiJSONEncoder = sys.modules[module.__name__] = module
