package kube

import "settle/pkg/ansible"

// WatchCauses are those of every wait that watches the API server.
var WatchCauses = []ansible.Cause{
	{Name: "api_unreachable", Meaning: "The API server did not answer a last read at the deadline. `diagnosis.last_seen` and `diagnosis.last_seen_at` say what it showed before. Run the task again when it is back."},
}
