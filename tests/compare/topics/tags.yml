---
# The peer's tag modules need VMware's Automation SDK, whose JSON-RPC the simulator does not speak. Only the options are compared.
lacks:
  vmware_category.proxy_protocol default https: Left out, the proxy is reached by plain HTTP, as in every other module.
  vmware_tag.proxy_protocol default https: The same.
  vmware_tag_manager.proxy_protocol default https: The same.
