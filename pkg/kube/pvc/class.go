package pvc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/optional"
)

// ReadClassPermission is what ReadClass needs.
const ReadClassPermission = "get storageclasses"

// ClassFacts describes the claim's StorageClass.
type ClassFacts struct {
	Name string `json:"name"`
	// Exists is null when the class could not be read.
	Exists      *bool  `json:"exists"`
	Provisioner string `json:"provisioner,omitempty"`
	BindingMode string `json:"binding_mode,omitempty"`
	expands     bool
}

// WaitsForConsumer reports whether the class binds a claim only once a pod uses it.
func (c ClassFacts) WaitsForConsumer() bool {
	return c.BindingMode == "WaitForFirstConsumer"
}

// Found reports a class that was read, and exists.
func (c ClassFacts) Found() bool { return optional.IsTrue(c.Exists) }

// ReadClass gives only the name if it fails.
func ReadClass(ctx context.Context, client *kube.Client, name string) (_ ClassFacts, err error) {
	var class kube.Object
	if name != "" {
		if class, err = client.Get(ctx, kube.StorageClasses.In("").Named(name)); err != nil {
			return ClassFacts{Name: name}, err
		}
	}
	return ClassFacts{
		Name: name, Exists: new(class.Exists()), Provisioner: class.Text("provisioner"),
		BindingMode: class.Text("volumeBindingMode"), expands: class.Get("allowVolumeExpansion").Bool(),
	}, nil
}

// ReadClass adds what can be learned of a class.
func (e *Evidence) ReadClass(ctx context.Context, client *kube.Client, name string) {
	class, err := ReadClass(ctx, client, name)
	e.StorageClass = class
	e.Succeeded(ReadClassPermission, err)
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
	case !class.Found():
		return fmt.Errorf("the claim cannot grow, because its StorageClass %q does not exist", className)
	case !class.expands:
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
