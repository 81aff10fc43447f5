package storage

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// Refuse is a failure before any write, with its cause. A nil err stays nil.
func Refuse(cause string, err error) error {
	if err == nil {
		return nil
	}
	return ansible.Fail(ansible.OpValidate, ansible.Diagnose(err, cause, nil))
}

// WarnOfMissingNamespace is for a create in check mode, where no write finds that out. It is silent if it may not look.
func WarnOfMissingNamespace(ctx context.Context, run *ansible.Run, client *kube.Client, name string) {
	if namespace, err := client.Get(ctx, kube.Namespaces.In("").Named(name)); err == nil && !namespace.Exists() {
		run.WarnUnvalidated(fmt.Errorf("the namespace %s does not exist", name))
	}
}
