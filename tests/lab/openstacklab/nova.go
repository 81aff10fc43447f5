package openstacklab

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"settle/tests/lab"
)

// Cell is one of nova's cells. A kolla deployment's first has no name.
type Cell struct {
	Name string
	// Hosts have a service record that never sends a heartbeat. With Mapped, they are discovered too.
	Hosts  []string
	Mapped bool
}

// CellPassword is in each cell's transport URL.
const CellPassword = "cell-s3cret-pw"

// Nova is a real nova-api that enforces token scope, with placement.
type Nova struct {
	*Keystone
	// API is nova-api's address, without a version.
	API string
	// Placement is placement's address.
	Placement string
	state     state
	service   string
}

// StartNova makes nova's databases, adds it to Keystone's catalog and serves it.
func StartNova(t lab.T, keystone *Keystone, cells ...Cell) *Nova {
	t.Helper()
	n, port := prepareNova(t, keystone, cells)
	n.StartAPI(t, port, true)
	return n
}

// prepareNova starts placement, and returns the port that the catalog has for nova-api.
func prepareNova(t lab.T, keystone *Keystone, cells []Cell) (*Nova, int) {
	t.Helper()
	n := &Nova{Keystone: keystone, state: newState(t)}
	n.state.settings = keystone.state.settings
	n.state.configure(t, keystone.serviceSettings(), "nova.conf", "paste.ini", "placement.conf")

	placementPort := lab.Ports(t)
	n.Placement = "http://" + lab.Address(placementPort)
	placement := n.state.start(t, nil, "placement", strconv.Itoa(placementPort))
	n.AddEndpoints(t, n.Create(t, "service", lab.Args{"name": "placement", "type": "placement"}), Region, n.Placement)
	lab.Output(t, n.state.command([]string{"LAB_PASSWORD=" + CellPassword}, "nova-setup", lab.JSON(t, cells)))

	n.service = n.Create(t, "service", lab.Args{"name": "nova", "type": "compute"})
	port := n.AddRegion(t, Region)
	n.API = "http://" + lab.Address(port)
	placement.Await(t, func() bool { return lab.Listening(placementPort) })
	return n, port
}

// serviceSettings fills in the configuration of a service that uses this Keystone.
func (k *Keystone) serviceSettings() map[string]string {
	login := fmt.Sprintf("auth_type = password\nauth_url = %s/v3\nregion_name = %s\nusername = admin\npassword = %s\n"+
		"project_name = admin\nuser_domain_id = default\nproject_domain_id = default", k.URL, Region, Password)
	return map[string]string{"keystone": k.URL, "login": login}
}

// AddRegion puts compute endpoints in the catalog, and returns their port. Nothing listens there until StartAPI.
func (n *Nova) AddRegion(t lab.T, region string) int {
	t.Helper()
	port := lab.Ports(t)
	n.AddEndpoints(t, n.service, region, "http://"+lab.Address(port)+"/v2.1")
	return port
}

// StartAPI serves the cells on a port. Releases before 2023.1 do not enforce scope by default.
func (n *Nova) StartAPI(t lab.T, port int, enforceScope bool) {
	t.Helper()
	enforce := strconv.FormatBool(enforceScope)
	n.state.start(t, []string{
		"OS_DEFAULT__OSAPI_COMPUTE_LISTEN_PORT=" + strconv.Itoa(port),
		"OS_OSLO_POLICY__ENFORCE_SCOPE=" + enforce, "OS_OSLO_POLICY__ENFORCE_NEW_DEFAULTS=" + enforce,
	}, "nova-api").Await(t, func() bool { return lab.Listening(port) })
}

func (n *Nova) database(cell string) string {
	return n.state.path("cell-" + cell + ".db")
}

func (n *Nova) inCell(cell string) []string {
	return []string{"OS_DATABASE__CONNECTION=sqlite:///" + n.database(cell)}
}

// StartCompute starts a compute manager on the fake driver. Some seconds later it registers and sends heartbeats.
func (n *Nova) StartCompute(t lab.T, cell, host string) *lab.Process {
	t.Helper()
	// A compute manager keeps its node's id in a file there.
	own := "OS_DEFAULT__STATE_PATH=" + t.TempDir()
	return n.state.start(t, append(n.inCell(cell), own), "nova-compute", host)
}

// AddRecords writes service records through nova's own objects. They never send a heartbeat.
func (n *Nova) AddRecords(t lab.T, cell string, hosts ...string) {
	t.Helper()
	lab.Output(t, n.state.command(n.inCell(cell), "nova-records", hosts...))
}

// Disable disables a host's compute service.
func (n *Nova) Disable(t lab.T, host string) {
	t.Helper()
	n.call(t, http.MethodPut, n.API+"/v2.1/os-services/disable", lab.Args{"host": host, "binary": "nova-compute"})
}

// Statuses lists every service as its host and status.
func (n *Nova) Statuses(t lab.T) []string {
	t.Helper()
	var statuses []string
	for _, service := range n.call(t, http.MethodGet, n.API+"/v2.1/os-services", nil).Get("services").Array() {
		statuses = append(statuses, service.Get("host").Str+" "+service.Get("status").Str)
	}
	slices.Sort(statuses)
	return statuses
}

// BreakCell makes a named cell's database unreadable until t ends.
func (n *Nova) BreakCell(t lab.T, cell string) {
	t.Helper()
	database := n.database(cell)
	lab.Must(t, os.Rename(database, database+".away"))
	lab.Must(t, os.Mkdir(database, 0o700))
	t.Cleanup(func() {
		lab.Must(t, os.Remove(database))
		lab.Must(t, os.Rename(database+".away", database))
	})
}

// Manage is the command line of the real nova-manage.
func (n *Nova) Manage() []string {
	return n.state.commandLine("nova-manage")
}

// SQL is the command line that runs a statement on the API database.
func (n *Nova) SQL(statement string) []string {
	return n.state.commandLine("api-sql", statement)
}

// Mapped returns the hosts that discovery has mapped to a cell, in order.
func (n *Nova) Mapped(t lab.T, cell string) []string {
	t.Helper()
	var hosts []string
	query := "select coalesce(name, ''), host from host_mappings join cell_mappings on cell_id = cell_mappings.id order by host"
	for line := range strings.Lines(lab.Output(t, n.state.command(nil, "api-sql", query))) {
		if host, found := strings.CutPrefix(line, cell+"\t"); found {
			hosts = append(hosts, strings.TrimSpace(host))
		}
	}
	return hosts
}

// Through puts the proxy before nova-api and placement as well as Keystone.
func (n *Nova) Through(t lab.T, proxy *lab.Proxy, auth ...lab.Args) lab.Args {
	t.Helper()
	interpose(t, proxy, n.API)
	interpose(t, proxy, n.Placement)
	return n.Keystone.Through(t, proxy, auth...)
}
