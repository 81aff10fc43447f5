// Package kubelab runs a real Kubernetes control plane on loopback.
//
// Start gives one for claims, where tests play the kubelet and the CSI driver. StartWorkloads gives one that runs pods.
// Tests share it, each in a Namespace of its own, and with a PrivateNode if it drains one. A pod is ready at once, unless
// its image, its command or an annotation says otherwise; package kubelet lists those. For example:
//
//	pod := RefOf(cluster.Create(t, `{apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: app}]},
//		metadata: {namespace: %s, name: web, annotations: {lab.test/ready-after: never}}}`, cluster.Namespace(t)))
//	cluster.Release(t, pod, kubelet.ReadyAfter)
//	cluster.AwaitCondition(t, pod, "Ready")
package kubelab

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// Options add to the control plane that claims need.
type Options struct {
	Scheduler bool
	// Controllers are run besides those for volumes, quotas, namespaces and service accounts.
	Controllers []string
	// CDI installs its resources and those of InstallKubeVirt, and runs the garbage collector, which removes a deleted DataVolume's claim.
	CDI bool
	// Kubelet lets the API server call a kubelet on loopback whose certificate is from the cluster's CA.
	Kubelet bool
	// APIServerFlags is given the cluster, whose CA exists by then.
	APIServerFlags func(*Cluster) []string
	// CondaEtcd does without the Debian root, and so without the API server's watch cache,
	// which needs progress notifications that conda's etcd 3.4 lacks.
	CondaEtcd bool
}

// Cluster is etcd, kube-apiserver and kube-controller-manager.
type Cluster struct {
	URL string
	CA  lab.Certificate
	// Token belongs to a cluster admin, as do Kubeconfig (a path) and Client.
	Token      string
	Kubeconfig string
	Client     *kube.Client

	owner     lab.T
	dir       string
	port      int
	flags     []string
	apiServer *lab.Process
	manager   *lab.Process
}

// Start starts a cluster that lasts as long as t.
func Start(t lab.T, options Options) *Cluster {
	t.Helper()
	c := &Cluster{owner: t, dir: t.TempDir(), port: lab.Ports(t), CA: lab.NewCA(t), Token: rand.Text()}
	c.URL = "https://" + lab.Address(c.port)
	c.Kubeconfig = lab.WriteFile(t, filepath.Join(c.dir, "admin.kubeconfig"), lab.JSON(t, c.KubeconfigFor(lab.Args{"token": c.Token})))
	var err error
	c.Client, err = kube.Open(context.Background(), kube.Connection{Kubeconfig: c.Kubeconfig}, silent{})
	lab.Must(t, err)

	c.startEtcd(options.CondaEtcd)
	c.flags = append(c.apiServerFlags(), "--watch-cache="+strconv.FormatBool(!options.CondaEtcd))
	if options.Kubelet {
		client := c.CA.Issue(t, "kubelet-client")
		c.flags = append(c.flags, "--kubelet-preferred-address-types=InternalIP", "--kubelet-certificate-authority", c.CA.CertFile,
			"--kubelet-client-certificate", client.CertFile, "--kubelet-client-key", client.KeyFile, "--allow-privileged")
	}
	if options.APIServerFlags != nil {
		c.flags = append(c.flags, options.APIServerFlags(c)...)
	}
	c.StartAPIServer(t)
	// The controller manager ends if it has to wait 10 s for this, as it may on a busy machine.
	c.apiServer.Await(t, c.healthy)

	component := []string{"--kubeconfig", c.Kubeconfig, "--secure-port=0", "--bind-address=127.0.0.1", "--leader-elect=false",
		"--kube-api-qps=1000", "--kube-api-burst=1000"}
	if options.Scheduler {
		c.start("kube-scheduler", component...)
	}
	controllers := append([]string{"persistentvolume-binder", "persistentvolume-expander", "pvc-protection", "pv-protection",
		"resourcequota", "namespace", "serviceaccount"}, options.Controllers...)
	if options.CDI {
		// A running collector would learn of a new resource only after 30 s.
		c.InstallCDI(t)
		c.InstallKubeVirt(t)
		controllers = append(controllers, "garbagecollector")
	}
	c.manager = c.start("kube-controller-manager", append(component, "--controllers", strings.Join(controllers, ","),
		"--pvclaimbinder-sync-period=1s", "--root-ca-file", c.CA.CertFile, "--flex-volume-plugin-dir", filepath.Join(c.dir, "flex"))...)
	c.manager.Await(t, func() bool { return c.answers(serviceAccounts.In("default").Named("default")) })
	return c
}

func (c *Cluster) startEtcd(fromConda bool) {
	peer := "http://" + lab.Address(c.port+2)
	flags := []string{
		"--data-dir", filepath.Join(c.dir, "etcd"), "--listen-client-urls", c.etcdURL(), "--advertise-client-urls", c.etcdURL(),
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer, "--unsafe-no-fsync",
	}
	var etcd *lab.Process
	if fromConda {
		etcd = c.start("etcd", flags...)
	} else {
		etcd = c.startCommand("etcd", lab.ServerCommand(c.owner, "etcd", flags...))
	}
	etcd.Await(c.owner, func() bool { return lab.Listening(c.port + 1) })
}

func (c *Cluster) apiServerFlags() []string {
	serving := c.CA.Issue(c.owner, "lab-api")
	tokens := lab.WriteFile(c.owner, filepath.Join(c.dir, "tokens.csv"), c.Token+",admin,1,system:masters\n")
	return []string{
		"--etcd-servers", c.etcdURL(), "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port", strconv.Itoa(c.port),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/16", "--cert-dir", c.dir,
		"--tls-cert-file", serving.CertFile, "--tls-private-key-file", serving.KeyFile, "--client-ca-file", c.CA.CertFile,
		"--token-auth-file", tokens, "--authorization-mode=RBAC", "--service-account-issuer", c.URL,
		"--service-account-key-file", serving.KeyFile, "--service-account-signing-key-file", serving.KeyFile,
	}
}

func (c *Cluster) etcdURL() string { return "http://" + lab.Address(c.port+1) }

func (c *Cluster) start(program string, flags ...string) *lab.Process {
	return c.startCommand(program, exec.Command(lab.Tool(c.owner, "kube", program), flags...))
}

func (c *Cluster) startCommand(program string, command *exec.Cmd) *lab.Process {
	command.Env = lab.Environment(c.owner)
	if lab.Thrifty() {
		command.Env = append(command.Env, "GOGC=400", "GOMEMLIMIT=1500MiB")
	}
	return lab.Start(c.owner, filepath.Join(c.dir, program+".log"), command)
}

func (c *Cluster) answers(ref kube.Ref) bool {
	object, err := c.Client.Get(context.Background(), ref)
	return err == nil && object.Exists()
}

func (c *Cluster) healthy() bool {
	client, err := rest.HTTPClientFor(c.Client.Config)
	lab.Must(c.owner, err)
	response, err := client.Get(c.URL + "/healthz")
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// StartAPIServer starts the API server, again after KillAPIServer.
func (c *Cluster) StartAPIServer(t lab.T) {
	t.Helper()
	c.apiServer = c.start("kube-apiserver", c.flags...)
	// The default roles are among the last things that it sets up.
	c.apiServer.Await(t, func() bool {
		return c.answers(kube.Namespaces.In("").Named("default")) && c.answers(clusterRoles.In("").Named("system:kube-scheduler"))
	})
}

// KillAPIServer crashes the API server.
func (c *Cluster) KillAPIServer() {
	c.apiServer.Kill()
}

// StopControllers ends kube-controller-manager.
func (c *Cluster) StopControllers() {
	c.manager.Kill()
}

// Compact makes the cluster forget its history, so that a watch from an earlier version gets a real 410.
// It restarts the API server, since nothing else empties the watch cache.
func (c *Cluster) Compact(t lab.T) {
	t.Helper()
	// Two writes put the oldest version that is left beyond any that a client can hold.
	c.Namespace(t)
	revision := c.Get(t, kube.Namespaces.In("").Named(c.Namespace(t))).ResourceVersion()
	lab.Output(t, lab.ServerCommand(t, "etcdctl", "--endpoints", c.etcdURL(), "compact", "--physical", revision))
	c.KillAPIServer()
	c.StartAPIServer(t)
}

// KubeconfigFor is a kubeconfig for this cluster with the given user entry.
func (c *Cluster) KubeconfigFor(user lab.Args) lab.Args {
	return lab.Args{
		"apiVersion": "v1", "kind": "Config", "current-context": "lab",
		"clusters": []lab.Args{{"name": "lab", "cluster": lab.Args{"server": c.URL, "certificate-authority": c.CA.CertFile}}},
		"users":    []lab.Args{{"name": "lab", "user": user}},
		"contexts": []lab.Args{{"name": "lab", "context": lab.Args{"cluster": "lab", "user": "lab"}}},
	}
}

// Args are the connection options of a cluster admin.
func (c *Cluster) Args() lab.Args {
	return lab.Args{"host": c.URL, "api_key": c.Token, "ca_cert": c.CA.CertFile}
}

// Through is Args by way of a proxy.
func (c *Cluster) Through(t lab.T, proxy *lab.Proxy) lab.Args {
	return c.Args().With(lab.Args{"host": proxy.Front(t, c.URL, &tls.Config{RootCAs: c.CA.Pool()}), "ca_cert": proxy.CA.CertFile})
}

type silent struct{}

func (silent) Warn(string, ...any) {}
func (silent) AddSecret(string)    {}
