package task

import "settle/pkg/ansible"

// Why a task was not seen to end.
var (
	Timeout         = ansible.Cause{Name: "task_timeout", Meaning: "The option `task_timeout` passed while vSphere was at work, on this task's write or on someone else's VM of the same name. The module does not cancel a vSphere task, and `diagnosis` has its id if that is known. Run the task again when the work has ended."}
	Lost            = ansible.Cause{Name: "task_lost", Meaning: "vCenter has forgotten a task that the module was following, so its outcome is unknown. Run the task again."}
	Unreachable     = ansible.Cause{Name: "api_unreachable", Meaning: "The server did not answer the last look of a wait. `last_seen` and `last_seen_at` give its last answer. Run the task again when the server is back."}
	QuestionPending = ansible.Cause{Name: "question_pending", Meaning: "The VM has stopped to ask a question, which `msg` gives. Answer it in vSphere, or with `answer` of `vmware_guest_powerstate`."}
)

// Causes are those of a module that follows a task. One that follows the task of a VM also has QuestionPending.
var Causes = []ansible.Cause{Timeout, Lost, Unreachable}
