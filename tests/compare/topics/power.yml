---
# UUID stands for that of /DC0/vm/web.
module: vmware_guest_powerstate
lacks:
  vmware_guest_powerstate.datacenter default ha-datacenter: Left out, every datacenter is searched.
  vmware_guest_powerstate.name_match default first: Left out, two VMs of one name are an error.
  vmware_guest_tools_wait.name_match default first: Left out, two VMs of one name are an error.
tasks:
  - name: power on by default
    args: {name: web}
  - name: power on again, with an answer at hand
    args: {uuid: UUID, state: powered-on, answer: [{question: msg.uuid.altered, response: button.uuid.copiedTheVM}]}
  - name: wait for Tools that run
    module: vmware_guest_tools_wait
    args: {name: web}
    differs: [changed]
  - name: wait for Tools in vain
    module: vmware_guest_tools_wait
    args: {name: bare, timeout: 0}
  - name: reset
    args: {name: web, folder: /DC0/vm, state: restarted}
  - name: reboot the guest
    args: {name: web, state: reboot-guest}
  - name: shut down a guest without Tools
    args: {name: bare, state: shutdown-guest}
  - name: suspend
    args: {name: web, state: suspended}
  - name: resume without force
    args: {name: web, state: powered-on}
  - name: resume
    args: {name: web, state: powered-on, force: true}
  - name: power off
    args: {name: web, state: powered-off}
  - name: shut down a VM that is off
    args: {name: web, state: shutdown-guest, state_change_timeout: 30}
  - name: suspend a VM that is off
    args: {name: web, state: suspended}
    differs: [failed]
  - name: the power of a missing VM
    args: {name: missing, state: powered-off}
  - name: schedule a shutdown
    args: &night {name: web, state: shutdown-guest, scheduled_at: "09/01/2099 10:18", schedule_task_name: night, schedule_task_description: Planned}
  - name: schedule the same shutdown again
    args: *night
    differs: [details, sent]
  - name: schedule it for another time
    args: {name: web, state: shutdown-guest, scheduled_at: "10/01/2099 10:18", schedule_task_name: night}
    differs: [changed, details, scheduled.night, sent]
