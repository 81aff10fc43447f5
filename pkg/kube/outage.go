package kube

import (
	"net/http"
	"time"

	"settle/pkg/web"
)

// Outage is when the API server was last away. A restarted one answers 401 and 403 until it has loaded
// its RBAC rules and service accounts, so for a while those are not final. The zero value is ready to use.
type Outage struct{ last time.Time }

// Note records that the server is away now.
func (o *Outage) Note() { o.last = time.Now() }

// Recent reports whether the server may still be warming up.
func (o *Outage) Recent() bool { return time.Since(o.last) < 10*time.Second }

// Curable reports whether waiting may cure err, and notes when it shows that the server is away.
func (o *Outage) Curable(err error) bool {
	if web.Transient(err) {
		o.Note()
		return true
	}
	return IsDenied(err) && o.Recent()
}

// IsDenied reports a 401 or a 403.
func IsDenied(err error) bool { return web.Status(err) == http.StatusUnauthorized || IsForbidden(err) }
