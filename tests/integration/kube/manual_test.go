package kube_test

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
)

func TestTheGuidesOnClaimsAndDisks(t *testing.T) {
	t.Parallel()
	cluster, ansible := cdiCluster(t), lab.KollaAnsible(t)
	cluster.Create(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: standard}, provisioner: csi.example.com}`)
	claim := kube.Claims.In("default").Named("data")
	cluster.ReserveVolume(t, claim, "standard")
	ansible.PlayTwice(t, lab.Guide(t, "kubernetes-claims", cluster.Args()))
	cluster.Await(t, claim, "status.phase", "Bound")

	cluster.Create(t, `{apiVersion: v1, kind: Namespace, metadata: {name: images}}`)
	var output strings.Builder
	command := ansible.PlaybookCommand(t, lab.Guide(t, "kubevirt-disks", cluster.Args()))
	command.Stdout, command.Stderr = &output, &output
	lab.Must(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	cluster.Controller(t, kube.Claims.In("images").Named("golden")).MakeBoundClaim().Succeed()
	if err := command.Wait(); err != nil || !strings.Contains(output.String(), " changed=1 ") {
		t.Errorf("%v\n%s", err, &output)
	}
}
