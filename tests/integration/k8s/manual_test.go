package k8s_test

import (
	"testing"

	"settle/tests/lab"
)

func TestTheGuideOnWorkloads(t *testing.T) {
	t.Parallel()
	lab.KollaAnsible(t).PlayTwice(t, lab.Guide(t, "kubernetes-workloads", sharedCluster(t).Args()))
}

func TestTheGuideOnPods(t *testing.T) {
	t.Parallel()
	lab.KollaAnsible(t).PlayTwice(t, lab.Guide(t, "kubernetes-pods", sharedCluster(t).Args()))
}
