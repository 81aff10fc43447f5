package openstacklab

import (
	"net/http"
	"strconv"

	"settle/tests/lab"
)

// Neutron is neutron's real API. No agent runs; neutron's own code writes their records.
type Neutron struct {
	keystone *Keystone
	URL      string
}

// StartNeutron serves neutron, and adds it to Keystone's catalog.
func StartNeutron(t lab.T, keystone *Keystone) *Neutron {
	t.Helper()
	return &Neutron{keystone, keystone.startAPI(t, "neutron", "network", "")}
}

// Report hands neutron an agent's report, made now or a day ago.
func (n *Neutron) Report(t lab.T, host, binary, agentType string, alive bool) {
	t.Helper()
	n.keystone.call(t, http.MethodPost, n.URL+"/lab/report", lab.Args{"host": host, "binary": binary, "agent_type": agentType, "alive": alive})
}

// Run makes an agent report each second, until t ends.
func (n *Neutron) Run(t lab.T, host, binary, agentType string) {
	t.Helper()
	n.keystone.keepReporting(t, n.URL, lab.Args{"host": host, "binary": binary, "agent_type": agentType})
}

// CountAgents counts a host's agents, up to a page of two.
func (n *Neutron) CountAgents(t lab.T, host string) int {
	t.Helper()
	return len(n.keystone.call(t, http.MethodGet, n.URL+"/v2.0/agents?host="+host, nil).Get("agents").Array())
}

// Cinder is cinder's real API. No cinder-volume runs; cinder's own objects write their records.
type Cinder struct {
	keystone *Keystone
	URL      string
}

// StartCinder serves cinder, and adds it to Keystone's catalog under the type that older clouds have.
func StartCinder(t lab.T, keystone *Keystone) *Cinder {
	t.Helper()
	return &Cinder{keystone, keystone.startAPI(t, "cinder", "volumev3", "/v3/%(project_id)s")}
}

// Report records a heartbeat of a volume service such as hv1@lvm, sent now or a day ago.
func (c *Cinder) Report(t lab.T, host string, alive bool) {
	t.Helper()
	c.keystone.call(t, http.MethodPost, c.URL+"/lab/report", lab.Args{"host": host, "alive": alive})
}

// Run makes a volume service send a heartbeat each second, until t ends.
func (c *Cinder) Run(t lab.T, host string) {
	t.Helper()
	c.keystone.keepReporting(t, c.URL, lab.Args{"host": host})
}

func (k *Keystone) keepReporting(t lab.T, server string, agent lab.Args) {
	t.Helper()
	turn := func(on bool) {
		k.call(t, http.MethodPost, server+"/lab/keep-reporting", agent.With(lab.Args{"on": on}))
	}
	turn(true)
	t.Cleanup(func() { turn(false) })
}

func (k *Keystone) startAPI(t lab.T, name, serviceType, path string) string {
	t.Helper()
	own, port := newState(t), lab.Ports(t)
	own.configure(t, k.serviceSettings(), name+".conf", "apis.ini")
	own.start(t, nil, name, strconv.Itoa(port)).Await(t, func() bool { return lab.Listening(port) })
	address := "http://" + lab.Address(port)
	k.AddEndpoints(t, k.Create(t, "service", lab.Args{"name": name, "type": serviceType}), Region, address+path)
	return address
}
