package pvc

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// DryRun is a create's part in check mode. It returns the server's refusal, and only warns of one that says
// nothing of the object or that an earlier task may cure.
func DryRun(ctx context.Context, run *ansible.Run, client *kube.Client, ref kube.Ref, object any) error {
	err := client.DryRunCreate(ctx, ref, object)
	noNamespace := fmt.Errorf("the namespace %s does not exist", ref.Namespace)
	switch cause, reworded := ExplainRefusal(err, ref.String(), ""); {
	case err == nil, kube.IsConflict(err):
		// What has the name is being deleted.
	case kube.IsNotFound(err) && strings.Contains(err.Error(), "namespaces"):
		run.WarnUnvalidated(noNamespace)
	case cause == "quota_exceeded":
		run.WarnUnvalidated(reworded)
	case kube.IsForbidden(err) && strings.Contains(err.Error(), "cannot create resource"), strings.Contains(err.Error(), "does not support dry run"):
		run.Warn("Check mode could not validate this task, because the server refuses its dry run: %v", err)
		if namespace, err := client.Get(ctx, kube.Namespaces.In("").Named(ref.Namespace)); err == nil && !namespace.Exists() {
			run.WarnUnvalidated(noNamespace)
		}
	default:
		return err
	}
	return nil
}
