---
module: vmware_guest_custom_attributes
tasks:
  - name: set an attribute in check mode
    check: true
    args: {name: web, attributes: [{name: owner, value: ops}, {name: fresh, value: x}]}
  - name: set an attribute, and define another
    args: {name: web, attributes: [{name: owner, value: ops}, {name: tier, value: 1}]}
  - name: the same attributes again
    args: {name: web, attributes: [{name: owner, value: ops}, {name: tier, value: "1"}]}
  - name: change one attribute of two
    args: {uuid: UUID, attributes: [{name: owner, value: ops}, {name: tier, value: "2"}]}
  - name: define an attribute with no value
    args: {name: web, folder: /DC0/vm, attributes: [{name: blank}]}
  - name: clear an attribute, and one that is not defined
    args: {name: web, state: absent, attributes: [{name: owner, value: ops}, {name: unknown}]}
  - name: no attributes
    args: {name: web}
  - name: the attributes of a missing VM
    args: {name: missing, attributes: [{name: owner, value: ops}]}
  - name: an attribute that has a value, given with none
    args: {name: web, attributes: [{name: tier}]}
    differs: [attribute.tier, changed, custom_attributes]
