package datavolume

import "settle/pkg/ansible"

// Causes are those of its waits, besides diskjob.Causes.
var Causes = []ansible.Cause{
	{Name: "claim_exists", Meaning: "A claim of that name is not this DataVolume's. Choose another name, delete the claim, or adopt it. A claim that has a controller cannot be adopted."},
	{Name: "claim_invalid", Meaning: "CDI cannot make a claim from the spec. `msg` quotes its reason."},
	{Name: "access_mode_missing", Meaning: "Neither the task nor the class's StorageProfile gives an access mode. Give `access_modes`."},
	{Name: "data_source_missing", Meaning: "The DataSource does not exist. Correct `source_ref`, or make it first."},
	{Name: "datavolume_deleted", Meaning: "Someone deleted the DataVolume during the wait. Or it is being deleted, and the task needs `wait: true` to make it again."},
	{Name: "datavolume_replaced", Meaning: "Someone deleted the DataVolume during the wait, and made another of that name. Find out what else manages it."},
	{Name: "claim_left_behind", Meaning: "The DataVolume is gone, and its claim is still there at the deadline. Check that Kubernetes' garbage collector runs."},
}
