package datavolume

import (
	"testing"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/tests/lab/kubelab/pvctest"
)

const (
	fromVDDK  = `source: {vddk: {url: "https://vc", uuid: u, backingFile: f, secretRef: s}}, `
	succeeded = `phase: Succeeded, conditions: [{type: Ready, status: "True"}]`
)

// volumeOf is vms/data. Each part is the inside of a YAML flow mapping.
func volumeOf(t *testing.T, spec, status string) cdi.DataVolume {
	return cdi.DataVolume{Object: pvctest.Object(t, `{metadata: {name: data, namespace: vms}, spec: {`+spec+`}, status: {`+status+`}}`)}
}

func boundClaim(t *testing.T, metadata, request, mode string) pvc.Claim {
	return pvc.ClaimOf(pvctest.Object(t, `{metadata: {name: data, namespace: vms, `+metadata+`}, status: {phase: Bound},
  spec: {storageClassName: fast, accessModes: [ReadWriteOnce], volumeMode: `+mode+`, resources: {requests: {storage: "`+request+`"}}}}`))
}
