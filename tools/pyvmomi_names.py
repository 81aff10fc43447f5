"""Print pyVmomi's class for each type that a VM, or an object that it refers to, can hold.

The table is from pyVmomi 9.0.0.0. To make it again, use a current one, and not the old one that the peer runs on:

    python3 -m venv /tmp/pyvmomi && /tmp/pyvmomi/bin/pip install pyvmomi
    /tmp/pyvmomi/bin/python tools/pyvmomi_names.py > pkg/vsphere/plain/pyvmomi_names.txt

Without PyPI, unpack Debian unstable's python3-pyvmomi with dpkg-deb -x, and put its dist-packages on PYTHONPATH.
"""

import sys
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
    if not any(VmomiSupport.GetWsdlName(kind) == "VsanDatastoreInfo" for kind in kinds):
        sys.exit("This pyVmomi is too old to know the types of vSphere 8.")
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
