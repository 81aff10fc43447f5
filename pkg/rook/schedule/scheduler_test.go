package schedule

import (
	"cmp"
	"testing"

	"settle/pkg/kube"
)

func TestObstacle(t *testing.T) {
	const tainted = `{"taints":[{"key":"repair","value":"disk","effect":"NoSchedule"}]}`
	requires := func(terms string) string {
		return `{"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":` + terms + `}}}}`
	}
	for _, c := range []struct{ name, nodeSpec, ready, podSpec, want string }{
		{name: "a healthy node"},
		{name: "cordoned", nodeSpec: `{"unschedulable":true}`, want: "is cordoned"},
		{name: "a tolerated cordon", nodeSpec: `{"unschedulable":true}`, podSpec: `{"tolerations":[{"key":"node.kubernetes.io/unschedulable","operator":"Exists"}]}`},
		{name: "not ready", ready: "False", want: "is not ready"},
		{name: "silent, though all is tolerated", ready: "Unknown", podSpec: `{"tolerations":[{"operator":"Exists"}]}`, want: "is not ready"},
		{name: "tainted", nodeSpec: tainted, want: "has the taint repair=disk:NoSchedule"},
		{name: "a taint with no value", nodeSpec: `{"taints":[{"key":"gone","effect":"NoExecute"}]}`, want: "has the taint gone:NoExecute"},
		{name: "a preference", nodeSpec: `{"taints":[{"key":"busy","effect":"PreferNoSchedule"}]}`},
		{name: "tolerated by value", nodeSpec: tainted, podSpec: `{"tolerations":[{"key":"repair","value":"disk"}]}`},
		{name: "all is tolerated", nodeSpec: tainted, podSpec: `{"tolerations":[{"operator":"Exists"}]}`},
		{name: "another value", nodeSpec: tainted, podSpec: `{"tolerations":[{"key":"repair","value":"fan"}]}`, want: "has the taint repair=disk:NoSchedule"},
		{name: "another effect", nodeSpec: tainted, podSpec: `{"tolerations":[{"operator":"Exists","effect":"NoExecute"}]}`, want: "has the taint repair=disk:NoSchedule"},
		{name: "relabelled", podSpec: `{"nodeSelector":{"role":"web"}}`, want: "lacks the label role=web"},
		{name: "in the placement", podSpec: requires(`[{"matchExpressions":[{"key":"role","operator":"In","values":["storage"]}]}]`)},
		{name: "outside the placement", podSpec: requires(`[{"matchExpressions":[{"key":"role","operator":"DoesNotExist"}]}]`), want: "is outside the placement's node affinity"},
		{name: "the second term, by name", podSpec: requires(`[{"matchExpressions":[{"key":"gpu","operator":"Exists"}]},
			{"matchFields":[{"key":"metadata.name","operator":"In","values":["node1"]}]}]`)},
	} {
		t.Run(c.name, func(t *testing.T) {
			node := kube.Parse(`{"metadata":{"name":"node1","labels":{"role":"storage"}},"spec":` + cmp.Or(c.nodeSpec, "{}") +
				`,"status":{"conditions":[{"type":"Ready","status":"` + cmp.Or(c.ready, "True") + `"}]}}`)
			if got := PlacementOf(kube.Parse(c.podSpec)).Obstacle(kube.Decode[Node](node)); got != c.want {
				t.Errorf("the node %q, want %q", got, c.want)
			}
		})
	}
}
