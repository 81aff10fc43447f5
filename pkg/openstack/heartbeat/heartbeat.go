// Package heartbeat finds the processes whose heartbeat arrives during a wait. nova, neutron and cinder call a stopped
// process alive for a minute or more, so only a time that advances proves that it runs.
package heartbeat

// Key names a record. It has the host too, since before nova's microversion 2.53 an id repeats across cells.
type Key struct{ Host, ID string }

// Log holds what each record said at the latest look.
type Log map[Key]pulse

type pulse struct {
	at       string
	settings any
	heard    bool
}

// Note takes in a record's time, in the server's own format, which sorts as time does. No other clock is compared.
// An operator's change may also set that time, so it does not count if settings, which must be comparable, differ.
func (l Log) Note(key Key, at string, settings any) {
	before, known := l[key]
	beat := known && settings == before.settings && at > before.at
	l[key] = pulse{at: at, settings: settings, heard: before.heard || beat}
}

// Heard reports that the record has had a heartbeat since it was first noted.
func (l Log) Heard(key Key) bool { return l[key].heard }
