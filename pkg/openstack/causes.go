package openstack

import "settle/pkg/ansible"

// These causes are shared by several OpenStack modules.
var (
	Unavailable  = ansible.Cause{Name: "api_unavailable", Meaning: "An API did not answer, or answered only with 429 or 5xx, until the time ran out. After a wait, `diagnosis.last_seen` and `diagnosis.last_seen_at` give its last answer, if there was one. Run the task again when it is back."}
	Unauthorized = ansible.Cause{Name: "unauthorized", Meaning: "Keystone refused the login, or a service refused the token. Check the credentials and their scope."}
	Forbidden    = ansible.Cause{Name: "forbidden", Meaning: "A service's policy denies this user something that the task needs. Give the user the role `admin` on a project, or the policy that `msg` names."}
	CellDown     = ansible.Cause{Name: "cell_down", Meaning: "nova cannot read the database of the host's cell, or of another cell that it needs for this task. Bring that database back, and run the task again."}
)
