package openstacklab

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

// Cloud is a real nova with a conductor, a scheduler and compute managers, on which servers boot and migrate.
// The hypervisor is nova's fake driver, so a migration copies nothing. Every list has pages of three.
type Cloud struct {
	*Nova
	// mapping keeps one test's discovery from mapping the host that another wants unmapped.
	mapping sync.Mutex
}

// The flavors that a Cloud has. Servers boot with the small one.
const (
	SmallFlavor = "small"
	LargeFlavor = "large"
)

// image is one of those in nova's fixture for glance.
const image = "155d900f-4e14-4e4c-a73d-069cbf4541e6"

// A Cloud's compute managers all run in its unnamed cell. OtherCell has only OtherHost, a record that sends no heartbeat.
// It is the older cell, so a call that searches the cells in turn meets it first.
const (
	OtherCell = "other"
	OtherHost = "elsewhere"
)

// StartCloud starts a nova with two cells and no compute managers.
func StartCloud(t lab.T, keystone *Keystone) *Cloud {
	t.Helper()
	n, port := prepareNova(t, keystone, []Cell{{Name: OtherCell, Hosts: []string{OtherHost}, Mapped: true}, {}})
	c := &Cloud{Nova: n}
	process := n.state.start(t, append(n.inCell(""),
		"OS_DEFAULT__OSAPI_COMPUTE_LISTEN_PORT="+strconv.Itoa(port),
		"OS_DEFAULT__COMPUTE_DRIVER=fake.ScriptedDriver", "OS_DEFAULT__MAX_CONCURRENT_LIVE_MIGRATIONS=0",
		// A busy machine must neither time a call out nor make a host look down.
		"OS_DEFAULT__LONG_RPC_TIMEOUT=120", "OS_DEFAULT__RPC_RESPONSE_TIMEOUT=120", "OS_DEFAULT__SERVICE_DOWN_TIME=600", "OS_DEFAULT__REPORT_INTERVAL=2",
		"OS_API__MAX_LIMIT=3", "OS_QUOTA__DRIVER=nova.quota.NoopQuotaDriver", "OS_KEYSTONE_AUTHTOKEN__TOKEN_CACHE_TIME=300",
		"OS_GLANCE__ENDPOINT_OVERRIDE=http://127.0.0.1:1", "OS_NEUTRON__ENDPOINT_OVERRIDE=http://127.0.0.1:1",
	), "nova-cloud")
	process.Await(t, func() bool { return lab.Listening(port) })
	for flavor, memory := range map[string]int{SmallFlavor: 64, LargeFlavor: 128} {
		c.Compute(t, http.MethodPost, "flavors", lab.Args{"flavor": lab.Args{"id": flavor, "name": flavor, "ram": memory, "vcpus": 1, "disk": 1}})
	}
	return c
}

// Compute makes a request below nova's /v2.1 as admin. It must succeed.
func (c *Cloud) Compute(t lab.T, method, path string, body lab.Args) gjson.Result {
	t.Helper()
	return c.call(t, method, c.API+"/v2.1/"+path, body)
}

// CallPlacement makes a request to placement as admin. It must succeed.
func (c *Cloud) CallPlacement(t lab.T, method, path string, body lab.Args) gjson.Result {
	t.Helper()
	return c.call(t, method, c.Placement+"/"+path, body)
}

func (c *Cloud) control(t lab.T, name string, arguments lab.Args) {
	t.Helper()
	c.call(t, http.MethodPost, c.API+"/lab/"+name, arguments)
}

// AddZone starts and maps compute hosts in an availability zone of their own, which its servers never leave.
// So tests with different zones can share the cloud. The hosts stop when t ends.
func (c *Cloud) AddZone(t lab.T, zone string, hosts ...string) {
	t.Helper()
	c.mapping.Lock()
	defer c.mapping.Unlock()
	for _, host := range hosts {
		c.StartHost(t, host)
	}
	c.control(t, "discover", lab.Args{})
	aggregate := c.Compute(t, http.MethodPost, "os-aggregates", lab.Args{"aggregate": lab.Args{"name": zone, "availability_zone": zone}})
	for _, host := range hosts {
		c.Compute(t, http.MethodPost, "os-aggregates/"+aggregate.Get("aggregate.id").String()+"/action", lab.Args{"add_host": lab.Args{"host": host}})
	}
}

// WithUnmappedHost starts a compute host, and maps no host until work returns.
func (c *Cloud) WithUnmappedHost(t lab.T, host string, work func()) {
	t.Helper()
	c.mapping.Lock()
	defer c.mapping.Unlock()
	c.StartHost(t, host)
	work()
}

// StartHost starts a compute manager, or starts it again. Its hypervisor is named HOST.example.org,
// or if the host's name ends in "alias", that name backwards.
func (c *Cloud) StartHost(t lab.T, host string) {
	t.Helper()
	c.control(t, "start-compute", lab.Args{"host": host})
	t.Cleanup(func() { c.StopHost(t, host) })
}

// StopHost stops a compute manager. nova goes on calling it up.
func (c *Cloud) StopHost(t lab.T, host string) {
	t.Helper()
	c.control(t, "stop-compute", lab.Args{"host": host})
}

// SwitchOff stops a compute manager, and dates its last heartbeat back so that nova calls it down.
func (c *Cloud) SwitchOff(t lab.T, host string) {
	t.Helper()
	c.StopHost(t, host)
	c.control(t, "age-heartbeat", lab.Args{"host": host})
}

// Service reads a host's compute service.
func (c *Cloud) Service(t lab.T, host string) gjson.Result {
	t.Helper()
	return c.Compute(t, http.MethodGet, "os-services?binary=nova-compute&host="+host, nil).Get("services.0")
}

// Boot makes a server on a host, waits until it runs, and returns its id.
func (c *Cloud) Boot(t lab.T, name, zone, host string) string {
	t.Helper()
	return c.bootWith(t, c.token, name, zone, host)
}

// BootForCustomer is Boot in a new project, which has the server's name.
func (c *Cloud) BootForCustomer(t lab.T, name, zone, host string) string {
	t.Helper()
	project := c.Create(t, "project", lab.Args{"name": name, "domain_id": "default"})
	// Only an admin may choose the host.
	c.Call(t, http.MethodPut, "projects/"+project+"/users/"+c.ID(t, "users?name=admin")+"/roles/"+c.ID(t, "roles?name=admin"), nil)
	return c.bootWith(t, c.Token(t, "admin", Password, name), name, zone, host)
}

func (c *Cloud) bootWith(t lab.T, token, name, zone, host string) string {
	t.Helper()
	owner := Keystone{token: token}
	id := owner.call(t, http.MethodPost, c.API+"/v2.1/servers", lab.Args{
		"server": lab.Args{"name": name, "availability_zone": zone, "host": host, "imageRef": image, "flavorRef": SmallFlavor, "networks": "none"},
	}).Get("server.id").Str
	c.Await(t, id, "ACTIVE")
	return id
}

// Server reads a server.
func (c *Cloud) Server(t lab.T, id string) gjson.Result {
	t.Helper()
	return c.Compute(t, http.MethodGet, "servers/"+id, nil).Get("server")
}

// Where gives a server's status and host, such as "ACTIVE on hv1".
func (c *Cloud) Where(t lab.T, id string) string {
	t.Helper()
	server := c.Server(t, id)
	return server.Get("status").Str + " on " + server.Get("OS-EXT-SRV-ATTR:host").Str
}

// Act sends a server an action such as {"os-stop": null}, and waits for the status that follows.
func (c *Cloud) Act(t lab.T, id string, action lab.Args, status string) {
	t.Helper()
	c.Compute(t, http.MethodPost, "servers/"+id+"/action", action)
	c.Await(t, id, status)
}

// Await waits until a server has a status, and nova has nothing more to do for that.
func (c *Cloud) Await(t lab.T, id, status string) {
	t.Helper()
	lab.Eventually(t, "the server is "+status, func() bool {
		// Each look takes the CPU from nova's own work.
		time.Sleep(200 * time.Millisecond)
		server := c.Server(t, id)
		if server.Get("status").Str == "ERROR" && status != "ERROR" {
			t.Fatalf("the server failed: %s", server.Get("fault"))
		}
		return server.Get("status").Str == status && (status == "MIGRATING" || server.Get("OS-EXT-STS:task_state").Str == "")
	})
}

// Migrations gives the status of each migration of a server, the newest first.
func (c *Cloud) Migrations(t lab.T, id string) []string {
	t.Helper()
	var statuses []string
	for _, migration := range c.Compute(t, http.MethodGet, "os-migrations?instance_uuid="+id, nil).Get("migrations").Array() {
		statuses = append(statuses, migration.Get("status").Str)
	}
	return statuses
}

// Script is what a server's next live migration does.
type Script string

// Hold keeps the migration at 45% until another script replaces it, or nova completes or aborts it. Fail rolls it back from there.
const (
	Hold   Script = "hold"
	Fail   Script = "fail"
	Finish Script = "finish"
)

// Script sets what a server's next live migration, or the one that is held, does.
func (c *Cloud) Script(t lab.T, id string, script Script) {
	t.Helper()
	c.control(t, "script", lab.Args{"server": id, "step": script})
}
