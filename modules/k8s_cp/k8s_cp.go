// Package k8scp copies files and folders to and from a pod.
package k8scp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ansible/mask"
	"settle/pkg/kube"
	"settle/pkg/kube/containers"
	"settle/pkg/kube/podexec"
	"settle/pkg/phrase"
)

// Module is k8s_cp.
var Module = kube.Define(docs, manage)

const (
	opUpload   = "upload"
	opDownload = "download"
	fromPod    = "from_pod"
)

type options struct {
	kube.Connection
	containers.Address
	Container  string  `option:"container" doc:"The container, which may be an init container that is running. A pod with several needs this."`
	State      string  `option:"state" default:"to_pod" choices:"to_pod,from_pod" doc:"Which way to copy."`
	RemotePath string  `option:"remote_path,required,path" doc:"The file or folder in the container. A relative path starts at the container's working folder. ~ and variables are expanded on the host that runs the task."`
	LocalPath  *string `option:"local_path,path" excludes:"content" or:"content" doc:"The file or folder on the host that runs the task. On a local connection, one to upload is also looked up under files/."`
	Content    *string `option:"content" doc:"The text of the file to make at remote_path, in place of local_path. It may be empty, and no result shows it."`
	NoPreserve bool    `option:"no_preserve" default:"false" doc:"Do not give what is uploaded its local owner and exact mode. Neither content nor a download has those to preserve."`
}

func (o *options) Validate() error {
	switch {
	case o.RemotePath == "" || o.LocalPath != nil && *o.LocalPath == "":
		return errors.New("remote_path and local_path must not be empty")
	case strings.Contains(o.RemotePath, "\x00"):
		return errors.New("remote_path has a NUL character, which no path can hold")
	case o.State == fromPod && o.LocalPath == nil:
		return errors.New("state: from_pod needs local_path, and takes no content")
	}
	return o.Check()
}

// Screen hides content. As a secret option, a short one would be masked in every message too.
func (o *options) Screen(_ *ansible.Run, invocation map[string]any) {
	if o.Content != nil {
		invocation["content"] = mask.HiddenOption
	}
}

type result struct {
	Result string `json:"result,omitempty" returned:"on success" doc:"A sentence that says what was copied where."`
}

func manage(ctx context.Context, s *kube.Session, want *options, out *result) error {
	op, transfer := opUpload, want.upload
	if want.State == fromPod {
		op, transfer = opDownload, want.download
	}
	pod, err := containers.Read(ctx, s.Client, want.Ref())
	if err == nil {
		err = want.copyWith(ctx, s, pod, transfer)
	}
	if ansible.IsMissing(err) {
		err = s.Run.Predict(op, want.Subject(), err)
	}
	if err == nil {
		out.Result = want.summary(s.Run.CheckMode)
	}
	return err
}

func (o *options) copyWith(ctx context.Context, s *kube.Session, pod containers.Pod, transfer func(context.Context, *remote) error) error {
	container, err := pod.Choose(o.Container, "give container")
	if err != nil {
		return err
	}
	if reason := pod.NotRunning(container); reason != nil && s.Run.CheckMode {
		return ansible.Missing(reason)
	}
	return transfer(ctx, &remote{Target: podexec.Target{Client: s.Client, Pod: pod.Ref, Container: container}, pod: pod, run: s.Run})
}

func (o *options) summary(predicted bool) string {
	from, to := "The content", fmt.Sprintf("%s in the pod %s", o.RemotePath, o.Ref())
	if o.LocalPath != nil {
		from = *o.LocalPath
	}
	if o.State == fromPod {
		from, to = to, from
	}
	if predicted {
		return fmt.Sprintf("%s would be copied to %s.", from, to)
	}
	return fmt.Sprintf("%s was copied to %s.", from, to)
}

// nameWithin is the name that a source takes inside a folder that exists. For a path that ends in a slash or a dot,
// that is the folder itself.
func nameWithin(source string) string {
	name := source[strings.LastIndex(source, "/")+1:]
	if name == "" || name == ".." {
		return "."
	}
	return name
}

// stageName is a name for what a copy keeps beside its destination until it is whole.
func stageName() string { return ".settle-" + rand.Text()[:12] }

func warnOfSkipped(run *ansible.Run, names []string, why string) {
	if len(names) > 0 {
		run.Warn("These were not copied, since %s: %s.", why, phrase.List(names))
	}
}

// apply records a copy that says for itself whether a failure has left a part of it in place.
func apply(ctx context.Context, run *ansible.Run, op, target string, do func(context.Context) (partial bool, err error)) error {
	var partial bool
	return run.Apply(ctx, ansible.Write{
		Op: op, Target: target,
		Do: func(ctx context.Context) (err error) {
			partial, err = do(ctx)
			return err
		},
		Verify: func(context.Context) (ansible.Effect, error) {
			if !partial {
				return ansible.NoEffect, errors.New("the pod did not tell how the copy ended")
			}
			return ansible.PartialEffect, nil
		},
	})
}
