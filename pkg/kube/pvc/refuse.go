package pvc

import "settle/pkg/ansible"

// Refuse is a failure before any write, with its cause. A nil err stays nil.
func Refuse(cause string, err error) error {
	if err == nil {
		return nil
	}
	return ansible.Fail(ansible.OpValidate, ansible.Diagnose(err, cause, nil))
}
