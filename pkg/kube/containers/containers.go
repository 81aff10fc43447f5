// Package containers finds the container that a task means, and words its state.
package containers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
)

// Address is the options that name a pod. Embed it in a module's options.
type Address struct {
	Namespace string `option:"namespace,required" doc:"The pod's namespace."`
	Pod       string `option:"pod,required" doc:"The pod's name."`
}

// Ref is the pod's place in the API.
func (a Address) Ref() kube.Ref { return kube.Pods.In(a.Namespace).Named(a.Pod) }

// Subject makes it an ansible.Subject.
func (a Address) Subject() string { return "Pod " + a.Ref().String() }

// Check refuses an address that names no single pod.
func (a Address) Check() error {
	if a.Namespace == "" || a.Pod == "" {
		return errors.New("namespace and pod must not be empty")
	}
	return a.Ref().Check()
}

// Pod is a pod as far as the user may see it. The Object does not exist for one who may not read pods.
type Pod struct {
	Ref    kube.Ref
	Object kube.Object
}

// Read reads a pod. The error of one that does not exist is marked as missing.
func Read(ctx context.Context, c *kube.Client, ref kube.Ref) (Pod, error) {
	object, err := c.Get(ctx, ref)
	switch {
	case kube.IsForbidden(err):
		// The rights to a pod's log and to exec are granted apart from this one.
		return Pod{Ref: ref}, nil
	case err == nil && !object.Exists():
		err = ansible.Missing(fmt.Errorf("the pod %s was not found", ref))
	}
	return Pod{ref, object}, err
}

// Names lists the names at a path of the pod, such as spec.containers.
func (p Pod) Names(path string) []string {
	return lists.Map(p.Object.Get(path+".#.name").Array(), gjson.Result.String)
}

// Choose checks a container's name, or with none gives the only one's. advice says what to do about several.
func (p Pod) Choose(name, advice string) (string, error) {
	main := p.Names("spec.containers")
	all := slices.Concat(main, p.Names("spec.initContainers"), p.Names("spec.ephemeralContainers"))
	switch {
	case !p.Object.Exists() || slices.Contains(all, name):
		return name, nil
	case name != "":
		return "", fmt.Errorf("the pod %s has no container %q; it has %s", p.Ref, phrase.Shorten(name), phrase.List(all))
	case len(main) != 1:
		return "", fmt.Errorf("the pod %s has several containers (%s); %s", p.Ref, phrase.List(main), advice)
	}
	return main[0], nil
}

// Describe names a container in a message.
func (p Pod) Describe(container string) string {
	if container == "" {
		return "the pod " + p.Ref.String()
	}
	return fmt.Sprintf("the container %s of the pod %s", container, p.Ref)
}

// Unscheduled reports that the pod is known to have no node.
func (p Pod) Unscheduled() bool { return p.Object.Exists() && p.Object.Text("spec.nodeName") == "" }

// NotRunning says why a container does not run, or is nil if it does or that is not known. A status may be a moment
// behind, so this is for explaining a refusal, and not for making one.
func (p Pod) NotRunning(container string) error {
	state := lists.First(p.Object.Get("status.[containerStatuses,initContainerStatuses,ephemeralContainerStatuses].@flatten").Array(),
		func(status gjson.Result) bool { return status.Get("name").Str == container }).Get("state")
	switch name := p.Describe(container); {
	case !p.Object.Exists() || state.Get("running").Exists():
		return nil
	case p.Unscheduled():
		scheduling := p.Object.Get(`status.conditions.#(type=="PodScheduled")`)
		return fmt.Errorf("%s has not started, since the pod has no node%s", name, reasonOf(scheduling))
	case state.Get("terminated").Exists():
		return fmt.Errorf("%s has ended with the exit code %d", name, state.Get("terminated.exitCode").Int())
	default:
		return fmt.Errorf("%s has not started%s", name, reasonOf(state.Get("waiting")))
	}
}

func reasonOf(state gjson.Result) string {
	if !state.Get("reason").Exists() {
		return ""
	}
	return " (" + strings.TrimSuffix(state.Get("reason").Str+": "+state.Get("message").Str, ": ") + ")"
}

// Explain puts the reason why a container does not run, if it does not, before the error of a request to it.
func (p Pod) Explain(container string, err error) error {
	if reason := p.NotRunning(container); reason != nil && err != nil && !kube.IsDenied(err) {
		return fmt.Errorf("%w: %w", reason, err)
	}
	return err
}

// LogIsGone reports that a log is the kubelet's complaint. It has sent its status 200 by the time that it finds the container gone.
func LogIsGone(log string) bool {
	return strings.HasPrefix(log, "unable to retrieve container logs for ") && !strings.Contains(log, "\n")
}
