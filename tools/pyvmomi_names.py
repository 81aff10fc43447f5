"""Print pyVmomi's class for each type that a VM, or an object that it refers to, can hold.

/usr/bin/python3 tools/pyvmomi_names.py > pkg/vsphere/pyvmomi_names.txt
"""

from typing import Any

from pyVmomi import VmomiSupport

NAMESPACE = "urn:vim25"


def all_types() -> list[Any]:
    """Load the API's data types and managed types."""
    kinds = []
    for namespace, name in [*VmomiSupport._wsdlDefMap, *VmomiSupport._wsdlTypeMap]:
        if namespace != NAMESPACE:
            continue
        try:
            kinds.append(VmomiSupport.GetWsdlType(namespace, name))
        except KeyError:
            continue
    return [kind for kind in kinds if issubclass(kind, (VmomiSupport.DataObject, VmomiSupport.ManagedObject))]


def main() -> None:
    """Follow each property's type and its subtypes, from the VM on. Faults are left out."""
    kinds = all_types()
    found, pending = set(), [VmomiSupport.GetWsdlType(NAMESPACE, "VirtualMachine")]
    while pending:
        declared = pending.pop()
        declared = declared.Item if issubclass(declared, list) else declared
        if declared in found or declared not in kinds or declared.__name__ == "vmodl.DynamicData":
            continue
        found.add(declared)
        pending += [kind for kind in kinds if issubclass(kind, declared) and not issubclass(kind, Exception)]
        pending += [field.type for field in declared._GetPropertyList()]
    for kind in sorted(found, key=VmomiSupport.GetWsdlName):
        print(VmomiSupport.GetWsdlName(kind), kind.__name__)


if __name__ == "__main__":
    main()
