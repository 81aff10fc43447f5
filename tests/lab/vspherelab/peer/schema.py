"""Print the data types that the installed pyVmomi knows, as JSON."""

import json
from typing import Any

from pyVmomi import VmomiSupport

NAMESPACE = "urn:vim25"


def wsdl_name(kind: Any) -> str:
    """Name a type, or a list's items."""
    return str(VmomiSupport.GetWsdlName(kind.Item if issubclass(kind, list) else kind))


def main() -> None:
    """Print each type's fields, each method's reply and each enum's values."""
    types = {"LocalizedMethodFault": {"fault": "MethodFault", "localizedMessage": "string"}}
    enums: dict[str, list[str]] = {}
    for namespace, name in [*VmomiSupport._wsdlDefMap, *VmomiSupport._wsdlTypeMap]:
        if namespace != NAMESPACE:
            continue
        try:
            kind = VmomiSupport.GetWsdlType(namespace, name)
        except KeyError:
            continue
        if issubclass(kind, VmomiSupport.DataObject):
            types.setdefault(name, {field.name: wsdl_name(field.type) for field in kind._GetPropertyList()})
        elif issubclass(kind, VmomiSupport.Enum):
            enums[name] = [key for key, value in vars(kind).items() if isinstance(value, kind)]
        elif issubclass(kind, VmomiSupport.ManagedObject):
            for method in kind._GetMethodList():
                if method.result is not VmomiSupport.NoneType:
                    types[method.wsdlName + "Response"] = {"returnval": wsdl_name(method.result)}
    print(json.dumps({"Types": types, "Enums": enums}))


if __name__ == "__main__":
    main()
