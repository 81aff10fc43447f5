package pvc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	storagev1 "k8s.io/api/storage/v1"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/optional"
)

// ReadClassPermission is what ReadClass needs.
const ReadClassPermission = "get storageclasses"

// ReadClass returns nil if there is no such class.
func ReadClass(ctx context.Context, client *kube.Client, name string) (*storagev1.StorageClass, error) {
	if name == "" {
		return nil, nil
	}
	class, err := client.Get(ctx, kube.StorageClasses.In("").Named(name))
	if !class.Exists() {
		return nil, err
	}
	return kube.Decode[storagev1.StorageClass](class), nil
}

// WaitsForConsumer reports whether a class exists, and binds a claim only once a pod uses it.
func WaitsForConsumer(class *storagev1.StorageClass) bool {
	return class != nil && optional.ValueOr(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
}

// ReadClass adds what can be learned of a class.
func (e *Evidence) ReadClass(ctx context.Context, client *kube.Client, name string) {
	e.StorageClass = ClassFacts{Name: name}
	class, err := ReadClass(ctx, client, name)
	if e.Succeeded(ReadClassPermission, err) {
		e.StorageClass.Exists = new(class != nil)
	}
	if class != nil {
		e.StorageClass.Provisioner, e.StorageClass.BindingMode = class.Provisioner, optional.ValueOr(class.VolumeBindingMode, "")
	}
}

// CheckExpansion refuses growth that the server would answer with a misleading 403.
func CheckExpansion(ctx context.Context, client *kube.Client, className string) error {
	class, err := ReadClass(ctx, client, className)
	switch {
	case kube.IsForbidden(err):
		// The server will say.
		return nil
	case err != nil:
		return ansible.Fail(ansible.OpLookup, err)
	case className == "":
		return errors.New("the claim cannot grow, because it has no StorageClass")
	case class == nil:
		return fmt.Errorf("the claim cannot grow, because its StorageClass %q does not exist", className)
	case !optional.IsTrue(class.AllowVolumeExpansion):
		return cannotExpand(className)
	}
	return nil
}

func cannotExpand(className string) error {
	return fmt.Errorf("the claim cannot grow, because its StorageClass %q does not have allowVolumeExpansion", className)
}

// ExplainRefusal rewords a 403 that is no matter of permissions, or an outage of CDI's webhooks, and gives its cause.
// For any other error both are zero.
func ExplainRefusal(err error, subject, className string) (cause string, reworded error) {
	if strings.HasSuffix(kube.UnansweredWebhook(err), ".cdi.kubevirt.io") {
		return "request_failed", fmt.Errorf("%s was not written, because CDI's API server does not answer. "+
			"Check that the Deployment cdi-apiserver runs (%w)", subject, err)
	}
	if !kube.IsForbidden(err) {
		return "", nil
	}
	if _, quota, overQuota := strings.Cut(err.Error(), "exceeded quota: "); overQuota {
		name, amounts, _ := strings.Cut(quota, ", ")
		return "quota_exceeded", fmt.Errorf("%s would exceed the quota %s (%s). Ask for less, or raise the quota", subject, name, amounts)
	}
	if strings.Contains(err.Error(), "must support resize") {
		return "resize_impossible", cannotExpand(className)
	}
	return "", nil
}
