// Package k8slog reads a container's log.
package k8slog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/kube"
	"settle/pkg/kube/containers"
	"settle/pkg/kube/selector"
	"settle/pkg/phrase"
	"settle/pkg/web"
)

// Module is k8s_log.
var Module = kube.Define(docs, inform)

// logLimit is above the 50 MiB at which OpenShift's kubelets start a new file.
const logLimit = 64 << 20

type options struct {
	kube.Connection
	APIVersion     string   `option:"api_version" aliases:"api,version" default:"v1" doc:"The API version of kind. One with no group searches every group."`
	Kind           string   `option:"kind" default:"Pod" doc:"The kind of the object that name names. For one that selects pods, such as a Deployment, a Job or a Service, the log is that of its first pod."`
	Name           string   `option:"name" doc:"The object's name. Give this or label_selectors."`
	Namespace      string   `option:"namespace" doc:"The object's namespace. Without it, label_selectors searches every namespace."`
	LabelSelectors []string `option:"label_selectors" doc:"Label selectors that must all hold. The log is that of the first pod that matches."`
	Container      string   `option:"container" doc:"The container, which may be an init container. A pod with several needs this or all_containers."`
	AllContainers  bool     `option:"all_containers" doc:"Join the logs of the pod's containers, less its init containers."`
	Previous       bool     `option:"previous" default:"false" doc:"Read the log of the container's run before its last restart."`
	SinceSeconds   string   `option:"since_seconds" doc:"Read only the lines of the last so many seconds."`
	TailLines      *int64   `option:"tail_lines" min:"0" doc:"Read only so many lines from the end of each container's log. With 0 the log is empty."`

	labels string
	since  int64
}

func (o *options) Validate() error {
	chosen, err := selector.Labels(o.LabelSelectors)
	if err != nil {
		return err
	}
	o.labels = chosen.String()
	if text := strings.TrimSpace(o.SinceSeconds); text != "" {
		seconds, _ := python.Coerce("int", text)
		if o.since, _ = seconds.(int64); o.since < 1 {
			return fmt.Errorf("since_seconds must be a whole number of seconds, and at least 1 (got %q)", phrase.Shorten(text))
		}
	}
	switch {
	case o.Name != "" && o.labels != "":
		return errors.New("name and label_selectors are mutually exclusive")
	case o.Name == "" && o.labels == "":
		return errors.New("one of name, label_selectors is required")
	case o.Container != "" && o.AllContainers:
		return errors.New("container and all_containers are mutually exclusive")
	}
	return nil
}

type result struct {
	Log      string   `json:"log" doc:"The log. It is empty on failure."`
	LogLines []string `json:"log_lines" doc:"The log split at each newline, so that the last item is usually empty."`
}

func inform(ctx context.Context, s *kube.Session, want *options, out *result) error {
	pod, err := want.find(ctx, s)
	if err != nil {
		return err
	}
	names, err := want.containersOf(pod)
	if err != nil {
		return err
	}
	var whole string
	for _, name := range names {
		text, err := want.readLog(ctx, s.Client, pod, name, logLimit-len(whole))
		if err != nil {
			return err
		}
		whole += text
	}
	out.Log, out.LogLines = whole, strings.Split(whole, "\n")
	return nil
}

func (o *options) containersOf(pod containers.Pod) ([]string, error) {
	if !o.AllContainers {
		name, err := pod.Choose(o.Container, "give container, or set all_containers")
		return []string{name}, err
	}
	for _, path := range []string{"status.containerStatuses", "spec.containers"} {
		if names := pod.Names(path); len(names) > 0 {
			return names, nil
		}
	}
	return nil, fmt.Errorf("all_containers needs a pod that the user may get, and %s is none; give container instead", pod.Ref)
}

// readLog reads one container's log, which may have as many bytes as there is room for. A cut one is read again.
func (o *options) readLog(ctx context.Context, c *kube.Client, pod containers.Pod, container string, room int) (string, error) {
	if pod.Unscheduled() {
		// The server would give an empty log.
		return "", pod.NotRunning(container)
	}
	var text string
	err := web.RetryRead(ctx, new(kube.Outage).Curable, func() (err error) {
		text, err = o.readWhole(ctx, c, pod.Ref, container, room+1)
		return err
	})
	switch {
	case web.Status(err) == http.StatusBadRequest && !o.Previous:
		return "", pod.Explain(container, err)
	case err != nil:
		return "", fmt.Errorf("cannot read the log of %s: %w", pod.Describe(container), err)
	case len(text) > room:
		return "", ansible.Diagnose(fmt.Errorf("the log of %s is longer than the limit of %d MiB; ask for less with tail_lines or since_seconds",
			pod.Ref, logLimit>>20), "log_too_long", nil)
	case containers.LogIsGone(text):
		return "", fmt.Errorf("the node no longer has the log of %s: %s", pod.Describe(container), text)
	}
	return text, nil
}

// readWhole first asks for the last line, and wants to meet it again. An API server that loses the node ends the log
// as if it were whole.
func (o *options) readWhole(ctx context.Context, c *kube.Client, ref kube.Ref, container string, most int) (text string, err error) {
	started := time.Now()
	read := func(tail *int64, most int) (string, error) {
		query := o.query(container, most, time.Since(started))
		if tail != nil {
			query.Set("tailLines", strconv.FormatInt(*tail, 10))
		}
		return readSteadily(ctx, c, kube.Request{Ref: ref.Sub("log"), Query: query, Accept: "*/*", RefusesPage: true}, most)
	}
	lastLine, err := read(new(int64(1)), 4<<10)
	if err == nil {
		text, err = read(o.TailLines, most)
	}
	// Several lines come from a node that ignores tailLines, and tell nothing of the log's end.
	if err != nil || len(text) == most || records(lastLine) > 1 || strings.Contains(text, lastLine) ||
		o.TailLines != nil && records(text) >= *o.TailLines {
		return text, err
	}
	return "", fmt.Errorf("the log has ended before its last line: %w", io.ErrUnexpectedEOF)
}

// records counts as tailLines may. A runtime splits a long line, CRI-O at 8 KiB and containerd at 16.
func records(text string) (count int64) {
	for line := range strings.Lines(text) {
		count += 1 + int64(len(line))/(8<<10)
	}
	return count
}

// query keeps the start of since_seconds where it was a while ago, or a slow server would always have dropped the last line.
func (o *options) query(container string, most int, ago time.Duration) url.Values {
	query := url.Values{"limitBytes": {strconv.Itoa(most)}}
	if container != "" {
		query.Set("container", container)
	}
	if o.Previous {
		query.Set("previous", "true")
	}
	if o.since > 0 {
		query.Set("sinceSeconds", strconv.FormatInt(o.since+int64(ago.Seconds()), 10))
	}
	return query
}

// readSteadily limits only the silence between two parts, since a long log may take long.
func readSteadily(ctx context.Context, c *kube.Client, request kube.Request, most int) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	alarm := time.AfterFunc(web.RequestTimeout, func() { cancel(context.DeadlineExceeded) })
	defer alarm.Stop()
	body, err := c.Stream(ctx, request)
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	var text strings.Builder
	for rest := io.LimitReader(body, int64(most)); err == nil; alarm.Reset(web.RequestTimeout) {
		_, err = io.CopyN(&text, rest, 32<<10)
	}
	if !errors.Is(err, io.EOF) {
		return "", web.Explain(err)
	}
	return text.String(), nil
}
