# SPDX-License-Identifier: GPL-3.0-or-later
# Generated from the modules' Go declarations by `make generate`. Do not edit.
"""The modules that never write."""

READ_ONLY = {
    "nova_service_wait",
    "openstack_host_wait",
    "rook_osd_info",
    "vmware_datastore_info",
    "vmware_guest_disk_info",
    "vmware_guest_find",
    "vmware_guest_info",
    "vmware_guest_snapshot_info",
    "vmware_guest_tools_wait",
    "vmware_vm_info",
}
