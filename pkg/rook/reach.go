package rook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/kube/podexec"
	"settle/pkg/lists"
	"settle/pkg/web"
)

// ErrCephOff is why Ceph is not reached when the task says not to.
var ErrCephOff = errors.New("ceph_via is none")

// Ceph is a way to Ceph that has been tried.
type Ceph struct {
	*ceph.Client
	// Report is what Ceph said then.
	Report HealthReport
}

// Reach finds the first way that ceph_via allows on which this cluster's Ceph answers.
func (c *Client) Reach(ctx context.Context, cluster Cluster) (*Ceph, error) {
	ways := []string{c.target.CephVia}
	switch c.target.CephVia {
	case "none":
		return nil, ErrCephOff
	case "auto":
		ways = []string{"toolbox", "operator", "local"}
	}
	fsid, err := c.fsid(ctx, cluster)
	if err != nil {
		return nil, err
	}
	var failures []string
	for _, via := range ways {
		client := &ceph.Client{Run: c.runner(via), FSID: fsid}
		health, err := RetryRead(ctx, client.Health)
		if err == nil {
			return &Ceph{client, HealthReport{health.Status, health.Checks, via}}, nil
		}
		failures = append(failures, via+": "+err.Error())
		if ctx.Err() != nil {
			break
		}
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

// ReachMap is Reach, and then reads the OSD map.
func (c *Client) ReachMap(ctx context.Context, cluster Cluster) (way *Ceph, osdMap ceph.OSDMap, err error) {
	if way, err = c.Reach(ctx, cluster); err == nil {
		osdMap, err = way.ReadMap(ctx)
	}
	return way, osdMap, err
}

// fsid identifies this cluster's Ceph. The status has none until the operator's first pass ends, and for a minute after
// a health check that did not reach the monitors. Each OSD is started with it.
func (c *Client) fsid(ctx context.Context, cluster Cluster) (string, error) {
	if fsid := cluster.Text("status.ceph.fsid"); fsid != "" {
		return fsid, nil
	}
	fsids, _, err := kube.List(ctx, c.Kube, c.Select(Deployments, OSDLabels()), fsidArgument)
	if err != nil {
		return "", err
	}
	if fsid := cmp.Or(fsids...); fsid != "" {
		return fsid, nil
	}
	return "", errors.New("neither the CephCluster's status nor an OSD Deployment has an fsid yet, so no answer could be told from another cluster's")
}

// fsidArgument is the fsid on an OSD Deployment's command line, or "".
func fsidArgument(deployment kube.Object) string {
	previous := ""
	for _, argument := range osdContainer(kube.Decode[osdDeployment](deployment)).Args {
		fsid, joined := strings.CutPrefix(argument, "--fsid=")
		if joined || previous == "--fsid" {
			return fsid
		}
		previous = argument
	}
	return ""
}

func (c *Client) runner(via string) ceph.Runner {
	namespace := c.Ref.Namespace
	switch via {
	case "toolbox":
		return (&podRunner{client: c.Kube, namespace: namespace, app: "rook-ceph-tools"}).run
	case "operator":
		return (&podRunner{
			client: c.Kube, namespace: cmp.Or(c.target.OperatorNamespace, namespace), app: "rook-ceph-operator",
			flags: []string{fmt.Sprintf("--conf=/var/lib/rook/%[1]s/%[1]s.config", namespace)},
		}).run
	}
	return ceph.Local
}

// podRunner runs commands, one at a time, in a pod whose app label is also its container's name.
type podRunner struct {
	client         *kube.Client
	namespace, app string
	flags          []string
	pod            string
}

func (r *podRunner) run(ctx context.Context, argv []string) (ceph.Reply, error) {
	known := r.pod != ""
	if err := r.findPod(ctx); err != nil {
		return ceph.Reply{}, ansible.Refused(err)
	}
	output, err := podexec.Run(ctx, r.client, kube.Pods.In(r.namespace).Named(r.pod), r.app, append(argv, r.flags...))
	if err != nil {
		// The pod may be replaced during a long run.
		r.pod = ""
	}
	if known && kube.IsNotFound(err) {
		return r.run(ctx, argv)
	}
	if err != nil && podWentAway(err) {
		err = podAwayError{err}
	}
	return ceph.Reply(output), err
}

// podWentAway reads a failed exec. The API server answers 400 for a pod that has no node any more. The kubelet refuses
// a container that it does not have, and ends the stream without an exit code when one has stopped.
func podWentAway(err error) bool {
	_, stopped := errors.AsType[*podexec.RuntimeError](err)
	return stopped || web.HasStatus(err, http.StatusBadRequest, http.StatusNotFound) || podexec.NotStarted(err) != ""
}

func (r *podRunner) findPod(ctx context.Context) error {
	if r.pod != "" {
		return nil
	}
	pods, _, err := kube.List(ctx, r.client, kube.Query{Ref: kube.Pods.In(r.namespace), Labels: "app=" + r.app, Unpaged: true}, ParsePod)
	if err != nil {
		return err
	}
	if r.pod = lists.First(pods, func(pod Pod) bool { return pod.Live && pod.Ready }).Name; r.pod != "" {
		return nil
	}
	return podAwayError{fmt.Errorf("no pod with the label app=%s is ready in the namespace %s", r.app, r.namespace)}
}

// HealthReport is the part of a result that tells Ceph's health.
type HealthReport struct {
	Health       string            `json:"health" doc:"HEALTH_OK, HEALTH_WARN or HEALTH_ERR, or an empty string if nothing is known. When ceph_via is none in the result, it is what the operator last saw, which may be a minute old."`
	HealthChecks map[string]string `json:"health_checks" masked:"true" doc:"A message for each failing check, such as OSD_DOWN."`
	CephVia      string            `json:"ceph_via" doc:"The way on which Ceph answered, or none."`
}

// Recorded is the health in the CephCluster's status, which the operator renews about once a minute.
func Recorded(cluster Cluster) HealthReport {
	checks := map[string]string{}
	for code, check := range cluster.Get("status.ceph.details").Map() {
		checks[code] = check.Get("message").String()
	}
	return HealthReport{cluster.Text("status.ceph.health"), checks, "none"}
}

// ReadMap is OSDMap with RetryRead.
func (c *Ceph) ReadMap(ctx context.Context) (ceph.OSDMap, error) { return RetryRead(ctx, c.OSDMap) }

// RetryRead asks Ceph, and again after a transient fault on the way to the pod.
func RetryRead[T any](ctx context.Context, ask func(context.Context) (T, error)) (answer T, err error) {
	err = web.RetryRead(ctx, web.Transient, func() error {
		answer, err = ask(ctx)
		return err
	})
	return answer, err
}
