package rooklab

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
)

const (
	lastApplied = "lab/last-applied"
	// luksContainer opens an encrypted claim.
	luksContainer = "encryption-open"
)

// osd is what the operator knows of an OSD besides the spec.
type osd struct {
	id               int
	host, claim, set string
	// topology is the zone to which a portable OSD is bound.
	class, blockPath, topology string
	// justPrepared gives it the label device-type. The operator loses that label when it rebuilds the Deployment,
	// so the next pass restarts the OSD.
	justPrepared bool
}

func (o osd) idText() string { return strconv.Itoa(o.id) }

// deviceClass is by default ssd for an OSD on a claim, and hdd for any other.
func (o osd) deviceClass() string {
	return cmp.Or(o.class, map[bool]string{true: "ssd", false: "hdd"}[o.claim != ""])
}

func readOSD(deployment kube.Object) osd {
	read := osd{id: int(deployment.Label(idLabel).Int()), claim: deployment.Label(claimLabel).String(), set: deployment.Label(setLabel).String()}
	for _, host := range deployment.Get("spec.template.spec.nodeSelector").Map() {
		read.host = host.String()
	}
	variable := func(name string) string {
		return deployment.Text(fmt.Sprintf("spec.template.spec.containers.0.env.#(name==%q).value", name))
	}
	read.class = deployment.Label("device-class").String()
	read.blockPath, read.topology = variable("ROOK_BLOCK_PATH"), variable("ROOK_TOPOLOGY_AFFINITY")
	return read
}

func rolledOut(deployment kube.Object) bool {
	return deployment.Text("status.observedGeneration") == deployment.Text("metadata.generation") &&
		deployment.Get("status.[replicas,updatedReplicas,readyReplicas]").Raw == "[1,1,1]"
}

// manifest is an OSD's Deployment, from the CephCluster and the OSD's own node or device set in it.
func (s *Site) manifest(osd osd, cluster, settings kube.Object) lab.Args {
	portable := settings.Get("portable").Bool()
	selector := lab.Args{"app": "rook-ceph-osd", "rook_cluster": s.Namespace, idLabel: osd.idText()}
	labels := selector.With(lab.Args{
		"device-class": osd.deviceClass(), "failure-domain": cmp.Or(osd.claim, osd.host),
		"portable": fmt.Sprint(portable), "encrypted": fmt.Sprint(settings.Get("encrypted").Bool()), "osd-store": "bluestore",
	})
	if osd.claim != "" {
		labels = labels.With(lab.Args{claimLabel: osd.claim, setLabel: osd.set})
	}
	if osd.justPrepared {
		labels["device-type"] = labels["device-class"]
	}
	pod := lab.Args{
		"initContainers": initContainers(osd, cluster, settings), "containers": []lab.Args{s.osdContainer(osd, cluster, settings)},
		"schedulerName": settings.Text("schedulerName"),
	}.With(placement(cluster, settings, osd.topology))
	if !portable {
		// A claim that is no longer portable stays with its CRUSH host, which is its own name.
		pod["nodeSelector"] = lab.Args{s.HostLabel: cmp.Or(osd.host, osd.claim)}
	}
	template := lab.Args{"metadata": lab.Args{"labels": labels}, "spec": pod}
	return lab.Args{
		"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": lab.Args{
			"name": s.Deployment(osd.id).Name, "labels": labels.With(lab.Args{"ceph-version": Version, "rook-version": s.rookVersion}),
			"annotations": lab.Args{lastApplied: fmt.Sprintf("%x", sha256.Sum256([]byte(kube.ObjectOf(template).Raw)))},
		},
		"spec": lab.Args{"replicas": 1, "strategy": lab.Args{"type": "Recreate"}, "selector": lab.Args{"matchLabels": selector}, "template": template},
	}
}

func (s *Site) osdContainer(osd osd, cluster, settings kube.Object) lab.Args {
	arguments := []string{"--foreground", "--id", osd.idText(), "--fsid", s.Ceph.FSID()}
	if settings.Get("tuneDeviceClass").Bool() {
		arguments = append(arguments, "--osd-recovery-sleep=0.1")
	}
	if settings.Get("tuneFastDeviceClass").Bool() {
		arguments = append(arguments, "--osd-op-num-shards=8")
	}
	env := []lab.Args{{"name": "ROOK_BLOCK_PATH", "value": osd.blockPath}}
	if settings.Get("portable").Bool() {
		env = append(env, lab.Args{"name": "ROOK_TOPOLOGY_AFFINITY", "value": osd.topology})
	}
	for _, setting := range [][2]string{
		{"databaseSizeMB", "ROOK_OSD_DATABASE_SIZE"}, {"walSizeMB", "ROOK_OSD_WAL_SIZE"},
		{"osdsPerDevice", "ROOK_OSDS_PER_DEVICE"}, {"encryptedDevice", "ROOK_ENCRYPTED_DEVICE"},
	} {
		value := cmp.Or(settings.Text("config."+setting[0]), cluster.Text("spec.storage.config."+setting[0]))
		if osd.claim == "" && value != "" && value != "false" {
			env = append(env, lab.Args{"name": setting[1], "value": value})
		}
	}
	return lab.Args{
		"name": "osd", "image": cluster.Text("spec.cephVersion.image"), "args": arguments, "env": env,
		"resources": resources(osd, cluster, settings),
	}
}

func initContainers(osd osd, cluster, settings kube.Object) (containers []lab.Args) {
	var names []string
	if osd.claim != "" {
		names = append(names, "blkdevmapper")
	}
	for _, role := range []string{"metadata", "wal"} {
		if settings.Get(fmt.Sprintf("volumeClaimTemplates.#(metadata.name==%q)", role)).Exists() && settings.Get("volumeClaimTemplates.#").Int() > 1 {
			names = append(names, "blkdevmapper-"+role)
		}
	}
	if settings.Get("encrypted").Bool() {
		names = append(names, luksContainer)
	}
	for _, name := range append(names, "activate") {
		containers = append(containers, lab.Args{"name": name, "image": cluster.Text("spec.cephVersion.image")})
	}
	return containers
}

// resources are a set's own or the cluster's. A node takes its requests, and its limits, from the cluster if it has none.
func resources(osd osd, cluster, settings kube.Object) any {
	own, defaults := settings.Get("resources"), cluster.Get("spec.resources.osd")
	if ofClass := cluster.Get("spec.resources.osd-" + osd.deviceClass()); ofClass.Exists() {
		return ofClass.Value()
	}
	if osd.claim != "" {
		return firstOf(own, defaults).Value()
	}
	return lab.Args{
		"requests": firstOf(own.Get("requests"), defaults.Get("requests")).Value(),
		"limits":   firstOf(own.Get("limits"), defaults.Get("limits")).Value(),
	}
}

// firstOf is the first mapping that is not empty.
func firstOf(mappings ...gjson.Result) gjson.Result {
	for _, mapping := range mappings {
		if len(mapping.Map()) > 0 {
			return mapping
		}
	}
	return gjson.Result{}
}
