package rooklab

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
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
	// justPrepared gives it the label device-type. The operator loses that label when it rebuilds the Deployment,
	// so the next pass restarts the OSD.
	justPrepared bool
}

func (o osd) idText() string { return strconv.Itoa(o.id) }

func readOSD(deployment kube.Object) osd {
	read := osd{id: int(deployment.Label(idLabel).Int()), claim: deployment.Label(claimLabel).String(), set: deployment.Label(setLabel).String()}
	for _, host := range deployment.Get("spec.template.spec.nodeSelector").Map() {
		read.host = host.String()
	}
	return read
}

func rolledOut(deployment kube.Object) bool {
	return deployment.Text("status.observedGeneration") == deployment.Text("metadata.generation") &&
		deployment.Get("status.[replicas,updatedReplicas,readyReplicas]").Raw == "[1,1,1]"
}

// manifest is an OSD's Deployment, from the CephCluster and the OSD's own node or device set in it.
// An OSD on a claim has the class ssd, and any other hdd.
func (s *Site) manifest(osd osd, cluster, settings kube.Object) lab.Args {
	portable := settings.Get("portable").Bool()
	selector := lab.Args{"app": "rook-ceph-osd", "rook_cluster": s.Namespace, idLabel: osd.idText()}
	labels := selector.With(lab.Args{
		"device-class": "hdd", "failure-domain": cmp.Or(osd.claim, osd.host),
		"portable": fmt.Sprint(portable), "encrypted": fmt.Sprint(settings.Get("encrypted").Bool()), "osd-store": "bluestore",
	})
	if osd.claim != "" {
		labels = labels.With(lab.Args{"device-class": "ssd", claimLabel: osd.claim, setLabel: osd.set})
	}
	if osd.justPrepared {
		labels["device-type"] = labels["device-class"]
	}
	pod := lab.Args{
		"initContainers": initContainers(osd, cluster, settings), "containers": []lab.Args{s.osdContainer(osd, cluster, settings)},
		"schedulerName": settings.Text("schedulerName"),
	}.With(placement(cluster, settings))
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
	var env []lab.Args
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
		"resources": firstOf(settings.Get("resources"), cluster.Get("spec.resources.osd")).Value(),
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

// placement is the part of a pod's spec that says where OSDs may run.
func placement(cluster, settings kube.Object) lab.Args {
	all, osds, own := cluster.Get("spec.placement.all"), cluster.Get("spec.placement.osd"), settings.Get("placement")
	if cluster.Get("spec.storage.onlyApplyOSDPlacement").Bool() {
		all = gjson.Result{}
	}
	if settings.Get("count").Exists() {
		osds = gjson.Result{}
	}
	var tolerations []any
	for _, toleration := range slices.Concat(all.Get("tolerations").Array(), osds.Get("tolerations").Array(), own.Get("tolerations").Array()) {
		tolerations = append(tolerations, toleration.Value())
	}
	affinity := firstOf(own.Get("nodeAffinity"), osds.Get("nodeAffinity"), all.Get("nodeAffinity"))
	return lab.Args{"tolerations": tolerations, "affinity": lab.Args{"nodeAffinity": affinity.Value()}}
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
