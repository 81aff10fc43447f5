package k8slog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/containers"
	"settle/pkg/kube/kinds"
)

// find gives the pod whose log the task means, or the object of another kind that serves a log of its own.
func (o *options) find(ctx context.Context, s *kube.Session) (pod containers.Pod, err error) {
	sought := kinds.Sought{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace}
	_, err = kinds.NewFinder(s).Use(ctx, sought, func(kind kinds.Kind) (err error) {
		pod, err = o.findBy(ctx, s.Client, kind)
		return err
	})
	return pod, err
}

func (o *options) findBy(ctx context.Context, c *kube.Client, kind kinds.Kind) (containers.Pod, error) {
	if o.Name == "" && kind.Resource == kube.Pods {
		return firstPod(ctx, c, o.Namespace, o.labels)
	}
	if o.Name == "" {
		return containers.Pod{}, ansible.Failf(ansible.OpValidate, "label_selectors selects pods; leave kind out, or give the %s's name", kind.Name)
	}
	ref, err := kind.Object(o.Namespace, o.Name)
	if err != nil {
		return containers.Pod{}, ansible.Fail(ansible.OpValidate, err)
	}
	if kind.Resource == kube.Pods {
		return containers.Read(ctx, c, ref)
	}
	if serves, err := servesLog(ctx, c, kind); serves || err != nil {
		return containers.Pod{Ref: ref}, err
	}
	owner, err := c.Read(ctx, kube.Request{Ref: ref})
	if err != nil {
		return containers.Pod{}, fmt.Errorf("cannot read %s: %w", kind.Describe(ref), err)
	}
	labels, err := selectorOf(owner.Get("spec.selector"))
	if err != nil {
		return containers.Pod{}, fmt.Errorf("%s has no log of its own, and %w; name a pod, or give label_selectors", kind.Describe(ref), err)
	}
	pod, err := firstPod(ctx, c, o.Namespace, labels)
	if err != nil {
		return pod, fmt.Errorf("cannot find a pod of %s: %w", kind.Describe(ref), err)
	}
	return pod, nil
}

// servesLog finds a log such as that of OpenShift's Build. Kubernetes' own groups, which have no dot, have none.
func servesLog(ctx context.Context, c *kube.Client, kind kinds.Kind) (bool, error) {
	if !strings.Contains(kind.Group, ".") {
		return false, nil
	}
	resources, err := c.ReadText(ctx, kube.Request{Ref: kube.Ref{Resource: kube.Resource{API: kind.API}}})
	return gjson.GetBytes(resources, fmt.Sprintf("resources.#(name==%q)", kind.Plural+"/log")).Exists(), err
}

// selectorOf reads a workload's selector, or the plain labels that a Service has in its place.
func selectorOf(field gjson.Result) (string, error) {
	var spec metav1.LabelSelector
	var into any = &spec.MatchLabels
	if field.Get("matchLabels").IsObject() || field.Get("matchExpressions").IsArray() {
		into = &spec
	}
	if json.Unmarshal([]byte(field.Raw), into) != nil || len(spec.MatchLabels)+len(spec.MatchExpressions) == 0 {
		return "", errors.New("its spec.selector selects no pods")
	}
	parsed, err := metav1.LabelSelectorAsSelector(&spec)
	if err != nil {
		return "", fmt.Errorf("its spec.selector is not valid: %w", err)
	}
	return parsed.String(), nil
}

func firstPod(ctx context.Context, c *kube.Client, namespace, labels string) (containers.Pod, error) {
	pods, _, err := kube.List(ctx, c, kube.Query{Ref: kube.Pods.In(namespace), Labels: labels}, kube.Whole)
	switch {
	case err != nil:
		return containers.Pod{}, err
	case len(pods) == 0 && namespace == "":
		return containers.Pod{}, fmt.Errorf("no pod in any namespace matches %s", labels)
	case len(pods) == 0:
		return containers.Pod{}, fmt.Errorf("no pod in the namespace %s matches %s", namespace, labels)
	}
	return containers.Pod{Ref: kube.Pods.In(pods[0].Text("metadata.namespace")).Named(pods[0].Name()), Object: pods[0]}, nil
}
