package openstacklab

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"settle/tests/lab"
)

// PastMigration is a record that an earlier migration has left in nova's database.
type PastMigration struct {
	// Type is live-migration, migration, resize or evacuation. A Status such as running makes the record stale.
	Server, Type, Status string
	From, To             string
	Age                  time.Duration
}

// AddMigration writes a migration's record, and returns its id. The server stays as and where it is.
func (c *Cloud) AddMigration(t lab.T, past PastMigration) string {
	t.Helper()
	random := make([]byte, 6)
	_, _ = rand.Read(random)
	id := fmt.Sprintf("00000000-0000-4000-8000-%x", random)
	c.control(t, "add-migration", lab.Args{
		"uuid": id, "server": past.Server, "kind": past.Type, "status": past.Status,
		"source": past.From, "target": past.To, "age": past.Age.Seconds(),
	})
	return id
}

// LeakAllocation gives a consumer, such as a failed migration, an allocation on a host that is no alias.
// It keeps the consumer's other allocations, as an evacuation does.
func (c *Cloud) LeakAllocation(t lab.T, host, consumer string) {
	t.Helper()
	provider := c.CallPlacement(t, http.MethodGet, "resource_providers?name="+host+".example.org", nil).Get("resource_providers.0.uuid").Str
	share := func(provider string, resources any) lab.Args {
		return lab.Args{"resource_provider": lab.Args{"uuid": provider}, "resources": resources}
	}
	shares := []lab.Args{share(provider, lab.Args{"VCPU": 1})}
	for other, held := range c.CallPlacement(t, http.MethodGet, "allocations/"+consumer, nil).Get("allocations").Map() {
		shares = append(shares, share(other, held.Get("resources").Value()))
	}
	c.CallPlacement(t, http.MethodPut, "allocations/"+consumer, lab.Args{"allocations": shares})
}

// BreakPreCheck makes a host's check of each incoming live migration raise a connection error, until t ends.
// nova then puts the server in ERROR.
func (c *Cloud) BreakPreCheck(t lab.T, host string) {
	t.Helper()
	c.control(t, "break-pre-check", lab.Args{"host": host, "broken": true})
	t.Cleanup(func() { c.control(t, "break-pre-check", lab.Args{"host": host, "broken": false}) })
}
